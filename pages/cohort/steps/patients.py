"""Step 1: which rows make one patient."""

import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.pages.cohort.changes import choose_cohort
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.pick import as_they_are, pick

TITLE = "Who is one patient?"


def answer(analysis: Analysis) -> str:
    patient = analysis.resolved.patient
    return f"The rows that share a {patient}" if patient else "Each row"


def show(analysis: Analysis) -> None:
    chosen, cohort = analysis.resolved, None if analysis.problem else analysis.cohort
    names = [column.name for column in analysis.table.columns if column.name != chosen.outcome]
    pick(
        "Patients are identified by",
        {"": "Nothing: each row is a patient"} | as_they_are(names),
        chosen.patient,
        lambda name: choose_cohort(patient=name, time=None, reduction=None, trust_patient=False),
        key="patient",
        prompt="Found automatically",
        width=400,
        help="Rows that share this value are one patient, and are never split in validation.",
    )
    if analysis.choices.cohort.trust_patient or (cohort and cohort.grouping.parted):
        st.checkbox(
            "Rows with one identifier are one patient, even if their sex or age differs",
            help="Tick this if the differences are slips, or to keep a family or a site together.",
            **bind(
                "trust_patient",
                analysis.choices.cohort.trust_patient,
                lambda trusted: choose_cohort(trust_patient=trusted, time=None, reduction=None),
            ),
        )
