"""Twin features under least squares, and the ridge path."""

from dataclasses import replace
from functools import cache

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.dataset import Dataset, Feature
from wardlight.core.figures.theme import EVENT, GOOD, MAIN, MUTED, figure, line, upright
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.models.linear_predictor import LinearPredictor
from wardlight.core.recipe import Recipe
from wardlight.core.validation.metrics import overall_metrics
from wardlight.core.validation.predictions import Predictions
from wardlight.lessons.parts.cohorts import credit, example, named, split
from wardlight.lessons.parts.drawing import axis, bars, log_axis
from wardlight.lessons.parts.lesson import HEIGHT, Answer, Lesson, Readout, View, slider

PENALTIES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000)
NAMES = ("BMI", "BMI again", "Blood pressure", "Triglycerides", "HDL")


@cache
def _patients(likeness: float) -> tuple[TrainingSet, Dataset]:
    findings = ("bmi", "bmi", "blood pressure", "log triglycerides", "HDL")
    sample = named(example("diabetes").sample, *findings)
    X = sample.X.copy()
    slip = X[:, 0].std() * np.sqrt(likeness**-2 - 1)
    X[:, 1] += np.random.default_rng(0).normal(0, slip, len(X))
    training, held_out = split(replace(sample, X=X, features=tuple(map(Feature, NAMES))), 60, 0)
    return TrainingSet(training), held_out


@cache
def _fitted(likeness: float, penalty: float) -> tuple[Floats, Floats]:
    """The weights, and the held-out predictions. With no penalty, ridge is least squares."""
    training, held_out = _patients(likeness)
    model = fit(Recipe.of("linear", "continuous", {"penalty": penalty}), training).model
    predictor = model.members[0].predictor
    assert isinstance(predictor, LinearPredictor)
    return predictor.weights, model.predict(held_out.X)


def answer(likeness: float, penalty: float) -> Answer:
    training, held_out = _patients(likeness)
    fits = {"Least squares": _fitted(likeness, 0), "Ridge": _fitted(likeness, penalty)}
    plain, shrunk = (weights for weights, _ in fits.values())
    # Rounded first, so that the printed sum and gaps are those of the printed weights.
    shown = {name: (round(w[0]), round(w[1])) for name, (w, _) in fits.items()}
    (first, second), ridged = shown.values()
    readouts = {}
    for name, (_, predicted) in fits.items():
        r2 = overall_metrics(Predictions.of(held_out, predicted))["r2"].value
        readouts[f"{name}: gap between twins"] = Readout.of(
            abs(shown[name][0] - shown[name][1]),
            ",.0f",
            "The difference between their two weights.",
        )
        readouts[f"{name}: held-out R²"] = Readout.metric("r2", r2)
    path = np.array([_fitted(likeness, stop)[0] for stop in PENALTIES])
    others = [
        line(PENALTIES, weights, "The others", MUTED, "dot") | {"showlegend": index == 0}
        for index, weights in enumerate(path.T[2:])
    ]
    twins = [line(PENALTIES, path[:, i], NAMES[i], colour) for i, colour in enumerate((MAIN, GOOD))]
    figures = {
        "The weights": figure(
            [bars(NAMES, plain, "Least squares", EVENT), bars(NAMES, shrunk, "Ridge", MAIN)],
            x="Change in progression per standard deviation",
            y=axis("", autorange="reversed"),
            height=HEIGHT,
        ),
        "The ridge path": figure(
            [*twins, *others],
            x=log_axis("Penalty λ"),
            y="Weight",
            height=HEIGHT,
            shapes=[upright(penalty)],
        ),
    }
    return Answer(
        f"Least squares weighs the twins {first:+,} and {second:+,}, which add up to "
        f"{first + second:+,}. Ridge weighs them {ridged[0]:+,} and {ridged[1]:+,}.",
        readouts,
        (View(figures),),
        f"{len(training.rows)} patients to learn from, {len(held_out)} held out; the second BMI is "
        f"simulated. {credit('diabetes')}",
    )


LESSON = Lesson(
    5,
    "Collinearity and ridge",
    "Why do twin findings get huge, opposite weights?",
    "BMI is measured twice. The data fix the sum of its two weights, but hardly their difference, "
    "so least squares uses the difference to fit noise. Ridge charges for large weights, and the "
    "twins then share the work.",
    (
        slider(
            "likeness",
            "Correlation of the twins",
            "How closely the second measurement follows the first.",
            (0.5, 0.9, 0.99, 0.999, 0.9999, 0.99999),
            0.9999,
        ),
        slider("penalty", "Penalty λ", "Higher values shrink the weights more.", PENALTIES, 3),
    ),
    "Make the twins less alike, then more. The weights swing, but do the predictions? Then find "
    "the λ at which ridge begins to cost R².",
    r"\hat w=(X^\top X+\lambda I)^{-1}X^\top y",
    "With λ = 0 this is least squares. Twins give XᵀX an eigenvalue near zero, and inverting it "
    "magnifies noise. Adding λ lifts every eigenvalue clear of zero.",
    answer,
)
