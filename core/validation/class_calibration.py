"""Whether the chances of several classes can be taken at their word, and how to correct them."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy.special import log_softmax

from wardlight.core.arrays import Floats
from wardlight.core.fitting.calibrator import Calibrator, platt
from wardlight.core.validation.intervals import Estimate, Z
from wardlight.core.validation.predictions import Predictions


@dataclass(frozen=True)
class ClassLines(Calibrator):
    """From one score, such as a rival's, to the chance of each class."""

    slopes: tuple[float, ...] = ()

    def apply(self, score: Floats) -> Floats:
        return super().apply(np.outer(score, self.slopes))


def class_lines(scores: Floats, seen: Floats, weights: Floats | None) -> ClassLines:
    """Platt scaling of each class against the commonest. Its odds may rise or fall."""
    commonest = int(np.average(seen, 0, weights).argmax())
    shifts, slopes = np.zeros((2, seen.shape[1]))
    for place in set(range(len(shifts))) - {commonest}:
        rows = seen[:, [place, commonest]].any(axis=1)
        for sign in (1, -1):
            own = None if weights is None else weights[rows]
            line = platt(sign * scores[rows], seen[rows, place], own)
            shifts[place], slopes[place] = line.intercept, sign * line.slope
            if line.slope:
                break
    return ClassLines("softmax", shifts=tuple(shifts), slopes=tuple(slopes))


def class_shifts(predictions: Predictions, slope: float) -> tuple[float, ...]:
    """What to add to `slope` × a class's log chance, to expect it as often as it is seen."""
    return tuple(_regress(predictions, slope)[0][:-1].tolist())


def class_slope(predictions: Predictions) -> Estimate:
    """The one slope on the log chances, each class having its own shift. 1 is right.

    Its variance is the sandwich one over patients, with the regression's own as a floor.
    """
    scores = predictions.outcome.type.link(predictions.predicted)
    if len(np.unique(predictions.y)) < 2 or np.ptp(scores, axis=0).max() < 1e-9:
        return Estimate()
    coefficients, information, errors = _regress(predictions)
    # Where the chances separate the classes, no finite slope fits best.
    if np.abs(errors).max() < 1e-6:
        return Estimate()
    covariance = np.linalg.pinv(information, 1e-12)[-1]
    influence = np.bincount(predictions.patient_index, errors @ covariance)
    reach = Z * sqrt(max(influence @ influence, covariance[-1] * predictions.repeat_count))
    value = float(coefficients[-1])
    return Estimate(value, value - reach, value + reach).stretched(predictions.widening)


def _regress(predictions: Predictions, slope: float | None = None) -> tuple[Floats, Floats, Floats]:
    """By Newton's method: the shifts and the slope, their information, and each row's gradient."""
    kind, weights = predictions.outcome.type, predictions.weighted(np.ones(len(predictions)))
    scores, seen = kind.link(predictions.predicted), kind.certain(predictions.y)
    free = slice(None if slope is None else -1)

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        logs = log_softmax(coefficients[:-1] + coefficients[-1] * scores, axis=1)
        return -float(weights @ (seen * logs).sum(axis=1)), np.exp(logs)

    coefficients = np.append(np.zeros(seen.shape[1]), slope or 0.0)
    current, chances = loss(coefficients)
    for _ in range(100):
        apart = scores - (chances * scores).sum(axis=1, keepdims=True)
        errors = np.column_stack([seen - chances, (seen * apart).sum(axis=1)]) * weights[:, None]
        mass = chances * weights[:, None]
        information = np.empty((len(coefficients), len(coefficients)))
        information[:-1, :-1] = np.diag(mass.sum(axis=0)) - mass.T @ chances
        information[-1, :-1] = information[:-1, -1] = (mass * apart).sum(axis=0)
        information[-1, -1] = (mass * apart**2).sum()
        step = np.zeros(len(coefficients))
        step[free] = np.linalg.lstsq(information[free, free], errors.sum(axis=0)[free], 1e-12)[0]
        while (trial := loss(coefficients + step))[0] > current:
            step /= 2
        coefficients, gain, (current, chances) = coefficients + step, current - trial[0], trial
        if gain <= 1e-13 * (1 + current):
            break
    return coefficients, information, np.asarray(errors, float)
