"""Step 2: when the prediction is made, and so which rows it may use."""

from dataclasses import replace
from functools import partial

import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.intake.choices import DEFAULT_WINDOW, CohortChoices
from wardlight.core.intake.moment import when_predicted
from wardlight.core.intake.table import Table
from wardlight.core.intake.times import counts_hours, labels_of, lacks_clock
from wardlight.pages.cohort.changes import choose_cohort
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.pick import as_they_are, pick
from wardlight.pages.shared.text import escape_markdown

TITLE = "When is the prediction made?"
MOMENTS = {
    "first-row": "At the first row",
    "hours": "Some hours into the stay",
    "end": "Once all the rows are in",
    "rows": "At every row, for its own outcome",
}
REDUCTIONS = {
    "first": "First value",
    "last": "Last value",
    "lowest": "Lowest value",
    "highest": "Highest value",
    "mean": "Mean value",
}
_WIDTH = 270


def answer(analysis: Analysis) -> str:
    chosen = _in_force(analysis)
    if chosen.reduction is None:
        return ""
    when = when_predicted(chosen)
    value = REDUCTIONS.get(chosen.reduction, "").lower()
    return when[0].upper() + when[1:] + (f", from each column's {value}" if value else "")


def show(analysis: Analysis) -> None:
    table, chosen, proposal = analysis.file_table, _in_force(analysis), analysis.proposed_rows
    names = [c.name for c in table.columns if c.name not in (chosen.outcome, chosen.patient)]
    if not proposal.stay_repeats and not chosen.admission:
        whose = "stay" if proposal.readmits else "patient"
        st.caption(f"Each {whose} has one row, so the prediction is made from that row.")
        if sum(table.column(name).kind == "date" for name in names) > 1:
            _show_origin(table, chosen, names, "To leave out late rows, count hours from")
        return
    moment = _moment(chosen, counts_hours(table, chosen))
    with st.container(horizontal=True):
        _show_moment(chosen, moment, counts_hours(table, chosen))
        if moment == "hours":
            st.number_input(
                "Hours",
                min_value=0.0,
                step=DEFAULT_WINDOW / 4,
                format="%g",
                width=130,
                help="Nothing measured later is used.",
                **bind(
                    "window",
                    chosen.window,
                    lambda x: choose_cohort(window=x, reduction=chosen.reduction),
                ),
            )
            _show_origin(table, chosen, names, "Counted from")
        if moment in ("hours", "end"):
            pick(
                "Of several values by then, use the",
                REDUCTIONS,
                chosen.reduction,
                lambda how: choose_cohort(reduction=how),
                key="reduction",
                width=_WIDTH,
            )
    if moment != "rows":
        with st.container(horizontal=True):
            _show_time(table, chosen, names)


def _in_force(analysis: Analysis) -> CohortChoices:
    """While the moment is asked about, nothing is shown as its answer."""
    chosen, problem = analysis.proposed_rows.choices, analysis.problem
    if problem and problem.code == "moment":
        return replace(chosen, reduction=analysis.choices.cohort.reduction)
    return chosen


def _moment(chosen: CohortChoices, in_hours: bool) -> str | None:
    if chosen.reduction not in REDUCTIONS:
        return chosen.reduction
    return "hours" if in_hours and chosen.window is not None else "end"


def _show_moment(chosen: CohortChoices, moment: str | None, in_hours: bool) -> None:
    def choose(moment: str) -> None:
        how = chosen.reduction if chosen.reduction in REDUCTIONS else "first"
        if moment == "hours":
            choose_cohort(reduction=how, window=chosen.window or DEFAULT_WINDOW)
        elif moment == "end":
            choose_cohort(reduction=how, window=None, admission="", admission_clock=None)
        else:
            choose_cohort(reduction=moment, admission="", admission_clock=None)

    pick(
        "The prediction is made",
        {key: text for key, text in MOMENTS.items() if in_hours or key != "hours"},
        moment,
        choose,
        key="moment",
        width=_WIDTH,
        help="Later values look more accurate, but are not there yet when you triage. Patients "
        "who already have the event are left out.",
    )


def _show_origin(table: Table, chosen: CohortChoices, names: list[str], label: str) -> None:
    kind = table.column(chosen.time).kind if chosen.time else "date"
    origins = [n for n in names if table.column(n).kind == kind != "category" and n != chosen.time]
    pick(
        label,
        {"": "The first row"} | as_they_are([*origins, *filter(None, [chosen.admission])]),
        chosen.admission,
        lambda name: choose_cohort(admission=name, admission_clock=None),
        key="admission",
        width=_WIDTH,
        help="The first row, or a column that says when the patient was admitted.",
    )


def _show_time(table: Table, chosen: CohortChoices, names: list[str]) -> None:
    def choose(name: str) -> None:
        stay = {"stay": None} if chosen.stay == chosen.time else {}
        choose_cohort(time=name, clock=None, periods=(), admission="", **stay)

    pick(
        "Rows are put in order by",
        {"": "Their order in the file"} | as_they_are(names),
        chosen.time,
        choose,
        key="time",
        width=_WIDTH,
        help="The column that says when each row was taken: a date, a number or a period.",
    )
    for role, date in (("clock", chosen.time), ("admission_clock", chosen.admission)):
        if date and (getattr(chosen, role) or lacks_clock(table.values[date])):
            pick(
                escape_markdown(f"The time of day for {date}"),
                {"": "Not recorded"} | as_they_are([name for name in names if name != date]),
                getattr(chosen, role),
                partial(_choose_role, role),
                key=role,
                width=_WIDTH,
            )
    if chosen.time and table.column(chosen.time).kind == "category":
        st.multiselect(
            "The periods, earliest first",
            list(dict.fromkeys([*labels_of(table, chosen.time)[1], *chosen.periods])),
            placeholder="As their words say",
            select_all=False,
            width=2 * _WIDTH,
            help="Pick them all, in order, if their words do not give the order.",
            **bind("periods", list(chosen.periods), lambda x: choose_cohort(periods=tuple(x))),
        )


def _choose_role(role: str, name: str) -> None:
    choose_cohort(**{role: name})
