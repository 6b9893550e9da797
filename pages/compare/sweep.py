"""Sweep one hyperparameter of one model."""

import streamlit as st

from wardlight.core.figures.comparison import sweep_plot
from wardlight.core.models.catalogue import CATALOGUE, models_for
from wardlight.core.models.entry import Hyperparameter
from wardlight.core.recipe import Recipe
from wardlight.core.validation.leaderboard import failure_notes, finished_rows
from wardlight.core.validation.lineup import Result, Turnout
from wardlight.core.validation.sweep import sweep_points, sweep_summary, sweepable
from wardlight.pages.compare.results import table_that_opens
from wardlight.pages.compare.runs import results_or_progress, run_on_request
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.charts import chart
from wardlight.pages.shared.state import choose, current
from wardlight.pages.shared.text import escape_markdown


def show_sweep() -> None:
    analysis = current()
    (recipe, key), candidates = analysis.swept, analysis.sweep
    with st.container(horizontal=True, vertical_alignment="bottom"):
        parameter = _choose(recipe, key)
        action = st.container(width="content")
    if run_on_request("sweep", candidates, "setting", action):
        return
    if (results := results_or_progress("sweep", candidates)) is None:
        return
    _show_points(results, parameter, len(candidates))
    for note in failure_notes(results):
        st.warning(escape_markdown(f"{parameter.label} {note}"))
    others = recipe.describe(current().kind)
    st.caption(
        escape_markdown(f"{parameter.help} Other settings are as on the Model page: {others}.")
    )


def _choose(recipe: Recipe, key: str) -> Hyperparameter:
    kind = current().kind
    models = [entry.name for entry in models_for(kind) if entry.hyperparameters]
    st.selectbox(
        "Model",
        models,
        format_func=lambda name: CATALOGUE[name].title,
        help="The recommended model is not here, since it has nothing to set.",
        width=300,
        **bind("sweep_model", recipe.model, lambda name: choose(swept_model=name)),
    )
    parameters = sweepable(recipe, kind)
    st.selectbox(
        "Setting",
        list(parameters),
        format_func=lambda name: parameters[name].label,
        help="The hyperparameter to move through its range.",
        width=260,
        **bind("sweep_key", key, lambda name: choose(swept_setting=name)),
    )
    return parameters[key]


def _show_points(results: list[Result], parameter: Hyperparameter, planned: int) -> None:
    points = sweep_points(results)
    if len(points) < 2:
        st.markdown("Run the settings, to see which does best on held-out patients.")
        return
    shortfall = Turnout.of(results, planned).shortfall("setting")
    summary = f"{shortfall} {sweep_summary(points, parameter.label)}".strip()
    st.markdown(f"**{escape_markdown(summary)}**")
    kind = current().cohort.sample.outcome.type
    metrics = (kind.loss_metric, kind.skill_metric)
    for column, metric in zip(st.columns(2), metrics, strict=True):
        with column:
            figure = sweep_plot(points, parameter.label, metric, joined=not parameter.choices)
            chart(figure, f"sweep_{metric}")
    st.caption("Training figures are from the first fold. Bars are 95% intervals.")
    rows = [{parameter.label: row.pop("Model")} | row for row in finished_rows(results)]
    table_that_opens(rows, [point.evaluation.recipe for point in points], "sweep_table")
