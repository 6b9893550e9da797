"""That a test was ordered says what the doctor thought, until the ward's habits change."""

from functools import cache

import numpy as np
from scipy.special import expit

from wardlight.core.dataset import Dataset
from wardlight.core.figures.theme import EVENT, MAIN, MUTED, figure
from wardlight.core.fitting.fitted import FittedModel
from wardlight.core.validation.metrics import auroc
from wardlight.lessons.parts.admissions import DEATH, regression, tried
from wardlight.lessons.parts.cohorts import made_up, named
from wardlight.lessons.parts.drawing import axis, columns_of
from wardlight.lessons.parts.lesson import HEIGHT, Answer, Lesson, Readout, View, slider, switch

PATIENTS = 10_000
TESTED = 0.4
FINDINGS = ("Age", "Lactate")


def _patients(worry: float, seed: int, everyone: bool = False) -> Dataset:
    """How ill a patient looks is in no column. It guides a share `worry` of decisions to test."""
    random = np.random.default_rng(seed)
    age, looks, own = random.normal(size=(3, PATIENTS))
    lactate = 0.3 * looks + 0.95 * own
    died = random.random(PATIENTS) < expit(-2.2 + 0.6 * age + 0.5 * lactate + 1.3 * looks)
    by_looks, by_chance = looks > np.quantile(looks, 1 - TESTED), random.random(PATIENTS) < TESTED
    tested = everyone | np.where(random.random(PATIENTS) < worry, by_looks, by_chance)
    findings = {
        "Age": 65 + 10 * age,
        "Lactate": np.where(tested, 2 + 0.4 * lactate, np.nan),
        "Tested": 1.0 * tested,
    }
    return made_up(findings, 1.0 * died, DEATH)


@cache
def _models(worry: float) -> tuple[FittedModel, FittedModel]:
    training = _patients(worry, 1)
    return regression(named(training, *FINDINGS)), regression(training)


def answer(worry: float, everyone: bool) -> Answer:
    ward, (plain, marking) = _patients(worry, 2, everyone), _models(worry)
    filled, marked = tried(plain, named(ward, *FINDINGS)), tried(marking, ward)
    without, with_mark = auroc(filled).value, auroc(marked).value
    tested = ward.X[:, -1] == 1
    sides = {"Lactate measured": tested, "Not measured": ~tested}
    groups = {f"{name} ({rows.sum():,})": rows for name, rows in sides.items() if rows.any()}
    series = (
        ("Died", ward.y, MUTED),
        ("Expected: gaps filled in", filled.predicted, EVENT),
        ("Expected: gaps also marked", marked.predicted, MAIN),
    )
    deaths = figure(
        [
            columns_of(list(groups), [each[at].mean() for at in groups.values()], name, ink, ".0%")
            for name, each, ink in series
        ],
        x=axis(""),
        y=axis("Share of patients", tickformat=".0%", range=[0, 0.42]),
        height=HEIGHT,
    )
    expected, died = marked.predicted.mean(), ward.y.mean()
    if everyone:
        fares = "is now too high" if expected > 1.15 * died else "still holds"
        sentence = (
            f"With everyone tested, a test says nothing of the doctor's worry. The model that "
            f"marks gaps expects {expected:.0%} to die, and {died:.0%} do: its estimate {fares}."
        )
    else:
        helps = "helps" if with_mark > without + 0.005 else "adds next to nothing"
        sentence = (
            f"Of those with a lactate result {ward.y[tested].mean():.0%} die, against "
            f"{ward.y[~tested].mean():.0%} of those without. Telling the model which results were "
            f"missing {helps}: its AUROC, or how well it ranks patients, goes from {without:.3f} "
            f"to {with_mark:.3f}."
        )
    return Answer(
        sentence,
        {
            "AUROC, filled in": Readout.metric("auroc", without),
            "AUROC, also marked": Readout.metric("auroc", with_mark),
            "Expected to die, marked": Readout.of(
                expected, ".1%", "The mean risk from the model that is told which were missing."
            ),
            "Died": Readout.of(died, ".1%", "What happened to the same patients."),
        },
        (View({"What happened, beside what each model expected": deaths}),),
        f"{PATIENTS:,} simulated patients whom neither model had seen. On the Model page, logistic "
        "regression fills gaps in, and the recommended model also marks them.",
    )


LESSON = Lesson(
    5,
    "Missing results",
    "What does a test that nobody ordered tell you?",
    "Doctors order a lactate when they are worried, so a blank is often good news. Filling it with "
    "a typical value loses that. Marking it keeps the news, but ties the model to local habits.",
    (
        slider(
            "worry",
            "Testing guided by worry",
            "Where the model learnt. At 0%, patients are tested at random. At 100%, only those who "
            "look most ill are.",
            (0.0, 0.25, 0.5, 0.75, 1.0),
            0.75,
            ".0%",
        ),
        switch(
            "everyone",
            "A new rule: test everyone",
            "The models stay as they were, and so do the patients.",
        ),
    ),
    "Go down to 0%: is a blank still news? Then go up to 100% and bring in the new rule.",
    r"\log\text{odds}=a+b\cdot\text{age}+c\cdot\text{lactate}+d\cdot\text{measured}",
    "A missing lactate is filled in with the median. Measured is 1 or 0, and only the model that "
    "marks gaps has that term.",
    answer,
    track="clinical",
)
