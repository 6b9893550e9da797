"""Models side by side, and one model across a hyperparameter."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from wardlight.core.figures.theme import (
    EVENT,
    FAINT,
    GOOD,
    MAIN,
    MUTED,
    figure,
    interval_dots,
    label,
    line,
    named_rows,
)
from wardlight.core.validation.comparison import Comparison, RankedResult
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import METRICS
from wardlight.core.validation.sweep import SweepPoint

ROW_HEIGHT = 18
LONGEST_LABEL = 52
_GAP = 0.035
_MARGIN = {"l": 8, "r": 8, "t": 72, "b": 8}
_GROUPS = {
    "Best": GOOD,
    "Not clearly behind": MAIN,
    "Clearly behind": MUTED,
    "Current practice": EVENT,
}


def _group_of(ranked_result: RankedResult, comparison: Comparison) -> str:
    if ranked_result.is_rival:
        return "Current practice"
    if ranked_result is comparison.best:
        return "Best"
    return "Clearly behind" if ranked_result.is_clearly_behind else "Not clearly behind"


def forest_plot(comparison: Comparison) -> go.Figure:
    """A row for each model: how it ranks, how far off it is, and its paired gap from the best."""
    ranking, error = comparison.ranking, comparison.metric
    kind = comparison.best.evaluation.held_out.outcome.type
    panels = {
        f"{METRICS[name].label} ({METRICS[name].better} is better)": [
            each.evaluation.overall[name] for each in ranking
        ]
        for name in (kind.card_metric, error)
    } | {f"{METRICS[error].label} minus the best's": [each.behind[error] for each in ranking]}
    groups = [_group_of(each, comparison) for each in ranking]
    traces, axes = [], {}
    for panel, (title, estimates) in enumerate(panels.items()):
        suffix = str(panel + 1) if panel else ""
        axes[f"xaxis{suffix}"] = {
            "title": {"text": title, "standoff": 6},
            "domain": [panel / 3 + _GAP, (panel + 1) / 3],
            "anchor": "y",
            "side": "top",
            "showgrid": True,
            "gridcolor": FAINT,
            "zeroline": panel == 2,
            "zerolinecolor": MUTED,
        } | _range_without_outliers(estimates, unbounded=not kind.scale.is_risk)
        for group, colour in _GROUPS.items():
            if rows := [row for row, name in enumerate(groups) if name == group]:
                dots = interval_dots("x", [estimates[row] for row in rows], colour)
                traces.append(
                    dots
                    | {"y": rows, "xaxis": f"x{suffix}", "name": group, "showlegend": not panel}
                    | {"hovertext": [label(ranking[row].label) for row in rows]}
                    | {"hovertemplate": "%{hovertext}: %{x:.4g}<extra></extra>"}
                )
    names = named_rows([each.label for each in ranking], LONGEST_LABEL)
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "top", "itemclick": False}
    legend |= {"xref": "container", "yref": "container"}
    height = 80 + ROW_HEIGHT * len(ranking)
    return figure(traces, y=names, height=height, legend=legend, margin=_MARGIN, **axes)


def sweep_plot(points: Sequence[SweepPoint], setting: str, metric: str, joined: bool) -> go.Figure:
    """`joined` draws lines through the points, which suits a number but not a choice."""
    places, mode = list(range(len(points))), "lines+markers" if joined else "markers"
    held_out = interval_dots("y", [point.evaluation.overall[metric] for point in points], MAIN)
    training = [point.training[metric].value for point in points]
    traces = [
        line(places, None, "Held-out patients") | held_out | {"x": places, "mode": mode},
        line(places, training, "Its own training patients", EVENT, "dash")
        | {"mode": mode, "marker": {"symbol": "diamond", "size": 7}},
    ]
    stops = {"tickvals": places, "ticktext": [label(point.label, wrap=14) for point in points]}
    return figure(
        traces,
        x=stops | {"title": {"text": label(setting)}, "zeroline": False},
        y=METRICS[metric].label,
        height=320,
    )


def _range_without_outliers(estimates: Sequence[Estimate], unbounded: bool) -> dict[str, Any]:
    """One diverged model would squeeze all the others onto a single line."""
    highs = np.array([np.fmax(each.high, each.value) for each in estimates])
    ordinary = highs[highs <= 20 * np.median(highs)]
    if not unbounded or len(ordinary) == len(highs) or not ordinary.any():
        return {}
    low = min(np.fmin(each.low, each.value) for each in estimates)
    margin = 0.05 * (ordinary.max() - low)
    return {"range": [low - margin, ordinary.max() + margin]}
