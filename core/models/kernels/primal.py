"""The support vector problem in its primal form, by Newton's method on a smoothed hinge.

A step costs time linear in the rows whatever C is, and the work can be cancelled between steps.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from wardlight.core.arrays import Floats
from wardlight.core.work import checkpoint

# The hinge's corner is rounded over these widths in turn, each solution starting the next.
ROUNDINGS = (1.0, 0.1, 0.01, 0.001)
MOST_STEPS = 100  # for each width
TOLERANCE = 1e-6  # of the objective


@dataclass(frozen=True, eq=False)
class Margins:
    """A row costs `cost` for each unit by which its score lies outside `low` to `high`."""

    low: Floats
    high: Floats
    cost: Floats

    def excess(self, scores: Floats) -> Floats:
        return np.asarray(scores - scores.clip(self.low, self.high))

    def slopes(self, scores: Floats, rounding: float) -> Floats:
        return np.asarray(self.cost * (self.excess(scores) / rounding).clip(-1.0, 1.0))


def solve_primal(features: Floats, margins: Margins) -> tuple[Floats, float, bool]:
    """The weights and bias that minimise ½‖w‖² plus the rows' costs, and whether they converged."""
    weights, bias = np.zeros(features.shape[1]), 0.0
    scores = np.zeros(len(features))
    for rounding in ROUNDINGS:
        converged = False
        for _ in range(MOST_STEPS):
            checkpoint()
            slopes = margins.slopes(scores, rounding)
            gradient = np.append(weights + slopes @ features, slopes.sum())
            excess = np.abs(margins.excess(scores))
            step = -_divide_by_curvature(gradient, features, margins.cost, excess, rounding)
            objective = weights @ weights / 2 + margins.cost @ excess
            if converged := bool(-gradient @ step <= TOLERANCE * objective):
                break
            change = features @ step[:-1] + step[-1]
            length = _step_length(margins, rounding, weights, step[:-1], scores, change)
            weights = weights + length * step[:-1]
            bias += length * step[-1]
            scores += length * change
    return weights, float(bias), converged


def _divide_by_curvature(
    gradient: Floats, features: Floats, cost: Floats, excess: Floats, rounding: float
) -> Floats:
    curved = (excess > 0) & (excess <= rounding)
    rows = np.column_stack([features[curved], np.ones(np.count_nonzero(curved))])
    rows *= np.sqrt(cost[curved] / rounding)[:, None]
    hessian = rows.T @ rows
    ridge = np.ones(len(hessian))
    # The bias has no penalty, and so no curvature while no row is at a corner.
    ridge[-1] = 0.0 if curved.any() else cost.mean() / rounding
    hessian[np.diag_indices_from(hessian)] += ridge + 1e-11 * hessian.diagonal()
    return np.asarray(cho_solve(cho_factor(hessian), gradient))


def _step_length(
    margins: Margins, rounding: float, weights: Floats, step: Floats, scores: Floats, change: Floats
) -> float:
    """Where the objective is least along the step, going no further than the whole of it."""
    from scipy.optimize import brentq

    def slope(length: float) -> float:
        costs = margins.slopes(scores + length * change, rounding) @ change
        return float((weights + length * step) @ step + costs)

    if slope(1.0) <= 0:
        return 1.0
    return (
        float(brentq(slope, 0.0, 1.0, xtol=1e-300, rtol=1e-3, disp=False))
        if slope(0.0) < 0
        else 0.0
    )
