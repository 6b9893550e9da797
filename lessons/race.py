"""The optimisers' own steps: three over a loss surface, and three on a small network."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.figures.theme import FAINT, MUTED, SERIES, line
from wardlight.core.models.network.loss import NetworkLoss, layers, nguyen_widrow
from wardlight.core.models.network.predictor import NetworkPredictor
from wardlight.core.models.optimisers import conjugate, first_order, marquardt
from wardlight.core.models.optimisers.steps import Step, Steps, follow
from wardlight.lessons.parts.animation import animated_figure
from wardlight.lessons.parts.cohorts import credit, example, named
from wardlight.lessons.parts.drawing import Trace, axis, dots, log_axis
from wardlight.lessons.parts.lesson import Answer, Control, Lesson, Readout, View, slider

STEPS = 40
COLOURS = SERIES[:3]
START = np.array([-1.0, 1.7])
# A loss this close to the least counts as having arrived.
ARRIVED = 1e-3
LEFT, RIGHT = [0, 0.55], [0.6, 1]
ON_THE_RIGHT = {"xaxis": "x2", "yaxis": "y2"}
NOISE = 0.25


def answer(race: str, rate: float, units: int) -> Answer:
    return _over_a_surface(rate) if race == "surface" else _on_a_network(units)


def _path(steps: Steps) -> list[Step]:
    """An optimiser that stops early stays where it stopped."""
    path: list[Step] = []
    follow(steps, STEPS, path.append)
    return path + path[-1:] * (STEPS + 1 - len(path))


def _runners(**where: str) -> Trace:
    return dots([], [], "", COLOURS, 15) | {"showlegend": False, **where}


def _curves(errors: Mapping[str, Floats]) -> list[Trace]:
    return [
        line(np.arange(STEPS + 1), error, name, colour) | ON_THE_RIGHT
        for (name, error), colour in zip(errors.items(), COLOURS, strict=True)
    ]


def _on_curves(errors: Mapping[str, Floats], step: int) -> Trace:
    return {"x": [step] * len(errors), "y": [float(error[step]) for error in errors.values()]}


def _right_axes(x: str, y: str, decades: Sequence[float]) -> dict[str, Trace]:
    return {
        "xaxis2": axis(x, domain=RIGHT, anchor="y2", range=[-1, STEPS + 2]),
        "yaxis2": log_axis(y, anchor="x2", side="right", range=list(decades)),
    }


@cache
def _over_a_surface(rate: float) -> Answer:
    sample = named(example("diabetes").sample, "total cholesterol", "LDL")
    X, y = ((values - values.mean(0)) / values.std(0) for values in (sample.X, sample.y))
    hessian = 2 * X.T @ X / len(y)

    def objective(weights: Floats) -> tuple[float, Floats]:
        errors = X @ weights - y
        return float(np.mean(errors**2)), 2 * errors @ X / len(y)

    paths = {
        "Gradient descent": _path(first_order.gradient_descent(objective, START, rate)),
        "Adam": _path(first_order.adam(objective, START, rate)),
        "Conjugate gradient": _path(conjugate.conjugate_gradient(objective, hessian.dot, START)),
    }
    least = min(path[-1].loss for path in paths.values())
    excess = {
        name: np.clip([step.loss - least for step in path], 1e-6, 1e3)
        for name, path in paths.items()
    }
    # Far-flung steps are drawn just off the picture.
    places = np.clip([[step.weights for step in path] for path in paths.values()], -50, 50)
    trails = [
        line(trail[:, 0], trail[:, 1], name, colour) | {"showlegend": False, "opacity": 0.75}
        for name, trail, colour in zip(paths, places, COLOURS, strict=True)
    ]
    picture = animated_figure(
        [_valley(hessian, places[-1, -1]), *trails, *_curves(excess)],
        [_runners(), _runners(**ON_THE_RIGHT)],
        [
            [{"x": now[:, 0].tolist(), "y": now[:, 1].tolist()}, _on_curves(excess, step)]
            for step, now in enumerate(places.swapaxes(0, 1))
        ],
        "Step",
        x=axis("Weight of total cholesterol", domain=LEFT, range=[-1.6, 1.2], showgrid=False),
        y=axis("Weight of LDL", range=[-1, 2], showgrid=False),
        **_right_axes("Step", "Loss above the least", (-6.3, 1.5)),
    )
    readouts = {name: _arrival(errors) for name, errors in excess.items()}
    limit = 2 / np.linalg.eigvalsh(hessian)[-1]
    descent = "overshoots further each time" if rate > limit else "zigzags across the valley"
    if rate <= limit / 2:
        descent = "follows the slope"
    return Answer(
        f"Conjugate gradient reaches the bottom in {readouts['Conjugate gradient'].text}. At this "
        f"rate gradient descent {descent}. It diverges above {limit:.2f}.",
        readouts,
        (View({"The same start, and the same loss": picture}),),
        "Progression from two correlated findings, all standardised. " + credit("diabetes"),
    )


def _valley(hessian: Floats, bottom: Floats) -> Trace:
    """Rings of equal loss, as one line. Plotly's own contours vanish while a film plays."""
    curvatures, directions = np.linalg.eigh(hessian)
    angles = np.append(np.linspace(0, 2 * np.pi, 120), np.nan)
    ring = (np.column_stack([np.cos(angles), np.sin(angles)]) / np.sqrt(curvatures)) @ directions.T
    x, y = np.vstack([bottom + size * ring for size in np.arange(0.1, 3, 0.25)]).T
    return line(x, y, "", FAINT) | {"showlegend": False, "hoverinfo": "skip"}


def _arrival(excess: Floats) -> Readout:
    help = f"The step from which its loss stays within {ARRIVED} of the least."
    if excess[-1] > excess[0]:
        return Readout(np.inf, "diverges", help)
    steps = int(np.flatnonzero(excess > ARRIVED)[-1]) + 1
    return Readout(steps, f"{steps} steps" if steps <= STEPS else f"over {STEPS} steps", help)


@cache
def _on_a_network(units: int) -> Answer:
    random = np.random.default_rng(0)
    dose, between = np.linspace(-1, 1, 30), np.linspace(-1, 1, 90)
    response = 0.7 * np.sin(3 * dose) + random.normal(0, NOISE, len(dose))
    truth = 0.7 * np.sin(3 * between)
    loss = NetworkLoss(np.column_stack([dose, np.ones(len(dose))]), response, units)
    start = nguyen_widrow(1, units, random)
    paths = {
        "Levenberg-Marquardt": _path(marquardt.levenberg_marquardt(loss, start)),
        "Scaled conjugate gradient": _path(
            conjugate.scaled_conjugate_gradient(loss.mean_and_gradient, start)
        ),
        "Bayesian regularisation": _path(marquardt.bayesian_regularisation(loss, start)),
    }

    def curve(step: Step) -> Floats:
        hidden, output, bias = layers(step.weights, units)
        network = NetworkPredictor(hidden[:, :-1].copy(), hidden[:, -1].copy(), output, bias)
        return network.decision_function(between[:, None])

    curves = np.array([[curve(step) for step in path] for path in paths.values()])
    errors = {name: np.array([step.loss for step in path]) for name, path in paths.items()}
    missed = dict(zip(paths, np.mean((curves[:, -1] - truth) ** 2, axis=1).tolist(), strict=True))
    fits = [
        line(between, [], name, colour) | {"showlegend": False}
        for name, colour in zip(paths, COLOURS, strict=True)
    ]
    still = [dots(dose, response, "Patients", MUTED), line(between, truth, "Truth", MUTED, "dot")]
    picture = animated_figure(
        [*still, *_curves(errors)],
        [*fits, _runners(**ON_THE_RIGHT)],
        [
            [*({"y": fit} for fit in now), _on_curves(errors, step)]
            for step, now in enumerate(curves.astype(np.float32).swapaxes(0, 1))
        ],
        "Epoch",
        x=axis("Dose", domain=LEFT, range=[-1.05, 1.05]),
        y=axis("Response", range=[-1.5, 1.5]),
        **_right_axes("Epoch", "Training error", (-2.6, -0.3)),
    )
    gamma = paths["Bayesian regularisation"][-1].details["gamma"]
    closest = min(errors, key=lambda name: errors[name][-1])
    truest = min(missed, key=missed.__getitem__)
    return Answer(
        f"{closest} fits the patients most closely, and {'also' if truest == closest else truest} "
        f"ends nearest the truth. Bayesian regularisation in effect uses {gamma:.0f} of its "
        f"{len(start)} weights.",
        {
            f"{name}: true error": Readout.of(
                miss, ".4f", "Mean squared distance from the true curve."
            )
            for name, miss in missed.items()
        },
        (View({"The same network, from the same starting weights": picture}),),
        f"{len(dose)} simulated patients: a known curve, plus noise.",
    )


LESSON = Lesson(
    3,
    "The optimiser race",
    "Which way down is quickest, and is quickest best?",
    "Training is a walk downhill on the error. Gradient descent and Adam need a step size. The "
    "others work theirs out from how the ground curves. Press Play under the picture.",
    (
        Control(
            "race",
            "Race",
            "Two weights can be drawn as a map. A network has too many, so its curve is drawn.",
            {"surface": "Over a loss surface", "network": "On a neural network"},
            "surface",
        ),
        slider(
            "rate",
            "Learning rate",
            "The size of each step, for gradient descent and Adam.",
            (0.01, 0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.55, 0.7, 1),
            0.5,
            race=("surface",),
        ),
        slider(
            "units",
            "Hidden units",
            "Each gives the network three more weights.",
            (1, 2, 3, 5, 10, 15, 20),
            10,
            race=("network",),
        ),
    ),
    "Raise the rate by one notch. Then race on the network: who wins, and who is right?",
    r"\begin{aligned}\text{descent: }&w\leftarrow w-\gamma\,g\\"
    r"\text{Adam: }&w\leftarrow w-\gamma\,\hat m/(\sqrt{\hat v}+\epsilon)\\"
    r"\text{LM: }&w\leftarrow w-(J^\top J+\mu I)^{-1}J^\top e\end{aligned}",
    "g is the gradient and γ the rate; m and v are running means of g and g². J holds the slopes "
    "of the errors e. Bayesian regularisation takes LM steps on β‖e‖² + α‖w‖², and learns α and β.",
    answer,
)
