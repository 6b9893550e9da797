"""The flow of patients, as boxes and arrows."""

import textwrap
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from wardlight.core.figures.theme import MAIN, MUTED, figure, label

Stage = tuple[str, Sequence[str]]  # a box, and what was left out on the way to the next

_LINE, _PADDING, _GAP = 17, 16, 26
_STEM, _STAGE, _ASIDE = 0.22, (0.0, 0.44), (0.48, 1.0)
_LETTERS = 90  # across the whole figure


def flow_diagram(stages: Sequence[Stage]) -> go.Figure:
    """Laid out downwards, in pixels."""
    shapes: list[dict[str, Any]] = []
    texts: list[tuple[float, float, str]] = []
    arrows: list[dict[str, Any]] = []

    def box(lines: Sequence[str], sides: tuple[float, float], top: float, colour: str) -> float:
        (left, right), width = sides, int(_LETTERS * (sides[1] - sides[0]))
        parts = [label(part) for line in lines for part in textwrap.wrap(line, width)]
        bottom = top + _LINE * len(parts) + _PADDING
        corners = {"x0": left, "x1": right, "y0": top, "y1": bottom}
        shapes.append(corners | {"type": "rect", "line": {"color": colour, "width": 1.5}})
        texts.append(((left + right) / 2, (top + bottom) / 2, " <br>".join(parts)))
        return bottom

    def arrow(start: tuple[float, float], end: tuple[float, float]) -> None:
        ends = {"ax": start[0], "ay": start[1], "x": end[0], "y": end[1], "text": ""}
        style = {"arrowhead": 2, "arrowcolor": MUTED, "arrowwidth": 1.5}
        arrows.append(ends | style | {"axref": "x", "ayref": "y"})

    top = 0.0
    for place, (stage, left_out) in enumerate(stages, start=1):
        bottom = box([stage], _STAGE, top, MAIN)
        top = bottom + _GAP
        if left_out:
            top = box(left_out, _ASIDE, bottom + _GAP / 2, MUTED) + _GAP / 2
            arrow((_STEM, (bottom + top) / 2), (_ASIDE[0], (bottom + top) / 2))
        if place < len(stages):
            arrow((_STEM, bottom), (_STEM, top))
    x, y, text = zip(*texts, strict=True)
    words = {"type": "scatter", "mode": "text", "x": x, "y": y, "text": text, "hoverinfo": "skip"}
    return figure(
        [words | {"textfont": {"size": 12}}],
        x={"visible": False, "range": [-0.01, 1.01]},
        y={"visible": False, "range": [bottom + 2, -2]},
        height=int(bottom) + 20,
        shapes=shapes,
        annotations=arrows,
    )
