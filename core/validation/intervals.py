"""95% intervals: Wilson's, and by resampling patients."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import isnan, nan, sqrt

import numpy as np

from wardlight.core.arrays import Bools, Floats
from wardlight.core.validation.predictions import Predictions

Z = 1.959963984540054
# Stretches a 95% interval to 97%, which a failure needs: up to three tests share its 5% of errors.
SURELY = 2.170090377584560 / Z
RESAMPLES = 1000
# More patients than this are pooled at random into as many groups, and the groups resampled.
MOST_RESAMPLED = 500


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval. NaN is undefined."""

    value: float = nan
    low: float = nan
    high: float = nan

    @property
    def is_defined(self) -> bool:
        return not isnan(self.value)

    def mapped(self, rising: Callable[[float], float]) -> "Estimate":
        return Estimate(rising(self.value), rising(self.low), rising(self.high))

    def stretched(self, times: float) -> "Estimate":
        """With each end that many times as far from the value."""
        low, high = (self.value + times * (end - self.value) for end in (self.low, self.high))
        return Estimate(self.value, low, high)

    def widened_to(self, other: "Estimate") -> "Estimate":
        low, high = np.fmin(self.low, other.low), np.fmax(self.high, other.high)
        return Estimate(self.value, float(low), float(high))


def wilson(successes: float, trials: float) -> Estimate:
    if trials <= 0:
        return Estimate()
    share = successes / trials
    centre = successes + Z**2 / 2
    reach = Z * sqrt(successes * (1 - share) + Z**2 / 4)
    low, high = (centre - reach) / (trials + Z**2), (centre + reach) / (trials + Z**2)
    return Estimate(share, min(max(low, 0.0), share), max(min(high, 1.0), share))


def wilson_over_patients(successes: Floats, trials: Floats) -> Estimate:
    """From each patient's counts: Wilson's interval, on as many trials as the rows are worth.

    A patient's rows tend to succeed or fail together. Where few or none failed, the rows cannot
    show how much, so half a patient whose rows all did is added to the evidence.
    """
    total = float(trials.sum())
    if not total:
        return Estimate()
    share, rows_each = float(successes.sum()) / total, float(trials @ trials) / total
    seen = float(np.square(successes - share * trials).sum()) + rows_each**2 / 2
    if_independent = total * share * (1 - share) + rows_each / 2
    worth = total / max(seen / if_independent, 1.0)
    return Estimate(share, share, share).widened_to(wilson(share * worth, worth))


def resample_patients(
    predictions: Predictions,
    columns: Sequence[Floats | Bools],
    statistic: Callable[..., Floats],
) -> Estimate:
    """A percentile interval for `statistic`, a function of the sum of each column.

    A patient's rows and repeats are drawn together, so neither counts as more patients.
    """
    count = min(predictions.patient_count, MOST_RESAMPLED)
    if not count:
        return Estimate()
    group = predictions.patient_index
    if predictions.patient_count > count:
        group = np.random.default_rng(0).permutation(predictions.patient_count)[group] % count
    sums = np.array([np.bincount(group, predictions.weighted(each), count) for each in columns])
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(statistic(*sums.sum(axis=1)))
        drawn = statistic(*(sums @ _draws(count)))
    drawn = drawn[np.isfinite(drawn)]
    if not np.isfinite(value):
        return Estimate()
    if count < 2 or not len(drawn):
        return Estimate(value)
    low, high = np.quantile(drawn, [0.025, 0.975])
    return Estimate(value, min(float(low), value), max(float(high), value))


def mean_over_patients(predictions: Predictions, values: Floats) -> Estimate:
    """The mean of one value per prediction, with its interval."""
    return resample_patients(predictions, [values, np.ones(len(values))], np.divide)


@lru_cache(maxsize=4)
def _draws(count: int) -> Floats:
    """How often each of `count` patients is drawn, in each resample."""
    drawn = np.random.default_rng(0).integers(count, size=(count, RESAMPLES))
    cells = drawn * RESAMPLES + np.arange(RESAMPLES)
    times = np.bincount(cells.ravel(), minlength=count * RESAMPLES)
    return times.reshape(count, RESAMPLES).astype(np.float64)
