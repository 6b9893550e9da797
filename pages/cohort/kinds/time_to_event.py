"""The event, the follow-up, the horizon and any competing event."""

import pandas as pd
import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.intake.follow_up_times import unit_of
from wardlight.core.intake.outcome import FEW_VALUES
from wardlight.core.intake.values import is_date, is_number
from wardlight.pages.cohort.changes import choose_cohort
from wardlight.pages.cohort.kinds import binary
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.pick import few_values

TITLE = "Time to event"


def suits(values: pd.Series) -> bool:
    return not is_number(values) or values.nunique() <= FEW_VALUES


def show(analysis: Analysis) -> None:
    table, chosen = analysis.table, analysis.resolved
    event, rivals = st.columns(2)
    with event:
        binary.show(analysis)
    others = [x for x in few_values(table.values[chosen.outcome]) if x not in chosen.events]

    def compete(values: list[str]) -> None:
        # What is unticked here has been decided too.
        before = (*chosen.censored, *chosen.competing)
        censored = tuple(each for each in before if each not in values)
        choose_cohort(competing=tuple(values), censored=censored)

    rivals.multiselect(
        "Competing events",
        list(dict.fromkeys([*others, *chosen.competing])),
        placeholder="None",
        select_all=False,
        help="After these the event can no longer happen, as death in hospital cannot after "
        "discharge. Every other value counts as censored: lost from view, and still at risk.",
        **bind("competing", list(chosen.competing), compete),
    )
    columns, horizon = st.columns(2)
    columns.multiselect(
        "Follow-up",
        [
            name
            for name, values in table.values.items()
            if name in chosen.follow_up
            or (name != chosen.outcome and (is_number(values) or is_date(values)))
        ],
        max_selections=2,
        placeholder="Choose a number, or two dates",
        select_all=False,
        help="The time to the event, or else to when the patient was last seen. Two dates give "
        "the days between them.",
        **bind("follow_up", list(chosen.follow_up), lambda to: choose_cohort(follow_up=tuple(to))),
    )
    unit = unit_of(table, chosen.follow_up) if chosen.follow_up else ""
    horizon.number_input(
        f"Horizon, in {unit or 'the unit of follow-up'}",
        min_value=0.0,
        value=None,
        step=1.0,
        format="%g",
        placeholder="By when?",
        help="The risks that you see are risks by this time. The Model page can move it too.",
        **bind("cohort_horizon", chosen.horizon, lambda to: choose_cohort(horizon=to)),
    )
