"""One patient: the risk as 100 figures, the way to it, and what goes with other values."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from wardlight.core.arrays import Floats
from wardlight.core.dataset import Outcome
from wardlight.core.figures.theme import (
    EVENT,
    FAINT,
    MAIN,
    MUTED,
    OTHER,
    figure,
    label,
    line,
    shortened,
)
from wardlight.core.triage import wording
from wardlight.core.triage.explaining.explanation import Explanation
from wardlight.core.triage.saved.saved_model import SavedModel

MOST_BARS = 7
_LONGEST_NAME = 30
# A head and a pair of shoulders inside a unit square, as commands and their points.
_PERSON = (
    ("M", (0.5, 0.9)),
    ("C", (0.73, 0.9), (0.73, 0.56), (0.5, 0.56)),
    ("C", (0.27, 0.56), (0.27, 0.9), (0.5, 0.9)),
    ("M", (0.18, 0.08)),
    ("C", (0.16, 0.66), (0.84, 0.66), (0.82, 0.08)),
    ("L", (0.18, 0.08)),
)


def hundred_figures(risk: float) -> go.Figure:
    """Filled figures have the event. The others are outlines, so colour is not needed."""
    events = round(100 * risk)
    groups = ((range(events), EVENT, EVENT), (range(events, 100), "rgba(0, 0, 0, 0)", MUTED))
    shapes = [
        {
            "type": "path",
            "path": "".join(_person(place % 10, 9 - place // 10) for place in places),
            "fillcolor": fill,
            "line": {"color": edge, "width": 1},
        }
        for places, fill, edge in groups
        if places
    ]
    # Left to widen a range instead, Plotly shrinks the figures a little more at every resize.
    hidden = {"visible": False, "range": [0, 10], "fixedrange": True, "constrain": "domain"}
    return figure([], x=hidden, y=hidden | {"scaleanchor": "x"}, height=250, shapes=shapes)


def waterfall(
    saved: SavedModel, values: Floats, why: Explanation, lowest_first: bool = False
) -> go.Figure:
    outcome, features = saved.outcome, saved.model.features
    names = [
        f"{_short(features[place].name)}: {_short(wording.amount(features[place], values[place]))}"
        for place in why.features[:MOST_BARS]
    ]
    steps = why.contributions[:MOST_BARS].tolist()
    texts = wording.running_sum(outcome, why.typical, steps, why.predicted)
    has_others = len(why.features) > MOST_BARS or why.rest
    if has_others or texts[-2].strip("+0."):
        names.append("All other findings" if has_others else "Rounding")
        steps.append(float(why.contributions[MOST_BARS:].sum()) + why.rest)
    else:
        del texts[-2]
    scale = outcome.type.scale.factor
    places = list(range(len(steps) + 2))
    reached = scale * np.cumsum([0, why.typical, *steps])
    margin = 0.14 * (np.ptp(reached) or 1)
    trace = {
        "type": "waterfall",
        "orientation": "h",
        "measure": ["absolute", *["relative"] * len(steps), "total"],
        "x": [scale * step for step in (why.typical, *steps, 0)],
        "y": places,
        "text": [label(text) for text in texts],
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "increasing": {"marker": {"color": OTHER if lowest_first else EVENT}},
        "decreasing": {"marker": {"color": EVENT if lowest_first else OTHER}},
        "totals": {"marker": {"color": MUTED}},
        "connector": {"line": {"color": FAINT}},
    }
    ticks = ["A typical patient", *map(label, names), "<b>This patient</b>"]
    return figure(
        [trace],
        x=_answer_axis(outcome) | {"range": [reached.min() - margin, reached.max() + margin]},
        y={"tickvals": places, "ticktext": ticks, "autorange": "reversed", "showgrid": False},
        height=310,
    )


def what_if_curve(
    saved: SavedModel, feature: int, tried: Floats, answers: Floats, now: tuple[float, float]
) -> go.Figure:
    """`now` is the patient's own value, NaN if missing, and their answer."""
    described, scale = saved.model.features[feature], saved.outcome.type.scale.factor
    title = described.label
    x: dict[str, Any] = {"title": {"text": label(title)}}
    trace = line(tried, scale * answers, "At other values")
    if described.levels:
        trace = {"type": "bar", "x": tried, "y": trace["y"], "name": trace["name"], "width": 0.5}
        trace["marker"] = {"color": MAIN}
        x |= {"tickvals": tried, "ticktext": [label(_short(each)) for each in described.levels]}
    own = {
        "type": "scatter",
        "mode": "markers",
        "x": [now[0]],
        "y": [scale * now[1]],
        "name": "This patient",
        "marker": {"color": EVENT, "size": 12, "symbol": "diamond"},
    }
    y = _answer_axis(saved.outcome) | {"hoverformat": ".3g"}
    y["rangemode"] = saved.outcome.type.scale.range_mode
    return figure([trace] if np.isnan(now[0]) else [trace, own], x=x, y=y, height=260)


def _answer_axis(outcome: Outcome) -> dict[str, Any]:
    title = {"text": label(outcome.type.answer_title)}
    return {"title": title, "ticksuffix": outcome.type.scale.suffix}


def _person(column: int, row: int) -> str:
    return "".join(
        f"{command}{' '.join(f'{column + x:.2f},{row + y:.2f}' for x, y in points)}"
        for command, *points in _PERSON
    )


def _short(text: str) -> str:
    return shortened(text, _LONGEST_NAME)
