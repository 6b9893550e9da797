"""Whether predictions can be taken at their word, said plainly."""

import numpy as np

from core.validation.calibration import calibration, calibration_groups
from core.validation.finding import Finding
from core.validation.formats import AMOUNT, RATIO, with_interval
from core.validation.intervals import Estimate, mean_over_patients, resample_patients
from core.validation.predictions import Predictions

# A ratio that should be 1 is wrong when it is surely not 1 and lies this many times off...
WRONG_RATIO = 1.15
# ...and right when its whole interval lies within this many times of 1.
RIGHT_RATIO = 1.45
# A group of patients is misjudged when its risk lies this far outside its observed interval.
WRONG_RISK = 0.05
# The same two limits for a continuous outcome's mean error, in standard deviations.
WRONG_BIAS, RIGHT_BIAS = 0.1, 0.25


def calibration_finding(predictions: Predictions) -> Finding:
    return (_of_risks if predictions.outcome.is_binary else _of_amounts)(predictions)


def calibration_of(predictions: Predictions) -> dict[str, Estimate]:
    """The measures of calibration for this kind of outcome."""
    if predictions.outcome.is_binary:
        return vars(calibration(predictions))
    return {"mean_error": mean_error(predictions), "slope": _amount_slope(predictions)}


def mean_error(predictions: Predictions) -> Estimate:
    """Above zero, predictions run high."""
    return mean_over_patients(predictions, predictions.predicted - predictions.y)


def _amount_slope(predictions: Predictions) -> Estimate:
    """Of the outcome on the prediction, by least squares."""
    if np.ptp(predictions.predicted) == 0:
        return Estimate()
    x, y = (values - values.mean() for values in (predictions.predicted, predictions.y))
    return resample_patients(
        predictions,
        [x, y, x * x, x * y, np.ones(len(x))],
        lambda x, y, xx, xy, rows: (xy - x * y / rows) / (xx - x * x / rows),
    )


def _of_risks(predictions: Predictions) -> Finding:
    measured = calibration(predictions)
    ratio, slope = measured.observed_to_expected, measured.slope
    evidence = [
        f"Observed : expected events {with_interval(RATIO, ratio)}. 1 is right.",
        f"Calibration intercept {with_interval(RATIO, measured.intercept)}. 0 is right.",
        _slope_evidence(slope),
    ]
    faults = []
    is_low = ratio.value > 1
    if predictions.y.mean() > 0.5:
        # A common event's ratio stays near 1 however wrong the risks, so judge by the rarer one.
        ratio = resample_patients(
            predictions, [1 - predictions.y, 1 - predictions.predicted], np.divide
        )
        other = predictions.outcome.other_label
        evidence.insert(1, f"For “{other}”, which is rarer, it is {with_interval(RATIO, ratio)}.")
    if _is_wrong(ratio):
        faults.append("too low overall" if is_low else "too high overall")
    faults += _slope_faults(slope)
    risk, seen = max(calibration_groups(predictions), key=_misjudgement)
    if _misjudgement((risk, seen)) > WRONG_RISK:
        evidence.append(
            f"In the group given a risk of {risk:.0%}, the event rate was {seen.value:.0%} "
            f"({seen.low:.0%} to {seen.high:.0%})."
        )
        faults = faults or [f"wrong for patients at about {risk:.0%}"]
    return _conclude("risks", faults, _is_right(ratio) and _is_right(slope), evidence)


def _of_amounts(predictions: Predictions) -> Finding:
    bias, slope, spread = mean_error(predictions), _amount_slope(predictions), predictions.y.std()
    evidence = [
        f"Mean of predicted minus observed {with_interval(AMOUNT, bias)}. 0 is right.",
        _slope_evidence(slope),
    ]
    faults = []
    if bias.low * bias.high > 0 and abs(bias.value) > WRONG_BIAS * spread:
        faults.append("too high overall" if bias.value > 0 else "too low overall")
    is_right = max(-bias.low, bias.high) < RIGHT_BIAS * spread and _is_right(slope)
    return _conclude("predictions", faults + _slope_faults(slope), is_right, evidence)


def _conclude(subject: str, faults: list[str], is_right: bool, evidence: list[str]) -> Finding:
    if faults:
        sentence = f"Its {subject} are {' and '.join(faults)}: do not take them at their word."
        return Finding("calibration", "poor", "Poorly calibrated", sentence, tuple(evidence))
    if is_right:
        sentence = f"Its {subject} agree with what happened to patients that it had not seen."
        return Finding("calibration", "good", "Well calibrated", sentence, tuple(evidence))
    sentence = f"These patients cannot show whether its {subject} can be taken at their word."
    return Finding("calibration", "caution", "Calibration uncertain", sentence, tuple(evidence))


def _misjudgement(group: tuple[float, Estimate]) -> float:
    risk, seen = group
    return max(seen.low - risk, risk - seen.high)


def _slope_evidence(slope: Estimate) -> str:
    return f"Calibration slope {with_interval(RATIO, slope)}. 1 is right; below it is too extreme."


def _slope_faults(slope: Estimate) -> list[str]:
    if not _is_wrong(slope):
        return []
    if slope.value <= 0:
        # Such risks may all lie close to the average, so "extreme" would be the wrong word.
        return ["no guide to what happened"]
    return ["too extreme" if slope.value < 1 else "too close to the average"]


def _is_wrong(ratio: Estimate) -> bool:
    return (ratio.high < 1 and ratio.value < 1 / WRONG_RATIO) or (
        ratio.low > 1 and ratio.value > WRONG_RATIO
    )


def _is_right(ratio: Estimate) -> bool:
    return ratio.low > 1 / RIGHT_RATIO and ratio.high < RIGHT_RATIO
