"""Restricted cubic splines, as Harrell defines them."""

import numpy as np

from wardlight.core.arrays import Floats

_OUTER = {3: 0.1, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}  # the share of values beyond an outer knot
_FEW_VALUES = 100


def spline_knots(values: Floats, count: int) -> Floats:
    """Evenly spaced centiles, of which tied ones count once."""
    knots = np.quantile(values, np.linspace(_OUTER[count], 1 - _OUTER[count], count))
    if 10 <= len(values) < _FEW_VALUES:
        knots[[0, -1]] = np.sort(values)[[4, -5]]
    return np.unique(knots)


def bends(x: Floats, knots: Floats) -> Floats:
    """A column for each knot but the last two. With `x`, they span every such curve."""
    if len(knots) < 3:
        return np.empty((len(x), 0))
    cubes, (before, last) = np.maximum(x[:, None] - knots, 0) ** 3, knots[-2:]
    tails = cubes[:, -1:] * (before - knots[:-2]) - cubes[:, -2:-1] * (last - knots[:-2])
    return np.asarray((cubes[:, :-2] + tails / (last - before)) / (last - knots[0]) ** 2)
