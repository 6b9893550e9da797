"""Which classes are urgent, and which count as one."""

import pandas as pd
import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.intake.levels import MOST_LEVELS
from wardlight.core.intake.values import is_number
from wardlight.pages.cohort.changes import choose_cohort
from wardlight.pages.cohort.kinds.merging import show_merging
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.pick import few_values

TITLE = "Several classes, with no order"


def suits(values: pd.Series) -> bool:
    return 2 < values.nunique() <= MOST_LEVELS


def offer(analysis: Analysis) -> None:
    """For a column of names. Making an event of them would throw most of it away."""
    values = analysis.table.values[analysis.resolved.outcome]
    if suits(values) and not is_number(values) and not analysis.resolved.events:
        st.button(
            "Predict them all, as classes with no order",
            key="as_classes",
            on_click=choose_cohort,
            kwargs={"kind": "classes", "worse": None},
        )


def show(analysis: Analysis) -> None:
    chosen = analysis.resolved
    values = few_values(analysis.table.values[chosen.outcome])
    st.multiselect(
        "The urgent classes",
        list(dict.fromkeys([*values, *chosen.urgent])),
        placeholder="None yet, so the triage list has no order",
        select_all=False,
        wrap=True,
        help="The triage list puts first the patients who are likeliest to be in one of these.",
        **bind("urgent", list(chosen.urgent), lambda urgent: choose_cohort(urgent=tuple(urgent))),
    )
    show_merging(analysis)
