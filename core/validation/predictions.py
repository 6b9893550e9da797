"""Predictions beside what happened: all that a metric or a chart needs."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt

import numpy as np

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Dataset, Outcome
from wardlight.core.discreet import Discreet
from wardlight.core.follow_up import FollowUp


@dataclass(frozen=True, eq=False)
class Predictions(Discreet):
    """Under repeated validation a row appears once in each repeat."""

    outcome: Outcome
    y: Floats
    predicted: Floats  # for each row a number or several, as the outcome's type has it
    patients: Ints
    repeat: Ints
    # The fit behind each prediction, if the model was validated inside its own cohort.
    fold: Ints | None = None
    # The share of the predictions' variance that is luck in the training patients. It passes 1
    # where the fits differ by their own randomness too, as networks do.
    instability: float = 0.0
    # With one patient to a fold: the predictions on a scale that all the fits share.
    standardised: Floats | None = None
    # How many times each row counts for its patient, in all that is worked out. None is once.
    weights: Floats | None = None
    follow_up: FollowUp | None = None

    @classmethod
    def of(cls, sample: Dataset, predicted: Floats) -> "Predictions":
        once = np.zeros(len(sample), dtype=np.int64)
        return cls(
            sample.outcome,
            sample.y,
            predicted,
            sample.patients,
            once,
            weights=sample.weights,
            follow_up=sample.follow_up,
        )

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
            None if self.weights is None else self.weights[which],
            self.follow_up and self.follow_up.take(which),
        )

    def known(self) -> "Predictions":
        """Without the rows that have no weight."""
        return self if self.weights is None else self.take(self.weights > 0)

    def group(self, which: Ints | Bools) -> "Predictions":
        """Some rows to judge by themselves, so weighted for their own censoring if it allows."""
        part = self.take(which)
        if part.weights is None or not (len(part) and part.follow_up and part.follow_up.is_sound):
            return part
        return replace(part, weights=part.follow_up.weights)

    @property
    def losses(self) -> Floats:
        return self.outcome.type.losses(self.y, self.predicted)

    @cached_property
    def triage_scores(self) -> Floats:
        return self.outcome.type.triage_score(self.predicted)

    def mean(self, values: Floats) -> float:
        """Of one value for each row."""
        return float(np.average(values, weights=self.weights))

    def weighted(self, values: Floats | Bools) -> Floats | Bools:
        return values if self.weights is None else values * self.weights

    @property
    def guess(self) -> Floats:
        """For every row, the best prediction that ignores who the patient is."""
        certain = self.outcome.type.certain(self.y)
        return np.broadcast_to(np.average(certain, 0, self.weights), certain.shape)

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
        weights = None if self.weights is None else self.weights[which]
        counts = np.bincount(self.patient_index[which], weights, self.patient_count)
        return counts / self.repeat_count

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
        return self.triage_scores if self.standardised is None else self.standardised

    def comparable(self) -> list[Ints]:
        """The sets of rows within which `ranked_by` is on one scale."""
        group = self.repeat if self.fold is None or self.standardised is not None else self.fold
        order = np.argsort(group, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(group[order])) + 1)
