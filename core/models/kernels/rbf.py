"""The radial basis function network, its centres chosen by orthogonal least squares."""

import numpy as np

from core.arrays import Floats, Ints
from core.models.base import BinaryClassifier, Estimator, Regressor
from core.models.entry import Hyperparameter, ModelEntry
from core.models.inside import Inside
from core.models.kernels.controls import SPREAD, builder, spread_presets
from core.models.kernels.forward_selection import ForwardSelection
from core.models.kernels.functions import kernel_matrix, radius
from core.models.kernels.predictor import KernelPredictor
from core.models.kernels.sampling import sample_rows

# Up to this many rows, each may become a centre. Above it, only a sample may.
MOST_EXACT_ROWS = 1_000
SAMPLED_CANDIDATES = 500
ROWS_PER_BLOCK = 2_000

DEFAULT_SPREAD = 1.5  # in radii of the training rows
MOST_AUTOMATIC_NEURONS = 200
# A neuron is charged for its weight and for having been picked as the best of many.
FREEDOM_PER_NEURON = 3.0


class _RBFNetwork(Estimator):
    uses_patients = True

    def __init__(
        self, spread: float | None = None, neurons: int | None = None, random_state: int = 0
    ) -> None:
        self.spread = spread
        self.neurons = neurons
        self.random_state = random_state

    def train(
        self, X: Floats, target: Floats, patients: Ints | None = None
    ) -> tuple[KernelPredictor, Inside]:
        spread = float(DEFAULT_SPREAD * radius(X) if self.spread is None else self.spread)
        places = len(X) if len(X) <= MOST_EXACT_ROWS else SAMPLED_CANDIDATES
        binary = isinstance(self, BinaryClassifier)
        candidates = X[sample_rows(target, places, self.random_state, binary=binary)[0]]
        # As in MATLAB, centres are chosen with no bias, so a target far from zero would spend
        # them on imitating a constant.
        mean = float(target.mean())
        origin = mean if abs(mean) > target.std() / 4 else 0.0
        independent = len(X) if patients is None else len(np.unique(patients))
        affordable = min(MOST_AUTOMATIC_NEURONS, max(1, int(independent / FREEDOM_PER_NEURON / 2)))
        most = min(self.neurons or affordable, places)
        selection = ForwardSelection(_gram(X, candidates, spread, target - origin), most)
        grown = 0
        while grown < most and selection.add():
            grown += 1
        errors = np.array(selection.squared_errors) / len(X)

        if self.neurons is None and grown:
            count = _best_count(errors, independent)
            stopped = f"Generalised cross-validation kept {count} of the {grown} neurons tried."
        elif (count := grown) == self.neurons:
            stopped = "It reached the number of neurons asked for."
        else:
            stopped = "No further centre could lower the training error."
        notes = []
        if places < len(X):
            notes.append(
                f"Centres are chosen among a random {places:,} of the {len(X):,} training rows. "
                "Their weights are fitted to every row."
            )
        chosen, weights, bias = selection.fit(count)
        return KernelPredictor(candidates[chosen], weights, bias + origin, spread), Inside(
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


def _gram(X: Floats, candidates: Floats, spread: float, target: Floats) -> Floats:
    gram = np.zeros((len(candidates) + 2,) * 2)
    for first in range(0, len(X), ROWS_PER_BLOCK):
        rows = slice(first, first + ROWS_PER_BLOCK)
        block = kernel_matrix(X[rows], candidates, "gaussian", spread)
        block = np.column_stack([block, np.ones(len(block)), target[rows]])
        gram += block.T @ block
    return gram


def _best_count(errors: Floats, patients: int) -> int:
    """The number of neurons, at least one, of least generalised cross-validation error."""
    used = (1 + FREEDOM_PER_NEURON * np.arange(1, len(errors))) / patients
    return 1 + int((errors[1:] / np.maximum(1 - used, 0.01) ** 2).argmin())


ENTRY = ModelEntry(
    name="rbf",
    title="Radial basis function network",
    description="Picks a few telling patients and scores others by their likeness to each.",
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
    build=builder(RBFClassifier, RBFRegressor),
    presets=spread_presets("RBF", large=10.0, neurons=50),
)
