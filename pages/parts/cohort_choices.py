"""The controls that say what is predicted, and which rows make a patient."""

from dataclasses import replace
from typing import get_args

import streamlit as st

from core.intake.choices import (
    DEFAULT_WINDOW,
    OPERATORS,
    Filter,
    Reduction,
    is_number,
    values_of,
)
from core.intake.outcome import MOST_VALUES
from core.intake.table import Table
from pages.parts.binding import bind
from pages.parts.cohort_desk import Desk
from pages.parts.text import plain

KINDS = {"binary": "An event", "continuous": "An amount"}
REDUCTIONS = {
    "first": "First value (what triage has)",
    "last": "Last value",
    "lowest": "Lowest value",
    "highest": "Highest value",
    "mean": "Mean value",
    "rows": "Keep every row; validate by patient",
}


def show_outcome(desk: Desk, table: Table) -> None:
    names = [column.name for column in table.columns]
    outcome, kind, event, patient = st.columns(4)

    def set_outcome(name: str) -> None:
        asked = desk.choices
        desk.change(
            outcome=name,
            events=(),
            kind=None,
            patient=None if asked.patient == name else asked.patient,
            time=None if asked.time == name else asked.time,
            include=tuple(other for other in asked.include if other != name),
            only=tuple(other for other in asked.only if other != name),
            confirmed=False,
        )

    chosen = desk.resolved
    outcome.selectbox(
        "What do you want to predict?",
        names,
        placeholder="Choose the outcome",
        help="The column that holds the outcome, such as death or a severity score.",
        **bind("outcome", chosen.outcome or None, set_outcome),
    )
    if not chosen.outcome:
        return
    values = table.values[chosen.outcome]
    distinct = values.nunique()
    amount_possible = is_number(values) and distinct > 2
    kind.selectbox(
        "It is",
        list(KINDS),
        format_func=KINDS.__getitem__,
        placeholder="An event or an amount?",
        disabled=not amount_possible,
        help="An event happens or does not. An amount is a number on a scale.",
        **bind(
            "outcome_kind",
            chosen.kind or (None if amount_possible else "binary"),
            lambda kind: desk.change(kind=kind, events=()),
        ),
    )
    if chosen.kind != "continuous":
        with event:
            _show_event(
                desk, list(values_of(values)) if distinct <= MOST_VALUES else [], amount_possible
            )
    patient.selectbox(
        "Patients are identified by",
        ["", *(name for name in names if name != chosen.outcome)],
        format_func=lambda name: name or "Nothing: each row is a patient",
        placeholder="Found automatically",
        help="Rows that share this value are one patient, and are never split in validation.",
        **bind(
            "patient",
            chosen.patient,
            lambda name: desk.change(patient=name, time=None, reduction=None),
        ),
    )


def _show_event(desk: Desk, levels: list[str], takes_rule: bool) -> None:
    events = list(desk.resolved.events)
    label, help_text = "The event to find", "The risks that you see are risks of this."
    if len(levels) == 2:
        st.selectbox(
            label,
            levels,
            placeholder="Choose the event",
            help=help_text,
            **bind(
                "event",
                next((event for event in events if event in levels), None),
                lambda event: desk.change(events=(event,) if event else ()),
            ),
        )
        return
    st.multiselect(
        label,
        list(dict.fromkeys(levels + events)),
        placeholder="Choose values, or type >0" if takes_rule else "Choose one or more values",
        accept_new_options=takes_rule,
        help=f"{help_text} Every other value counts as no event.",
        **bind("events", events, lambda events: desk.change(events=tuple(events), kind="binary")),
    )


def show_reduction(desk: Desk, table: Table) -> None:
    cohort = desk.cohort
    if cohort and cohort.flow.patients == cohort.flow.rows_kept:
        st.caption("Each patient has one row.")
        return
    chosen = desk.resolved
    reduction, time, window = st.columns(3)
    reduction.selectbox(
        "From a patient's several rows, use each column's",
        get_args(Reduction),
        format_func=REDUCTIONS.__getitem__,
        help="Later values look more accurate, but are not there yet when you triage.",
        **bind("reduction", chosen.reduction, lambda how: desk.change(reduction=how)),
    )
    clocks = [c.name for c in table.columns if c.kind in ("date", "number")]
    time.selectbox(
        "Rows are put in order by",
        ["", *(name for name in clocks if name != chosen.outcome)],
        format_func=lambda name: name or "Their order in the file",
        help="The column that says when each row was taken.",
        **bind("time", chosen.time, lambda name: desk.change(time=name)),
    )
    window.number_input(
        "Hours after the patient's first row",
        min_value=0.0,
        value=None,
        step=DEFAULT_WINDOW / 4,
        format="%g",
        placeholder="No limit",
        disabled=not chosen.time or chosen.reduction == "rows",
        help="Later rows are not used. Clear the box to use the whole stay.",
        **bind("window", chosen.window, lambda hours: desk.change(window=hours)),
    )


def show_filters(desk: Desk, table: Table) -> None:
    filters = desk.choices.filters
    column, sign, value, add = st.columns([3, 1, 3, 2], vertical_alignment="bottom")
    name = column.selectbox(
        "Keep only rows where",
        [column.name for column in table.columns],
        index=None,
        placeholder="Choose a column",
        key="filter_column",
        help="Leave out controls, children or another site. New patients are never filtered.",
    )
    ordered = name is not None and table.values[name].dtype.kind in "fM"
    operator = sign.selectbox(
        "is",
        OPERATORS if ordered else OPERATORS[:2],
        key="filter_operator",
        help="!= means is not.",
    )
    few = name is not None and table.values[name].nunique() <= MOST_VALUES
    text = value.selectbox(
        "this value",
        list(values_of(table.values[name])) if name and few else [],
        index=None,
        placeholder="Choose or type a value",
        accept_new_options=True,
        key="filter_value",
        help="Write a date as 2020-01-31. Several = filters on one column keep any of them.",
    )
    rule = Filter(name or "", operator, text or "")
    add.button(
        "Add the filter",
        key="add_filter",
        disabled=not (name and text) or rule in filters,
        on_click=lambda: desk.change(filters=(*filters, rule)),
    )
    for place, old in enumerate(filters):
        st.button(
            plain(f"Remove the filter {old.column} {old.operator} {old.value}"),
            key=f"remove_filter_{place}",
            on_click=desk.choose,
            args=(replace(desk.choices, filters=filters[:place] + filters[place + 1 :]),),
        )
