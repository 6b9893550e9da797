"""Each column's values as small whole numbers, worked out once for all the trees of a fit."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wardlight.core.arrays import Floats, Ints
from wardlight.core.jit import kernel
from wardlight.core.work import checkpoint

EXACT_ROWS = 512  # up to here, every distinct value has a bin of its own
BINS = 255  # above it, a column has at most this many
_STRIDE = 16
_CELLS_AT_ONCE = 100_000

Codes = NDArray[np.uint16]


class Bins(NamedTuple):
    codes: Codes  # features × rows
    counts: Ints  # bins in each feature
    lowest: Floats  # features × bins: the smallest value in each bin
    highest: Floats


def bin_columns(X: Floats) -> Bins:
    rows, features = X.shape
    limit = rows if rows <= EXACT_ROWS else BINS
    bins = Bins(
        np.empty((features, rows), np.uint16),
        np.empty(features, np.int64),
        np.empty((features, limit)),
        np.empty((features, limit)),
    )
    step = max(1, _CELLS_AT_ONCE // rows)
    for first in range(0, features, step):
        checkpoint()
        columns = X[:, first : first + step].T.copy()
        _fill(bins, first, columns, np.sort(columns, axis=1))
    return bins


@kernel()
def _fill(bins: Bins, first: int, columns: Floats, ordered: Floats) -> None:
    edges = np.empty(EXACT_ROWS)
    for k in range(len(columns)):
        highest = bins.highest[first + k]
        count = bins.counts[first + k] = _divide(ordered[k], bins.lowest[first + k], highest)
        for code in range(len(edges)):
            edges[code] = highest[code] if code < count else np.inf
        # Count the edges below a value, first in strides and then singly. Unlike a binary search,
        # this has no branch to mispredict.
        strides, within = edges[_STRIDE - 1 : count - 1 : _STRIDE].copy(), min(count - 1, _STRIDE)
        codes, column = bins.codes[first + k], columns[k]
        for row in range(len(column)):
            below = 0
            for place in range(len(strides)):
                below += column[row] > strides[place]
            codes[row] = _STRIDE * below
        for row in range(len(column)):
            below = 0
            for place in range(within):
                below += column[row] > edges[np.uint64(codes[row] + place)]
            codes[row] += below


@kernel()
def _divide(ordered: Floats, lowest: Floats, highest: Floats) -> int:
    """Share sorted values among bins of nearly equal size, never parting equal ones."""
    rows, limit = len(ordered), len(lowest)
    distinct = 1
    for row in range(1, rows):
        distinct += ordered[row] != ordered[row - 1]
    count = start = 0
    while start < rows:
        size = 1 if distinct <= limit else -((start - rows) // (limit - count))
        end = start + size
        while end < rows and ordered[end] == ordered[end - 1]:
            end += 1
        lowest[count], highest[count] = ordered[start], ordered[end - 1]
        count += 1
        start = end
    return count
