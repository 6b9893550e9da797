"""The controls that say what is predicted, and which rows make a patient."""

import pandas as pd
import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.intake.choices import DEFAULT_WINDOW, OPERATORS, Filter
from wardlight.core.intake.outcome import MOST_VALUES
from wardlight.core.intake.values import is_number, values_of
from wardlight.pages.cohort.changes import (
    change_question,
    choose_cohort,
)
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.pick import as_they_are, pick
from wardlight.pages.shared.text import escape_markdown

KINDS = {"binary": "An event", "continuous": "Continuous"}
REDUCTIONS = {
    "first": "First value (what triage has)",
    "last": "Last value",
    "lowest": "Lowest value",
    "highest": "Highest value",
    "mean": "Mean value",
    "rows": "Keep every row; validate by patient",
}


def show_outcome(analysis: Analysis) -> None:
    table = analysis.table
    names = [column.name for column in table.columns]
    chosen = analysis.resolved
    outcome, kind, event, patient = st.columns(4)
    with outcome:
        pick(
            "What to predict",
            as_they_are(names),
            chosen.outcome or None,
            lambda name: change_question(lambda now: now.with_outcome(name)),
            key="outcome",
            prompt="Choose the outcome",
            help="The column that holds the outcome, such as death or a severity score.",
        )
    if not chosen.outcome:
        return
    values = table.values[chosen.outcome]
    could_be_continuous = is_number(values) and values.nunique() > 2
    with kind:
        pick(
            "It is",
            KINDS,
            chosen.kind or (None if could_be_continuous else "binary"),
            lambda kind: choose_cohort(kind=kind, events=()),
            key="outcome_kind",
            prompt="An event, or continuous",
            disabled=not could_be_continuous and chosen.kind != "continuous",
            help="An event happens or does not. A continuous outcome is a number on a scale.",
        )
    if chosen.kind == "continuous":
        patient = event
    else:
        with event:
            _show_event(analysis, values, could_be_continuous)
    with patient:
        pick(
            "Patients are identified by",
            {"": "Nothing: each row is a patient"}
            | as_they_are([name for name in names if name != chosen.outcome]),
            chosen.patient,
            lambda name: choose_cohort(
                patient=name, time=None, reduction=None, trust_patient=False
            ),
            key="patient",
            prompt="Found automatically",
            help="Rows that share this value are one patient, and are never split in validation.",
        )


def _few_values(values: pd.Series) -> list[str]:
    return list(values_of(values)) if values.nunique() <= MOST_VALUES else []


def _show_event(analysis: Analysis, values: pd.Series, takes_rule: bool) -> None:
    levels, events = _few_values(values), list(analysis.resolved.events)
    label, help_text = "The event to find", "The risks that you see are risks of this."
    if len(levels) == 2:
        pick(
            label,
            as_they_are(levels),
            next((event for event in events if event in levels), None),
            lambda event: choose_cohort(events=(event,)),
            key="event",
            prompt="Choose the event",
            help=help_text,
        )
        return
    st.multiselect(
        label,
        list(dict.fromkeys(levels + events)),
        placeholder="Choose values, or type >0" if takes_rule else "Choose one or more values",
        accept_new_options=takes_rule,
        select_all=False,
        wrap=True,
        help=f"{help_text} Every other value counts as no event.",
        **bind("events", events, lambda events: choose_cohort(events=tuple(events), kind="binary")),
    )


def show_reduction(analysis: Analysis) -> None:
    table = analysis.table
    cohort = None if analysis.problem else analysis.cohort
    if analysis.choices.cohort.trust_patient or (cohort and cohort.grouping.parted):
        st.checkbox(
            "Rows with one identifier are one patient, even if their sex or age differs",
            help="Tick this if the differences are slips, or to keep a family or a site together.",
            **bind(
                "trust_patient",
                analysis.choices.cohort.trust_patient,
                lambda trusted: choose_cohort(trust_patient=trusted, time=None, reduction=None),
            ),
        )
    if cohort and cohort.flow.patients == cohort.flow.rows_kept:
        st.caption("Each patient has one row.")
        return
    chosen = analysis.resolved
    reduction, time, window = st.columns(3)
    with reduction:
        pick(
            "From a patient's several rows, use each column's",
            REDUCTIONS,
            chosen.reduction,
            lambda how: choose_cohort(reduction=how),
            key="reduction",
            help="Later values look more accurate, but are not there yet when you triage.",
        )
    clocks = [
        c.name for c in table.columns if c.kind in ("date", "number") or c.name == chosen.time
    ]
    with time:
        pick(
            "Rows are put in order by",
            {"": "Their order in the file"}
            | as_they_are([name for name in clocks if name != chosen.outcome]),
            chosen.time,
            lambda name: choose_cohort(time=name),
            key="time",
            help="The column that says when each row was taken.",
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
        **bind("window", chosen.window, lambda hours: choose_cohort(window=hours)),
    )


def show_filters(analysis: Analysis) -> None:
    table = analysis.table
    filters = analysis.choices.cohort.filters
    column, sign, value, add = st.columns([3, 1, 3, 2], vertical_alignment="bottom")
    name = column.selectbox(
        "Keep only rows where",
        ["", *(column.name for column in table.columns)],
        format_func=lambda name: name or "Choose a column…",
        key="filter_column",
        help="Leave out controls, children or another site. New patients are never filtered.",
    )
    if name:
        values = table.values[name]
        signs = OPERATORS if values.dtype.kind in "fM" else OPERATORS[:2]
        operator = sign.selectbox("is", signs, key="filter_operator", help="!= means is not.")
        if operator in OPERATORS[:2] and (levels := _few_values(values)):
            hint = "Several = filters on one column keep any of their values."
            text = value.selectbox("this value", levels, key="filter_value", help=hint)
        else:
            hint = "Write a date as 2020-01-31."
            text = value.text_input("this value", key="filter_text", help=hint).strip()
        rule = Filter(name, operator, text)
        add.button(
            "Add the filter",
            key="add_filter",
            disabled=not text or rule in filters,
            on_click=lambda: choose_cohort(filters=(*filters, rule)),
        )
    for place, old in enumerate(filters):
        st.button(
            escape_markdown(f"Remove the filter {old.column} {old.operator} {old.value}"),
            key=f"remove_filter_{place}",
            on_click=choose_cohort,
            kwargs={"filters": filters[:place] + filters[place + 1 :]},
        )
