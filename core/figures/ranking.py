"""Ranked bars: Relief's weights and a linear model's."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from wardlight.core.arrays import Floats, Ints
from wardlight.core.figures.theme import EVENT, MAIN, MUTED, figure, label, named_rows

BAR_HEIGHT = 20
TALLEST_IN_VIEW = 450
LONGEST_NAME = 28


def relief_bars(
    names: Sequence[str], weights: Floats, kept: Ints, shown: Ints, height: int | None = None
) -> go.Figure:
    """The features `shown`, in that order. Dropped ones are grey and hatched."""
    is_kept = np.isin(shown, kept)
    styles = {
        "Kept": (is_kept, {"color": MAIN}),
        "Dropped": (~is_kept, {"color": MUTED, "pattern": {"shape": "/"}}),
    }
    return _bars([names[i] for i in shown], weights[shown], styles, "Relief weight", height)


def weight_bars(
    weights: Mapping[str, float], most: int = 25, height: int | None = None
) -> go.Figure:
    """The largest weights of a linear model."""
    names = sorted(weights, key=lambda name: -abs(weights[name]))[:most]
    values = np.array([weights[name] for name in names])
    styles = {"Raises": (values > 0, {"color": EVENT}), "Lowers": (values <= 0, {"color": MAIN})}
    return _bars(names, values, styles, "Weight per scaled unit", height)


def _bars(
    names: list[str], values: Floats, styles: dict[str, Any], title: str, height: int | None
) -> go.Figure:
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "x": values[which],
            "y": np.flatnonzero(which),
            "hovertext": [label(names[i]) for i in np.flatnonzero(which)],
            "hovertemplate": "%{hovertext}: %{x:.3~g}<extra></extra>",
            "marker": marker,
        }
        for name, (which, marker) in styles.items()
        if which.any()
    ]
    rows = named_rows(names, LONGEST_NAME) | {"showgrid": False}
    axis: dict[str, Any] = {"title": {"text": title}}
    height = height or 90 + BAR_HEIGHT * len(names)
    if height <= TALLEST_IN_VIEW:
        return figure(traces, x=axis, y=rows, height=height, barmode="overlay")
    # The foot of a tall chart is off the screen, so its scale and legend go at the head.
    axis |= {"side": "top", "showgrid": True}
    legend = {"orientation": "h", "x": 0, "y": 1, "yref": "container", "yanchor": "top"}
    return figure(traces, x=axis, y=rows, height=height, barmode="overlay", legend=legend)
