"""What a model makes of each finding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from wardlight.core.arrays import Floats
from wardlight.core.dataset import Feature
from wardlight.core.discreet import Discreet
from wardlight.core.figures.theme import (
    FAINT,
    MAIN,
    SERIES,
    figure,
    interval_dots,
    label,
    line,
    named_rows,
    shortened,
    upright,
)
from wardlight.core.validation.intervals import Estimate

_ACROSS = 3
_ROW_HEIGHT = 170
_RATIO_TICKS = (0.01, 0.03, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 100)
_FINE_TICKS = (0.33, 0.5, 0.67, 0.8, 1, 1.25, 1.5, 2, 3)


@dataclass(frozen=True, eq=False)
class Curve(Discreet):
    feature: Feature
    values: Floats
    answers: Floats  # values × series
    band: tuple[Floats, Floats] | None = None


def ratio_axis(ratios: Floats) -> dict[str, Any]:
    is_narrow = np.nanmax(np.abs(np.log(ratios))) < np.log(3.5)
    ticks = _FINE_TICKS if is_narrow else _RATIO_TICKS
    return {"type": "log", "tickvals": ticks, "ticktext": [f"{tick:g}" for tick in ticks]}


def ratio_dots(ratios: Mapping[str, Estimate], title: str, are_ratios: bool) -> go.Figure:
    dots = interval_dots("x", list(ratios.values())) | {"y": list(range(len(ratios)))}
    ends = np.array([[each.value, each.low, each.high] for each in ratios.values()])
    return figure(
        [dots | {"hovertemplate": "%{x:.3g}<extra></extra>"}],
        x={"title": {"text": label(title)}} | (ratio_axis(ends) if are_ratios else {}),
        y=named_rows(list(ratios), 44),
        height=70 + 24 * len(ratios),
        shapes=[upright(float(are_ratios), "dot")],
    )


def reliance_bars(shares: Mapping[str, float]) -> go.Figure:
    bars = {"type": "bar", "orientation": "h", "x": list(shares.values()), "marker_color": MAIN}
    return figure(
        [bars | {"y": list(range(len(shares))), "hovertemplate": "%{x:.0%}<extra></extra>"}],
        x={"title": {"text": "Share of the movement in its answers"}, "tickformat": ".0%"},
        y=named_rows(list(shares), 32),
        height=70 + 24 * len(shares),
    )


def effect_plots(curves: Sequence[Curve], axis: dict[str, Any], series: Sequence[str]) -> go.Figure:
    """A small plot for each finding, all on one vertical scale."""
    rows = -(-len(curves) // _ACROSS)
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {}
    for place, curve in enumerate(curves):
        (row, column), number = divmod(place, _ACROSS), str(place + 1) if place else ""
        x = {"title": {"text": label(shortened(curve.feature.label, 30)), "standoff": 4}}
        layout[f"xaxis{number}"] = x | {
            "domain": [column / _ACROSS + 0.015, (column + 1) / _ACROSS - 0.015],
            "anchor": f"y{number}",
            "zeroline": False,
        }
        if levels := curve.feature.levels:
            names = [label(shortened(levels[int(value)], 12)) for value in curve.values]
            ticks = {"tickvals": list(range(len(names))), "range": [-0.5, len(names) - 0.5]}
            layout[f"xaxis{number}"] |= ticks | {"ticktext": names}
        layout[f"yaxis{number}"] = axis | {
            "domain": [1 - (row + 0.64) / rows, 1 - row / rows],
            "anchor": f"x{number}",
            "showticklabels": not column,
            "matches": "y" if place else None,
        }
        where = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        named = {"showlegend": not place and len(series) > 1}
        traces += [named | each | where for each in _traces(curve, series)]
    return figure(traces, height=_ROW_HEIGHT * rows + 20, **layout)


def _traces(curve: Curve, series: Sequence[str]) -> list[dict[str, Any]]:
    is_named = curve.feature.is_categorical
    x = np.arange(len(curve.values)) if is_named else curve.values
    traces = [
        line(x, answers, label(name), SERIES[place % len(SERIES)])
        | {"hovertemplate": "%{y}<extra></extra>" if is_named else "%{x:.4g}: %{y}<extra></extra>"}
        | ({"mode": "markers", "marker": {"size": 8}} if is_named else {})
        for place, (name, answers) in enumerate(zip(series, curve.answers.T, strict=True))
    ]
    if curve.band is None:
        return traces
    (low, high), middle = curve.band, curve.answers[:, 0]
    if is_named:
        reach = {"array": high - middle, "arrayminus": middle - low, "width": 0, "thickness": 1.5}
        return [traces[0] | {"error_y": reach}]
    outline = {"x": np.r_[x, x[::-1]], "y": np.r_[low, high[::-1]], "mode": "none"}
    return [outline | {"fill": "toself", "fillcolor": FAINT, "hoverinfo": "skip"}, *traces]
