from dataclasses import replace

import numpy as np
import pytest

from tests.core.intake.cohorts import cohort_of, simulated_patients
from tests.core.intake.reading.files import column, one_column, values
from wardlight.core.intake.new_patients import cohort_schema, read_patients


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("reason", "486 584.9 414.01 V58.61"),
        ("reason", "486 4019 V5861 E8490"),
        ("reason", "486 038.9 410.71"),
        ("reason", "486 250.0 250.00"),
        ("ICD9_DGNS_CD_1", "4019 25000 486"),
        ("diag_1", "250.83 428 8 38"),
        ("Procedure code", "36.1 36.10 81.5"),
    ],
)
def test_codes_are_categories_as_written(name, codes):
    cells = codes.split() * 5
    table = one_column(cells, name)
    assert (column(table, name).kind, values(table, name)) == ("category", cells)


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("ICD", "0 1"),
        ("LDH at diagnosis", "250 486 410.5"),
        ("icd9_count", "3 120"),
        ("platelets", "250 300 E101 410 199"),
        ("sodium", "140.0 140 138.5 141.25"),
    ],
)
def test_amounts_are_not_codes(name, numbers):
    assert column(one_column(numbers.split() * 5, name), name).kind == "number"


@pytest.mark.parametrize(("mean", "spread"), [(138, 3), (170, 8), (300, 50)])
def test_results_from_laboratories_that_round_differently_are_not_codes(mean, spread):
    results = np.random.default_rng(0).normal(mean, spread, 150).round(1).tolist()
    cells = [f"{result:.{places}f}" for places in (1, 2) for result in results]
    assert values(one_column(cells, "result"), "result") == results * 2


def test_a_model_that_took_two_codes_as_one_still_does():
    memory = cohort_schema(cohort_of(simulated_patients(icd9=["250.0", "250.0", "428.0"] * 20)))
    columns = tuple(replace(each, zeros_matter=False) for each in memory.reading.columns)
    memory = replace(memory, reading=replace(memory.reading, columns=columns))
    ward = read_patients(b"age,icd9\n1,250.00\n2,250.0\n3,428\n", "w.csv", memory)
    assert ward.X[:, -1].tolist() == [0, 0, 1]


def test_a_later_file_keeps_the_codes_apart():
    cohort = cohort_of(simulated_patients(icd9=["250.0", "250.00", "428.0"] * 20))
    ward = read_patients(b"age,icd9\n1,250.00\n2,250.0\n3,250\n", "w.csv", cohort_schema(cohort))
    assert ward.X[:2, -1].tolist() == cohort.sample.X[[1, 0], -1].tolist()
    assert ward.unseen[:, -1].tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("name", "numbers", "kind"),
    [
        ("sbp", range(80, 180), "number"),
        ("sbp", range(70, 200, 10), "number"),
        ("resp", range(8, 40), "number"),
        ("unit", range(1, 30), "category"),
        ("site", range(80, 110), "category"),
        ("reason", [8, 38, 41, 250, 428, 486, 584], "category"),
    ],
)
def test_zeros_before_a_measurement_leave_it_a_number(name, numbers, kind):
    table = one_column([f"{number:03}" for number in numbers] * 3, name)
    assert column(table, name).kind == kind
    assert list(map(float, values(table, name))) == list(numbers) * 3
