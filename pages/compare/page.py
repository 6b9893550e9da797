"""Compare: which model should I use, and is the difference real?"""

from functools import partial

import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.intake.choices import DerivedColumn
from wardlight.core.intake.cohort import Cohort
from wardlight.core.recipe import Recipe
from wardlight.core.validation.comparison import Comparison
from wardlight.core.validation.leaderboard import failure_notes
from wardlight.core.validation.lineup import SOURCES
from wardlight.pages.compare import results as compare_results
from wardlight.pages.compare.practice import ask_how_rivals_are_used, show_practice
from wardlight.pages.compare.runs import results_or_progress, run_on_request
from wardlight.pages.compare.sweep import show_sweep
from wardlight.pages.shared import method_controls
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.cohort_notes import show_cautions, show_question
from wardlight.pages.shared.layout import open_tab
from wardlight.pages.shared.results import cohort_or_prompt, result_or_progress
from wardlight.pages.shared.score_form import offer_adding, pick_score
from wardlight.pages.shared.state import change, choose, current, visitor
from wardlight.pages.shared.text import escape_markdown

SWEEP = "Sweep a setting"


def show() -> None:
    cohort = cohort_or_prompt()
    if cohort is None:
        return
    analysis = current()
    candidates = analysis.lineup
    with st.container(gap="xsmall"):
        show_question(cohort.question)
        show_cautions(cohort)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        action = st.container(width="content")
        _choose_source(analysis)
        _choose_rivals(analysis)
        score = pick_score("Add a bedside score", "rival_score", analysis.file_table, width=170)
        _show_method(cohort)
        _show_pinned(analysis)
    if score:
        offer_adding(score, analysis.file_table, "rival_score", "Add {} as a rival", _add_rival)
    if run_on_request("comparison", candidates, "model", action):
        return
    if (results := results_or_progress("comparison", candidates)) is None:
        return
    comparison = None
    if results:
        derived, label = current().comparison(), "Ranking the models"
        comparison = result_or_progress("cohort/standings", derived, label, patience=1.0)
    else:
        ask_how_rivals_are_used(analysis)
    if comparison is not None:
        _show_answer(comparison)
        show_practice(comparison.best.evaluation.recipe)
    for note in failure_notes(results):
        st.warning(escape_markdown(note))
    views = compare_results.views_for(cohort.sample.outcome)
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
    st.caption(f"Tested by {analysis.study().get().splits.description}.")


def _choose_source(analysis: Analysis) -> None:
    sources = dict[str, str](SOURCES.items(), pinned="Only those pinned")
    source = analysis.choices.lineup
    st.selectbox(
        "Settings",
        list(sources if analysis.pinned or source == "pinned" else SOURCES),
        format_func=sources.__getitem__,
        help="The defaults are those that the Model page starts from. The paper's settings were "
        "chosen for its own patients, and may suit yours badly.",
        width=190,
        **bind("compare_source", source, lambda source: choose(lineup=source)),
    )


def _choose_rivals(analysis: Analysis) -> None:
    st.multiselect(
        "Current practice, as a rival",
        analysis.rival_columns(),
        placeholder="No rival",
        select_all=False,
        help="Columns that hold what is used today, such as a nurse's level or a score.",
        width=280,
        **bind("rival", list(analysis.rival_names), lambda names: choose(rivals=tuple(names))),
    )


def _add_rival(column: DerivedColumn) -> None:
    def add(analysis: Analysis) -> Analysis:
        added = analysis.with_rival_column(column)
        return added.with_rivals(*analysis.rival_names, column.name)

    visitor().change_cohort(f"Working out {column.name}", add)


def _show_method(cohort: Cohort) -> None:
    with st.popover("Validation and features"):
        method_controls.show_validation_and_features(cohort.sample, current().choices.selection)
    if show_threshold := method_controls.threshold_control(cohort.sample):
        with st.popover("Threshold"):
            show_threshold()


def _show_pinned(analysis: Analysis) -> None:
    if not analysis.pinned:
        return
    with st.popover(f"Pinned ({len(analysis.pinned)})", key="pinned"):
        for place, recipe in enumerate(analysis.pinned):
            st.button(
                f"Unpin {escape_markdown(recipe.describe(analysis.kind))}",
                key=f"unpin_{place}",
                help="It leaves the list, but still counts among the settings tried.",
                on_click=partial(_unpin, recipe),
            )


def _unpin(recipe: Recipe) -> None:
    change(lambda now: now.with_pinned(*(each for each in now.pinned if each != recipe)))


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
