"""From a file with follow-up to a risk by a horizon: what is asked, refused and answered."""

import numpy as np
import pandas as pd
import pytest

import wardlight
from wardlight.core.errors import WardlightError

TIMED = {"outcome": "died", "follow_up": "followup_days", "horizon": 365}


def followed(count=600, seed=0):
    """Simulated. The true risk by a year is in `truth`, and many are lost before then."""
    random = np.random.default_rng(seed)
    age, crp = random.normal(65, 12, count).round(), random.lognormal(3, 0.8, count).round(1)
    rate = np.exp((age - 65) / 20 + (np.log(crp) - 3) / 2) / 650
    event, lost = random.exponential(1 / rate), np.minimum(random.exponential(400, count), 365)
    frame = pd.DataFrame({"age": age, "crp": crp, "died": 1 * (event <= lost)})
    frame["followup_days"] = np.ceil(np.minimum(event, lost))
    frame.attrs["truth"] = float(np.mean(-np.expm1(-365 * rate)))
    return frame


def facts(frame, model="cox", **options):
    return wardlight.Analysis(frame, **options).evaluate(model).to_dict()


def refusal(frame, **options):
    with pytest.raises(WardlightError) as caught:
        facts(frame, "logistic", **options)
    return str(caught.value)


def with_dates(frame):
    start = pd.Timestamp("2021-01-01") + pd.to_timedelta(np.arange(len(frame)) % 90, unit="D")
    end = start + pd.to_timedelta(frame["followup_days"].to_numpy(), unit="D")
    return frame.drop(columns="followup_days").assign(enrolled=start, last_seen=end)


def test_the_lost_do_not_count_as_survivors_anywhere():
    frame = followed(2000)
    analysis = wardlight.Analysis(frame, **TIMED)
    result, truth = analysis.evaluate("cox"), frame.attrs["truth"]
    assert frame["died"].mean() < truth - 0.1
    assert result.predictions["risk"].mean() == pytest.approx(truth, abs=0.025)
    assert result.threshold == pytest.approx(truth, abs=0.025)
    assert result.confusion.sum() == pytest.approx(2000)
    assert result.confusion[["tp", "fn"]].sum() / 2000 == pytest.approx(result.threshold, abs=1e-3)
    assert result.predictions["outcome"].isna().sum() == result.to_dict()["censored"] > 500
    reached = analysis.evaluate("cox", sensitivity=0.9).metrics.loc["sensitivity", "value"]
    assert 0.9 <= reached < 0.91
    ratio = analysis.equation("cox").set_index("term").loc["age"]
    assert ratio["low"] < np.exp(ratio["step"] / 20) < ratio["high"]


@pytest.mark.parametrize(
    "name",
    [
        *("followup_days", "Time", "futime", "OS_MONTHS", "Survival (days)", "days_to_last_visit"),
        *("lenfol", "dtime", "fu_mo", "person_years", "time_at_risk", "weeks_in_study", "OS"),
    ],
)
def test_unequal_follow_up_is_asked_about_until_it_is_named(name):
    frame = followed().rename(columns={"followup_days": name})
    asked = refusal(frame, outcome="died")
    assert all(option in asked for option in ("follow_up=", "horizon=", "exclude="))
    assert facts(frame, "logistic", outcome="died", exclude=name)["events"] == frame["died"].sum()


def test_follow_up_as_dates_is_asked_about_and_gives_the_same_figures():
    frame = followed()
    assert "follow_up=['enrolled', 'last_seen']" in refusal(with_dates(frame), outcome="died")
    for columns in (["enrolled", "last_seen"], ["last_seen", "enrolled"]):
        dated = facts(with_dates(frame), **TIMED | {"follow_up": columns})
        assert dated["metrics"] == facts(frame, **TIMED)["metrics"]


def test_complete_follow_up_and_a_length_of_stay_raise_no_question():
    frame = followed()
    complete = frame.assign(followup_days=frame["followup_days"].where(frame["died"] == 1, 365))
    for each in (complete, frame.rename(columns={"followup_days": "length_of_stay"})):
        assert facts(each, "logistic", outcome="died")["predictors"] == ["age", "crp"]


def test_with_nobody_censored_a_model_is_the_binary_one():
    frame = followed()
    frame["followup_days"] = frame["followup_days"].where(frame["died"] == 1, 365)
    timed, binary = (facts(frame, "logistic", **each) for each in (TIMED, {"outcome": "died"}))
    assert binary["metrics"].items() <= timed["metrics"].items()


def test_a_short_follow_up_is_not_taken_for_an_early_event():
    asked = refusal(followed(), outcome="followup_days", event="<=90")
    assert "outcome='died', follow_up=['followup_days'], horizon='90'" in asked
    assert "outcome='died'" in refusal(followed(), outcome="followup_days")


def test_every_way_of_being_lost_is_censoring():
    frame = followed()
    ways = np.resize(["Censored", "Still in hospital", "Lost to follow-up", "Alive"], len(frame))
    worded = frame.assign(died=np.where(frame["died"], "Died", ways))
    assert facts(worded, **TIMED, event="Died")["metrics"] == facts(frame, **TIMED)["metrics"]


@pytest.mark.parametrize(
    ("column", "other"), [("LOS", "0"), ("followup_days", "Discharged"), ("followup_days", "2")]
)
def test_what_may_be_a_competing_event_is_never_silently_censored(column, other):
    frame = followed().rename(columns={"followup_days": column})
    left = (frame["died"] == 0) & (frame[column] < 365)
    frame["died"] = frame["died"].astype(str).mask(left, other)
    options = TIMED | {"follow_up": column, "event": "1"}
    assert f"competing=['{other}']" in refusal(frame, **options)
    competing, censored = (
        facts(frame, **options, **{way: other}) for way in ("competing", "censored")
    )
    assert competing["observed_risk"] == pytest.approx((frame["died"] == "1").mean())
    assert censored["observed_risk"] == facts(followed(), **TIMED)["observed_risk"]


def test_a_horizon_that_few_reach_is_refused_with_one_that_is_accepted():
    frame = followed(150)
    frame["followup_days"] += np.random.default_rng(0).exponential(30, 150).round(2)
    message = refusal(frame, **TIMED | {"horizon": 600})
    longest = float(message.partition("horizon='")[2].partition("'")[0])
    assert (frame["followup_days"] >= longest).sum() >= 10
    assert facts(frame, **TIMED | {"horizon": longest})["horizon"] == longest
    assert "longest sound" in refusal(frame, **TIMED | {"horizon": longest + 1})


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"horizon": None}, "By when"),
        ({"follow_up": None}, "follow_up="),
        ({"horizon": 0}, "above 0"),
        ({"horizon": float("nan")}, "above 0"),
        ({"horizon": 1}, "too few to learn"),
        ({"follow_up": "died"}, "both the outcome"),
        ({"include": "followup_days"}, "cannot be a predictor"),
        ({"competing": "1"}, "other than the event"),
        ({"competing": "0", "censored": "0"}, "both competing and censored"),
        ({"continuous": True}, "no follow-up"),
    ],
)
def test_an_impossible_question_is_refused(changes, words):
    assert words in refusal(followed(), **TIMED | changes)


def test_a_few_blank_follow_ups_are_refused_only_if_they_fall_on_one_outcome():
    frame = followed()
    blanked = frame["followup_days"].mask(np.arange(len(frame)) % 8 == 0)
    wardlight.Analysis(frame.assign(followup_days=blanked), **TIMED).rank()
    survivors_only = blanked.where(frame["died"] == 0, frame["followup_days"])
    assert "without the event" in refusal(frame.assign(followup_days=survivors_only), **TIMED)


def test_follow_up_that_only_the_dead_have_is_refused():
    frame = followed()
    frame["followup_days"] = frame["followup_days"].where(frame["died"] == 1)
    assert "blank or negative" in refusal(frame, **TIMED)


def test_a_patient_with_several_rows_has_one_follow_up():
    frame = followed().assign(patient_id=[f"P{i}" for i in range(600)])
    twice = pd.concat([frame, frame.assign(crp=np.nan)]).sort_values("patient_id", kind="stable")
    found = facts(twice, **TIMED, patient="patient_id", reduce="first")
    assert found["rows"] == 600
    assert found["observed_risk"] == facts(frame, **TIMED)["observed_risk"]


def test_another_cohort_is_judged_and_corrected_by_its_own_censoring(tmp_path):
    wardlight.Analysis(followed(1500), **TIMED).fit("cox").save(tmp_path / "model")
    model, other = wardlight.load(tmp_path / "model"), followed(1500, seed=1)
    ratio = model.validate(other).to_dict()["calibration"]["observed_to_expected"]
    assert ratio["low"] < 1 < ratio["high"]
    younger = other.assign(age=other["age"] - 12)
    risks = model.recalibrate(younger).triage(younger[["age", "crp"]])["risk"]
    assert risks.mean() == pytest.approx(other.attrs["truth"], abs=0.03)
    with pytest.raises(WardlightError, match="no column followup_days"):
        model.validate(other.drop(columns="followup_days"))
    with pytest.raises(WardlightError, match="Too few patients were followed"):
        model.validate(other.assign(followup_days=other["followup_days"].clip(upper=200)))
    with pytest.raises(WardlightError, match="in months"):
        model.validate(
            other.rename(columns={"followup_days": "months"}), map={"followup_days": "months"}
        )


def test_a_rare_competing_value_is_named_in_no_file(tmp_path):
    frame = followed().assign(died=lambda f: np.where(f["died"], "Died", "Alive"))
    frame.loc[frame.index[frame["died"] == "Alive"][:2], "died"] = "Shipwreck"
    analysis = wardlight.Analysis(frame, **TIMED, event="Died", competing="Shipwreck")
    analysis.fit("cox").save(tmp_path / "model")
    analysis.report(tmp_path / "report.html", "cox")
    assert all(b"Shipwreck" not in path.read_bytes() for path in tmp_path.iterdir())
    assert b"Subdistribution hazard ratios" in (tmp_path / "report.html").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "outcome", "follow_up", "risk"),
    [
        ("montefiore.csv", "Death", "LOS", 0.237105),
        (
            "time_series_375_prerpocess_en.xlsx",
            "outcome",
            ["Admission time", "Discharge time"],
            0.445333,
        ),
    ],
)
def test_discharge_competes_with_death_in_hospital(cohorts, file, outcome, follow_up, risk):
    options = {"outcome": outcome, "follow_up": follow_up, "horizon": 28}
    assert "competing=['0']" in refusal(cohorts / file, **options)
    result = wardlight.Analysis(cohorts / file, **options, competing=0).evaluate("cox")
    assert result.to_dict()["observed_risk"] == pytest.approx(risk, abs=1e-6)
    assert result.predictions["risk"].mean() == pytest.approx(risk, abs=0.015)
