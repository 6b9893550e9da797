"""A number on a scale."""

import pandas as pd
import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.intake.values import is_number
from wardlight.pages.cohort.changes import choose_cohort
from wardlight.pages.shared.binding import bind

TITLE = "Continuous"
ENDS = {"high": "Higher is worse", "low": "Lower is worse"}


def suits(values: pd.Series) -> bool:
    return is_number(values) and values.nunique() > 2


def show(analysis: Analysis) -> None:
    st.radio(
        "Which end is worse?",
        list(ENDS),
        index=None,
        format_func=ENDS.__getitem__,
        horizontal=True,
        help="The list starts from that end. On some triage scales, level 1 is the most urgent.",
        **bind("worse", analysis.resolved.worse, lambda end: choose_cohort(worse=end)),
    )
