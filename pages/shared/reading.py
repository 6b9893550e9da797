"""Show how a file was read, and let the user correct it."""

import pandas as pd
import streamlit as st

from wardlight.core.errors import WardlightError
from wardlight.core.intake.corrections import with_missing_codes
from wardlight.core.intake.table import (
    FATES,
    AmbiguousFileError,
    QuestionError,
    ReadOptions,
    T,
    Table,
)
from wardlight.core.phrases import counted, listed
from wardlight.pages.shared.joining import joining_form
from wardlight.pages.shared.layout import bind_view, in_view
from wardlight.pages.shared.reading_forms import columns_form, file_form, offer_reset, rename_form
from wardlight.pages.shared.remedies import as_controls
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown

_CORRECT = "Correct it"
_PREVIEW_ROWS = 20
_PREVIEW_COLUMNS = 100
_MOST_LISTED = 2000


def show_reading(table: Table) -> ReadOptions:
    """Returns the options now wanted, which are `table.options` unless the user changed them."""
    st.markdown(
        "\n".join(f"- {escape_markdown(note.text)}" for note in table.notes if note.column is None)
    )
    _warn_of_unreadable_cells(table)
    wanted = _offer_likely_codes(table)
    views = {"Columns": _show_columns, "Odd cells": _show_odd_cells, "Preview": _show_preview}
    labels = [*views, _CORRECT]
    label = in_view(labels, "reading_tab")
    tabs = dict(zip(labels, st.tabs(labels, **bind_view("reading_tab", label)), strict=True))
    if label in views:
        with tabs[label]:
            views[label](table)
    # Once opened, the forms stay, or a look at the preview would lose what was typed in them.
    view = visitor().view
    if label == _CORRECT:
        view[_CORRECT] = table.digest
    if view.get(_CORRECT) != table.digest:
        return wanted
    with tabs[_CORRECT]:
        wanted = file_form(wanted, table.layout, table.digest)
        wanted = joining_form(wanted, table, table.digest)
        wanted = columns_form(wanted, table)
        wanted = rename_form(wanted, table)
        return offer_reset(wanted)


def ask(error: QuestionError[T]) -> T | None:
    """Draw the question with a button for each answer. Returns what the one clicked holds."""
    st.warning(escape_markdown(error.message))
    with st.container(horizontal=True):
        for place, answer in enumerate(error.answers):
            label = escape_markdown(answer.label[:1].upper() + answer.label[1:])
            if st.button(label, key=f"reading_answer_{place}", type="primary"):
                return answer.options
    return None


def show_failure(error: WardlightError, options: ReadOptions) -> ReadOptions:
    """Say why the file was not read. Returns the options to try next."""
    if isinstance(error, AmbiguousFileError):
        if answered := ask(error):
            return answered
    else:
        st.error(escape_markdown(error.worded(as_controls)))
    with st.expander("Say how to read the file"):
        key = str(hash(repr(options)))
        return offer_reset(joining_form(file_form(options, None, key), None, key))


def _warn_of_unreadable_cells(table: Table) -> None:
    counts = {
        column.name: sum(cell.count for cell in column.odd_cells if cell.reason == "unreadable")
        for column in table.columns
    }
    if names := [name for name, count in counts.items() if count]:
        st.warning(
            f"{counted(sum(counts.values()), 'cell')} in {escape_markdown(listed(names))} could "
            "not be read, and will count as missing. See Odd cells."
        )


def _offer_likely_codes(table: Table) -> ReadOptions:
    options = table.options
    coded = {column.key: column for column in table.columns if column.likely_codes}
    if not coded:
        return options
    with st.container(border=True):
        st.markdown(
            "**Some values look like codes for “not measured”.** They were kept as numbers."
        )
        chosen = st.multiselect(
            "Likely codes",
            list(coded),
            # A high value may be an analyser's ceiling, and those patients are the sickest.
            default=[key for key in coded if min(map(float, coded[key].likely_codes)) <= 0],
            format_func=lambda key: f"{coded[key].name}: {table.counted_codes(coded[key])}",
            key=f"reading_codes_{table.digest}",
            help="Leave out any column in which the value is real, as an analyser's ceiling is.",
        )
        if st.button("Treat as missing", key="reading_treat_codes", disabled=not chosen):
            return with_missing_codes(options, {key: coded[key].likely_codes for key in chosen})
    return options


def _show_columns(table: Table) -> None:
    remarks: dict[str | None, list[str]] = {}
    for note in table.notes:
        remarks.setdefault(note.column, []).append(note.text)
    frame = pd.DataFrame(
        [
            (c.name, c.kind, c.unit, c.missing, " ".join(remarks.get(c.name, ())))
            for c in table.columns
        ],
        columns=["Column", "Read as", "Unit", "Missing", "Notes"],
    )
    st.dataframe(frame, hide_index=True)


def _show_odd_cells(table: Table) -> None:
    rows = [
        (column.name, cell.text, FATES[cell.reason], cell.count, cell.first_row)
        for reason in sorted(FATES, key=lambda reason: reason == "missing")
        for column in table.columns
        for cell in column.odd_cells
        if cell.reason == reason
    ]
    if not rows:
        st.caption("Every cell is either blank or was read as it stands.")
        return
    headings = ["Column", "The file says", "Read as", "Cells", "First data row"]
    st.dataframe(pd.DataFrame(rows[:_MOST_LISTED], columns=headings), hide_index=True)
    if len(rows) > _MOST_LISTED:
        st.caption(f"The first {_MOST_LISTED:,} of {len(rows):,}.")


def _show_preview(table: Table) -> None:
    raw = st.toggle("The file's own text", key="reading_raw", help="Off, it shows what was read.")
    shown = (table.cells if raw else table.values).iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
    st.dataframe(shown, hide_index=True, placeholder="")
    st.caption(
        f"{len(shown):,} of {counted(len(table.values), 'row')} and "
        f"{shown.shape[1]:,} of {counted(len(table.columns), 'column')}."
    )
