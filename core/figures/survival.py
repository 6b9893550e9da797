"""Risk over time. Curves are drawn on a grid, so none shows when any one patient's event was."""

import numpy as np
import plotly.graph_objects as go

from wardlight.core.figures.theme import (
    EVENT,
    MUTED,
    OTHER,
    figure,
    label,
    line,
    named_rows,
)
from wardlight.core.follow_up import Horizon
from wardlight.core.intake.rare import FEWEST_PATIENTS
from wardlight.core.triage.bands import HIGH, LOW, MEDIUM, NAMES, Bands
from wardlight.core.validation.predictions import Predictions

_STEPS = 60
# Dashes as well, so that nothing rests on colour.
_STYLES = {HIGH: (EVENT, "solid"), MEDIUM: (MUTED, "dash"), LOW: (OTHER, "dot")}
_ROW_HEIGHT = 14


def curves_by_band(
    predictions: Predictions, bands: Bands, horizon: Horizon, height: int = 300
) -> go.Figure:
    """Each band's share with the event as time goes on, above the numbers still at risk."""
    follow_up, of_row = predictions.follow_up, bands.assign(predictions.predicted)
    assert follow_up is not None
    # Patients are counted at round times: 28 days is cut into weeks, and not into thirds.
    parts = next((count for count in (3, 4) if horizon.time % count == 0), 2)
    grid, marks = (np.linspace(0, horizon.time, count + 1) for count in (_STEPS, parts))
    traces, names = [], list[str]()
    for band, (colour, dash) in _STYLES.items():
        rows = of_row == band
        if len(np.unique(predictions.patients[rows])) < FEWEST_PATIENTS:
            continue
        own, name = follow_up.take(rows), NAMES[band]
        # A curve stops where its band's last patient is lost.
        known = grid[own.followed(grid) > 0]
        curve = line(known, own.incidence(known), name, colour, dash)
        curve["line"] |= {"shape": "hv", "width": 2.5}
        curve["hovertemplate"] = "%{y:.1%} by %{x:.4g}"
        counts = [f"{count:,.0f}" for count in own.at_risk(marks) / predictions.repeat_count]
        at_risk = {"type": "scatter", "mode": "text", "x": marks, "y": [len(names)] * len(marks)}
        shown = {"text": counts, "yaxis": "y2", "showlegend": False, "hoverinfo": "skip"}
        traces += [curve, at_risk | shown | {"textfont": {"size": 11}, "cliponaxis": False}]
        names.append(name)
    table = _ROW_HEIGHT * len(names) / max(height - 70, 100)
    across = f"{horizon.unit.capitalize() or horizon.columns[-1]}, with numbers at risk"
    return figure(
        traces,
        x={
            "title": {"text": label(across), "standoff": 4},
            "tickvals": marks,
            "tickformat": ",.6~r",
            "range": [-0.1 * horizon.time, 1.08 * horizon.time],
            "anchor": "y2",
            "showgrid": False,
            "zeroline": False,
        },
        y={"tickformat": ".0%", "rangemode": "tozero", "domain": [table + 0.07, 1]},
        height=height,
        legend={"orientation": "h", "x": -0.15, "y": 1, "yanchor": "bottom", "font": {"size": 11}},
        yaxis2=named_rows(names, 10) | {"domain": [0, table or 0.01], "showgrid": False},
    )
