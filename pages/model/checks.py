"""The checks that run on request, and the record of those that have run."""

from dataclasses import replace

import streamlit as st

from wardlight.core.analysis.checks import CHECKS
from wardlight.core.figures.checks import refit_scatter
from wardlight.core.intake.cohort import Cohort
from wardlight.core.report.check_sections import section_of
from wardlight.core.validation.checks.groups import grouping_columns
from wardlight.core.validation.checks.stability import Stability
from wardlight.core.validation.evaluation import Cut, Evaluation
from wardlight.pages.shared.layout import bind_view, in_view
from wardlight.pages.shared.on_request import check_on_request, show_section
from wardlight.pages.shared.state import current

MOST_PATIENTS_LISTED = 500

# Relief's own check is on the Features page.
OFFERED = [name for name, entry in CHECKS.items() if "relief" not in entry.takes]


def show_checks(evaluation: Evaluation) -> None:
    analysis, name = current(), in_view(OFFERED, "check")
    cohort = analysis.cohort
    st.radio(
        "Check",
        OFFERED,
        format_func=lambda name: CHECKS[name].title,
        horizontal=True,
        help="Each check that you run for these settings goes into the report.",
        **bind_view("check", name),
    )
    st.caption(CHECKS[name].question)
    column = _choose_column(cohort) if CHECKS[name].needs_column else ""
    check = check_on_request(analysis.check_request(name, column), "Run this check", "run_check")
    if check is None:
        return
    cut = evaluation.cut(analysis.threshold)
    section = section_of(check, cut)
    if isinstance(check, Stability):
        panel = replace(section.panels[0], figure=refit_scatter(check))
        show_section(replace(section, panels=(panel,)), "check")
        _list_patients(check, cohort, cut)
    else:
        show_section(section, "check")


def _choose_column(cohort: Cohort) -> str:
    columns = grouping_columns(cohort)
    column = in_view(columns, "check_column")
    st.selectbox(
        "Group by",
        columns,
        width=360,
        help="Any column of the file. Numbers are cut into quarters, and dates into periods.",
        **bind_view("check_column", column),
    )
    return column


def _list_patients(check: Stability, cohort: Cohort, cut: Cut) -> None:
    table = check.least_steady(cut, MOST_PATIENTS_LISTED)
    if cohort.choices.patient:
        table.insert(0, "Patient", cohort.values[cohort.choices.patient].to_numpy()[table.index])
    else:
        table.insert(0, "Patient, counted from the top of the cohort", table.index + 1)
    style = st.column_config.NumberColumn(format=check.outcome.type.scale.cell_format)
    st.caption("The least steady patients first. This list stays out of the report.")
    st.dataframe(
        table, hide_index=True, height=250, column_config=dict.fromkeys(table.columns[1:], style)
    )
