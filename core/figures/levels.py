"""Figures for an outcome of several levels or classes. None holds a point for each patient."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
import plotly.graph_objects as go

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
    shortened,
    upright,
)
from wardlight.core.fitting.chances import cumulative
from wardlight.core.validation.calibration import calibration_groups
from wardlight.core.validation.level_confusion import LevelConfusion
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.smooth_calibration import smooth_risks

RIGHT, UNDER, OVER, _EMPTY = "#B4BDC7", "#F0954F", "#6FB3E0", "#F4F6F8"
_FAINTEST = 0.3  # so that a single mistake still shows its colour


def confusion_by_level(
    confusion: LevelConfusion, height: int = 240, ordered: bool = False
) -> go.Figure:
    """Shaded by the share of each true level. With an order, the two kinds of error differ."""
    counts, count = np.array(confusion.counts), len(confusion.levels)
    true, given = np.indices(counts.shape)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
    shades = np.where(counts > 0, _FAINTEST + (1 - _FAINTEST) * shares, 0)
    parts = [("Right", given == true, OVER), ("Wrong", given != true, UNDER)]
    if ordered:
        parts = [
            ("Right", given == true, RIGHT),
            ("Under-triage", given < true, UNDER),
            ("Over-triage", given > true, OVER),
        ]
    spec = ",.0f" if (counts % 1 == 0).all() else ",.1f"
    texts = np.array([[f"{each:{spec}}" for each in row] for row in counts])
    cells = [
        {
            "type": "heatmap",
            "name": name,
            "z": np.where(within, shades, None).tolist(),  # type: ignore[call-overload]
            "text": np.where(within, texts, "").tolist(),
            "texttemplate": "%{text}",
            "textfont": {"size": 13 if count < 7 else 10, "color": "#14202B"},
            "colorscale": [[0, _EMPTY], [1, colour]],
            "zmin": 0,
            "zmax": 1,
            "xgap": 2,
            "ygap": 2,
            "showscale": False,
            "hoverinfo": "skip",
        }
        for name, within, colour in parts
    ]
    names = [label(shortened(name, 14)) for name in confusion.levels]
    axis = {"tickvals": list(range(count)), "ticktext": names, "showgrid": False, "zeroline": False}
    # The worst level comes first, as the event does in a matrix of two.
    span = [count - 0.5, -0.5]
    across, down = (span, span[::-1]) if ordered else (span[::-1], span)
    return figure(
        cells,
        x=axis | {"title": {"text": "Given", "standoff": 4}, "side": "top", "range": across},
        y=axis | {"title": {"text": "True", "standoff": 4}, "range": down},
        height=height,
    )


def trade_off(predictions: Predictions, cut: float, height: int = 240) -> go.Figure:
    """Under-triage and over-triage at every threshold."""
    thresholds, level = np.arange(1, 50) / 50, predictions.y.astype(np.int64)
    ends = np.ones((len(level), 1))
    reached = np.hstack([ends, cumulative(predictions.predicted), 0 * ends])
    own, next_up = (np.sort(reached[np.arange(len(level)), at]) for at in (level, level + 1))
    under, over = (np.searchsorted(each, thresholds) / len(level) for each in (own, next_up))
    return plot(
        [line(thresholds, under, "Under", EVENT), line(thresholds, 1 - over, "Over", OTHER)],
        x={"title": {"text": "Threshold"}, "tickformat": ".0%", "range": [0, 1]},
        y={"tickformat": ".0%", "rangemode": "tozero"},
        height=height,
        left=46,
        shapes=[upright(cut)],
    )


def calibration_by_split(splits: Mapping[str, Predictions], height: int = 300) -> go.Figure:
    """Groups and a smooth curve for each named event. Bands would hide each other."""
    traces = []
    for (name, predictions), colour in zip(splits.items(), cycle(SERIES)):
        risks, rates = zip(*calibration_groups(predictions), strict=True)
        named = {"name": label(name), "legendgroup": label(name)}
        traces.append(interval_dots("y", rates, colour) | named | {"x": risks})
        if smooth := smooth_risks(predictions):
            curve = line(smooth.predicted, smooth.observed, "", colour)
            traces.append(curve | named | {"showlegend": False})
    axis = {"tickformat": ".0%", "range": [-0.02, 1.02]}
    return plot(
        [*traces, line([0, 1], [0, 1], "Perfect", MUTED, "dot")],
        x=axis | {"title": {"text": "Predicted chance"}},
        y=axis | {"title": {"text": "Observed"}},
        height=height,
    )
