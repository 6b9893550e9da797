"""The Cholesky factor of a shifted matrix."""

import numpy as np
from scipy.linalg import cho_solve, cholesky
from scipy.linalg.lapack import dtrtri

from wardlight.core.arrays import Floats


class Cholesky:
    """LLᵀ = matrix + shift·I, for a symmetric matrix. Raises LinAlgError if there is no such L."""

    def __init__(self, matrix: Floats, shift: float | Floats) -> None:
        shifted = matrix.copy()
        shifted.flat[:: len(matrix) + 1] += shift
        self._lower = cholesky(shifted.T, lower=True, overwrite_a=True, check_finite=False)

    def solve(self, vector: Floats) -> Floats:
        solution: Floats = cho_solve((self._lower, True), vector, check_finite=False)
        return solution

    def inverse_root(self) -> Floats:
        """L⁻¹."""
        root: Floats = dtrtri(self._lower, lower=True)[0]
        return root

    def inverse_trace(self) -> float:
        return float(np.square(self.inverse_root()).sum())
