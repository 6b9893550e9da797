"""Thirty days of the simulated ward, against sums made here from the wards' own frames."""

import json
from math import log, prod

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

import wardlight
from wardlight import cli
from wardlight.data import ward_month
from wardlight.data.ward_month import CREATININE, SimulatedMonth

pytestmark = pytest.mark.slow
ID, MONTH = "Patient ID", SimulatedMonth()
INPUTS = ["Age (years)", "CRP (mg/L)", "Oxygen saturation (%)", CREATININE]
CONVERTED = {"map": {CREATININE: "Creatinine"}, "convert": {CREATININE: "x88.4"}}


@pytest.fixture(scope="module")
def model():
    cohort = ward_month.earlier_patients()[[*INPUTS, "Outcome"]]
    return wardlight.Analysis(cohort, "Outcome", event="Died", folds=3).fit("logistic")


def ward(day):
    return MONTH.day(day).filter([ID, "Bed", "Sex", *INPUTS, "Creatinine"])


@pytest.fixture(scope="module")
def lists(model):
    """Each is set against the two before it. Every third day, the last of the list is raised."""
    made = []
    for day in range(1, 31):
        options = {"at": MONTH.made(day).isoformat(), **(CONVERTED if day >= 12 else {})}
        if day % 3 == 0:
            last = model.triage(ward(day), **options)[ID].iloc[-1]
            options["overrule"] = {last: {"high": "looks unwell"}}
        made.append(model.triage(ward(day), since=made[-2:] or None, **options))
    return made


@pytest.fixture(scope="module")
def patients(lists):
    lines = pd.concat(each.assign(day=day) for day, each in enumerate(lists, 1))
    first = lines.dropna(subset="risk").groupby(ID)[["risk", "day", "model_band"]].first()
    fate = MONTH.outcomes(30).set_index(ID)["Outcome"].map({"Died": 1, "Survived": 0})
    return first.assign(
        died=fate,
        was_high=first.index.isin(lines[ID][lines["band"] == "high"]),
        raised=first.index.isin(lines[ID][lines["band"] != lines["model_band"]]),
    )


@pytest.fixture(scope="module")
def check(model, lists):
    return wardlight.audit(MONTH.outcomes(30), lists[::-1], model)


def test_the_ward_is_full_and_its_patients_come_and_go(lists, patients):
    assert {len(each) for each in lists} == {40}
    assert len(patients) > 250


def test_the_change_of_unit_stops_that_days_list(model):
    with pytest.raises(wardlight.WardlightError, match=r"x88\.4"):
        model.triage(ward(12).rename(columns={"Creatinine": CREATININE}))


def test_each_days_trends_are_the_earlier_days_risks(lists):
    for older, before, today in zip(lists, lists[1:], lists[2:], strict=False):
        previous = today[ID].map(before.set_index(ID)["risk"])
        np.testing.assert_allclose(today["previous_risk"].astype(float), previous, rtol=1e-5)
        np.testing.assert_allclose(
            today["change"].astype(float), today["risk"] - previous, atol=1e-5
        )
        long_stay = today[today[ID].isin(older.dropna(subset="risk")[ID])]
        oldest = long_stay["trend"].str.split(" → ").str[0].str.strip("<>%").astype(float) / 100
        np.testing.assert_allclose(
            oldest, long_stay[ID].map(older.set_index(ID)["risk"]), atol=0.01
        )


def test_the_figures_equal_an_independent_calculation(check, patients):
    def sums(groups):
        return [
            (len(g), g["died"].isna().sum(), g["died"].sum(), g.dropna()["risk"].sum())
            for g in groups
        ]

    weeks = [g for _, g in patients.groupby((patients["day"] - 1) // 7)]
    bands = [patients[patients["model_band"] == band] for band in ("high", "medium", "low")]
    np.testing.assert_allclose(check.by_period.iloc[:, :4], sums(weeks), rtol=1e-5)
    np.testing.assert_allclose(check.by_band.iloc[-3:, :4], sums(bands), rtol=1e-5)
    interval = binomtest(int(weeks[0]["died"].sum()), len(weeks[0])).proportion_ci(method="wilson")
    expected = np.array(interval) / weeks[0]["risk"].mean()
    np.testing.assert_allclose(check.by_period.iloc[0][["low", "high"]], expected, rtol=1e-3)
    assert np.isnan(check.by_period["value"].iloc[-1])  # most of the last week are still waiting
    missed = patients[(patients["died"] == 1) & ~patients["was_high"]]
    assert sorted(check.missed["Patient"]) == sorted(missed.index) != []
    raised = sums([patients[patients["raised"]]])[0]
    assert tuple(check.by_overruling.loc["Raised by a clinician"].iloc[:3]) == raised[:3]
    known = patients.dropna()
    auroc = roc_auc_score(known["died"], known["risk"])
    assert check.to_dict()["auroc"]["value"] == pytest.approx(auroc, abs=1e-3)
    assert check.drift.empty


def test_the_alarm_follows_the_rise_on_the_day_that_its_definition_gives(check, patients):
    def evidence(until):
        total = 0
        for odds, unknown in ((2, 0), (0.5, 1)):
            died, risk = patients["died"].fillna(unknown), patients["risk"]
            ratios = odds**died / (1 - risk + odds * risk)
            for start in range(1, until + 1):
                stake = 1 / 12 if start == 1 else 1 / 365
                total += stake / 2 * prod(ratios[patients["day"].between(start, until)])
        return total

    day = next(day for day in range(1, 31) if evidence(day) >= 25)
    assert day >= 20
    assert check.alarm
    assert f"2025-03-{day}" in check.verdict.loc["calibration", "sentence"]


@pytest.mark.parametrize("day", [3, 19])
def test_there_is_no_alarm_before_the_rise(model, lists, day):
    check = wardlight.audit(MONTH.outcomes(day), lists[:day], model)
    assert not check.alarm
    assert day > 3 or check.verdict.loc["calibration", "headline"] == "Too early to tell"


def test_a_wrong_conversion_and_a_test_that_stopped_are_found(model, lists):
    options = {"map": CONVERTED["map"], "convert": {CREATININE: "x50"}, "leave_out": "CRP (mg/L)"}
    options["accept"] = CREATININE
    later = [model.triage(ward(d), at=MONTH.made(d).isoformat(), **options) for d in (20, 25, 30)]
    for given, event in ((model, None), (None, "Died")):
        check = wardlight.audit(
            MONTH.outcomes(30), lists[:11] + later, given, outcome="Outcome", event=event
        )
        changes = dict(zip(check.drift["Input"], check.drift["Change"], strict=True))
        assert changes == {CREATININE: "Lower (median)", "CRP (mg/L)": "Missing"}


def test_recalibration_puts_the_level_right_in_the_settled_weeks(check, model, patients):
    weeks = patients.groupby((patients["day"] - 1) // 7)["died"]
    settled = patients[weeks.transform(lambda x: x.isna().mean()) <= 0.1].dropna()
    arrivals = MONTH.stays.set_index(ID).loc[settled.index, INPUTS]
    total = check.recalibrate().triage(arrivals)["risk"].sum()
    assert abs(log(total / settled["died"].sum())) < 0.03


def test_the_command_needs_no_model_and_its_report_names_nobody(check, lists, tmp_path, capsys):
    paths = [str(tmp_path / f"{n}.csv") for n in range(31)]
    for path, frame in zip(paths, [MONTH.outcomes(30).drop(columns="Course"), *lists], strict=True):
        frame.to_csv(path, index=False)
    assert (
        cli.main(
            ["audit", *paths, "--event", "Died", "--json", "--report", str(tmp_path / "r.html")]
        )
        == 0
    )
    facts = json.loads(capsys.readouterr().out)
    assert facts["expected"] == pytest.approx(check.to_dict()["expected"])
    assert (facts["alarm"], facts["summary"]) == (True, check.summary)
    report = (tmp_path / "r.html").read_text()
    assert "Acting on a list changes outcomes" in report
    assert "SIM-STAY" not in report
