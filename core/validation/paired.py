"""Two sets of predictions for the same patients: how far apart are they, and is that real?"""

from math import sqrt

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.dataset import Outcome
from wardlight.core.validation.concordance import concordance
from wardlight.core.validation.intervals import Estimate, Z, mean_over_patients
from wardlight.core.validation.predictions import Predictions

# Two solvers of one problem differ by rounding, steadily enough to pass a test.
NEGLIGIBLE_SHARE = 0.001
# Nor do folds show which of two near twins is better once fitted to everyone, while the gap in
# total error is under this many patients' worth.
NEGLIGIBLE_PATIENTS = 2


def error_metric(outcome: Outcome) -> str:
    """The name of the mean squared error, which ranks models for either kind of outcome."""
    return "brier" if outcome.is_binary else "mse"


def squared_errors(predictions: Predictions) -> Floats:
    return (predictions.predicted - predictions.y) ** 2


def clear_sign(gap: Estimate, beside: Predictions) -> int:
    """Of a difference in squared error between `beside` and another. 0 if it may be chance."""
    share = max(NEGLIGIBLE_SHARE, NEGLIGIBLE_PATIENTS / beside.patient_count)
    if abs(gap.value) <= share * squared_errors(beside).mean():
        return 0
    return (gap.low > 0) - (gap.high < 0)


def paired_difference(first: Predictions, second: Predictions) -> dict[str, Estimate]:
    """First minus second, in "auroc" and "brier", or in "mse".

    Under cross-validation the variance is doubled. What separates two close models is mostly the
    luck that they learnt, which counts twice: see `Predictions.widening`.
    """
    same = ("y", "patients", "repeat")
    if not all(np.array_equal(getattr(first, name), getattr(second, name)) for name in same):
        raise ValueError("A paired difference needs the same rows in the same order.")
    gap = squared_errors(first) - squared_errors(second)
    gaps = {error_metric(first.outcome): mean_over_patients(first, gap)}
    if first.outcome.is_binary:
        ranking = concordance(first).minus(concordance(second))
        value, reach = ranking.value, Z * ranking.error
        gaps = {"auroc": Estimate(value, value - reach, value + reach)} | gaps
    widening = sqrt(2) if first.instability or second.instability else 1
    return {name: estimate.stretched(widening) for name, estimate in gaps.items()}
