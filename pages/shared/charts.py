"""The one way that a figure reaches a page."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

import plotly.graph_objects as go
import streamlit as st

from wardlight.core.figures.theme import CONFIG
from wardlight.core.recent import cached
from wardlight.pages.shared.state import visitor

MOST_KEPT = 24


@dataclass
class _Drawn:
    figures: dict[Hashable, go.Figure] = field(default_factory=dict)


def kept_figure(key: Hashable, draw: Callable[[], go.Figure]) -> go.Figure:
    """Draw once for each `key`, which must name all that the figure depends on."""
    return cached(visitor().own(_Drawn).figures, key, draw, MOST_KEPT)


def chart(figure: go.Figure, key: str) -> None:
    st.plotly_chart(figure, key=key, config=CONFIG)
