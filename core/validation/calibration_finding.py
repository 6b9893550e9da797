"""Whether predictions can be taken at their word, said plainly."""

from dataclasses import replace

import numpy as np

from wardlight.core.fitting.calibrator import log_odds
from wardlight.core.validation.calibration import (
    calibration,
    calibration_groups,
    observed_to_expected,
)
from wardlight.core.validation.formats import AMOUNT, RATIO, with_interval
from wardlight.core.validation.intervals import (
    SURELY,
    Estimate,
    Z,
    mean_over_patients,
    resample_patients,
)
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.verdict_item import VerdictItem

# A ratio that should be 1 is wrong when it is surely more than this many times off...
WRONG_RATIO = 1.15
# ...and right when it is surely within this many times of 1.
RIGHT_RATIO = 1.45
# A group of patients is misjudged when its risk is surely this far from its event rate.
WRONG_RISK = 0.05
# The same two limits for a continuous outcome's mean error, in standard deviations.
WRONG_BIAS, RIGHT_BIAS = 0.1, 0.25
# Predictions hug the average when their SD is below this: in log-odds, or in the outcome's SDs.
FLAT_LOG_ODDS, FLAT_VALUES = 0.2, 0.15
# Ten groups share one test's errors, so each one's interval is stretched to 99.7%.
_SURELY_IN_A_GROUP = 2.968 / Z

LEVEL_UNTESTED = (
    "Whether predictions run high or low overall is not tested, since a model is fitted to match "
    "its own cohort's average. Only another cohort can test that."
)


def calibration_of(predictions: Predictions) -> dict[str, Estimate]:
    """The measures of calibration that could have come out badly. See `LEVEL_UNTESTED`."""
    measures = predictions.outcome.type.calibration(predictions)
    return {"slope": measures["slope"]} if predictions.is_internal else measures


def mean_error(predictions: Predictions) -> Estimate:
    """Above zero, predictions run high."""
    return mean_over_patients(predictions, predictions.predicted - predictions.y)


def value_slope(predictions: Predictions) -> Estimate:
    """Of the outcome on the prediction, by least squares."""
    if np.ptp(predictions.predicted) == 0:
        return Estimate()
    x, y = (values - values.mean() for values in (predictions.predicted, predictions.y))
    return resample_patients(
        predictions,
        [x, y, x * x, x * y, np.ones(len(x))],
        lambda x, y, xx, xy, rows: (xy - x * y / rows) / (xx - x * x / rows),
    ).stretched(predictions.widening)


def judge_risks(predictions: Predictions) -> VerdictItem:
    measured = calibration(predictions)
    ratio, slope = measured.observed_to_expected, measured.slope
    level = [
        f"Observed : expected events {with_interval(RATIO, ratio)}. 1 is right.",
        f"Calibration intercept {with_interval(RATIO, measured.intercept)}. 0 is right.",
    ]
    is_low = ratio.value > 1
    if predictions.mean(predictions.y) > 0.5:
        # A common event's ratio stays near 1 however wrong the risks, so judge by the rarer one.
        ratio = observed_to_expected(
            replace(predictions, y=1 - predictions.y, predicted=1 - predictions.predicted)
        )
        level.insert(1, f"For no event, which is rarer, it is {with_interval(RATIO, ratio)}.")
    faults = [f"too {'low' if is_low else 'high'} overall"] if _is_wrong(ratio) else []
    evidence = _evidence(predictions, level, slope, faults)
    is_flat = bool(log_odds(predictions.predicted).std() < FLAT_LOG_ODDS)
    faults += _slope_faults(slope, is_flat)
    groups, widening = calibration_groups(predictions), predictions.widening
    surely = _SURELY_IN_A_GROUP * widening
    risk, seen = max(groups, key=lambda group: _beyond(group[1].stretched(surely), group[0]))
    if is_suspect := _beyond(seen.stretched(widening), risk) > WRONG_RISK:
        evidence.append(
            f"In the group given a risk of {risk:.0%}, the event rate was {seen.value:.0%} "
            f"({seen.low:.0%} to {seen.high:.0%})."
        )
    if _beyond(seen.stretched(surely), risk) > WRONG_RISK:
        faults = faults or [f"wrong for patients at about {risk:.0%}"]
    is_right = _is_right(ratio) and _is_right(slope) and not is_suspect
    return _conclude(predictions, slope, faults, is_right, is_flat, evidence)


def judge_values(predictions: Predictions) -> VerdictItem:
    bias, slope, spread = mean_error(predictions), value_slope(predictions), predictions.y.std()
    level = [f"Mean of predicted minus observed {with_interval(AMOUNT, bias)}. 0 is right."]
    faults = []
    if _beyond(bias.stretched(SURELY), 0) > WRONG_BIAS * spread:
        faults.append("too high overall" if bias.value > 0 else "too low overall")
    evidence = _evidence(predictions, level, slope, faults)
    is_right = max(-bias.low, bias.high) < RIGHT_BIAS * spread and _is_right(slope)
    is_flat = bool(predictions.predicted.std() < FLAT_VALUES * spread)
    faults += _slope_faults(slope, is_flat)
    return _conclude(predictions, slope, faults, is_right, is_flat, evidence)


def _evidence(
    predictions: Predictions, level: list[str], slope: Estimate, level_faults: list[str]
) -> list[str]:
    line = f"Calibration slope {with_interval(RATIO, slope)}. 1 is right; below it is too extreme."
    if predictions.is_internal and not level_faults:
        return [line, LEVEL_UNTESTED]
    return [*level, line]


def _conclude(
    predictions: Predictions,
    slope: Estimate,
    faults: list[str],
    is_right: bool,
    is_flat: bool,
    evidence: list[str],
) -> VerdictItem:
    subject = f"{predictions.outcome.type.scale.noun}s"
    if faults:
        sentence = f"Its {subject} are {' and '.join(faults)}: do not take them at their word."
        return VerdictItem("calibration", "poor", "Poorly calibrated", sentence, tuple(evidence))
    if is_right:
        sentence = f"Its {subject} agree with what happened to patients that it had not seen."
        return VerdictItem("calibration", "good", "Well calibrated", sentence, tuple(evidence))
    sentence = f"These patients cannot show whether its {subject} can be taken at their word."
    if is_flat and not slope.low > 0:
        sentence = f"Its {subject} hug the average, and are no guide to what happened."
    return VerdictItem("calibration", "caution", "Calibration uncertain", sentence, tuple(evidence))


def _beyond(estimate: Estimate, value: float) -> float:
    """How far `value` lies outside the interval."""
    return max(estimate.low - value, value - estimate.high)


def _slope_faults(slope: Estimate, is_flat: bool) -> list[str]:
    # Predictions that hug the average cannot be too extreme by enough to mislead.
    if not _is_wrong(slope) or (slope.value < 1 and is_flat):
        return []
    if slope.value <= 0:
        return ["no guide to what happened"]
    return ["too extreme" if slope.value < 1 else "too close to the average"]


def _is_wrong(ratio: Estimate) -> bool:
    surely = ratio.stretched(SURELY)
    return surely.high < 1 / WRONG_RATIO or surely.low > WRONG_RATIO


def _is_right(ratio: Estimate) -> bool:
    return ratio.low > 1 / RIGHT_RATIO and ratio.high < RIGHT_RATIO
