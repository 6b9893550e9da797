"""Predictions beside what happened: all that a metric or a chart needs."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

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
    # The fit behind each prediction, if the model was validated inside its own cohort.
    fold: Ints | None = None
    # The share of the predictions' variance that is luck in the training patients. It passes 1
    # where the fits differ by their own randomness too, as networks do.
    instability: float = 0.0
    # With one patient to a fold: the predictions on a scale that all the fits share.
    standardised: Floats | None = None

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
            None if self.fold is None else self.fold[which],
            self.instability,
            None if self.standardised is None else self.standardised[which],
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

    @property
    def is_internal(self) -> bool:
        return self.fold is not None

    @property
    def widening(self) -> float:
        """What a standard error must be multiplied by, since folds are not independent.

        Each patient helps to train the fits that test the others. So luck that the fits learn
        from counts twice, which can double the variance. Fits that differ by more than that say
        still less about the one that is fitted to everyone.
        """
        return sqrt(1 + self.instability)

    @property
    def ranked_by(self) -> Floats:
        return self.predicted if self.standardised is None else self.standardised

    def comparable(self) -> list[Ints]:
        """The sets of rows within which `ranked_by` is on one scale."""
        group = self.repeat if self.fold is None or self.standardised is not None else self.fold
        order = np.argsort(group, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(group[order])) + 1)
