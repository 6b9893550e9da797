"""Two leaks, each put together from the engine's parts and set beside the engine used rightly."""

from dataclasses import replace
from functools import cache

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.dataset import Dataset, Outcome
from wardlight.core.figures.performance import risk_distribution, roc_curves
from wardlight.core.fitting.training_set import TrainingSet, select
from wardlight.core.recipe import Recipe
from wardlight.core.validation.metrics import auroc
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study
from wardlight.lessons.parts.cohorts import columns, made_up, row_by_row
from wardlight.lessons.parts.lesson import HEIGHT, Answer, Control, Lesson, Readout, View, slider

PATIENTS = 80
KEPT = 10
VISIT_NOISE = 0.3


def _noise(X: Floats, visits: int = 1) -> Dataset:
    """Every other patient dies, whatever their findings."""
    patients = np.repeat(np.arange(PATIENTS), visits)
    findings = {f"Noise {index}": column for index, column in enumerate(X.T)}
    outcome = Outcome("Outcome", "binary", "Died", "Lived")
    return replace(made_up(findings, (patients % 2).astype(np.float64), outcome), patients=patients)


def _validated(sample: Dataset, recipe: Recipe) -> Predictions:
    return Study(sample, Validation(folds=4)).evaluate(recipe).held_out


@cache
def _chosen_too_early(findings: int, draw: int) -> tuple[Predictions, Predictions]:
    sample = _noise(np.random.default_rng(draw).normal(size=(PATIENTS, findings)))
    recipe = Recipe.of("logistic", "binary", {"penalty": 3})
    peeked = columns(sample, select(TrainingSet(sample).relief(), KEPT))
    return _validated(peeked, recipe), _validated(sample, replace(recipe, selection=KEPT))


@cache
def _on_both_sides(visits: int, draw: int) -> tuple[Predictions, Predictions]:
    random = np.random.default_rng(draw)
    own = np.repeat(random.normal(size=(PATIENTS, KEPT)), visits, axis=0)
    sample = _noise(own + random.normal(0, VISIT_NOISE, own.shape), visits)
    recipe = Recipe.of("grnn", "binary", {"spread": 1})
    return _validated(row_by_row(sample), recipe), _validated(sample, recipe)


def answer(leak: str, findings: int, visits: int, draw: int) -> Answer:
    if leak == "selection":
        leaky, honest = _chosen_too_early(findings, draw)
        wrong, right = f"Choosing {KEPT} findings before the split", "choosing within each fold"
        data = f"{findings:,} random findings; Relief, then logistic regression"
    else:
        leaky, honest = _on_both_sides(visits, draw)
        wrong, right = "Splitting by rows", "keeping each patient on one side"
        data = f"{KEPT} random findings that change little between visits; a GRNN"
    flattered, fair = auroc(leaky), auroc(honest)
    figures = {
        "ROC curves": roc_curves({"Honest": honest, "Leaky": leaky}, HEIGHT),
        "Leaky risks": risk_distribution(leaky, None, HEIGHT),
        "Honest risks": risk_distribution(honest, None, HEIGHT),
    }
    interval = f"95% interval {fair.low:.3f} to {fair.high:.3f}"
    if np.ptp(honest.predicted) == 0:
        interval = "everyone gets the same risk"
    elif not fair.low <= 0.5 <= fair.high:
        interval += ", which in this draw misses 0.5 by chance"
    return Answer(
        f"There is nothing to find. {wrong} gives an AUROC of {flattered.value:.3f}; {right} gives "
        f"{fair.value:.3f} ({interval}).",
        {
            "Leaky AUROC": Readout.metric("auroc", flattered.value),
            "Honest AUROC": Readout.metric("auroc", fair.value),
        },
        (View(figures),),
        f"{PATIENTS} simulated patients with {data}, under 4-fold cross-validation.",
    )


LESSON = Lesson(
    6,
    "Leakage",
    "Can pure noise pass cross-validation?",
    "These findings are random numbers, so the true AUROC is 0.5. But if the test patients help "
    "to choose the findings, or have other visits in training, they are no longer a test.",
    (
        Control(
            "leak",
            "The mistake",
            "The Model page makes neither, once it knows the patient column.",
            {"selection": "Choose findings, then split", "patient": "One patient on both sides"},
            "selection",
        ),
        slider(
            "findings",
            "Findings to choose from",
            "The more there are, the more of them fit the outcome by luck.",
            (10, 30, 100, 300, 1000),
            1000,
            leak=("selection",),
        ),
        slider(
            "visits",
            "Visits per patient",
            "Rows that resemble each other and share an outcome.",
            (1, 2, 3, 5, 8),
            3,
            leak=("patient",),
        ),
        slider("draw", "Draw", "Another set of random numbers.", range(1, 11), 1),
    ),
    "Close the leak, with 10 findings or one visit. Then open it again and go through the draws: "
    "which score scatters around 0.5?",
    r"\mathbb E\,\max_{f\le F}\lvert r_f\rvert\approx\sqrt{\frac{2\ln F}{n}}",
    "Among F useless findings on n patients, the best has about this correlation with the outcome "
    "by luck alone. The luck holds in any fold of those same patients.",
    answer,
)
