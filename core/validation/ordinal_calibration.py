"""Calibration of ordered levels: at each cut, and with one slope through all the cuts."""

from dataclasses import replace

import numpy as np
from scipy.special import logit

from wardlight.core.arrays import Floats
from wardlight.core.fitting.calibrator import Calibrator, log_odds, unpenalised_logistic
from wardlight.core.fitting.chances import cumulative
from wardlight.core.validation.calibration import calibration, last_coefficient
from wardlight.core.validation.formats import RATIO, with_interval
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.predictions import Predictions


def line_through_cuts(scores: Floats, y: Floats, count: int, weights: Floats | None) -> Calibrator:
    """Platt scaling of one score, with an intercept for each cut between `count` levels."""
    reached = y >= np.arange(1, count)[:, None]
    weights = np.ones(len(y)) if weights is None else weights
    events, others = ((side @ weights)[:, None] for side in (reached, ~reached))
    # Softened as Platt's are, but never so that a cut with few events seems to have more.
    slack = 1 / (events + others + 2)
    target = np.where(reached, 1 - slack, slack)
    centre, spread = scores.mean(), scores.std()
    if spread > 1e-12 * max(abs(centre), 1e-12):
        design = _design(np.tile((scores - centre) / spread, (count - 1, 1)))
        found, _ = unpenalised_logistic(design, target.ravel(), 0.0, np.tile(weights, count - 1))
        if (slope := float(found[-1] / spread)) > 0:
            shifts = found[:-1] - slope * centre
            return Calibrator("cumulative", 0.0, slope, shifts=tuple(shifts.tolist()))
    shifts = logit(np.average(target, axis=1, weights=weights))
    return Calibrator("cumulative", 0.0, 0.0, shifts=tuple(shifts.tolist()))


def common_slope(predictions: Predictions) -> Estimate:
    odds = log_odds(cumulative(predictions.predicted)).T
    reached = predictions.y >= np.arange(1, len(odds) + 1)[:, None]
    # Where the chances separate a cut's two sides, or are all equal, no finite slope fits best.
    usable = [
        cut
        for cut, (line, side) in enumerate(zip(odds, reached, strict=True))
        if 0 < side.sum() < len(side)
        and line[side].min() < line[~side].max()
        and line[~side].min() < line[side].max()
    ]
    if not usable:
        return Estimate()
    stacked = predictions.take(np.tile(np.arange(len(predictions)), len(usable)))
    stacked = replace(stacked, y=reached[usable].ravel().astype(np.float64))
    return last_coefficient(stacked, _design(odds[usable])).stretched(predictions.widening)


def calibration_at_cut(predictions: Predictions) -> dict[str, str]:
    """Of one cut's binary predictions, as rows of a table."""
    measured, repeats = calibration(predictions), predictions.repeat_count
    observed, expected = predictions.y.sum() / repeats, predictions.predicted.sum() / repeats
    return {
        "observed and expected": f"{observed:,.0f} and {expected:,.1f}",
        "intercept": with_interval(RATIO, measured.intercept),
        "slope": with_interval(RATIO, measured.slope),
    }


def _design(lines: Floats) -> Floats:
    """From cuts × rows: a row for each cut of each row, with the cut's indicator and its line."""
    cuts, rows = lines.shape
    return np.column_stack([np.repeat(np.eye(cuts), rows, axis=0), lines.ravel()])
