"""The Cholesky factor of a shifted matrix, by LAPACK and without the GIL.

SciPy's Python wrappers of these routines hold the GIL, which would make folds take turns. Its
Cython exports do not, when called through ctypes.
On two cores that halves the wait for Bayesian regularisation.
"""

import ctypes
from collections.abc import Callable
from ctypes import POINTER, PYFUNCTYPE, c_char_p, c_int, c_void_p, py_object

import numpy as np
from scipy import LowLevelCallable
from scipy.linalg import cython_lapack
from scipy.linalg.lapack import dpotrs

from wardlight.core.arrays import Floats


def _in_place(name: str, *flags: bytes) -> Callable[[Floats], None]:
    """A routine that overwrites a square, Fortran-ordered matrix."""
    exported = LowLevelCallable.from_cython(cython_lapack, name)
    address_of = PYFUNCTYPE(c_void_p, py_object, c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    number = POINTER(c_int)
    prototype = ctypes.CFUNCTYPE(None, *[c_char_p] * len(flags), number, c_void_p, number, number)
    routine = prototype(address_of(exported.function, exported.signature.encode()))

    def call(matrix: Floats) -> None:
        size, failed = c_int(len(matrix)), c_int()
        routine(*flags, size, matrix.ctypes.data, size, failed)
        if failed.value:
            raise np.linalg.LinAlgError("The matrix is not positive definite.")

    return call


_factor = _in_place("dpotrf", b"L")
_invert = _in_place("dtrtri", b"L", b"N")


class Cholesky:
    """LLᵀ = matrix + shift·I, for a symmetric matrix. Raises LinAlgError if there is no such L."""

    def __init__(self, matrix: Floats, shift: float | Floats) -> None:
        shifted = np.array(matrix, dtype=np.float64, order="C")
        shifted.reshape(-1)[:: len(matrix) + 1] += shift
        self._lower = shifted.T  # LAPACK leaves the other triangle as it was
        _factor(self._lower)

    def solve(self, vector: Floats) -> Floats:
        solution: Floats = dpotrs(self._lower, vector, lower=1)[0]
        return solution

    def inverse_root(self) -> Floats:
        """L⁻¹."""
        root = np.ascontiguousarray(np.triu(self._lower.T)).T
        _invert(root)
        return root

    def inverse_trace(self) -> float:
        cells = self.inverse_root().ravel(order="K")
        return float(cells.dot(cells))
