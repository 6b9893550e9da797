"""Relief's inner loops.

Each visited row is one lane of a vector, and neighbours are ranked in 32-bit fixed point. Since
|a − b| = 2·max(a, b) − a − b, a feature then costs two instructions for a whole register of rows.
Near ties and the weights are worked out in full precision.

These are plain loops over arrays that the caller makes: array expressions take seconds to compile.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wardlight.core.arrays import Floats, Ints
from wardlight.core.jit import kernel
from wardlight.core.relief.simd import (
    WIDTH,
    add,
    first_lane,
    halve,
    if_equal,
    if_less,
    larger,
    load,
    repeat,
    smaller,
    store,
    subtract,
    where_less,
)

Fixed = NDArray[np.int32]

UNROLL = 4
NOBODY = 2**31 - 1
# For each neighbour wanted, the searched rows are dealt into this many groups.
GROUPS = 4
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


@kernel(inline="always")
def _count_below(vectors: Fixed, first: int, last: int, limit: Any) -> Any:
    count, zero, minus_one = repeat(np.int32(0)), repeat(np.int32(0)), repeat(np.int32(-1))
    for place in range(first, last):
        count = subtract(count, if_less(load(vectors, place), limit, minus_one, zero))
    return count


@kernel()
def _bound(distances: Fixed, wanted: int, farthest: int, least: Fixed, limit: Fixed) -> None:
    """Fill `limit` with a distance below which each lane has `wanted` rows, and few more.

    If that many groups have their nearest row below it, so many rows are. It is found by bisection.
    """
    groups = min(len(least), len(distances))
    for group in range(groups):
        closest = load(distances, group)
        for row in range(group + groups, len(distances), groups):
            closest = smaller(closest, load(distances, row))
        store(least, group, closest)
    low, high = repeat(np.int32(0)), repeat(np.int32(farthest + 1))
    enough, step = repeat(np.int32(wanted)), repeat(np.int32(1))
    while where_less(low, high):
        middle = add(low, halve(subtract(high, low)))
        count = _count_below(least, 0, groups, middle)
        high = if_less(count, enough, high, middle)
        low = if_less(count, enough, add(middle, step), if_equal(count, enough, middle, low))
    store(limit, 0, high)


@kernel()
def _shortlist(distances: Fixed, wanted: int, limit: Fixed, listed: Fixed, counts: Ints) -> int:
    """Move each lane's distances below its `limit` to the front, and their rows into `listed`."""
    longest = 0
    for lane in range(WIDTH):
        counts[lane] = 0
    for row in range(len(distances)):
        lanes = where_less(load(distances, row), load(limit, 0))
        while lanes:
            lane = first_lane(lanes)
            lanes &= lanes - 1
            place = np.uint64(counts[lane])
            distances[place, lane], listed[place, lane] = distances[np.uint64(row), lane], row
            counts[lane] += 1
            if counts[lane] == wanted:
                # Later rows would lose a tie at the limit, and there may be thousands.
                limit[0, lane] -= 1
    for lane in range(WIDTH):
        longest = max(longest, counts[lane])
    for lane in range(WIDTH):
        for padding in range(counts[lane], longest):
            distances[padding, lane] = NOBODY
    return longest


@kernel()
def _settle_near_ties(best: Ints, apart: Ints, count: int, rows: Floats, row: int) -> None:
    """Reorder, in full precision, the neighbours that fixed point cannot tell apart."""
    for last in range(1, count):
        for rank in range(last, 0, -1):
            if apart[rank] - apart[rank - 1] > 2 * rows.shape[1] + 1:
                break
            first, second = best[rank - 1], best[rank]
            to_first = to_second = 0.0
            for f in range(rows.shape[1]):
                to_first += _gap(rows[row, f], rows[first, f])
                to_second += _gap(rows[row, f], rows[second, f])
            if to_first < to_second or (to_first == to_second and first < second):
                break
            best[rank - 1], best[rank] = second, first
            apart[rank - 1], apart[rank] = apart[rank], apart[rank - 1]


@kernel()
def nearest(
    rows: Floats,
    fixed: Fixed,
    coded: Ints,
    one: int,
    is_rounded: bool,
    patients: Ints,
    starts: Ints,
    visited: Ints,
    room: Fixed,
    found: Ints,
) -> None:
    """Fill `found`, visited × classes × k, with the nearest rows of other patients, or −1.

    Class c is rows `starts[c]` to `starts[c + 1]`. A tie goes to the earlier row. The `coded`
    columns are only compared for equality. `room` has a vector for each column of `fixed`, each
    coded column and each row.
    """
    k, numbers = found.shape[2], fixed.shape[1]
    wanted, farthest = k + SPARE * is_rounded, one * rows.shape[1]
    own, every_distance = room[: numbers + len(coded)], room[numbers + len(coded) :]
    listed, ranks = np.empty_like(every_distance), np.empty_like(every_distance)
    least, limit = np.empty((GROUPS * wanted, WIDTH), np.int32), np.empty((1, WIDTH), np.int32)
    owners, own_totals = np.empty_like(limit), np.empty_like(limit)
    best, apart = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    counts = np.empty(WIDTH, np.int64)
    zero, half, step = repeat(np.int32(0)), repeat(np.int32(one // 2)), repeat(np.int32(1))
    totals = np.zeros(len(fixed), np.int32)
    for row in range(len(fixed)):
        for f in range(numbers):
            totals[row] += fixed[row, f]

    for first in range(0, len(visited), WIDTH):
        for lane in range(WIDTH):
            row = visited[min(first + lane, len(visited) - 1)]
            owners[0, lane], own_totals[0, lane] = patients[row], totals[row]
            for f in range(numbers):
                own[f, lane] = fixed[row, f]
            for f in range(len(coded)):
                own[numbers + f, lane] = np.int32(rows[row, coded[f]])
        for c in range(len(starts) - 1):
            start, distances = starts[c], every_distance[: starts[c + 1] - starts[c]]
            for row in range(start, starts[c + 1]):
                sums = zero
                for group in range(numbers // UNROLL):
                    for part in range(UNROLL):
                        f = group * UNROLL + part
                        sums = add(sums, larger(load(own, f), repeat(fixed[row, f])))
                for f in range(len(coded)):
                    code = repeat(np.int32(rows[row, coded[f]]))
                    sums = add(sums, if_equal(load(own, numbers + f), code, zero, half))
                sums = subtract(add(sums, sums), add(load(own_totals, 0), repeat(totals[row])))
                patient, nobody = repeat(np.int32(patients[row])), repeat(np.int32(NOBODY))
                store(distances, row - start, if_equal(load(owners, 0), patient, nobody, sums))

            _bound(distances, wanted, farthest, least, limit)
            longest = _shortlist(distances, wanted, limit, listed, counts)
            # A row's rank is the number that beat it, which takes no branch to find.
            for place in range(longest):
                distance = load(distances, place)
                earlier = _count_below(distances, 0, place, add(distance, step))
                later = _count_below(distances, place + 1, longest, distance)
                store(ranks, place, add(earlier, later))
            for lane in range(min(WIDTH, len(visited) - first)):
                for place in range(counts[lane]):
                    rank = np.uint64(ranks[place, lane])
                    best[rank], apart[rank] = start + listed[place, lane], distances[place, lane]
                count = min(counts[lane], wanted)
                if is_rounded:
                    _settle_near_ties(best, apart, count, rows, visited[first + lane])
                for nth in range(k):
                    found[first + lane, c, nth] = best[nth] if nth < count else -1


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
