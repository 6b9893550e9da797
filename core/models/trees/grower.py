"""The one tree grower under every ensemble."""

from typing import NamedTuple

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.models.trees.binning import BINS, EXACT_ROWS, bin_columns
from wardlight.core.models.trees.growth import VALUE, Limits, grow_tree
from wardlight.core.models.trees.table_search import MOST_TABLES, NO_LAYOUT, lay_out
from wardlight.core.work import checkpoint

# Where trees grow on random draws, a larger one makes a slower tree and hardly a better one.
MOST_DRAWS = 50_000


class Tree(NamedTuple):
    nodes: Floats  # a row for each node, in the columns that `growth` names
    output: Floats  # for each training row, including those that had no weight

    def voting(self) -> "Tree":
        """The same tree answering −1 or +1. A tied leaf answers −1."""
        nodes = self.nodes.copy()
        nodes[:, VALUE] = np.where(nodes[:, VALUE] > 0, 1.0, -1.0)
        return Tree(nodes, (self.output > 0) * 2.0 - 1.0)


class Grower:
    """Grows least-squares trees on the rows of `X`.

    With a target of ±1, squared error is Gini impurity and a leaf holds 2·share − 1. A caller that
    promises such a target, by `two_class`, gets a faster search with the same result, and must then
    grow one tree at a time.
    """

    def __init__(
        self,
        X: Floats,
        splits: int | None,
        *,
        two_class: bool = False,
        min_leaf: int = 1,
        min_node: int = 2,
        features_per_node: int | None = None,
        l2: float = 0.0,
    ) -> None:
        rows, features = X.shape
        self._X = X.view()
        self._X.flags.writeable = False  # one compiled version, whatever the caller's array
        self._bins = bin_columns(X)
        self._limits = Limits(
            rows if splits is None else int(splits),
            int(min_leaf),
            int(min_node),
            features if features_per_node is None else min(int(features_per_node), features),
            float(l2),
        )
        plain = min_leaf == 1 and l2 == 0 and self._limits.features_per_node == features
        tabled = two_class and plain and self._limits.splits <= MOST_TABLES
        self._layout = lay_out(self._bins) if tabled else NO_LAYOUT
        tables = 0 if self._layout is NO_LAYOUT else max(1, self._limits.splits)
        self._tables = np.empty((tables, 2, self._layout.table_size))

    def grow(
        self,
        weights: Floats,
        target: Floats,
        *,
        draws: bool = False,
        random: np.random.Generator | None = None,
    ) -> Tree:
        """Rows of no weight are ignored. If weights are `draws`, each counts as a row.

        `random` picks the features that each node tries.
        """
        checkpoint()
        seed = 0 if random is None else random.bit_generator.random_raw() >> 1
        fixed = (self._X, self._bins, self._layout, self._tables, self._limits)
        return Tree(*grow_tree(*fixed, weights, target, draws, seed))


def drawing_notes(wanted: int, rows: int) -> tuple[str, ...]:
    if wanted <= MOST_DRAWS:
        return ()
    return (f"Each tree was grown on {MOST_DRAWS:,} rows drawn at random from the {rows:,}.",)


def binning_notes(rows: int) -> tuple[str, ...]:
    if rows <= EXACT_ROWS:
        return ()
    return (
        f"With more than {EXACT_ROWS} rows, trees choose among at most {BINS} evenly filled "
        "ranges of each predictor.",
    )
