"""Step 1: which rows make one patient, and one stay."""

from typing import Any

import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.intake.stays import LONGEST_GAP
from wardlight.pages.cohort.changes import choose_cohort
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.pick import as_they_are, pick

TITLE = "Who is one patient?"
_BY_GAPS = f"Over {LONGEST_GAP} days with no row"
# What was said of the rows' times was about other rows.
_AFRESH: dict[str, Any] = {
    "stay": None,
    "time": None,
    "clock": None,
    "periods": (),
    "reduction": None,
}


def answer(analysis: Analysis) -> str:
    proposal = analysis.proposed_rows
    chosen = proposal.choices
    if chosen.patient is None:
        return ""
    if not proposal.repeats:
        return "Each row"
    stays = _BY_GAPS.lower() if chosen.stay == chosen.time else f"another {chosen.stay}"
    return (
        f"The rows with the same {chosen.patient}" + f"; {stays} is a new stay" * proposal.readmits
    )


def show(analysis: Analysis) -> None:
    proposal = analysis.proposed_rows
    chosen, trusted = proposal.choices, analysis.choices.cohort.trust_patient
    names = [column.name for column in analysis.file_table.columns if column.name != chosen.outcome]
    with st.container(horizontal=True):
        pick(
            "Patients are identified by",
            {"": "Nothing: each row is a patient"} | as_they_are(names),
            chosen.patient,
            lambda name: choose_cohort(patient=name, trust_patient=False, **_AFRESH),
            key="patient",
            width=340,
            help="Rows that share this value are one patient, and are never split in validation.",
        )
        if chosen.patient and proposal.repeats:
            stays = as_they_are([name for name in names if name != chosen.patient])
            if chosen.time:
                stays[chosen.time] = f"{_BY_GAPS} in {chosen.time}"
            pick(
                "A new stay is shown by",
                {"": "Nothing: each patient has one stay"} | stays,
                chosen.stay,
                lambda name: choose_cohort(stay=name, reduction=None),
                key="stay",
                width=340,
                help="An admission's number or date. Each stay gets its own prediction.",
            )
    if trusted or proposal.parted:
        st.checkbox(
            "Rows with one identifier are one patient, even if their sex or age differs",
            help="Tick this if the differences are slips, or to keep a family or a site together.",
            **bind("trust_patient", trusted, lambda x: choose_cohort(trust_patient=x, **_AFRESH)),
        )
