"""The verdict on calibration where each level or class has a risk of its own."""

from collections.abc import Mapping
from dataclasses import replace

from scipy.special import ndtr, ndtri

from wardlight.core.phrases import some
from wardlight.core.validation.calibration import calibration
from wardlight.core.validation.calibration_finding import LEVEL_UNTESTED, judge_risks
from wardlight.core.validation.formats import RATIO, with_interval
from wardlight.core.validation.intervals import SURELY, Z
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.verdict_item import VerdictItem


def judge_splits(splits: Mapping[str, Predictions]) -> VerdictItem:
    """It fails if any split does, allowing for their number, and passes only if all do."""
    stricter = (ndtri(ndtr(-SURELY * Z) / len(splits)) / (SURELY * Z)) ** 2
    items = {name: judge_risks(each) for name, each in splits.items()}
    evidence = (
        *(_measures(name, each) for name, each in splits.items()),
        *([LEVEL_UNTESTED] if next(iter(splits.values())).is_internal else []),
    )
    for name, each in splits.items():
        widened = replace(each, instability=(1 + each.instability) * stricter - 1)
        if items[name].status == "poor" and judge_risks(widened).status == "poor":
            sentence = f"For {some([name])}, i{items[name].sentence[1:]}"
            return replace(items[name], sentence=sentence, evidence=evidence)
    if doubtful := [name for name, item in items.items() if item.status != "good"]:
        sentence = (
            f"These patients cannot show whether its chances of {some(doubtful)} can be taken at "
            "their word."
        )
        return VerdictItem("calibration", "caution", "Calibration uncertain", sentence, evidence)
    return replace(next(iter(items.values())), evidence=evidence)


def _measures(name: str, predictions: Predictions) -> str:
    found = calibration(predictions)
    level = f", observed : expected {with_interval(RATIO, found.observed_to_expected)}"
    slope = f"{name}: slope {with_interval(RATIO, found.slope)}"
    return f"{slope}{'' if predictions.is_internal else level}. 1 is right."
