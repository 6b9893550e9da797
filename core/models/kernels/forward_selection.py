"""Orthogonal least squares: add, one at a time, the column that explains most of what is left."""

import numpy as np
from scipy.linalg import solve_triangular

from wardlight.core.arrays import Floats, Ints
from wardlight.core.work import checkpoint

# A column with less than this share of its squared length left is rounding error.
NEGLIGIBLE = 1e-12


class ForwardSelection:
    """`design` has the candidates as columns, then a column of ones, then the target.

    Any rotation of its rows will do as well. The ones take no part in choosing, but every fit has
    a bias.
    """

    def __init__(self, design: Floats, most: int) -> None:
        self._design = design
        self._basis = np.empty((most, len(design)))
        self._factor = np.empty((most, design.shape[1]))  # basis @ design
        lengths = np.einsum("ij,ij->j", design, design)
        *_, self._ones_floor, self._error_floor = floors = NEGLIGIBLE * lengths
        # What remains outside the basis: of each candidate, only its squared length.
        self._lengths, self._floors = lengths[:-2], floors[:-2]
        self._ones, self._target = design[:, -2].copy(), design[:, -1].copy()
        self._products = self._target @ design[:, :-2]
        self._chosen: list[int] = []
        # One entry for each number of columns, from none.
        self._biases: list[float] = []
        self.squared_errors: list[float] = []
        self._record()

    def add(self) -> bool:
        """Choose one more column. False if none is left that could lower the error."""
        checkpoint()
        usable = np.flatnonzero(self._lengths > self._floors)
        if not len(usable) or self.squared_errors[-1] <= self._error_floor:
            return False
        best = int(usable[(self._products[usable] ** 2 / self._lengths[usable]).argmax()])
        count = len(self._chosen)
        basis = self._basis[:count]
        direction = self._design[:, best] - self._factor[:count, best] @ basis
        direction -= (basis @ direction) @ basis  # again, for what rounding left
        direction /= np.sqrt(direction @ direction)
        self._basis[count] = direction
        self._factor[count] = along = direction @ self._design
        self._lengths -= along[:-2] ** 2
        self._lengths[best] = 0.0
        self._products -= along[:-2] * along[-1]
        self._ones -= along[-2] * direction
        self._target -= along[-1] * direction
        self._chosen.append(best)
        self._record()
        return True

    def fit(self, count: int) -> tuple[Ints, Floats, float]:
        """The first `count` columns chosen, their least-squares weights, and the bias."""
        chosen = np.array(self._chosen[:count], dtype=np.int64)
        factor, bias = self._factor[:count], self._biases[count]
        wanted = factor[:, -1] - bias * factor[:, -2]
        return chosen, solve_triangular(factor[:, chosen], wanted, check_finite=False), bias

    def _record(self) -> None:
        length = self._ones @ self._ones
        # Unlike the candidates' lengths, this one is not found by subtraction, so less is usable.
        is_usable = length > NEGLIGIBLE**0.5 * self._ones_floor
        bias = float(self._ones @ self._target / length) if is_usable else 0.0
        residuals = self._target - bias * self._ones
        self._biases.append(bias)
        self.squared_errors.append(float(residuals @ residuals))
