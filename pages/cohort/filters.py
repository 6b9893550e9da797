"""The controls that leave rows out."""

import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.intake.choices import OPERATORS, Filter
from wardlight.pages.cohort.changes import choose_cohort
from wardlight.pages.shared.pick import few_values
from wardlight.pages.shared.text import escape_markdown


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
        if operator in OPERATORS[:2] and (levels := few_values(values)):
            hint = "Several = filters on one column keep any of their values."
            box = "filter_value"
            value.selectbox("this value", levels, key=box, help=hint)
        else:
            hint = "Write a date as 2020-01-31."
            box = "filter_text"
            value.text_input("this value", key=box, help=hint)

        def add_filter() -> None:
            # Read now, since a typed value may arrive only with this very click.
            rule = Filter(name, operator, st.session_state[box].strip())
            if not rule.value:
                st.toast("Give the filter a value first.")
            elif rule not in filters:
                choose_cohort(filters=(*filters, rule))

        add.button("Add the filter", key="add_filter", on_click=add_filter)
    for place, old in enumerate(filters):
        st.button(
            escape_markdown(f"Remove the filter {old.column} {old.operator} {old.value}"),
            key=f"remove_filter_{place}",
            on_click=choose_cohort,
            kwargs={"filters": filters[:place] + filters[place + 1 :]},
        )
