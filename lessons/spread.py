"""Spread, kernel and C: from memorising the training patients to ignoring them."""

from functools import cache

import numpy as np

from wardlight.core.dataset import Dataset
from wardlight.core.figures.theme import GOOD, MUTED, figure, line, upright
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.fitted import FittedModel
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.models.entry import Value
from wardlight.core.recipe import Recipe
from wardlight.lessons.parts.cohorts import credit, example, named, split
from wardlight.lessons.parts.drawing import axis, grid_over, log_axis, patients, surface
from wardlight.lessons.parts.lesson import HEIGHT, Answer, Control, Lesson, Readout, View, slider

SPREADS = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 20)
COSTS = (0.001, 0.01, 0.1, 1, 10, 100)
WITH_SPREAD = ("grnn", "network", "rbf")
# Differences in accuracy: one that is worth a remark, and one that shows memorising.
CLEAR, WIDE = 0.05, 0.08
MODELS = {
    "grnn": "GRNN",
    "network": "RBF network",
    "rbf": "SVM, RBF kernel",
    "polynomial": "SVM, cubic kernel",
    "linear": "SVM, linear kernel",
}


@cache
def _patients() -> tuple[Dataset, Dataset, TrainingSet]:
    sample = named(example("breast_cancer").sample, "mean radius", "mean texture")
    training, held_out = split(sample, 120, seed=0)
    return training, held_out, TrainingSet(training)


@cache
def _fitted(model: str, spread: float, cost: float) -> tuple[FittedModel, float, float]:
    """The model, and the accuracy of its own decision in training and held out."""
    svm: dict[str, Value] = {"kernel": model, "C": cost, "balance": "patients"}
    others: dict[str, tuple[str, dict[str, Value]]] = {
        "grnn": ("grnn", {"spread": spread}),
        "network": ("rbf", {"spread": spread, "neurons": 15}),
        "polynomial": ("svm", svm | {"degree": 3, "scale": 2}),
        "linear": ("svm", svm),
    }
    name, settings = others.get(model, ("svm", svm | {"scale": spread}))
    *samples, training = _patients()
    # One scaling for all, so that a spread means the same in each.
    fitted = fit(Recipe.of(name, "binary", settings, "standard"), training).model
    seen, unseen = (np.mean((fitted.member_scores(s.X)[0] > 0) == s.y) for s in samples)
    return fitted, float(seen), float(unseen)


def answer(model: str, spread: float, cost: float) -> Answer:
    training, held_out, _ = _patients()
    fitted, seen, unseen = _fitted(model, spread, cost)
    sweeps_cost = model not in WITH_SPREAD
    swept, stops, at = ("C", COSTS, cost) if sweeps_cost else ("Spread", SPREADS, spread)
    sweep = [
        _fitted(model, *((spread, stop) if sweeps_cost else (stop, cost)))[1:] for stop in stops
    ]
    in_training, in_held_out = np.array(sweep).T
    scores = fitted.member_scores(grid_over(training))[0]
    guess = max(held_out.y.mean(), 1 - held_out.y.mean())
    if (fitted.member_scores(np.vstack([training.X, held_out.X])) > 0).any():
        verdict = _verdict(seen, unseen, guess, in_held_out.max(), "C" if sweeps_cost else "spread")
    else:
        verdict = "It ignores the data, and calls everyone benign."
    curves = figure(
        [line(stops, in_training, "Training", MUTED), line(stops, in_held_out, "Held out", GOOD)],
        x=log_axis(swept),
        y=axis("Accuracy", tickformat=".0%", range=[0.55, 1.01]),
        height=HEIGHT,
        shapes=[upright(at)],
    )
    picture = surface(training, scores, patients(training))
    return Answer(
        f"It is right for {seen:.1%} of the patients that it learnt from, and for {unseen:.1%} "
        f"of new ones. {verdict}",
        {
            "Training accuracy": Readout.metric("accuracy", seen),
            "Held-out accuracy": Readout.metric("accuracy", unseen),
            "Always benign": Readout.metric("accuracy", guess),
        },
        (View({"The decision surface": picture, "Accuracy at each setting": curves}),),
        f"{len(training)} patients to learn from, {len(held_out)} held out. "
        + credit("breast_cancer"),
    )


def _verdict(seen: float, unseen: float, guess: float, best: float, swept: str) -> str:
    remarks = []
    if seen - unseen >= WIDE:
        remarks.append("It has memorised: the training score flatters it.")
    elif seen - unseen >= CLEAR:
        remarks.append("The training score flatters it a little.")
    if unseen - guess < CLEAR:
        better = "little" if unseen > guess + 1e-9 else "no"
        remarks.append(f"On new patients it is {better} better than always saying benign.")
    elif best - unseen >= CLEAR:
        remarks.append(f"Another {swept} reaches {best:.1%}.")
    return " ".join(remarks) or "The two scores are close, so what it learnt carries over."


LESSON = Lesson(
    1,
    "Spread and kernel",
    "How far should one patient's influence reach?",
    "A kernel model judges a new patient by the earlier ones nearby. The spread says what counts "
    "as nearby. Too small, and patients get islands of their own. Too large, and the boundary "
    "straightens out or vanishes.",
    (
        Control("model", "Model", "Each compares patients through a kernel.", MODELS, "grnn"),
        slider(
            "spread",
            "Spread",
            "In standard deviations of the two findings. An SVM calls it the kernel scale.",
            SPREADS,
            0.05,
            model=WITH_SPREAD,
        ),
        slider(
            "cost",
            "C",
            "The price of a training error: high fits closely, low keeps the boundary simple.",
            COSTS,
            1,
            model=("rbf", "polynomial", "linear"),
        ),
    ),
    "Widen the spread until the held-out score peaks, then on to 20. Could the training score "
    "have told you where to stop?",
    r"\hat y(x)=\frac{\sum_i y_i\,k(x,x_i)}{\sum_i k(x,x_i)}\qquad "
    r"k(x,x_i)=e^{-\lVert x-x_i\rVert^2/2\sigma^2}",
    "The GRNN: a mean of the training outcomes yᵢ = ±1, weighted by similarity k. σ is the spread. "
    "The RBF network and the SVM learn a weight for each k instead.",
    answer,
)
