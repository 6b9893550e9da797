"""One patient's answer in sentences. They speak of what goes together, never of causes."""

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.triage import wording
from wardlight.core.triage.assessment import FAR, OUTSIDE, Assessment
from wardlight.core.triage.explaining.explanation import MissingTest
from wardlight.core.triage.saved.conformal import LEVEL
from wardlight.core.triage.saved.saved_model import SavedModel

_MOST_RANGES = 4


def lead(saved: SavedModel, predicted: float) -> str:
    sentence = saved.outcome.type.patient_answer(predicted)
    if saved.interval is None:
        return sentence
    low, high = (wording.number(predicted + way * saved.interval.half_width) for way in (-1, 1))
    return f"{sentence} Its {LEVEL:.0%} interval runs from {low} to {high}."


def ranges(assessment: Assessment, row: int) -> list[str]:
    """Each value that is out of range, beside the cohort's range."""
    saved, values = assessment.saved, assessment.X[row]
    places = [
        place for mark in (FAR, OUTSIDE) for place in np.flatnonzero(assessment.marks[mark][row])
    ]
    features, low, high = saved.model.features, saved.summary.low, saved.summary.high
    return [
        f"{features[place].name} is {wording.amount(features[place], values[place])}, where the "
        f"cohort ran from {wording.number(low[place])} to {wording.number(high[place])}"
        for place in places[:_MOST_RANGES]
    ]


def missing_test(saved: SavedModel, test: MissingTest, has_answer: bool) -> str:
    name = saved.model.features[test.feature].name
    sentence = f"The missing result that would most change the answer is {name}."
    if not has_answer:
        return sentence
    lowest, highest = map(saved.outcome.type.scale.text, (test.lowest, test.highest))
    if lowest == highest:
        return f"{sentence} Even so, its usual results all leave it at {lowest}."
    return f"{sentence} Its usual results would give from {lowest} to {highest}."


def what_if(saved: SavedModel, feature: int, tried: Floats, answers: Floats) -> str:
    described, scale = saved.model.features[feature], saved.outcome.type.scale
    least, most = (
        f"{scale.text(answers[place])} at {wording.amount(described, tried[place])}"
        for place in (answers.argmin(), answers.argmax())
    )
    return (
        f"For patients otherwise like this one, the {scale.noun} runs from {least} to {most}. "
        f"That is an association: changing {described.name} need not change the outcome."
    )
