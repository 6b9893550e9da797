"""Columns that no sicker or healthier ward would explain: another unit, or another coding."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from core.arrays import Bools, Floats, Ints
from core.intake.names import fold_name
from core.intake.table import Column
from core.sample import Feature
from core.triage.conversion import Conversion, suggest
from core.triage.summary import CohortSummary
from core.triage.wording import amount, number

# No change of unit is smaller than this, whereas illness often is.
_SMALLEST_RATIO = 1.6
# Illness seldom moves a whole ward this far, even where the cohort's own range is wider still.
_LARGEST_RATIO = 20
_CHANCE = 1e-3
# The share of an unusual ward that could lie beyond the cohort's 1st or 99th percentile, and the
# least share that stops the list; then the same for its whole range, and for the largest ratio.
_BEYOND_PERCENTILE = (0.15, 0.5)
_BEYOND_RANGE = (0.05, 0.2)
_BEYOND_RATIO = (0.3, 0.6)
_FEWEST_UNKNOWN = 3


@dataclass(frozen=True)
class Shift:
    column: str
    sentence: str
    suggestion: Conversion | None = None
    unknown: tuple[str, ...] = ()  # the commonest of the categories that the cohort did not have
    unreadable: str = ""  # a text that stands where a number should


def amount_shift(
    feature: Feature, place: int, summary: CohortSummary, values: Floats, patients: Ints | None
) -> Shift | None:
    """`patients` groups the values where someone has several, so that each person counts once."""
    measured = ~np.isnan(values) & (values != 0)
    values = np.abs(values[measured])
    if patients is not None:
        values = pd.Series(values).groupby(patients[measured]).median().to_numpy()
    cohort_size = int(summary.nonzero_patients[place])
    if not (len(values) and cohort_size):
        return None
    first, median, last = summary.nonzero[place].tolist()
    low, high = float(summary.low[place]), float(summary.high[place])
    up, down = median * _SMALLEST_RATIO, median / _SMALLEST_RATIO
    sides = [
        (values > max(last, up), _BEYOND_PERCENTILE),
        (values < min(first, down), _BEYOND_PERCENTILE),
        (values > max(high, -low, up), _BEYOND_RANGE),
        (values < min(low, down), _BEYOND_RANGE),
        (values > median * _LARGEST_RATIO, _BEYOND_RATIO),
        (values < median / _LARGEST_RATIO, _BEYOND_RATIO),
    ]
    if not any(_too_many(beyond, *shares, cohort_size) for beyond, shares in sides):
        return None
    ours = float(np.median(values))
    outside = int(((values < first) | (values > last)).sum())
    middle = "median" if low >= 0 else "median size"
    sentence = (
        f"{feature.name} is far out of range. Its {middle} is {number(ours)} here and "
        f"{amount(feature, median)} in the cohort, and {outside:,} of {len(values):,} values lie "
        f"outside the cohort's usual {number(first)} to {number(last)}. Is it in another unit?"
    )
    return Shift(feature.name, sentence, suggest(feature.name, ours, [first, median, last]))


def unit_shift(feature: Feature, column: Column) -> Shift | None:
    """Where the file and the cohort both state a unit, and not the same one."""
    unit, usual = column.unit or _unit_in(column.header), feature.unit or _unit_in(feature.name)
    ours, theirs = (fold_name(text).replace("μ", "u") for text in (unit, usual))
    if not (ours and theirs) or ours == theirs:
        return None
    sentence = f"{feature.name} is in {unit} here, and was in {usual} in the cohort."
    return Shift(feature.name, sentence)


def coding_shift(feature: Feature, strange: Mapping[str, int], known: int) -> Shift | None:
    """Where so many values are new or unreadable that the column must be coded another way."""
    count = sum(strange.values())
    if count < _FEWEST_UNKNOWN or count < known / 3:
        return None
    unknown = tuple(text for text, _ in Counter(strange).most_common(10))
    had = ", ".join(feature.levels[:6]) if feature.is_categorical else "numbers"
    sentence = (
        f"{feature.name} holds {count:,} values that the cohort did not have, such as "
        f"{', '.join(unknown[:3])}. The cohort had {had}. Is it coded in another way?"
    )
    if feature.is_categorical:
        return Shift(feature.name, sentence, unknown=unknown)
    return Shift(feature.name, sentence, unreadable=unknown[0])


def _unit_in(heading: str) -> str:
    """As in "CRP (mg/L)"."""
    found = re.search(r"[(\[]([^()\[\]]*[/°%][^()\[\]]*)[)\]]\s*$", heading)
    return found[1] if found else ""


def _too_many(beyond: Bools, plausible: float, least: float, cohort_size: int) -> bool:
    count, size = int(beyond.sum()), len(beyond)
    # A small cohort's range is narrow by chance, so more of any ward falls outside it.
    plausible = min(plausible + 2 / cohort_size, 0.9)
    return count >= least * size and bool(bdtrc(count - 1, size, plausible) < _CHANCE)
