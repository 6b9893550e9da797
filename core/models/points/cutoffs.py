"""The items that a card may choose from: “this input is at least this round number”."""

import math

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.work import checkpoint

# One cut-off is sought between each pair of neighbouring quantiles.
_SHARES = np.array([0, 0.02, 0.06, 0.14, 0.24, 0.34, 0.45, 0.55, 0.66, 0.76, 0.86, 0.94, 0.98, 1])
_FEWEST_ROWS = 5  # on either side of a cut-off
_DIGITS = 10  # significant, at most
_SLACK = 1e-12


def candidates(X: Floats) -> tuple[Ints, Floats]:
    """Each item's column and cut-off, in order of both."""
    fewest = min(_FEWEST_ROWS, len(X) // 2)
    columns, cutoffs = [], []
    for column, values in enumerate(np.sort(X.T, axis=1)):
        checkpoint()
        # The median stands in for every missing value, and must not crowd out the other quantiles.
        median = values[len(values) // 2]
        others = values[values != median]
        if not len(others):
            continue
        edges = others[np.rint(_SHARES * (len(others) - 1)).astype(int)].tolist()
        edges = sorted({*edges, float(median)})
        found = np.array(list(map(roundest, edges[:-1], edges[1:])))
        below = np.searchsorted(values, threshold_of(found), side="right")
        is_new = np.append(True, below[1:] > below[:-1])
        found = found[is_new & (below >= fewest) & (below <= len(values) - fewest)]
        columns += [column] * len(found)
        cutoffs += found.tolist()
    return np.array(columns, dtype=np.int64), np.array(cutoffs)


def roundest(low: float, high: float) -> float:
    """The roundest number above `low` and up to `high`. Of several, the nearest to their middle."""
    power = math.floor(math.log10(max(abs(low), abs(high))))
    middle = low / 2 + high / 2
    for exponent in range(power, max(power - _DIGITS + 1, -300), -1):
        for multiple in (10, 5, 2):
            step = multiple * 10.0**exponent
            nearest = math.floor(middle / step + 0.5)
            for count in (nearest, nearest + 1):
                if low < (cutoff := float(f"{count * multiple}e{exponent}")) <= high:
                    return cutoff
    return float(f"{high:.{_DIGITS}g}")


def threshold_of(cutoffs: Floats) -> Floats:
    """What a value must exceed. A converted 38 that is 37.999999999999993 still counts."""
    return np.nextafter(cutoffs - _SLACK * np.abs(cutoffs), -np.inf)


def cutoff_of(threshold: float) -> float:
    return float(f"{math.nextafter(threshold, math.inf):.{_DIGITS}g}") + 0.0
