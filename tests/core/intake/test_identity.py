"""Rows become one patient only if they agree on their fixed facts."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.intake.cohorts import as_file, cohort_of, said, simulated_patients
from tests.remedies import offers
from wardlight.core.intake.choices import ChoiceNeededError
from wardlight.core.intake.cohort import build_cohort
from wardlight.core.intake.new_patients import cohort_schema, read_patients

LONG = 943_476_591_900


def people(count=120, rows=1, seed=0, **columns):
    """Simulated patients, each on several days. Only CRP changes."""
    random = np.random.default_rng(seed)
    facts = {
        "patient_id": LONG + 7 * np.arange(count),
        "sex": random.choice(["F", "M"], count),
        "height": random.integers(150, 200, count),
    }
    first = simulated_patients(count, seed + 1, **facts | columns)
    frame = first.loc[first.index.repeat(rows)].reset_index(drop=True)
    day = np.tile(np.arange(rows), count)
    return frame.assign(day=day, crp=frame.crp + 10 * day)


def ward_of(frame, cohort=None):
    schema = cohort_schema(cohort or cohort_of(people(rows=2)))
    return read_patients(as_file(frame), "ward.csv", schema)


@pytest.mark.parametrize(
    "shared", ["9.43477E+11", "9,43477E+11", "943477000000", "99999", "TRAUMA"]
)
def test_a_ward_under_one_identifier_loses_nobody(shared):
    ward = people(12, patient_id=shared, seed=5)
    ward.loc[1, ["age", "sex"]] = ward.loc[0, ["age", "sex"]]
    assert ward_of(ward).values["crp"].tolist() == ward.crp.tolist()


@pytest.mark.parametrize("shared", ["9.43477E+11", "99999", "0000000", "-1", "XXX"])
def test_an_identifier_that_names_nobody_joins_not_even_look_alikes(shared):
    assert len(ward_of(people(2, patient_id=shared, age=70, sex="M", height=180))) == 2


@given(
    st.lists(
        st.tuples(st.sampled_from("AB"), st.integers(60, 66), st.sampled_from("FM")),
        min_size=1,
        max_size=9,
    )
)
@pytest.mark.slow
def test_no_entry_of_a_ward_holds_two_sexes_or_ages(rows):
    ward = pd.DataFrame(rows, columns=["patient_id", "age", "sex"]).assign(crp=5, height=170)
    entries = ward.groupby(ward_of(ward).entry_of_row)
    assert (entries.sex.nunique() == 1).all()
    assert (entries.age.max() - entries.age.min() <= 1).all()


def test_two_patients_with_one_number_each_keep_their_own_rows():
    ward = people(3, rows=2, patient_id=["A", "A", "B"], age=[30, 80, 50])
    ward.loc[5, ["age", "height"]] = 51, 140  # a birthday, and a slip
    patients = ward_of(ward)
    assert patients.entry_of_row.tolist() == [0, 0, 1, 1, 2, 2]
    assert "same patient_id differ in age" in said(patients)


@pytest.mark.parametrize(
    "fact",
    [{"DOB": ["1950-01-02", "1950-07-09"]}, {"Patient name": ["Simulated A", "Simulated B"]}],
)
def test_a_fact_that_the_model_does_not_use_tells_patients_apart(fact):
    assert len(ward_of(people(2, patient_id="A", age=70, sex="M", **fact))) == 2


def test_the_cohort_shows_which_columns_are_fixed_under_any_name():
    names = {"age": "vek", "sex": "pohlavi", "height": "vyska"}
    cohort = cohort_of(people(rows=2, sex=[1, 2] * 60).rename(columns=names))
    ward = people(4, patient_id=list("AABB"), age=[30, 80, 50, 51], sex=1, height=170)
    assert ward_of(ward.rename(columns=names), cohort).entry_of_row.tolist() == [0, 1, 2, 2]


@pytest.mark.parametrize("dropped", [[], ["age"], ["sex"]])
def test_two_hospitals_that_each_number_from_one(dropped):
    frame = people(300, patient_id=np.tile(np.arange(1, 151), 2)).drop(columns=dropped)
    cohort = cohort_of(frame)
    assert cohort.flow.patients == len(cohort.sample) == 300
    assert build_cohort(cohort.table, cohort.choices).digest == cohort.digest


@pytest.mark.parametrize("sites", [2, 10])
def test_the_site_tells_apart_those_who_agree_by_chance(sites):
    numbers = np.arange(300)
    frame = people(
        300, 3, patient_id=1 + numbers // sites, unit=100 + numbers % sites, died=numbers % 7 == 0
    )
    cohort = cohort_of(frame)
    assert cohort.values["crp"].tolist() == frame.crp[::3].tolist()
    assert "told apart by unit" in said(cohort)


@pytest.mark.parametrize("rows", [1, 3])
def test_one_reused_number_leaves_the_other_patients_as_they_were(rows):
    frame = people(rows=rows, age=30 + np.arange(120) % 60)
    frame.loc[frame.patient_id == LONG + 7 * 40, "patient_id"] = LONG
    assert cohort_of(frame).values["crp"].tolist() == frame.crp[::rows].tolist()


def test_a_placeholder_in_a_cohort_joins_nobody():
    numbers = np.where(np.arange(120) % 4, LONG + np.arange(120), 1234567)
    assert cohort_of(people(patient_id=numbers)).flow.patients == 120


@pytest.mark.parametrize("shared", ["9.43477E+11", "943477000000"])
def test_a_cohort_whose_identifiers_are_lost_is_asked_about(shared):
    frame = people(rows=2, patient_id=shared)
    with pytest.raises(
        ChoiceNeededError, match="does not tell patients apart", check=offers('--patient ""')
    ) as asked:
        cohort_of(frame, patient="patient_id")
    assert cohort_of(frame, **asked.value.answers[0].options).flow.patients == 240


@pytest.mark.parametrize("name", ["patient_id", "Kennung"])
def test_identifiers_that_look_like_powers_of_ten_are_compared_as_written(name):
    labels = [f"{1 + n % 30}E{n // 30}" for n in range(120)]
    frame = people(rows=2, patient_id=labels, age=50, sex="F").rename(columns={"patient_id": name})
    assert cohort_of(frame, patient=name).flow.patients == 120


@pytest.mark.parametrize("clock", ["date", "visit", "shuffled"])
def test_patients_grow_older(clock):
    frame = people(rows=3)
    frame = frame.assign(age=frame.age + 6 * frame.day).rename(columns={"day": "visit"})
    if clock == "date":
        frame["seen"] = (2000 + 6 * frame.pop("visit")).astype(str) + "-05-01"
    if clock == "shuffled":
        frame = frame.sample(frac=1, random_state=0)
    cohort = cohort_of(frame)
    assert cohort.flow.patients == 120
    assert len(ward_of(frame[frame.patient_id == LONG], cohort)) == 1


def test_an_unknown_sex_differs_from_nothing():
    frame = people(rows=2)
    frame.loc[1:40:2, "sex"] = "Unknown"
    assert cohort_of(frame).flow.patients == 120


def test_a_trusted_identifier_keeps_twins_in_one_fold():
    twins = people(patient_id=np.arange(120) // 2, age=1)
    assert cohort_of(twins, trust_patient=True, reduction="rows").flow.patients == 60


def test_a_cohort_that_grew_older_does_not_join_a_ward_of_any_ages():
    frame = people(rows=2)
    cohort = cohort_of(frame.assign(age=frame.age + 6 * frame.day))
    assert len(ward_of(people(2, patient_id="A", age=[35, 80], sex="M"), cohort)) == 2


def test_an_undated_row_is_compared_too():
    ward = people(20, patient_id=[1, *range(1, 20)], age=range(20, 100, 4), sex="M")
    assert len(ward_of(ward.assign(seen=["", *["2024-03-13"] * 19]))) == 20


def test_the_name_of_a_recording_is_not_a_patients():
    frame = people(rows=3).assign(name=[f"take {number}" for number in range(360)])
    assert cohort_of(frame).flow.patients == 120


@pytest.mark.parametrize("name", ["NHS number", "MRN", "Hospital number"])
@pytest.mark.parametrize("numbers", [[9434765919, 9434765920], ["RX1", "RX2"]])
def test_a_second_identifier_tells_look_alikes_apart(name, numbers):
    assert len(ward_of(people(2, patient_id="A", age=70, sex="M", **{name: numbers}))) == 2


@pytest.mark.parametrize(
    "other", [{"sample_id": [1, 2]}, {"bed no": [4, 9]}, {"MRN": ["unknown", "RX1"]}]
)
def test_a_number_that_is_not_a_persons_parts_nobody(other):
    assert len(ward_of(people(1, rows=2).assign(**other))) == 1


def test_a_second_identifier_parts_a_cohorts_patients_too():
    frame = people(rows=2, age=70, sex="M", nhs_number=LONG + np.arange(120))
    frame.loc[2:3, "patient_id"] = LONG
    assert cohort_of(frame, patient="patient_id").flow.patients == 120


@pytest.mark.parametrize("word", ["TRAUMA", "Resus bay", "急诊"])
@pytest.mark.parametrize("others", [["P0001", "P0002"], [7], ["9f3a07c1", "c41d9e2b", "0b7e55aa"]])
def test_a_word_among_numbered_identifiers_joins_nobody(word, others):
    labels = [word, word, *others]
    assert len(ward_of(people(len(labels), patient_id=labels, age=70, sex="M"))) == len(labels)


def test_a_random_code_may_have_no_digit():
    labels = ["cafe", *(f"{n:04x}" for n in np.random.default_rng(0).permutation(2**15)[:119])]
    assert cohort_of(people(rows=2, patient_id=labels)).flow.patients == 120


@pytest.mark.parametrize(
    ("others", "is_a_patient"),
    [([10], True), ([57, 88, 103], True), ([101, 102, 103], False), ([4000123, 9000456], False)],
)
def test_zero_is_a_patient_among_numbers_that_may_start_there(others, is_a_patient):
    ward = ward_of(people(len(others) + 1, rows=3, patient_id=[0, *others]))
    assert len(ward) == len(others) + (1 if is_a_patient else 3)


@pytest.mark.parametrize("column", ["name", "Patient"])
def test_a_few_kinds_under_a_persons_heading_part_nobody(column):
    frame = people(rows=2).assign(**{column: ["venous", "arterial"] * 120})
    cohort = cohort_of(frame, patient="patient_id")
    assert cohort.flow.patients == 120
    assert len(ward_of(frame[:2], cohort)) == 1
    assert len(ward_of(frame[:4])) == 2  # beside a cohort that had no such column


def test_leading_zeros_part_only_those_who_differ():
    frame = people(rows=2, patient_id=np.arange(1, 121).astype(str))
    frame.loc[::2, "patient_id"] = "00" + frame.patient_id[::2]
    assert cohort_of(frame).flow.patients == 120
    assert len(ward_of(frame[:6])) == 3
    strangers = people(patient_id=[f"{'0' * (n % 2)}{1 + n // 2}" for n in range(120)], sex="F")
    assert cohort_of(strangers, patient="patient_id").flow.patients == 120


def test_a_name_is_the_same_however_it_is_punctuated():
    assert len(ward_of(people(1, rows=2).assign(name=["Simulated, Pat", "SIMULATED Pat"]))) == 1
