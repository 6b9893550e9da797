"""Is the model still right here? Its past lists, or other patients, against what happened."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from wardlight.core.analysis.audits import checked_patients
from wardlight.core.analysis.derived import Derived
from wardlight.core.analysis.source import Source
from wardlight.core.audit import findings
from wardlight.core.audit.audit import Audit, check_lists
from wardlight.core.audit.outcomes_file import AuditChoices
from wardlight.core.errors import WardlightError
from wardlight.core.intake.table import AmbiguousFileError
from wardlight.core.phrases import counted
from wardlight.core.report import audit_sections
from wardlight.core.report.short_report import audit_report
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.data import past_lists
from wardlight.pages.model.external import offer_recalibration, show_for_saved
from wardlight.pages.server.downloads import download
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.later_file import offer_closing
from wardlight.pages.shared.layout import bind_view, in_view
from wardlight.pages.shared.on_request import show_section
from wardlight.pages.shared.reading import show_failure
from wardlight.pages.shared.results import result_or_progress
from wardlight.pages.shared.state import current, visitor
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.shared.upload_box import upload_box
from wardlight.pages.shared.verdict import list_findings

PAST, OTHERS = WAYS = ("Its past lists", "A file of other patients")
_COLUMNS = {
    "identifier": "The lists' identifier",
    "outcome_id": "The outcomes' identifier",
    "outcome": "What happened",
    "outcome_date": "When it happened",
}


@dataclass
class CheckState:
    lists: tuple[Source, ...] = ()
    uploads: int = 0
    outcomes: Source | None = None
    choices: AuditChoices = field(default_factory=AuditChoices)
    recalibrated: Audit | None = None  # the check on which that was asked for

    def use_lists(self, lists: tuple[Source, ...]) -> None:
        self.lists, self.uploads = tuple(dict.fromkeys(lists)), self.uploads + 1
        self.choose(mix_models=False)

    def use_outcomes(self, outcomes: Source | None) -> None:
        self.outcomes, self.choices = outcomes, AuditChoices(self.choices.identifier)

    def choose(self, **changes: Any) -> None:
        self.choices = replace(self.choices, **changes)


def show_check(saved: SavedModel) -> None:
    way = in_view(WAYS, "check_way")
    st.radio("Check it by", WAYS, horizontal=True, **bind_view("check_way", way))
    if way == OTHERS:
        show_for_saved(saved)
        return
    state = visitor().page_state(CheckState)
    _ask_for_files(state)
    if not (state.lists and state.outcomes):
        _explain(state, saved)
        return
    wanted = current().cache.derive(
        _check, state.outcomes, state.lists, saved, state.choices, keep=1
    )
    refuse = partial(_show_refusal, state)
    if audit := result_or_progress("audit/check", wanted, "Checking", show_refusal=refuse):
        _show_audit(state, audit, wanted)


def _check(
    outcomes: Source, lists: tuple[Source, ...], saved: SavedModel, choices: AuditChoices
) -> Audit:
    files = [(each.name, each.content) for each in lists]
    return check_lists((outcomes.name, outcomes.content), files, saved, choices)


def _ask_for_files(state: CheckState) -> None:
    # The box is emptied at once, since it would forget its files on leaving the tab.
    key = f"past_lists_{state.uploads}"

    def take() -> None:
        added = (Source(file.name, file.getvalue()) for file in st.session_state[key])
        state.use_lists((*state.lists, *added))

    lists, outcomes = st.container(key="check_sources").columns(2)
    with lists:
        st.container(key="past_lists").file_uploader(
            "Past lists", accept_multiple_files=True, key=key, on_change=take
        )
        if state.lists:
            label = f"{counted(len(state.lists), 'list')} open. Close them"
            offer_closing(label, "close_past_lists", partial(state.use_lists, ()))
    with outcomes:
        help = "Each patient's identifier and outcome, and its date if you have it."
        in_box = upload_box("Outcomes", "outcomes_file", help, state.use_outcomes)
        if state.outcomes and not in_box:
            label = f"{state.outcomes.name} is open. Close it"
            offer_closing(label, "close_outcomes", partial(state.use_outcomes, None))


def _explain(state: CheckState, saved: SavedModel) -> None:
    def use_example() -> None:
        state.use_lists(tuple(Source(*each) for each in past_lists.example_lists(saved)))
        state.use_outcomes(Source(*past_lists.example_outcomes()))

    columns = " and ".join(saved.outcome.columns)
    st.markdown(
        "**Upload the lists that you have downloaded here, and a file of what happened.** "
        + escape_markdown(
            f"It needs each patient's identifier and {columns}, written as in the cohort. Leave "
            "the outcome blank while it is not known."
        )
    )
    if past_lists.suits_example(saved):
        label = f"Try a simulated ward's first {past_lists.EXAMPLE_DAYS} days"
        st.button(label, key="example_check", type="primary", on_click=use_example)


def _show_refusal(state: CheckState, error: WardlightError) -> None:
    reading = state.choices.reading
    if error.code == "mix_models":
        st.warning(escape_markdown(error.message))
        allow = partial(state.choose, mix_models=True)
        st.button("Check them together", key="mix_models", on_click=allow)
    elif error.code == "missing":
        st.warning(escape_markdown(error.message))
        treat = partial(state.choose, reading=replace(reading, likely_codes_missing=True))
        st.button("Treat the likely codes as missing", on_click=treat)
    elif error.code in _COLUMNS:
        st.warning(escape_markdown(error.message))
    elif (options := show_failure(error, reading)) != reading:
        state.choose(reading=options)
        st.rerun()
    if not isinstance(error, AmbiguousFileError):
        _ask_for_columns(state, is_open=error.code in _COLUMNS)


def _ask_for_columns(state: CheckState, is_open: bool = False) -> None:
    def names_in(source: Source | None, reading: Any) -> list[str]:
        table = current().cache.derive(Source.read, source, reading).or_none().get()
        return [column.name for column in table.columns] if table else []

    def store(name: str, chosen: str | None) -> None:
        state.choose(**{name: chosen or ""})

    in_lists = names_in(state.lists[0], AuditChoices().reading)
    in_outcomes = names_in(state.outcomes, state.choices.reading)
    with st.expander("Which column is which", is_open), st.container(horizontal=True):
        for name, label in _COLUMNS.items():
            names = in_lists if name == "identifier" else in_outcomes
            chosen = getattr(state.choices, name)
            bound = bind(f"audit_{name}", chosen if chosen in names else None, partial(store, name))
            st.selectbox(label, names, index=None, placeholder="Found by its name", **bound)


def _show_audit(state: CheckState, audit: Audit, wanted: Derived[Audit]) -> None:
    if cautions := findings.cautions(audit):
        st.warning(f"**Before you read the figures.** {escape_markdown(' '.join(cautions))}")
    with st.container(key="audit_findings"):
        list_findings(findings.findings(audit))
    with st.container(horizontal=True, vertical_alignment="center"):
        report = partial(audit_report, audit)
        help = "One page to print, which names no patient."
        download("Download the check", report, "check.html", key="audit_report", help=help)
        st.caption(escape_markdown(audit_sections.span_of(audit)))
    show_section(audit_sections.audit_section(audit), "audit")
    tables = {"Inputs": audit_sections.drift_table(audit), **audit_sections.named_patients(audit)}
    for title, table in tables.items():
        if len(table):
            st.markdown(f"##### {title}")
            st.dataframe(table, hide_index=True)
    _ask_for_columns(state)
    st.markdown("##### Recalibration")
    st.info(findings.ACTING)
    patients = current().cache.derive(checked_patients, wanted, keep=1)
    later = result_or_progress(
        "audit/patients",
        patients,
        "Gathering the patients",
        show_refusal=lambda error: st.caption(error.message),
    )
    if later:
        record = partial(setattr, state, "recalibrated", audit)
        offer_recalibration("audit", later, state.recalibrated is audit, record)
