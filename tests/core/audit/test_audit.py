"""Joining lists to outcomes as people keep them, and each kind of outcome. All is simulated."""

import numpy as np
import pandas as pd
import pytest

import wardlight
from tests import wards
from wardlight import WardlightError, cli
from wardlight.data import simulated

ID, INPUTS = simulated.PATIENT, ["Age (years)", "CRP (mg/L)", "Oxygen saturation (%)", "Sex"]


def past(day, risks, model="logistic-binary-0", column="MRN", **more):
    bands = [
        "assess by hand" if np.isnan(x) else "high" if x > 0.5 else "low" for x in risks.values()
    ]
    lines = {"row": 1, "risk": risks.values(), "band": bands, "flags": "", "patient_key": [*risks]}
    about = {
        "patient_key_column": column,
        "listed_at": f"2025-03-{day:02}T08:00",
        "model_id": model,
    }
    return pd.DataFrame(lines | about | more)


def fates(*rows):
    return pd.DataFrame(rows, columns=["MRN", "died", "Outcome date"][: len(rows[0])])


def totals(check):
    facts = check.to_dict()
    return facts["patients"], facts["waiting"], facts["observed"], round(facts["expected"], 6)


def test_a_patient_counts_once_at_their_first_answer_and_one_without_an_outcome_waits():
    lists = [
        past(1, {"007": 0.1, "b": np.nan, "c": 0.2, "d": 0.3}),
        past(2, {"007": 0.9, "b": 0.4, "c": 0.2, "e": 0.6, "": 0.9}),
    ]
    outcomes = fates(("7", 1), (" B", 1), ("c", 0), ("c", 0), ("d", None), ("stranger", 1))
    check = wardlight.audit(outcomes, [*lists, lists[0]])
    assert totals(check) == (5, 2, 2, 0.7)
    assert list(check.missed["Patient"]) == ["b"]
    assert "between 1.25 and 2.50" in check.notes[0]
    assert "1 line with no identifier" in check.notes[1]


def test_dates_choose_the_stay_and_discount_what_was_listed_afterwards():
    lists = [past(10, dict.fromkeys("abcde", 0.1)), past(14, {"b": 0.9})]
    outcomes = fates(
        *(("a", 0, "2025-03-02"), ("a", 0, "2025-03-12"), ("a", 1, "2025-03-25")),
        *(("b", 1, "2025-03-11"), ("c", 1, "2025-03-09"), ("d", 0, None), ("e", 0, "2025-03-01")),
    )
    check = wardlight.audit(outcomes, lists)
    assert totals(check) == (4, 2, 1, 0.2)
    assert list(check.missed["Patient"]) == ["b"]
    with pytest.raises(WardlightError, match="different outcomes for 1 patient"):
        wardlight.audit(outcomes.iloc[:, :2], lists)


@pytest.mark.parametrize(
    ("dates", "waiting"),
    [
        ({"Date of death": [4, None, None], "Discharge date": [None, 5, None]}, 1),
        ({"Discharge date": [4, 5, None], "Expected discharge date": [9, 9, 9]}, 1),
        ({"Discharge date": [4, None, None]}, 2),
        ({"Date of death": [4, 28, None]}, 0),  # the second died at home
        ({"Outcome date": [4, None, None]}, 0),
    ],
)
def test_someone_alive_who_has_not_left_is_not_yet_a_survivor(dates, waiting):
    dates = {name: [x and f"2025-03-{x:02}" for x in days] for name, days in dates.items()}
    outcomes = fates(("a", 1), ("b", 0), ("c", 0)).assign(**dates)
    assert totals(wardlight.audit(outcomes, past(1, dict.fromkeys("abc", 0.1))))[1:3] == (
        waiting,
        1,
    )


def test_an_undated_outcome_beside_a_blank_may_be_an_earlier_stays():
    with pytest.raises(WardlightError, match="different outcomes for 1 patient"):
        wardlight.audit(fates(("a", 0), ("a", None), ("b", 1)), past(1, {"a": 0.1, "b": 0.2}))


def test_an_identifier_reused_after_a_gap_is_left_out_but_growing_older_is_not_reuse():
    names = [f"p{n}" for n in range(20)]
    outcomes = fates(*((name, n % 2) for n, name in enumerate(names)))
    first = past(1, dict.fromkeys(names, 0.1), Age=50)
    lists = [first, past(2, {"p1": 0.1}, Age=50), past(3, {"p0": 0.1}, Age=80)]
    assert totals(wardlight.audit(outcomes, lists))[0] == 19
    years_on = past(1, {"p0": 0.1}, Age=52, listed_at="2027-03-01T08:00")
    assert totals(wardlight.audit(outcomes, [first, years_on]))[0] == 20


@pytest.mark.slow
def test_outcomes_whose_codes_may_mean_the_opposite_are_refused():
    cohort = wards.patients().assign(died=lambda f: 1 * (f["status"] == "Died"))
    model = wardlight.Analysis(cohort[["id", *wards.FINDINGS, "died"]], "died", folds=3).fit(
        "logistic"
    )
    listed, died = model.triage(wards.ward()), np.arange(30) < 5

    def check(outcome=None, **column):
        return wardlight.audit(
            wards.ward()[["id"]].assign(**column), listed, model, outcome=outcome
        )

    assert totals(check("death", death=1 * died))[2] == 5
    assert totals(check(died=np.r_[1 * died[:-1], 2]))[1:3] == (1, 5)
    with pytest.raises(WardlightError, match="survived may be the opposite of died"):
        check("survived", survived=1 - died)
    with pytest.raises(WardlightError, match="holds 2, which the cohort's did not"):
        check(died=1 + died)


def test_early_deaths_alone_raise_no_alarm():
    names = [f"p{n}" for n in range(400)]
    outcomes = fates(*((name, int(n < 80)) for n, name in enumerate(names[:100])))
    check = wardlight.audit(outcomes, past(1, dict.fromkeys(names, 0.2)))
    assert check.verdict.loc["calibration", "headline"] == "Too early to tell"
    assert check.by_period["value"].isna().all()


@pytest.mark.parametrize(
    ("deaths", "headline"), [(80, "No alarm"), (140, "More events"), (35, "Fewer events")]
)
def test_the_verdict_once_all_are_known(deaths, headline):
    names = [f"p{n}" for n in range(400)]
    outcomes = fates(*((name, int(n < deaths)) for n, name in enumerate(names)))
    check = wardlight.audit(outcomes, past(1, dict.fromkeys(names, 0.2)))
    assert check.verdict.loc["calibration", "headline"].startswith(headline)


def test_lists_of_different_models_are_mixed_only_when_asked():
    lists = [past(1, {"a": 0.1}), past(2, {"b": 0.2}, "svm-binary-1")]
    outcomes = fates(("a", 0), ("b", 1))
    with pytest.raises(WardlightError, match="mix_models=True"):
        wardlight.audit(outcomes, lists)
    assert "judge no one model" in wardlight.audit(outcomes, lists, mix_models=True).notes[0]


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ([past(day, {"a": 0.1}, column="Bed") for day in (1, 2)], "someone else's"),
        ([past(day, {"a": 0.1}, Age=20 * day) for day in (1, 2)], "different patients"),
        ([pd.concat(past(1, {"a": 0.1}, Age=age) for age in (40, 80))], "different patients"),
        ([past(1, {"z": 0.1})], "No patient of these lists"),
        ([past(1, {"": 0.1})], "No patient of these lists"),
        ([past(1, {"a": np.nan})], "has an answer"),
        ([past(1, {"a": 0.1}, column="NHS")], "outcome_id="),
        ([past(1, {"a": 0.1}, "cox-time-to-event-0")], "Give the saved model"),
        ([fates(("a", 0))], "not a list"),
        ([], "at least one"),
    ],
)
def test_what_cannot_be_joined_is_refused_by_its_cause(lists, message):
    with pytest.raises(WardlightError, match=message):
        wardlight.audit(fates(("a", 0), ("b", 1)), lists)


def fitted(outcome, **question):
    def patients(seed):
        frame = simulated.simulated_cohort(500, seed, outcome if outcome != "Stay" else "Course")
        stay = frame["Age (years)"] / 5 + np.random.default_rng(seed).gamma(2, 2, 500)
        frame = frame.assign(Stay=stay.round(1))
        return frame[[ID, *INPUTS, outcome, *filter(None, [question.get("follow_up")])]]

    model = wardlight.Analysis(patients(0), outcome, folds=3, **question).fit(
        "logistic" if outcome != "Stay" else "linear"
    )
    later = patients(1)
    listed = model.triage(later[[ID, *INPUTS]]).sort_index()
    return model, later.drop(columns=INPUTS), listed


@pytest.mark.slow
def test_an_amount_is_checked_by_its_mean(tmp_path):
    model, outcomes, listed = fitted("Stay", worse="high")
    check = wardlight.audit(outcomes, listed, model)
    assert totals(check)[2:] == pytest.approx(
        (outcomes["Stay"].mean(), listed["prediction"].mean())
    )
    assert not check.alarm
    longer = wardlight.audit(outcomes.assign(Stay=outcomes["Stay"] + 2), listed, model)
    assert longer.alarm
    longer.report(tmp_path / "check.html")
    again = longer.recalibrate().triage(listed[INPUTS])["prediction"].mean()
    assert again == pytest.approx(outcomes["Stay"].mean() + 2, rel=1e-3)


@pytest.mark.slow
def test_ordered_levels_are_checked_by_their_urgency():
    model, outcomes, listed = fitted(simulated.SEVERITY, level=simulated.LEVELS)
    urgency = outcomes[simulated.SEVERITY].map(simulated.LEVELS.index) * 100 / 3
    check = wardlight.audit(outcomes, listed, model)
    assert totals(check)[2:] == pytest.approx((urgency.mean(), listed["urgency"].mean()))
    assert not check.alarm
    assert wardlight.audit(outcomes.assign(Severity="Critical"), listed, model).alarm
    check.recalibrate()
    misspelt = wardlight.audit(outcomes.replace("Mild", "Slight"), listed, model)
    assert totals(misspelt)[1] == (urgency == 0).sum()
    assert "not written as it was in the cohort" in misspelt.notes[0]


@pytest.mark.slow
def test_classes_are_checked_only_if_some_are_urgent():
    model, outcomes, listed = fitted(simulated.COMPLICATION, classes=True, urgent="Heart injury")
    events = (outcomes[simulated.COMPLICATION] == "Heart injury").sum()
    check = wardlight.audit(outcomes, listed, model)
    assert totals(check)[2:] == pytest.approx((events, listed["risk"].sum()))
    model, outcomes, listed = fitted(simulated.COMPLICATION, classes=True)
    with pytest.raises(WardlightError, match="put nobody first"):
        wardlight.audit(outcomes, listed, model)


@pytest.mark.slow
def test_a_patient_censored_before_the_horizon_is_waiting(tmp_path, capsys):
    question = {"follow_up": simulated.FOLLOW_UP, "horizon": 28, "competing": "Discharged"}
    model, outcomes, listed = fitted("Status", event="Died", **question)
    days, status = outcomes[simulated.FOLLOW_UP], outcomes["Status"]
    waiting, died = (status == "In hospital") & (days < 28), (status == "Died") & (days <= 28)
    check = wardlight.audit(outcomes, listed, model)
    expected = (500, waiting.sum(), died.sum(), listed["risk"][~waiting].sum())
    assert totals(check) == pytest.approx(expected)
    assert "Allowing for those censored" in check.notes[1]
    paths = [str(tmp_path / name) for name in ("o.csv", "l.csv", "m.wardlight", "new.wardlight")]
    outcomes.to_csv(paths[0], index=False)
    listed.to_csv(paths[1], index=False)
    model.save(paths[2])
    assert cli.main(["audit", *paths[:2], "--model", paths[2], "--recalibrate", paths[3]]) == 0
    assert "Recalibrated, it flags" in capsys.readouterr().out
    with pytest.raises(WardlightError, match="Different models"):
        wardlight.audit(outcomes, listed, wardlight.load(paths[3]))
    listed[INPUTS].join(outcomes).to_csv(paths[0], index=False)
    assert cli.main(["validate", paths[2], paths[0], "--report", str(tmp_path / "v.html")]) == 0
    assert "On these 500 patients" in (tmp_path / "v.html").read_text()
