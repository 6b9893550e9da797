"""Beside one patient: overruling their band, and putting them on the list or taking them off."""

import streamlit as st

from wardlight.core.errors import WardlightError
from wardlight.core.triage.bands import RANKED
from wardlight.core.triage.routine.bedside import Overrule
from wardlight.core.triage.triage_list import TriageList
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.triage.state import TriagePageState


def offer_adding(page_state: TriagePageState, triage: TriageList) -> None:
    with st.form("new_patient", border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        label = escape_markdown(f"Their {triage.naming.heading or 'name or number'}")
        name = row.text_input(label, key="new_identifier", width=240, autocomplete="off")
        if not row.form_submit_button("Add to the list", type="primary"):
            return
    try:
        entered = page_state.entered.with_patient(name, triage.naming)
    except WardlightError as error:
        st.error(escape_markdown(error.message))
        return
    patients = triage.ward.patients
    page_state.entered = entered.with_results(len(patients.entry_of_row), page_state.draft)
    page_state.draft = {}
    page_state.look_at(len(patients))
    st.rerun()


def show_bedside(page_state: TriagePageState, triage: TriageList, entry: int) -> None:
    row = int(triage.ward.patients.first_rows[entry])
    if remarks := ". ".join(triage.remarks(entry)):
        st.container(key="remarks").markdown(escape_markdown(f"{remarks}."))
    with st.container(horizontal=True, gap="xsmall"):
        with st.popover("Overrule the band", key=f"overrule_{row}"):
            _ask_for_band(page_state, triage, entry, row)
        if row in page_state.overruled:
            back = (row, None)
            st.button("Back to the model's band", on_click=page_state.overrule, args=back)
        if (place := entry - len(triage.band) + triage.ward.added) >= 0:
            st.button("Take off the list", on_click=page_state.remove_added, args=(place, row))


def _ask_for_band(page_state: TriagePageState, triage: TriageList, entry: int, row: int) -> None:
    others = [band for band in RANKED if band != triage.model_band[entry]]
    before = page_state.overruled.get(row)
    with st.form(f"overruling_{row}", border=False):
        place = others.index(before.band) if before and before.band in others else 0
        band = st.radio("Band", others, place, triage.band_label, horizontal=True)
        reason = st.text_input("Reason", before.reason if before else "", autocomplete="off")
        if not st.form_submit_button("Overrule", type="primary"):
            return
    try:
        page_state.overrule(row, Overrule(band, reason.strip()))
    except WardlightError as error:
        st.error(error.message)
        return
    st.rerun()
