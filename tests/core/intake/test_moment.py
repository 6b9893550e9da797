"""When the prediction is made: nothing later is used, and the outcome comes from every row."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from tests.core.intake.cohorts import DRAWS, as_file, cohort_of, predictors, said
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import ChoiceNeededError, Filter
from wardlight.core.intake.cohort import build_cohort
from wardlight.core.intake.new_patients import cohort_schema, read_patients

NAN = np.nan
HOURS = ("0-6h", "6-12h", "12-24h", "over 24h")
ONSET = np.arange(60) % 6  # the period in which ventilation begins; 4 and 5 are never


def periods(labels=HOURS, onset=ONSET, name="Period"):
    """The last digit of each pulse is its period, and the first period has no lactate."""
    who, when = np.repeat(np.arange(len(onset)), 4), np.tile(np.arange(4), len(onset))
    return pd.DataFrame(
        {
            "patient_id": who + 1,
            name: np.array(labels)[when],
            "age": 30 + who * 7 % 53,
            "pulse": 60 + who % 7 * 10 + when,
            "lactate": np.where(when, who % 11 + when / 10, NAN),
            "ventilated": (when >= onset[who]).astype(int),
        }
    )


def ventilated(frame, **choices):
    return cohort_of(frame, "ventilated", **choices)


def later(frame, cohort):
    return read_patients(as_file(frame), "later.csv", cohort_schema(cohort))


@pytest.mark.parametrize(
    "onset",
    [ONSET, np.where(np.arange(200) < 6, 2, 9)],
    ids=["common", "rare"],
)
@pytest.mark.parametrize("timed", [True, False])
def test_an_event_that_begins_during_the_stay_is_asked_about(onset, timed):
    frame = periods(onset=onset)
    with pytest.raises(ChoiceNeededError, match="When is the prediction made") as asked:
        ventilated(frame if timed else frame.drop(columns="Period"))
    assert asked.value.answers[0].remedy == {"reduce": "first-row"}


@pytest.mark.parametrize(
    "labels",
    [
        HOURS,
        ("0-2", "2-4", "4-12", "ABOVE_12"),
        ("Day 1", "Day 2", "Day 10", "Day 14"),
        ("baseline", "week 2", "month 1", "month 12"),
        ("admission", "24h", "48 h", "discharge"),
        ("pre-op", "POD1", "POD3", "follow-up"),
        ("first", "second", "third", "fourth"),
        ("<6 hours", "6 to 24 hours", "1-3 days", ">3 days"),
        ("T0", "T1", "T2", "T10"),
    ],
)
def test_the_first_period_is_found_by_its_words_in_any_order_of_rows(labels):
    frame = periods(labels).sample(frac=1, random_state=0)
    cohort = ventilated(frame, reduction="first-row")
    assert (cohort.flow.patients, cohort.flow.events) == (50, 30)
    assert (cohort.values["pulse"] % 10 == 0).all()
    assert cohort.values["lactate"].isna().all()
    assert cohort.flow.left_out == (("10 patients already had the event at their first row", 40),)
    assert build_cohort(cohort.table, cohort.choices).digest == cohort.digest


@pytest.mark.parametrize(("hours", "last"), [(0, 0), (6, 0), (11, 0), (12, 1), (24, 2), (999, 2)])
def test_a_period_counts_once_it_has_ended(hours, last):
    cohort = ventilated(periods(), reduction="last", window=hours)
    assert set(cohort.values["pulse"] % 10) == {last}
    assert (cohort.flow.patients, cohort.flow.events) == (50 - 10 * last, 30 - 10 * last)


def test_with_no_limit_the_rows_since_the_event_are_still_not_used():
    cohort = ventilated(periods(), reduction="last", window=None)
    assert_array_equal(cohort.values["pulse"] % 10, np.minimum(ONSET[ONSET > 0], 4) - 1)


@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_filter_on_the_period_picks_the_moment_and_keeps_the_outcome(place):
    cohort = ventilated(periods(), filters=(Filter("Period", "=", HOURS[place]),))
    assert (cohort.flow.patients, cohort.flow.events) == (50 - 10 * place, 30 - 10 * place)
    assert set(cohort.values["pulse"] % 10) == {place}
    assert set(cohort.first_rows % 4) == {place}
    assert sum(rows for _, rows in cohort.flow.left_out) + cohort.flow.rows_kept == 240


def test_an_outcome_on_the_last_row_alone_survives_a_filter_on_the_period():
    frame = periods()
    frame["ventilated"] = frame.ventilated.where(frame.Period == HOURS[-1])
    cohort = ventilated(frame, filters=(Filter("Period", "=", HOURS[0]),))
    assert (cohort.flow.patients, cohort.flow.events) == (60, 40)


def test_a_filter_says_which_value_of_a_changing_measurement_is_meant():
    cohort = cohort_of(periods(), "lactate", filters=(Filter("Period", "=", HOURS[2]),))
    assert cohort.sample.y == pytest.approx(np.arange(60) % 11 + 0.2)


def test_periods_whose_words_give_no_order_are_asked_about():
    order = ("acute", "plateau", "weaning", "convalescent")
    frame = periods(order, name="Phase")[::-1]
    with pytest.raises(ChoiceNeededError, match="In which order") as asked:
        ventilated(frame, reduction="first-row")
    assert {"periods": order} in [answer.options for answer in asked.value.answers]
    with pytest.raises(ChoiceNeededError, match="Name each once"):
        ventilated(frame, reduction="first-row", periods=order[:3])
    cohort = ventilated(frame, reduction="first-row", periods=order)
    assert set(cohort.values["pulse"] % 10) == {0}
    assert set(later(frame, cohort).values["pulse"] % 10) == {0}


def test_a_later_file_is_cut_at_the_same_moment_and_validated_on_those_at_risk():
    cohort = ventilated(periods(), reduction="first-row")
    patients = later(periods().sample(frac=1, random_state=1), cohort)
    assert len(patients) == 60
    assert set(patients.values["pulse"] % 10) == {0}
    assert (len(patients.sample()), patients.sample().y.sum()) == (50, 30)
    assert "10 patients already had the event" in said(patients)


def test_untimed_rows_are_asked_about_only_if_a_later_one_would_be_used():
    frame = periods().drop(columns="Period").assign(ventilated=np.repeat(ONSET % 2, 4))
    with pytest.raises(ChoiceNeededError, match="lactate is first measured on a later row"):
        ventilated(frame)
    assert ventilated(frame, exclude=("lactate",)).flow.patients == 60


def test_visits_that_give_only_an_order_predict_from_the_first():
    frame = periods((1, 2, 3, 4), name="visit").assign(ventilated=np.repeat(ONSET % 2, 4))
    assert ventilated(frame[::-1]).values["lactate"].isna().all()


def clocked(clocks, days=("2024-03-01", "2024-03-01", "2024-03-02", "2024-03-02")):
    frame = periods(days, name="date").assign(ventilated=np.repeat(ONSET % 2, 4))
    frame.insert(2, "time", np.tile(clocks, 60))
    return frame


@pytest.mark.parametrize(
    "clocks",
    [
        ("06:00", "22:00", "05:59", "06:01"),
        ("6:00 AM", "10:00 PM", "12:30 AM", "12:30 PM"),
        ("06:00:00", "22:00:00", "06:00:00", "06:00:01"),
        (600, 2200, 559, 601),
        (6, 22, 5, 7),
        (0.25, 0.9, 0.2, 0.3),
    ],
)
def test_a_date_is_read_with_its_clock(clocks):
    frame = clocked(clocks).sample(frac=1, random_state=0)
    cohort = ventilated(frame)
    assert set(cohort.values["pulse"] % 10) == {0}
    assert "time" not in predictors(cohort)
    last = ventilated(frame, reduction="last")
    assert (
        set(last.values["pulse"] % 10)
        == set(later(frame[:-1], last).values["pulse"][:3] % 10)
        == {2}
    )


def test_rows_of_one_day_follow_a_file_that_runs_backwards():
    frame = clocked(range(4)).drop(columns="time")[::-1]
    assert set(ventilated(frame).values["pulse"] % 10) == {0}


@pytest.mark.parametrize("stand_in", ["1900-01-01", "1899-12-30", "1970-01-01", "9999-12-31"])
def test_a_stand_in_for_no_date_starts_no_window(stand_in):
    header, rows = DRAWS.split("\n", 1)
    cohort = cohort_of(f"{header}\nA,2020-03-01 07:00,{stand_in} 00:00,70,,1\n{rows}")
    assert_array_equal(cohort.values["crp"], [40, NAN, 12])


def test_hours_count_from_admission():
    # A's rows come 1, 13 and 23 hours after admission, and C's second comes after 25.
    cohort = cohort_of(DRAWS, admission="admitted", reduction="last", window=24)
    assert_array_equal(cohort.values["crp"], [60, NAN, NAN])
    assert "24 hours after admitted" in cohort.question


def test_a_stay_with_no_row_by_then_is_left_out_and_at_triage_has_no_values():
    text = DRAWS + "D,2020-03-03 09:00,2020-03-09 10:00,44,500,1\n"
    cohort = cohort_of(text, admission="admitted")
    assert cohort.flow.left_out == (("1 patient had no row yet 24 hours after admitted", 1),)
    patients = later(text, cohort)
    assert len(patients) == 4
    assert np.isnan(patients.X[3]).all()
    assert len(patients.sample()) == 3


def test_an_admission_has_its_own_clock():
    frame = clocked(("06:00", "22:00", "05:00", "07:00"))
    frame = frame.assign(admission_date="2024-03-01", admission_time="05:30")
    cohort = ventilated(frame, admission="admission_date", reduction="last")
    assert set(cohort.values["pulse"] % 10) == {2}


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"admission": "age"}, "both hold dates"),
        ({"admission": "admitted", "time": ""}, "choose another column"),
        ({"stay": "died"}, "no other role"),
        ({"clock": "age"}, "no time of day"),
    ],
)
def test_a_column_that_cannot_do_its_job_is_named(choices, message):
    with pytest.raises(WardlightError, match=message):
        cohort_of(DRAWS, **choices)


@given(st.integers(0, 80), st.sampled_from(["first", "last", "highest", "mean", "first-row"]))
def test_no_value_from_after_the_moment_changes_a_predictor(hours, how):
    frame = periods((0, 10, 30, 70), np.array([3, 9, 9, 3, 9, 9]), "hours")
    frame["ventilated"] = frame.groupby("patient_id").ventilated.transform("max")
    is_late = frame.hours > (0 if how == "first-row" else hours)
    changed = frame.assign(pulse=frame.pulse + 50 * is_late, lactate=frame.lactate.mask(is_late, 9))
    before, after = (ventilated(x, reduction=how, window=hours).values for x in (frame, changed))
    assert_array_equal(before[["pulse", "lactate"]], after[["pulse", "lactate"]])
