"""A sum of trees as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from core.arrays import Floats, Ints
from core.models.trees.growth import FEATURE, LEFT, THRESHOLD, VALUE
from core.work import on_all_cores

_BLOCK = 256  # rows that go through a tree together
_SMALL_TREE = 128  # nodes. Up to here it is quicker to put every question to every row.
_VISITS_AT_ONCE = 4_000_000  # rows × trees between checkpoints


@dataclass(frozen=True, eq=False)
class TreePredictor:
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

    @classmethod
    def of(cls, trees: Sequence[Floats], says: Floats, offset: float = 0.0) -> "TreePredictor":
        """From the grower's arrays of nodes, each multiplied by its say. Silent trees go."""
        heard = [tree for tree, say in zip(trees, says, strict=True) if say != 0]
        sizes = [len(tree) for tree in heard]
        nodes = np.concatenate(heard)
        return cls(
            starts=np.cumsum([0, *sizes], dtype=np.int64),
            feature=nodes[:, FEATURE].astype(np.int64),
            threshold=nodes[:, THRESHOLD].copy(),
            left=nodes[:, LEFT].astype(np.int64),
            value=nodes[:, VALUE] * np.repeat(says[says != 0], sizes),
            offset=float(offset),
        )

    @property
    def holds_patient_rows(self) -> bool:
        return False

    @property
    def tree_count(self) -> int:
        return len(self.starts) - 1

    def score(self, X: Floats) -> Floats:
        X = _frozen(X, np.float64)
        columns = int(self.feature.max()) + 1
        if X.ndim != 2 or X.shape[1] < columns:
            raise ValueError(f"The trees need rows of at least {columns} columns.")
        whole = [_frozen(array, np.int64) for array in (self.starts, self.feature, self.left)]
        real = [_frozen(array, np.float64) for array in (self.threshold, self.value)]
        step = max(_BLOCK, _VISITS_AT_ONCE // self.tree_count)
        parts = [X[start : start + step] for start in range(0, max(1, len(X)), step)]
        scores = on_all_cores(lambda part: _sum_trees(part, *whole, *real), parts)
        total: Floats = np.concatenate(list(scores))
        return total + self.offset

    def check(self, inputs: int) -> None:
        whole, real = (self.starts, self.feature, self.left), (self.threshold, self.value)
        for arrays, kind in ((whole, "i"), (real, "f")):
            if not all(a.ndim == 1 and a.dtype.kind == kind for a in arrays):
                raise ValueError("The trees' arrays are of the wrong type or shape.")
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


@njit(nogil=True, cache=True)
def _sum_trees(
    X: Floats, starts: Ints, feature: Ints, left: Ints, threshold: Floats, value: Floats
) -> Floats:
    scores = np.zeros(len(X))
    columns = np.empty((X.shape[1], min(_BLOCK, len(X))))
    at, moving = np.empty(_BLOCK, np.uint64), np.empty(_BLOCK, np.uint64)
    for first in range(0, len(X), _BLOCK):
        block = scores[first : first + _BLOCK]
        for row in range(len(block)):
            for column in range(X.shape[1]):
                columns[column, row] = X[first + row, column]
        for tree in range(len(starts) - 1):
            root, end = np.uint64(starts[tree]), np.uint64(starts[tree + 1])
            for row in range(len(block)):
                at[row] = root
            if end - root <= _SMALL_TREE:
                for node in range(root, end):
                    if left[node]:
                        asked, cut = np.uint64(feature[node]), threshold[node]
                        child = root + np.uint64(left[node])
                        for row in range(len(block)):
                            onward = child + np.uint64(columns[asked, row] > cut)
                            at[row] = onward if at[row] == node else at[row]
            else:
                for row in range(len(block)):
                    moving[row] = row
                count = len(block) if left[root] else 0
                while count:
                    kept = np.uint64(0)
                    for place in range(count):
                        walker = moving[place]
                        here = at[walker]
                        right = columns[np.uint64(feature[here]), walker] > threshold[here]
                        here = at[walker] = root + np.uint64(left[here]) + np.uint64(right)
                        moving[kept] = walker
                        kept += np.uint64(left[here] != 0)
                    count = int(kept)
            for row in range(len(block)):
                block[row] += value[at[row]]
    return scores
