"""The order of an outcome's levels."""

import numpy as np
import pandas as pd
import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.intake.level_order import usual_order
from wardlight.core.intake.levels import MOST_LEVELS, known_values
from wardlight.core.intake.values import values_of
from wardlight.core.phrases import quoted
from wardlight.pages.cohort.changes import choose_cohort
from wardlight.pages.cohort.kinds.merging import show_merging
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.text import escape_markdown

TITLE = "Ordered levels"


def suits(values: pd.Series) -> bool:
    return 2 < values.nunique() <= MOST_LEVELS


def offer(analysis: Analysis) -> None:
    """For a column of no stated kind. Making an event of levels would throw most of it away."""
    table, name = analysis.table, analysis.resolved.outcome
    if not suits(table.values[name]):
        return
    values = known_values(table, np.ones(len(table.values), dtype=bool), name)
    if len(values) < 3 or (order := usual_order(values, table.column(name).aliases)) is None:
        return
    st.markdown(
        escape_markdown(f"These look like levels: {', '.join(order)}. To predict them all:")
    )
    with st.container(horizontal=True, gap="xsmall"):
        for place, way in enumerate((order, order[::-1])):
            st.button(
                escape_markdown(f"Ordered levels, and {quoted(way[-1])} is the worst"),
                key=f"as_levels_{place}",
                on_click=choose_cohort,
                kwargs={"kind": "ordered", "levels": tuple(way), "events": (), "worse": None},
            )


def show(analysis: Analysis) -> None:
    chosen = analysis.resolved
    levels, held = list(chosen.levels), list(values_of(analysis.table.values[chosen.outcome]))
    st.multiselect(
        "The levels, from mildest to worst",
        list(dict.fromkeys(held[: 5 * MOST_LEVELS] + levels)),
        placeholder="Pick the mildest first",
        select_all=False,
        wrap=True,
        help="They stand in the order in which you pick them.",
        **bind("levels", levels, lambda levels: choose_cohort(levels=tuple(levels))),
    )
    if len(levels) < 2:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if not analysis.problem:
            st.markdown(f"The worst is **{escape_markdown(levels[-1])}**.", width="content")
        st.button(
            "Reverse the order",
            key="reverse_levels",
            size="small",
            on_click=lambda: choose_cohort(levels=tuple(levels[::-1])),
        )
    show_merging(analysis)
