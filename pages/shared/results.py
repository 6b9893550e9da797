"""Results that a page needs before it can draw, worked out off its thread."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from wardlight.core.analysis.choices import Work
from wardlight.core.analysis.derived import Derived
from wardlight.core.arrays import Floats
from wardlight.core.errors import WardlightError
from wardlight.core.intake.cohort import Cohort
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation.evaluation import Evaluation
from wardlight.pages.server.failures import explain
from wardlight.pages.shared.frame import link_to
from wardlight.pages.shared.jobs import PATIENCE_SECONDS, Result, wait_for
from wardlight.pages.shared.state import current, visitor
from wardlight.pages.shared.text import escape_markdown


def result_or_progress(
    slot: str,
    derived: Derived[Result],
    label: str,
    show_so_far: Callable[[Any], None] | None = None,
    patience: float = PATIENCE_SECONDS,
    show_refusal: Callable[[WardlightError], object] = lambda error: st.error(explain(error)),
) -> Result | None:
    """The result; or None, having drawn its progress or its failure."""
    jobs = visitor().jobs
    if derived.is_ready:
        st.empty()  # in the place of `wait_for`'s bar
    else:
        job = jobs.start(slot, derived)
        result = wait_for(job, label, show_so_far, patience, show_failure=False)
        if not job.failure:
            return result
        if not derived.is_ready:
            st.error(job.failure)
            return None
    jobs.drop(slot)
    try:
        return derived.get()
    except WardlightError as error:
        show_refusal(error)
        return None


def cohort_or_prompt() -> Cohort | None:
    """The cohort; or None, having drawn its progress or what it still needs."""
    state = visitor()
    if not state.settled_or_progress():
        return None
    analysis = state.analysis
    cohort = None if analysis.problem else analysis.cohort
    if state.unread:
        kept = f", so this is still {cohort.name}" if cohort else ""
        st.warning(
            escape_markdown(f"{state.unread.name} was not read{kept}. The Cohort page says why.")
        )
    if not analysis.is_answered:
        name = escape_markdown(analysis.files.cohort.name)
        st.info(f"{name} was read. Results wait until its question is answered.")
        link_to("cohort", "Answer it on the Cohort page")
        return None
    return cohort


def evaluation_or_progress(
    show_provisional: Callable[[Evaluation], None] | None = None,
) -> Evaluation | None:
    """The present recipe's. Once it has been seen, it counts as a try."""
    analysis = current()
    evaluation = result_or_progress(
        "cohort/evaluation", analysis.evaluation(), "Fitting folds", show_provisional
    )
    if evaluation and analysis.recipe not in analysis.work.tried:
        visitor().record(Work(tried=(analysis.recipe,)), analysis)
    return evaluation


def relief_or_progress() -> Floats | None:
    weights = current().relief_weights()
    return result_or_progress("cohort/relief", weights, "Weighing the features by Relief")


def saved_model_or_progress() -> SavedModel | None:
    if cohort_or_prompt() is None or evaluation_or_progress() is None:
        return None
    saved = current().saved_model()
    return result_or_progress("cohort/final fit", saved, "Fitting the model on the whole cohort")
