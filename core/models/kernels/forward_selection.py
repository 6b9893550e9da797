"""Orthogonal least squares: add, one at a time, the column that explains most of what is left.

It works on the columns' inner products alone, as a Cholesky factorisation whose pivots are
chosen by gain, so its cost does not depend on the number of rows.
"""

import numpy as np
from scipy.linalg import solve_triangular

from core.arrays import Floats, Ints

# A column with less than this share of its squared length left is rounding error.
NEGLIGIBLE = 1e-12

_ONES, _TARGET = -2, -1


class ForwardSelection:
    """`gram` holds the inner products of the candidates, then a column of ones, then the target.

    The ones take no part in choosing, but every fit has a bias.
    """

    def __init__(self, gram: Floats, most: int) -> None:
        self._gram = gram
        self._factor = np.empty((most, len(gram)))
        # What remains of each column's squared length, and of its product with the target.
        self._lengths = gram.diagonal().copy()
        self._products = gram[_TARGET].copy()
        self._floor = NEGLIGIBLE * self._lengths
        self._chosen: list[int] = []
        # One entry for each number of columns, from none.
        self._biases: list[float] = []
        self.squared_errors: list[float] = []
        self._record()

    def add(self) -> bool:
        """Choose one more column. False if none is left that could lower the error."""
        usable = np.flatnonzero(self._lengths[:_ONES] > self._floor[:_ONES])
        if not len(usable) or self.squared_errors[-1] <= self._floor[_TARGET]:
            return False
        best = int(usable[(self._products[usable] ** 2 / self._lengths[usable]).argmax()])
        earlier = self._factor[: len(self._chosen)]
        step = (self._gram[best] - earlier[:, best] @ earlier) / np.sqrt(self._lengths[best])
        self._factor[len(self._chosen)] = step
        self._lengths -= step**2
        self._lengths[best] = 0.0
        self._products -= step * step[_TARGET]
        self._chosen.append(best)
        self._record()
        return True

    def fit(self, count: int) -> tuple[Ints, Floats, float]:
        """The first `count` columns chosen, their least-squares weights, and the bias."""
        chosen = np.array(self._chosen[:count], dtype=np.int64)
        factor, bias = self._factor[:count], self._biases[count]
        wanted = factor[:, _TARGET] - bias * factor[:, _ONES]
        return chosen, solve_triangular(factor[:, chosen], wanted, check_finite=False), bias

    def _record(self) -> None:
        length, product = self._lengths[_ONES], self._products[_ONES]
        bias = product / length if length > self._floor[_ONES] else 0.0
        self._biases.append(float(bias))
        self.squared_errors.append(max(float(self._lengths[_TARGET] - bias * product), 0.0))
