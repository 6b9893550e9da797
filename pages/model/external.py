"""External validation: the frozen model on another cohort, and the offer to recalibrate it."""

from dataclasses import replace
from functools import partial
from typing import Final

import streamlit as st

from wardlight.core.analysis.later import LaterChoices
from wardlight.core.analysis.source import OpenedModel, Source
from wardlight.core.external.validation import External
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.new_patients import NewPatients
from wardlight.core.report.content import both_cohorts
from wardlight.core.report.external_sections import external_section, recalibration_section
from wardlight.core.triage.bands import BandRule
from wardlight.core.triage.matching.matched_file import spare_columns
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation.evaluation import Evaluation
from wardlight.data.later_cohorts import later_cohort
from wardlight.pages.shared import matching_columns, matching_questions
from wardlight.pages.shared.frame import link_to
from wardlight.pages.shared.later_file import (
    ask_for_file,
    decide,
    later_file,
    map_columns,
    use_file,
)
from wardlight.pages.shared.layout import open_tab
from wardlight.pages.shared.on_request import on_request, show_section
from wardlight.pages.shared.results import result_or_progress, saved_model_or_progress
from wardlight.pages.shared.state import current, visitor
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.shared.verdict import list_findings, show_findings
from wardlight.pages.triage import card as triage_card
from wardlight.pages.triage.model import hand_to_triage

RESULTS, COHORTS, RECALIBRATE, FILE = TABS = ("Results", "The two cohorts", "Recalibrate", "File")
ROLE: Final = "external"


def show_external(_: Evaluation) -> None:
    cohort = current().cohort
    _ask_for_file(cohort)
    if current().files.external is None or (saved := saved_model_or_progress()) is None:
        return
    if (patients := matching_columns.patients_or_failure(ROLE, saved)) is None:
        return
    name, tab = open_tab(TABS, "external_tab")
    with tab:
        if name == FILE:
            matching_columns.show_file(ROLE, saved, patients)
        elif patients.y is None:
            _ask_for_outcome(patients)
        elif matching_questions.ward_or_questions(ROLE):
            validation, label = later_file(ROLE).validation(), "Testing the model on them"
            if external := result_or_progress("external/validate", validation, label):
                _show_result(name, cohort, external)


def _ask_for_file(cohort: Cohort) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ask_for_file(
            ROLE,
            "Other patients, with their outcomes",
            "external_file",
            "From another hospital or a later time. The model learns nothing from them.",
        )
        example = None if current().files.external else later_cohort(cohort)
        if example and st.button("Try this example's other patients", key="external_example"):
            use_file(ROLE, Source(example.name, example.content()))
            st.rerun()


def _ask_for_outcome(patients: NewPatients) -> None:
    outcome = patients.lacks[0]
    st.warning(
        escape_markdown(f"{patients.table.name} has no column {outcome}, so nothing can be tested.")
    )
    column = st.selectbox(
        escape_markdown(f"Which column stands for {outcome}?"),
        spare_columns(patients),
        index=None,
        width=360,
        key="external_outcome"
        + "_follow_up" * patients.schema.coding.outcome.columns.index(outcome),
        help="Its values must be written as they were in the cohort.",
    )
    if column:
        map_columns(ROLE, {outcome: column})
        st.rerun()


def _show_result(tab: str, cohort: Cohort, external: External) -> None:
    _show_cautions(external)
    if tab == RESULTS:
        show_findings(external.findings, "external_verdict")
        show_section(external_section(external), "external")
    elif tab == COHORTS:
        both = both_cohorts(cohort, external)
        st.caption(escape_markdown(both.caption))
        st.dataframe(both.table, hide_index=True)
    else:
        _offer_recalibration(external)


def _show_cautions(external: External) -> None:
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
                on_click=decide,
                args=(ROLE, _with_likely_codes_missing),
            )


def _with_likely_codes_missing(choices: LaterChoices) -> LaterChoices:
    return replace(choices, reading=replace(choices.reading, likely_codes_missing=True))


def _offer_recalibration(external: External) -> None:
    st.caption(
        "If the model runs high or low for these patients, a correction can fit it to their "
        "population. It does not change who comes first."
    )
    done = on_request(
        "external/recalibration",
        later_file(ROLE).recalibration(),
        current().choices.recalibrate,
        partial(visitor().change, lambda now: now.with_(recalibrate=True)),
        "Recalibrate",
        "recalibrate",
    )
    if done is None:
        return
    show_section(recalibration_section(external, done), "recalibration")
    st.markdown(f"##### {escape_markdown(done.saved.card.verdict_title)}")
    list_findings(done.saved.card.verdict)
    with st.container(horizontal=True, vertical_alignment="center"):
        _offer_using(done.saved, f"Recalibrated on {external.name}")


def _offer_using(saved: SavedModel, name: str) -> None:
    if (opened := current().files.model) and opened.saved is saved:
        link_to("triage", "The Triage page now uses it")
    else:
        st.button(
            "Use it for triage",
            key="use_recalibrated",
            help="The Triage page will rank patients with the recalibrated model.",
            on_click=hand_to_triage,
            args=(OpenedModel(saved, name),),
        )
    triage_card.offer_saving(saved, BandRule(), primary=True)
