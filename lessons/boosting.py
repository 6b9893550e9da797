"""The ensembles' own rounds, replayed, with some training labels made wrong."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import plotly.graph_objects as go

from wardlight.core.arrays import Bools, Floats
from wardlight.core.dataset import Dataset
from wardlight.core.figures.theme import GOOD, MUTED, SERIES, figure, line, upright
from wardlight.core.models.catalogue import CATALOGUE, presets_for, resolve
from wardlight.core.models.trees.bag import Bag
from wardlight.core.models.trees.booster import Booster
from wardlight.core.models.trees.entry import METHODS
from wardlight.core.models.trees.rounds import Round
from wardlight.core.phrases import counted
from wardlight.lessons.parts.cohorts import credit, example, named, split
from wardlight.lessons.parts.drawing import axis, dots, grid_over, log_axis, patients, surface
from wardlight.lessons.parts.lesson import HEIGHT, Answer, Control, Lesson, Readout, View, slider

ROUNDS = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100)
NAMES = {key: method.__name__ for key, method in METHODS.items()}
WRONG = "#C2399B"
SPLITS = 3
# RobustBoost may give up on this many more than are mislabelled, as the two outcomes overlap.
OVERLAP = 0.02
# A vote this close to even shows as no colour at all, and decides nothing.
EVEN = 1e-4


@dataclass(frozen=True, eq=False)
class _Replay:
    rounds: list[Round]
    held_out: dict[int, Floats]  # margins, at each of ROUNDS

    def after(self, trees: int) -> Round:
        return self.rounds[:trees][-1]

    def error(self, trees: int) -> float:
        """An undecided patient counts as half an error, as if a coin were tossed."""
        return float(np.mean(1 - np.sign(self.held_out[trees])) / 2)


def _votes(step: Round, X: Floats) -> Floats:
    votes = step.votes(X)
    return np.where(np.abs(votes) < EVEN, 0, votes)


def _margins(step: Round, sample: Dataset) -> Floats:
    return (2 * sample.y - 1) * _votes(step, sample.X)


@cache
def _patients(mislabelled: float) -> tuple[Dataset, Dataset, Bools]:
    sample = named(example("breast_cancer").sample, "worst radius", "worst concave points")
    training, held_out = split(sample, 150, seed=0)
    wrong = np.random.default_rng(0).permutation(len(training)) < mislabelled * len(training)
    return replace(training, y=np.where(wrong, 1 - training.y, training.y)), held_out, wrong


@cache
def _replay(method: str, mislabelled: float) -> _Replay:
    training, held_out, _ = _patients(mislabelled)
    presets = {preset.settings["method"]: preset for preset in presets_for("ensemble", "binary")}
    settings = {**presets[method].settings, "splits": SPLITS}
    if method == "robustboost":
        settings |= {"error_goal": mislabelled + OVERLAP, "margin_goal": 1.0}
    (member,) = CATALOGUE["ensemble"].build(resolve("ensemble", settings, "binary"), "binary", 0)
    assert isinstance(member.estimator, Booster | Bag)
    replay = _Replay(list(member.estimator.rounds(training.X, 2 * training.y - 1)), {})
    for trees in ROUNDS:
        replay.held_out[trees] = _margins(replay.after(trees), held_out)
    return replay


def answer(method: str, trees: int, mislabelled: float) -> Answer:
    training, held_out, wrong = _patients(mislabelled)
    compared = {key: _replay(key, mislabelled) for key in ("adaboost", "robustboost", method)}
    now = compared[method].after(trees)
    margins = _margins(now, training)
    weight, believed = float(now.weights[wrong].sum()), int((margins[wrong] > 0).sum())

    grown = len(now.trees)
    belief = f" believes {believed} of the {wrong.sum()} wrong labels, and" if wrong.any() else ""
    sentence = (
        f"After {counted(grown, 'tree')}{', where it stopped' if grown < trees else ''}, "
        f"{NAMES[method]}{belief} {_on_new_patients(compared[method], trees)}"
    )
    readouts = {
        f"{NAMES[key]} error": Readout.of(
            replay.error(trees), ".1%", "On held-out patients. One who is undecided counts as half."
        )
        for key, replay in compared.items()
    }
    readouts["Weight on wrong labels"] = Readout.of(
        weight, ".0%", "Their share of the weight that the newest tree was grown on."
    )
    readouts["Wrong labels believed"] = Readout.of(
        believed, "d", "Mislabelled patients whom the ensemble puts on their label's side."
    )

    sizes = np.clip(7 * np.sqrt(now.weights * len(training)), 3, 30)
    x, y = training.X[wrong].T
    rings = dots(
        x,
        y,
        "Mislabelled",
        WRONG,
        sizes[wrong] + 9,
        symbol="circle-open",
        line_width=2.5,
    )
    scores = _votes(now, grid_over(training))
    shades = scores / (np.abs(scores).max() or 1)
    errors = figure(
        [
            line(ROUNDS, [replay.error(stop) for stop in ROUNDS], NAMES[key], colour)
            for (key, replay), colour in zip(
                compared.items(), (SERIES[4], GOOD, MUTED), strict=False
            )
        ],
        x=log_axis("Trees"),
        y=axis("", tickformat=".0%", rangemode="tozero"),
        height=HEIGHT,
        shapes=[upright(trees)],
    )
    figures = {
        "Larger patients weigh more": surface(
            training, shades, [*patients(training, sizes), rings]
        ),
        "Training margins": _histogram(margins, wrong),
        "Held-out error": errors,
    }
    return Answer(
        sentence,
        readouts,
        (View(figures, widths=(1.7, 1, 1)),),
        f"{len(training)} patients to learn from, and {len(held_out)} held out with true labels. "
        + credit("breast_cancer"),
    )


def _on_new_patients(replay: _Replay, trees: int) -> str:
    margins, error = replay.held_out[trees], f"{replay.error(trees):.1%}"
    if margins.all():
        return f"errs on {error} of new patients."
    return (
        f"gets {(margins < 0).sum()} of {len(margins)} new patients wrong. For another "
        f"{(margins == 0).sum()} the votes cancel; tossing a coin there, it errs on {error}."
    )


def _histogram(margins: Floats, wrong: Bools) -> go.Figure:
    # Away from zero, so that the bar at zero holds only the undecided.
    tenths = np.sign(margins) * np.ceil(np.abs(10 * margins).round(6)) / 10
    bins = {"start": -1.05, "end": 1.05, "size": 0.1}
    traces = [
        {
            "type": "histogram",
            "x": tenths[rows],
            "xbins": bins,
            "name": name,
            "marker_color": colour,
        }
        for rows, name, colour in ((wrong, "Mislabelled", WRONG), (~wrong, "Others", MUTED))
    ]
    x = axis("Below 0: against its label", range=[-1.1, 1.1])
    return figure(traces, x=x, height=HEIGHT, barmode="stack", bargap=0.1, shapes=[upright(0)])


LESSON = Lesson(
    2,
    "Boosting, round by round",
    "What does boosting do with a patient whom it keeps getting wrong?",
    "Each new tree attends to the patients still wrong. AdaBoost never gives up on one, even if "
    "the label is a mistake. RobustBoost is told how many it may give up on.",
    (
        Control("method", "Ensemble", "Bag draws patients at random instead.", NAMES, "adaboost"),
        slider("trees", "Round", f"Trees so far, each of {SPLITS} splits.", ROUNDS, 100),
        slider(
            "mislabelled",
            "Mislabelled",
            f"The share of training labels turned round. RobustBoost's error goal is this plus "
            f"{OVERLAP:.0%}.",
            (0.0, 0.05, 0.1, 0.15, 0.2),
            0.1,
            ".0%",
        ),
    ),
    "Step up from round 1 and watch the ringed patients swell. Then choose RobustBoost.",
    r"w_i\leftarrow w_i\,e^{-\alpha\,y_i h(x_i)}\qquad "
    r"\alpha=\tfrac12\ln\frac{1-\varepsilon}{\varepsilon}",
    "AdaBoost: h is the new tree's vote, ε its weighted error and α its say. A patient's margin is "
    "yᵢ Σαh(xᵢ) / Σα. RobustBoost's weights fall again once a margin is far below zero.",
    answer,
)
