"""Pieces of layout that pages share."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import METRICS
from wardlight.core.validation.verdict_item import SIGNS, Status
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.state import visitor

_COLOURS = {"good": "green", "caution": "orange", "poor": "red"}


def in_view(options: Sequence[str], key: str) -> str:
    """The option that a control of the view was left at, or else the first."""
    chosen: str = visitor().view.get(key, "")
    return chosen if chosen in options else options[0]


def bind_view(key: str, value: Any) -> dict[str, Any]:
    view = visitor().view
    return bind(key, value, lambda chosen: view.update({key: chosen}))


def open_tab(labels: Sequence[str], key: str) -> tuple[str, DeltaGenerator]:
    """Draw tabs and return the open one, so that hidden ones cost nothing."""
    label = in_view(labels, key)
    return label, st.tabs(labels, **bind_view(key, label))[labels.index(label)]


def controls_and_results() -> tuple[DeltaGenerator, DeltaGenerator]:
    controls, results = st.columns([1, 3.9], gap="medium")
    return controls.container(key="controls"), results


def metric_row(metrics: Mapping[str, Estimate], key: str = "metrics") -> None:
    """Each metric with its 95% interval beneath."""
    # An error in the outcome's units can be of any length.
    are_many = len(metrics) > 4
    with st.container(horizontal=True, key=key, gap="xsmall" if are_many else "medium"):
        for name, estimate in metrics.items():
            metric = METRICS[name]
            st.metric(
                metric.label,
                metric.format(estimate.value),
                delta_description=metric.interval(estimate),
                help=f"{metric.help} Beneath it is the 95% interval.",
                width=(98 if len(metrics) > 8 else 112) if are_many else "content",
            )


def sign(status: Status) -> str:
    return f":{_COLOURS.get(status, 'gray')}[**{SIGNS[status]}**]"
