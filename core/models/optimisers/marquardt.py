"""Levenberg-Marquardt, and Bayesian regularisation on top of it. Losses are mean squared errors."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.models.optimisers.linearised import LeastSquares, Linearised, effective_weights
from wardlight.core.models.optimisers.steps import Step, Steps, Stop
from wardlight.core.work import checkpoint

_LEAST_DAMPING, _MOST_DAMPING = 1e-20, 1e10
# With no signal the weights shrink to nothing, and α would overflow.
_MOST_ALPHA = 1e6
_SETTLING_EPOCHS = 5
_TINY = 1e-12


def levenberg_marquardt(problem: LeastSquares, start: Floats, tolerance: float = 1e-7) -> Steps:
    """Minimise ‖e‖² until the gradient of its mean is at most `tolerance` long."""
    search = _DampedSearch(problem, start, damping=1e-3)
    while True:
        yield Step(search.weights, search.squares / problem.rows, {"damping": search.damping})
        linearised = problem.linearise(search.weights)
        if 2 * np.linalg.norm(linearised.gradient) / problem.rows <= tolerance:
            return Stop.CONVERGED
        if search.advance(linearised, alpha=0.0, beta=1.0) is None:
            return Stop.STALLED
        search.damping = max(search.damping / 10, _LEAST_DAMPING)


def bayesian_regularisation(
    problem: LeastSquares, start: Floats, most_beta: float = 1e12, tolerance: float = 0.005
) -> Steps:
    """Minimise G = β‖e‖² + α‖w‖², re-estimating α and β from the evidence after each step.

    It has converged when, over five epochs, γ has moved by less than `tolerance` of itself and G
    by less than a tenth of that.
    """
    search = _DampedSearch(problem, start, damping=5e-3)
    # The textbook start, α = 0, turns β negative when the weights outnumber the rows.
    alpha, beta = 0.01, min(1.0, most_beta)
    recent: deque[_Epoch] = deque(maxlen=_SETTLING_EPOCHS + 1)
    while True:
        linearised = problem.linearise(search.weights)
        gamma = effective_weights(linearised, alpha / beta)
        size = float(search.weights.dot(search.weights))
        if recent:
            alpha = _ratio(gamma, 2 * size, _MOST_ALPHA)
            beta = _ratio(problem.rows - gamma, 2 * search.squares, most_beta)
        details = {"gamma": gamma, "alpha": alpha, "beta": beta}
        yield Step(search.weights, search.squares / problem.rows, details)
        recent.append(_Epoch(gamma, search.squares, size))
        if len(recent) == recent.maxlen and _settled(recent, alpha, beta, tolerance):
            return Stop.CONVERGED
        fit = search.advance(linearised, alpha, beta)
        if fit is None:
            # The weights are at this G's minimum, but α and β may still move it.
            search.damping = alpha
        else:
            # Nielsen's rule. Dividing by ten after any gain, however poor, lets the weights leap
            # to and fro across a valley for ever, with γ alternating between two values.
            factor = max(0.1, 1 - (2 * fit - 1) ** 3)
            search.damping = max(
                search.damping * factor, 0 if fit > 0.25 else alpha, _LEAST_DAMPING
            )


class _Epoch(NamedTuple):
    gamma: float
    squares: float
    size: float


def _ratio(numerator: float, denominator: float, most: float) -> float:
    numerator = max(numerator, _TINY)
    return most if numerator >= most * denominator else numerator / denominator


def _settled(recent: Sequence[_Epoch], alpha: float, beta: float, tolerance: float) -> bool:
    gammas = [epoch.gamma for epoch in recent]
    # At the latest α and β: by their own, every epoch's G is N/2 by construction.
    objectives = [beta * epoch.squares + alpha * epoch.size for epoch in recent]
    return max(gammas) - min(gammas) <= tolerance * max(gammas[-1], 1) and max(objectives) - min(
        objectives
    ) <= tolerance / 10 * max(objectives[-1], 1)


class _DampedSearch:
    def __init__(self, problem: LeastSquares, weights: Floats, damping: float) -> None:
        self.problem, self.weights, self.damping = problem, weights, damping
        self.squares = problem.squared_error(weights)

    def advance(self, linearised: Linearised, alpha: float, beta: float) -> float | None:
        """Raise the damping until a step lowers β‖e‖² + α‖w‖², and take it.

        Returns the fall as a share of the one foreseen, or None if no step gives any.
        """
        before = beta * self.squares + alpha * self.weights.dot(self.weights)
        pull = (alpha / beta) * self.weights
        while self.damping <= _MOST_DAMPING:
            checkpoint()
            try:
                step = linearised.step((alpha + self.damping) / beta, pull)
            except np.linalg.LinAlgError:
                step = np.zeros_like(pull)
            trial = self.weights + step
            squares = self.problem.squared_error(trial)
            fall = before - (beta * squares + alpha * trial.dot(trial))
            if fall > 0:
                self.weights, self.squares = trial, squares
                foreseen = step.dot(self.damping * step - beta * (linearised.gradient + pull))
                return float(fall / max(foreseen, fall))
            # Damping far below α changes nothing, so skip those retries.
            self.damping = max(10 * self.damping, alpha)
        return None
