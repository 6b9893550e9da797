"""The one way that a figure reaches a page."""

import plotly.graph_objects as go
import streamlit as st

from wardlight.core.figures.theme import CONFIG


def chart(figure: go.Figure, key: str) -> None:
    st.plotly_chart(figure, key=key, config=CONFIG)
