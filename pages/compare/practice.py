"""Current practice on the Compare page: how each rival is used, and the three rows."""

from dataclasses import replace
from typing import Any

import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.intake.values import is_number
from wardlight.core.recipe import Recipe
from wardlight.core.report.practice_sections import cautions, sections_of
from wardlight.core.validation.rival_use import SIDES, nameable_levels, probabilities_for
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.method_controls import threshold_control
from wardlight.pages.shared.on_request import show_section
from wardlight.pages.shared.results import result_or_progress
from wardlight.pages.shared.state import change, current
from wardlight.pages.shared.text import escape_markdown

_PROBABILITIES = {"no": "No", "fraction": "Yes, from 0 to 1", "percent": "Yes, in percent"}
_SIDES = {">=": "At or above", ">": "Above", "<=": "At or below", "<": "Below"}


def show_practice(recipe: Recipe) -> None:
    analysis = current()
    derived, label = analysis.practice(recipe), "Fitting the model with current practice"
    tests = result_or_progress("cohort/practice", derived, label, patience=1.0) or []
    for place, test in enumerate(tests):
        with st.container(border=True, key=f"practice_{place}"):
            for part, section in enumerate(sections_of(test)):
                st.markdown(f"##### {escape_markdown(section.title)}", anchors=False)
                if part == 0:
                    if test.has_events:
                        _show_use(analysis, test.rival.column)
                    if found := cautions(test):
                        st.warning("\n\n".join(map(escape_markdown, found)))
                show_section(section, f"practice_{place}_{part}")


def ask_how_rivals_are_used(analysis: Analysis) -> None:
    """Before a run, so that a cut-off need not be picked with the results in view."""
    for column in analysis.rival_names if threshold_control(analysis.cohort.sample) else ():
        st.markdown(f"**When is {escape_markdown(column)} acted on?**")
        _show_use(analysis, column)


def _show_use(analysis: Analysis, column: str) -> None:
    use, values = analysis.rival_use(column), analysis.cohort.values[column]

    def bound(field: str, shown: Any) -> dict[str, Any]:
        def store(value: Any) -> None:
            said: dict[str, Any] = {field: tuple(value) if isinstance(value, list) else value}
            change(lambda now: now.with_rival_use(column, replace(now.rival_use(column), **said)))

        return bind(f"rival_{field}_{column}", shown, store)

    if not is_number(values):
        levels = nameable_levels(analysis.cohort, column)
        st.multiselect("Raises an alarm at", levels, width=400, **bound("levels", list(use.levels)))
        return
    with st.container(horizontal=True):
        st.selectbox(
            "Raises an alarm",
            list(SIDES),
            format_func=_SIDES.__getitem__,
            width=160,
            **bound("side", use.side),
        )
        st.number_input(
            "Cut-off", value=None, step=1.0, format="%g", width=160, **bound("limit", use.limit)
        )
        if len(readings := probabilities_for(values)) > 1:
            st.selectbox(
                "Is it a probability?",
                readings,
                format_func=_PROBABILITIES.__getitem__,
                help="Such as a doctor's estimate. It is then also judged as it stands.",
                width=180,
                **bound("probability", use.probability),
            )
