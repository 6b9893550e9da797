"""Was my file read correctly, who is in it, and what am I predicting?"""

from collections.abc import Callable

import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.analysis.source import Source
from wardlight.core.intake.choices import ChoiceNeededError
from wardlight.core.intake.cohort import Cohort, NoPredictorsError
from wardlight.core.intake.outcome import EventNeededError
from wardlight.core.intake.table import AmbiguousFileError, Table
from wardlight.core.phrases import counted
from wardlight.data.examples import EXAMPLES
from wardlight.pages.cohort import derived, measurements
from wardlight.pages.cohort import views as cohort_views
from wardlight.pages.cohort.changes import (
    change_question,
    choose_cohort,
    join_files,
    open_example,
    open_file,
    read_again,
)
from wardlight.pages.cohort.filters import show_filters
from wardlight.pages.cohort.question import show_steps
from wardlight.pages.shared.cohort_notes import (
    MEASUREMENTS,
    READING,
    cautions,
    doubt,
    impossible,
    offer_outliers,
    patient_notes,
)
from wardlight.pages.shared.frame import link_to
from wardlight.pages.shared.joining import offer_joining
from wardlight.pages.shared.layout import open_tab, show_lines
from wardlight.pages.shared.pick import pick
from wardlight.pages.shared.reading import ask, show_failure, show_reading
from wardlight.pages.shared.state import Unread, visitor
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.shared.upload_box import empty_upload_boxes, upload_box

_WORKED = "choices_that_worked"
# Tabs that change the cohort, and so must work while there is none. Each is given the analysis.
TOOLS: dict[str, Callable[[Analysis], None]] = {
    READING: lambda analysis: _show_reading(analysis.file_table),
    MEASUREMENTS: measurements.show,
    derived.TITLE: derived.show,
    "Filters": show_filters,
}
VIEWS = {
    "Table 1": cohort_views.show_table_one,
    "Missing values": cohort_views.show_missing,
    "Distributions": cohort_views.show_distribution,
}


def show() -> None:
    state = visitor()
    if not state.settled_or_progress():
        return
    analysis = state.analysis
    _show_sources(analysis.files.cohort)
    if state.unread:
        _show_failure(analysis.files.cohort, state.unread)
        return
    with st.container():
        _show_answer(analysis)
    show_steps(analysis)
    _show_tabs(analysis)


def _show_sources(source: Source) -> None:
    def open_upload(file: Source | None) -> None:
        if file:
            open_file(file)

    def pick_example(name: str) -> None:
        empty_upload_boxes()
        open_example(name)

    upload, examples = st.columns(2)
    with upload.container(key="cohort_file"):
        help = "CSV, text, Excel, SPSS, Stata or SAS, as it is. It goes only to this Wardlight."
        in_box = upload_box("Upload your patients", "upload", help, open_upload)
    with examples:
        pick(
            "Or pick an example",
            {k: e.title if e.offline else f"{e.title} (download)" for k, e in EXAMPLES.items()},
            source.example or None,
            pick_example,
            key="example",
            prompt="Choose an example",
            help="Those marked “download” are public files, fetched when you pick them.",
        )
    if not source.example and not in_box:
        upload.caption(
            escape_markdown(f"{source.name} is in use. Upload another file to replace it.")
        )
    if not source.example:
        with upload:
            offer_joining(source, "join_cohort", join_files)
    if source.example:
        example = EXAMPLES[source.example]
        examples.caption(
            escape_markdown(
                f"{example.description} Source: {example.source}. Licence: {example.licence}."
            )
        )


def _show_failure(source: Source, unread: Unread) -> None:
    def go_back() -> None:
        visitor().unread = None
        empty_upload_boxes()

    if unread.retry is None:
        st.error(escape_markdown(unread.error))
    elif (options := show_failure(unread.error, unread.options)) != unread.options:
        unread.retry(options)
        st.rerun()
    st.button(
        escape_markdown(f"Go back to {source.name} as it was"),
        key="go_back",
        help="Nothing has changed: the other pages still use it.",
        on_click=go_back,
    )


def _show_answer(analysis: Analysis) -> None:
    problem, table = analysis.problem, analysis.table
    if problem is None:
        visitor().view[_WORKED] = (table.file_hash.digest(), analysis.choices)
        _show_summary(analysis.cohort, analysis.is_answered)
    elif not analysis.choices.cohort.outcome:
        size = f"{counted(len(table.values), 'row')} and {counted(len(table.columns), 'column')}"
        st.info(f"{escape_markdown(table.name)} has {size}. Step 3 asks what to predict.")
        _offer_undo(table)
    elif isinstance(problem, EventNeededError):
        st.info(f"{escape_markdown(problem.message)} Choose it in step 3.")
    elif isinstance(problem, ChoiceNeededError):
        if changes := ask(problem):
            choose_cohort(**changes)
            st.rerun()
    elif isinstance(problem, AmbiguousFileError):
        if options := ask(problem):
            read_again(options)
            st.rerun()
    elif isinstance(problem, NoPredictorsError):
        st.info("No column is left to predict from. Tick at least one in step 4.")
    else:
        st.error(escape_markdown(problem))
        _offer_undo(table)


def _offer_undo(table: Table) -> None:
    """Whichever control led to an error, or lost the outcome's column, this leads out of it."""
    digest, worked = visitor().view.get(_WORKED, ("", None))
    if digest == table.file_hash.digest():
        st.button(
            "Go back to the last choices that worked",
            key="undo_choices",
            on_click=change_question,
            args=(lambda now: now.with_cohort_of(worked),),
        )


def _show_summary(cohort: Cohort, is_answered: bool) -> None:
    flow, aim = cohort.flow, cohort.sample.outcome.type.distribution(cohort.sample)
    rows = f" in {counted(flow.rows_kept, 'row')}" if flow.rows_kept > flow.patients else ""
    predictors = counted(len(cohort.sample.features), "predictor")
    size = escape_markdown(f"{counted(flow.patients, 'patient')}{rows}; {aim}; {predictors}.")
    with st.container(horizontal=True, vertical_alignment="center", key="cohort_summary"):
        st.markdown(f"**{escape_markdown(cohort.question)}**  \n{size}", width="stretch")
        if is_answered:
            link_to("model", "See how well it is predicted")
    with st.container(gap="xsmall"):
        show_lines(patient_notes(cohort))
        show_lines(cautions(cohort), "caution")
        for sentence in filter(None, (impossible(cohort), doubt(cohort))):
            st.markdown(f"{sentence}.")
        offer_outliers(cohort)


def _show_tabs(analysis: Analysis) -> None:
    label, tab = open_tab([*TOOLS, *VIEWS], "cohort_tab")
    with tab:
        if label in TOOLS:
            TOOLS[label](analysis)
        elif not analysis.problem:
            VIEWS[label](analysis.cohort)
        else:
            st.caption("This follows once the choices above give a cohort.")


def _show_reading(table: Table) -> None:
    if (options := show_reading(table)) != table.options:
        read_again(options)
        st.rerun()
