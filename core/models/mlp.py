"""The multilayer perceptron: one hidden layer of tanh units, trained on squared error."""

from dataclasses import replace

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.errors import WardlightError
from wardlight.core.models.base import BinaryClassifier, Estimator, Regressor, TrainingData
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.entry import Hyperparameter, ModelEntry, Preset, builder
from wardlight.core.models.network.loss import (
    LARGEST_MATRIX,
    NetworkLoss,
    layers,
    nguyen_widrow,
    weight_count,
)
from wardlight.core.models.network.predictor import NetworkPredictor
from wardlight.core.models.network.rows import MOST_ROWS, even_shuffle, hold_back
from wardlight.core.models.network.training import TRAINERS, Training

_HIDDEN_UNITS, _EPOCHS, _LEARNING_RATE = 10, 1000, 0.01


class _Perceptron(Estimator):
    """`learning_rate` is Adam's alone."""

    # The share of the outcome's variance below which Bayesian regularisation never puts the noise.
    _least_noise: float

    def __init__(
        self,
        trainer: str = "adam",
        hidden_units: int = _HIDDEN_UNITS,
        epochs: int = _EPOCHS,
        learning_rate: float = _LEARNING_RATE,
        random_state: int | None = 0,
    ) -> None:
        self.trainer = trainer
        self.hidden_units = hidden_units
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.random_state = random_state

    def train(self, data: TrainingData) -> tuple[NetworkPredictor, TrainingDiagnostics]:
        X, target = data.X, data.target
        if self.trainer not in TRAINERS:
            raise WardlightError(f"The trainer must be one of {', '.join(TRAINERS)}.")
        random = np.random.default_rng(self.random_state)
        rows, held = even_shuffle(target, random)[:MOST_ROWS], 0
        owners = rows if data.patients is None else data.patients[rows]
        if self.trainer != "br" or not self._evidence_suffices(owners, X.shape[1]):
            back = hold_back(target[rows], owners, random)
            rows, held = np.concatenate([rows[back], rows[~back]]), int(back.sum())

        inputs = np.ones((len(rows), X.shape[1] + 1))
        columns = inputs[:, :-1]
        columns[:] = X[rows]
        centres, gains = columns.mean(axis=0), _gains(columns, by_range=self.trainer != "adam")
        columns -= centres
        columns *= gains
        level, half_range = target.mean(), np.ptp(target) / 2
        loss = NetworkLoss(inputs, (target[rows] - level) / (half_range or 1), self.hidden_units)
        weights, diagnostics = Training(
            trainer=self.trainer,
            epochs=self.epochs,
            rate=self.learning_rate,
            least_noise=self._least_noise,
            error_unit=float(half_range**2),
        ).run(loss, held, nguyen_widrow(X.shape[1], self.hidden_units, random))

        hidden, output, bias = layers(weights, self.hidden_units)
        hidden_weights = hidden[:, :-1] * gains
        predictor = NetworkPredictor(
            hidden_weights,
            hidden[:, -1] - hidden_weights @ centres,
            output * half_range,
            float(level + bias * half_range),
        )
        notes = diagnostics.notes
        if len(rows) < len(X):
            notes = (
                f"To bound the cost, the network learnt from a random {len(rows):,} of the "
                f"{len(X):,} rows, with the outcomes in their true proportions.",
                *notes,
            )
        facts = {"Weights": len(weights), **diagnostics.facts}
        return predictor, replace(diagnostics, facts=facts, notes=notes)

    def _evidence_suffices(self, owners: Ints, inputs: int) -> bool:
        """Whether Bayesian regularisation can do without validation rows.

        It takes rows for independent, so it cannot tell when patients are memorised. And a sample
        of fewer rows than weights understates γ, so that it overfits and never settles.
        """
        is_measurable = min(len(owners), weight_count(inputs, self.hidden_units)) <= LARGEST_MATRIX
        return is_measurable and len(np.unique(owners)) == len(owners)


class PerceptronClassifier(_Perceptron, BinaryClassifier):
    """Fits the codes −1 and +1, as the severity paper does."""

    _least_noise = 0.5


class PerceptronRegressor(_Perceptron, Regressor):
    """Fits the outcome, scaled to span 2."""

    _least_noise = 0.01


def _gains(X: Floats, by_range: bool) -> Floats:
    """What makes each column's range, or four of its SDs, span 2. A constant one has no gain.

    The paper's trainers go by the range, as MATLAB does, though one outlier then flattens a column.
    """
    low, high = X.min(axis=0), X.max(axis=0)
    varies = high - low > 1e-12 * np.maximum(np.abs(low), np.abs(high)) + 1e-150
    spans = high - low if by_range else 4 * X.std(axis=0)
    gains: Floats = np.divide(2, spans, out=np.zeros(len(low)), where=varies)
    return gains


ENTRY = ModelEntry(
    name="mlp",
    title="Neural network (MLP)",
    description="A layer of hidden units that can learn curves and interactions between findings.",
    outcomes=("binary", "continuous"),
    hyperparameters=(
        Hyperparameter(
            key="trainer",
            label="Trainer",
            help="How the weights are found. Adam is the quickest on large cohorts.",
            default="adam",
            choices=TRAINERS,
        ),
        Hyperparameter(
            key="hidden_units",
            label="Hidden units",
            help="More units can learn more intricate patterns, and take longer.",
            default=_HIDDEN_UNITS,
            steps=(1, 2, 3, 5, 8, 10, 15, 20, 30, 50),
        ),
        Hyperparameter(
            key="epochs",
            label="Epochs",
            help="The most passes over the training rows. Training stops sooner once it is done.",
            default=_EPOCHS,
            steps=(1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000),
        ),
        Hyperparameter(
            key="learning_rate",
            label="Learning rate",
            help="The size of each step: too small crawls, and too large diverges.",
            default=_LEARNING_RATE,
            steps=(1e-5, 1e-4, 3e-4, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0),
            when={"trainer": ("adam",)},
        ),
    ),
    build=builder(binary=PerceptronClassifier, continuous=PerceptronRegressor),
    presets=tuple(
        Preset(
            f"MLP, {TRAINERS[trainer]}",
            "severity",
            {"trainer": trainer, "hidden_units": 20},
            "range",
        )
        for trainer in ("lm", "scg", "br")
    ),
)
