import io

import msgspec
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from tests.core.intake.cohorts import DRAWS, as_file, cohort_of, said, simulated_patients
from wardlight.core.intake.cohort import Filter
from wardlight.core.intake.new_patients import CohortSchema, cohort_schema, read_patients
from wardlight.core.storage.spreadsheet import to_csv


def read(source, cohort, **mapping):
    stored = msgspec.json.encode(cohort_schema(cohort))
    schema = msgspec.json.decode(stored, type=CohortSchema)
    return read_patients(as_file(source), "ward.csv", schema, mapping)


@pytest.fixture(scope="module")
def cohort():
    frame = simulated_patients(sex=["F", "M", "M"] * 20, fever=[0, 0, 1, 1] * 15)
    frame.insert(0, "MRN", [f"ZQ{number}" for number in range(60)])
    return cohort_of(frame, filters=(Filter("age", ">", "35"), Filter("MRN", "!=", "ZQ7")))


@pytest.mark.parametrize("reduction", ["first", "last", "lowest", "highest", "mean", "rows"])
def test_the_cohorts_own_file_gives_its_own_sample(reduction):
    cohort = cohort_of(DRAWS, reduction=reduction)
    sample = read(DRAWS, cohort).sample()
    assert_array_equal(sample.X, cohort.sample.X)
    assert_array_equal(sample.y, cohort.sample.y)
    assert_array_equal(sample.patients, cohort.sample.patients)


def test_each_patient_knows_their_rows():
    patients = read(DRAWS, cohort_of(DRAWS))
    assert patients.identifiers.tolist() == ["A", "B", "C"]
    assert patients.first_rows.tolist() == [0, 4, 6]
    assert patients.entry_of_row.tolist()[3:7] == [0, 1, 1, 2]


def test_the_schema_names_no_patient(cohort):
    assert b"ZQ" not in msgspec.json.encode(cohort_schema(cohort))


def test_every_row_comes_back_with_its_faults_marked(cohort):
    ward = "fever,SEX,CRP ,age,MRN\n1,m,5,20,007\n2,Other,haemolysed,60,\n0,F,,70,007\n"
    patients = read(ward, cohort)
    nan = np.nan
    assert_array_equal(patients.X, [[20, 5, 1, 1], [60, nan, nan, nan], [70, nan, 0, 0]])
    assert np.argwhere(patients.unseen).tolist() == [[1, 2], [1, 3]]
    assert np.argwhere(patients.unreadable).tolist() == [[1, 1]]
    assert patients.identifiers.tolist() == ["007", "Row 2", "007"]
    assert patients.y is None


def test_an_absent_column_is_named_and_left_missing(cohort):
    patients = read("Name,age,sex,fever\nSimulated one,50,F,1\n", cohort)
    assert patients.absent == ("crp",)
    assert_array_equal(patients.X, [[50, np.nan, 0, 1]])
    assert patients.identifiers.tolist() == ["Simulated one"]


def test_an_outcome_that_the_cohort_never_had_is_not_taken_for_survival(cohort):
    patients = read(
        "age,crp,sex,fever,died\n50,1,F,1,1\n51,2,F,1,9\n52,3,F,1,\n53,4,M,0,0\n", cohort
    )
    assert_array_equal(patients.y, [1, np.nan, np.nan, 0])
    assert (len(patients), len(patients.sample())) == (4, 2)


def test_a_patient_with_no_id_is_not_swallowed_by_the_one_above():
    frame = pd.read_csv(io.StringIO(DRAWS))
    once = frame.assign(patient_id=frame.patient_id.mask(frame.patient_id.duplicated()))
    ward = "patient_id,age,crp\nP,60,\n,60,8\n,85,250\n"
    assert_array_equal(read(ward, cohort_of(once)).X, [[60, 8], [85, 250]])
    assert len(read(ward, cohort_of(frame))) == 3


def test_timed_rows_under_one_id_are_one_patient_whatever_the_cohorts_layout():
    ward = "patient_id,drawn,crp\nP,2020-04-01 08:00,\n,2020-04-01 09:00,8\nQ,2020-04-01 08:00,3\n"
    patients = read(ward, cohort_of(DRAWS, only=("crp",)))
    assert (patients.identifiers.tolist(), patients.X.tolist()) == (["P", "Q"], [[8], [3]])


def test_two_unidentified_patients_of_a_ward_stay_two():
    ward = b"patient_id,drawn,age,crp\nUnknown,2020-04-01,30,5\nunknown,2020-04-01,85,200\n"
    patients = read_patients(ward, "today.csv", cohort_schema(cohort_of(DRAWS)))
    assert patients.values["crp"].tolist() == [5, 200]


def test_times_that_cannot_be_read_are_pointed_out():
    patients = read("patient_id,drawn,age,crp\nP,08:00,60,5\nP,07:00,60,250\n", cohort_of(DRAWS))
    assert "drawn cannot be read on 2 rows" in said(patients)


@pytest.mark.parametrize("levels", [("+ve", "-ve"), ("=normal", "@risk"), ("- none", "+/-")])
def test_a_model_reads_the_export_of_its_own_cohort(levels):
    labels = [f"+44 ward {number}" for number in range(60)]
    frame = simulated_patients(mrn=labels, **{"+urine": [*levels] * 30, "-base": range(-30, 30)})
    cohort = cohort_of(frame, include=("-base",))
    export = to_csv(cohort.table.values)
    assert b"'+urine" in export
    patients = read_patients(export, "clean.csv", cohort_schema(cohort))
    assert_array_equal(patients.X, cohort.sample.X)
    assert patients.identifiers.tolist() == labels
    assert to_csv(cohort_of(export.decode()).table.values) == export
