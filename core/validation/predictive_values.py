"""What a flag, or its absence, says about a patient: predictive values and likelihood ratios."""

from math import inf, sqrt

import numpy as np

from wardlight.core.arrays import Bools
from wardlight.core.validation.confusion import flag_shares
from wardlight.core.validation.evaluation import Cut
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.predictions import Predictions

_ROUND_RISKS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 0.8)
_BETWEEN = (0.15, 0.3, 0.4, 0.6, 0.7, 0.9)


def predictive_values(event: Predictions, flagged: Bools) -> dict[str, Estimate]:
    shares = flag_shares(event, flagged)
    found, cleared = shares["sensitivity"], shares["specificity"]
    return shares | {
        "lr_positive": ratio_of_shares(found, _rest(cleared)),
        "lr_negative": ratio_of_shares(_rest(found), cleared),
    }


def at_cut(predictions: Predictions, cut: Cut) -> dict[str, dict[str, Estimate]]:
    """Those of each event that patients are flagged for, by its name."""
    flags = predictions.outcome.type.flags(predictions, cut)
    return {name: predictive_values(*each) for name, each in flags.items()}


def round_thresholds(event: Predictions, is_fine: bool) -> list[float]:
    """From well below the event rate, for as long as they flag some patients and not others."""
    risks, least = event.predicted, event.mean(event.y) / 8
    ladder = np.union1d(_ROUND_RISKS, _BETWEEN * is_fine).tolist()
    return [cut for cut in ladder if cut >= least and risks.min() < cut <= risks.max()]


def ratio_of_shares(top: Estimate, bottom: Estimate) -> Estimate:
    """Of two independent shares, from their own intervals (Donner and Zou's MOVER for a ratio).

    Unlike the usual interval on the log scale, it holds where a cell is empty.
    """
    if not (top.is_defined and bottom.is_defined and top.value + bottom.value):
        return Estimate()
    value = top.value / bottom.value if bottom.value else inf
    inverse = _least_ratio(bottom, top)
    return Estimate(value, _least_ratio(top, bottom), 1 / inverse if inverse else inf)


def _least_ratio(top: Estimate, bottom: Estimate) -> float:
    """The ratio r at which the interval of top − r × bottom ends at 0."""
    product, constant = top.value * bottom.value, top.low * (2 * top.value - top.low)
    if constant <= 0:
        return 0.0
    square = bottom.high * (2 * bottom.value - bottom.high)
    return constant / (product + sqrt(max(product**2 - square * constant, 0)))


def _rest(share: Estimate) -> Estimate:
    return Estimate(1 - share.value, 1 - share.high, 1 - share.low)
