"""A simulated COVID-19 cohort. No row is a real person.

Its shape follows the abstract of Cao et al. (PLoS ONE, 2020): a third of the patients are
severe, and they are older, more breathless and more inflamed. The gaps between the groups are
narrower than that paper's, so that models overlap and differ as they do on larger cohorts.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from wardlight.core.arrays import Bools, Floats

PATIENT = "Patient ID"
OUTCOME = "Course"
EVENT = "Severe"
SEVERE_SHARE = 27 / 80
WARD_SIZE = 30
# The same patients have three other outcomes. Each would give the rest away, so a file holds one.
SEVERITY, LEVELS = "Severity", ("Mild", "Moderate", "Severe", "Critical")
COMPLICATION, NO_COMPLICATION = "Complication", "Uncomplicated"
COMPLICATIONS = {
    "Respiratory failure": "lungs",
    "Heart injury": "heart",
    "Kidney injury": "kidneys",
}
STATUS, FOLLOW_UP = "Status", "Follow-up (days)"
DIED, DISCHARGED, CENSORED = "Died", "Discharged", "In hospital"

# What any admission records, chosen as a study would choose them: before the outcomes are seen.
ROUTINE_FINDINGS = (
    "Age (years)", "Sex", "Shortness of breath", "Confusion", "Oxygen saturation (%)",
    "Respiratory rate (/min)", "Heart rate (/min)", "Systolic pressure (mmHg)", "Temperature (°C)",
    "CRP (mg/L)", "Lymphocytes (10⁹/L)", "Urea (mmol/L)",
)  # fmt: skip

# Findings of one system rise and fall together. Each system is this many standard deviations
# worse in severe patients.
_SYSTEMS = {
    "frailty": 1.35, "lungs": 1.7, "inflammation": 1.45, "immunity": 1.05, "heart": 0.9,
    "clotting": 0.8, "kidneys": 0.5, "liver": 0.4, "gut": 0.6, "none": 0.0,
}  # fmt: skip
_SHARED = 0.35  # the systems' loading on how ill the patient is overall

Systems = dict[str, Floats]


class Sign(NamedTuple):
    name: str
    system: str
    loading: float
    cut: float  # in standard deviations: 0 is half of the milder patients, 1.3 a tenth


class Measure(NamedTuple):
    name: str
    system: str
    loading: float
    median: float  # in the milder patients
    spread: float  # the standard deviation of its logarithm
    decimals: int
    missing: float


_SIGNS = (
    Sign("Hypertension", "frailty", 0.6, 0.9),
    Sign("Diabetes", "frailty", 0.45, 1.3),
    Sign("Heart disease", "frailty", 0.55, 1.6),
    Sign("Chronic lung disease", "frailty", 0.35, 1.8),
    Sign("Smoker", "none", 0.0, 0.9),
    Sign("Fever", "inflammation", 0.3, -0.8),
    Sign("Cough", "lungs", 0.15, -0.4),
    Sign("Expectoration", "lungs", 0.38, 0.41),
    Sign("Shortness of breath", "lungs", 0.88, 1.1),
    Sign("Fatigue", "inflammation", 0.25, 0.2),
    Sign("Anorexia", "gut", 0.8, 0.88),
    Sign("Muscle ache", "none", 0.0, 0.8),
    Sign("Headache", "none", 0.0, 1.2),
    Sign("Diarrhoea", "gut", 0.4, 1.4),
    Sign("Confusion", "frailty", 0.8, 2.2),
)
_MEASURES = (
    Measure("Body mass index (kg/m²)", "frailty", 0.1, 23.8, 0.14, 1, 0.04),
    Measure("Temperature (°C)", "inflammation", 0.35, 37.3, 0.018, 1, 0.0),
    Measure("Heart rate (/min)", "heart", 0.35, 85, 0.15, 0, 0.0),
    Measure("Respiratory rate (/min)", "lungs", 0.65, 19, 0.16, 0, 0.01),
    Measure("Systolic pressure (mmHg)", "frailty", 0.45, 120, 0.12, 0, 0.0),
    Measure("Diastolic pressure (mmHg)", "frailty", 0.2, 77, 0.12, 0, 0.0),
    Measure("White cells (10⁹/L)", "inflammation", 0.4, 4.5, 0.35, 1, 0.01),
    Measure("Neutrophils (10⁹/L)", "inflammation", 0.6, 2.2, 0.45, 1, 0.01),
    Measure("Lymphocytes (10⁹/L)", "immunity", -0.85, 1.2, 0.42, 2, 0.01),
    Measure("Monocytes (10⁹/L)", "immunity", -0.25, 0.4, 0.38, 2, 0.01),
    Measure("Haemoglobin (g/L)", "frailty", -0.25, 135, 0.11, 0, 0.01),
    Measure("Platelets (10⁹/L)", "clotting", -0.35, 190, 0.32, 0, 0.01),
    Measure("CRP (mg/L)", "inflammation", 0.88, 12.9, 1.1, 1, 0.03),
    Measure("Procalcitonin (ng/mL)", "inflammation", 0.6, 0.06, 0.8, 2, 0.12),
    Measure("ESR (mm/h)", "inflammation", 0.55, 24, 0.55, 0, 0.18),
    Measure("Ferritin (µg/L)", "inflammation", 0.6, 280, 0.8, 0, 0.25),
    Measure("D-dimer (mg/L)", "clotting", 0.8, 0.45, 0.9, 2, 0.1),
    Measure("Prothrombin time (s)", "clotting", 0.5, 12.4, 0.08, 1, 0.06),
    Measure("Fibrinogen (g/L)", "inflammation", 0.45, 3.4, 0.25, 1, 0.06),
    Measure("Albumin (g/L)", "inflammation", -0.62, 36.8, 0.115, 1, 0.03),
    Measure("ALT (U/L)", "liver", 0.8, 24, 0.6, 0, 0.03),
    Measure("AST (U/L)", "liver", 0.85, 27, 0.45, 0, 0.03),
    Measure("Bilirubin (µmol/L)", "liver", 0.4, 10, 0.42, 1, 0.03),
    Measure("LDH (U/L)", "lungs", 0.6, 215, 0.32, 0, 0.07),
    Measure("Creatine kinase (U/L)", "heart", 0.5, 80, 0.7, 0, 0.09),
    Measure("Myoglobin (ng/mL)", "heart", 0.8, 35, 0.6, 0, 0.15),
    Measure("Troponin I (ng/mL)", "heart", 0.8, 0.01, 0.85, 3, 0.15),
    Measure("Creatinine (µmol/L)", "kidneys", 0.88, 68, 0.26, 0, 0.02),
    Measure("Creatinine clearance (mL/min)", "kidneys", -0.9, 108.2, 0.28, 0, 0.05),
    Measure("Urea (mmol/L)", "kidneys", 0.7, 4.2, 0.36, 1, 0.02),
    Measure("Sodium (mmol/L)", "gut", -0.3, 139, 0.022, 0, 0.02),
    Measure("Potassium (mmol/L)", "none", 0.0, 4.0, 0.11, 1, 0.02),
    Measure("Glucose (mmol/L)", "frailty", 0.35, 5.8, 0.26, 1, 0.04),
    Measure("Symptom duration (days)", "lungs", 0.15, 5, 0.5, 0, 0.02),
)


def simulated_cohort(patients: int = 400, seed: int = 0, outcome: str = OUTCOME) -> pd.DataFrame:
    """An identifier, 52 findings on admission and an outcome. `STATUS` brings its follow-up."""
    random = np.random.default_rng(seed)
    severe = random.permutation(patients) < round(patients * SEVERE_SHARE)
    overall = random.standard_normal(patients)

    def blend(factor: Floats, loading: float) -> Floats:
        return loading * factor + math.sqrt(1 - loading**2) * random.standard_normal(patients)

    def labels(chosen: Bools, no: str, yes: str) -> pd.Series:
        return pd.Series(pd.Categorical.from_codes(chosen.astype(np.int8), pd.Index([no, yes])))

    systems = {name: blend(overall, _SHARED) + gap * severe for name, gap in _SYSTEMS.items()}
    shortfall = 2.0 * np.exp(0.72 * blend(systems["lungs"], 0.88))
    columns = {
        PATIENT: "SIM-" + pd.Series(np.arange(1, patients + 1)).astype("str").str.zfill(4),
        "Age (years)": np.clip(47 + 14 * blend(systems["frailty"], 0.92), 18, 98).round(),
        "Sex": labels(blend(systems["heart"], 0.15) > 0, "Female", "Male"),
        "Oxygen saturation (%)": np.clip(100 - shortfall, 60, 100).round(),
    }
    for sign in _SIGNS:
        columns[sign.name] = labels(
            blend(systems[sign.system], sign.loading) > sign.cut, "No", "Yes"
        )
    # Tests of one panel are ordered together, so they are missing together.
    panels = {name: random.random(patients) for name in _SYSTEMS}
    for name, system, loading, median, spread, decimals, missing in _MEASURES:
        values = (median * np.exp(spread * blend(systems[system], loading))).round(decimals)
        values[panels[system] < missing] = np.nan
        columns[name] = values
    if outcome == OUTCOME:
        columns[OUTCOME] = labels(severe, "Not severe", EVENT)
    else:
        columns |= _OTHER_OUTCOMES[outcome](severe, systems, random)
    return pd.DataFrame(columns, copy=False)


def _illness(systems: Systems) -> Floats:
    """How ill each patient is: about 0 for the milder ones and 1.5 for the severe."""
    return (systems["frailty"] + systems["lungs"] + systems["inflammation"]) / 3


def _severity(severe: Bools, systems: Systems, random: Generator) -> dict[str, Any]:
    """Each course is split in two, so the upper two levels are the severe patients."""
    illness = _illness(systems) + random.normal(0, 0.45, len(severe))
    return {SEVERITY: np.array(LEVELS)[2 * severe + (illness > np.where(severe, 1.75, 0.0))]}


def _complication(severe: Bools, systems: Systems, random: Generator) -> dict[str, Any]:
    """The organ that is furthest from normal fails, if any is far enough."""
    strain = [systems[name] - 0.4 * _SYSTEMS[name] * severe for name in COMPLICATIONS.values()]
    chances = 3 * np.array([np.full(len(severe), 1.0), *strain])
    chosen = (chances + random.gumbel(size=chances.shape)).argmax(axis=0)
    return {COMPLICATION: np.array([NO_COMPLICATION, *COMPLICATIONS])[chosen]}


def _follow_up(severe: Bools, systems: Systems, random: Generator) -> dict[str, Any]:
    """Death competes with discharge, and the records close while some are still in hospital."""
    illness, count = _illness(systems), len(severe)
    days = np.array(
        [
            95 * np.exp(-1.05 * illness) * random.weibull(1.4, count),
            21 * np.exp(0.4 * illness) * random.weibull(2.0, count),
            random.uniform(3, 90, count),
        ]
    )
    status = np.array([DIED, DISCHARGED, CENSORED])[days.argmin(axis=0)]
    return {FOLLOW_UP: np.ceil(days.min(axis=0)).astype(np.int64), STATUS: status}


_OTHER_OUTCOMES = {SEVERITY: _severity, COMPLICATION: _complication, STATUS: _follow_up}


def simulated_admissions(patients: int = 1000, seed: int = 3) -> pd.DataFrame:
    """Enough patients for its few findings, by Riley's criteria."""
    return simulated_cohort(patients, seed)[[PATIENT, *ROUTINE_FINDINGS, OUTCOME]]


def simulated_ward(patients: int = WARD_SIZE, seed: int = 1) -> pd.DataFrame:
    """Today's simulated patients: the same findings, and no outcome yet."""
    ward = simulated_cohort(patients, seed).drop(columns=OUTCOME)
    ward[PATIENT] = ward[PATIENT].str.replace("SIM-", "SIM-WARD-")
    return ward
