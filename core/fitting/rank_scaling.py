"""Compiled piecewise-linear mapping, for rank scaling."""

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.jit import kernel

_BLOCK = 512


@kernel()
def interpolate(inputs: Floats, columns: Ints, knots: Floats, scores: Floats) -> None:
    """`np.interp` down each of `columns`, in place. Counting knots beats searching so few."""
    last = knots.shape[1] - 1
    values, below, slopes = np.empty(_BLOCK), np.empty(_BLOCK, np.uint64), np.zeros(last + 1)
    for first in range(0, len(inputs), _BLOCK):
        block = inputs[first : first + _BLOCK]
        for column in columns:
            at, to = knots[column], scores[column]
            for row in range(len(block)):
                values[row], below[row] = min(max(block[row, column], at[0]), at[last]), 0
            for knot in range(last):
                edge = at[knot + 1]
                slopes[knot] = (
                    (to[knot + 1] - to[knot]) / (edge - at[knot]) if edge > at[knot] else 0
                )
                for row in range(len(block)):
                    below[row] += np.uint64(values[row] >= edge)
            for row in range(len(block)):
                left = below[row]
                block[row, column] = slopes[left] * (values[row] - at[left]) + to[left]
