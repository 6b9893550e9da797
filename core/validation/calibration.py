"""Whether risks can be taken at their word."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy.special import expit

from core.arrays import Bools, Floats
from core.calibrator import log_odds, unpenalised_logistic
from core.validation.confusion import threshold_metrics
from core.validation.intervals import Estimate, Z, resample_patients
from core.validation.predictions import Predictions

PATIENTS_PER_GROUP = 15


@dataclass(frozen=True)
class Calibration:
    observed_to_expected: Estimate  # 1 is right
    intercept: Estimate  # 0 is right; above it, risks are too low
    slope: Estimate  # 1 is right; below it, risks are too extreme


def calibration(predictions: Predictions) -> Calibration:
    odds, ones = log_odds(predictions.predicted), np.ones(len(predictions))
    ratio = resample_patients(predictions, [predictions.y, predictions.predicted], np.divide)
    events, others = odds[predictions.y == 1], odds[predictions.y == 0]
    if not (len(events) and len(others)):
        return Calibration(ratio, Estimate(), Estimate())
    # Where the risks separate the outcomes, or are all equal, no finite slope fits best.
    overlap = events.min() < others.max() and others.min() < events.max()
    return Calibration(
        ratio,
        _last_coefficient(predictions, ones[:, None], odds),
        _last_coefficient(predictions, np.column_stack([ones, odds])) if overlap else Estimate(),
    )


def calibration_groups(predictions: Predictions) -> list[tuple[float, Estimate]]:
    """Up to ten equal groups by risk: each one's mean risk and its observed event rate."""
    count = int(np.clip(predictions.patient_count // PATIENTS_PER_GROUP, 2, 10))
    edges = np.quantile(predictions.predicted, np.arange(1, count) / count)
    group = np.searchsorted(edges, predictions.predicted)
    groups = [predictions.take(group == index) for index in np.unique(group)]
    return [(float(part.predicted.mean()), event_rate(part)) for part in groups]


def event_rate(predictions: Predictions, among: Bools | None = None) -> Estimate:
    among = np.ones(len(predictions), dtype=bool) if among is None else among
    return threshold_metrics(predictions, among)["precision"]


def _last_coefficient(
    predictions: Predictions, design: Floats, offset: Floats | float = 0.0
) -> Estimate:
    """Its variance is the sandwich one over patients, so rows and repeats do not narrow it.

    With few events that runs too small, so the regression's own variance is a floor.
    """
    coefficients, information = unpenalised_logistic(design, predictions.y, offset)
    residual = predictions.y - expit(design @ coefficients + offset)
    covariance = np.linalg.pinv(information)[-1]
    influence = np.bincount(predictions.patient_index, residual * (design @ covariance))
    reach = Z * sqrt(max(influence @ influence, covariance[-1] * predictions.repeat_count))
    value = float(coefficients[-1])
    return Estimate(value, value - reach, value + reach)
