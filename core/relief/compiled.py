"""Relief's inner loops.

Each visited row is one lane of a vector, and neighbours are ranked in 32-bit fixed point. Since
|a − b| = 2·max(a, b) − a − b, a feature then costs two instructions for a whole register of rows.
Near ties and the weights are worked out in full precision.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from core.arrays import Bools, Floats, Ints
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
NOBODY = 2**62
# Neighbours kept beyond those wanted, in case rounding put them on the wrong side of the cut.
SPARE = 2


@njit(nogil=True, cache=True, fastmath={"nnan", "nsz"}, inline="always")
def _gap(a: float, b: float) -> float:
    # Unequal codes are at least 1 apart, and scaled numbers at most.
    return min(abs(a - b), 1.0)


@njit(nogil=True, cache=True, error_model="numpy")
def extremes(X: Floats) -> tuple[Floats, Floats, bool]:
    """Each column's least value and range, and whether all are finite."""
    low, high, probe = X[0].copy(), X[0].copy(), np.zeros(X.shape[1])
    for i in range(len(X)):
        for f in range(X.shape[1]):
            low[f], high[f] = min(low[f], X[i, f]), max(high[f], X[i, f])
            probe[f] += X[i, f] * 0.0
    return low, high - low, bool(np.isfinite(probe + (high - low)).all())


@njit(nogil=True, cache=True, error_model="numpy")
def encode(
    X: Floats, order: Ints, low: Floats, span: Floats, categorical: Bools
) -> tuple[Floats, Fixed, Fixed, int]:
    """`X[order]` with numbers scaled to [0, 1], the same in fixed point, its codes, and 1 in that.

    A category coded 0 or 1 counts as a number.
    """
    features = X.shape[1]
    many_levels = categorical & (span > 1)
    coded = np.flatnonzero(many_levels)
    one = (2**31 - 1) // features
    # Steps of a short ordinal scale are then whole numbers.
    one -= one % (5040 if one > 5040 else 2)
    divisor = np.where(categorical | (span == 0), 1.0, span)
    factor = np.where(many_levels, 0.0, float(one))
    rows = np.empty((len(order), features))
    numbers = np.zeros((len(order), -(-features // UNROLL) * UNROLL), np.int32)
    codes = np.empty((len(order), len(coded)), np.int32)
    for i in range(len(order)):
        source = X[order[i]]
        for f in range(features):
            rows[i, f] = (source[f] - low[f]) / divisor[f]
            numbers[i, f] = np.int32(rows[i, f] * factor[f] + 0.5)
        for f in range(len(coded)):
            codes[i, f] = np.int32(rows[i, coded[f]])
    return rows, numbers, codes, one


@njit(nogil=True, cache=True)
def _aligned(like: Any, rows: int) -> Any:
    """Rows × WIDTH, of `like`'s type. A vector that straddles two cache lines loads twice."""
    room = np.zeros((rows + 1) * WIDTH, like.dtype)
    skip = (64 - np.int64(room.ctypes.data) % 64) // like.itemsize
    return room[skip : skip + rows * WIDTH].reshape(rows, WIDTH)


@njit(nogil=True, cache=True)
def _fill_lanes(lanes: Fixed, values: Fixed, rows: Ints) -> None:
    for lane in range(len(rows)):
        for f in range(len(lanes)):
            lanes[f, lane] = values[rows[lane], f]


@njit(nogil=True, cache=True, fastmath={"nnan", "nsz"})
def _distance(rows: Floats, a: int, b: int) -> float:
    total = 0.0
    for f in range(rows.shape[1]):
        total += _gap(rows[a, f], rows[b, f])
    return total


@njit(nogil=True, cache=True)
def _settle_near_ties(best: Ints, lane: int, rows: Floats, row: int) -> None:
    """Reorder, in full precision, those of a lane's neighbours that fixed point cannot tell apart."""
    doubt = (2 * rows.shape[1] + 1) << ROW_BITS
    for last in range(1, len(best)):
        for rank in range(last, 0, -1):
            before, after = best[rank - 1, lane], best[rank, lane]
            if after == NOBODY or after - before > doubt:
                break
            first, second = before % 2**ROW_BITS, after % 2**ROW_BITS
            lead = _distance(rows, row, second) - _distance(rows, row, first)
            if lead > 0 or (lead == 0 and first < second):
                break
            best[rank - 1, lane], best[rank, lane] = after, before


@njit(nogil=True, cache=True)
def nearest(
    rows: Floats,
    numbers: Fixed,
    codes: Fixed,
    one: int,
    patients: Ints,
    starts: Ints,
    visited: Ints,
    k: int,
) -> Ints:
    """Visited × classes × k: the nearest rows of other patients, or −1 where there are too few.

    Class c is rows `starts[c]` to `starts[c + 1]`. A tie goes to the earlier row.
    """
    found = np.empty((len(visited), len(starts) - 1, k), np.int64)
    # A visited row's own total is the same for all its neighbours, so it is not subtracted.
    offsets = np.arange(len(numbers)) - (numbers.sum(axis=1) << ROW_BITS)
    own_numbers, own_codes = _aligned(numbers, numbers.shape[1]), _aligned(codes, codes.shape[1])
    owners, best = _aligned(offsets, 1), _aligned(offsets, k + SPARE)
    zero, half = repeat(np.int32(0)), repeat(np.int32(one // 2))
    for first in range(0, len(visited), WIDTH):
        group = visited[first : first + WIDTH]
        _fill_lanes(own_numbers, numbers, group)
        _fill_lanes(own_codes, codes, group)
        owners[0, : len(group)] = patients[group]
        for c in range(len(starts) - 1):
            best[:] = NOBODY
            for row in range(starts[c], starts[c + 1]):
                sums = zero
                for step in range(len(own_numbers) // UNROLL):
                    for f in range(step * UNROLL, (step + 1) * UNROLL):
                        sums = add(sums, larger(load(own_numbers, f), repeat(numbers[row, f])))
                for f in range(len(own_codes)):
                    code = repeat(codes[row, f])
                    sums = add(sums, if_equal(load(own_codes, f), code, zero, half))
                keys = add(shift_left(sums, repeat(ROW_BITS + 1)), repeat(offsets[row]))
                keys = if_equal(load(owners, 0), repeat(patients[row]), repeat(NOBODY), keys)
                if any_less(keys, load(best, len(best) - 1)):
                    # Each key sinks into its sorted column, with no branch to mispredict.
                    for rank in range(len(best)):
                        held = load(best, rank)
                        store(best, rank, smaller(held, keys))
                        keys = larger(held, keys)
            for lane in range(len(group)):
                _settle_near_ties(best, lane, rows, group[lane])
                for rank in range(k):
                    key = best[rank, lane]
                    found[first + lane, c, rank] = -1 if key == NOBODY else key % 2**ROW_BITS
    return found


@njit(nogil=True, cache=True, fastmath={"nnan", "nsz", "contract"})
def weighted_gaps(rows: Floats, visited: Ints, found: Ints, votes: Floats) -> Floats:
    """For each feature, the sum of vote × difference over visited rows and their neighbours."""
    total = np.zeros(rows.shape[1])
    for q in range(len(visited)):
        row = visited[q]
        for c in range(found.shape[1]):
            for rank in range(found.shape[2]):
                other, vote = found[q, c, rank], votes[q, c, rank]
                if other >= 0:
                    for f in range(len(total)):
                        total[f] += vote * _gap(rows[row, f], rows[other, f])
    return total
