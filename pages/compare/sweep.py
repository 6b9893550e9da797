"""Sweep one hyperparameter of one model."""

from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from wardlight.core.figures.comparison import sweep_plot
from wardlight.core.models.catalogue import BASELINE, CATALOGUE, models_for
from wardlight.core.models.entry import Hyperparameter
from wardlight.core.recipe import Recipe
from wardlight.core.validation.leaderboard import failure_notes, finished_rows
from wardlight.core.validation.lineup import Result, Turnout
from wardlight.core.validation.sweep import sweep_lineup, sweep_points, sweep_summary, sweepable
from wardlight.pages.compare.results import table_that_opens
from wardlight.pages.compare.runs import finished, run_on_request
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.charts import chart
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown


@dataclass
class _Swept:
    model: str = ""  # "" follows the Model page
    key: str = ""


def show_sweep() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        recipe, parameter = _choose()
        action = st.container(width="content")
    candidates = sweep_lineup(recipe, parameter.key, visitor().kind)
    if run_on_request("sweep", candidates, "setting", action):
        return
    results = finished(candidates)
    _show_points(results, parameter, len(candidates))
    for note in failure_notes(results):
        st.warning(escape_markdown(f"{parameter.label} {note}"))
    others = recipe.describe(visitor().kind)
    st.caption(
        escape_markdown(f"{parameter.help} Other settings are as on the Model page: {others}.")
    )


def _choose() -> tuple[Recipe, Hyperparameter]:
    state, swept = visitor(), visitor().own(_Swept)
    models = [entry.name for entry in models_for(state.kind) if entry.hyperparameters]
    model = next(m for m in (swept.model, state.model, BASELINE[state.kind]) if m in models)
    st.selectbox(
        "Model",
        models,
        format_func=lambda name: CATALOGUE[name].title,
        help="The recommended model is not here, since it has nothing to set.",
        width=300,
        **bind("sweep_model", model, partial(setattr, swept, "model")),
    )
    recipe = replace(state, model=model).recipe
    parameters = sweepable(recipe, state.kind)
    key = swept.key if swept.key in parameters else next(iter(parameters))
    st.selectbox(
        "Setting",
        list(parameters),
        format_func=lambda name: parameters[name].label,
        help="The hyperparameter to move through its range.",
        width=260,
        **bind("sweep_key", key, partial(setattr, swept, "key")),
    )
    return recipe, parameters[key]


def _show_points(results: list[Result], parameter: Hyperparameter, planned: int) -> None:
    points = sweep_points(results)
    if len(points) < 2:
        st.markdown("Run the settings, to see which does best on held-out patients.")
        return
    shortfall = Turnout.of(results, planned).shortfall("setting")
    summary = f"{shortfall} {sweep_summary(points, parameter.label)}".strip()
    st.markdown(f"**{escape_markdown(summary)}**")
    metrics = ("brier", "auroc") if visitor().kind == "binary" else ("mse", "r2")
    for column, metric in zip(st.columns(2), metrics, strict=True):
        with column:
            figure = sweep_plot(points, parameter.label, metric, joined=not parameter.choices)
            chart(figure, f"sweep_{metric}")
    st.caption("Training figures are from the first fold. Bars are 95% intervals.")
    rows = [{parameter.label: row.pop("Model")} | row for row in finished_rows(results)]
    table_that_opens(rows, [point.evaluation.recipe for point in points], "sweep_table")
