"""Compare: which model should I use, and is the difference real?"""

from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from wardlight.core.intake.cohort import Cohort
from wardlight.core.validation.comparison import Comparison, compare
from wardlight.core.validation.leaderboard import failure_notes
from wardlight.core.validation.lineup import Result
from wardlight.core.validation.rival import evaluate_rivals, rival_columns
from wardlight.pages.compare import results as compare_results
from wardlight.pages.compare.lineup import choose_source, chosen_lineup
from wardlight.pages.compare.runs import finished, run_on_request
from wardlight.pages.compare.sweep import show_sweep
from wardlight.pages.shared import method_controls
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.cohort_notes import show_cautions
from wardlight.pages.shared.jobs import Job, wait_for
from wardlight.pages.shared.layout import open_tab
from wardlight.pages.shared.results import cohort_or_prompt
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown

SWEEP = "Sweep a setting"


@dataclass
class _Choices:
    rivals: list[str] = field(default_factory=list)
    # Finding them reads every column, so they are kept for the cohort with this digest.
    columns: tuple[str, list[str]] | None = None


def show() -> None:
    cohort = cohort_or_prompt()
    if cohort is None:
        return
    candidates = chosen_lineup()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        action = st.container(width="content")
        choose_source()
        rivals = _choose_rivals(cohort)
        _show_method(cohort)
        _show_pinned()
    is_running = run_on_request("comparison", candidates, "model", action)
    if is_running:
        return
    results = finished(candidates)
    comparison = _comparison_or_progress(cohort, results, rivals, len(candidates))
    if comparison is not None:
        _show_answer(comparison)
    for note in failure_notes(results):
        st.warning(escape_markdown(note))
    views = compare_results.views_for(cohort.sample.outcome.kind)
    name, tab = open_tab([*views, SWEEP], "compare_view")
    with tab:
        if name == SWEEP:
            show_sweep()
        elif comparison is not None:
            views[name](comparison)
        elif not results:
            st.markdown(
                f"Run {len(candidates)} models on the same patients, to see which does best and "
                "whether its lead is more than chance. Add your own with **Pin for Compare** on "
                "the Model page."
            )
    st.caption(f"Tested by {visitor().study().splits.description}.")
    show_cautions(cohort)


def _choose_rivals(cohort: Cohort) -> list[str]:
    choices = visitor().own(_Choices)
    if choices.columns is None or choices.columns[0] != cohort.digest:
        choices.columns = (cohort.digest, rival_columns(cohort))
    columns = choices.columns[1]
    rivals = [column for column in choices.rivals if column in columns]
    st.multiselect(
        "Current practice, as a rival",
        columns,
        placeholder="No rival",
        select_all=False,
        help="Columns that hold what is used today, such as a nurse's level or a score.",
        width=280,
        **bind("rival", rivals, partial(setattr, choices, "rivals")),
    )
    return rivals


def _show_method(cohort: Cohort) -> None:
    with st.popover("Validation and features"):
        method_controls.show_validation_and_features(cohort.sample)
    if cohort.sample.outcome.is_binary:
        with st.popover("Threshold"):
            method_controls.show_threshold(cohort.sample)


def _show_pinned() -> None:
    state = visitor()
    if not state.pinned:
        return
    with st.popover(f"Pinned ({len(state.pinned)})", key="pinned"):
        for place, recipe in enumerate(state.pinned):
            st.button(
                f"Unpin {escape_markdown(recipe.describe(state.kind))}",
                key=f"unpin_{place}",
                help="It leaves the list, but still counts among the settings tried.",
                on_click=partial(state.pinned.remove, recipe),
            )


def _comparison_or_progress(
    cohort: Cohort, results: list[Result], columns: list[str], planned: int
) -> Comparison | None:
    if not results:
        return None
    study = visitor().study()
    tried = (*study.tried().values(), *(r.evaluation for r in finished() if r.evaluation))

    def rank(job: Job[Comparison | None]) -> Comparison | None:
        return compare(results, tried, evaluate_rivals(study, cohort, columns), planned)

    key = (
        study,
        tuple(each.candidate for each in results),
        frozenset(tried),
        tuple(columns),
        planned,
    )
    job = visitor().jobs.start("cohort/standings", key, rank)
    return wait_for(job, "Ranking the models", patience=1.0)


def _show_answer(comparison: Comparison) -> None:
    with st.container(key="compare_answer", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"#### {escape_markdown(comparison.headline())}", anchors=False, width="stretch"
            )
            compare_results.offer_leader(comparison)
        if caution := comparison.caution():
            st.warning(escape_markdown(caution))
        st.markdown(escape_markdown(" ".join(comparison.findings())))
        if notes := [note for rival in comparison.rivals for note in rival.notes]:
            st.caption(escape_markdown(" ".join(notes)))
