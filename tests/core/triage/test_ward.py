from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.wards import CHOICES, admitted, patients, ranked, saved_from, saved_model, ward
from wardlight.core.errors import WardlightError
from wardlight.core.intake.cohort import CohortChoices
from wardlight.core.intake.conversion import NAMED, Conversion
from wardlight.core.triage.bands import BY_HAND
from wardlight.core.triage.matching.matched_file import AbsentColumn, ColumnFixes, column_named


def risks(triage):
    return triage.scored.assessment.predicted


def test_an_absent_column_is_named_with_a_near_match_and_never_filled_unasked():
    frame = ward().rename(columns={"creatinine": "Creatinnie"}).drop(columns="sex")
    asked = admitted(frame)
    assert asked.absent == (AbsentColumn("sex", ""), AbsentColumn("creatinine", "Creatinnie"))
    assert not asked.is_ready
    assert admitted(frame, fixes=ColumnFixes(accepted=frozenset({"sex"}))).absent == asked.absent
    settled = admitted(
        frame, fixes=ColumnFixes(left_out=frozenset({"sex"})), mapping={"creatinine": "Creatinnie"}
    )
    assert settled.is_ready
    assert np.array_equal(settled.X[:, 3], ward()["creatinine"])


@pytest.mark.parametrize(
    ("column", "change", "suggestion"),
    [
        ("creatinine", Conversion(88.4), "/88.4"),
        ("temperature", NAMED["c-to-f"], "f-to-c"),
        ("saturation", Conversion(0.01), "x100"),
    ],
)
@pytest.mark.parametrize("count", [5, 30])
def test_another_unit_stops_the_list_until_it_is_converted(column, change, suggestion, count):
    frame = ward(count)
    frame[column] = change.apply(frame[column])
    (shift,) = admitted(frame).shifts
    assert (shift.column, str(shift.changes[0].conversion)) == (column, suggestion)
    assert "Which unit is it in?" in shift.sentence
    converted = ranked(frame, fixes=ColumnFixes({column: Conversion.parse(suggestion)}))
    assert np.allclose(risks(converted), risks(ranked(ward(count))))


@pytest.mark.parametrize("factor", [10, 0.1, 1 / 60])
def test_no_factor_is_guessed_where_no_known_unit_fits(factor):
    (shift,) = admitted(ward().assign(age=lambda each: each["age"] * factor)).shifts
    assert (shift.column, shift.changes) == ("age", ())


def test_a_wrong_conversion_stops_it_again():
    frame = ward().assign(creatinine=lambda each: each["creatinine"] * 88.4)
    assert admitted(frame, fixes=ColumnFixes({"creatinine": Conversion(88.4)})).shifts


def test_a_shifted_column_can_be_left_out_or_accepted():
    frame, column = ward(), frozenset({"creatinine"})
    frame["creatinine"] *= 9
    without = ranked(frame, fixes=ColumnFixes(left_out=column))
    assert np.array_equal(risks(without), risks(ranked(frame.assign(creatinine=np.nan))))
    accepted = ranked(frame, fixes=ColumnFixes(accepted=column))
    assert accepted.counts[BY_HAND] == 0
    assert all("Out of range: creatinine" in line.flags for line in accepted.lines(accepted.order))
    assert "creatinine was accepted" in " ".join(accepted.notes())


def test_a_third_of_a_file_in_another_unit_stops_it():
    frame = ward()
    frame.loc[:9, "creatinine"] *= 88.4
    assert [shift.column for shift in admitted(frame).shifts] == ["creatinine"]


@given(st.integers(1, 500), st.sampled_from([5, 12, 60]), st.booleans())
def test_the_sickest_or_healthiest_tenth_does_not_stop_it(seed, count, is_sicker):
    frame = patients(10 * count, seed).sort_values("days", ascending=not is_sicker)
    assert not admitted(frame.head(count)).shifts


def markers(count, seed, illness=0.0):
    """Simulated. Four markers rise with illness, and each spans orders of magnitude."""
    random = np.random.default_rng(seed)
    sick = random.normal(illness, 1 if illness == 0 else 0.5, (count, 1))
    values = np.exp(3 + 1.4 * sick + 0.6 * random.normal(size=(count, 4))).round(2)
    return pd.DataFrame(values, columns=list("abcd")).assign(
        y=sick + random.normal(size=sick.shape)
    )


@pytest.fixture(scope="module")
def on_markers():
    return saved_from(markers(600, 0), CohortChoices("y"))


@pytest.mark.parametrize("factor", [10, 0.1])
@pytest.mark.parametrize("column", list("abcd"))
def test_a_widely_spread_marker_that_moves_tenfold_alone_stops_it(on_markers, column, factor):
    frame = markers(40, 1)
    frame[column] *= factor
    (shift,) = admitted(frame, on_markers).shifts
    assert (shift.column, "out of step" in shift.sentence) == (column, True)
    assert admitted(frame, on_markers, ColumnFixes({column: Conversion(1 / factor)})).is_ready


@pytest.mark.parametrize("illness", [1.5, -1.5])
def test_markers_that_move_as_far_together_do_not(on_markers, illness):
    frame = markers(40, 1, illness)
    assert abs(np.log(frame["a"].median()) - 3) > np.log(6)
    assert admitted(frame, on_markers).is_ready
    assert admitted(frame, on_markers, ColumnFixes(left_out=frozenset("bcd"))).is_ready


def test_many_rows_of_one_odd_patient_are_not_a_shift():
    frame = ward(1).loc[[0] * 40].assign(creatinine=6.0)
    assert not admitted(frame).shifts


def test_a_stated_unit_that_differs_is_converted_even_where_the_numbers_look_ordinary():
    saved = saved_from(patients().rename(columns={"crp": "CRP (mg/L)"}), CHOICES["binary"])
    frame = ward(2).rename(columns={"crp": "CRP (mg/dL)"})
    assert admitted(frame, saved).X[:, 2] == pytest.approx(10 * ward(2)["crp"], nan_ok=True)
    (shift,) = admitted(
        frame.rename(columns={"CRP (mg/dL)": "CRP (mg/L)"}).assign(age="60 IU/L"), saved
    ).shifts
    assert "is in IU/L here, and was in years" in shift.sentence


def test_another_coding_stops_it_until_it_is_recoded():
    frame = ward().replace({"sex": {"M": "Herr", "F": "Dame"}})
    (shift,) = admitted(frame).shifts
    assert set(shift.unknown) == {"Herr", "Dame"}
    recoded = ranked(frame, fixes=ColumnFixes(recoded={"sex": {"Herr": "M", "Dame": "f"}}))
    assert np.array_equal(risks(recoded), risks(ranked(ward())))


def numbered(frame, male=1, female=0):
    return frame.assign(sex=frame["sex"].map({"M": male, "F": female}))


@pytest.mark.parametrize(("male", "female"), [("Herr", "Dame"), (2, 1), (1, 2)])
def test_other_codes_for_0_and_1_stop_it_until_they_are_recoded(male, female):
    saved = saved_from(numbered(patients()), CHOICES["binary"])
    frame = ward().assign(sex=["M"] * 2 + ["F"] * 28)
    (shift,) = admitted(numbered(frame, male, female), saved).shifts
    assert set(shift.unknown) == {str(male), str(female)}
    fixes = ColumnFixes(recoded={"sex": {str(male): "1", str(female): "0"}})
    recoded = ranked(numbered(frame, male, female), saved, fixes=fixes)
    assert np.array_equal(risks(recoded), risks(ranked(numbered(frame), saved)))
    assert "sex" not in " ".join(recoded.scored.assessment.flags(recoded.order))


def test_codes_are_changed_before_a_patients_rows_are_reduced():
    cohort = numbered(pd.concat([patients()] * 2))
    saved = saved_from(cohort, replace(CHOICES["binary"], reduction="highest"))
    rows = ward(1).loc[[0, 0]].assign(sex=[1, 2])
    assert admitted(rows, saved, ColumnFixes(recoded={"sex": {"2": "0"}})).X[0, 1] == 1


def test_a_column_of_words_where_numbers_were_stops_it():
    (shift,) = admitted(ward().assign(crp="raised")).shifts
    assert shift.column == "crp"


@pytest.mark.parametrize(
    ("fixes", "message"),
    [
        (ColumnFixes({"sex": Conversion(2)}), "no unit"),
        (ColumnFixes(recoded={"sex": {"M": "X"}}), "never 'X'"),
    ],
)
def test_an_impossible_decision_is_refused(fixes, message):
    with pytest.raises(WardlightError, match=message):
        admitted(ward(), fixes=fixes)


@pytest.mark.parametrize("text", ["", "x0", "-2", "1,000", "nan", "x", "1e999"])
def test_what_is_not_a_conversion_is_refused(text):
    with pytest.raises(WardlightError):
        Conversion.parse(text)


def test_fahrenheit_by_hand():
    assert Conversion.parse("F-to-C").apply(np.array([32, 98.6])) == pytest.approx([0, 37])


def test_a_column_is_named_forgivingly():
    assert column_named(saved_model(), " CRP") == "crp"
    with pytest.raises(WardlightError, match="Did you mean creatinine"):
        column_named(saved_model(), "creatine")


def test_many_columns_left_out_make_one_sentence():
    said = ColumnFixes(left_out=frozenset("abcdefg")).in_words()
    assert said == ["a, b, c, d, e and 2 more were left out, as if missing."]
