import numpy as np
import pytest

from tests.core.intake.cohorts import DRAWS, cohort_of, simulated_patients
from wardlight.core.intake.table_one import DIFFERENCE, FINDING, MISSING, side_by_side, table_one

SMALL = "crp,fever,died\n10,yes,1\n40,yes,1\n20,no,1\n,yes,1\n2,no,0\n6,no,0\n4,yes,0\n4,no,0\n"


def test_the_table_equals_one_worked_by_hand():
    table = table_one(cohort_of(SMALL)).set_index(FINDING)
    assert list(table.columns[:3]) == ["All patients", "died = 1", "died = 0"]
    assert table.loc["Patients"].tolist()[:3] == ["8", "4", "4"]
    # (23.33 - 4) / sqrt((233.33 + 2.67) / 2) and 0.5 / sqrt(0.1875)
    crp = ["6 (4 to 15)", "20 (15 to 30)", "4 (3.5 to 4.5)", "1", "1.78"]
    assert table.loc["crp"].tolist() == crp
    twice = table_one(cohort_of(SMALL + SMALL.partition("\n")[2])).set_index(FINDING)
    assert twice.loc["fever: yes"].tolist() == ["8 (50.0%)", "6 (75.0%)", "2 (25.0%)", "0", "1.15"]


def test_no_count_under_five_is_split_by_outcome():
    hiv, ward = ["yes"] * 4 + ["no"] * 56, ["ICU"] + ["A"] * 5 + ["B"] * 54
    table = table_one(cohort_of(simulated_patients(hiv=hiv, ward=ward))).set_index(FINDING)
    assert table.loc["hiv"].tolist() == ["Alike in all but 1 to 4", "–", "–", "0", ""]
    assert table.loc["ward: (rare categories)"].tolist() == ["Fewer than 5", "–", "–", "", ""]
    assert table.loc["ward: A"].tolist()[:3] == ["5 (8.3%)", "3 (10.0%)", "2 (6.7%)"]


def test_patients_count_once_and_identifiers_never_appear():
    cohort = cohort_of(DRAWS, reduction="rows", include=("patient_id", "drawn"))
    table = table_one(cohort)
    assert table[FINDING].tolist() == ["Patients", "age (years)", "crp (mg/L)"]
    assert table.iloc[0, 1:4].tolist() == ["3", "1", "2"]


def test_an_amount_is_split_at_its_median():
    frame = simulated_patients()
    table = table_one(cohort_of(frame, "crp"))
    assert table.columns[2] == f"crp > {frame.crp.median():.4g}"
    median = float(table.iloc[1, 2].split()[0])
    assert median == pytest.approx(np.median(frame.age[frame.crp > frame.crp.median()]))


def test_a_cohort_does_not_differ_from_itself():
    sample = cohort_of(SMALL).sample
    table = side_by_side({"Then": sample, "Now": sample})
    assert list(table.columns) == [FINDING, "Then", "Now", MISSING, DIFFERENCE]
    assert table[DIFFERENCE].tolist() == ["", "0.00", "0.00"]
