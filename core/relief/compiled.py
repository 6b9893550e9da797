"""Relief's inner loops.

Numbers arrive scaled to [0, 1] and categories as whole codes, so min(|a − b|, 1) is the
difference for both.
"""

import numpy as np
from numba import njit

from core.arrays import Floats, Ints

# Distances are built for a block of visited rows against a tile of searched rows, small enough
# to stay in the first-level cache, and from this many features per pass.
BLOCK = 8
TILE = 384
UNROLL = 4

# No reordering of sums: a pair's distance must not depend on its place in a tile, or ties would.
_FINITE = {"nnan", "nsz"}


@njit(nogil=True, cache=True, fastmath=_FINITE, inline="always")
def _gap(a: float, b: float) -> float:
    return min(abs(a - b), 1.0)


@njit(nogil=True, cache=True, fastmath=_FINITE)
def _fill_distances(rows: Floats, block: Ints, tile: Floats, distances: Floats) -> None:
    width = tile.shape[1]
    distances[:] = 0.0
    for f in range(0, tile.shape[0], UNROLL):
        for q in range(len(block)):
            row = block[q]
            a, b, c, d = rows[row, f], rows[row, f + 1], rows[row, f + 2], rows[row, f + 3]
            for j in range(width):
                distances[q, j] += (_gap(a, tile[f, j]) + _gap(b, tile[f + 1, j])) + (
                    _gap(c, tile[f + 2, j]) + _gap(d, tile[f + 3, j])
                )


@njit(nogil=True, cache=True)
def scale_and_tile(X: Floats, order: Ints, low: Floats, span: Floats) -> tuple[Floats, Floats]:
    """`X[order]` scaled and padded with zeros: by row, and as tiles × features × rows."""
    count, features = len(order), X.shape[1]
    padded = -(-features // UNROLL) * UNROLL
    tile_count = -(-count // TILE)
    width = -(-count // (32 * tile_count)) * 32
    rows = np.zeros((count, padded))
    tiles = np.zeros((tile_count, padded, width))
    for i in range(count):
        for f in range(features):
            rows[i, f] = (X[order[i], f] - low[f]) / span[f]
        tile, place = divmod(i, width)
        for f in range(features):
            tiles[tile, f, place] = rows[i, f]
    return rows, tiles


@njit(nogil=True, cache=True)
def nearest(
    rows: Floats, tiles: Floats, patients: Ints, starts: Ints, visited: Ints, k: int
) -> Ints:
    """Visited × classes × k: the nearest rows of other patients, or −1 where there are too few.

    Class c is `rows[starts[c]:starts[c + 1]]`. A tie goes to the earlier row.
    """
    classes, width = len(starts) - 1, tiles.shape[2]
    found = np.full((len(visited), classes, k), -1, np.int64)
    best = np.empty((BLOCK, classes, k))
    distances = np.empty((BLOCK, width))
    for first in range(0, len(visited), BLOCK):
        block = visited[first : first + BLOCK]
        best[:] = np.inf
        for t in range(len(tiles)):
            _fill_distances(rows, block, tiles[t], distances)
            offset = t * width
            for q in range(len(block)):
                patient = patients[block[q]]
                for c in range(classes):
                    worst = best[q, c, k - 1]
                    for j in range(max(starts[c] - offset, 0), min(starts[c + 1] - offset, width)):
                        distance = distances[q, np.uint64(j)]
                        if distance < worst and patients[offset + j] != patient:
                            rank = k - 1
                            while rank > 0 and best[q, c, rank - 1] > distance:
                                best[q, c, rank] = best[q, c, rank - 1]
                                found[first + q, c, rank] = found[first + q, c, rank - 1]
                                rank -= 1
                            best[q, c, rank] = distance
                            found[first + q, c, rank] = offset + j
                            worst = best[q, c, k - 1]
    return found


@njit(nogil=True, cache=True, fastmath=_FINITE)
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
