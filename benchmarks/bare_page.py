"""The floor for a live page: the Model page's metrics and charts, with nothing to compute.

`benchmarks.live` draws the figures beforehand into figures.json in the working folder.
"""

import json
from pathlib import Path

import plotly.graph_objects as go
import streamlit as st


@st.cache_resource
def figures(setting: int) -> list[go.Figure]:
    drawn = json.loads(Path("figures.json").read_text())
    return [go.Figure(figure) for figure in drawn[setting]]


def show() -> None:
    controls, results = st.columns([1, 3.9])
    setting = controls.slider("Setting", 0, 20, key="setting")
    threshold = controls.slider("Threshold", 0, 20, key="threshold")
    with results.container(horizontal=True, key="metrics"):
        for index in range(5):
            st.metric(f"Metric {index}", f"{setting}.{threshold}", width=112)
    results.caption(f"The other metrics, at {setting}.{threshold}")
    # As on the real page, a threshold changes the first two charts and a setting all but the third.
    shown = [*figures((setting + threshold) % 2)[:2], figures(0)[2], *figures(setting % 2)[3:]]
    columns = [*results.columns(3), *results.columns(2) * 2]
    for index, (column, figure) in enumerate(zip(columns, shown, strict=True)):
        column.plotly_chart(figure, key=f"chart_{index}", config={"displayModeBar": False})


st.set_page_config(layout="wide")
show()
