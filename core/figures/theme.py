"""One look for every figure, legible on light and dark and to colour-blind readers."""

import html
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.smooth_calibration import Smooth

# From the Okabe-Ito palette.
EVENT = "#D55E00"
OTHER = "#2B87C2"
MAIN = OTHER
GOOD = "#009E73"
MUTED = "#8A8F98"
FAINT = "rgba(138, 143, 152, 0.25)"
SERIES = (MAIN, EVENT, GOOD, "#CC79A7", "#E69F00", "#56B4E9", "#9A7B4F", MUTED)

CONFIG = {"displaylogo": False, "displayModeBar": False, "showSendToCloud": False}

_AXIS = {"automargin": True, "gridcolor": FAINT, "zerolinecolor": FAINT}
TEMPLATE = {
    "layout": {
        "colorway": SERIES,
        "paper_bgcolor": "rgba(0, 0, 0, 0)",
        "plot_bgcolor": "rgba(0, 0, 0, 0)",
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def label(text: object, wrap: int | None = None) -> str:
    """Users' text for a figure, where Plotly would otherwise render tags, links and templates."""
    lines = textwrap.wrap(str(text), wrap, max_lines=3, placeholder="…") if wrap else [str(text)]
    return "<br>".join(html.escape(part, quote=False).replace("%{", "%&#123;") for part in lines)


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def figure(
    traces: Sequence[dict[str, Any]],
    *,
    x: str | dict[str, Any] = "",
    y: str | dict[str, Any] = "",
    height: int = 300,
    **layout: Any,
) -> go.Figure:
    """A themed figure. `x` and `y` are axis titles, or whole axis settings."""
    defaults = {
        "template": TEMPLATE,
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "dragmode": False,
        "xaxis": {"title": {"text": x}} if isinstance(x, str) else x,
        "yaxis": {"title": {"text": y}} if isinstance(y, str) else y,
    }
    return go.Figure(data=traces, layout=defaults | layout)


def plot(
    traces: Sequence[dict[str, Any]],
    *,
    x: dict[str, Any],
    y: dict[str, Any],
    left: int = 76,
    **layout: Any,
) -> go.Figure:
    """A figure with a legend, whose axes have short numbers and so need no measuring.

    To measure its margins, Plotly draws a figure three times.
    """
    fixed, margin = {"automargin": False}, {"l": left, "r": 18, "t": 38, "b": 60}
    return figure(traces, x=x | fixed, y=y | fixed, margin=margin, **layout)


def line(x: Any, y: Any, name: str, colour: str = MAIN, dash: str = "solid") -> dict[str, Any]:
    style = {"color": colour, "dash": dash, "width": 2.5 if dash == "solid" else 1.5}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": name, "line": style}


def band(x: Any, low: Any, high: Any, name: str) -> dict[str, Any]:
    outline = line(np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]]), name)
    shaded = {"fill": "toself", "fillcolor": "rgba(43, 135, 194, 0.2)", "line": {"width": 0}}
    return outline | shaded | {"hoverinfo": "skip"}


def smooth_curve(smooth: Smooth | None) -> list[dict[str, Any]]:
    """The curve on its band, if there is one."""
    if smooth is None:
        return []
    shade = band(smooth.predicted, smooth.low, smooth.high, "95% band") | {"showlegend": False}
    return [shade, line(smooth.predicted, smooth.observed, "Smooth, with 95% band")]


def upright(at: float, dash: str = "dash") -> dict[str, Any]:
    """A shape that marks a place on the x axis."""
    ends = {"x0": at, "x1": at, "y0": 0, "y1": 1, "yref": "paper"}
    return ends | {"type": "line", "line": {"color": MUTED, "dash": dash, "width": 2}}


def named_rows(names: Sequence[str], longest: int) -> dict[str, Any]:
    """A y axis with the first name at the top, at 0."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [label(shortened(name, longest)) for name in names],
        "range": [len(names) - 0.5, -0.5],
        "zeroline": False,
    }


def interval_dots(axis: str, estimates: Sequence[Estimate], colour: str = MAIN) -> dict[str, Any]:
    """Each estimate as a dot on its interval, along `axis`. The caller adds the other axis."""
    reach = {
        "array": [each.high - each.value for each in estimates],
        "arrayminus": [each.value - each.low for each in estimates],
    }
    return {
        "type": "scatter",
        "mode": "markers",
        "marker": {"color": colour, "size": 8},
        axis: [each.value for each in estimates],
        f"error_{axis}": reach | {"color": colour, "width": 0, "thickness": 1.5},
    }
