"""Kernel functions, worked out a block of rows at a time so that memory stays bounded."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.work import checkpoint

# gaussian: exp(−‖x − c‖² / 2width²).  polynomial: (1 + x·c / width²)^degree.  linear: x·c.
Kernel = Literal["gaussian", "polynomial", "linear"]

PAIRS_PER_BLOCK = 100_000
TERMS_PER_BLOCK = 200_000_000
FEWEST_ROWS_PER_BLOCK = 8
# Smaller than this counts for nothing, and subnormal numbers are a hundred times slower.
LOWEST_EXPONENT = -300.0
# Inputs are held within this, so that no power of them overflows.
LARGEST_INPUT = 1e25


def pair_blocks(
    X: Floats, centres: Floats, *, product: bool = False
) -> Iterator[tuple[slice, Floats]]:
    """Successive rows of `X`, and their squared distances from (or products with) the centres."""
    from wardlight.core.models.kernels.compiled import pair_sums

    columns = np.array(centres.T, dtype=np.float64, order="C")
    step = min(PAIRS_PER_BLOCK // max(len(centres), 1), TERMS_PER_BLOCK // max(centres.size, 1))
    step = max(step, FEWEST_ROWS_PER_BLOCK)
    for first in range(0, len(X), step):
        checkpoint()
        rows = slice(first, first + step)
        block = np.ascontiguousarray(X[rows].clip(-LARGEST_INPUT, LARGEST_INPUT), dtype=np.float64)
        sums = np.zeros((len(block), len(centres)))
        pair_sums(block, columns, product, sums)
        yield rows, sums


def gaussian(squared_distances: Floats, width: float) -> Floats:
    exponent = squared_distances * (-0.5 / width**2)
    np.maximum(exponent, LOWEST_EXPONENT, out=exponent)
    return np.exp(exponent, out=exponent)


def kernel_blocks(
    X: Floats, centres: Floats, kernel: Kernel, width: float, degree: int = 1
) -> Iterator[tuple[slice, Floats]]:
    for rows, sums in pair_blocks(X, centres, product=kernel != "gaussian"):
        if kernel == "gaussian":
            sums = gaussian(sums, width)
        elif kernel == "polynomial":
            base = 1.0 + sums / width**2
            sums = base.copy()
            for _ in range(degree - 1):  # far quicker than `**`
                sums *= base
        yield rows, sums


def kernel_matrix(
    X: Floats, centres: Floats, kernel: Kernel, width: float, degree: int = 1
) -> Floats:
    matrix = np.empty((len(X), len(centres)))
    for rows, block in kernel_blocks(X, centres, kernel, width, degree):
        matrix[rows] = block
    return matrix


def radius(X: Floats) -> float:
    """The root mean square distance of rows from their mean: the yardstick for default widths."""
    step = -(-len(X) // 50_000)
    return float(np.sqrt(X[::step].var(axis=0).sum())) or 1.0
