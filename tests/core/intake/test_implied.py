"""A value that all but implies the outcome sets its column aside, and an honest one does not."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from tests.core.intake.cohorts import cohort_of, predictors, simulated_patients
from wardlight.core.intake.cohort import CohortChoices, build_cohort
from wardlight.core.intake.read import read_table

ROWS = np.arange(300)
DIED = ROWS % 2 == 1
SOME = DIED & (ROWS < 120)  # 60 of the 150 events
NOISE = np.random.default_rng(0).integers(1, 90, 300)


@pytest.mark.parametrize(
    ("values", "said"),
    [
        (SOME * 1, "60 patients with “1”, all had “died = 1”"),
        ((SOME | (ROWS < 4)) * 1, "62 patients with “1”, 60 had"),
        (np.where(SOME, "hospice", np.where(NOISE > 40, "a", "b")), "with “hospice”, all"),
        (np.where(SOME, 6, NOISE % 6), "with “6”, all"),
        (SOME * NOISE, "anything but “0”"),
        (np.where(SOME, NOISE, np.nan), "anything but a blank"),
        (np.where(~DIED & (ROWS < 160), "home", "ward"), "with “home”, all had “died = 0”"),
    ],
)
def test_it_is_set_aside_with_its_counts_and_can_be_put_back(values, said):
    frame = simulated_patients(300, v3=values)
    assert said in cohort_of(frame).set_aside["v3"]
    assert "v3" in predictors(cohort_of(frame, include=("v3",)))


@pytest.mark.parametrize(
    "values",
    [
        (DIED & (ROWS < 40)) * 1,  # a rare, grave sign
        np.where(DIED, ROWS > 20, ROWS < 50) * 1,  # sensitivity 93%, specificity 83%
        np.where(DIED, ROWS > 8, ROWS < 100) * 1,  # a test that rules out
        np.where(SOME, 90, NOISE),  # an analyser's ceiling
    ],
)
def test_an_honest_strong_finding_stays(values):
    assert "v3" in predictors(cohort_of(simulated_patients(300, v3=values)))


def test_many_rows_of_a_few_patients_imply_nothing():
    patients = simulated_patients(20, v3=[0, 1] * 4 + [0] * 12).assign(patient_id=range(20))
    rows = patients.loc[patients.index.repeat(20)]
    assert "v3" in predictors(cohort_of(rows, reduction="rows"))


@pytest.mark.parametrize("write", ["write_sav", "write_dta", "write_xport"])
def test_variable_labels_are_kept_and_read(write, tmp_path):
    frame = simulated_patients(300).assign(v1=NOISE, v2=NOISE[::-1]).astype(float)
    labels = {"v1": "Days in hospital", "v2": "Pulse on arrival"}
    getattr(pyreadstat, write)(pd.DataFrame(frame), str(tmp_path / "f"), column_labels=labels)
    table = read_table((tmp_path / "f").read_bytes(), "f")
    assert {each.name: each.label for each in table.columns if each.label} == labels
    cohort = build_cohort(table, CohortChoices("died"))
    assert list(cohort.set_aside) == ["v1"]
    assert "Its label (“days in hospital”)" in cohort.set_aside["v1"]
    assert any("v1 (Days in hospital) is set aside" in note.text for note in cohort.notes)
