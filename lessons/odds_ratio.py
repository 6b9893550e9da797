"""A drug that halves the odds of death looks harmful when the sickest are the ones who get it."""

from itertools import product
from math import exp

import numpy as np

from wardlight.core.dataset import Dataset
from wardlight.core.equation.describing import describe
from wardlight.core.figures.theme import EVENT, MAIN, figure, interval_dots, upright
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.validation.intervals import Estimate
from wardlight.lessons.parts.admissions import DEATH, LOGISTIC
from wardlight.lessons.parts.cohorts import made_up, named
from wardlight.lessons.parts.drawing import axis, columns_of, log_axis
from wardlight.lessons.parts.lesson import HEIGHT, Answer, Lesson, Readout, View, slider

PATIENTS = 8000
# What each does to the odds of death.
DRUG, MILD = 0.5, 1 / 8


def _patients(given: float, risk: float) -> Dataset:
    """Half are severely ill and half get the drug. Each group has its expected deaths."""
    groups = []
    for drug, severe in product((0, 1), repeat=2):
        count = round(PATIENTS / 2 * (given if drug == severe else 1 - given))
        odds = risk / (1 - risk) * DRUG**drug * MILD ** (1 - severe)
        deaths = round(count * odds / (1 + odds))
        groups.append(
            np.repeat([[drug, severe, 1], [drug, severe, 0]], [deaths, count - deaths], 0)
        )
    treated, is_severe, died = np.vstack(groups).astype(np.float64).T
    return made_up({"Drug": treated, "Severe": is_severe}, died, DEATH)


def _odds_ratio(sample: Dataset) -> Estimate:
    drug = describe(LOGISTIC, sample, TrainingSet(sample)).terms[0]
    return drug.ordinary.mapped(lambda change: exp(change / drug.step))


def answer(given: float, risk: float) -> Answer:
    sample = _patients(given, risk)
    crude, adjusted = _odds_ratio(named(sample, "Drug")), _odds_ratio(sample)
    drug, severe = sample.X.T == 1
    groups = {"Everyone": severe | ~severe, "Mildly ill": ~severe, "Severely ill": severe}
    without, on_drug = (
        [sample.y[rows & side].mean() for rows in groups.values()] for side in (~drug, drug)
    )
    deaths = figure(
        [
            columns_of(list(groups), without, "No drug", EVENT, ".0%"),
            columns_of(list(groups), on_drug, "Drug", MAIN, ".0%"),
        ],
        x=axis(""),
        y=axis("Died", tickformat=".0%"),
        height=HEIGHT,
    )
    ratios = figure(
        [interval_dots("x", [crude, adjusted]) | {"y": ["Unadjusted", "Adjusted"]}],
        x=log_axis("← fewer deaths · more deaths →", tickvals=[0.25, 0.5, 1, 2, 4])
        | {"range": [-0.7, 0.7]},
        y=axis("", range=[1.7, -0.7]),
        height=HEIGHT,
        shapes=[upright(1)],
    )
    looks = "harmful" if crude.low > 1 else "helpful" if crude.high < 1 else "of no clear use"
    return Answer(
        f"At first sight the drug looks {looks}: its odds ratio is {crude.value:.2f}. Among "
        f"equally ill patients it is {adjusted.value:.2f}. For the severely ill, that takes the "
        f"risk from {without[2]:.0%} to {on_drug[2]:.0%}.",
        {
            "Unadjusted odds ratio": Readout.of(
                crude.value, ".2f", "All who had the drug against all who did not."
            ),
            "Adjusted for severity": Readout.of(
                adjusted.value,
                ".2f",
                "Like against like. It differs a little from the unadjusted ratio even when the "
                "drug is given at random, since odds ratios do not average as risks do.",
            ),
            "Risk ratio, severely ill": Readout.of(
                on_drug[2] / without[2], ".2f", "The risk with the drug, over the risk without."
            ),
        },
        (View({"Who died": deaths, "The drug's odds ratio, with its 95% interval": ratios}),),
        f"{PATIENTS:,} simulated patients, in whom the drug truly halves the odds. In real "
        "records, adjusting allows only for what was measured, so it does not prove a cause.",
    )


LESSON = Lesson(
    4,
    "Reading an odds ratio",
    "Why can a drug that helps look harmful?",
    "Odds are deaths per survivor: a risk of 20% is odds of 1 to 4. An odds ratio below 1 means "
    "fewer deaths, and above 1 more. Adjusting compares patients who are otherwise alike.",
    (
        slider(
            "given",
            "Severely ill who get the drug",
            "The rest of the supply goes to the mildly ill. 50% is as in a randomised trial.",
            (0.5, 0.6, 0.7, 0.8, 0.9),
            0.8,
            ".0%",
        ),
        slider(
            "risk",
            "Their risk without it",
            "The share of the severely ill who die without the drug.",
            (0.1, 0.2, 0.4, 0.6, 0.8),
            0.4,
            ".0%",
        ),
    ),
    "Give the drug to 50%, as a trial would. Then raise the risk to 80%: do half the odds mean "
    "half the risk?",
    r"\text{odds}=\frac{p}{1-p}\qquad\log\text{odds}=a+b\cdot\text{drug}+c\cdot\text{severe}",
    "p is the risk. The adjusted odds ratio is e to the power b. Leave out the last term, and the "
    "same fit gives the unadjusted one.",
    answer,
    track="clinical",
)
