"""Bands of priority, the three ways to set them, and how each fared on held-out patients."""

from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np
import pandas as pd

from wardlight.core.arrays import Floats, Ints
from wardlight.core.dataset import Outcome
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.triage.saved.binned_outcomes import BinnedOutcomes, bin_outcomes
from wardlight.core.validation.evaluation import Cut
from wardlight.core.validation.predictions import Predictions

# In the order of the list.
BY_HAND, HIGH, MEDIUM, LOW = range(4)
RANKED = (HIGH, MEDIUM, LOW)
NAMES = ("Assess by hand", "High", "Medium", "Low")
# Shapes, so that nothing rests on colour.
MARKS = ("?", "▲", "◆", "▽")


def as_exported(bands: Ints) -> Any:
    """Blank for -1."""
    return pd.array([name.lower() for name in NAMES], "str").take(bands, allow_fill=True)


@dataclass(frozen=True)
class Bands:
    """High from `high` up, and low below `low`. With `lowest_first`, it is the other way round."""

    high: float
    low: float
    lowest_first: bool = False

    def urgency(self, predicted: Floats) -> Floats:
        return -predicted if self.lowest_first else predicted

    def assign(self, predicted: Floats) -> Ints:
        high, low = self.urgency(np.array([self.high, self.low]))
        urgency = self.urgency(predicted)
        return np.where(urgency >= high, HIGH, np.where(urgency >= low, MEDIUM, LOW))

    def span(self, band: int) -> tuple[float, float]:
        """The predictions in a band, from the lower end to the upper."""
        end = -inf if self.lowest_first else inf
        ends = (end, self.high, self.low, -end)[band - HIGH : band - HIGH + 2]
        return min(ends), max(ends)


@dataclass(frozen=True, eq=False)
class Rankable(Discreet):
    """The entries of a ward that have an answer."""

    predicted: Floats
    patients: Ints

    def last_admitted(self, beds: int, bands: Bands) -> float:
        """The prediction that takes the last bed. A patient takes one, however many their rows."""
        order = np.argsort(-bands.urgency(self.predicted))
        most_urgent = np.sort(np.unique(self.patients[order], return_index=True)[1])
        return float(self.predicted[order[most_urgent[:beds][-1]]])


@dataclass(frozen=True)
class BandRule:
    """What the user asks for. Whatever is None stays as the model was saved."""

    high: float | None = None
    low: float | None = None
    sensitivity: float | None = None
    capacity: int | None = None
    lowest_first: bool | None = None

    def with_limit(self, limit: str, value: float, lowest_first: bool) -> "BandRule":
        """With "high" or "low" set. The low band gives way to the high one."""
        changes: dict[str, Any] = {limit: value}
        rule = replace(self, **changes)
        if rule.high is None or rule.low is None:
            return rule
        return replace(rule, low=(max if lowest_first else min)(rule.low, rule.high))

    def apply(
        self,
        saved: Bands,
        binned_outcomes: BinnedOutcomes,
        outcome: Outcome,
        ward: Rankable | None = None,
    ) -> Bands:
        """Only a capacity looks at the `ward`. With none, it leaves the high band as it was."""
        self._check(outcome)
        bands = saved
        if self.lowest_first not in (None, saved.lowest_first):
            bands = Bands(saved.low, saved.high, not saved.lowest_first)
        high = bands.high if self.high is None else self.high
        if self.sensitivity is not None:
            high = binned_outcomes.cut_for(self.sensitivity)
        if self.capacity is not None and ward and len(ward.predicted):
            high = ward.last_admitted(self.capacity, bands)
        milder = max if bands.lowest_first else min
        low = bands.low if self.low is None else self.low
        if self.low is not None and self.high is not None and milder(low, high) != low:
            raise WardlightError("The low band's limit lies inside the high band. Swap the two.")
        return replace(bands, high=high, low=milder(low, high))

    def _check(self, outcome: Outcome) -> None:
        if sum(way is not None for way in (self.high, self.sensitivity, self.capacity)) > 1:
            raise WardlightError("Set the high band one way: threshold, sensitivity or capacity.")
        kind = outcome.type
        limits = (self.high, self.low, self.sensitivity, self.capacity)
        if kind.why_no_order and any(limit is not None for limit in limits):
            raise WardlightError(f"{kind.why_no_order} in training, so its list has no bands.")
        if not all(limit is None or kind.scale.holds(limit) for limit in (self.high, self.low)):
            raise WardlightError(f"A band's limit must be {kind.scale.valid}.")
        if self.sensitivity is not None and not (kind.scale.is_risk and 0 < self.sensitivity <= 1):
            raise WardlightError(
                "A sensitivity needs a model of an event, and lies above 0 and at most 1."
            )
        if self.capacity is not None and self.capacity < 1:
            raise WardlightError("The capacity must be at least 1.")
        if self.lowest_first and not kind.scale.is_reversible:
            raise WardlightError("A list of risks always starts with the highest.")


def first_bands(predictions: Predictions, cut: Cut) -> tuple[Bands, BinnedOutcomes]:
    bands = predictions.outcome.type.first_bands(predictions, cut)
    return bands, bin_outcomes(predictions, (bands.low, bands.high))
