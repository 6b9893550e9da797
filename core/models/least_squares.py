"""A least-squares problem reduced to its singular values, from which every solver works."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dgeqrt
from scipy.optimize import minimize_scalar

from wardlight.core.arrays import Floats
from wardlight.core.models.row_blocks import row_blocks


@dataclass(frozen=True, eq=False)
class Spectrum:
    """For centred X and y, ‖Xw − y‖² = ‖lengths · (axes @ w) − reach‖² + unreachable."""

    rows: int
    lengths: Floats  # the singular values that stand clear of rounding, descending
    axes: Floats  # their right singular vectors, one a row
    reach: Floats
    unreachable: float

    @classmethod
    def of(cls, X: Floats, means: Floats, centred_y: Floats) -> "Spectrum":
        rows, columns = X.shape
        if rows > columns:
            triangle = _triangle(X, means, centred_y)
            matrix, y = triangle[:, :-1], triangle[:, -1]
        else:
            matrix, y = X - means, centred_y
        right, lengths, left = np.linalg.svd(matrix.T, full_matrices=False)
        # Centring rounds in proportion to the means, which may dwarf what is left.
        rounding = max(rows, columns) * lengths[0] + 8 * np.sqrt(rows * means.dot(means))
        kept = lengths > np.finfo(float).eps * rounding
        reach = left[kept] @ y
        rest = y - reach @ left[kept]
        return cls(rows, lengths[kept], right.T[kept], reach, float(rest.dot(rest)))

    def weights(self, penalty: float = 0.0) -> Floats:
        """Ridge weights; with no penalty, the shortest least-squares weights."""
        return (self.reach * self.lengths / (self.lengths**2 + penalty)) @ self.axes

    def effective_weights(self, penalty: float) -> float:
        return float((self.lengths**2 / (self.lengths**2 + penalty)).sum())

    def best_penalty(self) -> float:
        """The ridge penalty with the greatest marginal likelihood, the noise profiled out."""
        squares = self.lengths**2
        if not self.reach.any():
            return 1.0

        def deviance(log_penalty: Floats) -> Floats:
            inflation = 1 + np.multiply.outer(np.exp(-log_penalty), squares)
            misfit = (self.reach**2 / inflation).sum(axis=-1) + self.unreachable
            return np.asarray((self.rows - 1) * np.log(misfit) + np.log(inflation).sum(axis=-1))

        # The deviance can have several dips, so a grid finds the deepest before it is refined.
        grid = np.log(squares.mean()) + np.linspace(-20, 8, 57)
        best = int(deviance(grid).argmin())
        bounds = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
        return float(np.exp(minimize_scalar(deviance, bounds=bounds, options={"xatol": 1e-3}).x))


def _triangle(X: Floats, means: Floats, centred_y: Floats) -> Floats:
    """R of the QR factorisation of [X − means, y], a block at a time so that X is not copied."""
    width = X.shape[1] + 1
    triangle = np.empty((0, width))
    for rows in row_blocks(len(X), width, at_least=4 * width):
        top = len(triangle)
        stack = np.empty((top + len(centred_y[rows]), width), order="F")
        stack[:top] = triangle
        stack[top:, :-1] = X[rows] - means
        stack[top:, -1] = centred_y[rows]
        triangle = np.triu(dgeqrt(min(16, width), stack, overwrite_a=1)[0][:width])
    return triangle
