"""Bag (Breiman's random forest): the mean of trees grown on bootstrap samples."""

import math
from functools import partial

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.models.base import BinaryClassifier, Estimator, Regressor, TrainingData
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.trees.grower import MOST_DRAWS, Grower, drawing_notes
from wardlight.core.models.trees.predictor import TreePredictor
from wardlight.core.models.trees.rounds import ALL_GROWN, VOTE_DECIMALS, Round, Rounds, run


class _Forest(Estimator):
    """`splits=None` is no limit. `min_leaf` and `features_per_node` of None follow the data.

    `out_of_bag_score_` holds each training row's score from the trees that did not draw it. A row
    that every tree drew gets the mean target.
    """

    out_of_bag_score_: Floats
    _decimals: int | None = None

    def __init__(
        self,
        trees: int = 100,
        splits: int | None = None,
        min_leaf: int | None = 1,
        features_per_node: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.trees = trees
        self.splits = splits
        self.min_leaf = min_leaf
        self.features_per_node = features_per_node
        self.random_state = random_state

    def _usual_features(self, features: int) -> int:
        raise NotImplementedError

    def rounds(self, X: Floats, target: Floats) -> Rounds:
        """The training loop itself. A round's weights are the shares of its bootstrap sample."""
        return self._rounds(X, target, np.empty(len(target)))

    def _rounds(self, X: Floats, target: Floats, out_of_bag: Floats) -> Rounds:
        rows = len(target)
        draws = min(rows, MOST_DRAWS)
        min_leaf = self.min_leaf or max(1, int(math.sqrt(draws) / 5))
        features = min(self.features_per_node or self._usual_features(X.shape[1]), X.shape[1])
        facts = {"Smallest leaf": min_leaf, "Predictors tried at each split": features}
        grower = Grower(X, self.splits, min_leaf=min_leaf, features_per_node=features)
        random = np.random.default_rng(self.random_state)
        out_of_bag[:] = target.mean()
        absences = np.zeros(rows)
        trees: tuple[Floats, ...] = ()
        for _ in range(self.trees):
            counts = np.bincount(random.integers(rows, size=draws), minlength=rows).astype(float)
            tree = grower.grow(counts, target, draws=True, random=random)
            trees += (tree.nodes,)
            absent = counts == 0
            absences += absent
            out_of_bag += (tree.output - out_of_bag) * absent / np.maximum(absences, 1)
            misses = out_of_bag - target
            measures = {"Out-of-bag squared error": float(misses @ misses) / rows}
            says = partial(np.full, len(trees), 1 / len(trees))
            yield Round(counts / draws, trees, says, measures, facts, decimals=self._decimals)
        return ALL_GROWN

    def train(self, data: TrainingData) -> tuple[TreePredictor, TrainingDiagnostics]:
        self.out_of_bag_score_ = np.empty(len(data.X))
        rounds = self._rounds(data.X, data.target, self.out_of_bag_score_)
        return run(rounds, drawing_notes(len(data.X), len(data.X)))


class Bag(_Forest, BinaryClassifier):
    _decimals = VOTE_DECIMALS
    score_scale = "signed_risk"

    def _usual_features(self, features: int) -> int:
        return math.ceil(math.sqrt(features))


class BagRegressor(_Forest, Regressor):
    def _usual_features(self, features: int) -> int:
        return math.ceil(features / 3)
