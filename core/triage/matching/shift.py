"""Columns of amounts that no sicker or healthier ward would explain, only another unit."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Feature
from wardlight.core.discreet import Discreet
from wardlight.core.intake.conversion import UnitChange
from wardlight.core.triage.saved.summary import CohortSummary
from wardlight.core.triage.wording import amount, number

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
# A column has moved alone if it is this many times off both the cohort's median and what the other
# findings imply, and most patients are surely off by the second number.
_LONE_RATIO, _SURE_RATIO = 5, 2.5
_FEWEST_WITNESSES = 2


@dataclass(frozen=True)
class Shift(Discreet):
    column: str
    sentence: str
    changes: Sequence[UnitChange] = ()  # the units that it may be in, the likeliest first
    unknown: tuple[str, ...] = ()  # the commonest of the categories that the cohort did not have
    unreadable: str = ""  # a text that stands where a number should


def amount_shift(
    feature: Feature, place: int, summary: CohortSummary, values: Floats, patients: Ints | None
) -> Shift | None:
    """`patients` groups the values where someone has several, so that each person counts once."""
    values = np.ascontiguousarray(values)
    measured = ~np.isnan(values) & (values != 0)
    values = np.abs(_by_patient(values, measured, patients))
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
    return Shift(feature.name, sentence)


def lone_shifts(
    features: Sequence[Feature],
    summary: CohortSummary,
    X: Floats,
    trusted: Collection[int],
    patients: Ints | None,
) -> dict[int, Shift]:
    """Among the `trusted` columns, those that have moved far while the others have not.

    Illness can move a widely spread marker tenfold, but it moves the related findings too. This
    catches about two in five of the tenfold changes of unit that `amount_shift` lets through.
    """
    detector = summary.outlier_detector
    places = detector.features
    values = np.where(np.isin(places, list(trusted)), X[:, places], np.nan)
    implied, known, importance = (
        detector.implied(values),
        ~np.isnan(values),
        summary.importance[places],
    )
    # Only where the other findings say at least half as much about the patient as this one.
    witnessed = (known.sum(axis=1) > _FEWEST_WITNESSES)[:, None] & (
        (known @ importance)[:, None] >= 1.5 * importance
    )
    shifts = {}
    for index, place in enumerate(places.tolist()):
        compared = witnessed[:, index] & (values[:, index] > 0) & (implied[:, index] > 0)
        # Ratios mean little for an amount that is often zero or negative.
        if not (compared.any() and summary.is_mostly_positive(place)):
            continue
        ours, expected = (
            _by_patient(each[:, index], compared, patients) for each in (values, implied)
        )
        usual = summary.nonzero[place].tolist()
        if _has_moved_alone(np.log(ours / expected), float(np.median(ours)) / usual[1]):
            feature, median = features[place], float(np.median(ours))
            sentence = (
                f"{feature.name} is out of step with the other findings. Its median is "
                f"{number(median)} here, where patients like these had about "
                f"{amount(feature, float(np.median(expected)))} in the cohort. "
                "Is it in another unit?"
            )
            shifts[place] = Shift(feature.name, sentence)
    return shifts


def _by_patient(values: Floats, which: Bools, patients: Ints | None) -> Floats:
    if patients is None:
        return values[which]
    return np.asarray(pd.Series(values[which]).groupby(patients[which]).median(), np.float64)


def _has_moved_alone(log_ratios: Floats, to_cohort: float) -> bool:
    """From each patient's value over the implied one, and the ward's median over the cohort's."""
    moved = log_ratios if to_cohort > 1 else -log_ratios
    if min(abs(np.log(to_cohort)), np.median(moved)) < np.log(_LONE_RATIO):
        return False
    return bool(bdtrc(int((moved > np.log(_SURE_RATIO)).sum()) - 1, len(moved), 0.5) < _CHANCE)


def _too_many(beyond: Bools, plausible: float, least: float, cohort_size: int) -> bool:
    count, size = int(np.count_nonzero(beyond)), len(beyond)
    # A small cohort's range is narrow by chance, so more of any ward falls outside it.
    plausible = min(plausible + 2 / cohort_size, 0.9)
    return count >= least * size and bool(bdtrc(count - 1, size, plausible) < _CHANCE)
