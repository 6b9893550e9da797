"""Follow-up as registries export it gives the Kaplan-Meier risk of the clean file."""

import numpy as np
import pandas as pd
import pytest

import wardlight
from tests.core.outcomes.test_time_to_event import TIMED, facts, followed, refusal, with_dates
from wardlight.core.errors import WardlightError


def kaplan_meier(frame, horizon):
    time, died = frame["followup_days"], frame["died"] == 1
    days = np.unique(time[died & (time <= horizon)])
    return 1 - np.prod([1 - (died & (time == day)).sum() / (time >= day).sum() for day in days])


def visits(*each):
    return pd.concat(each).assign(id=lambda rows: rows.index + 1000).sort_index(kind="stable")


@pytest.mark.parametrize(
    "written",
    [
        lambda dates: dates.dt.strftime("%Y%m%d").astype(int),
        lambda dates: (dates - pd.Timestamp("1899-12-30")).dt.days,
    ],
)
def test_dates_written_as_numbers_give_days(written):
    frame = with_dates(followed())
    for name in ("enrolled", "last_seen"):
        frame[name] = written(frame[name])
    options = TIMED | {"follow_up": ["enrolled", "last_seen"]}
    assert "by 365 days" in wardlight.Analysis(frame, **options).question
    found = facts(frame, **options)
    assert found["observed_risk"] == pytest.approx(kaplan_meier(followed(), 365))
    assert found["predictors"] == ["age", "crp"]


def test_the_age_at_which_follow_up_begins_is_still_a_predictor():
    frame = followed()
    frame["age_end"] = frame["age"] + frame.pop("followup_days") / 256
    found = facts(frame, outcome="died", follow_up=["age", "age_end"], horizon=1)
    assert found["observed_risk"] == pytest.approx(kaplan_meier(followed(), 256))
    assert found["predictors"] == ["age", "crp"]


def test_the_follow_up_in_another_unit_is_no_predictor():
    frame = followed().assign(T2=lambda rows: (rows["followup_days"] / 30.4).round())
    assert wardlight.Analysis(frame, **TIMED).predictors == ["age", "crp"]


@pytest.mark.parametrize("name", ["survey_score", "symptom_duration", "days_since_onset", "T"])
def test_a_finding_that_is_named_a_little_like_follow_up_raises_no_question(name):
    frame = followed().rename(columns={"followup_days": name})
    assert name in wardlight.Analysis(frame, outcome="died").predictors


@pytest.mark.parametrize(
    ("name", "span"),
    [
        ("5_year_followup_months", "180 months"),
        ("FU (d)", "180 days"),
        ("time_hrs", "180 hours"),
        ("followup_1yr", "180 units of followup_1yr"),
    ],
)
def test_the_unit_is_the_one_that_it_is_counted_in(name, span):
    frame = followed().rename(columns={"followup_days": name})
    assert f"by {span}" in wardlight.Analysis(frame, "died", follow_up=name, horizon=180).question


def test_an_outcome_with_such_a_name_is_not_offered_as_its_own_follow_up():
    frame = followed().rename(columns={"followup_days": "days_in_study"})
    assert "outcome='died'" in refusal(frame, outcome="days_in_study", event=">90")


def test_an_outcome_repeated_at_every_visit_comes_at_the_last():
    frame = followed()
    rows = visits(*(frame.assign(followup_days=frame["followup_days"] * k) for k in (0, 0.5, 1)))
    found = facts(rows, **TIMED | {"horizon": 180}, patient="id")
    assert found["rows"] == 600
    assert found["observed_risk"] == pytest.approx(kaplan_meier(frame, 180))


def test_with_a_row_for_each_event_the_first_stands_and_nobody_is_left_out():
    frame = followed().assign(followup_days=lambda rows: rows["followup_days"].clip(2, 300))
    frame["followup_days"] = frame["followup_days"].where(frame["died"] == 1, 365)
    sooner = frame[frame["died"] == 1][:10].assign(died=2, followup_days=1)
    options = {"event": "1", "competing": "2", "patient": "id", "reduce": "first"}
    found = facts(visits(sooner, frame), **TIMED, **options)
    assert found["observed_risk"] == pytest.approx((frame["died"].sum() - 10) / 600)


def test_intervals_are_not_taken_for_the_whole_follow_up():
    frame = followed()
    end = frame.pop("followup_days")
    rows = visits(
        frame.assign(start=0, stop=end / 2, died=0), frame.assign(start=end / 2, stop=end)
    )
    options = {"follow_up": ["start", "stop"], "horizon": 90, "patient": "id", "reduce": "first"}
    assert "each row is an interval" in refusal(rows, outcome="died", **options)


def test_a_death_after_transfer_is_not_censoring():
    frame = followed()
    deaths = np.resize(["Died", "Died", "Died after transfer"], len(frame))
    frame["died"] = np.where(frame["died"], deaths, "Alive")
    assert "Died after transfer?" in refusal(frame, **TIMED, event="Died")


def test_another_cohort_keeps_those_who_were_lost_in_other_words():
    def worded(frame, early):
        alive = np.where(frame["followup_days"] < 365, early, "Alive")
        return frame.assign(died=np.where(frame["died"], "Died", alive))

    model = wardlight.Analysis(worded(followed(), "Alive"), **TIMED, event="Died").fit("cox")
    other = followed(seed=1)
    found = model.validate(worded(other, "Lost to follow-up"))
    assert found.confusion[["tp", "fn"]].sum() / 600 == pytest.approx(
        kaplan_meier(other, 365), abs=1e-3
    )
    with pytest.raises(WardlightError, match="Discharged, which the model does not know"):
        model.validate(worded(other, "Discharged"))


def test_another_cohort_in_a_smaller_unit_that_nothing_names_is_refused():
    def timed(frame, days):
        return frame.assign(time=frame.pop("followup_days") / days)

    model = wardlight.Analysis(timed(followed(), 7), "died", follow_up="time", horizon=4).fit("cox")
    assert model.validate(timed(followed(seed=1), 7)).to_dict()["patients"] == 600
    with pytest.raises(WardlightError, match="another unit"):
        model.recalibrate(timed(followed(seed=1), 1))
