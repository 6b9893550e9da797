"""How much of an accuracy is luck, and what balancing the outcomes does to a risk."""

from functools import cache

import numpy as np
import plotly.graph_objects as go

from wardlight.core.arrays import Floats
from wardlight.core.dataset import Dataset
from wardlight.core.figures.performance import calibration_plot
from wardlight.core.figures.theme import MAIN, figure
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.intake.cohort import build_cohort
from wardlight.core.intake.read import read_table
from wardlight.core.recipe import Recipe
from wardlight.core.validation.metrics import auroc
from wardlight.core.validation.predictions import Predictions
from wardlight.data.examples import EXAMPLES
from wardlight.data.simulated import OUTCOME, PATIENT, simulated_cohort
from wardlight.lessons.parts.cohorts import draw, split
from wardlight.lessons.parts.drawing import axis, dots
from wardlight.lessons.parts.lesson import HEIGHT, Answer, Lesson, Readout, View, slider

SPLITS = 50
TRAINING_SHARE = 50 / 80
# Other patients for each severe one, where severe illness is rare.
RARE = 9
FINDINGS = ["Age (years)", "Respiratory rate (/min)", "Lymphocytes (10⁹/L)", "Albumin (g/L)"]
LOGISTIC = Recipe.of("logistic", "binary", {"penalty": 1})


@cache
def _population() -> Dataset:
    text = simulated_cohort(6000)[[PATIENT, *FINDINGS, OUTCOME]].to_csv(index=False)
    table = read_table(text.encode(), "simulated.csv")
    return build_cohort(table, EXAMPLES["simulated"].choices).sample


@cache
def _accuracies(patients: int) -> Floats:
    cohort = _population().take(draw(_population(), patients, seed=0))
    accuracies = []
    for seed in range(SPLITS):
        training, held_out = split(cohort, round(patients * TRAINING_SHARE), seed)
        risks = fit(LOGISTIC, TrainingSet(training)).model.predict(held_out.X)
        accuracies.append(np.mean((risks > 0.5) == held_out.y))
    return np.array(accuracies)


def _thinned(sample: Dataset, y: int, count: int) -> Dataset:
    """Only the first `count` of the patients with this outcome. They are in random order."""
    return sample.take((sample.y != y) | (np.cumsum(sample.y == y) <= count))


@cache
def _undersampled(ratio: int) -> Predictions:
    population = _population()
    rare = _thinned(population, 1, int(np.sum(1 - population.y)) // RARE)
    training, held_out = split(rare, len(rare) // 2, seed=0)
    balanced = _thinned(training, 0, ratio * int(training.y.sum()))
    return Predictions.of(held_out, fit(LOGISTIC, TrainingSet(balanced)).model.predict(held_out.X))


def answer(patients: int, ratio: int) -> Answer:
    accuracies, held_out = _accuracies(patients), _undersampled(ratio)
    worst, best = accuracies.min(), accuracies.max()
    predicted, observed = held_out.predicted.mean(), held_out.y.mean()
    figures = {
        f"One cohort of {patients}, split {SPLITS} ways": _stacks(accuracies),
        f"Risks after training on {ratio} other{'s' * (ratio > 1)} per severe patient": (
            calibration_plot(held_out, HEIGHT)
        ),
    }
    return Answer(
        f"The same {patients:,} patients give an accuracy from {worst:.0%} to {best:.0%}, by the "
        f"luck of the split. On the right, the model expects {predicted:.0%} to become severe, "
        f"and {observed:.0%} do.",
        {
            "Worst split": Readout.metric("accuracy", worst),
            "Best split": Readout.metric("accuracy", best),
            "Mean predicted risk": Readout.of(
                predicted, ".1%", "What the model expects of held-out patients."
            ),
            "Became severe": Readout.of(observed, ".1%", "What happened to the same patients."),
            "AUROC": Readout.metric("auroc", auroc(held_out).value),
        },
        (View(figures),),
        "Logistic regression on four findings of simulated COVID-19 patients. On the right, "
        f"{len(held_out):,} are held out.",
    )


def _stacks(accuracies: Floats) -> go.Figure:
    """A dot for each split, stacked on those with the same accuracy to the nearest 1%."""
    ordered = np.sort(accuracies.round(2))
    heights = np.arange(len(ordered)) - np.searchsorted(ordered, ordered) + 1
    return figure(
        [dots(ordered, heights, "Splits", MAIN, 12)],
        x=axis("Held-out accuracy", tickformat=".0%", range=[min(0.5, ordered[0] - 0.02), 1.02]),
        y=axis("Splits", range=[0, max(20, heights.max() + 1)]),
        height=HEIGHT,
    )


LESSON = Lesson(
    3,
    "Small samples and calibration",
    "How much of a result is luck, and can a risk be believed?",
    "With 30 test patients, one is worth three points of accuracy. And where the event is rare, "
    "it is tempting to throw away other patients until the outcomes balance. The model then "
    "learns from a world where half fall ill, and its risks come out too high.",
    (
        slider(
            "patients",
            "Patients in the study",
            "Five in eight are learnt from, as in the severity paper.",
            (40, 80, 160, 320, 640, 1280),
            80,
            ",",
        ),
        slider(
            "ratio",
            "Others kept per severe patient",
            f"In training only. {RARE} keeps everyone, and 1 is full undersampling.",
            (1, 2, 3, 5, RARE),
            1,
        ),
    ),
    "How many patients does it take to halve the swing? Then keep all 9: the risks come right, "
    "but did the AUROC ever notice?",
    r"\text{SE}=\sqrt{\frac{a(1-a)}{n}}\qquad\text{odds}'=\frac{\text{odds}}{s}",
    "An accuracy a, measured on n test patients, has this standard error. Keeping a share s of "
    "the patients without the event divides everyone's odds by s.",
    answer,
    track="clinical",
)
