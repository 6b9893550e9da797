"""One threshold, on a ward of 100 whose risks are those of held-out patients."""

from functools import cache

import numpy as np
import plotly.graph_objects as go

from wardlight.core.arrays import Bools
from wardlight.core.figures.performance import confusion_matrix
from wardlight.core.figures.theme import EVENT, FAINT, OTHER, figure
from wardlight.core.phrases import counted
from wardlight.core.recipe import Recipe
from wardlight.core.validation.confusion import Confusion
from wardlight.core.validation.metrics import METRICS
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.study import Study
from wardlight.lessons.parts.cohorts import example, named
from wardlight.lessons.parts.drawing import dots
from wardlight.lessons.parts.lesson import HEIGHT, Answer, Lesson, Readout, View, slider

WARD = 100
FINDINGS = ("Age (years)", "Respiratory rate (/min)", "CRP (mg/L)")


@cache
def _held_out() -> Predictions:
    study = Study(named(example("simulated").sample, *FINDINGS))
    return study.evaluate(Recipe.of("logistic", "binary")).held_out


def _ward(severe: int) -> Predictions:
    """Patients at even steps through each outcome's risks, the highest risk first."""
    everyone = _held_out()
    ranked = np.argsort(-everyone.predicted, kind="stable")
    places = []
    for y, count in ((1, severe), (0, WARD - severe)):
        alike = np.flatnonzero(everyone.y[ranked] == y)
        places.append(alike[((np.arange(count) + 0.5) * len(alike) / count).astype(np.int64)])
    return everyone.take(ranked[np.sort(np.concatenate(places))])


def answer(threshold: float, prevalence: float, beds: int) -> Answer:
    severe = round(prevalence * WARD)
    ward = _ward(severe)
    flagged = ward.predicted >= threshold
    in_bed = flagged & (np.arange(WARD) < beds)
    confusion = Confusion.of(ward, flagged)
    bedless = int(ward.y[~in_bed].sum())
    figures = {
        "100 patients, the highest risk first": _figures(ward.y == 1, flagged, in_bed),
        "The same, as a confusion matrix": confusion_matrix(confusion, ward.outcome, HEIGHT),
    }
    return Answer(
        f"It flags {counted(flagged.sum(), 'patient')} for {beds} beds, and finds {confusion.tp} "
        f"of the {severe} who become severe. That leaves {bedless} of the {severe} without a bed.",
        {
            METRICS[name].label: Readout.metric(name, estimate.value)
            for name, estimate in confusion.metrics().items()
        },
        (View(figures, widths=(1.4, 1)),),
        "Held-out risks of simulated COVID-19 patients, by logistic regression on age, breathing "
        "rate and CRP. The model stays the same as the prevalence changes.",
    )


def _figures(severe: Bools, flagged: Bools, in_bed: Bools) -> go.Figure:
    down, across = np.divmod(np.arange(WARD), 10)
    traces = [dots(across[in_bed], down[in_bed], "Bed", FAINT, 31, symbol="square")]
    for rows, name, colour, body in (
        (severe & flagged, "Found", EVENT, "diamond"),
        (severe & ~flagged, "Missed", EVENT, "diamond-open"),
        (~severe & flagged, "False alarm", OTHER, "square"),
        (~severe & ~flagged, "Cleared", OTHER, "square-open"),
    ):
        head = "circle-open" if body.endswith("open") else "circle"
        outline = {"color": colour, "width": 1.5}
        heads = dots(across[rows], down[rows] - 0.25, name, colour, 7, symbol=head, line=outline)
        bodies = dots(across[rows], down[rows] + 0.15, name, colour, 12, symbol=body, line=outline)
        traces += [heads | {"showlegend": False}, bodies]
    return figure(
        traces,
        x={"visible": False, "range": [-0.6, 9.6]},
        y={"visible": False, "range": [9.6, -0.6]},
        height=HEIGHT,
        hovermode=False,
    )


LESSON = Lesson(
    1,
    "The threshold",
    "Whom do we flag, and what does it cost?",
    "A model gives risks; a threshold turns them into decisions. Lowering it trades missed "
    "patients for false alarms, and every alarm asks for a bed.",
    (
        slider(
            "threshold",
            "Flag at a risk of",
            "Patients at or above this risk are flagged.",
            (step / 20 for step in range(21)),
            0.3,
            ".0%",
        ),
        slider(
            "prevalence",
            "Prevalence",
            "The share of the ward who become severely ill.",
            (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5),
            0.3,
            ".0%",
        ),
        slider("beds", "Beds", "They go to the flagged, by risk.", range(5, 65, 5), 30),
    ),
    "Drop the prevalence to 5% and watch precision. Then flag nobody, and read the accuracy.",
    r"\text{precision}=\frac{Se\cdot p}{Se\cdot p+(1-Sp)(1-p)}",
    "Se = found / severe, Sp = cleared / not severe, and p is the prevalence. Accuracy is "
    "Se·p + Sp·(1 − p), G-mean is √(Se·Sp), and F is the harmonic mean of precision and Se.",
    answer,
    track="clinical",
)
