"""Which values of the outcome are the event."""

import pandas as pd
import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.intake.values import is_number
from wardlight.pages.cohort.changes import choose_cohort
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.pick import as_they_are, few_values, pick

TITLE = "An event"


def suits(values: pd.Series) -> bool:
    return True


def show(analysis: Analysis) -> None:
    def store(events: list[str]) -> None:
        # The name of one event would mislead as that of another.
        label = "" if analysis.resolved.events else analysis.resolved.label
        choose_cohort(events=tuple(events), kind=kind, label=label, worse=None)

    values = analysis.table.values[analysis.resolved.outcome]
    takes_rule = is_number(values) and values.nunique() > 2
    levels, events = few_values(values), list(analysis.resolved.events)
    kind = analysis.choices.cohort.kind or (None if analysis.resolved.is_timed else "binary")
    label, help_text = (
        "The event to find, which is the worse outcome",
        "The list starts with those likeliest to have it.",
    )
    if len(levels) == 2:
        pick(
            label,
            as_they_are(levels),
            next((event for event in events if event in levels), None),
            lambda event: store([event]),
            width=400,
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
        width=400,
        help=f"{help_text} No other value counts as the event.",
        **bind("events", events, store),
    )
