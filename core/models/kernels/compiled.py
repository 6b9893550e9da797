"""Every pair of a row and a centre, summed in one fixed order.

BLAS would round a row by its place in the block, so that its score depended on its company.
"""

from wardlight.core.arrays import Floats
from wardlight.core.jit import kernel

# This many rows and centres at a time stay in the first-level cache.
BLOCK = 8
TILE = 384


@kernel(fastmath={"contract"}, inline="always")
def _term(a: float, b: float, product: bool) -> float:
    return a * b if product else (a - b) * (a - b)


@kernel(fastmath={"contract"})
def pair_sums(X: Floats, columns: Floats, product: bool, sums: Floats) -> None:
    """Add dot products, or else squared distances, to `sums`. `columns` is inputs × centres."""
    inputs, centres = columns.shape
    unrolled = inputs - inputs % 4
    for start in range(0, centres, TILE):
        stop = min(start + TILE, centres)
        for first in range(0, len(X), BLOCK):
            last = min(first + BLOCK, len(X))
            for f in range(0, unrolled, 4):
                p, q = columns[f, start:stop], columns[f + 1, start:stop]
                r, s = columns[f + 2, start:stop], columns[f + 3, start:stop]
                for i in range(first, last):
                    a, b, c, d = X[i, f], X[i, f + 1], X[i, f + 2], X[i, f + 3]
                    total = sums[i, start:stop]
                    for j in range(len(total)):
                        total[j] = (
                            total[j]
                            + _term(a, p[j], product)
                            + _term(b, q[j], product)
                            + _term(c, r[j], product)
                            + _term(d, s[j], product)
                        )
            for f in range(unrolled, inputs):
                p = columns[f, start:stop]
                for i in range(first, last):
                    a, total = X[i, f], sums[i, start:stop]
                    for j in range(len(total)):
                        total[j] += _term(a, p[j], product)
