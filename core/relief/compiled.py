"""Relief's inner loops.

Each visited row is one lane of a vector, and neighbours are ranked in 32-bit fixed point. Since
|a − b| = 2·max(a, b) − a − b, a feature then costs two instructions for a whole register of rows.
Near ties and the weights are worked out in full precision.

These are plain loops over arrays that the caller makes: array expressions take seconds to compile.
"""

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Ints
from core.jit import kernel
from core.relief.lanes import (
    WIDTH,
    add,
    any_less,
    if_equal,
    larger,
    load,
    repeat,
    shift_left,
    smaller,
    store,
)

Fixed = NDArray[np.int32]

UNROLL = 4
# A neighbour is one integer, distance above row, so that the least is the nearest and earliest.
ROW_BITS = 29
ROW_MASK = 2**ROW_BITS - 1
NOBODY = 2**62
# Neighbours kept beyond those wanted, in case rounding put them on the wrong side of the cut.
SPARE = 2


@kernel(fastmath={"nnan", "nsz"}, inline="always")
def _gap(a: float, b: float) -> float:
    # Unequal codes are at least 1 apart, and scaled numbers at most.
    return min(abs(a - b), 1.0)


@kernel()
def extremes(X: Floats, low: Floats, high: Floats) -> bool:
    """Widen `low` and `high` to cover each column. False if any value is missing or infinite."""
    finite = True
    for i in range(len(X)):
        for f in range(X.shape[1]):
            low[f], high[f] = min(low[f], X[i, f]), max(high[f], X[i, f])
            finite &= abs(X[i, f]) < 1e307
    return finite


@kernel(error_model="numpy")
def encode(
    X: Floats, order: Ints, low: Floats, divisor: Floats, factor: Floats, rows: Floats, fixed: Fixed
) -> None:
    """Fill `rows` with `X[order]` scaled, and `fixed` with those times `factor`, rounded."""
    for i in range(len(order)):
        source = order[i]
        for f in range(X.shape[1]):
            rows[i, f] = (X[source, f] - low[f]) / divisor[f]
            fixed[i, f] = np.int32(rows[i, f] * factor[f] + 0.5)


@kernel()
def _settle_near_ties(best: Ints, lane: int, rows: Floats, row: int) -> None:
    """Reorder, in full precision, the neighbours in a lane that fixed point cannot tell apart."""
    doubt = (2 * rows.shape[1] + 1) << ROW_BITS
    for last in range(1, len(best)):
        for rank in range(last, 0, -1):
            before, after = best[rank - 1, lane], best[rank, lane]
            if after == NOBODY or after - before > doubt:
                break
            first, second = before & ROW_MASK, after & ROW_MASK
            to_first = to_second = 0.0
            for f in range(rows.shape[1]):
                to_first += _gap(rows[row, f], rows[first, f])
                to_second += _gap(rows[row, f], rows[second, f])
            if to_first < to_second or (to_first == to_second and first < second):
                break
            best[rank - 1, lane], best[rank, lane] = after, before


@kernel()
def nearest(
    rows: Floats,
    fixed: Fixed,
    coded: Ints,
    one: int,
    patients: Ints,
    starts: Ints,
    visited: Ints,
    own: Fixed,
    found: Ints,
) -> None:
    """Fill `found`, visited × classes × k, with the nearest rows of other patients, or −1.

    Class c is rows `starts[c]` to `starts[c + 1]`. A tie goes to the earlier row. The `coded`
    columns are only compared for equality. `own` is room for a vector per column of `fixed`, and
    one more per coded column.
    """
    k, numbers = found.shape[2], fixed.shape[1]
    owners, best = np.empty((1, WIDTH), np.int64), np.empty((k + SPARE, WIDTH), np.int64)
    zero, half = repeat(np.int32(0)), repeat(np.int32(one // 2))
    # A visited row's own total is the same for all its neighbours, so it is not subtracted.
    offsets = np.empty((1, len(fixed)), np.int64)
    for row in range(len(fixed)):
        total = 0
        for f in range(numbers):
            total += fixed[row, f]
        offsets[0, row] = row - (total << ROW_BITS)

    for first in range(0, len(visited), WIDTH):
        for lane in range(WIDTH):
            row = visited[min(first + lane, len(visited) - 1)]
            owners[0, lane] = patients[row]
            for f in range(numbers):
                own[f, lane] = fixed[row, f]
            for f in range(len(coded)):
                own[numbers + f, lane] = np.int32(rows[row, coded[f]])
        for c in range(len(starts) - 1):
            for rank in range(len(best)):
                store(best, rank, repeat(NOBODY))
            for row in range(starts[c], starts[c + 1]):
                sums = zero
                for step in range(numbers // UNROLL):
                    for part in range(UNROLL):
                        f = step * UNROLL + part
                        sums = add(sums, larger(load(own, f), repeat(fixed[row, f])))
                for f in range(len(coded)):
                    code = repeat(np.int32(rows[row, coded[f]]))
                    sums = add(sums, if_equal(load(own, numbers + f), code, zero, half))
                keys = add(shift_left(sums, repeat(ROW_BITS + 1)), repeat(offsets[0, row]))
                keys = if_equal(load(owners, 0), repeat(patients[row]), repeat(NOBODY), keys)
                if any_less(keys, load(best, len(best) - 1)):
                    # Each key sinks into its sorted column, with no branch to mispredict.
                    for rank in range(len(best)):
                        held = load(best, rank)
                        store(best, rank, smaller(held, keys))
                        keys = larger(held, keys)
            for lane in range(min(WIDTH, len(visited) - first)):
                _settle_near_ties(best, lane, rows, visited[first + lane])
                for rank in range(k):
                    key = best[rank, lane]
                    found[first + lane, c, rank] = -1 if key == NOBODY else key & ROW_MASK


@kernel(fastmath={"nnan", "nsz", "contract"})
def weighted_gaps(rows: Floats, visited: Ints, found: Ints, votes: Floats, total: Floats) -> None:
    """Add to each feature's `total` every neighbour's vote times its difference in that feature."""
    for q in range(len(visited)):
        row = visited[q]
        for c in range(found.shape[1]):
            for rank in range(found.shape[2]):
                other, vote = found[q, c, rank], votes[q, c, rank]
                if other >= 0:
                    for f in range(len(total)):
                        total[f] += vote * _gap(rows[row, f], rows[other, f])
