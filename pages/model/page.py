"""Model: how well does this model do with these settings?"""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from wardlight.core.intake.cohort import Cohort
from wardlight.core.validation.evaluation import Evaluation
from wardlight.core.validation.summary import method_cautions, method_notes
from wardlight.pages.model import results as model_results
from wardlight.pages.model.checks import show_checks
from wardlight.pages.model.controls import show_model_controls, show_presets
from wardlight.pages.model.details import show_details
from wardlight.pages.model.external import show_external
from wardlight.pages.model.the_model import show_the_model
from wardlight.pages.model.time_to_event import show_horizon
from wardlight.pages.model.welcome import show_welcome
from wardlight.pages.server.failures import show_errors
from wardlight.pages.shared import method_controls
from wardlight.pages.shared.cohort_notes import (
    offer_column_notes,
    patient_notes,
    show_cautions,
    show_question,
)
from wardlight.pages.shared.layout import (
    controls_and_results,
    in_view,
    open_tab,
    show_lines,
)
from wardlight.pages.shared.results import cohort_or_prompt, evaluation_or_progress
from wardlight.pages.shared.state import change, current
from wardlight.pages.shared.verdict import show_verdict

DETAILS = {
    "Figures": model_results.show_figures,
    "The model": show_the_model,
    "For reviewers": show_details,
    "Further checks": show_checks,
    "Another cohort": show_external,
}


def show() -> None:
    cohort = cohort_or_prompt()
    if cohort is None:
        return
    controls, results = controls_and_results()
    with controls:
        show_model_controls()
        show_horizon(cohort.sample)
        threshold = st.container()
        _show_method(cohort)
    with results:
        if current().files.cohort.example:
            show_welcome()
        above = st.container(key="cautions", gap="xsmall")
        with above:
            show_question(cohort.question)
            show_cautions(cohort)
        evaluation = evaluation_or_progress(model_results.show_provisional)
        overview = st.container()
    # No threshold changes the figures, so beside them it reruns only what it does change.
    is_alone = in_view(list(DETAILS), "model_details") == "Figures"
    with threshold:
        draw = st.fragment(_show_at_threshold) if is_alone else _show_at_threshold
        draw(cohort, evaluation, overview)
    if evaluation is not None:
        with above:
            show_lines(method_cautions(current().study().get(), evaluation), "caution")
        with results:
            _show_details(cohort, evaluation)


def _show_at_threshold(
    cohort: Cohort, evaluation: Evaluation | None, place: DeltaGenerator
) -> None:
    if show_threshold := method_controls.threshold_control(cohort.sample):
        show_threshold()
    if evaluation is not None:
        with place, show_errors():
            model_results.show_overview(evaluation)
            show_verdict()


def _show_method(cohort: Cohort) -> None:
    analysis = current()
    recipe, is_pinned = analysis.recipe, analysis.recipe in analysis.pinned
    with st.popover("Validation and features", width="stretch", size="small"):
        method_controls.show_validation_and_features(
            cohort.sample, recipe.selection, recipe.takes_scaling(analysis.kind)
        )
    show_presets()
    st.button(
        "Pinned for Compare" if is_pinned else "Pin for Compare",
        key="pin",
        help="Add these settings to the models that the Compare page runs.",
        disabled=is_pinned,
        on_click=lambda: change(lambda now: now.with_pinned(*now.pinned, recipe)),
        width="stretch",
        size="small",
    )


def _show_details(cohort: Cohort, evaluation: Evaluation) -> None:
    study = current().study().get()
    cautions = method_cautions(study, evaluation)
    notes = [f"Tested by {study.splits.description}.", *patient_notes(cohort)]
    notes += [note for note in method_notes(study, evaluation) if note not in cautions]
    with st.container(key="notes", horizontal=True):
        with st.container(width="stretch"):
            show_lines(notes)
        offer_column_notes(cohort)
    name, tab = open_tab(list(DETAILS), "model_details")
    with tab:
        DETAILS[name](evaluation)
