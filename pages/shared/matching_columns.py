"""The columns that a model needs, and how a later file was read."""

from contextlib import suppress
from dataclasses import replace

import pandas as pd
import streamlit as st

from wardlight.core.analysis.later import LaterChoices
from wardlight.core.errors import WardlightError
from wardlight.core.intake.corrections import carry_corrections
from wardlight.core.intake.new_patients import NewPatients
from wardlight.core.intake.table import ReadOptions, Table
from wardlight.core.storage.spreadsheet import to_csv
from wardlight.core.triage import export
from wardlight.core.triage.matching.account import changes_made
from wardlight.core.triage.matching.matched_file import ColumnFixes, spare_columns
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.pages.server.downloads import download
from wardlight.pages.shared.later_file import (
    PATIENCE_SECONDS,
    LaterRole,
    decide,
    later_file,
    map_columns,
)
from wardlight.pages.shared.matching_units import offer_any_conversion
from wardlight.pages.shared.reading import show_failure, show_reading
from wardlight.pages.shared.results import result_or_progress
from wardlight.pages.shared.text import escape_markdown

_JOBS = {
    "patient": "identifies the patient",
    "stay": "identifies the stay",
    "time": "is the time",
    "clock": "is the time of day",
    "admission": "is the time of admission",
    "admission_clock": "is the admission's time of day",
}


def patients_or_failure(role: LaterRole, saved: SavedModel) -> NewPatients | None:
    """The file as read; or None, having drawn its progress or why it cannot be read."""
    later = later_file(role)

    def show_refusal(error: WardlightError) -> None:
        if (options := show_failure(error, later.choices.reading)) != later.choices.reading:
            _read_again(role, None, options)
        with st.container(horizontal=True):
            offer_template(saved)
            offer_undo(role)

    return result_or_progress(
        f"{role}/read", later.patients(), "Reading the file", None, PATIENCE_SECONDS, show_refusal
    )


def _read_again(role: LaterRole, before: Table | None, options: ReadOptions) -> None:
    # If the file cannot be read that way, the next run says so beside the form.
    with suppress(WardlightError):
        options = carry_corrections(later_file(role).source.content, before, options)
    decide(role, lambda choices: replace(choices, reading=options))
    st.rerun()


def offer_template(saved: SavedModel) -> None:
    download(
        "Download a template",
        to_csv(export.template(saved)),
        "triage-template.csv",
        key="template",
        help="An empty file with the columns that the model needs.",
    )


def offer_undo(role: LaterRole) -> None:
    choices = later_file(role).choices
    if choices.mapping or choices.fixes != ColumnFixes():
        st.button(
            "Undo my changes to the columns",
            key="undo_columns",
            help="Go back to the file as it was uploaded.",
            on_click=decide,
            args=(role, lambda _: LaterChoices()),
        )


def show_expected(saved: SavedModel) -> None:
    table: pd.DataFrame = export.expected_columns(saved)
    share = st.column_config.ProgressColumn(
        format="%.0f%%", max_value=100, help="Its share of the model's movement in the cohort."
    )
    st.dataframe(table, hide_index=True, column_config={table.columns[-1]: share})


def show_file(role: LaterRole, saved: SavedModel, patients: NewPatients) -> None:
    later = later_file(role)
    lines = [note.text for note in patients.notes]
    with suppress(WardlightError):  # the other tabs say why a fix is refused
        ward = later.matched().get()
        lines += [*changes_made(ward), *ward.fixes.in_words()]
    st.markdown(f"**{escape_markdown(patients.table.name)}.** {escape_markdown(' '.join(lines))}")
    _ask_for_roles(role, patients)
    offer_any_conversion(role, saved, patients.table)
    offer_undo(role)
    if (options := show_reading(patients.table)) != patients.table.options:
        _read_again(role, patients.table, options)


def _ask_for_roles(role: LaterRole, patients: NewPatients) -> None:
    """The patient and the time are not needed for a list, so they never stop one."""
    choices, has = patients.schema.choices, patients.table.values.columns
    jobs = {getattr(choices, each): job for each, job in _JOBS.items()}
    for name, job in jobs.items():
        if name and name not in has:
            column = st.selectbox(
                f"Which column {job}?",
                spare_columns(patients),
                index=None,
                width=300,
                help=escape_markdown(f"In the cohort it was {name}."),
            )
            if column:
                map_columns(role, {name: column})
                st.rerun()
