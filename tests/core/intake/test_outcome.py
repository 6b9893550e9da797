import numpy as np
import pandas as pd
import pytest

from tests.core.intake.cohorts import cohort_of, said, simulated_patients
from tests.remedies import offers
from wardlight.core.errors import WardlightError
from wardlight.core.intake.outcome import EventNeededError, code_values


def with_outcome(values, name="result", **choices):
    frame = simulated_patients(len(values) * 10, **{name: values * 10}).drop(columns="died")
    return cohort_of(frame, name, **choices)


@pytest.mark.parametrize(
    "values", [[0, 1, 1], [0.0, 1.0, 1.0], ["no", "Yes", "Yes"], [False, True, True]]
)
def test_an_obvious_event_is_taken_and_shown(values):
    cohort = with_outcome(values)
    assert cohort.sample.y.tolist() == [0, 1, 1] * 10
    assert "The event is result = " in said(cohort)


@pytest.mark.parametrize(
    "values", [["Died", "Survived"], ["Cardiac", "NonCardiac"], [1, 2], [0, 1, 2, 3], [0.5, 1, 2]]
)
def test_any_other_event_is_asked_for(values):
    with pytest.raises(EventNeededError, check=offers("--event")):
        with_outcome(values)


def test_a_one_that_means_survival_is_not_assumed_to_be_the_event():
    with pytest.raises(EventNeededError):
        with_outcome([0, 1], "Survived")
    assert with_outcome([0, 1, 1], "Survived", events=("0",)).flow.events == 10


@pytest.mark.parametrize(
    ("values", "events", "y", "label"),
    [
        (["Died", "Survived"], ("died",), [1, 0], "Died"),
        (["Died", "Survived"], ("Survived",), [0, 1], "Survived"),
        ([1.0, 2.0], ("1",), [1, 0], "result = 1"),
        ([1, 2], ("2.0",), [0, 1], "result = 2"),
        ([1, 2, 3], ("3", "1"), [1, 0, 1], "result = 1 or 3"),
        ([0, 1, 4], (">0",), [0, 1, 1], "result >0"),
        (["<2 mo", "never", "later"], ("<2 mo",), [1, 0, 0], "<2 mo"),
    ],
)
def test_the_named_event_is_the_event(values, events, y, label):
    sample = with_outcome(values, events=events).sample
    assert (sample.y.tolist(), sample.outcome.event_label) == (y * 10, label)


def test_grades_are_an_amount_only_on_request_and_many_values_by_default():
    assert with_outcome([0, 1, 2, 3], kind="continuous").sample.y[:4].tolist() == [0, 1, 2, 3]
    assert with_outcome([3, 9, 4, 15, 7, 11, 5, 12, 6, 14, 8]).choices.kind == "continuous"


@pytest.mark.parametrize("gap", [None, "Unknown"])
def test_an_outcome_that_is_not_known_is_left_out_and_counted(gap):
    cohort = with_outcome(["yes", gap, "no", "no"])
    assert cohort.sample.y.tolist() == [1, 0, 0] * 10
    assert [rows for _, rows in cohort.flow.left_out] == [10]
    assert len(cohort.values) == cohort.flow.patients == 30


@pytest.mark.parametrize(
    ("values", "choices", "message"),
    [
        ([1, 1], {}, "only one value"),
        ([0, 1], {"events": ("2",)}, "No row has result '2'. It holds 0, 1"),
        ([0, 1], {"events": ("0", "1")}, "Every value"),
        (["a", "b"], {"kind": "continuous"}, "does not hold numbers"),
        ([0, 1], {"include": ("result",)}, "is the outcome"),
        ([0, 1], {"exclude": ("crpp",)}, "Did you mean crp"),
        ([0, 1], {"exclude": ("crp",), "include": ("CRP",)}, "both"),
        ([0, 1], {"exclude": ("crp", "age")}, "No column is left"),
        ([0, 1], {"window": np.nan}, "hours"),
    ],
)
def test_an_impossible_choice_is_named(values, choices, message):
    with pytest.raises(WardlightError, match=message):
        with_outcome(values, **choices)


@pytest.mark.parametrize(
    ("written", "typed"),
    [(["No", "Yes"], "y"), (["No", "Yes"], "1"), ([0, 1], "yes"), (["Alive", "Dead"], "died")],
)
def test_the_event_may_be_typed_in_another_spelling(written, typed):
    cohort = cohort_of(simulated_patients(died=written * 30), events=(typed, typed.upper()))
    assert cohort.sample.y.tolist() == [0, 1] * 30


@pytest.mark.parametrize("written", [[1, 2, 2], [0, 1, 2]])
def test_yes_is_not_guessed_among_other_codes(written):
    with pytest.raises(WardlightError, match="No row has"):
        cohort_of(simulated_patients(died=written * 20), events=("yes",))


@pytest.mark.parametrize("code", [9, 99, -999])
def test_a_code_for_unknown_is_not_counted_as_no_event(code):
    cohort = cohort_of(simulated_patients(died=[0, 1, 0, 0, code] * 12))
    assert (cohort.flow.patients, cohort.flow.events) == (48, 12)
    assert "12 rows left out" in said(cohort)


@pytest.mark.parametrize(("code", "rule"), [(99, ">0"), (-7, ">0"), (99, "<1")])
def test_a_code_for_unknown_is_on_neither_side_of_a_rule(code, rule):
    cohort = with_outcome([0, 1, 2, 3, code], events=(rule,))
    assert (cohort.flow.patients, cohort.flow.events) == (40, 30 if rule == ">0" else 10)
    assert np.isnan(code_values(cohort.coding, pd.Series([float(code)]))).all()


def test_a_doubtful_zero_under_a_rule_is_pointed_out():
    cohort = with_outcome([0, 5.4, 5.9, 6.3, 7.2, 8.1, 9.5], events=(">7",))
    assert "In result, 0 may mean" in said(cohort)


def test_ways_of_not_knowing_neither_hide_a_yes_nor_count_as_no():
    cohort = with_outcome(["Yes", "Y", "No", "Unknown", "Pending", "Not done"], events=("Yes",))
    assert cohort.sample.y.tolist() == [1, 1, 0] * 10
