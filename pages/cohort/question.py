"""The question, as steps that each show their answer. One at a time is open."""

import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.pages.cohort.changes import change_question
from wardlight.pages.cohort.steps import outcome, patients, predictors, timing
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown

STEPS = (patients, timing, outcome, predictors)
_OPEN = "open_step"


def show_steps(analysis: Analysis) -> None:
    opened = _open_step(analysis)
    with st.container(border=True, key="steps", gap="xsmall"):
        for number, step in enumerate(STEPS, 1):
            is_open = number == opened
            said = "" if is_open else escape_markdown(step.answer(analysis))
            st.button(
                f"**{number}. {step.TITLE}** {said}",
                key=f"step_{number}",
                type="tertiary",
                icon=":material/expand_more:" if is_open else ":material/chevron_right:",
                on_click=_open,
                args=(analysis, 0 if is_open else number),
            )
            if is_open:
                with st.container(key="open_step"):
                    step.show(analysis)
                    _offer_next(analysis, number)


def _open_step(analysis: Analysis) -> int:
    """Its number, or 0 for none. Another file starts from the first, unless it comes answered."""
    view, file = visitor().view, hash(analysis.files.cohort)
    if view.get(_OPEN, (None,))[0] != file:
        _open(analysis, 1 if analysis.problem or not analysis.cohort.confirmed else 0)
    return int(view[_OPEN][1])


def _open(analysis: Analysis, number: int) -> None:
    visitor().view[_OPEN] = (hash(analysis.files.cohort), number)


def _offer_next(analysis: Analysis, number: int) -> None:
    def confirm() -> None:
        change_question(Analysis.confirming)
        _open(analysis, 0)

    if number < len(STEPS):
        st.button(
            "Next", key="next_step", type="primary", on_click=_open, args=(analysis, number + 1)
        )
    else:
        label = "Confirm: the ticked columns are known by then"
        st.button(
            label, key="confirm", type="primary", disabled=bool(analysis.problem), on_click=confirm
        )
