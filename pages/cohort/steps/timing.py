"""Step 2: when the prediction is made, and so which rows it may use."""

import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.intake.choices import DEFAULT_WINDOW
from wardlight.pages.cohort.changes import choose_cohort
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.pick import as_they_are, pick

TITLE = "When is the prediction made?"
REDUCTIONS = {
    "first": "First value (what triage has)",
    "last": "Last value",
    "lowest": "Lowest value",
    "highest": "Highest value",
    "mean": "Mean value",
    "rows": "Keep every row; validate by patient",
}


def answer(analysis: Analysis) -> str:
    return REDUCTIONS.get(analysis.resolved.reduction or "", "")


def show(analysis: Analysis) -> None:
    table = analysis.table
    cohort = None if analysis.problem else analysis.cohort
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
