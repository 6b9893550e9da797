"""External validation: the frozen model on another cohort, and the offer to recalibrate it."""

from dataclasses import dataclass, replace

import streamlit as st

from wardlight.core.external.recalibration import Recalibration, recalibrate
from wardlight.core.external.validation import External, validate_externally
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.new_patients import NewPatients
from wardlight.core.report.content import both_cohorts
from wardlight.core.report.external_sections import external_section, recalibration_section
from wardlight.core.triage.matching.matched_file import spare_columns
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation.evaluation import Evaluation
from wardlight.data.later_cohorts import later_cohort
from wardlight.pages.shared import matching_columns as ward_columns
from wardlight.pages.shared import matching_questions as ward_questions
from wardlight.pages.shared.frame import link_to
from wardlight.pages.shared.jobs import Job, wait_for
from wardlight.pages.shared.layout import open_tab
from wardlight.pages.shared.matching_state import WardFile
from wardlight.pages.shared.on_request import on_request, show_section
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.shared.verdict import list_findings, show_findings
from wardlight.pages.triage import card as triage_card
from wardlight.pages.triage.model import OpenedModel, hand_to_triage, saved_model_or_progress
from wardlight.pages.triage.state import TriagePageState

RESULTS, COHORTS, RECALIBRATE, FILE = TABS = ("Results", "The two cohorts", "Recalibrate", "File")
_RECALIBRATION = "external/recalibration"


@dataclass
class ExternalPageState(TriagePageState):
    """A file is matched to the model just as on the Triage page."""

    slot = "external"

    source: str = ""  # the digest of the table that the model's cohort came from
    shown: tuple[Evaluation, WardFile, External] | None = None


def finished_external(evaluation: Evaluation) -> tuple[External | None, Recalibration | None]:
    """What this tab last showed, if it was of this evaluation and of the file still in use."""
    state = visitor()
    page_state = state.own(ExternalPageState)
    if page_state.shown is None or page_state.shown[:2] != (evaluation, page_state.file):
        return None, None
    job = state.jobs.find(_RECALIBRATION, page_state.shown[2])
    return page_state.shown[2], job.result if job else None


def show_external(evaluation: Evaluation) -> None:
    state = visitor()
    page_state, cohort = state.own(ExternalPageState), state.cohort
    assert cohort is not None
    if page_state.source != cohort.table.digest:
        page_state.source, page_state.shown = cohort.table.digest, None
        page_state.use_file(None)
    _ask_for_file(page_state, cohort)
    if page_state.file is None or (saved := saved_model_or_progress()) is None:
        return
    page_state.use_model(saved)
    if (patients := ward_columns.patients_or_failure(page_state)) is None:
        return
    name, tab = open_tab(TABS, "external_tab")
    with tab:
        if name == FILE:
            ward_columns.show_file(page_state, patients)
        elif patients.y is None:
            _ask_for_outcome(page_state, patients)
        elif ward := ward_questions.ward_or_questions(page_state, patients):
            job: Job[External] = state.jobs.start(
                "external/validate", ward, lambda _: validate_externally(ward, cohort.sample)
            )
            if external := wait_for(job, "Testing the model on them"):
                page_state.shown = (evaluation, page_state.file, external)
                _show_result(name, page_state, cohort, external)


def _ask_for_file(page_state: ExternalPageState, cohort: Cohort) -> None:
    def open_file() -> None:
        file = st.session_state["external_file"]
        page_state.use_file(WardFile(file.name, file.getvalue()) if file else None)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.file_uploader(
            "Other patients, with their outcomes",
            key="external_file",
            on_change=open_file,
            help="From another hospital or a later time. The model learns nothing from them.",
        )
        example = later_cohort(cohort)
        if example and st.button("Try this example's other patients", key="external_example"):
            page_state.use_file(WardFile(example.name, example.content()))


def _ask_for_outcome(page_state: ExternalPageState, patients: NewPatients) -> None:
    outcome = patients.schema.choices.outcome
    st.warning(
        escape_markdown(f"{patients.table.name} has no column {outcome}, so nothing can be tested.")
    )
    column = st.selectbox(
        "Which column says what happened?",
        spare_columns(patients),
        index=None,
        width=360,
        key="external_outcome",
        help="Its values must be written as they were in the cohort.",
    )
    if column:
        page_state.map({outcome: column})
        st.rerun()


def _show_result(
    tab: str, page_state: ExternalPageState, cohort: Cohort, external: External
) -> None:
    _show_cautions(page_state, external)
    if tab == RESULTS:
        show_findings(external.findings, "external_verdict")
        show_section(external_section(external), "external")
    elif tab == COHORTS:
        both = both_cohorts(cohort, external)
        st.caption(escape_markdown(both.caption))
        st.dataframe(both.table, hide_index=True)
    else:
        _offer_recalibration(page_state, external)


def _show_cautions(page_state: ExternalPageState, external: External) -> None:
    if not external.cautions:
        return
    lines = "".join(f"\n- {escape_markdown(line)}" for line in external.cautions)
    with st.container(key="external_cautions", gap="xsmall"):
        st.warning(f"**Before you read the figures**{lines}")
        if external.doubtful_codes:
            st.button(
                "Treat the likely codes as missing",
                key="external_treat_codes",
                help=f"To choose among them, or to undo it, open the {FILE} tab.",
                on_click=setattr,
                args=(
                    page_state,
                    "options",
                    replace(page_state.options, likely_codes_missing=True),
                ),
            )


def _offer_recalibration(page_state: ExternalPageState, external: External) -> None:
    st.caption(
        "If the model runs high or low for these patients, a correction can fit it to their "
        "population. It does not change who comes first."
    )
    done = on_request(
        _RECALIBRATION, external, lambda _: recalibrate(external), "Recalibrate", "recalibrate"
    )
    if done is None:
        return
    show_section(recalibration_section(external, done), "recalibration")
    st.markdown(f"##### {escape_markdown(done.saved.card.verdict_title)}")
    list_findings(done.saved.card.verdict)
    with st.container(horizontal=True, vertical_alignment="center"):
        _offer_using(page_state, done.saved, f"Recalibrated on {external.name}")


def _offer_using(page_state: ExternalPageState, saved: SavedModel, name: str) -> None:
    if visitor().own(OpenedModel).saved is saved:
        link_to("triage", "The Triage page now uses it")
    else:
        st.button(
            "Use it for triage",
            key="use_recalibrated",
            help="The Triage page will rank patients with the recalibrated model.",
            on_click=hand_to_triage,
            args=(saved, name),
        )
    triage_card.offer_saving(page_state, saved, primary=True)
