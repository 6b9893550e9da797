"""An interval around a continuous prediction, from the errors made on held-out patients."""

from dataclasses import dataclass
from math import ceil, floor, log10

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.validation.predictions import Predictions

LEVEL = 0.9
_CHECK_GROUPS = 10


@dataclass(frozen=True)
class Conformal:
    half_width: float
    # The share of a patient's rows inside an interval that was set without them, averaged over
    # the patients. None if they are too few to spare any.
    coverage: float | None


def conformal(predictions: Predictions) -> Conformal | None:
    """None if there are too few patients for any finite interval to promise the level."""
    errors = np.abs(predictions.predicted - predictions.y)
    order = np.argsort(errors)
    errors, patients = errors[order], predictions.patient_index[order]
    # Each patient counts once, however many rows they have.
    weights = 1 / np.bincount(patients)[patients]
    half_width = _half_width(errors, weights)
    if half_width is None:
        return None
    return Conformal(half_width, _coverage(errors, weights, patients))


def _half_width(errors: Floats, weights: Floats) -> float | None:
    """Of ascending errors. One more patient, the new one, may lie beyond them all."""
    place = np.searchsorted(np.cumsum(weights), LEVEL * (weights.sum() + 1) - 1e-6)
    if place == len(errors):
        return None
    error = float(errors[place])
    if not error:
        return 0.0
    digits = 2 - floor(log10(error))
    return round(ceil(error * 10.0**digits) / 10.0**digits, digits)


def _coverage(errors: Floats, weights: Floats, patients: Ints) -> float | None:
    group = np.random.default_rng(0).permutation(patients.max() + 1)[patients] % _CHECK_GROUPS
    covered = 0.0
    for tested in (group == index for index in np.unique(group)):
        half_width = _half_width(errors[~tested], weights[~tested])
        if half_width is None:
            return None
        covered += weights[tested & (errors <= half_width)].sum()
    return float(covered / weights.sum())
