"""Weigh several models by their scores for patients they did not see (stacking, with a prior)."""

import numpy as np
from scipy.optimize import minimize

from wardlight.core.arrays import Floats
from wardlight.core.dataset import Outcome
from wardlight.core.fitting.calibrator import Calibrator

# Prior SDs. A few patients leave a plain average, and many let the better members lead.
_EACH_WEIGHT = 0.15  # about the mean weight
_SHIFT = 0.5  # of the log-odds
# Keeps patients ranked even where no member shows any skill.
_LEAST_WEIGHT = 0.005
# Log-odds per unit of 2·risk − 1: a line that is right at risks near 7%, 50% and 93%.
_VOTE_TO_LOG_ODDS = 3.0


def blend(
    outcome: Outcome, scores: Floats, scales: list[str], y: Floats, patients: int
) -> tuple[Floats, list[Calibrator]]:
    """Each member's weight, and lines whose mean is the blended log-odds or prediction.

    `scores` is members × rows, and `scales` holds each member's `score_scale`. The rows count for
    as much as their `patients`, since one patient's rows repeat each other.
    """
    count, rate = len(scores), float(y.mean())
    is_vote = np.array(scales) == "signed_risk"
    loss = outcome.type.blend_loss(scores, y)
    level, noise = loss.level, loss.noise
    centres = np.where(is_vote, 2 * rate - 1, level)
    units = np.where(is_vote, _VOTE_TO_LOG_ODDS, 1.0)
    departures = (scores - centres[:, None]) * units[:, None]
    design = np.vstack([departures / noise, np.ones(len(y))])

    start = np.append(np.full(count, 1 / count), 0.0)
    precision = np.diag(np.append(np.full(count, _EACH_WEIGHT**-2), _SHIFT**-2))
    precision[:count, :count] += loss.total_spread**-2 - _EACH_WEIGHT**-2 / count
    precision /= patients

    def cost(weights: Floats) -> tuple[float, Floats]:
        misfit, errors = loss.with_gradient(weights @ design)
        pull = precision @ (weights - start)
        return misfit.mean() + pull @ (weights - start) / 2, design @ errors / len(y) + pull

    bounds = [(_LEAST_WEIGHT, None)] * count + [(None, None)]
    best = minimize(cost, start, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-10).x
    slopes = count * best[:count] * units
    intercepts = level + best[-1] * noise - slopes * centres
    lines = zip(intercepts.tolist(), slopes.tolist(), strict=True)
    return best[:count], [Calibrator("none", *line) for line in lines]
