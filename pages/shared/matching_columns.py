"""The columns that a model needs, and how a later file was read."""

import pandas as pd
import streamlit as st

from wardlight.core.errors import WardlightError
from wardlight.core.intake.new_patients import NewPatients
from wardlight.core.storage.spreadsheet import to_csv
from wardlight.core.triage import export
from wardlight.core.triage.matching.matched_file import ColumnFixes, spare_columns
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.pages.server.downloads import download
from wardlight.pages.shared.matching_state import MatchingState
from wardlight.pages.shared.reading import show_failure, show_reading
from wardlight.pages.shared.text import escape_markdown


def patients_or_failure(page_state: MatchingState) -> NewPatients | None:
    """The desk's file as read; or None, having drawn its progress or why it cannot be read."""
    assert page_state.saved is not None
    patients = page_state.read_or_progress()
    if not isinstance(patients, WardlightError):
        return patients
    if (options := show_failure(patients, page_state.options)) != page_state.options:
        page_state.options = options
        st.rerun()
    with st.container(horizontal=True):
        offer_template(page_state.saved)
        offer_undo(page_state)
    return None


def offer_template(saved: SavedModel) -> None:
    download(
        "Download a template",
        to_csv(export.template(saved)),
        "triage-template.csv",
        key="template",
        help="An empty file with the columns that the model needs.",
    )


def offer_undo(page_state: MatchingState) -> None:
    if page_state.mapping or page_state.fixes != ColumnFixes():
        st.button(
            "Undo my changes to the columns",
            key="undo_columns",
            help="Go back to the file as it was uploaded.",
            on_click=page_state.start_again,
        )


def show_expected(saved: SavedModel) -> None:
    table: pd.DataFrame = export.expected_columns(saved)
    share = st.column_config.ProgressColumn(
        format="%.0f%%", max_value=100, help="Its share of the model's movement in the cohort."
    )
    st.dataframe(table, hide_index=True, column_config={table.columns[-1]: share})


def show_file(page_state: MatchingState, patients: NewPatients) -> None:
    matched = [f"{theirs} stands for {ours}." for ours, theirs in page_state.mapping.items()]
    lines = [*(note.text for note in patients.notes), *matched, *page_state.fixes.in_words()]
    st.markdown(f"**{escape_markdown(patients.table.name)}.** {escape_markdown(' '.join(lines))}")
    _ask_for_roles(page_state, patients)
    offer_undo(page_state)
    if (options := show_reading(patients.table)) != page_state.options:
        page_state.options = options
        st.rerun()


def _ask_for_roles(page_state: MatchingState, patients: NewPatients) -> None:
    """The patient and the time are not needed for a list, so they never stop one."""
    choices, has = patients.schema.choices, patients.table.values.columns
    for name, role in ((choices.patient, "identifies the patient"), (choices.time, "is the time")):
        if name and name not in has:
            column = st.selectbox(
                f"Which column {role}?",
                spare_columns(patients),
                index=None,
                width=300,
                help=escape_markdown(f"In the cohort it was {name}."),
            )
            if column:
                page_state.map({name: column})
                st.rerun()
