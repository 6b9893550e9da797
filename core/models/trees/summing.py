"""The compiled sum of many trees over many rows."""

from typing import Any

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.jit import kernel
from wardlight.core.work import on_all_cores

_BLOCK = 256  # rows that go through a small tree together
_WALKERS = 64  # rows on their way down a large tree at once
_STEPS = 4  # down a large tree, between looks for the rows that have arrived
_CELLS_IN_CACHE = 60_000
_VISITS_AT_ONCE = 4_000_000  # rows × trees between checkpoints

_Arrays = tuple[Ints, Ints, Ints, Floats, Floats]


def sum_trees(X: Floats, trees: _Arrays, small_tree: int) -> Floats:
    """Those of up to `small_tree` nodes are added first, and then the others."""
    X, large = _frozen(X, np.float64), np.flatnonzero(np.diff(trees[0]) > small_tree).tolist()
    arrays = tuple(map(_frozen, trees, (np.int64,) * 3 + (np.float64,) * 2))

    def of_part(part: Floats) -> Floats:
        scores = np.zeros(len(part))
        for first in range(0, len(part), _BLOCK):
            rows = slice(first, first + _BLOCK)
            _ask_everyone(part[rows], arrays, small_tree, scores[rows])
        # A large tree is worth keeping in the cache for more rows.
        step = max(_BLOCK, _CELLS_IN_CACHE // X.shape[1])
        for first in range(0, len(part), step):
            for tree in large:
                _walk(part[first : first + step], arrays, tree, scores[first : first + step])
        return scores

    step = max(_BLOCK, _VISITS_AT_ONCE // (len(trees[0]) - 1))
    parts = [X[start : start + step] for start in range(0, max(1, len(X)), step)]
    return np.concatenate(list(on_all_cores(of_part, parts)))


def _frozen(array: Any, dtype: type) -> Floats:
    """Numba compiles again for each layout and for read-only arrays, so give it just one kind."""
    view: Floats = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


@kernel()
def _ask_everyone(X: Floats, trees: _Arrays, small_tree: int, scores: Floats) -> None:
    """Add the small trees, putting every question to every row in vector instructions."""
    starts, feature, left, threshold, value = trees
    columns, at = np.empty((X.shape[1], len(X))), np.empty(len(X), np.uint64)
    for row in range(len(X)):
        for column in range(X.shape[1]):
            columns[column, row] = X[row, column]
    for tree in range(len(starts) - 1):
        root, end = np.uint64(starts[tree]), np.uint64(starts[tree + 1])
        if end - root > small_tree:
            continue
        for row in range(len(X)):
            at[row] = root
        for node in range(root, end):
            if left[node]:
                asked, cut = np.uint64(feature[node]), threshold[node]
                child = root + np.uint64(left[node])
                for row in range(len(X)):
                    if at[row] == node:
                        at[row] = child + np.uint64(columns[asked, row] > cut)
        for row in range(len(X)):
            scores[row] += value[at[row]]


@kernel()
def _walk(X: Floats, trees: _Arrays, tree: int, scores: Floats) -> None:
    """Add one large tree. Rows step down it together, so that their waits for memory overlap."""
    starts, feature, left, threshold, value = trees
    root, size = starts[tree], starts[tree + 1] - starts[tree]
    # A leaf leads to itself, so that a row may take several steps with no test between them.
    links, cuts = np.empty((size, 2), np.uint32), np.empty(size)
    for node in range(size):
        links[node, 0] = feature[root + node]
        links[node, 1] = left[root + node] if left[root + node] else node
        cuts[node] = threshold[root + node] if left[root + node] else np.inf
    rows, at = np.empty(_WALKERS, np.uint32), np.empty(_WALKERS, np.uint32)
    moving = waiting = 0
    while moving or waiting < len(X):
        while moving < _WALKERS and waiting < len(X):
            rows[moving], at[moving] = waiting, 0
            moving, waiting = moving + 1, waiting + 1
        for _ in range(_STEPS):
            for place in range(moving):
                here = at[place]
                at[place] = links[here, 1] + np.uint32(X[rows[place], links[here, 0]] > cuts[here])
        kept = np.uint64(0)
        for place in range(moving):
            row, here = rows[place], at[place]
            arrived = links[here, 1] == here
            scores[row] += arrived * value[np.uint64(root + here)]
            rows[kept], at[kept] = row, here
            kept += np.uint64(not arrived)
        moving = np.int64(kept)  # type: ignore[assignment]
