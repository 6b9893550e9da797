"""What happened against what was predicted, as a restricted cubic spline with a 95% band."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from wardlight.core.arrays import Floats
from wardlight.core.fitting.calibrator import log_odds, unpenalised_logistic
from wardlight.core.models.splines import bends
from wardlight.core.validation.intervals import Z
from wardlight.core.validation.predictions import Predictions

# By the fewest outcomes that can bear them: Harrell's quantiles for four knots, and for three.
_KNOTS = {100: (0.05, 0.35, 0.65, 0.95), 10: (0.1, 0.5, 0.9)}
_DRAWN_BETWEEN = (0.01, 0.99)
_POINTS = 60
# The fit is to the means of this many narrow cells, so a large cohort costs little more.
_CELLS = 2000


@dataclass(frozen=True, eq=False)
class Smooth:
    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats


def smooth_risks(predictions: Predictions) -> Smooth | None:
    """Logistic, on the log-odds. None where too few had either outcome, or risks never overlap."""
    known = predictions.known()
    event = known.y > 0
    fewest = min(np.count_nonzero(known.count_by_patient(side)) for side in (event, ~event))
    if not fewest or known.predicted[event].min() >= known.predicted[~event].max():
        return None
    return _smooth(known, int(fewest), log_odds, expit, _logistic)


def smooth_amounts(predictions: Predictions) -> Smooth | None:
    return _smooth(predictions, predictions.patient_count, np.asarray, np.asarray, _least_squares)


def _logistic(design: Floats, means: Floats, counts: Floats) -> tuple[Floats, Floats, float]:
    return *unpenalised_logistic(design, means, 0.0, counts), 1.0


def _least_squares(design: Floats, means: Floats, counts: Floats) -> tuple[Floats, Floats, float]:
    information = (design.T * counts) @ design
    coefficients = np.linalg.lstsq(information, design.T @ (counts * means))[0]
    return np.asarray(coefficients, float), information, 0.0


def _smooth(
    predictions: Predictions,
    outcomes: int,
    link: Callable[[Floats], Floats],
    unlink: Callable[[Floats], Floats],
    regress: Callable[[Floats, Floats, Floats], tuple[Floats, Floats, float]],
) -> Smooth | None:
    """`regress` gives coefficients, their information, and the variance that its model assumes."""
    shares = next((each for fewest, each in _KNOTS.items() if outcomes >= fewest), ())
    x = link(predictions.predicted)
    knots = np.unique(np.quantile(x, shares))
    if len(knots) < 2 or np.allclose(knots[0], knots[-1], rtol=1e-9, atol=0):
        return None
    weights = np.asarray(predictions.weighted(np.ones(len(x))), dtype=np.float64)
    ends = np.quantile(x, _DRAWN_BETWEEN)
    cell = np.unique(np.round(_CELLS * x / np.ptp(ends)), return_inverse=True)[1]
    counts, centres, means = (np.bincount(cell, weights * each) for each in (1, x, predictions.y))
    design = _spline(centres / counts, knots)
    coefficients, information, assumed = regress(design, means / counts, counts.astype(float))
    residuals = weights * (predictions.y - unlink(design @ coefficients)[cell])
    scores = [np.bincount(predictions.patient_index, residuals * each[cell]) for each in design.T]
    # Midpoints, since a quantile may be one patient's own prediction.
    steps = np.linspace(ends[0], ends[1], _POINTS + 1)
    at = (steps[1:] + steps[:-1]) / 2
    basis = _spline(at, knots)
    levers = basis @ np.linalg.pinv(information)
    # As for the slope: the sandwich variance over patients, with the regression's own as a floor.
    robust = ((levers @ np.inner(scores, scores)) * levers).sum(axis=1)
    own = assumed * predictions.repeat_count * (levers * basis).sum(axis=1)
    fitted, reach = basis @ coefficients, Z * np.sqrt(np.maximum(robust, own).clip(0))
    reach *= predictions.widening
    return Smooth(*map(unlink, (at, fitted, fitted - reach, fitted + reach)))


def _spline(x: Floats, knots: Floats) -> Floats:
    """Cubic between the knots, and straight beyond the outer two."""
    x, knots = ((each - knots[0]) / np.ptp(knots) for each in (x, knots))
    return np.column_stack([np.ones(len(x)), x, bends(x, knots)])
