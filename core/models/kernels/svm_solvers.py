"""Solving a support vector problem in bounded time: exactly where small, else on a reduced set."""

from dataclasses import dataclass

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.models.kernels.functions import Kernel, kernel_blocks, kernel_matrix
from wardlight.core.models.kernels.primal import Margins, solve_primal
from wardlight.core.models.kernels.sampling import fitted_rows_note, sample_rows
from wardlight.core.process import numerical_settings

# scikit-learn's solver cannot be interrupted, so it gets only what it does in under a second.
MOST_EXACT_ROWS = 2_000
MOST_ITERATIONS = 200_000
MOST_ROW_ITERATIONS = 50_000_000

REDUCED_CENTRES = 300
MOST_LINEAR_INPUTS = 1_000
MOST_CELLS = 4_500_000


@dataclass(frozen=True, eq=False)
class Problem:
    X: Floats
    target: Floats
    cost: Floats  # each row's C
    epsilon: float | None  # None for classification
    kernel: Kernel
    width: float
    degree: int

    def matrix(self, rows: Floats) -> Floats:
        return kernel_matrix(rows, rows, self.kernel, self.width, self.degree)


@dataclass(frozen=True, eq=False)
class Solution:
    centres: Floats | None  # None where the weights are those of the inputs themselves
    weights: Floats
    bias: float
    facts: dict[str, float]
    stopped: str
    notes: tuple[str, ...] = ()


def solve(problem: Problem, seed: int) -> Solution:
    exact = _solve_dual(problem) if len(problem.X) <= MOST_EXACT_ROWS else None
    return exact or _solve_reduced(problem, seed)


@numerical_settings
def _solve_dual(problem: Problem) -> Solution | None:
    """scikit-learn's solution, or None if it needs more iterations than it is allowed."""
    from sklearn.svm import SVC, SVR

    matrix = problem.matrix(problem.X)
    # It holds the kernel in single precision, which a high power overflows.
    largest = float(matrix.diagonal().max()) or 1.0
    matrix /= largest
    limit = min(MOST_ITERATIONS, MOST_ROW_ITERATIONS // len(matrix))
    settings = {"kernel": "precomputed", "C": largest, "max_iter": limit}
    machine = (
        SVC(**settings) if problem.epsilon is None else SVR(**settings, epsilon=problem.epsilon)
    )
    machine.random_state = 0  # or it would draw from the process's generator
    machine.fit(matrix, problem.target, sample_weight=problem.cost)
    if machine.fit_status_:
        return None
    return Solution(
        problem.X[machine.support_],
        machine.dual_coef_[0] / largest,
        float(machine.intercept_[0]),
        {"Support vectors": len(machine.support_)},
        "The solver converged.",
    )


def _solve_reduced(problem: Problem, seed: int) -> Solution:
    X, binary = problem.X, problem.epsilon is None
    facts: dict[str, float] = {}
    notes = []
    centres = None
    if problem.kernel != "linear" or X.shape[1] > min(MOST_LINEAR_INPUTS, len(X)):
        centres = X[sample_rows(problem.target, REDUCED_CENTRES, seed, binary=binary)[0]]
        facts["Centres"] = len(centres)
        if len(centres) < len(X):
            notes.append(
                f"The kernel is approximated from a random {len(centres):,} of the {len(X):,} "
                "training rows (Nyström's method)."
            )
    most = MOST_CELLS // (X.shape[1] if centres is None else len(centres))
    rows, mass = sample_rows(problem.target, most, seed, binary=binary)
    notes += fitted_rows_note(len(rows), len(X))
    margins = _margins(problem.target[rows], problem.cost[rows] * mass, problem.epsilon)
    if centres is None:
        weights, bias, converged = solve_primal(X[rows], margins)
    else:
        features, whitening = _nystrom(problem, X[rows], centres)
        weights, bias, converged = solve_primal(features, margins)
        weights = whitening @ weights
    if converged:
        return Solution(centres, weights, bias, facts, "Newton's method converged.", tuple(notes))
    notes.append("The solver did not converge. A lower C or a larger kernel scale would help it.")
    return Solution(centres, weights, bias, facts, "It reached its limit of steps.", tuple(notes))


def _margins(target: Floats, cost: Floats, epsilon: float | None) -> Margins:
    if epsilon is not None:
        return Margins(target - epsilon, target + epsilon, cost)
    return Margins(np.where(target > 0, 1.0, -np.inf), np.where(target > 0, np.inf, -1.0), cost)


def _nystrom(problem: Problem, X: Floats, centres: Floats) -> tuple[Floats, Floats]:
    """Features whose products are the kernel, as far as the centres span it, and their map."""
    values, vectors = np.linalg.eigh(problem.matrix(centres))
    kept = values > 1e-13 * values[-1]
    whitening = vectors[:, kept] / np.sqrt(values[kept])
    features = np.empty((len(X), whitening.shape[1]))
    for rows, block in kernel_blocks(X, centres, problem.kernel, problem.width, problem.degree):
        features[rows] = block @ whitening
    return features, whitening
