"""Every column's quantiles at once. `np.nanquantile` loops in Python, and is 20 times slower."""

import numpy as np
from scipy.special import ndtri

from wardlight.core.arrays import Floats

_ROWS_AT_ONCE = 1024


class SortedColumns:
    """`values` has a row for each column of `X`: its `counts` values ascending, then NaN."""

    def __init__(self, X: Floats) -> None:
        self.values = np.empty(X.T.shape)
        # Transposed a few rows at a time, which stay in the cache.
        for first in range(0, len(X), _ROWS_AT_ONCE):
            self.values[:, first : first + _ROWS_AT_ONCE] = X[first : first + _ROWS_AT_ONCE].T
        self.values.sort(axis=1)
        self.counts = np.count_nonzero(~np.isnan(self.values), axis=1)

    def quantiles(self, shares: Floats) -> Floats:
        """Columns × shares; 0 where a column has no value."""
        place = np.maximum(self.counts - 1, 0)[:, None] * shares
        below = np.take_along_axis(self.values, np.floor(place).astype(np.int64), axis=1)
        above = np.take_along_axis(self.values, np.ceil(place).astype(np.int64), axis=1)
        quantiles: Floats = np.nan_to_num(below + (above - below) * (place % 1))
        return quantiles

    def medians(self) -> Floats:
        return self.quantiles(np.array([0.5]))[:, 0]


def column_quantiles(X: Floats, shares: Floats) -> Floats:
    return SortedColumns(X).quantiles(shares)


def knot_scores(knots: Floats, shares: Floats) -> Floats:
    """The normal score of each column's quantile at each share. Tied quantiles get the same."""
    tied = knots[:, :, None] == knots[:, None, :]
    scores: Floats = ndtri(tied @ shares / tied.sum(axis=2))
    return scores
