"""How well each of several classes is found."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from wardlight.core.figures.theme import EVENT, MAIN, figure, interval_dots, named_rows
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import METRICS


def found_by_class(by_class: Mapping[str, Mapping[str, Estimate]], height: int = 240) -> go.Figure:
    """Each class's sensitivity and precision, with their intervals."""
    traces = []
    for name, colour, offset in (("sensitivity", MAIN, -0.15), ("precision", EVENT, 0.15)):
        dots = interval_dots("x", [metrics[name] for metrics in by_class.values()], colour)
        dots["marker"]["symbol"] = "circle" if offset < 0 else "diamond"
        place = {"y": np.arange(len(by_class)) + offset, "hovertemplate": "%{x:.1%}"}
        traces.append(dots | place | {"name": METRICS[name].label})
    return figure(
        traces,
        x={"tickformat": ".0%", "range": [-0.04, 1.04], "zeroline": False, "dtick": 0.5},
        y=named_rows(list(by_class), 14),
        height=height,
    )
