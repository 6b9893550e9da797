"""How steady Relief's ranking is, on request."""

import streamlit as st

from wardlight.core.relief import Relief
from wardlight.core.report.check_sections import section_of
from wardlight.core.validation.checks.relief_stability import ReliefStability, relief_stability
from wardlight.pages.shared.on_request import on_request, show_section
from wardlight.pages.shared.state import visitor

_SLOT = "cohort/relief_stability"


def finished_relief_stability() -> ReliefStability | None:
    job = visitor().jobs.find(_SLOT, _settings())
    return job.result if job else None


def show_relief_stability() -> None:
    cohort, settings = visitor().cohort, _settings()
    assert cohort is not None
    st.caption(
        "Would other patients give the same ranking, and which weights are more than luck? "
        "Relief is run again on random halves of the cohort, and with the outcome shuffled."
    )
    checked = on_request(
        _SLOT,
        settings,
        lambda progress: relief_stability(cohort.sample, *settings, progress),
        "Check how steady it is",
        "run_relief_stability",
    )
    if checked is not None:
        show_section(section_of(checked, None), "relief_stability")


def _settings() -> tuple[Relief, int]:
    state = visitor()
    return state.relief, state.validation.seed
