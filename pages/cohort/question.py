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
                    # The last step is long, and its button must be seen without scrolling.
                    above = st.container() if step is predictors else None
                    step.show(analysis)
                    with above or st.container():
                        _offer_next(analysis, number)


def _open_step(analysis: Analysis) -> int:
    """Its number, or 0 for none. Another file starts from the first, unless it comes answered."""
    view, file = visitor().view, hash(analysis.files.cohort)
    if view.get(_OPEN, (None,))[0] != file:
        _open(analysis, 0 if analysis.is_answered else 1)
    # While results wait, the step that they wait for cannot be closed.
    waited_for = STEPS.index(outcome if outcome.is_unanswered(analysis) else predictors) + 1
    return int(view[_OPEN][1]) or (0 if analysis.is_answered or analysis.problem else waited_for)


def _open(analysis: Analysis, number: int) -> None:
    visitor().view[_OPEN] = (hash(analysis.files.cohort), number)


def _offer_next(analysis: Analysis, number: int) -> None:
    def confirm() -> None:
        change_question(Analysis.confirming)
        _open(analysis, STEPS.index(outcome) + 1 if lacks_outcome else 0)

    lacks_outcome = outcome.is_unanswered(analysis)
    if number < len(STEPS):
        waits = lacks_outcome and STEPS[number - 1] is outcome
        st.button(
            "Next",
            key="next_step",
            type="primary",
            disabled=waits,
            on_click=_open,
            args=(analysis, number + 1),
        )
        return
    st.button(
        "Confirm that the ticked columns are known by then",
        key="confirm",
        type="primary",
        disabled=bool(analysis.problem),
        on_click=confirm,
    )
