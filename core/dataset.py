"""Patients as numbers: all that models, Relief and validation know of a cohort."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from wardlight.core.arrays import Bools, Floats, Ints

OutcomeKind = Literal["binary", "continuous"]


@dataclass(frozen=True)
class Outcome:
    """What is predicted, in the user's own words."""

    column: str
    kind: OutcomeKind
    # Binary only. Each reads well alone: "Died", or "Death_Event = 1" where the value is a code.
    event_label: str = ""
    other_label: str = ""

    @property
    def is_binary(self) -> bool:
        return self.kind == "binary"


@dataclass(frozen=True)
class Feature:
    """One predictor column. A categorical one has `levels`, and its values index them."""

    name: str
    levels: tuple[str, ...] = ()
    unit: str = ""

    @property
    def is_categorical(self) -> bool:
        return bool(self.levels)


@dataclass(frozen=True, eq=False)
class Dataset:
    X: Floats  # rows × features, NaN where missing
    y: Floats  # never missing; 1 for the event and 0 otherwise, if binary
    patients: Ints  # rows of one patient share a number
    features: tuple[Feature, ...]
    outcome: Outcome

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Ints | Bools) -> "Dataset":
        return replace(self, X=self.X[rows], y=self.y[rows], patients=self.patients[rows])

    @cached_property
    def categorical(self) -> Bools:
        return np.array([feature.is_categorical for feature in self.features], dtype=bool)

    @cached_property
    def patient_count(self) -> int:
        return _count_distinct(self.patients)

    @cached_property
    def event_count(self) -> int:
        """Patients who had the event on any row."""
        return _count_distinct(self.patients[self.y == 1])


def _count_distinct(numbers: Ints) -> int:
    # Asking for counts makes NumPy sort, which is many times quicker than its hashing.
    return len(np.unique_counts(numbers).counts)
