"""A node's best cut, one feature at a time, at a cost that follows the node's size.

It serves any target and any limits. `table_search` is the faster way for shallow two-class trees.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import boolean, uint64, void
from numba.extending import intrinsic
from numpy.typing import NDArray

from wardlight.core.arrays import Floats
from wardlight.core.jit import kernel
from wardlight.core.models.trees.binning import EXACT_ROWS, Codes

Rows = NDArray[np.uint32]
WORDS = EXACT_ROWS // 64
_COPIES = 8


@intrinsic
def _lowest_bit(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(boolean, False))

    return word(word), generate


@intrinsic
def _add_row(typing_context: Any, into: Any, at: Any, source: Any, row: Any) -> Any:
    """`into[at] += source[row]` for rows of four, in one instruction, which Numba does not find."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def address(place: int) -> Any:
            array = context.make_array(signature.args[place])(context, builder, arguments[place])
            fours = builder.bitcast(array.data, four.as_pointer())
            return builder.gep(fours, [arguments[place + 1]], source_etype=four)

        four = ir.VectorType(ir.DoubleType(), 4)
        old, added = (builder.load(address(place), typ=four, align=8) for place in (0, 2))
        builder.store(builder.fadd(old, added), address(0), align=8)

    return void(into, uint64, source, uint64), generate


@kernel(inline="always")
def separation(weight_a: float, sum_a: float, weight_b: float, sum_b: float) -> tuple[float, float]:
    """The fall in squared error from parting two groups, times their weight, as a fraction."""
    cross = sum_a * weight_b - sum_b * weight_a
    return cross * cross, weight_a * weight_b


@kernel(error_model="numpy")
def best_cut_in_column(
    all_codes: Codes,
    feature: int,
    bins: int,
    all_rows: Rows,
    start: int,
    end: int,
    loads: Floats,
    totals: tuple[float, float, float],
    min_leaf: int,
    l2: float,
    cells: Floats,
    filled: NDArray[np.uint64],
) -> tuple[float, int]:
    """The best `separation` and the last bin on its left. Leaves `cells` and `filled` zeroed.

    A feature that is constant in the node scores −1.
    """
    codes, rows = all_codes[feature], all_rows[start:end]
    one, words = np.uint64(1), (bins + 63) // 64
    if bins <= 64 and len(rows) >= 4 * _COPIES * bins:
        # Rows take turns among copies of the few cells, so that no sum waits for the one before.
        for place in range(len(rows)):
            row = rows[place]
            _add_row(cells, 64 * (place & (_COPIES - 1)) + codes[row], loads, row)
        for code in range(bins):
            for copy in range(64 + code, 64 * _COPIES, 64):
                _add_row(cells, code, cells, copy)
                cells[copy, 0] = cells[copy, 1] = cells[copy, 2] = 0.0
            filled[0] |= np.uint64(cells[code, 2] > 0) << np.uint64(code)
    elif bins <= 64:
        bits = np.uint64(0)
        for row in rows:
            _add_row(cells, codes[row], loads, row)
            bits |= one << np.uint64(codes[row])
        filled[0] = bits
    else:
        for row in rows:
            cell = np.uint64(codes[row])
            _add_row(cells, cell, loads, row)
            filled[cell >> np.uint64(6)] |= one << (cell & np.uint64(63))

    all_weight, all_sum, all_count = totals
    weight = total = count = best = 0.0
    best_bin = seen = 0
    for word in range(words):
        bits = filled[word]
        filled[word] = 0
        while bits:
            cell = np.uint64(64 * word) + _lowest_bit(bits)
            bits &= bits - one
            seen += 1
            weight += cells[cell, 0]
            total += cells[cell, 1]
            count += cells[cell, 2]
            cells[cell, 0] = cells[cell, 1] = cells[cell, 2] = cells[cell, 3] = 0.0
            above, below = separation(weight + l2, total, all_weight - weight + l2, all_sum - total)
            score = above / below
            if (score > best) & (count >= min_leaf) & (all_count - count >= min_leaf):
                best, best_bin = score, np.int64(cell)  # type: ignore[assignment]
    return (best if seen > 1 else -1.0), best_bin
