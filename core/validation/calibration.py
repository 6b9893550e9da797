"""Whether risks can be taken at their word."""

from dataclasses import dataclass, replace
from math import sqrt

import numpy as np
from scipy.special import expit

from wardlight.core.arrays import Bools, Floats
from wardlight.core.fitting.calibrator import log_odds, unpenalised_logistic
from wardlight.core.validation.confusion import threshold_metrics
from wardlight.core.validation.intervals import Estimate, Z
from wardlight.core.validation.predictions import Predictions

PATIENTS_PER_GROUP = 15


@dataclass(frozen=True)
class Calibration:
    observed_to_expected: Estimate  # 1 is right
    intercept: Estimate  # 0 is right; above it, risks are too low
    slope: Estimate  # 1 is right; below it, risks are too extreme


def calibration(predictions: Predictions) -> Calibration:
    predictions = predictions.known()
    odds, slope = log_odds(predictions.predicted), Estimate()
    events, others = odds[predictions.y == 1], odds[predictions.y == 0]
    # Where the risks separate the outcomes, or are all equal, no finite slope fits best.
    if len(events) and len(others) and events.min() < others.max() and others.min() < events.max():
        slope = last_coefficient(predictions, np.column_stack([np.ones(len(odds)), odds]))
    return Calibration(*_level(predictions), slope.stretched(predictions.widening))


def observed_to_expected(predictions: Predictions) -> Estimate:
    return _level(predictions)[0]


def _level(predictions: Predictions) -> tuple[Estimate, Estimate]:
    """Observed : expected, and the intercept.

    The ratio's interval is the intercept's, as the events that each end would expect. Unlike the
    event rate's own, it leaves out the variation that the risks explain.
    """
    predictions = predictions.known()
    odds, expected = log_odds(predictions.predicted), predictions.mean(predictions.predicted)
    if len(np.unique(predictions.y)) < 2:
        rate, intercept = event_rate(predictions), Estimate()
    else:
        intercept = last_coefficient(predictions, np.ones((len(odds), 1)), odds)
        ends = intercept.mapped(lambda shift: predictions.mean(expit(odds + shift)))
        rate = replace(ends, value=predictions.mean(predictions.y))
    return rate.mapped(lambda each: each / expected) if expected else Estimate(), intercept


def calibration_groups(predictions: Predictions) -> list[tuple[float, Estimate]]:
    """Up to ten equal groups by risk: each one's mean risk and its observed event rate."""
    count = int(np.clip(predictions.patient_count // PATIENTS_PER_GROUP, 2, 10))
    edges = np.quantile(predictions.predicted, np.arange(1, count) / count)
    group = np.searchsorted(edges, predictions.predicted)
    groups = [predictions.group(group == index) for index in np.unique(group)]
    return [(float(part.predicted.mean()), event_rate(part)) for part in groups]


def event_rate(predictions: Predictions, among: Bools | None = None) -> Estimate:
    among = np.ones(len(predictions), dtype=bool) if among is None else among
    return threshold_metrics(predictions, among)["precision"]


def last_coefficient(
    predictions: Predictions, design: Floats, offset: Floats | float = 0.0
) -> Estimate:
    """Its variance is the sandwich one over patients, so rows and repeats do not narrow it.

    With few events that runs too small, so the regression's own variance is a floor.
    """
    y, weights = predictions.y, predictions.weights
    coefficients, information = unpenalised_logistic(design, y, offset, weights)
    residual = predictions.weighted(y - expit(design @ coefficients + offset))
    covariance = np.linalg.pinv(information)[-1]
    influence = np.bincount(predictions.patient_index, residual * (design @ covariance))
    reach = Z * sqrt(max(influence @ influence, covariance[-1] * predictions.repeat_count))
    value = float(coefficients[-1])
    return Estimate(value, value - reach, value + reach)
