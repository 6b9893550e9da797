"""Plain slow gradient boosting: Newton steps on log-loss, or on squared error."""

import math

import numpy as np
from scipy.special import expit

from wardlight.core.arrays import Floats
from wardlight.core.models.base import BinaryClassifier, Estimator, Regressor, TrainingData
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.trees.grower import MOST_DRAWS, Grower, drawing_notes
from wardlight.core.models.trees.predictor import TreePredictor
from wardlight.core.models.trees.rounds import ALL_GROWN, Rounds, RunningSum, run

# Bounds a Newton step where the model is sure and wrong.
_LEAST_CURVATURE = 1e-3


class _GradientBoosting(Estimator):
    """Each tree sees `row_share` of the rows, and each node `feature_share` of the features."""

    def __init__(
        self,
        trees: int = 300,
        splits: int = 7,
        learning_rate: float = 0.03,
        row_share: float = 0.7,
        feature_share: float = 0.3,
        min_leaf: int = 5,
        l2: float = 1.0,
        random_state: int | None = 0,
    ) -> None:
        self.trees = trees
        self.splits = splits
        self.learning_rate = learning_rate
        self.row_share = row_share
        self.feature_share = feature_share
        self.min_leaf = min_leaf
        self.l2 = l2
        self.random_state = random_state

    def _best_constant(self, target: Floats) -> float:
        raise NotImplementedError

    def _newton(self, scores: Floats, target: Floats) -> tuple[Floats, Floats]:
        """The loss's downhill slope and its curvature, at each row."""
        raise NotImplementedError

    def rounds(self, X: Floats, target: Floats) -> Rounds:
        """The training loop itself. A round's weights are the sampled rows' curvatures."""
        rows, features = X.shape
        tried = math.ceil(self.feature_share * features)
        grower = Grower(X, self.splits, min_leaf=self.min_leaf, features_per_node=tried, l2=self.l2)
        random = np.random.default_rng(self.random_state)
        ensemble = RunningSum(self._best_constant(target))
        scores = np.full(rows, ensemble.offset)
        slope, curvature = self._newton(scores, target)
        last_drawn = min(math.ceil(self.row_share * rows), MOST_DRAWS) - 1
        for _ in range(self.trees):
            lots = random.random(rows)
            weights = curvature * (lots <= np.partition(lots, last_drawn)[last_drawn])
            tree = grower.grow(weights, slope / curvature, random=random)
            scores += self.learning_rate * tree.output
            slope, curvature = self._newton(scores, target)
            measures = {"Training squared error": float(slope @ slope) / rows}
            yield ensemble.add(tree, self.learning_rate, weights, measures)
        return ALL_GROWN

    def train(self, data: TrainingData) -> tuple[TreePredictor, TrainingDiagnostics]:
        notes = drawing_notes(math.ceil(self.row_share * len(data.X)), len(data.X))
        return run(self.rounds(data.X, data.target), notes)


class GradientBoost(_GradientBoosting, BinaryClassifier):
    score_scale = "log_odds"

    def _best_constant(self, target: Floats) -> float:
        return math.log(np.count_nonzero(target > 0) / np.count_nonzero(target < 0))

    def _newton(self, scores: Floats, target: Floats) -> tuple[Floats, Floats]:
        risk = expit(scores)
        return (target > 0) - risk, np.maximum(risk * (1 - risk), _LEAST_CURVATURE)


class GradientBoostRegressor(_GradientBoosting, Regressor):
    def _best_constant(self, target: Floats) -> float:
        return float(target.mean())

    def _newton(self, scores: Floats, target: Floats) -> tuple[Floats, Floats]:
        return target - scores, np.ones(len(target))
