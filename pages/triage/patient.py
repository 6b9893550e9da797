"""One patient, picked from the list or typed in."""

from datetime import date, timedelta
from math import floor, isnan, nan

import numpy as np
import streamlit as st

from wardlight.core.arrays import Floats
from wardlight.core.figures import triage as figures
from wardlight.core.intake.features import DATE_UNIT
from wardlight.core.triage.bands import MARKS
from wardlight.core.triage.explaining import patient_words
from wardlight.core.triage.explaining.explanation import (
    Explanation,
    explain,
    most_telling_test,
    what_if,
)
from wardlight.core.triage.explaining.points_card import points_card
from wardlight.core.triage.routine.bedside import by_place
from wardlight.core.triage.saved import descriptions
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.triage.triage_list import TriageList
from wardlight.core.triage.typed_in import assess_typed, input_values
from wardlight.pages.shared.binding import bind, bind_field
from wardlight.pages.shared.charts import chart
from wardlight.pages.shared.state import current
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.triage.bedside import offer_adding, show_bedside
from wardlight.pages.triage.model import failed_checks
from wardlight.pages.triage.routine import since_or_refusal
from wardlight.pages.triage.state import LIST, TYPED_IN, TriagePageState

_EPOCH = date(1970, 1, 1)
_MOST_FIELDS = 100
_MOST_OPTIONS = 500


def show_patient(page_state: TriagePageState, saved: SavedModel, triage: TriageList | None) -> None:
    entry, name = _pick(page_state, triage) if triage else (TYPED_IN, "")
    if triage and entry != TYPED_IN:
        patients, assessment, at = triage.ward.patients, triage.scored.assessment, entry
        row, inputs = int(patients.first_rows[entry]), patients.supplied.X[entry]
        shown = inputs.copy()
        typed = triage.ward.typed.get(entry, {})
        shown[list(typed)] = list(typed.values())  # even if impossible, so that it can be mended
    else:
        typed, row, at = by_place(saved.schema.inputs, page_state.draft), TYPED_IN, 0
        assessment = assess_typed(saved, typed)
        shown = inputs = input_values(saved, typed)
    values = assessment.X[at]
    # The answer comes first, so that the keyboard need not pass every field to reach it.
    result, form = st.columns([3, 1], gap="medium")
    with form:
        _show_form(page_state, saved, shown, row)
    with result.container(key="patient_result", gap="xsmall"):
        if triage and entry == TYPED_IN:
            offer_adding(page_state, triage)
        if entry == TYPED_IN and np.isnan(inputs).all():
            st.info("Type the patient's values into the form. Those that matter most come first.")
            return
        who = escape_markdown(f"{name}:") if name else ""
        why = None if assessment.by_hand[at] else explain(saved, values)
        if why is None:
            st.warning(f"{who} **Assess this patient by hand.** The model gives no answer.")
        else:
            bands = triage.bands if triage else saved.bands_by(current().bands)
            band = int(assessment.band_by(bands)[at])
            band = int(triage.band[entry]) if triage and entry != TYPED_IN else band
            called = f"{MARKS[band]} {descriptions.band_names(saved, bands)[band]}"
            level, chances = assessment.level_and_chances(at)
            lead = f"{level}. " * bool(level) + patient_words.lead(saved, why.predicted)
            priority = (
                ""
                if saved.outcome.type.why_no_order
                else f"{called}{' priority' * ('urgent' not in called)}. "
            )
            st.markdown(f"{who} **{priority}{escape_markdown(lead)}**")
            if chances:
                st.markdown(escape_markdown(f"The chance of each is {chances}."))
            if warning := failed_checks(saved):
                st.markdown(f":small[{warning}]")
        if triage and entry != TYPED_IN:
            if (since := since_or_refusal(page_state, triage)) and (
                line := since.lines(np.array([entry]))[0]
            ).change:
                st.markdown(
                    escape_markdown(
                        " · ".join(filter(None, [line.change, line.trend, *line.moved_by]))
                    )
                )
            show_bedside(page_state, triage, entry)
        flags = [assessment.flags(np.array([at]))[0], *patient_words.ranges(assessment, at)]
        if any(flags):
            st.caption(escape_markdown(". ".join(filter(None, flags)) + "."))
        if test := most_telling_test(saved, values, inputs):
            st.info(
                escape_markdown(patient_words.missing_test(saved, test, has_answer=why is not None))
            )
        if why:
            if card := points_card(saved.model, saved.recipe):
                st.dataframe(card.worked(values), hide_index=True, height="content", key="points")
            _show_why(saved, values, why, bands.lowest_first)
            _show_what_if(page_state, saved, values, inputs, why)


def _pick(page_state: TriagePageState, triage: TriageList) -> tuple[int, str]:
    """The entry in view, and its identifier."""
    if page_state.entry is None:  # fixed now, since typing may change who is most urgent
        page_state.entry = int(triage.order[0])
    entry = page_state.entry
    place = 0 if entry == TYPED_IN else int(np.flatnonzero(triage.order == entry)[0])
    first = max(place - _MOST_OPTIONS // 2, 0)
    nearby = triage.order[first : first + _MOST_OPTIONS]
    names = dict(zip(nearby.tolist(), triage.identifiers(nearby), strict=True))
    options = {TYPED_IN: "Type in a new patient"} | {
        each: f"{name} · no. {rank:,} of {len(triage.order):,}"
        for rank, (each, name) in enumerate(names.items(), first + 1)
    }
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button(
            "Back to the list", key="to_list", on_click=setattr, args=(page_state, "tab", LIST)
        )
        for label, to in (("Previous", place - 1), ("Next", place + (entry != TYPED_IN))):
            st.button(
                label,
                key=f"{label.lower()}_patient",
                disabled=not 0 <= to < len(triage.order),
                on_click=lambda to=to: page_state.look_at(int(triage.order[to])),
            )
        st.selectbox(
            "Patient",
            list(options),
            format_func=options.__getitem__,
            label_visibility="collapsed",
            width=320,
            **bind("patient_in_view", entry, page_state.look_at),
        )
    return entry, names.get(entry, "")


def _show_form(page_state: TriagePageState, saved: SavedModel, values: Floats, row: int) -> None:
    st.button(
        "Clear the form" if row == TYPED_IN else "Back to the file's values",
        key="untype",
        disabled=not page_state.typed(row),
        help=None
        if row == TYPED_IN
        else "What you type goes into the list, the sheet and the export.",
        on_click=page_state.use_typed,
        args=(row, {}),
    )
    places = saved.inputs_by_importance
    with st.container(height=440 if len(places) > 5 else "content", border=True, key="fields"):
        for place in places[:_MOST_FIELDS]:
            _show_field(page_state, saved, place, float(values[place]), row)
        if len(places) > _MOST_FIELDS:
            st.caption(f"The other {len(places) - _MOST_FIELDS:,} can only come from a file.")


def _show_field(
    page_state: TriagePageState, saved: SavedModel, place: int, value: float, row: int
) -> None:
    def store(typed: float | None) -> None:
        result = (
            nan if typed is None else feature.levels[int(typed)] if feature.levels else float(typed)
        )
        page_state.use_typed(row, {**page_state.typed(row), feature.label: result})

    feature = saved.schema.inputs[place]
    unit = feature.unit * (feature.unit != DATE_UNIT)
    label = escape_markdown(f"{feature.name} ({unit})" if unit else feature.name)
    label += " ✎" * (row != TYPED_IN and feature.label in page_state.typed(row))
    help = escape_markdown(
        f"In the cohort: {descriptions.usual_values(saved, place)}. Blank is missing."
    )
    if feature.is_categorical:
        st.selectbox(
            label,
            range(len(feature.levels)),
            index=None,
            format_func=feature.levels.__getitem__,
            placeholder="Missing",
            help=help,
            **bind(f"level_{place}", None if isnan(value) else int(value), store),
        )
    elif feature.unit == DATE_UNIT:
        day = None if isnan(value) else _EPOCH + timedelta(floor(value))
        st.date_input(
            label,
            value=None,
            min_value=date(1800, 1, 1),
            max_value=date(2300, 1, 1),
            **bind(f"date_{place}", day, lambda new: store((new - _EPOCH).days if new else None)),
        )
    else:
        st.number_input(
            label,
            value=None,
            format="%g",
            step=1.0,
            placeholder="Missing",
            help=help,
            **bind(f"value_{place}", None if isnan(value) else value, store),
        )


def _show_why(saved: SavedModel, values: Floats, why: Explanation, lowest_first: bool) -> None:
    outcome, fall = saved.outcome.type.risk_of, st.container()
    if saved.outcome.type.scale.is_risk:
        crowd, fall = st.columns([1, 2.4])
        with crowd:
            chart(figures.hundred_figures(why.predicted), "hundred_figures")
            st.caption(
                escape_markdown(f"Filled: {outcome.type.subject}. Outlined: {outcome.other_label}.")
            )
    with fall:
        chart(figures.waterfall(saved, values, why, lowest_first), "waterfall")
        st.caption(
            f"{escape_markdown(descriptions.question(saved))} "
            "From a typical patient, made of the cohort's medians and modes, to this one. "
            "The bars are Shapley values, and add up to the difference."
        )


def _show_what_if(
    page_state: TriagePageState, saved: SavedModel, values: Floats, inputs: Floats, why: Explanation
) -> None:
    places = list(dict.fromkeys([*why.features.tolist(), *saved.by_importance]))[:_MOST_OPTIONS]
    if page_state.varied not in places:
        page_state.varied = places[0]
    feature = places[places.index(page_state.varied)]
    control, words = st.columns([1, 2], vertical_alignment="bottom")
    control.selectbox(
        "What if this were different?",
        places,
        format_func=lambda place: saved.model.features[place].name,
        help="Every other value stays as it is, unless it is worked out from this one.",
        **bind_field(page_state, "varied"),
    )
    tried, answers = what_if(saved, values, feature, inputs)
    words.markdown(escape_markdown(patient_words.what_if(saved, feature, tried, answers)))
    now = (float(values[feature]), why.predicted)
    chart(figures.what_if_curve(saved, feature, tried, answers, now), "what_if")
