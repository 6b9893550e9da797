"""Traces and axes that several lessons draw."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from wardlight.core.arrays import Floats
from wardlight.core.dataset import Dataset
from wardlight.core.figures.theme import EVENT, MUTED, OTHER, figure, label
from wardlight.lessons.parts.lesson import HEIGHT

Trace = dict[str, Any]

GRID = 70
_SHADES = [[0, "rgba(43,135,194,0.4)"], [0.5, "rgba(138,143,152,0)"], [1, "rgba(213,94,0,0.4)"]]


def axis(title: str, **settings: Any) -> dict[str, Any]:
    """In larger type than on other pages, for the back of the room."""
    return {"title": {"text": title, "font": {"size": 15}}, "tickfont": {"size": 13}, **settings}


def log_axis(title: str, **settings: Any) -> dict[str, Any]:
    return axis(title, type="log", dtick=1, exponentformat="none") | settings


def dots(x: Any, y: Any, name: str, colour: Any, size: Any = 8, **marker: Any) -> Trace:
    style = {"color": colour, "size": size, **marker}
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": name, "marker": style}


def bars(names: Sequence[str], lengths: Any, name: str, colour: str) -> Trace:
    trace = {"type": "bar", "orientation": "h", "y": list(names), "x": lengths, "name": name}
    return trace | {"marker": {"color": colour}}


def columns_of(names: Sequence[str], heights: Any, name: str, colour: str, spec: str) -> Trace:
    """Upright bars, each under its value."""
    trace = {"type": "bar", "x": list(names), "y": heights, "name": name, "cliponaxis": False}
    values = {"text": [format(height, spec) for height in heights], "textposition": "outside"}
    return trace | values | {"marker": {"color": colour}, "textfont": {"size": 15}}


def patients(sample: Dataset, sizes: Floats | None = None) -> list[Trace]:
    """Each patient by the first two features. Shape tells the outcome as well as colour does."""
    outcome = sample.outcome
    sides = ((1, outcome.event_label, EVENT, "diamond"), (0, outcome.other_label, OTHER, "circle"))
    return [
        dots(
            sample.X[sample.y == y, 0],
            sample.X[sample.y == y, 1],
            label(name),
            colour,
            8 if sizes is None else sizes[sample.y == y],
            symbol=symbol,
            opacity=0.9,
            line={"width": 0},
        )
        for y, name, colour, symbol in sides
    ]


def grid_over(sample: Dataset) -> Floats:
    """Points that cover two features, row after row."""
    low, high = sample.X.min(axis=0), sample.X.max(axis=0)
    across, up = np.linspace(low - 0.05 * (high - low), high + 0.05 * (high - low), GRID).T
    return np.column_stack([np.tile(across, GRID), np.repeat(up, GRID)])


def surface(sample: Dataset, scores: Floats, above: Sequence[Trace]) -> go.Figure:
    """The scores of `grid_over(sample)`, shaded from −1 to 1, and the boundary at zero."""
    grid = grid_over(sample)
    across, up = grid[:GRID, 0], grid[::GRID, 1]
    z = np.clip(scores, -1, 1).reshape(GRID, GRID).astype(np.float32)
    field = {"x": across, "y": up, "z": z, "showscale": False, "hoverinfo": "skip"}
    shading = {"type": "heatmap", "colorscale": _SHADES, "zmin": -1, "zmax": 1, "zsmooth": "fast"}
    boundary = {
        "type": "contour",
        "contours": {"start": 0, "end": 0, "size": 1, "coloring": "none"},
        "line": {"color": MUTED, "width": 2},
        "showlegend": False,
    }
    x, y = (
        axis(label(feature.name.capitalize()), range=span[[0, -1]], showgrid=False)
        for feature, span in zip(sample.features, (across, up), strict=True)
    )
    return figure([field | shading, field | boundary, *above], x=x, y=y, height=HEIGHT)
