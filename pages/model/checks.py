"""The checks that run on request, and the record of those that have run."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import streamlit as st

from wardlight.core.figures.checks import refit_scatter
from wardlight.core.intake.cohort import Cohort
from wardlight.core.report.check_sections import Check, section_of
from wardlight.core.validation.checks.by_group import held_out_groups, subgroups
from wardlight.core.validation.checks.groups import grouping_columns, groups_by
from wardlight.core.validation.checks.importance import importance
from wardlight.core.validation.checks.learning_curve import learning_curve
from wardlight.core.validation.checks.stability import Stability, stability
from wardlight.core.validation.evaluation import Evaluation
from wardlight.core.validation.study import Study
from wardlight.core.work import Progress
from wardlight.pages.shared.binding import bind_field
from wardlight.pages.shared.on_request import on_request, show_section
from wardlight.pages.shared.state import visitor

MOST_PATIENTS_LISTED = 500


@dataclass(frozen=True)
class _Request:
    cohort: Cohort
    study: Study
    evaluation: Evaluation
    column: str
    progress: Progress


@dataclass(frozen=True)
class _Offer:
    question: str
    run: Callable[[_Request], Check]
    needs_column: bool = False


OFFERS = {
    "Learning curve": _Offer(
        "Would more patients help? The model is fitted again to smaller shares of the cohort.",
        lambda r: learning_curve(r.study, r.evaluation.recipe, r.progress),
    ),
    "Subgroups": _Offer(
        "Does it serve every kind of patient equally well?",
        lambda r: subgroups(r.evaluation, groups_by(r.cohort, r.column), r.progress),
        needs_column=True,
    ),
    "Sites or periods": _Offer(
        "Would it work in a place or at a time that it has never seen? Each is held out in turn.",
        lambda r: held_out_groups(
            r.study, r.evaluation.recipe, groups_by(r.cohort, r.column), r.progress
        ),
        needs_column=True,
    ),
    "Stability": _Offer(
        "Would each patient get the same answer had other patients been recruited?",
        lambda r: stability(r.study.sample, r.evaluation.recipe, r.progress),
    ),
    "Importance": _Offer(
        "Which features does it lean on? Each is shuffled among patients that it has not seen.",
        lambda r: importance(r.study, r.evaluation.recipe, r.progress),
    ),
}


@dataclass
class _Checks:
    name: str = next(iter(OFFERS))
    column: str = ""
    # By the check's name and column. They last as long as the evaluation that they are about.
    done: WeakKeyDictionary[Evaluation, dict[tuple[str, str], Check]] = field(
        default_factory=WeakKeyDictionary
    )


def finished_checks(evaluation: Evaluation) -> list[Check]:
    return list(visitor().own(_Checks).done.get(evaluation, {}).values())


def show_checks(evaluation: Evaluation) -> None:
    state = visitor()
    own, cohort, study = state.own(_Checks), state.cohort, state.study()
    assert cohort is not None
    st.radio(
        "Check",
        list(OFFERS),
        horizontal=True,
        help="Each check that you run for these settings goes into the report.",
        **bind_field(own, "name", "check"),
    )
    name, offer = own.name, OFFERS[own.name]
    st.caption(offer.question)
    column = _choose_column(own, cohort) if offer.needs_column else ""
    done = own.done.setdefault(evaluation, {})

    def work(progress: Progress) -> Check:
        # Recorded here, so that it reaches the report even if this page has been left.
        done[name, column] = offer.run(_Request(cohort, study, evaluation, column, progress))
        return done[name, column]

    check = done.get((name, column)) or on_request(
        f"cohort/check/{name}", (evaluation, column), work, "Run this check", "run_check"
    )
    if check is None:
        return
    cut = evaluation.cut(state.threshold) if cohort.sample.outcome.is_binary else None
    section = section_of(check, cut)
    if isinstance(check, Stability):
        panel = replace(section.panels[0], figure=refit_scatter(check))
        show_section(replace(section, panels=(panel,)), "check")
        _list_patients(check, cohort, cut)
    else:
        show_section(section, "check")


def _choose_column(own: _Checks, cohort: Cohort) -> str:
    columns = grouping_columns(cohort)
    if own.column not in columns:
        own.column = columns[0]
    st.selectbox(
        "Group by",
        columns,
        width=360,
        help="Any column of the file. Amounts are cut into quarters, and dates into periods.",
        **bind_field(own, "column", "check_column"),
    )
    return own.column


def _list_patients(check: Stability, cohort: Cohort, cut: float | None) -> None:
    table = check.least_steady(cut, MOST_PATIENTS_LISTED)
    if cohort.choices.patient:
        table.insert(0, "Patient", cohort.values[cohort.choices.patient].to_numpy()[table.index])
    else:
        table.insert(0, "Patient, counted from the top of the cohort", table.index + 1)
    style = st.column_config.NumberColumn(format="%.4g" if cut is None else "percent")
    st.caption("The least steady patients first. This list stays out of the report.")
    st.dataframe(
        table, hide_index=True, height=250, column_config=dict.fromkeys(table.columns[1:], style)
    )
