"""The inner loops of Relief on ranks. `u` is a contrast of the outcome: mean 0, variance 1."""

import numpy as np

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.jit import kernel


@kernel(inline="always")
def _row_mask(rows: int) -> int:
    mask = 1
    while mask < rows - 1:
        mask = 2 * mask + 1
    return mask


@kernel(inline="always")
def _count_runs(keys: Ints, mask: int) -> int:
    runs = 1
    for place in range(1, len(keys)):
        runs += keys[place] | mask != keys[place - 1] | mask
    return runs


@kernel()
def tag(X: Floats, keys: Floats) -> bool:
    """Fill `keys`, features × rows, with `X`, each row's number in the last bits of its values.

    Sorting them is three times as quick as `argsort`. False if a value is missing or infinite.
    """
    bits, mask, finite = keys.view(np.int64), _row_mask(len(X)), True
    for f in range(X.shape[1]):
        # A column is turned so that its first step is up, and its mirror image ranks the same.
        step = 0
        while step < len(X) - 1 and X[step, f] == X[0, f]:
            step += 1
        sign = -1.0 if X[step, f] < X[0, f] else 1.0
        for row in range(len(X)):
            finite &= abs(X[row, f]) < 1e307
            keys[f, row] = sign * X[row, f] + 0.0
        for row in range(len(X)):
            bits[f, row] = bits[f, row] & ~mask | row
    return finite


@kernel(fastmath={"nnan", "nsz", "contract", "arcp"}, error_model="numpy")
def sweep(
    keys: Ints,
    categorical: Bools,
    u: Floats,
    patients: Ints,
    ranks: Floats,
    weights: Floats,
    spreads: Floats,
    freedom: Floats,
) -> None:
    """From sorted `keys`: mid-ranks, each feature's weight over all pairs, and the SD of its gaps.

    The gap between two ranks is the sum of the steps between them, so a sum over all pairs is a
    sum over the cuts of a column, or over the levels of a category. At each, the pairs of
    different patients give (Σ u·x)² less each patient's own (Σ u·x)², where x is 1 below the cut,
    or in the level, less its mean. This is their distance covariance (Székely and others, 2007).
    A category of more than two levels also gets Satterthwaite's degrees of `freedom`.
    """
    n, mask = len(u), _row_mask(len(u))
    totals, below = np.zeros(n), np.empty(n)
    for index in range(n):
        totals[patients[index]] += u[index]
    all_squares = 0.0
    for total in totals:
        all_squares += total * total

    for f in range(len(keys)):
        # Two levels are as good as two ranks. More have no order.
        coded = categorical[f] and _count_runs(keys[f], mask) > 2
        below[:] = 0.0
        running = squares = cross = covariance = variance = earlier = mean_gap = cubes = 0.0
        start, last_rank, pairs, level = 0, 0.0, 0.0, 0
        while start < n:
            end = start + 1
            while end < n and keys[f, end] | mask == keys[f, start] | mask:
                end += 1
            size, rank = (end - start) / n, (start + end) / (2 * n)
            if not coded:
                # The cut below this run of ties.
                step, share = rank - last_rank, start / n
                covariance += 2 * step * pairs
                variance += 4 * step * (1 - share) ** 2 * (step * share**2 + 2 * earlier)
                earlier += step * share**2
                mean_gap += 2 * step * share * (1 - share)
            for place in range(start, end):
                # Unsigned, so that no index is tested for counting from the end.
                row = np.uint64(keys[f, np.uint64(place)] & mask)
                patient = np.uint64(patients[row])
                ranks[row, f] = level if coded else rank
                running += u[row]
                squares += u[row] * (2 * below[patient] + u[row])
                cross += u[row] * totals[patient]
                below[patient] += u[row]
            share = size if coded else end / n
            pairs = running**2 - (squares - 2 * share * cross + share**2 * all_squares)
            cubes += size**3
            if coded:
                covariance += pairs
                earlier += size**2
                running = squares = cross = 0.0
                for place in range(start, end):
                    below[patients[keys[f, place] & mask]] = 0.0
            start, last_rank, level = end, rank, level + 1
        if coded:
            variance = earlier + earlier**2 - 2 * cubes
            freedom[f] = (1 - earlier) ** 2 / variance
        weights[f] = covariance / (n * n * np.sqrt(variance)) if level > 1 else 0.0
        # Neighbours share a level far more often than random pairs do, so levels get the most
        # that the SD of a gap of 0 or 1 can be.
        spreads[f] = 0.5 if coded or level == 1 else np.sqrt((1 - cubes) / 6 - mean_gap**2)


@kernel(error_model="numpy")
def vote(own: Floats, others: Floats, shares: Floats, found: Ints, votes: Floats) -> float:
    """Fill `votes`, like `found`, so that they sum to 0. Returns the sum of their squares.

    A pair votes −u·u: for a feature where the outcomes are unlike, and against it where they are
    alike. A row's neighbours in a class together count as that class's share of the rows. `own`
    and `others` are rows × contrasts.
    """
    total, count = 0.0, 0
    for q in range(len(own)):
        for c in range(len(shares)):
            k = found.shape[2]
            while k and found[q, c, k - 1] < 0:
                k -= 1
            for d in range(own.shape[1]):
                each = -own[q, d] * shares[c] / (k * len(own))
                for rank in range(k):
                    part = each * others[found[q, c, rank], d]
                    votes[q, c, rank] = votes[q, c, rank] + part if d else part
                    total += part
            count += k
    squares, mean = 0.0, total / count
    flat_found, flat_votes = found.ravel(), votes.ravel()
    for place in range(len(flat_found)):
        if flat_found[place] >= 0:
            flat_votes[place] -= mean
            squares += flat_votes[place] ** 2
    return squares
