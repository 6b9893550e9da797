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


def bind_stop(key: str, value: Any, store: Callable[[Any], None]) -> dict[str, Any]:
    """As `bind`, for a select slider whose stops can change."""
    # A browser that is one run behind reports a stop that has gone. Streamlit takes that for a
    # move to the default, which would otherwise be the first stop.
    return bind(key, value, store) | {"value": value}


def bind_field(state: object, name: str, key: str | None = None) -> dict[str, Any]:
    return bind(key or name, getattr(state, name), lambda value: setattr(state, name, value))
