"""Was my file read correctly, who is in it, and what am I predicting?"""

import streamlit as st

from wardlight.core.intake.choices import ChoiceNeededError
from wardlight.core.intake.cohort import Cohort, NoPredictorsError
from wardlight.core.intake.outcome import EventNeededError
from wardlight.core.intake.table import AmbiguousFileError, Table
from wardlight.core.phrases import counted
from wardlight.data.examples import EXAMPLES
from wardlight.pages.cohort import choices as cohort_choices
from wardlight.pages.cohort import views as cohort_views
from wardlight.pages.cohort.predictors import show_predictors
from wardlight.pages.cohort.state import (
    CohortPageState,
    Failure,
    Source,
    page_state,
    settled_or_progress,
)
from wardlight.pages.shared.cohort_notes import READING, doubt, offer_outliers
from wardlight.pages.shared.frame import link_to
from wardlight.pages.shared.layout import open_tab
from wardlight.pages.shared.pick import pick
from wardlight.pages.shared.reading import ask, show_failure, show_reading
from wardlight.pages.shared.text import escape_markdown

PREDICTORS, ROWS = "Predictors", "Rows and filters"
VIEWS = {
    "Table 1": cohort_views.show_table_one,
    "Missing values": cohort_views.show_missing,
    "Distributions": cohort_views.show_distribution,
}


def show() -> None:
    if not settled_or_progress():
        return
    own = page_state()
    _show_sources(own)
    if own.failure:
        _show_failure(own, own.failure)
    elif own.table is not None:
        cohort_choices.show_outcome(own, own.table)
        with st.container():
            _show_answer(own, own.table)
        if own.choices.outcome:
            _show_tabs(own, own.table)
        else:
            _show_reading(own, own.table)


def _show_sources(own: CohortPageState) -> None:
    # A new key empties the box, so that it never shows a file that is not the one in use.
    key = f"upload_{own.uploads_cleared}"

    def open_upload() -> None:
        if file := st.session_state[key]:
            content = file.getvalue()
            own.open(Source(file.name, lambda: content))

    def open_example(name: str) -> None:
        own.uploads_cleared += 1
        own.open(Source.of_example(name))

    upload, examples = st.columns(2)
    upload.container(key="cohort_file").file_uploader(
        "Upload your patients",
        key=key,
        on_change=open_upload,
        help="CSV, text, Excel, SPSS, Stata or SAS, as it is. It goes only to this Wardlight.",
    )
    with examples:
        pick(
            "Or pick an example",
            {k: e.title if e.offline else f"{e.title} (download)" for k, e in EXAMPLES.items()},
            own.source.example,
            open_example,
            key="example",
            prompt="Choose an example",
            help="Those marked “download” are public files, fetched when you pick them.",
        )
    if not own.source.example and not st.session_state[key]:
        upload.caption(
            escape_markdown(f"{own.source.name} is in use. Upload another file to replace it.")
        )
    if own.source.example:
        example = EXAMPLES[own.source.example]
        examples.caption(
            escape_markdown(
                f"{example.description} Source: {example.source}. Licence: {example.licence}."
            )
        )


def _show_failure(own: CohortPageState, failure: Failure) -> None:
    if failure.source.example and failure.source is not own.source:
        st.error(escape_markdown(failure.error))
    elif (options := show_failure(failure.error, failure.options)) != failure.options:
        own.open(failure.source, options)
        st.rerun()
    st.button(
        escape_markdown(f"Go back to {own.source.name} as it was"),
        key="go_back",
        help="Nothing has changed: the other pages still use it.",
        on_click=own.forget_failure,
    )


def _show_answer(own: CohortPageState, table: Table) -> None:
    if own.cohort:
        _show_summary(own.cohort)
    elif isinstance(own.problem, EventNeededError):
        st.info(f"{escape_markdown(own.problem.question)} Choose it above.")
    elif isinstance(own.problem, ChoiceNeededError):
        if changes := ask(own.problem):
            own.change(**changes)
            st.rerun()
    elif isinstance(own.problem, AmbiguousFileError):
        if options := ask(own.problem):
            own.open(own.source, options)
            st.rerun()
    elif isinstance(own.problem, NoPredictorsError):
        st.info("No column is left to predict from. Tick at least one below.")
    elif own.problem:
        st.error(escape_markdown(own.problem))
    else:
        size = f"{counted(len(table.values), 'row')} and {counted(len(table.columns), 'column')}"
        st.info(f"{escape_markdown(table.name)} has {size}. Choose above what you want to predict.")


def _show_summary(cohort: Cohort) -> None:
    flow, outcome = cohort.flow, cohort.sample.outcome
    if flow.events is None:
        y = cohort.sample.y
        aim = f"{outcome.column} runs from {y.min():.4g} to {y.max():.4g}"
    else:
        share = f"{100 * flow.events / flow.patients:.3g}%"
        aim = f"{flow.events:,} ({share}) had the event “{outcome.event_label}”"
    rows = f" in {counted(flow.rows_kept, 'row')}" if flow.rows_kept > flow.patients else ""
    predictors = counted(len(cohort.sample.features), "predictor")
    unconfirmed = "" if cohort.confirmed else " (not confirmed)"
    sentence = f"{counted(flow.patients, 'patient')}{rows}; {aim}; {predictors}{unconfirmed}."
    with st.container(horizontal=True, vertical_alignment="center", key="cohort_summary"):
        st.markdown(f"**{escape_markdown(sentence)}**", width="stretch")
        link_to("model", "See how well it is predicted")
    with st.container(gap="xsmall"):
        st.caption(escape_markdown(" ".join(note.text for note in cohort.patient_notes)))
        if sentence := doubt(cohort):
            st.markdown(f"{sentence}.")
        offer_outliers(cohort)


def _show_tabs(own: CohortPageState, table: Table) -> None:
    label, tab = open_tab([PREDICTORS, ROWS, READING, *VIEWS], "cohort_tab")
    judged = own.cohort or (own.problem if isinstance(own.problem, NoPredictorsError) else None)
    with tab:
        if label == READING:
            _show_reading(own, table)
        elif label == ROWS:
            cohort_choices.show_reduction(own, table)
            cohort_choices.show_filters(own, table)
        elif label == PREDICTORS and judged:
            show_predictors(own, judged.roles, judged.set_aside)
        elif own.cohort:
            VIEWS[label](own.cohort)
        else:
            st.caption("This follows once the choices above give a cohort.")


def _show_reading(own: CohortPageState, table: Table) -> None:
    if (options := show_reading(table)) != table.options:
        own.open(own.source, options)
        st.rerun()
