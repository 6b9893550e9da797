"""Two sets of predictions for the same patients: how far apart are they, and is that real?"""

from math import sqrt

import numpy as np

from wardlight.core.validation.intervals import Estimate, mean_over_patients
from wardlight.core.validation.predictions import Predictions

# Two solvers of one problem differ by rounding, steadily enough to pass a test.
NEGLIGIBLE_SHARE = 0.001
# Nor do folds show which of two near twins is better once fitted to everyone, while the gap in
# total error is under this many patients' worth.
NEGLIGIBLE_PATIENTS = 2


def clear_sign(gap: Estimate, beside: Predictions) -> int:
    """Of a difference in loss between `beside` and another. 0 if it may be chance."""
    share = max(NEGLIGIBLE_SHARE, NEGLIGIBLE_PATIENTS / beside.patient_count)
    if abs(gap.value) <= share * beside.mean(beside.losses):
        return 0
    return (gap.low > 0) - (gap.high < 0)


def paired_difference(first: Predictions, second: Predictions) -> dict[str, Estimate]:
    """First minus second, in any metric of ranking and in the loss.

    Under cross-validation the variance is doubled. What separates two close models is mostly the
    luck that they learnt, which counts twice: see `Predictions.widening`.
    """
    same = ("y", "patients", "repeat")
    if not all(np.array_equal(getattr(first, name), getattr(second, name)) for name in same):
        raise ValueError("A paired difference needs the same rows in the same order.")
    kind = first.outcome.type
    gaps = {ranking.name: ranking.difference(first, second) for ranking in kind.rankings}
    gaps[kind.loss_metric] = mean_over_patients(first, first.losses - second.losses)
    widening = sqrt(2) if first.instability or second.instability else 1
    return {name: estimate.stretched(widening) for name, estimate in gaps.items()}
