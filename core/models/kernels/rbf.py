"""The radial basis function network, its centres chosen by orthogonal least squares."""

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.models.base import BinaryClassifier, Estimator, Regressor, TrainingData
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.entry import Hyperparameter, ModelEntry, builder
from wardlight.core.models.kernels.controls import SPREAD, spread_presets
from wardlight.core.models.kernels.forward_selection import ForwardSelection
from wardlight.core.models.kernels.functions import kernel_matrix, radius
from wardlight.core.models.kernels.predictor import KernelPredictor
from wardlight.core.models.kernels.sampling import fitted_rows_note, sample_rows

# Up to this many rows, each may become a centre. Above it, only a sample may.
MOST_EXACT_ROWS = 1_000
SAMPLED_CANDIDATES = 500
MOST_FITTED_ROWS = 50_000
ROWS_PER_BLOCK = 2_000

DEFAULT_SPREAD = 2.0  # in radii of the training rows
MOST_AUTOMATIC_NEURONS = 200
# A neuron is charged for its weight and for having been picked as the best of many.
FREEDOM_PER_NEURON = 2.5


class _RBFNetwork(Estimator):
    def __init__(
        self, spread: float | None = None, neurons: int | None = None, random_state: int = 0
    ) -> None:
        self.spread = spread
        self.neurons = neurons
        self.random_state = random_state

    def train(self, data: TrainingData) -> tuple[KernelPredictor, TrainingDiagnostics]:
        X, target = data.X, data.target
        spread = float(DEFAULT_SPREAD * radius(X) if self.spread is None else self.spread)
        places = len(X) if len(X) <= MOST_EXACT_ROWS else SAMPLED_CANDIDATES
        binary = isinstance(self, BinaryClassifier)
        candidates = X[sample_rows(target, places, self.random_state, binary=binary)[0]]
        # As in MATLAB, centres are chosen with no bias, so a target far from zero would spend
        # them on imitating a constant.
        mean = float(target.mean())
        origin = mean if abs(mean) > target.std() / 4 else 0.0
        independent = len(X) if data.patients is None else len(np.unique(data.patients))
        affordable = min(MOST_AUTOMATIC_NEURONS, max(1, int(independent / FREEDOM_PER_NEURON / 2)))
        most = min(self.neurons or affordable, places)
        rows, mass = sample_rows(target, MOST_FITTED_ROWS, self.random_state, binary=binary)
        design = _design(X[rows], target[rows] - origin, mass, candidates, spread)
        selection = ForwardSelection(design, most)
        grown = 0
        while grown < most and selection.add():
            grown += 1
        errors = np.array(selection.squared_errors) / len(X)

        if self.neurons is None and grown:
            count = _best_count(errors, min(independent, len(rows)))
            stopped = f"Generalised cross-validation kept {count} of the {grown} neurons tried."
        elif (count := grown) == self.neurons:
            stopped = "It reached the number of neurons asked for."
        else:
            stopped = "No further centre could lower the training error."
        notes = []
        if places < len(X):
            notes.append(
                f"Centres are chosen among a random {places:,} of the {len(X):,} training rows."
            )
        notes += fitted_rows_note(len(rows), len(X))
        chosen, weights, bias = selection.fit(count)
        return KernelPredictor(
            candidates[chosen], weights, bias + origin, spread
        ), TrainingDiagnostics(
            facts={"Spread": spread, "Neurons": count},
            stopped=stopped,
            curves={"Training mean squared error": tuple(errors[1 : count + 1].tolist())},
            step_name="Neuron",
            notes=tuple(notes),
        )


class RBFClassifier(_RBFNetwork, BinaryClassifier):
    """Least squares on targets of −1 and +1."""


class RBFRegressor(_RBFNetwork, Regressor):
    """Least squares on the outcome."""


def _design(X: Floats, target: Floats, mass: Floats, candidates: Floats, spread: float) -> Floats:
    """Each candidate's column, ones and the target; for many rows, only the R of their QR."""

    def block(rows: slice) -> Floats:
        columns = kernel_matrix(X[rows], candidates, "gaussian", spread)
        columns = np.column_stack([columns, np.ones(len(columns)), target[rows]])
        return np.asarray(columns * np.sqrt(mass[rows, None]))

    if len(X) <= MOST_EXACT_ROWS:
        return block(slice(None))
    triangle = np.empty((0, len(candidates) + 2))
    for first in range(0, len(X), ROWS_PER_BLOCK):
        stacked = np.vstack([triangle, block(slice(first, first + ROWS_PER_BLOCK))])
        triangle = np.asarray(np.linalg.qr(stacked, mode="r"))
    return triangle


def _best_count(errors: Floats, patients: int) -> int:
    """The number of neurons, at least one, of least generalised cross-validation error."""
    used = (1 + FREEDOM_PER_NEURON * np.arange(1, len(errors))) / patients
    return 1 + int((errors[1:] / np.maximum(1 - used, 0.01) ** 2).argmin())


ENTRY = ModelEntry(
    name="rbf",
    title="Radial basis function network",
    description="Picks a few telling patients and scores others by their similarity to each.",
    outcomes=("binary", "continuous"),
    hyperparameters=(
        SPREAD,
        Hyperparameter(
            "neurons",
            "Neurons",
            "How many training patients serve as centres: too many, and it learns their noise.",
            None,
            steps=(1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100, 200, SAMPLED_CANDIDATES),
        ),
    ),
    build=builder(binary=RBFClassifier, continuous=RBFRegressor),
    presets=spread_presets("RBF", large=10.0, neurons=50),
)
