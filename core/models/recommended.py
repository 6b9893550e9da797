"""The recommended model: members that err in different ways, which `fitting.blend` weighs."""

import math
from dataclasses import replace

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.dataset import OutcomeKind
from wardlight.core.models.base import Estimator, ScoreScale, TrainingData
from wardlight.core.models.cox import Cox
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.entry import Member, ModelEntry, Settings
from wardlight.core.models.linear import LinearModel
from wardlight.core.models.linear_predictor import LinearPredictor
from wardlight.core.models.logistic import PenalisedLogistic
from wardlight.core.models.network.predictor import NetworkPredictor
from wardlight.core.models.trees.bag import Bag, BagRegressor
from wardlight.core.models.trees.gradient_boost import GradientBoost, GradientBoostRegressor
from wardlight.core.models.trees.predictor import TreePredictor

UNITS = 100
_GAIN = 0.7  # the SD of a unit's input, at which tanh bends gently
_MOST_FEATURES_TRIED = 500
# The rows that are enough for one tree, for the network and for all the boosted trees...
_TREE_ROWS, _NETWORK_ROWS, _BOOSTED_ROWS = 10_000, 25_000, 50_000
_OF_EACH_OUTCOME = 1_000  # ...if they hold this many with each outcome
# With this many of each outcome for each input, the penalty is not worth searching for.
_SETTLED = 200


class _Part(Estimator):
    """A member's method, for an event or else for an amount."""

    _event_scale: ScoreScale = "log_odds"

    def __init__(self, is_event: bool = True, random_state: int | None = 0) -> None:
        self.is_event = is_event
        self.random_state = random_state

    @property
    def score_scale(self) -> ScoreScale:  # type: ignore[override]
        return self._event_scale if self.is_event else "outcome"

    def _regress(
        self, data: TrainingData, X: Floats
    ) -> tuple[LinearPredictor, TrainingDiagnostics]:
        penalty = 1.0 if _rarer(data.target) > _SETTLED * max(X.shape[1], 50) else None
        regression = PenalisedLogistic(penalty) if self.is_event else LinearModel()
        return regression.train(replace(data, X=X))


class _Line(_Part):
    """A penalised regression that shrinks an input less, the more it tells on its own."""

    def train(self, data: TrainingData) -> tuple[LinearPredictor, TrainingDiagnostics]:
        room = 1 + np.abs(_alone(data)[0])
        room /= math.sqrt(np.mean(room**2))
        line, diagnostics = self._regress(data, data.X * room)
        return LinearPredictor(line.weights * room, line.bias), diagnostics


class _PointScore(_Part):
    """Each input is weighed alone, by its correlation, and one that chance explains gets nothing.

    Where inputs outnumber patients, a few strong ones are lost in any joint fit.
    """

    def train(self, data: TrainingData) -> tuple[LinearPredictor, TrainingDiagnostics]:
        z, unit = _alone(data)
        points = np.sign(z) * np.maximum(z**2 - math.log(len(z)), 0) / unit
        total = data.X @ points
        spread = total.std() or 1.0
        line, diagnostics = self._regress(data, total[:, None] / spread)
        return LinearPredictor(points * line.weights[0] / spread, line.bias), diagnostics


class _SmoothFit(_Part):
    """A penalised regression on random tanh units: like a kernel model, but it keeps no rows."""

    def train(self, data: TrainingData) -> tuple[NetworkPredictor, TrainingDiagnostics]:
        random = np.random.default_rng(self.random_state)
        data, notes = _enough(data, _NETWORK_ROWS, random)
        inputs = data.X.shape[1]
        weights = random.normal(0, _GAIN / math.sqrt(inputs), (UNITS, inputs))
        biases = random.normal(size=UNITS)
        units = data.X @ weights.T + biases
        output, inside = self._regress(data, np.tanh(units, out=units))
        network = NetworkPredictor(weights, biases, output.weights, output.bias)
        return network, replace(inside, notes=notes + inside.notes)


class _Forest(_Part):
    _event_scale = Bag.score_scale

    def train(self, data: TrainingData) -> tuple[TreePredictor, TrainingDiagnostics]:
        data, notes = _enough(data, _TREE_ROWS, np.random.default_rng(self.random_state))
        bag = Bag if self.is_event else BagRegressor
        trees = round(100 * min(_growth(data), 1))
        forest, inside = bag(trees, min_leaf=None, random_state=self.random_state).train(data)
        return forest, replace(inside, notes=notes + inside.notes)


class _Boost(_Part):
    """Slow boosting whose trees grow in number and size with the rows that can support them."""

    def train(self, data: TrainingData) -> tuple[TreePredictor, TrainingDiagnostics]:
        data, notes = _enough(data, _BOOSTED_ROWS, np.random.default_rng(self.random_state))
        (rows, columns), growth = data.X.shape, _growth(data)
        booster = (GradientBoost if self.is_event else GradientBoostRegressor)(
            trees=round(120 * growth),
            splits=round(10 * growth),
            learning_rate=0.075,
            row_share=min(0.7, _share(data.target, _TREE_ROWS)),
            feature_share=min(0.3, _MOST_FEATURES_TRIED / columns),
            min_leaf=round(3 * max(rows / 1000, 1) ** 0.75),
            random_state=self.random_state,
        )
        trees, inside = booster.train(data)
        return trees, replace(inside, notes=notes + inside.notes)


def _alone(data: TrainingData) -> tuple[Floats, Floats]:
    """Each input's z, from its own correlation with the outcome, and the unit of that z."""
    X, target = data.X, data.target
    patients = len(X) if data.patients is None else len(np.unique_counts(data.patients).counts)
    unit = X.std(axis=0) * target.std() * len(X) / math.sqrt(patients)
    unit[(unit == 0) | (np.ptp(X, axis=0) == 0)] = np.inf
    return (target - target.mean()) @ X / unit, unit


def _growth(data: TrainingData) -> float:
    return float(np.interp(len(data.X), [70, 500, 1_000, 5_000], [0.6, 1, 1, 1.5]))


def _rarer(target: Floats) -> int:
    high = int(np.count_nonzero(target > target.mean()))
    return min(high, len(target) - high)


def _share(target: Floats, rows: int) -> float:
    """Of all the rows, the share that is enough. It may exceed 1."""
    return max(rows / len(target), _OF_EACH_OUTCOME / max(_rarer(target), 1))


def _enough(
    data: TrainingData, rows: int, random: np.random.Generator
) -> tuple[TrainingData, tuple[str, ...]]:
    """The rows to learn from, with a note if they are not all."""
    total = len(data.X)
    count = round(total * _share(data.target, rows))
    if count >= total:
        return data, ()
    kept = np.sort(random.choice(total, count, replace=False))
    patients = None if data.patients is None else data.patients[kept]
    note = f"It learnt from a random {count:,} of the {total:,} training rows."
    return TrainingData(data.X[kept], data.target[kept], patients), (note,)


def _members(_: Settings, kind: OutcomeKind, seed: int) -> tuple[Member, ...]:
    # Cox regression learns from every patient, and from events beyond the horizon.
    name, line, is_event = {
        "binary": ("Logistic", _Line(True, seed), True),
        "continuous": ("Ridge", LinearModel(), False),
        "time-to-event": ("Cox", Cox(), True),
    }[kind]
    part = (is_event, seed)
    return (
        Member(line, "rank", True, f"{name} on ranks"),
        Member(_PointScore(*part), "rank", True, "Point score"),
        # No other member can follow a straight line to its ends.
        Member(line, "robust", True, name),
        Member(_SmoothFit(*part), "robust", True, "Smooth network"),
        Member(_Forest(*part), "robust", True, "Random forest"),
        Member(_Boost(*part), "robust", True, "Slow boosting"),
    )


ENTRY = ModelEntry(
    name="recommended",
    title="Recommended model",
    description="A blend of regressions, a smooth network, a random forest and slow boosting, each "
    "weighted by how well it predicts patients it has not seen. There is nothing to set.",
    outcomes=("binary", "continuous", "time-to-event"),
    hyperparameters=(),
    build=_members,
)
