"""The model and its hyperparameters, drawn from the catalogue."""

from functools import partial

import streamlit as st

from wardlight.core.models.catalogue import (
    CATALOGUE,
    choices_for,
    controls,
    models_for,
    presets_for,
)
from wardlight.core.models.entry import Hyperparameter, Preset, Value
from wardlight.core.recipe import Recipe
from wardlight.pages.shared.binding import bind, bind_field
from wardlight.pages.shared.state import Visitor, visitor

AUTO = "auto"


def show_model_controls() -> None:
    state = visitor()
    st.selectbox(
        "Model",
        [entry.name for entry in models_for(state.kind)],
        format_func=lambda name: CATALOGUE[name].title,
        help=CATALOGUE[state.model].description,
        **bind_field(state, "model"),
    )
    if not CATALOGUE[state.model].hyperparameters:
        st.caption("It tunes itself, so there is nothing to set.")
    for parameter, value in controls(state.model, state.settings.get(state.model, {}), state.kind):
        _show_hyperparameter(state, parameter, value)


def show_presets() -> None:
    state = visitor()
    presets = presets_for(state.model, state.kind)
    if not presets:
        return
    with st.popover("The paper's settings", width="stretch", size="small"):
        st.caption("As the paper prints them, with its scaling and the classic Relief.")
        for index, preset in enumerate(presets):
            st.button(
                preset.label,
                key=f"preset_{index}",
                width="stretch",
                on_click=partial(_use_preset, state, preset),
            )


def _use_preset(state: Visitor, preset: Preset) -> None:
    method = {"selection": state.selection, "relief": state.relief, "seed": state.validation.seed}
    state.use_recipe(Recipe.as_published(state.model, state.kind, preset, **method))


def _show_hyperparameter(state: Visitor, parameter: Hyperparameter, value: Value) -> None:
    store = partial(state.change_setting, state.model, parameter.key)
    key = f"{state.model}_{parameter.key}"
    if parameter.choices:
        st.selectbox(
            parameter.label,
            choices_for(parameter, state.kind),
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
        **bind(key, AUTO if value is None else value, store),
    )
