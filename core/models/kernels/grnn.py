"""The general regression neural network: a mean of training outcomes, weighted by likeness."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats, Ints
from core.models.base import BinaryClassifier, Estimator, Regressor
from core.models.entry import ModelEntry
from core.models.inside import Inside
from core.models.kernels.controls import SPREAD, builder, spread_presets
from core.models.kernels.functions import pair_blocks, radius
from core.models.kernels.predictor import KernelPredictor, beyond_nearest
from core.models.kernels.sampling import sample_rows

MOST_CENTRES = 10_000
# The spreads tried, in radii of the training rows, and the rows that they are tried on.
TRIED_SPREADS = 2.0 ** np.arange(-5, 1.1, 0.5)
MOST_TRIAL_ROWS = 500


class _GRNN(Estimator):
    uses_patients = True

    def __init__(self, spread: float | None = None, random_state: int = 0) -> None:
        self.spread = spread
        self.random_state = random_state

    def train(
        self, X: Floats, target: Floats, patients: Ints | None = None
    ) -> tuple[KernelPredictor, Inside]:
        binary = isinstance(self, BinaryClassifier)
        kept, mass = sample_rows(target, MOST_CENTRES, self.random_state, binary=binary)
        centres, outcomes = X[kept], target[kept]
        predictor = KernelPredictor(
            centres,
            weights=mass * (outcomes > 0 if binary else outcomes),
            divisors=mass * (outcomes < 0) if binary else mass,
            combination="log_ratio" if binary else "ratio",
            bias=0.0,
            width=1.0,
        )
        spread = self.spread
        if spread is None:
            owners = kept if patients is None else patients[kept]
            spread = self._best_spread(predictor, outcomes, mass, owners)
        notes = []
        if len(kept) < len(X):
            notes.append(
                f"The network keeps a random {len(kept):,} of the {len(X):,} training rows, "
                "weighted to stand for them all."
            )
        inside = Inside({"Spread": spread, "Neurons": len(kept)}, notes=tuple(notes))
        return replace(predictor, width=float(spread)), inside

    def _best_spread(
        self, predictor: KernelPredictor, outcomes: Floats, mass: Floats, patients: Ints
    ) -> float:
        """The spread that best predicts each patient from the other patients."""
        binary = isinstance(self, BinaryClassifier)
        spreads = radius(predictor.centres) * TRIED_SPREADS
        if patients.min() == patients.max():
            return float(spreads[-1])
        tried, share = sample_rows(outcomes, MOST_TRIAL_ROWS, self.random_state, binary=binary)
        trials = [replace(predictor, width=spread) for spread in spreads]
        scores = np.empty((len(spreads), len(tried)))
        for rows, distances in pair_blocks(predictor.centres[tried], predictor.centres):
            distances[patients[tried[rows], None] == patients] = np.inf
            excess = beyond_nearest(distances)
            scores[:, rows] = [trial.ratios(excess) for trial in trials]
        predictions = np.tanh(scores / 2) if binary else scores
        errors = (predictions - outcomes[tried]) ** 2 @ (share * mass[tried])
        return float(spreads[errors.argmin()])


class GRNNClassifier(_GRNN, BinaryClassifier):
    """The score is the log-odds of the weighted share of events."""


class GRNNRegressor(_GRNN, Regressor):
    """The prediction is the weighted mean outcome."""


ENTRY = ModelEntry(
    name="grnn",
    title="General regression neural network",
    description="Averages the outcomes of earlier patients, counting the most alike the most.",
    outcomes=("binary", "continuous"),
    hyperparameters=(SPREAD,),
    build=builder(GRNNClassifier, GRNNRegressor),
    presets=spread_presets("GRNN", large=5.0),
)
