"""One model at five other hospitals: what breaks, and how much of it recalibration mends."""

from dataclasses import replace
from functools import cache

import numpy as np

from wardlight.core.dataset import Dataset
from wardlight.core.external.recalibration import correction
from wardlight.core.figures.performance import calibration_plot
from wardlight.core.fitting.fitted import FittedModel
from wardlight.core.validation.calibration import calibration
from wardlight.core.validation.metrics import auroc
from wardlight.lessons.parts.admissions import admissions, regression, tried
from wardlight.lessons.parts.lesson import HEIGHT, Answer, Control, Lesson, Readout, View, switch

PATIENTS = 8000
HOSPITALS = {
    "frailer": "Frailer, but not on the chart",
    "sicker": "Sicker, and it is on the chart",
    "alike": "Patients are more alike",
    "laboratory": "The lab reads urea higher",
    "guessed": "Breathing rates are guessed",
}
# The model is called wrong beyond these: expected : observed, calibration slope, AUROC lost.
LEVEL, SLOPE, RANKING = 1.15, 0.8, 0.03


def _hospital(differs: str, seed: int) -> Dataset:
    sample = admissions(
        PATIENTS,
        seed,
        sicker=0.5 * (differs == "sicker"),
        spread=0.5 if differs == "alike" else 1,
        frailer=1.0 * (differs == "frailer"),
    )
    age, breathing, urea = sample.X.T
    if differs == "guessed":
        breathing = np.random.default_rng(seed).permutation(breathing)
    return replace(
        sample, X=np.column_stack([age, breathing, urea + 3 * (differs == "laboratory")])
    )


@cache
def _model() -> FittedModel:
    return regression(admissions(PATIENTS, 1))


def answer(differs: str, recalibrate: bool) -> Answer:
    model = _model()
    home = tried(model, admissions(PATIENTS, 2))
    if recalibrate:
        model = replace(model, recalibration=correction(tried(model, _hospital(differs, 3))))
    away = tried(model, _hospital(differs, 4))
    expected, died = away.predicted.mean(), away.y.mean()
    at_home, there = auroc(home).value, auroc(away).value
    level = "about right"
    if max(expected / died, died / expected) > LEVEL:
        level = "too high" if expected > died else "too low"
    if calibration(away).slope.value < SLOPE:
        level += ", but the high ones are too high and the low ones too low"
    ranking = "less well than" if there < at_home - RANKING else "about as well as"
    figures = {
        "At home (the dotted line is perfect)": calibration_plot(home, HEIGHT),
        "At the other hospital": calibration_plot(away, HEIGHT),
    }
    for each in figures.values():
        each.update_layout(xaxis_range=[0, 1], yaxis_range=[0, 1])
    return Answer(
        f"At the other hospital the model expects {expected:.0%} to die, and {died:.0%} do: on "
        f"average its risks are {level}. It ranks patients {ranking} at home.",
        {
            "Expected to die": Readout.of(expected, ".1%", "The mean risk at the other hospital."),
            "Died": Readout.of(died, ".1%", "What happened to the same patients."),
            "AUROC at home": Readout.metric("auroc", at_home),
            "AUROC there": Readout.metric("auroc", there),
        },
        (View(figures),),
        f"{PATIENTS:,} simulated patients at each hospital, none of whom the model had seen. It is "
        "a logistic regression on age, breathing rate and urea.",
    )


LESSON = Lesson(
    6,
    "Another hospital",
    "Why does a good model fail somewhere else?",
    "A model learns one hospital's patients and habits. Elsewhere its risks may be too high or too "
    "low (calibration), or it may put patients in a worse order (AUROC). Check both before use.",
    (
        Control(
            "differs",
            "What differs there",
            "The model sees only age, breathing rate and urea. Frailty is not recorded.",
            HOSPITALS,
            "frailer",
        ),
        switch(
            "recalibrate",
            "Recalibrate",
            "Correct the risks on earlier patients of the other hospital. The order is kept.",
        ),
    ),
    "Recalibrate at each hospital. Which faults does that mend, and which number never moves?",
    r"\log\text{odds}_{\text{new}}=a+b\cdot\log\text{odds}_{\text{old}}",
    "Recalibration learns a, which moves every risk up or down. It changes b from 1 only if the "
    "risks are clearly too extreme or too timid.",
    answer,
    track="clinical",
)
