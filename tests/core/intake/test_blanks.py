"""Columns that hold a tick or nothing."""

import numpy as np
import pandas as pd
import pytest

from tests.core.intake.cohorts import cohort_of, predictors, simulated_patients
from wardlight.core.intake.new_patients import cohort_schema, read_patients
from wardlight.core.intake.table import AmbiguousFileError, ColumnOptions, ReadOptions

BLANK_IS_NO = ReadOptions(blank="no")


def answers(frame, **choices):
    with pytest.raises(AmbiguousFileError, match="Does a blank mean") as asked:
        cohort_of(frame, **choices)
    return asked.value.answers


@pytest.mark.parametrize("marks", ["xx", "11", "X✗", "1x", ["Yes", "yes"], ["Smoker", "smoker"]])
def test_a_column_of_ticks_is_asked_about_and_the_answer_remembered(marks):
    frame = simulated_patients(smoker=[*marks, "", "", ""] * 12)
    no, missing = answers(frame)
    assert (no.remedy, missing.remedy) == ({"blank": ["no"]}, {"blank": ["missing"]})
    for options in (no.options, BLANK_IS_NO):
        cohort = cohort_of(frame, options=options)
        ticked, blank = cohort.sample.X[[0, 2], -1]
        assert ticked != blank
        assert cohort.sample.X[:, -1].tolist() == [ticked, ticked, blank, blank, blank] * 12
        schema = cohort_schema(cohort)
        ward = read_patients(b"age,smoker\n50,x\n51,\n52,No\n53,1\n", "ward.csv", schema)
        assert ward.X[:, -1].tolist() == [ticked, blank, blank, ticked]
        assert read_patients(b"age,smoker\n51,\n", "ward.csv", schema).X[0, -1] == blank


def test_blanks_that_are_not_recorded_leave_a_constant():
    frame = simulated_patients(smoker=["x", ""] * 30)
    assert predictors(cohort_of(frame, options=answers(frame)[1].options)) == ["age", "crp"]


@pytest.mark.parametrize("cross", "xX✗×")
def test_a_cross_beside_a_check_mark_is_never_taken_for_it(cross):
    frame = simulated_patients(smoker=["✓", cross, "", "", ""] * 12)
    for options in (ReadOptions(), ReadOptions(columns={"smoker": ColumnOptions(blank="no")})):
        assert len(set(cohort_of(frame, options=options).values.smoker[:2])) == 2
    for tick in "✓1":
        frame = simulated_patients(smoker=[tick, "", "", "", ""] * 12)
        memory = cohort_schema(cohort_of(frame, options=BLANK_IS_NO))
        ward = read_patients(f"age,smoker\n50,✓\n51,{cross}\n".encode(), "ward.csv", memory)
        assert np.isnan(ward.X[:, -1]).tolist() == [False, True]


def test_a_constant_that_was_left_out_once_raises_no_question():
    assert predictors(cohort_of(simulated_patients(consent=["yes"] * 59 + [""]))) == ["age", "crp"]


def test_only_ticks_are_touched_and_a_marker_for_missing_stays_missing():
    frame = simulated_patients(smoker=["1", "", "?"] * 20, fever=["1", "0", ""] * 20)
    values = cohort_of(frame, options=BLANK_IS_NO).values
    assert (values.smoker.count(), values.fever.count()) == (40, 40)


@pytest.mark.parametrize(("mark", "events"), [("1", ()), ("x", ()), ("Dead", ("Dead",))])
def test_an_outcome_of_a_tick_or_nothing(mark, events):
    frame = simulated_patients(died=[mark, "", ""] * 20)
    no, missing = answers(frame)
    assert cohort_of(frame, options=no.options, events=events).sample.y.tolist() == [1, 0, 0] * 20
    with pytest.raises(AmbiguousFileError, match="only one value") as refused:
        cohort_of(frame, options=missing.options)
    assert refused.value.answers[0].options == no.options


def test_an_outcome_ticked_on_one_row_is_the_patients():
    first = simulated_patients(patient_id=np.arange(60), died="")
    frame = pd.concat([first, first.assign(crp=first.crp + 100, died=["1", ""] * 30)])
    cohort = cohort_of(frame, options=BLANK_IS_NO)
    assert cohort.sample.y.tolist() == [1, 0] * 30
    assert cohort.values["crp"].tolist() == first.crp.tolist()


def test_no_question_where_the_answer_would_change_nothing():
    frame = simulated_patients(patient_id=np.arange(60), smoker=["x", ""] * 30, consent="1")
    frame = pd.concat([frame, frame.assign(consent="")]).assign(autopsy=["x", ""] * 60)
    assert predictors(cohort_of(frame, exclude=("smoker",))) == ["age", "crp"]


def test_a_ward_that_ticks_what_its_cohort_numbered():
    schema = cohort_schema(cohort_of(simulated_patients(smoker=[0, 1, 1] * 20)))
    ward = b"age,smoker\n50,x\n51,\n"
    assert read_patients(ward, "ward.csv", schema).unreadable[:, -1].tolist() == [True, False]
    assert read_patients(ward, "ward.csv", schema, None, BLANK_IS_NO).X[:, -1].tolist() == [1, 0]
