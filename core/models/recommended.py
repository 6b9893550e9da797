"""The recommended model: members that err in different ways, which `core.blend` weighs."""

import math
from dataclasses import replace

import numpy as np

from wardlight.core.models.base import BinaryClassifier, Estimator, Regressor, TrainingData
from wardlight.core.models.cox import Cox
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.entry import Member, ModelEntry
from wardlight.core.models.linear import LinearModel
from wardlight.core.models.linear_predictor import LinearPredictor
from wardlight.core.models.logistic import PenalisedLogistic
from wardlight.core.models.network.predictor import NetworkPredictor
from wardlight.core.models.row_blocks import row_blocks
from wardlight.core.models.trees.bag import Bag, BagRegressor
from wardlight.core.models.trees.gradient_boost import GradientBoost, GradientBoostRegressor
from wardlight.core.models.trees.predictor import TreePredictor

FOREST_TREES = 100
UNITS = 100
_GAIN = 0.7  # the SD of a unit's input, at which tanh bends gently
_MOST_FEATURES_TRIED = 500


class _Seeded(Estimator):
    def __init__(self, random_state: int | None = 0) -> None:
        self.random_state = random_state


class _LogOdds(BinaryClassifier):
    score_scale = "log_odds"


class _PointScore(Estimator):
    """Each input is weighed alone, by its correlation, and one that chance explains gets nothing.

    Where inputs outnumber patients, a few strong ones are lost in any joint fit.
    """

    _regression: type[PenalisedLogistic | LinearModel]

    def train(self, data: TrainingData) -> tuple[LinearPredictor, TrainingDiagnostics]:
        X, target = data.X, data.target
        reach = X.std(axis=0) * target.std() * math.sqrt(len(X))
        reach[(reach == 0) | (np.ptp(X, axis=0) == 0)] = np.inf
        z = (target - target.mean()) @ X / reach
        points = np.sign(z) * np.maximum(z**2 - math.log(X.shape[1]), 0) / reach
        total = X @ points
        spread = total.std() or 1.0
        line, diagnostics = self._regression().train(replace(data, X=total[:, None] / spread))
        return LinearPredictor(points * line.weights[0] / spread, line.bias), diagnostics


class PointClassifier(_PointScore, _LogOdds):
    _regression = PenalisedLogistic


class PointRegressor(_PointScore, Regressor):
    _regression = LinearModel


class _SmoothFit(_Seeded):
    """A penalised regression on random tanh units: like a kernel model, but it keeps no rows."""

    _regression: type[PenalisedLogistic | LinearModel]

    def train(self, data: TrainingData) -> tuple[NetworkPredictor, TrainingDiagnostics]:
        X, random = data.X, np.random.default_rng(self.random_state)
        weights = random.normal(0, _GAIN / math.sqrt(X.shape[1]), (UNITS, X.shape[1]))
        biases = random.normal(size=UNITS)
        units = np.empty((len(X), UNITS))
        for rows in row_blocks(len(X), UNITS):
            np.tanh(X[rows] @ weights.T + biases, out=units[rows])
        output, diagnostics = self._regression().train(replace(data, X=units))
        return NetworkPredictor(weights, biases, output.weights, output.bias), diagnostics


class SmoothClassifier(_SmoothFit, _LogOdds):
    _regression = PenalisedLogistic


class SmoothRegressor(_SmoothFit, Regressor):
    _regression = LinearModel


class _SizedBoost(_Seeded):
    """Slow boosting whose trees grow in number and size with the rows that can support them."""

    _booster: type[GradientBoost | GradientBoostRegressor]

    def train(self, data: TrainingData) -> tuple[TreePredictor, TrainingDiagnostics]:
        rows, columns = data.X.shape
        growth = min(max((rows / 1000) ** 0.25, 1.0), 2.0)
        booster = self._booster(
            trees=round(150 * growth),
            splits=round(7 * growth),
            learning_rate=0.06,
            feature_share=min(0.3, _MOST_FEATURES_TRIED / columns),
            min_leaf=round(5 * growth**3),
            random_state=self.random_state,
        )
        return booster.train(data)


class BoostClassifier(_SizedBoost, _LogOdds):
    _booster = GradientBoost


class BoostRegressor(_SizedBoost, Regressor):
    _booster = GradientBoostRegressor


def _classifiers(seed: int) -> tuple[Member, ...]:
    return (
        Member(PenalisedLogistic(), "rank", True, "Logistic on ranks"),
        Member(PointClassifier(), "rank", True, "Point score"),
        Member(SmoothClassifier(seed), "robust", True, "Smooth network"),
        Member(
            Bag(FOREST_TREES, min_leaf=None, random_state=seed),
            "robust",
            True,
            "Random forest",
        ),
        Member(BoostClassifier(seed), "robust", True, "Slow boosting"),
    )


def _regressors(seed: int) -> tuple[Member, ...]:
    return (
        # No other member can follow a straight line to its ends.
        Member(LinearModel(), "robust", True, "Ridge"),
        Member(LinearModel(), "rank", True, "Ridge on ranks"),
        Member(PointRegressor(), "rank", True, "Point score"),
        Member(SmoothRegressor(seed), "robust", True, "Smooth network"),
        Member(
            BagRegressor(FOREST_TREES, min_leaf=None, random_state=seed),
            "robust",
            True,
            "Random forest",
        ),
        Member(BoostRegressor(seed), "robust", True, "Slow boosting"),
    )


def _with_follow_up(seed: int) -> tuple[Member, ...]:
    """The two Cox regressions learn from every patient, and from events beyond the horizon."""
    return (
        Member(Cox(), "robust", True, "Cox"),
        Member(Cox(), "rank", True, "Cox on ranks"),
        *_classifiers(seed)[1:],
    )


_MEMBERS = {"binary": _classifiers, "continuous": _regressors, "time-to-event": _with_follow_up}

ENTRY = ModelEntry(
    name="recommended",
    title="Recommended model",
    description="A blend of regressions, a smooth network, a random forest and slow boosting, each "
    "weighted by how well it predicts patients it has not seen. There is nothing to set.",
    outcomes=("binary", "continuous", "time-to-event"),
    hyperparameters=(),
    build=lambda _, kind, seed: _MEMBERS[kind](seed),
)
