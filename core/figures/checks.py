"""Figures for the checks. Only `refit_scatter` holds single patients, and no report uses it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from wardlight.core.arrays import Floats, Ints
from wardlight.core.figures.theme import (
    EVENT,
    MAIN,
    MUTED,
    band,
    figure,
    interval_dots,
    label,
    line,
    named_rows,
    smooth_curve,
)
from wardlight.core.intake.rare import FEWEST_PATIENTS
from wardlight.core.validation.checks.learning_curve import LearningCurve
from wardlight.core.validation.checks.relief_stability import ReliefStability
from wardlight.core.validation.checks.stability import Stability
from wardlight.core.validation.intervals import Estimate, mean_over_patients
from wardlight.core.validation.metrics import METRICS
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.smooth_calibration import smooth_amounts

ROW_HEIGHT = 22
LONGEST_NAME = 32
MOST_DOTS = 3_000


def learning_plot(curve: LearningCurve) -> go.Figure:
    sizes = [point.patients for point in curve.points]
    held_out = [point.held_out for point in curve.points]
    traces = [
        band(sizes, [e.low for e in held_out], [e.high for e in held_out], "95% interval"),
        line(sizes, [e.value for e in held_out], "Held-out patients") | {"mode": "lines+markers"},
        line(sizes, [point.training for point in curve.points], "Its own patients", EVENT, "dash"),
    ]
    return figure(traces, x="Patients learnt from", y=METRICS[curve.metric].label)


def interval_plot(
    names: Sequence[str], estimates: Sequence[Estimate], title: str, mark: float, spec: str = ""
) -> go.Figure:
    """A dot and an interval for each name, and a dashed line at `mark`."""
    dots = interval_dots("x", estimates) | {
        "y": list(range(len(names))),
        "hovertext": [label(name) for name in names],
        "hovertemplate": "%{hovertext}: %{x}<extra></extra>",
    }
    marked = line([mark, mark], [-0.5, len(names) - 0.5], "", MUTED, "dash") | {"hoverinfo": "skip"}
    axis = {"title": {"text": title}, "tickformat": spec, "zeroline": False}
    return _by_name([marked, dots], names, axis, showlegend=False)


def weights_against_luck(checked: ReliefStability, shown: Ints) -> go.Figure:
    def marks(name: str, rows: Ints, values: Floats, **marker: Any) -> dict[str, Any]:
        points = {"type": "scatter", "mode": "markers", "x": values[shown][rows], "y": rows}
        return points | {"name": name, "marker": {"size": 9} | marker}

    beats, every = checked.beats_luck[shown], np.arange(len(shown))
    traces = [
        marks("Beats luck", every[beats], checked.weights, color=MAIN),
        marks("Could be luck", every[~beats], checked.weights, color=MUTED, symbol="circle-open"),
        marks("Limit of luck", every, checked.luck_limits, color=EVENT, symbol="line-ns-open"),
    ]
    return _by_name(traces, [checked.names[index] for index in shown], "Relief weight")


def stability_plot(checked: Stability) -> go.Figure:
    return _stability_figure(checked, [])


def refit_scatter(checked: Stability) -> go.Figure:
    """The same, over a dot for each refit of each patient, or for a random share of them."""
    drawn = np.random.default_rng(0).permutation(checked.refits.size)[:MOST_DOTS]
    refit, row = np.unravel_index(drawn, checked.refits.shape)
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": checked.original[row],
        "y": checked.refits[refit, row],
        "name": "One refit of one patient",
        "marker": {"color": MUTED, "size": 3, "opacity": 0.35},
        "hoverinfo": "skip",
    }
    return _stability_figure(checked, [dots])


def amount_calibration(predictions: Predictions) -> go.Figure:
    """The mean outcome in up to ten equal groups, by their prediction."""
    count = int(np.clip(predictions.patient_count // FEWEST_PATIENTS, 1, 10))
    groups = [
        predictions.take(rows) for rows in np.array_split(predictions.predicted.argsort(), count)
    ]
    means = [float(group.predicted.mean()) for group in groups]
    observed = interval_dots("y", [mean_over_patients(group, group.y) for group in groups])
    ends = [means[0], means[-1]]
    return figure(
        [
            *smooth_curve(smooth_amounts(predictions)),
            observed | {"x": means, "name": "Groups"},
            line(ends, ends, "Perfect", MUTED, "dot"),
        ],
        x="Predicted",
        y=f"Mean {label(predictions.outcome.name)}",
    )


def _stability_figure(checked: Stability, beneath: list[dict[str, Any]]) -> go.Figure:
    original, low, middle, high = checked.bands().T
    traces = [
        *beneath,
        band(original, low, high, "95% of a patient's refits"),
        line(original, middle, "Median refit"),
        line(original[[0, -1]], original[[0, -1]], "No change", EVENT, "dot"),
    ]
    scale = checked.outcome.type.scale
    subject, spec = scale.noun.title(), scale.tick_format
    return figure(
        traces,
        x={"title": {"text": f"{subject} from the model"}, "tickformat": spec},
        y={"title": {"text": f"{subject} from a refit"}, "tickformat": spec},
        height=340,
    )


def _by_name(
    traces: list[dict[str, Any]], names: Sequence[str], x: str | dict[str, Any], **layout: Any
) -> go.Figure:
    rows = named_rows(names, LONGEST_NAME)
    return figure(traces, x=x, y=rows, height=100 + ROW_HEIGHT * len(names), **layout)
