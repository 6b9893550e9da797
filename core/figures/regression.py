"""The UPDRS paper's figures for a continuous outcome, drawn from counts and not from patients."""

import numpy as np
import plotly.graph_objects as go

from wardlight.core.figures.theme import MAIN, MUTED, figure, label, line
from wardlight.core.validation.predictions import Predictions

GRID_CELLS = 40


def predicted_against_true(predictions: Predictions, height: int = 300) -> go.Figure:
    """A dot for each occupied cell of a grid, larger where more rows fall in it."""
    span = np.histogram_bin_edges([predictions.y, predictions.predicted], GRID_CELLS)
    counts, _, _ = np.histogram2d(predictions.y, predictions.predicted, [span, span])
    centres = (span[1:] + span[:-1]) / 2
    across, up = np.nonzero(counts)
    rows = counts[across, up]
    sizes = 4 + 6 * np.sqrt(rows / rows.max())
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": centres[across],
        "y": centres[up],
        "customdata": rows,
        "hovertemplate": "%{customdata:,} near %{x:.3~g}, %{y:.3~g}<extra></extra>",
        "marker": {"color": MAIN, "opacity": 0.7, "size": sizes, "line": {"width": 0}},
    }
    return figure(
        [dots, line(span[[0, -1]], span[[0, -1]], "Perfect", MUTED, "dot")],
        x=f"True {label(predictions.outcome.name)}",
        y="Predicted",
        height=height,
        showlegend=False,
    )


def error_histogram(predictions: Predictions, height: int = 300) -> go.Figure:
    counts, edges = np.histogram(predictions.predicted - predictions.y, GRID_CELLS)
    bars = {
        "type": "bar",
        "x": (edges[1:] + edges[:-1]) / 2,
        "y": counts / predictions.repeat_count,
        "marker": {"color": MAIN},
    }
    return figure([bars], x="Predicted minus true", y="Rows", height=height, bargap=0.05)
