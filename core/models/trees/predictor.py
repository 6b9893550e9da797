"""A sum of trees as plain arrays."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.discreet import Discreet

_SMALL_TREE = 128  # nodes. Up to here it is quicker to put every question to every row.
_WORTH_COMPILING = 400_000  # rows × trees. NumPy does fewer before Numba has loaded.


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
        columns = int(self.feature.max()) + 1
        if X.ndim != 2 or X.shape[1] < columns:
            raise ValueError(f"The trees need rows of at least {columns} columns.")
        if "numba" in sys.modules or len(X) * self.tree_count >= _WORTH_COMPILING:
            from wardlight.core.models.trees.summing import sum_trees

            trees = (self.starts, self.feature, self.left, self.threshold, self.value)
            total = sum_trees(X, trees, _SMALL_TREE) + self.offset
        else:
            total = self._sum_for_a_few(X) + self.offset
        return total if self.decimals is None else total.round(self.decimals)

    def _sum_for_a_few(self, X: Floats) -> Floats:
        """In the order of `sum_trees`, so that the last digit is the same."""
        order = np.argsort(np.diff(self.starts) > _SMALL_TREE, kind="stable")
        roots, rows = self.starts[order, None], np.arange(len(X))
        at = roots.repeat(len(X), axis=1)
        while (left := self.left[at]).any():
            is_above = X[rows, self.feature[at]] > self.threshold[at]
            at = np.where(left > 0, roots + left + is_above, at)
        total: Floats = self.value[at].cumsum(axis=0)[-1]
        return total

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
