"""A sum of trees as plain arrays."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.discreet import Discreet
from wardlight.core.work import on_all_cores

_BLOCK = 256  # rows that go through a small tree together
_SMALL_TREE = 128  # nodes. Up to here it is quicker to put every question to every row.
_WALKERS = 64  # rows on their way down a large tree at once
_STEPS = 4  # down a large tree, between looks for the rows that have arrived
_CELLS_IN_CACHE = 60_000
_VISITS_AT_ONCE = 4_000_000  # rows × trees between checkpoints
_WORTH_COMPILING = 400_000  # rows × nodes. Plain Python does fewer before Numba has loaded.

_Arrays = tuple[Ints, Ints, Ints, Floats, Floats]


@dataclass(frozen=True, eq=False)
class TreePredictor(Discreet):
    """The score is `offset` plus the `value` of the leaf that a row reaches in each tree.

    Tree t holds the nodes from `starts[t]` up to `starts[t + 1]`, root first. A row goes to the
    node `left`, counted from the root, or to the one after it if its `feature` is above
    `threshold`. A leaf's `left` is 0.
    """

    starts: Ints
    feature: Ints
    threshold: Floats
    left: Ints
    value: Floats
    offset: float
    decimals: int | None = None  # that the score is rounded to

    @classmethod
    def of(
        cls, trees: Sequence[Floats], says: Floats, offset: float = 0.0, decimals: int | None = None
    ) -> "TreePredictor":
        """From the grower's arrays of nodes, each multiplied by its say. Silent trees go."""
        heard = [tree for tree, say in zip(trees, says, strict=True) if say != 0]
        sizes = [len(tree) for tree in heard]
        feature, threshold, left, value = np.concatenate(heard).T
        return cls(
            starts=np.cumsum([0, *sizes], dtype=np.int64),
            feature=feature.astype(np.int64),
            threshold=threshold.copy(),
            left=left.astype(np.int64),
            value=value * np.repeat(says[says != 0], sizes),
            offset=float(offset),
            decimals=decimals,
        )

    @property
    def holds_patient_rows(self) -> bool:
        return False

    @property
    def tree_count(self) -> int:
        return len(self.starts) - 1

    def without_unused_inputs(self) -> tuple[Ints, "TreePredictor"]:
        """The columns that it asks about, at least one, and the same trees over those alone."""
        used = np.unique(self.feature[self.left > 0] if self.left.any() else self.feature[:1])
        return used, replace(self, feature=np.searchsorted(used, self.feature) * (self.left > 0))

    def decision_function(self, X: Floats) -> Floats:
        X = _frozen(X, np.float64)
        columns = int(self.feature.max()) + 1
        if X.ndim != 2 or X.shape[1] < columns:
            raise ValueError(f"The trees need rows of at least {columns} columns.")
        whole = [_frozen(array, np.int64) for array in (self.starts, self.feature, self.left)]
        real = [_frozen(array, np.float64) for array in (self.threshold, self.value)]
        step = max(_BLOCK, _VISITS_AT_ONCE // self.tree_count)
        parts = [X[start : start + step] for start in range(0, max(1, len(X)), step)]
        scores = on_all_cores(lambda part: _sum_trees(part, (*whole, *real)), parts)
        total: Floats = np.concatenate(list(scores)) + self.offset
        return total if self.decimals is None else total.round(self.decimals)

    def check(self, inputs: int) -> None:
        whole, real = (self.starts, self.feature, self.left), (self.threshold, self.value)
        for arrays, kind in ((whole, "i"), (real, "f")):
            if not all(a.ndim == 1 and a.dtype.kind == kind for a in arrays):
                raise ValueError("The trees' arrays are of the wrong type or shape.")
        if self.decimals is not None and not 0 <= self.decimals <= 15:
            raise ValueError("The trees' score is rounded to an impossible number of places.")
        count = len(self.value)
        if any(len(array) != count for array in (self.feature, self.threshold, self.left)):
            raise ValueError("The trees' arrays differ in length.")
        starts = self.starts.astype(np.int64)
        if len(starts) < 2 or starts[0] != 0 or starts[-1] != count:
            raise ValueError("The trees do not cover their nodes.")
        if (starts[1:] <= starts[:-1]).any():
            raise ValueError("A tree has no nodes.")
        if self.feature.min() < 0 or self.feature.max() >= inputs:
            raise ValueError("A tree asks for a column that does not exist.")
        sizes = np.diff(starts)
        place = np.arange(count) - np.repeat(starts[:-1], sizes)
        # Children come after their parent and inside its tree, so every walk ends at a leaf.
        onward = (self.left > place) & (self.left < np.repeat(sizes, sizes) - 1)
        if not (onward | (self.left == 0)).all():
            raise ValueError("A tree's branch leads backwards or out of the tree.")
        with np.errstate(over="ignore"):
            largest = np.abs(self.value).sum() + abs(self.offset)
        if not (np.isfinite(largest) and np.isfinite(self.threshold).all()):
            raise ValueError("The trees hold a number that is not finite.")


def _frozen(array: Floats | Ints, dtype: type) -> Floats:
    """Numba compiles again for each layout and for read-only arrays, so give it just one kind."""
    view: Floats = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


def _sum_trees(X: Floats, trees: Any) -> Floats:
    starts, scores = trees[0], np.zeros(len(X))
    ask_everyone, walk = _ask_everyone, _walk
    if "numba" in sys.modules or len(X) * starts[-1] >= _WORTH_COMPILING:
        ask_everyone, walk = _compiled(ask_everyone), _compiled(walk)
    for first in range(0, len(X), _BLOCK):
        ask_everyone(X[first : first + _BLOCK], trees, scores[first : first + _BLOCK])
    # A large tree is worth keeping in the cache for more rows.
    step = max(_BLOCK, _CELLS_IN_CACHE // X.shape[1])
    large = np.flatnonzero(np.diff(starts) > _SMALL_TREE).tolist()
    for first in range(0, len(X), step):
        for tree in large:
            walk(X[first : first + step], trees, tree, scores[first : first + step])
    return scores


@cache
def _compiled(function: Callable[..., None]) -> Any:
    from wardlight.core.jit import kernel

    return kernel()(function)


def _ask_everyone(X: Floats, trees: _Arrays, scores: Floats) -> None:
    """Add the small trees, putting every question to every row in vector instructions."""
    starts, feature, left, threshold, value = trees
    columns, at = np.empty((X.shape[1], len(X))), np.empty(len(X), np.uint64)
    for row in range(len(X)):
        for column in range(X.shape[1]):
            columns[column, row] = X[row, column]
    for tree in range(len(starts) - 1):
        root, end = np.uint64(starts[tree]), np.uint64(starts[tree + 1])
        if end - root > _SMALL_TREE:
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
