"""The model and its hyperparameters, drawn from the catalogue."""

from functools import partial

import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.models.catalogue import (
    CATALOGUE,
    choices_for,
    controls,
    models_for,
    presets_for,
)
from wardlight.core.models.entry import Hyperparameter, Value
from wardlight.pages.shared.binding import bind, bind_value
from wardlight.pages.shared.state import change, choose, current

AUTO = "auto"


def show_model_controls() -> None:
    recipe, kind = current().recipe, current().kind
    not_offered = [entry.not_for[kind] for entry in CATALOGUE.values() if kind in entry.not_for]
    st.selectbox(
        "Model",
        [entry.name for entry in models_for(kind)],
        format_func=lambda name: CATALOGUE[name].title,
        help="\n\n".join([CATALOGUE[recipe.model].description, *not_offered]),
        **bind("model", recipe.model, lambda name: choose(model=name)),
    )
    if not CATALOGUE[recipe.model].hyperparameters:
        st.caption("It tunes itself, so there is nothing to set.")
    for parameter, value in controls(recipe.model, dict(recipe.settings), kind):
        _show_hyperparameter(recipe.model, parameter, value)


def show_presets() -> None:
    presets = presets_for(current().recipe.model, current().kind)
    if not presets:
        return
    with st.popover("The paper's settings", width="stretch", size="small"):
        st.caption("As the paper prints them, with its scaling and the classic Relief.")
        for index, preset in enumerate(presets):
            st.button(
                preset.label,
                key=f"preset_{index}",
                width="stretch",
                on_click=partial(change, partial(Analysis.with_preset, preset=preset)),
            )


def _show_hyperparameter(model: str, parameter: Hyperparameter, value: Value) -> None:
    def store(chosen: Value) -> None:
        change(lambda now: now.with_setting(model, parameter.key, chosen))

    key = f"{model}_{parameter.key}"
    if parameter.choices:
        st.selectbox(
            parameter.label,
            choices_for(parameter, current().kind),
            format_func=parameter.choices.__getitem__,
            help=parameter.help,
            **bind(key, value, store),
        )
        return
    extra = {given for given in (value, parameter.default) if isinstance(given, int | float)}
    stops: list[Value] = [AUTO] if parameter.default is None else []
    st.select_slider(
        parameter.label,
        stops + sorted({*parameter.steps, *extra}),
        format_func=lambda stop: stop if stop == AUTO else f"{stop:g}",
        help=parameter.help,
        **bind_value(key, AUTO if value is None else value, store),
    )
