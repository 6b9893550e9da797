"""Controls that convert a later file's column into the cohort's unit."""

from collections.abc import Sequence

import streamlit as st

from wardlight.core.errors import WardlightError
from wardlight.core.intake.conversion import Conversion, UnitChange
from wardlight.core.intake.fixes import has_unit
from wardlight.core.intake.table import Column, Table
from wardlight.core.triage.matching.account import changes_for
from wardlight.core.triage.matching.matched_file import needed_columns
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.pages.shared.later_file import LaterRole, fix, later_file
from wardlight.pages.shared.text import escape_markdown


def offer_changes(role: LaterRole, name: str, changes: Sequence[UnitChange]) -> None:
    for place, change in enumerate(changes):
        st.button(
            escape_markdown(f"It is {change.in_words}"),
            key=f"unit {name!r} {place}",
            help="Check it against the laboratory's report.",
            on_click=_convert,
            args=(role, name, change.conversion),
        )


def offer_conversion(role: LaterRole, column: Column) -> None:
    """One of the known units, or any factor."""
    name = column.name
    known = {f"It is {each.in_words}": each.conversion for each in changes_for(column)}
    chosen = st.selectbox(
        "Its unit here, or a factor",
        list(known),
        index=None,
        key=f"conversion {name!r}",
        placeholder="Choose, or type x10 or /88.4" if known else "Type x10, /88.4 or f-to-c",
        accept_new_options=True,
        width=300,
        help="A factor goes from the file's unit to the cohort's.",
    )
    if (
        st.button("Convert", key=f"convert {name!r}", type="primary", disabled=not chosen)
        and chosen
    ):
        try:
            _convert(role, name, known.get(chosen) or Conversion.parse(chosen))
        except WardlightError as error:
            st.error(escape_markdown(error))
        else:
            st.rerun()


def offer_any_conversion(role: LaterRole, saved: SavedModel, table: Table) -> None:
    needed = set(needed_columns(saved)).intersection(table.values)
    names = [each.name for each in saved.schema.inputs if has_unit(each) and each.name in needed]
    if role == "external":
        outcomes = {*saved.schema.outcome_inputs} - {*names}
        names += [c.name for c in table.columns if c.name in outcomes and c.kind == "number"]
    if not names:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Is a column in another unit?",
            names,
            index=None,
            key=f"{role}_column_to_convert",
            placeholder="Choose a column to convert",
            width=260,
        )
        if name:
            offer_conversion(role, table.column(name))


def _convert(role: LaterRole, name: str, conversion: Conversion) -> None:
    fix(role, converted={**later_file(role).choices.fixes.converted, name: conversion})
