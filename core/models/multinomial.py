"""Multinomial logistic regression with an L2 penalty: logistic regression for several classes."""

import numpy as np
from scipy.optimize import minimize

from wardlight.core.arrays import Floats
from wardlight.core.models.base import Estimator, TrainingData
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.linear_predictor import SplitLines
from wardlight.core.models.shrinkage import NO_PENALTY, choose_penalty, row_span, settle
from wardlight.core.work import checkpoint

_MOST_ROUNDS, _SETTLED = 25, 0.05
_EXACT, _ROUGH = 1e-5, 1e-2  # the largest gradient left, in standard errors


class Multinomial(Estimator):
    """`penalty` is scikit-learn's 1/C. None takes MacKay's estimate from the evidence."""

    score_scale = "split_log_odds"

    def __init__(self, penalty: float | None = None) -> None:
        self.penalty = penalty

    def train(self, data: TrainingData) -> tuple[SplitLines, TrainingDiagnostics]:
        inputs, restore = row_span(data.X)
        means = inputs.mean(axis=0)
        centred = inputs - means
        _, axes = np.linalg.eigh(centred.T @ centred)
        likelihood = _Likelihood(centred @ axes, data.target)
        penalty, notes = self.penalty, tuple[str, ...]()
        if penalty is None:
            penalty, notes = choose_penalty(likelihood.best_penalty, data.X)
        notes += settle(likelihood.minimise, likelihood.scores, penalty)
        weights = likelihood.coefficients[:, 1:] @ axes.T
        biases = likelihood.coefficients[:, 0] - weights @ means
        lines = tuple(map(restore, weights, biases.tolist()))
        return SplitLines(lines, "exponential"), TrainingDiagnostics(
            facts={
                "Penalty": penalty,
                "Weights": len(lines) * data.X.shape[1],
                "Effective weights": likelihood.effective_weights(penalty or NO_PENALTY),
            },
            stopped="Each class has its own weights, and all were fitted together.",
            notes=notes,
        )


class _Likelihood:
    """Of uncorrelated, centred inputs. Each `minimise` starts from the last one's answer.

    The curvature is nearly the product of one part for the classes and one for the inputs. That
    scales the search and counts the effective weights, with no matrix of every pair of weights.
    """

    def __init__(self, inputs: Floats, target: Floats) -> None:
        self._design = np.vstack([np.ones(len(inputs)), inputs.T])
        self._target = np.ascontiguousarray(target.T)
        self._squares = np.einsum("ij,ij->i", self._design, self._design)
        self._is_penalised = np.arange(len(self._design)) > 0
        self.coefficients = np.zeros((len(self._target), len(self._design)))
        self.coefficients[:, 0] = np.log(target.mean(axis=0))
        self._measure_curvature()

    def minimise(self, penalty: float, tolerance: float = _EXACT) -> None:
        checkpoint()
        start, axes, ridge = self.coefficients, self._axes, penalty * self._is_penalised
        scale = (self._curvature + ridge) ** -0.5

        def moved(step: Floats) -> Floats:
            return np.asarray(start + axes @ (scale * step.reshape(scale.shape)))

        def cost(step: Floats) -> tuple[float, Floats]:
            chances, loss = self._predict(coefficients := moved(step))
            pull = ridge * coefficients
            gradient = (chances - self._target) @ self._design.T + pull
            total = loss + float(np.vdot(pull, coefficients)) / 2
            return total, (scale * (axes.T @ gradient)).ravel()

        options = {"gtol": tolerance, "ftol": 1e-14, "maxiter": 1000}
        found = minimize(cost, np.zeros(scale.size), jac=True, method="L-BFGS-B", options=options)
        self.coefficients = moved(found.x)
        self._measure_curvature()

    def scores(self) -> Floats:
        return np.asarray(self.coefficients @ self._design)

    def effective_weights(self, penalty: float) -> float:
        return float((self._curvature / (self._curvature + penalty))[:, 1:].sum())

    def best_penalty(self, lowest: float, penalty: float, highest: float) -> float:
        for _ in range(_MOST_ROUNDS):
            self.minimise(penalty, _ROUGH)
            size = float(np.square(self.coefficients[:, 1:]).sum())
            wanted = (self.effective_weights(penalty) + 1e-100) / (size + 1e-200)
            before, penalty = penalty, min(max(wanted, lowest), highest)
            if abs(np.log(penalty / before)) < _SETTLED:
                break
        return penalty

    def _predict(self, coefficients: Floats) -> tuple[Floats, float]:
        """Classes × rows of chances, and the log loss."""
        scores = coefficients @ self._design
        scores -= scores.max(axis=0)
        odds = np.exp(scores)
        totals = odds.sum(axis=0)
        return odds / totals, float(np.log(totals).sum() - np.vdot(scores, self._target))

    def _measure_curvature(self) -> None:
        chances, _ = self._predict(self.coefficients)
        spread = np.diag(chances.mean(axis=1)) - chances @ chances.T / chances.shape[1]
        sizes, axes = np.linalg.eigh(spread)
        # The first axis raises every class alike, which changes nothing.
        self._axes = axes[:, 1:]
        self._curvature = np.outer(np.maximum(sizes[1:], 1e-9), self._squares)
