"""The general regression neural network: a mean of training outcomes, weighted by similarity."""

from dataclasses import replace

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.models.base import BinaryClassifier, Estimator, Regressor, TrainingData
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.entry import ModelEntry, builder
from wardlight.core.models.kernels.controls import SPREAD, spread_presets
from wardlight.core.models.kernels.functions import pair_blocks, radius
from wardlight.core.models.kernels.predictor import KernelPredictor, beyond_nearest
from wardlight.core.models.kernels.sampling import fitted_rows_note, sample_rows

MOST_CENTRES = 10_000
# Default spreads are in radii of the training rows. A classifier's is fixed: leave-one-out would
# narrow it to sharpen the raw shares, which calibration does at no cost to the ranking.
CLASSIFIER_SPREAD = 0.5
TRIED_SPREADS = 2.0 ** np.arange(-5, 1.1, 1 / 3)
MOST_TRIAL_ROWS = 500


class _GRNN(Estimator):
    def __init__(self, spread: float | None = None, random_state: int = 0) -> None:
        self.spread = spread
        self.random_state = random_state

    def train(self, data: TrainingData) -> tuple[KernelPredictor, TrainingDiagnostics]:
        X, target = data.X, data.target
        binary = isinstance(self, BinaryClassifier)
        kept, mass = sample_rows(target, MOST_CENTRES, self.random_state, binary=binary)
        centres, outcomes = X[kept], target[kept]
        predictor = KernelPredictor(
            centres,
            weights=mass * outcomes,
            masses=mass,
            combination="log_odds" if binary else "mean",
            bias=0.0,
            width=1.0,
        )
        spread = self.spread
        if spread is None and binary:
            spread = CLASSIFIER_SPREAD * radius(X)
        elif spread is None:
            owners = kept if data.patients is None else data.patients[kept]
            spread = _best_spread(predictor, outcomes, owners)
        notes = fitted_rows_note(len(kept), len(X))
        diagnostics = TrainingDiagnostics({"Spread": spread, "Neurons": len(kept)}, notes=notes)
        return replace(predictor, width=float(spread)), diagnostics


def _best_spread(predictor: KernelPredictor, outcomes: Floats, patients: Ints) -> float:
    """The spread that best predicts each patient's outcomes from the other patients'."""
    spreads = radius(predictor.centres) * TRIED_SPREADS
    if patients.min() == patients.max():
        return float(spreads[-1])
    tried = np.arange(0, len(outcomes), -(-len(outcomes) // MOST_TRIAL_ROWS))
    trials = [replace(predictor, width=spread) for spread in spreads]
    predictions = np.empty((len(spreads), len(tried)))
    for rows, distances in pair_blocks(predictor.centres[tried], predictor.centres):
        distances[patients[tried[rows], None] == patients] = np.inf
        excess = beyond_nearest(distances)
        predictions[:, rows] = [trial.means(excess) for trial in trials]
    return float(spreads[((predictions - outcomes[tried]) ** 2).sum(axis=1).argmin()])


class GRNNClassifier(_GRNN, BinaryClassifier):
    """The score rises with the weighted share of events, and is zero at a half."""


class GRNNRegressor(_GRNN, Regressor):
    """The prediction is the weighted mean outcome."""


ENTRY = ModelEntry(
    name="grnn",
    title="General regression neural network",
    description="Averages the outcomes of earlier patients, counting the most alike the most.",
    outcomes=("binary", "continuous"),
    hyperparameters=(SPREAD,),
    build=builder(binary=GRNNClassifier, continuous=GRNNRegressor),
    presets=spread_presets("GRNN", large=5.0),
    # On raw values, a patient in the tail of one skewed result is like nobody.
    scaling="rank",
)
