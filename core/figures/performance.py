"""How well risks match a binary outcome. Each figure holds summaries, never a point per patient."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import plotly.graph_objects as go

from wardlight.core.dataset import Outcome
from wardlight.core.figures.theme import (
    EVENT,
    MUTED,
    OTHER,
    SERIES,
    figure,
    interval_dots,
    label,
    line,
    plot,
    smooth_curve,
    upright,
)
from wardlight.core.validation import curves
from wardlight.core.validation.calibration import calibration_groups
from wardlight.core.validation.confusion import Confusion
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.smooth_calibration import smooth_risks

RISK_BINS = np.linspace(0, 1, 26)
RARE = 0.02  # below this event rate, whole percentages pass over the thresholds that matter


def _share_axis(title: str, top: float = 1.0) -> dict[str, Any]:
    return {"title": {"text": title}, "tickformat": ".2~%", "range": [-0.02 * top, 1.02 * top]}


def confusion_matrix(confusion: Confusion, outcome: Outcome, height: int = 240) -> go.Figure:
    counts = np.array([[confusion.tp, confusion.fn], [confusion.fp, confusion.tn]])
    alarms = "false <br>alarm" + ("" if confusion.fp == 1 else "s")
    names = [["found", "missed"], [alarms, "rightly <br>cleared"]]
    spec = ",.0f" if (counts % 1 == 0).all() else ",.1f"
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    cells = {
        "type": "heatmap",
        "z": shares * [[1, -1], [-1, 1]],
        "text": [
            [f"<b>{counts[i, j]:{spec}}</b><br>{names[i][j]}" for j in (0, 1)] for i in (0, 1)
        ],
        "texttemplate": "%{text}",
        "textfont": {"size": 14, "color": "#14202B"},
        "colorscale": [[0, "#F0A36B"], [0.5, "#EEF1F4"], [1, "#7DB9E0"]],
        "zmin": -1,
        "zmax": 1,
        "xgap": 3,
        "ygap": 3,
        "showscale": False,
        "hoverinfo": "skip",
    }
    bare = {"tickvals": [0, 1], "showgrid": False, "zeroline": False}
    rows = [label(name, wrap=14) for name in (outcome.event_label, outcome.other_label)]
    return figure(
        [cells],
        x=bare | {"ticktext": ["Flagged", "Not flagged"], "side": "top", "tickangle": 0},
        y=bare | {"ticktext": rows, "autorange": "reversed"},
        height=height,
    )


def roc_curves(models: Mapping[str, Predictions], height: int = 300) -> go.Figure:
    traces = [
        line(*curves.roc(predictions), label(name), colour)
        for (name, predictions), colour in zip(models.items(), cycle(SERIES))
    ]
    return plot(
        [*traces, line([0, 1], [0, 1], "Chance", MUTED, "dot")],
        x=_share_axis("False alarms (1 − specificity)"),
        y=_share_axis("Sensitivity"),
        height=height,
    )


def precision_recall_curve(predictions: Predictions, height: int = 300) -> go.Figure:
    rate = predictions.mean(predictions.y)
    traces = [
        line(*curves.precision_recall(predictions), "Model"),
        line([0, 1], [rate, rate], "Chance", MUTED, "dot"),
    ]
    return plot(traces, x=_share_axis("Sensitivity"), y=_share_axis("Precision"), height=height)


def calibration_plot(predictions: Predictions, height: int = 300) -> go.Figure:
    risks, rates = zip(*calibration_groups(predictions), strict=True)
    smooth = smooth_risks(predictions)
    ends = (smooth.predicted[-1], smooth.observed.max()) if smooth else ()
    top = min(max(*risks, *ends, *(rate.high for rate in rates)) * 1.1, 1.0)
    groups = interval_dots("y", rates) | {"x": risks, "name": "Groups"}
    return plot(
        [*smooth_curve(smooth), groups, line([0, 1], [0, 1], "Perfect", MUTED, "dot")],
        x=_share_axis("Predicted risk", top),
        y=_share_axis("Observed", top),
        height=height,
    )


def decision_curves(models: Mapping[str, Predictions], height: int = 300) -> go.Figure:
    """The first model's patients set the event rate, and so the line for treating all."""
    first = next(iter(models.values()))
    rate = first.mean(first.y)
    top, thresholds = min(max(6 * rate, 0.3), 1.0), curves.DECISION_THRESHOLDS
    if 0 < rate < RARE:
        top = 0.3 * rate / RARE
        thresholds = top * thresholds
    traces = [
        line(thresholds, curves.net_benefit(predictions, thresholds), label(name), colour)
        for (name, predictions), colour in zip(models.items(), cycle(SERIES))
    ]
    traces += [
        line(thresholds, curves.net_benefit_of_all(rate, thresholds), "Treat all", MUTED, "dash"),
        line([0, 1], [0, 0], "Treat none", MUTED, "dot"),
    ]
    return plot(
        traces,
        x=_share_axis("Threshold", top),
        y={"title": {"text": "Net benefit"}, "range": [-0.2 * rate, 1.1 * rate]},
        height=height,
    )


def risk_distribution(predictions: Predictions, cut: float | None, height: int = 240) -> go.Figure:
    """Each outcome's risks, mirrored, as shares of that outcome so that a rare one shows."""
    outcome = predictions.outcome
    sides = ((1, outcome.event_label, EVENT, 1), (0, outcome.other_label, OTHER, -1))
    traces = []
    for y, name, colour, direction in sides:
        counts, _ = np.histogram(
            predictions.predicted, RISK_BINS, weights=1.0 * predictions.weighted(predictions.y == y)
        )
        shares = counts / max(counts.sum(), 1)
        traces.append(
            {
                "type": "bar",
                "x": (RISK_BINS[1:] + RISK_BINS[:-1]) / 2,
                "y": direction * shares,
                "customdata": shares,
                "hovertemplate": "%{customdata:.1%} at a risk near %{x:.0%}",
                "name": label(name),
                "marker": {"color": colour},
            }
        )
    return plot(
        traces,
        x=_share_axis("Predicted risk"),
        y={"showticklabels": False, "showgrid": False},
        height=height,
        left=14,
        barmode="relative",
        bargap=0.1,
        shapes=[] if cut is None else [upright(cut)],
    )
