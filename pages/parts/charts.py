"""The one way that a figure reaches a page."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

import plotly.graph_objects as go
import streamlit as st

from core.figures.theme import CONFIG
from pages.parts.state import visitor

MOST_KEPT = 24


@dataclass
class _Drawn:
    figures: dict[Hashable, go.Figure] = field(default_factory=dict)


def kept_figure(key: Hashable, draw: Callable[[], go.Figure]) -> go.Figure:
    """Draw once for each `key`, which must name all that the figure depends on."""
    figures = visitor().own(_Drawn).figures
    figures[key] = figures.pop(key) if key in figures else draw()
    if len(figures) > MOST_KEPT:
        del figures[next(iter(figures))]
    return figures[key]


def chart(figure: go.Figure, key: str) -> None:
    st.plotly_chart(figure, key=key, config=CONFIG)
