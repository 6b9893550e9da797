"""Columns that no sicker or healthier ward would explain: another unit, or another coding."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from core.arrays import Bools, Floats, Ints
from core.intake.names import fold_name
from core.sample import Feature
from core.triage.conversion import Conversion, suggest
from core.triage.summary import CohortSummary
from core.triage.wording import amount, number

# No change of unit is smaller than this, whereas illness often is.
_SMALLEST_RATIO = 1.6
_CHANCE = 1e-3
# The share of an unusual ward that could lie beyond the cohort's 1st or 99th percentile, and the
# least share that stops the list; then the same for the cohort's whole range.
_BEYOND_PERCENTILE = (0.15, 0.5)
_BEYOND_RANGE = (0.05, 0.2)
_FEWEST_UNKNOWN = 3


@dataclass(frozen=True)
class Shift:
    column: str
    sentence: str
    suggestion: Conversion | None = None
    unknown: tuple[str, ...] = ()  # the commonest of the categories that the cohort did not have


def amount_shift(
    feature: Feature, place: int, summary: CohortSummary, values: Floats, patients: Ints | None
) -> Shift | None:
    """`patients` groups the values where someone has several, so that each person counts once."""
    measured = ~np.isnan(values) & (values != 0)
    values = values[measured]
    if patients is not None:
        values = pd.Series(values).groupby(patients[measured]).median().to_numpy()
    cohort_size = int(summary.nonzero_patients[place])
    if not (len(values) and cohort_size):
        return None
    first, median, last = summary.nonzero[place].tolist()
    low, high = float(summary.low[place]), float(summary.high[place])
    up, down = (median * _SMALLEST_RATIO, median / _SMALLEST_RATIO) if first > 0 else (high, low)
    sides = [
        (values > max(last, up), _BEYOND_PERCENTILE),
        (values < min(first, down), _BEYOND_PERCENTILE),
        (values > max(high, up), _BEYOND_RANGE),
        (values < min(low, down), _BEYOND_RANGE),
    ]
    if not any(_too_many(beyond, *shares, cohort_size) for beyond, shares in sides):
        return None
    ours = float(np.median(values))
    outside = int(((values < first) | (values > last)).sum())
    sentence = (
        f"{feature.name} is far out of range. Its median is {number(ours)} here and "
        f"{amount(feature, median)} in the cohort, and {outside:,} of {len(values):,} values lie "
        f"outside the cohort's usual {number(first)} to {number(last)}. Is it in another unit?"
    )
    return Shift(feature.name, sentence, suggest(feature.name, ours, median))


def unit_shift(feature: Feature, unit: str) -> Shift | None:
    """Where the file and the cohort both state a unit, and not the same one."""
    ours, theirs = (fold_name(text).replace("μ", "u") for text in (unit, feature.unit))
    if not (ours and theirs) or ours == theirs:
        return None
    sentence = f"{feature.name} is in {unit} here, and was in {feature.unit} in the cohort."
    return Shift(feature.name, sentence)


def coding_shift(feature: Feature, unseen: Bools, known: Bools, texts: pd.Series) -> Shift | None:
    """Where so many values are new to the model that the column must be coded another way."""
    count = int(unseen.sum())
    if count < _FEWEST_UNKNOWN or count < known.sum() / 3:
        return None
    unknown = tuple(map(str, texts[unseen].astype("str").value_counts().index[:10]))
    had = ", ".join(feature.levels[:6]) if feature.is_categorical else "numbers"
    sentence = (
        f"{feature.name} holds {count:,} values that the cohort did not have, such as "
        f"{', '.join(unknown[:3])}. The cohort had {had}. Is it coded in another way?"
    )
    return Shift(feature.name, sentence, unknown=unknown if feature.is_categorical else ())


def _too_many(beyond: Bools, plausible: float, least: float, cohort_size: int) -> bool:
    count, size = int(beyond.sum()), len(beyond)
    # A small cohort's range is narrow by chance, so more of any ward falls outside it.
    plausible = min(plausible + 2 / cohort_size, 0.9)
    return count >= least * size and bool(bdtrc(count - 1, size, plausible) < _CHANCE)
