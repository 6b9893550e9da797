import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from tests.core.intake.cohorts import DRAWS, cohort_of, said, simulated_patients
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import parse_filter
from wardlight.core.intake.cohort import Filter, build_cohort

NAN = np.nan


def visits(name="patient_id", count=40):
    """Three rows for each patient, whose CRP rises by 100 a row."""
    first = simulated_patients(count)
    first.insert(0, name, [f"K{number}" for number in range(count)])
    frame = first.loc[first.index.repeat(3)].reset_index(drop=True)
    return frame.assign(crp=frame.crp + np.tile([0, 100, 200], count)), first


@pytest.mark.parametrize(
    ("choices", "crp"),
    [
        ({}, [40, NAN, 12]),
        ({"window": 12}, [40, NAN, NAN]),
        ({"window": None}, [40, 9, 12]),
        ({"reduction": "last"}, [60, NAN, 12]),
        ({"reduction": "last", "window": None}, [300, 9, 12]),
        ({"reduction": "lowest", "window": None}, [40, 9, 12]),
        ({"reduction": "highest"}, [60, NAN, 12]),
        ({"reduction": "mean"}, [50, NAN, 12]),
        ({"time": ""}, [300, 9, 12]),
    ],
)
def test_rows_are_reduced_as_worked_by_hand(choices, crp):
    cohort = cohort_of(DRAWS, **choices)
    assert_array_equal(cohort.values["crp"], crp)
    assert cohort.sample.y.tolist() == [1, 0, 0]
    assert list(cohort.values["patient_id"]) == ["A", "B", "C"]
    assert cohort.choices.time == choices.get("time", "drawn")


@given(st.permutations(range(8)))
def test_the_order_of_timed_rows_does_not_matter(order):
    header, *rows = DRAWS.splitlines()
    cohort = cohort_of("\n".join([header, *(rows[place] for place in order)]))
    assert_array_equal(
        cohort.values.sort_values("age")[["crp", "died"]], [[NAN, 0], [40, 1], [12, 0]]
    )


@pytest.mark.parametrize(("name", "late"), [("hours", 25), ("day", 2), ("minutes", 1441)])
def test_a_numeric_time_is_read_in_the_unit_of_its_name(name, late):
    text = (
        f"id,{name},crp,died\n1,0,,1\n1,{late},90,1\n2,{late},,0\n2,{2 * late - 1},5,0\n3,0,7,0\n"
    )
    assert_array_equal(cohort_of(text).values["crp"], [NAN, 5, 7])


@pytest.mark.parametrize("name", ["patient_id", "MRN", "Subject", "id", "Kennung"])
def test_repeated_patients_are_noticed(name):
    frame, first = visits(name)
    cohort = cohort_of(frame)
    assert cohort.choices.patient == name
    assert cohort.values["crp"].tolist() == first.crp.tolist()
    assert f"{name} repeats" in said(cohort)
    assert cohort_of(frame, patient="").flow.patients == 120


def test_the_patient_is_preferred_to_the_encounter_and_the_site():
    frame, _ = visits("patient_nbr")
    frame.insert(0, "id", np.arange(120))
    frame.insert(0, "hospital_id", np.arange(120) // 30)
    assert cohort_of(frame).choices.patient == "patient_nbr"


def test_columns_that_merely_repeat_are_not_patients():
    frame = simulated_patients(300, patient=["inpatient", "outpatient", "emergency"] * 100)
    frame = frame.assign(born=2020 - frame.age, decade=frame.age // 10).sort_values("age")
    assert cohort_of(frame).flow.patients == 300


def test_an_id_written_once_is_filled_down_with_its_outcome_and_facts():
    frame, first = visits()
    frame["sex"] = np.where(frame.age % 2, "F", "M")
    once = frame.astype(object)
    once.loc[frame.index % 3 > 0, ["patient_id", "died", "sex"]] = None
    cohort = cohort_of(once, reduction="last", filters=(Filter("sex", "=", "F"),))
    women = first[first.age % 2 == 1]
    assert cohort.values["crp"].tolist() == pytest.approx((women.crp + 200).tolist())
    assert cohort.sample.y.tolist() == women.died.tolist()


def test_lost_ids_rejoin_their_patient_where_the_other_facts_agree():
    frame, _ = visits()
    frame.loc[[4, 11, 20, 31], "patient_id"] = None
    assert cohort_of(frame).flow.patients == 40


def test_a_few_lost_ids_do_not_merge_strangers():
    _, first = visits()
    first.loc[[5, 17], "patient_id"] = None
    cohort = cohort_of(first, patient="patient_id")
    assert cohort.flow.patients == 40
    assert "blank on 2 rows" in said(cohort)


def test_ids_that_differ_only_in_zeros_are_three_patients():
    assert cohort_of("id,crp,died\n007,5,1\n07,6,0\n7,9,0\n7,8,0\n").flow.patients == 3


def test_a_changing_outcome_keeps_the_rows_together():
    frame, _ = visits()
    frame["died"] = frame.died * (frame.index % 3 == 2)
    cohort = cohort_of(frame, reduction="rows")
    assert (len(cohort.sample), cohort.flow.patients, cohort.flow.events) == (120, 40, 20)
    assert cohort.sample.patients.tolist() == np.repeat(np.arange(40), 3).tolist()
    reduced = cohort_of(frame, reduction="first")
    assert reduced.sample.y.tolist() == reduced.values["died"].tolist() == [0, 1] * 20


def test_one_slip_in_the_outcome_does_not_let_late_values_in():
    frame, first = visits()
    frame.loc[3, "died"] = 0
    cohort = cohort_of(frame)
    assert cohort.values["crp"].tolist() == first.crp.tolist()
    assert cohort.sample.y.tolist() == first.died.tolist()
    assert "changes between the rows of 1 patient." in said(cohort)


def test_copied_rows_with_no_id_are_pointed_out():
    frame = simulated_patients(
        **dict(zip("abcd", np.random.default_rng(0).random((4, 60)), strict=True))
    )
    assert "repeat another" not in said(cohort_of(frame))
    assert "9 rows of 69" in said(cohort_of(pd.concat([frame, frame[:9]])))


def test_filters_combine_and_are_counted():
    frame = simulated_patients(**{"unit": ["A=1", "B", "C"] * 20, "MAP < 70": [0, 0, 1, 1] * 15})
    table = cohort_of(frame).table
    rules = ("unit=A=1", "UNIT = b", "age>=50", "MAP < 70!=1")
    cohort = cohort_of(frame, filters=tuple(parse_filter(table, rule) for rule in rules))
    kept = frame[(frame.unit != "C") & (frame.age >= 50) & (frame["MAP < 70"] == 0)]
    assert cohort.values["crp"].tolist() == kept.crp.tolist()
    assert sum(rows for _, rows in cohort.flow.left_out) == 60 - len(kept)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (Filter("patient_id", "!=", "Z"), "No row has"),
        (Filter("age", ">", "200"), "No row passes"),
        (Filter("age", ">", "old"), "needs numbers"),
        (Filter("drawn", ">", "3/4/20"), "year-month-day"),
        (Filter("died", "=", "1"), "only one value"),
    ],
)
def test_a_bad_filter_is_named(rule, message):
    with pytest.raises(WardlightError, match=message):
        cohort_of(DRAWS, filters=(rule,))


def test_resolved_choices_build_the_same_cohort():
    cohort = cohort_of(DRAWS)
    assert build_cohort(cohort.table, cohort.choices).digest == cohort.digest
    assert cohort_of(DRAWS, window=48).digest != cohort.digest


@pytest.mark.parametrize("nobody", ["UNKNOWN", "0"])
def test_unidentified_patients_are_not_one_patient(nobody):
    numbers = [nobody if n % 10 == 1 else str(4000 + n) for n in range(60)]
    cohort = cohort_of(simulated_patients(mrn=numbers))
    assert (cohort.flow.patients, len(cohort.sample)) == (60, 60)
    assert "mrn names nobody on 6 rows" in said(cohort)


def test_a_patient_numbered_zero_is_a_patient():
    frame = simulated_patients(30, patient_id=range(30))
    assert cohort_of(pd.concat([frame, frame])).flow.patients == 30


def test_a_few_lost_numbers_do_not_join_their_rows_to_the_patient_above():
    frame = simulated_patients(mrn=["" if n % 10 == 1 else str(4000 + n) for n in range(60)])
    assert cohort_of(frame).flow.patients == 60


def test_a_likely_code_that_decides_a_filter_is_pointed_out():
    frame = simulated_patients(frailty=[999, 999, *range(20, 78)])
    cohort = cohort_of(frame, filters=(Filter("frailty", ">=", "65"),), exclude=("frailty",))
    assert "In frailty, 999 may mean" in said(cohort)
