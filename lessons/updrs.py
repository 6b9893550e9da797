"""The UPDRS paper's four solvers, and the two choices that its good fit rests on."""

from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from wardlight.core.figures.regression import error_histogram, predicted_against_true
from wardlight.core.figures.theme import MAIN, figure, label
from wardlight.core.intake.cohort import Cohort, build_cohort
from wardlight.core.models.catalogue import presets_for
from wardlight.core.recipe import Recipe
from wardlight.core.validation.evaluation import Evaluation
from wardlight.core.validation.metrics import METRICS
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study
from wardlight.core.work import Progress
from wardlight.lessons.parts.cohorts import row_by_row
from wardlight.lessons.parts.drawing import axis, bars
from wardlight.lessons.parts.lesson import HEIGHT, Answer, Control, Lesson, Readout, View, switch

MOTOR = "motor_UPDRS"
TAB_HEIGHT = HEIGHT - 45


def _study(cohort: Cohort, whole_patients: bool, without_motor: bool) -> Study:
    motor = () if without_motor else (MOTOR,)
    left_out = ("test_time", MOTOR) if without_motor else ("test_time",)
    choices = replace(cohort.choices, include=motor, exclude=left_out)
    sample = build_cohort(cohort.table, choices).sample
    if whole_patients:
        return Study(sample, Validation(folds=sample.patient_count))
    return Study(row_by_row(sample))


def answer(cohort: Cohort, whole_patients: bool, without_motor: bool, progress: Progress) -> Answer:
    is_the_papers = MOTOR in cohort.values
    study = _study(cohort, whole_patients, without_motor) if is_the_papers else Study(cohort.sample)
    presets, folds = presets_for("linear", "continuous"), len(study.splits.each)
    results: dict[str, Evaluation] = {}
    for preset in presets:
        recipe = Recipe.as_published("linear", "continuous", preset)
        results[preset.label] = study.evaluate(
            recipe, lambda done, _: progress(len(results) * folds + done, len(presets) * folds)
        )
    r2 = {name: result.overall["r2"].value for name, result in results.items()}
    sentence = f"The best of the four solvers has an R² of {max(r2.values()):.2f}. "
    if not is_the_papers:
        sentence += "These patients have one row each and no motor score, so the two switches "
        sentence += "need the Parkinson's cohort."
    elif max(r2.values()) < 0:
        sentence += "For a new patient, the voice does worse than guessing the average score."
    else:
        helps = ["the motor score, which is part of the total"] * (not without_motor)
        helps += ["recordings of the patients tested"] * (not whole_patients)
        sentence += f"It was given {', and '.join(helps)}." if helps else ""
    return Answer(
        sentence,
        {f"{name}, R²": Readout.metric("r2", value) for name, value in r2.items()},
        _views(results),
        f"{cohort.name}: {len(study.sample):,} rows of {cohort.sample.patient_count} patients, "
        f"tested by {study.splits.description}.",
    )


def _views(results: dict[str, Evaluation]) -> tuple[View, ...]:
    held_out = {name: result.held_out for name, result in results.items()}
    training = {name: result.first_fold.training for name, result in results.items()}
    scores = pd.DataFrame(
        {"Solver": name}
        | {METRICS[key].label: METRICS[key].format(e.value) for key, e in result.overall.items()}
        for name, result in results.items()
    )
    return (
        *(
            View({name: predicted_against_true(p, TAB_HEIGHT) for name, p in side.items()}, title)
            for title, side in (("Held out", held_out), ("Training", training))
        ),
        View({"Per standard deviation, in the first fold": _weights(results)}, "Weights"),
        View({name: error_histogram(p, 175) for name, p in held_out.items()}, "Errors", scores),
    )


def _weights(results: dict[str, Evaluation]) -> go.Figure:
    """A panel for each solver, each on its own scale, since least squares' weights can be huge."""
    traces, axes = [], {}
    edges = np.linspace(0, 1, len(results) + 1)
    for index, (name, result) in enumerate(results.items()):
        weights, number = result.first_fold.weights, str(index + 1) * (index > 0)
        names = [label(feature) for feature in weights]
        traces.append(bars(names, list(weights.values()), name, MAIN) | {"xaxis": f"x{number}"})
        axes[f"xaxis{number}"] = axis(name, domain=[edges[index], edges[index + 1] - 0.03])
    y = axis("", autorange="reversed", dtick=1, tickfont={"size": 12})
    return figure(traces, y=y, height=TAB_HEIGHT + 15, showlegend=False, **axes)


LESSON = Lesson(
    8,
    "The UPDRS paper, rerun",
    "Can a voice recording give a Parkinson's score?",
    "The paper predicts the total UPDRS score by four linear solvers, and all fit well. But its "
    "strongest predictor is the motor score, which takes the same examination. And each patient "
    "made over a hundred recordings.",
    (
        switch(
            "whole_patients",
            "Hold out whole patients",
            "Test on each patient in turn, with none of their recordings in training.",
            cohort=("parkinsons",),
        ),
        switch(
            "without_motor",
            "Remove motor_UPDRS",
            "Predict from the voice, age and sex alone.",
            cohort=("parkinsons",),
        ),
        Control(
            "cohort",
            "Patients",
            "The paper's cohort is a public download. The diabetes cohort is built in.",
            {"parkinsons": "Parkinson's telemonitoring", "diabetes": "Diabetes progression"},
            "parkinsons",
        ),
    ),
    "Open Weights and find the twins of the ridge lesson. Then turn on one switch, the other, "
    "and both.",
    r"R^2=1-\frac{\sum_i(y_i-\hat y_i)^2}{\sum_i(y_i-\bar y)^2}",
    "Every solver seeks weights w that make ‖y − Xw‖² small; ridge adds λ‖w‖². R² is below zero "
    "when held-out predictions ŷ miss by more than the mean ȳ would.",
    answer,
    stand_in="diabetes",
)
