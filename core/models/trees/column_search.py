"""A node's best cut, one feature at a time, at a cost that follows the node's size.

It serves any target and any limits. `table_search` is the faster way for shallow two-class trees.
"""

from typing import Any

import numpy as np
from numba import boolean, njit
from numba.extending import intrinsic
from numpy.typing import NDArray

from core.arrays import Floats
from core.models.trees.binning import EXACT_ROWS, Codes

Rows = NDArray[np.uint32]
WORDS = EXACT_ROWS // 64


@intrinsic
def _lowest_bit(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(boolean, False))

    return word(word), generate


@njit(nogil=True, cache=True, inline="always")
def separation(weight_a: float, sum_a: float, weight_b: float, sum_b: float) -> tuple[float, float]:
    """The fall in squared error from parting two groups, times their weight, as a fraction."""
    cross = sum_a * weight_b - sum_b * weight_a
    return cross * cross, weight_a * weight_b


@njit(nogil=True, cache=True, error_model="numpy", inline="always")
def best_cut_in_column(
    codes: Codes,
    feature: int,
    rows: Rows,
    start: int,
    end: int,
    loads: Floats,
    totals: tuple[float, float, float],
    min_leaf: int,
    l2: float,
    cells: Floats,
    filled: NDArray[np.uint64],
) -> tuple[float, int]:
    """The best `separation` and the last bin on its left. Leaves `cells` and `filled` zeroed."""
    one = np.uint64(1)
    for place in range(np.uint64(start), np.uint64(end)):
        row = rows[place]
        code = np.uint64(codes[np.uint64(feature), row])
        cells[code, 0] += loads[row, 0]
        cells[code, 1] += loads[row, 1]
        cells[code, 2] += loads[row, 2]
        filled[code >> np.uint64(6)] |= one << (code & np.uint64(63))

    all_weight, all_sum, all_count = totals
    weight = total = count = best = 0.0
    best_bin = 0
    for word in range(WORDS):
        bits = filled[word]
        filled[word] = 0
        while bits:
            code = np.uint64(64 * word) + _lowest_bit(bits)
            bits &= bits - one
            weight += cells[code, 0]
            total += cells[code, 1]
            count += cells[code, 2]
            cells[code, 0] = cells[code, 1] = cells[code, 2] = 0.0
            above, below = separation(weight + l2, total, all_weight - weight + l2, all_sum - total)
            score = above / below
            if (score > best) & (count >= min_leaf) & (all_count - count >= min_leaf):
                best, best_bin = score, int(code)
    return best, best_bin
