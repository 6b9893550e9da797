"""At every setting, each claim holds and the sentence follows from numbers worked out afresh."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from tests.lessons.answers import answer
from wardlight.lessons import all_lessons, missing_results, net_benefit, odds_ratio, other_hospital
from wardlight.lessons.parts.admissions import admissions


def every_setting(name):
    controls = all_lessons()[name].controls
    keys = [control.key for control in controls]
    return pytest.mark.parametrize(keys, list(product(*(each.options for each in controls))))


def told(name, **values):
    result = answer(name, **values)
    assert "simulated" in result.ran_on
    return result.sentence, *(readout.value for readout in result.readouts.values())


def risks_by_scikit_learn(X, y, later):
    return LogisticRegression(C=1e9, solver="newton-cholesky").fit(X, y).predict_proba(later)[:, 1]


@every_setting("net_benefit")
def test_right_risks_never_lose_to_doing_without_and_overstated_ones_can(threshold, model):
    sentence, of_model, of_all, _ = told("net_benefit", threshold=threshold, model=model)
    ward = net_benefit._held_out(model)
    flagged, odds = ward.predicted >= threshold, threshold / (1 - threshold)
    worth = np.where(ward.y == 1, 100, -100 * odds)
    assert (of_model, of_all) == pytest.approx((np.mean(worth * flagged), worth.mean()))
    said = [float(n.replace(",", "")) for n in re.findall(r"\d[\d,.]*\d|\d", sentence)]
    counts = [ward.y @ flagged, ward.y.sum(), (1 - ward.y) @ flagged]
    assert said[1:] == pytest.approx([1 / odds, *counts])
    verdict = answer("net_benefit", threshold=threshold, model=model).ran_on
    assert ("is better than" in sentence) == ("Beats" in verdict)
    lead = of_model - max(of_all, 0)
    assert ("better than" in sentence, "worse than" in sentence) == (lead >= 0.1, lead <= -0.1)
    assert ("treating all" in sentence) == (ward.y.mean() > threshold)
    assert ("worse than" in sentence) == (model == "high" and threshold >= 0.25)
    if model == "good":
        assert ("better than" in sentence) == (threshold > 0.02)


@every_setting("odds_ratio")
def test_adjusting_finds_the_true_odds_ratio_which_is_not_the_risk_ratio(given, risk):
    sentence, crude, adjusted, risk_ratio = told("odds_ratio", given=given, risk=risk)
    sample = odds_ratio._patients(given, risk)
    (a, b), (c, d) = table = pd.crosstab(sample.X[:, 0], sample.y).to_numpy()
    assert crude == pytest.approx(a * d / (b * c), rel=1e-4)
    assert adjusted == pytest.approx(0.5, abs=0.005)
    assert risk_ratio == pytest.approx(0.5 / (1 - 0.5 * risk), abs=0.005)
    assert adjusted < min(crude, risk_ratio)
    z = np.log(crude) / np.sqrt((1 / table).sum())  # Woolf's standard error
    assert ("harmful" in sentence, "helpful" in sentence) == (z > 1.96, z < -1.96)
    assert "harmful" in sentence or given < 0.8
    assert "helpful" in sentence or given > 0.6
    assert f"is {crude:.2f}." in sentence
    assert f"from {risk:.0%} to {risk / (2 - risk):.0%}" in sentence


@every_setting("other_hospital")
def test_recalibration_mends_the_risks_and_never_the_ranking(differs, recalibrate):
    settings = {"differs": differs, "recalibrate": recalibrate}
    sentence, expected, died, at_home, there = told("other_hospital", **settings)
    home, away = admissions(other_hospital.PATIENTS, 1), other_hospital._hospital(differs, 4)
    risks = risks_by_scikit_learn(home.X, home.y, away.X)
    assert there == pytest.approx(roc_auc_score(away.y, risks), abs=1e-3)
    assert expected == pytest.approx(died if recalibrate else risks.mean(), rel=0.04)
    fault = "" if recalibrate else differs
    assert ("risks are too low" in sentence) == (fault == "frailer") == (expected < 0.85 * died)
    assert ("risks are too high" in sentence) == (fault == "laboratory") == (expected > 1.15 * died)
    assert ("the high ones" in sentence) == (fault == "guessed")
    assert (
        ("less well" in sentence) == (differs in ("alike", "guessed")) == (there < at_home - 0.05)
    )
    assert f"expects {expected:.0%} to die, and {away.y.mean():.0%} do" in sentence


@every_setting("missing_results")
def test_a_gap_is_news_only_while_worry_guides_the_testing(worry, everyone):
    sentence, filled, marked, expected, died = told(
        "missing_results", worry=worry, everyone=everyone
    )
    past, ward = missing_results._patients(worry, 1), missing_results._patients(worry, 2, everyone)
    X, later = (np.nan_to_num(each.X, nan=np.nanmedian(past.X[:, 1])) for each in (past, ward))
    for width, shown in ((2, filled), (3, marked)):
        risks = risks_by_scikit_learn(X[:, :width], past.y, later[:, :width])
        assert shown == pytest.approx(roc_auc_score(ward.y, risks), abs=2e-3)
    assert expected == pytest.approx(risks.mean(), abs=2e-3)
    assert ("helps" in sentence) == (worry > 0 and not everyone) == (marked > filled + 0.005)
    assert ("too high" in sentence) == (worry > 0 and everyone) == (expected > 1.05 * died)
    if not everyone:
        tested, untested = pd.Series(ward.y).groupby(np.isnan(ward.X[:, 1])).mean()
        assert f"{tested:.0%} die, against {untested:.0%}" in sentence
        assert (tested > untested + 0.02) == (worry > 0)


@every_setting("censoring")
def test_only_a_competing_discharge_gives_the_true_risk(home, recent):
    sentence, truth, competing, censored, so_far = told("censoring", home=home, recent=recent)
    dying, leaving = 1 / 50, 1 / 50 + 1 / home
    assert truth == pytest.approx(dying / leaving * (1 - np.exp(-28 * leaving)), abs=0.01)
    assert competing == pytest.approx(truth, abs=0.006)
    # It estimates the deaths on a ward that nobody may leave, however soon patients recover.
    assert censored == pytest.approx(1 - np.exp(-28 * dying), abs=0.035)
    assert censored > truth + 0.1
    assert (so_far < truth - 0.004) == (recent > 0)
    said = [truth, censored, *[so_far] * (recent > 0), competing]
    assert re.findall(r"[\d.]+%", sentence) == [f"{each:.1%}" for each in said]


@pytest.mark.parametrize("neighbours", all_lessons()["relief"].controls[1].options)
@pytest.mark.slow
def test_one_mistyped_dose_blinds_classic_relief_and_not_the_default(neighbours):
    view = answer("relief", neighbours=neighbours).views[1]
    (classic, flattened), (ranks, same) = ([b.x for b in f.data] for f in view.figures.values())
    assert abs(flattened[0]) < 0.001
    assert same == pytest.approx(ranks)
    assert (min(classic[0], ranks[0]) > 0.04) == (neighbours < 59)
    assert f"from {classic[0]:.3f} to 0.000" in view.note
