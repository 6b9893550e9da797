"""Two sets of predictions for the same patients: how far apart are they, and is that real?"""

import numpy as np

from core.arrays import Floats
from core.sample import Outcome
from core.validation.intervals import Estimate, Z, mean_over_patients
from core.validation.metrics import placement_error, placements_by_repeat
from core.validation.predictions import Predictions


def error_metric(outcome: Outcome) -> str:
    """The name of the mean squared error, which ranks models for either kind of outcome."""
    return "brier" if outcome.is_binary else "mse"


def squared_errors(predictions: Predictions) -> Floats:
    return (predictions.predicted - predictions.y) ** 2


def paired_difference(first: Predictions, second: Predictions) -> dict[str, Estimate]:
    """First minus second, in "auroc" and "brier", or in "mse".

    The intervals draw patients, and take the two fitted models as they are.
    """
    same = ("y", "patients", "repeat")
    if not all(np.array_equal(getattr(first, name), getattr(second, name)) for name in same):
        raise ValueError("A paired difference needs the same rows in the same order.")
    gap = squared_errors(first) - squared_errors(second)
    squared = {error_metric(first.outcome): mean_over_patients(first, gap)}
    if not first.outcome.is_binary:
        return squared
    return {"auroc": _auroc_difference(first, second)} | squared


def _auroc_difference(first: Predictions, second: Predictions) -> Estimate:
    event = first.y == 1
    if event.all() or not event.any():
        return Estimate()
    gap = placements_by_repeat(first) - placements_by_repeat(second)
    value, reach = float(gap[event].mean()), Z * placement_error(first, gap)
    return Estimate(value, value - reach, value + reach)
