"""Predictions beside what happened: all that a metric or a chart needs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.sample import Outcome, Sample


@dataclass(frozen=True, eq=False)
class Predictions:
    """Under repeated validation a row appears once in each repeat."""

    outcome: Outcome
    y: Floats
    predicted: Floats  # the risk of the event, or the predicted value
    patients: Ints
    repeat: Ints

    @classmethod
    def of(cls, sample: Sample, predicted: Floats) -> "Predictions":
        once = np.zeros(len(sample), dtype=np.int64)
        return cls(sample.outcome, sample.y, predicted, sample.patients, once)

    def __len__(self) -> int:
        return len(self.y)

    def take(self, which: Ints | Bools) -> "Predictions":
        return Predictions(
            self.outcome,
            self.y[which],
            self.predicted[which],
            self.patients[which],
            self.repeat[which],
        )

    @cached_property
    def repeat_count(self) -> int:
        return max(int(np.count_nonzero(np.bincount(self.repeat))), 1)

    @cached_property
    def patient_index(self) -> Ints:
        """Each row's patient, numbered from 0."""
        return np.unique(self.patients, return_inverse=True)[1]

    @cached_property
    def patient_count(self) -> int:
        return int(self.patient_index.max(initial=-1)) + 1

    @cached_property
    def has_repeated_patients(self) -> bool:
        """Whether a patient has several rows in one repeat, so that rows are not independent."""
        if len(self) == self.patient_count:
            return False
        return bool(np.bincount(self.repeat * self.patient_count + self.patient_index).max() > 1)

    @property
    def unit(self) -> str:
        """What a count of rows is a count of."""
        return "records" if self.has_repeated_patients else "patients"

    def count_by_patient(self, which: Bools) -> Floats:
        """How many of each patient's rows are marked, on average over the repeats."""
        return np.bincount(self.patient_index[which], None, self.patient_count) / self.repeat_count

    def by_repeat(self) -> list[Ints]:
        return [np.flatnonzero(self.repeat == repeat) for repeat in np.unique(self.repeat)]
