"""A select box that may be waiting for its answer."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from wardlight.core.intake.outcome import MOST_VALUES
from wardlight.core.intake.values import values_of
from wardlight.pages.shared.binding import bind

_UNANSWERED = "\0"


def pick(
    label: str,
    options: Mapping[str, str],
    value: str | None,
    store: Callable[[Any], None],
    *,
    key: str,
    prompt: str = "Choose",
    **settings: Any,
) -> None:
    """Offer `options`, from value to wording. While `value` is None, `prompt` is shown.

    Streamlit's own empty box is cleared by Escape, and can then fall to its first option.
    """
    wording = {_UNANSWERED: f"{prompt}…", **options} if value is None else options
    st.selectbox(
        label,
        list(wording),
        format_func=wording.__getitem__,
        **settings,
        **bind(
            key,
            _UNANSWERED if value is None else value,
            lambda chosen: store(chosen) if chosen in options else None,
        ),
    )


def as_they_are(names: list[str]) -> dict[str, str]:
    return dict(zip(names, names, strict=True))


def few_values(values: pd.Series) -> list[str]:
    """A column's values, if they are few enough to pick from."""
    return list(values_of(values)) if values.nunique() <= MOST_VALUES else []
