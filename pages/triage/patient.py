"""One patient, picked from the list or typed in."""

from math import isnan, nan

import numpy as np
import streamlit as st

from wardlight.core.arrays import Floats
from wardlight.core.figures import triage as figures
from wardlight.core.triage.assessment import Assessment, assess
from wardlight.core.triage.bands import MARKS, NAMES
from wardlight.core.triage.explaining import patient_words
from wardlight.core.triage.explaining.explanation import (
    Explanation,
    explain,
    most_telling_test,
    what_if,
)
from wardlight.core.triage.saved import descriptions
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.triage.triage_list import TriageList
from wardlight.pages.shared.binding import bind, bind_field
from wardlight.pages.shared.charts import chart
from wardlight.pages.shared.text import plain
from wardlight.pages.triage.model import failed_checks
from wardlight.pages.triage.state import LIST, TriageDesk

TYPED_IN = -1
_MOST_FIELDS = 100
_MOST_OPTIONS = 500


def show_patient(desk: TriageDesk, saved: SavedModel, triage: TriageList | None) -> None:
    entry, name = _pick(desk, triage) if triage else (TYPED_IN, "")
    assessment = _assess(desk, saved, triage, entry)
    values = assessment.X[0]
    # The answer comes first, so that the keyboard need not pass every field to reach it.
    result, form = st.columns([3, 1], gap="medium")
    with form:
        _show_form(desk, saved, values, is_from_file=entry != TYPED_IN)
    with result.container(key="patient_result", gap="xsmall"):
        if entry == TYPED_IN and np.isnan(values).all():
            st.info("Type the patient's values into the form. Those that matter most come first.")
            return
        who = plain(f"{name}{', as you changed them' * bool(desk.typed)}:") if name else ""
        why = None if assessment.by_hand[0] else explain(saved, values)
        if why is None:
            st.warning(f"{who} **Assess this patient by hand.** The model gives no answer.")
        else:
            bands = triage.bands if triage else saved.bands_by(desk.rule)
            band = int(bands.assign(assessment.predicted)[0])
            lead = plain(patient_words.lead(saved, why.predicted))
            st.markdown(f"{who} **{MARKS[band]} {NAMES[band]} priority. {lead}**")
            if warning := failed_checks(saved):
                st.markdown(f":small[{warning}]")
        flags = [assessment.flags(np.array([0]))[0], *patient_words.ranges(assessment, 0)]
        if any(flags):
            st.caption(plain(". ".join(filter(None, flags)) + "."))
        if test := most_telling_test(saved, values):
            st.info(plain(patient_words.missing_test(saved, test, has_answer=why is not None)))
        if why:
            _show_why(saved, values, why)
            _show_what_if(desk, saved, values, why)


def _pick(desk: TriageDesk, triage: TriageList) -> tuple[int, str]:
    """The entry in view, and its identifier."""
    entry = int(triage.order[0]) if desk.entry is None else desk.entry
    place = 0 if entry == TYPED_IN else int(np.flatnonzero(triage.order == entry)[0])
    first = max(place - _MOST_OPTIONS // 2, 0)
    nearby = triage.order[first : first + _MOST_OPTIONS]
    names = dict(zip(nearby.tolist(), triage.identifiers(nearby), strict=True))
    options = {TYPED_IN: "Type in a new patient"} | {
        each: f"{name} · no. {rank:,} of {len(triage.order):,}"
        for rank, (each, name) in enumerate(names.items(), first + 1)
    }
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button("Back to the list", key="to_list", on_click=setattr, args=(desk, "tab", LIST))
        for label, to in (("Previous", place - 1), ("Next", place + (entry != TYPED_IN))):
            st.button(
                label,
                key=f"{label.lower()}_patient",
                disabled=not 0 <= to < len(triage.order),
                on_click=lambda to=to: desk.look_at(int(triage.order[to])),
            )
        st.selectbox(
            "Patient",
            list(options),
            format_func=options.__getitem__,
            label_visibility="collapsed",
            width=320,
            **bind("patient_in_view", entry, desk.look_at),
        )
    return entry, names.get(entry, "")


def _assess(
    desk: TriageDesk, saved: SavedModel, triage: TriageList | None, entry: int
) -> Assessment:
    typed = list(desk.typed)
    if triage is None or entry == TYPED_IN:
        values = np.full((1, len(saved.model.features)), nan)
        values[0, typed] = list(desk.typed.values())
        return assess(saved, values)
    ward = triage.ward
    values = ward.X[[entry]]
    values[0, typed] = list(desk.typed.values())
    unseen, unreadable = ward.unseen[[entry]], ward.patients.unreadable[[entry]]
    unseen[0, typed] = False
    return assess(saved, values, unseen, unreadable, ward.decisions.accepted)


def _show_form(desk: TriageDesk, saved: SavedModel, values: Floats, is_from_file: bool) -> None:
    if desk.typed:
        st.button(
            "Changed. Back to the file's values" if is_from_file else "Clear the form",
            key="untype",
            type="primary" if is_from_file else "secondary",
            help="What you type here changes neither the file nor the list.",
            on_click=desk.typed.clear,
        )
    places = saved.by_reliance
    with st.container(height=440 if len(places) > 5 else "content", border=True, key="fields"):
        for place in places[:_MOST_FIELDS]:
            _show_field(desk, saved, place, float(values[place]))
        if len(places) > _MOST_FIELDS:
            st.caption(f"The other {len(places) - _MOST_FIELDS:,} can only come from a file.")


def _show_field(desk: TriageDesk, saved: SavedModel, place: int, value: float) -> None:
    def store(typed: float | None) -> None:
        desk.typed[place] = nan if typed is None else typed

    feature = saved.model.features[place]
    label = plain(f"{feature.name} ({feature.unit})" if feature.unit else feature.name)
    help = plain(f"In the cohort: {descriptions.usual_values(saved, place)}. Blank is missing.")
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


def _show_why(saved: SavedModel, values: Floats, why: Explanation) -> None:
    outcome, fall = saved.outcome, st.container()
    if outcome.is_binary:
        crowd, fall = st.columns([1, 2.4])
        with crowd:
            chart(figures.hundred_figures(why.predicted), "hundred_figures")
            st.caption(plain(f"Filled: {outcome.event_label}. Outlined: {outcome.other_label}."))
    with fall:
        chart(figures.waterfall(saved, values, why), "waterfall")
        st.caption(
            "From a typical patient, made of the cohort's medians and modes, to this one. "
            "The bars are Shapley values, and add up to the difference."
        )


def _show_what_if(desk: TriageDesk, saved: SavedModel, values: Floats, why: Explanation) -> None:
    places = list(dict.fromkeys([*why.features.tolist(), *saved.by_reliance]))[:_MOST_OPTIONS]
    if desk.varied not in places:
        desk.varied = places[0]
    feature = places[places.index(desk.varied)]
    control, words = st.columns([1, 2], vertical_alignment="bottom")
    control.selectbox(
        "What if this were different?",
        places,
        format_func=lambda place: saved.model.features[place].name,
        help="Every other value stays as it is.",
        **bind_field(desk, "varied"),
    )
    tried, answers = what_if(saved, values, feature)
    words.markdown(plain(patient_words.what_if(saved, feature, tried, answers)))
    now = (float(values[feature]), why.predicted)
    chart(figures.what_if_curve(saved, feature, tried, answers, now), "what_if")
