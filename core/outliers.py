"""Outliers: a few values that a wide gap parts from the rest of their column, as slips are.

A long tail with no such gap holds none, so clean data is left exactly as it is.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import bdtr

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.quantiles import SortedColumns

# Finite, so that a model file can hold it.
NO_LIMIT = float(np.finfo(np.float64).max)
# A value is an outlier if it is this many times as far from the median as the next one in.
GAP = 2.0
TWO_GAPS = 2.5  # or this many times as far as the one before that
GAP_BEFORE_MANY = 5.0  # where more than a few values lie beyond
# A dropped digit moves a value towards zero, where there is no room for so wide a gap. There this
# one is enough, if the value is also SHRINKAGE times smaller than the next.
GAP_TOWARDS_ZERO = 1.5
SHRINKAGE = 3.0
# Few values leave wide gaps by chance. With this many, a gap must be twice as wide.
SMALL_SAMPLE = 15
# Outliers whose outcomes agree more than chance would this often are true results.
CHANCE = 0.02


def outlier_limits(columns: SortedColumns, categorical: Bools) -> Floats:
    """Columns × 2: the least and the greatest value that is not an outlier."""
    counts = columns.counts[:, None]
    most, few = counts // 10, np.minimum(counts // 15, 5 + counts // 200)
    # For each candidate at an end of a column, how many values lie beyond it.
    outwards = np.maximum(most - np.arange(most.max(initial=0) + 1), 0)
    lows = np.take_along_axis(columns.values, outwards, axis=1)
    highs = np.take_along_axis(columns.values, np.maximum(counts - 1 - outwards, 0), axis=1)
    median = columns.medians()[:, None]
    with np.errstate(all="ignore"):
        least = _least_reach(lows, highs, median, np.arange(lows.shape[1]) <= most)
        down, up = np.maximum(median - lows, least), np.maximum(highs - median, least)
        down, up = (side * (1 + SMALL_SAMPLE / counts) for side in (down, up))
        for side in (down, up):
            # One slip must not serve another as a stepping stone.
            side[:, 1:] = np.minimum(side[:, 1:], side[:, :-1] * TWO_GAPS / GAP)
        down, up = (
            side * np.where(outwards > few, GAP_BEFORE_MANY / GAP, 1) for side in (down, up)
        )
        dropped_digit = np.minimum(lows / SHRINKAGE, median - GAP_TOWARDS_ZERO * down)
        below = np.maximum(median - GAP * down, np.where(dropped_digit > 0, dropped_digit, -np.inf))
        limits = np.hstack([-_first_passed(-lows, -below), _first_passed(highs, median + GAP * up)])
    has_limits = (least > 0) & (few > 0) & ~categorical[:, None] & np.isfinite(limits)
    return np.where(has_limits, limits, [-NO_LIMIT, NO_LIMIT])


def is_outlier(X: Floats, limits: Floats) -> Bools:
    return (limits[:, 0] > X) | (limits[:, 1] < X)


def is_beyond_belief(X: Floats, categorical: Bools) -> Bools:
    """Outliers that a long tail does not explain, since they stand apart on a log scale too."""
    logs = np.log(X, out=np.full(X.shape, np.nan), where=X > 0)
    as_given, as_logs = (
        is_outlier(each, outlier_limits(SortedColumns(each), categorical)) for each in (X, logs)
    )
    return as_given & (as_logs | (X <= 0))


def stand_ins(
    X: Floats, sides: Sequence[Bools], patients: Ints, limits: Floats, typical: Floats
) -> Floats:
    """Columns × 2: the value that a model learns from in place of a low or a high outlier.

    A slip says nothing true, so the typical value stands in. But slips fall on patients by chance,
    so where an end's outliers go with one outcome, the limit stands in and keeps their direction.
    Each of the `sides` parts the rows in two by their outcome.
    """
    chosen, is_high = np.column_stack([typical, typical]), np.array(sides)
    for end, beyond in enumerate((limits[:, 0] > X, limits[:, 1] < X)):
        for column in np.flatnonzero(beyond.any(axis=0)):
            rows = np.flatnonzero(beyond[:, column])
            rows = rows[np.unique(patients[rows], return_index=True)[1]]
            high, share = is_high[:, rows].sum(axis=1), is_high.mean(axis=1)
            tails = bdtr([high, len(rows) - high], len(rows), [share, 1 - share])
            if tails.min() < CHANCE:
                chosen[column, end] = limits[column, end]
    return chosen


def _least_reach(lows: Floats, highs: Floats, median: Floats, is_real: Bools) -> Floats:
    """For a side with almost no spread: half the range of the inner values.

    Where those are all the same, it is the median distance of the values that differ.
    """
    reach = (highs[:, :1] - lows[:, :1]) / 2
    if (flat := reach[:, 0] == 0).any():
        apart = np.hstack([(abs(side - median) * is_real)[flat] for side in (lows, highs)])
        reach[flat, 0] = SortedColumns(np.where(apart > 0, apart, np.nan).T).medians()
    return reach


def _first_passed(ascending: Floats, limits: Floats) -> Floats:
    """Each value sets a limit for the next. The first limit that is passed, or else the last."""
    passed = np.ones(limits.shape, dtype=bool)
    passed[:, :-1] = ascending[:, 1:] > limits[:, :-1]
    return np.take_along_axis(limits, passed.argmax(axis=1)[:, None], axis=1)
