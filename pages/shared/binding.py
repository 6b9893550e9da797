"""Tie a widget to a field of typed state, which outlives a page switch as widgets do not."""

from collections.abc import Callable
from typing import Any

import streamlit as st


def bind(key: str, value: Any, store: Callable[[Any], None]) -> dict[str, Any]:
    """Widget arguments that show `value`, and pass a change to `store` before the page reruns."""
    # Set on every run. Set only once, it is lost if a second run arrives before the widget has
    # loaded, and the browser then reports the widget's default as the user's choice.
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: store(st.session_state[key])}


def bind_value(key: str, value: Any, store: Callable[[Any], None]) -> dict[str, Any]:
    """As `bind`, for a slider, switch or stepper, which may move while the page runs."""
    state, was_moved = st.session_state, f"{key} was moved by the page"

    def on_change() -> None:
        store(state[key])
        # This report may have crossed that move on its way, so the browser is told what stands.
        if state.pop(was_moved, False):
            state[key] = state[key]

    # Setting it again would pull it back from under the user's hand. Its default stands in for
    # that where the browser has no value, or has a stop that has gone.
    if key not in state or state[key] != value:
        state[was_moved] = key in state
        state[key] = value
    return {"key": key, "on_change": on_change, "value": value}


def bind_field(state: object, name: str, key: str | None = None) -> dict[str, Any]:
    return bind(key or name, getattr(state, name), lambda value: setattr(state, name, value))
