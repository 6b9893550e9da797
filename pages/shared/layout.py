"""Pieces of layout that pages share."""

from collections.abc import Iterable, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from wardlight.core.validation.verdict_item import SIGNS, Status
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown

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


def fold(label: str, key: str) -> DeltaGenerator | None:
    """Draw a fold and return it if it is open, so that a closed one costs nothing."""
    is_open = visitor().view.get(key, False)
    place = st.expander(label, expanded=is_open, **bind_view(key, is_open))
    return place if is_open else None


def sign(status: Status) -> str:
    return f":{_COLOURS.get(status, 'gray')}[**{SIGNS[status]}**]"


def show_lines(notes: Iterable[str], status: Status | None = None) -> None:
    """Each note on a line of its own, so that none is lost in a paragraph."""
    lines = [escape_markdown(note) for note in notes if note]
    if lines and status:
        st.markdown("  \n".join(f":small[{sign(status)} {line}]" for line in lines))
    elif lines:
        st.caption("  \n".join(lines))
