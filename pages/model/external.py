"""External validation: the frozen model on another cohort, and the offer to recalibrate it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from wardlight.core.analysis.derived import Derived
from wardlight.core.analysis.later import LaterChoices, LaterFile
from wardlight.core.analysis.source import OpenedModel, Source
from wardlight.core.external.recalibration import Recalibration
from wardlight.core.external.validation import External
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.new_patients import NewPatients
from wardlight.core.report.content import both_cohorts
from wardlight.core.report.external_sections import (
    external_section,
    recalibration_section,
    typical_patients,
)
from wardlight.core.report.short_report import validation_report
from wardlight.core.triage.bands import BandRule
from wardlight.core.triage.matching.matched_file import spare_columns
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation.evaluation import Evaluation
from wardlight.data.examples import ExampleFile
from wardlight.data.later_cohorts import later_cohort
from wardlight.pages.server.downloads import download
from wardlight.pages.shared import matching_columns, matching_questions
from wardlight.pages.shared.frame import link_to
from wardlight.pages.shared.later_file import (
    LaterRole,
    ask_for_file,
    decide,
    later_file,
    local_file,
    map_columns,
    source_of,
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
from wardlight.pages.triage.state import LIST, TriagePageState

RESULTS, COHORTS, RECALIBRATE, FILE = TABS = ("Results", "The two cohorts", "Recalibrate", "File")


def show_external(_: Evaluation) -> None:
    cohort = current().cohort
    _ask_for_file("external", later_cohort(cohort))
    if current().files.external and (saved := saved_model_or_progress()):
        record = partial(visitor().change, lambda now: now.with_(recalibrate=True))
        _show_tabs("external", saved, cohort, current().choices.recalibrate, record)


def show_for_saved(saved: SavedModel) -> None:
    """On the Triage page, where there may be no cohort."""
    own = local_file()
    own.use(saved, own.source)
    _ask_for_file("local", None)
    if own.source:
        _show_tabs(
            "local", saved, None, own.recalibrate, partial(setattr, own, "recalibrate", True)
        )


def _show_tabs(
    role: LaterRole,
    saved: SavedModel,
    cohort: Cohort | None,
    is_recalibrated: bool,
    record: Callable[[], None],
) -> None:
    if (patients := matching_columns.patients_or_failure(role, saved)) is None:
        return
    name, tab = open_tab(TABS, f"{role}_tab")
    with tab:
        if name == FILE:
            matching_columns.show_file(role, saved, patients)
        elif patients.y is None:
            _ask_for_outcome(role, patients)
        elif matching_questions.ward_or_questions(role):
            later, label = later_file(role), "Testing the model on them"
            if external := result_or_progress(f"{role}/validate", later.validation(), label):
                _show_cautions(role, external)
                if name == RESULTS:
                    _show_results(external, later.recalibration() if is_recalibrated else None)
                elif name == COHORTS:
                    _show_cohorts(cohort, external)
                else:
                    offer_recalibration(role, later, is_recalibrated, record)


def _ask_for_file(role: LaterRole, example: ExampleFile | None) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ask_for_file(
            role,
            "Other patients, with their outcomes",
            f"{role}_file",
            "From another hospital or a later time. The model learns nothing from them.",
        )
        example = None if source_of(role) else example
        if example and st.button("Try this example's other patients", key="external_example"):
            use_file(role, Source(example.name, example.content()))
            st.rerun()


def _ask_for_outcome(role: LaterRole, patients: NewPatients) -> None:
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
        map_columns(role, {outcome: column})
        st.rerun()


def _show_results(external: External, done: Derived[Recalibration] | None) -> None:
    show_findings(external.findings, "external_verdict")
    show_section(external_section(external), "external")
    download(
        "Download this validation",
        lambda: validation_report(external, done.or_none().get() if done else None),
        "validation.html",
        key="validation_report",
    )


def _show_cohorts(cohort: Cohort | None, external: External) -> None:
    if cohort is None:
        st.dataframe(typical_patients(external), hide_index=True)
        return
    both = both_cohorts(cohort, external)
    st.caption(escape_markdown(both.caption))
    st.dataframe(both.table, hide_index=True)


def _show_cautions(role: LaterRole, external: External) -> None:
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
                args=(role, _with_likely_codes_missing),
            )


def _with_likely_codes_missing(choices: LaterChoices) -> LaterChoices:
    return replace(choices, reading=replace(choices.reading, likely_codes_missing=True))


def offer_recalibration(
    slot: str, later: LaterFile, is_asked: bool, record: Callable[[], None]
) -> None:
    st.caption(
        "If the model runs high or low for these patients, a correction can fit it to their "
        "population. It does not change who comes first."
    )
    wanted = later.recalibration()
    done = on_request(
        f"{slot}/recalibration", wanted, is_asked, record, "Recalibrate", "recalibrate"
    )
    if done is None:
        return
    external = later.validation().get()
    show_section(recalibration_section(external, done), "recalibration")
    st.markdown(f"##### {escape_markdown(done.saved.card.verdict_title)}")
    list_findings(done.saved.card.verdict)
    with st.container(horizontal=True, vertical_alignment="center"):
        _offer_using(done.saved, f"Recalibrated on {external.name}")


def _offer_using(saved: SavedModel, name: str) -> None:
    def use() -> None:
        hand_to_triage(OpenedModel(saved, name))
        visitor().page_state(TriagePageState).tab = LIST

    if (opened := current().files.model) and opened.saved is saved:
        link_to("triage", "The Triage page now uses it")
    else:
        st.button(
            "Use it for triage",
            key="use_recalibrated",
            help="The Triage page will rank patients with the recalibrated model.",
            on_click=use,
        )
    triage_card.offer_saving(saved, BandRule(), primary=True)
