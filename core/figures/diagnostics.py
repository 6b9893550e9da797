"""How training went."""

import numpy as np
import plotly.graph_objects as go

from wardlight.core.figures.theme import figure, line
from wardlight.core.models.diagnostics import TrainingDiagnostics

MOST_POINTS = 300


def training_curve(inside: TrainingDiagnostics, name: str, height: int = 240) -> go.Figure:
    values = np.array(inside.curves[name])
    steps = np.unique(np.linspace(0, len(values) - 1, MOST_POINTS).astype(int))
    trace = line(steps + 1, values[steps], name)
    if len(values) < 30:
        trace["mode"] = "lines+markers"
    spans_decades = values.min() > 0 and values.max() > 100 * values.min()
    axis = {"title": {"text": name}, "type": "log" if spans_decades else "linear"}
    return figure([trace], x=inside.step_name, y=axis, height=height)
