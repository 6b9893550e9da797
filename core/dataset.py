"""Patients as numbers: all that models, Relief and validation know of a cohort."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.clinical.measure import NO_MEASURE, Measure
from wardlight.core.discreet import Discreet
from wardlight.core.follow_up import FollowUp, Horizon

if TYPE_CHECKING:
    from wardlight.core.outcomes import OutcomeType

OutcomeKind = Literal["binary", "continuous", "ordered", "classes", "time-to-event"]
End = Literal["high", "low"]


def outcome_type(kind: OutcomeKind) -> "type[OutcomeType]":
    # The kinds are built from the layers that ask them, so they are looked up only on use.
    from wardlight.core.outcomes import OUTCOME_TYPES

    return OUTCOME_TYPES[kind]


@dataclass(frozen=True)
class Outcome:
    """What is predicted, in the user's own words."""

    column: str
    kind: OutcomeKind
    # Binary only. Each reads well alone: "Died", or "Death_Event = 1" where the value is a code.
    event_label: str = ""
    other_label: str = ""
    label: str = ""  # what the user calls it, such as "death within 6 months"
    worse: End | None = None  # None where nobody has said
    levels: tuple[str, ...] = ()  # of ordered levels, mildest first; or of several classes
    horizon: Horizon | None = None  # of a time to event
    urgent: tuple[str, ...] = ()  # of several classes, those that put a patient first

    @property
    def name(self) -> str:
        return self.label or self.column

    @property
    def lacks_worse_end(self) -> bool:
        """Whether nobody has said which end is worse, and the kind itself does not tell."""
        return self.worse is None and self.type.scale.is_reversible

    @property
    def columns(self) -> tuple[str, ...]:
        """All that a file needs to say what happened."""
        return (self.column, *(self.horizon.columns if self.horizon else ()))

    @property
    def type(self) -> "OutcomeType":
        """All that differs between kinds of outcome."""
        return outcome_type(self.kind)(self)


@dataclass(frozen=True)
class Feature(Discreet):
    """One predictor column. A categorical one has `levels`, and its values index them."""

    name: str
    levels: tuple[str, ...] = ()
    unit: str = ""  # to show beside a value, unless the name already states it
    measure: Measure = NO_MEASURE

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def is_categorical(self) -> bool:
        return bool(self.levels)


@dataclass(frozen=True, eq=False)
class Dataset(Discreet):
    X: Floats  # rows × features, NaN where missing
    y: Floats  # never missing, and coded by the outcome's type
    patients: Ints  # rows of one patient share a number
    features: tuple[Feature, ...]
    outcome: Outcome
    follow_up: FollowUp | None = None  # of a time to event

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Ints | Bools) -> "Dataset":
        X, y, patients = self.X[rows], self.y[rows], self.patients[rows]
        follow_up = self.follow_up and self.follow_up.take(rows)
        return replace(self, X=X, y=y, patients=patients, follow_up=follow_up)

    @property
    def weights(self) -> Floats | None:
        """How much each row counts, to allow for censoring among these rows. None is once each."""
        return self.follow_up.weights if self.follow_up and self.follow_up.lost.any() else None

    @cached_property
    def mean_outcome(self) -> float:
        """For an event, its risk."""
        return float(np.average(self.y, weights=self.weights))

    @cached_property
    def categorical(self) -> Bools:
        return np.array([feature.is_categorical for feature in self.features], dtype=bool)

    @cached_property
    def patient_count(self) -> int:
        # Asking for counts makes NumPy sort, which is many times quicker than its hashing.
        return len(np.unique_counts(self.patients).counts)

    @cached_property
    def event_count(self) -> int | None:
        """Patients who had the event on any row, if the outcome has one."""
        return self.outcome.type.event_count(self)
