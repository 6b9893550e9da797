"""Rules applied to results beyond a limit, and tests that found nothing."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.core.intake.cohorts import cohort_of, simulated_patients
from tests.remedies import offers
from wardlight.core.intake.choices import ChoiceNeededError, parse_filter
from wardlight.core.intake.new_patients import cohort_schema, read_patients

NAN = np.nan


def with_results(*cells):
    """Twelve patients have each result."""
    return simulated_patients(12 * len(cells), result=np.repeat(cells, 12))


def filtered(frame, *rules):
    table = cohort_of(frame).table
    return cohort_of(frame, filters=tuple(parse_filter(table, rule) for rule in rules))


SETTLED = [
    ("<14", ">=14", False),
    ("<14", "<14", True),
    ("< 14", "<=20", True),
    ("less than 14", ">14", False),
    ("≤14", ">14", False),
    ("<=14", "<=14", True),
    (">60", ">60", True),
    (">60", "<=60", False),
    ("≥60", "<60", False),
    ("60+", ">=60", True),
    ("negative", ">0", False),
]
OPEN = [("<14", ">=10"), ("<14", ">0"), ("≤14", ">=14"), (">60", "<90"), (">=60", ">60")]


@pytest.mark.parametrize(("cell", "rule", "meets"), SETTLED)
def test_a_limit_that_settles_the_rule(cell, rule, meets):
    frame = with_results(cell, "0", "5.5", "14", "60", "95")
    y = cohort_of(frame, "result", events=(rule,)).sample.y
    assert y[:12].tolist() == [meets] * 12
    assert filtered(frame, f"result{rule}").flow.patients == y.sum()


@pytest.mark.parametrize(("cell", "rule"), OPEN)
def test_a_limit_that_leaves_the_rule_open_is_not_guessed(cell, rule):
    frame = with_results(cell, "0", "5.5", "14", "60", "95")
    with pytest.raises(ChoiceNeededError, match="12 rows, which may or may not") as asked:
        cohort_of(frame, "result", events=(rule,))
    rest = cohort_of(frame, "result", events=(rule,), **asked.value.answers[0].options)
    assert rest.flow.patients == 60
    with pytest.raises(ChoiceNeededError, check=offers("--filter")):
        filtered(frame, f"result{rule}")
    assert filtered(frame, f"result{rule}", f"result!={cell}").flow.patients == rest.flow.events


def test_a_limit_is_not_its_own_number():
    frame = with_results("1", "2", "3", ">3")
    assert cohort_of(frame, "result", events=("3",)).sample.y[::12].tolist() == [0, 0, 1, 0]
    assert filtered(frame, "result=3").flow.patients == 12
    assert filtered(frame, "result=>3").flow.patients == 12


def test_a_range_is_judged_as_a_whole():
    frame = with_results("<14", "5", "20", "95")
    assert filtered(frame, "result>=0", "result<50").flow.patients == 36
    with pytest.raises(ChoiceNeededError):
        filtered(frame, "result>2", "result<8")


def test_a_later_file_is_judged_alike_and_an_open_outcome_is_unknown():
    schema = cohort_schema(cohort_of(with_results("5", "20", "95"), "result", events=(">=14",)))
    later = b"age,result\n50,<14\n51,<50\n52,>14\n53,14\n"
    assert_array_equal(read_patients(later, "later.csv", schema).y, [0, NAN, 1, 1])


@pytest.mark.parametrize("word", ["negative", "NEG", "Not detected", "undetectable", "<LOD", "-ve"])
def test_nothing_detected_is_below_every_result(word):
    results = np.linspace(0.07, 9, 20).round(2)
    cohort = cohort_of(simulated_patients(trop=[*results, *[word] * 40]))
    assert cohort.values["trop"].tolist() == [*results, *[0] * 40]
    assert not cohort.table.column("trop").likely_codes
    # However the cohort wrote it, and even with no other result in the ward.
    for trained in (cohort, cohort_of(simulated_patients(trop=np.tile(results, 3)))):
        ward = read_patients(f"age,trop\n50,{word}\n".encode(), "w.csv", cohort_schema(trained))
        assert ward.X[0, -1] == 0


@pytest.mark.parametrize(
    ("name", "low", "high", "value"),
    [("PCR Ct", 15, 38, 45), ("CT score", 1, 25, 0), ("balance", -900, 900, NAN)],
)
def test_nothing_detected_follows_the_scale(name, low, high, value):
    cells = [*np.linspace(low, high, 50).round(1), *["negative"] * 10]
    cohort = cohort_of(simulated_patients(**{name: cells}))
    ward = read_patients(f"age,{name}\n50,negative\n".encode(), "w.csv", cohort_schema(cohort))
    assert_array_equal([cohort.sample.X[-1, -1], ward.X[0, -1]], [value, value])


def test_a_later_negative_is_the_limit_that_the_cohort_wrote():
    frame, later = with_results("<0.01", "0.3", "2.5"), b"age,result\n50,negative\n"
    assert read_patients(later, "w.csv", cohort_schema(cohort_of(frame))).X[0, -1] == 0.01
    as_outcome = cohort_schema(cohort_of(frame, "result", events=(">=0.01",)))
    assert read_patients(later, "w.csv", as_outcome).y.tolist() == [0]
