from dataclasses import replace

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from benchmarks.verdict import Task, simulate
from tests.core.validation.known_truth import (
    AMOUNT,
    LINEAR,
    LOGISTIC,
    linear_sample,
    predictions_of,
    sample_of,
)
from tests.samples import results_of
from wardlight.core.external.validation import judge, measure
from wardlight.core.recipe import Recipe
from wardlight.core.relief import CLASSIC_RELIEF
from wardlight.core.validation.benefit_finding import net_benefit_finding
from wardlight.core.validation.calibration_finding import calibration_of
from wardlight.core.validation.comparison import compare
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.lineup import candidate_for
from wardlight.core.validation.paired import clear_sign
from wardlight.core.validation.sample_size import Published
from wardlight.core.validation.study import Study
from wardlight.core.validation.verdict import size_finding, verdict
from wardlight.core.validation.verdict_item import VerdictItem

TREES = Recipe.of("ensemble", "binary", {"method": "bag"})


def calibration_finding(predictions):
    return predictions.outcome.type.calibration_item(predictions)


def statuses(sample, recipe):
    study = Study(sample)
    return {f.topic: f.status for f in verdict(study, study.evaluate(recipe), Threshold())}


def true_odds(rows, seed=0):
    random = np.random.default_rng(seed)
    odds = 1.5 * random.standard_normal(rows) - 1
    return random.random(rows) < expit(odds), odds


@pytest.mark.parametrize("recipe", [LOGISTIC, LINEAR])
def test_a_right_model_of_a_large_cohort_passes(recipe):
    sample = linear_sample(2000, [1, -1], *([AMOUNT] if recipe is LINEAR else []))
    assert list(statuses(sample, recipe).values()) == ["good", "good", "good", "note"]


@pytest.mark.parametrize("seed", range(3))
def test_noise_passes_nothing(seed):
    assert "good" not in statuses(linear_sample(80, [0] * 20, seed=seed), LOGISTIC).values()
    assert "good" not in statuses(linear_sample(80, [0] * 20, AMOUNT, seed), LINEAR).values()


def test_size_counts_patients_not_rows_and_takes_a_published_figure():
    sample = linear_sample(2000, [1] * 10)
    assert size_finding(sample, LOGISTIC, Published()).status == "good"
    few = replace(sample, patients=np.arange(2000) // 4)
    assert size_finding(few, LOGISTIC, Published()).headline == "Too few patients to trust this"
    assert size_finding(few, LOGISTIC, Published(auroc=0.85)).status == "good"


def test_trees_beat_the_baseline_only_where_the_truth_is_not_a_line():
    X = np.random.default_rng(0).standard_normal((500, 2))
    assert statuses(sample_of(X, X[:, 0] * X[:, 1] > 0), TREES)["baseline"] == "good"
    assert statuses(linear_sample(500, [1] * 6), TREES)["baseline"] == "poor"


def test_it_survives_json():
    study = Study(linear_sample(100, [1, 1]))
    findings = verdict(study, study.evaluate(TREES), Threshold())
    assert (
        msgspec.json.decode(msgspec.json.encode(findings), type=tuple[VerdictItem, ...]) == findings
    )


@pytest.mark.parametrize(
    ("distort", "words"),
    [
        (lambda odds: odds, "agree"),
        (lambda odds: odds + 1, "too high overall"),
        (lambda odds: odds - 1, "too low overall"),
        (lambda odds: 2 * odds + 0.7, "too extreme"),
        (lambda odds: odds / 2 - 0.3, "too close to the average"),
    ],
)
def test_calibration_names_the_fault(distort, words):
    y, odds = true_odds(4000)
    assert words in calibration_finding(predictions_of(y, expit(distort(odds)))).sentence


def test_a_bent_curve_fails_though_its_level_and_slope_are_right():
    risk = np.repeat([0.1, 0.3, 0.5, 0.7, 0.9], 2000)
    truth = np.repeat([0.05, 0.45, 0.5, 0.55, 0.95], 2000)
    predictions = predictions_of(np.random.default_rng(0).random(len(risk)) < truth, risk)
    assert calibration_of(predictions)["slope"].value == pytest.approx(1, abs=0.1)
    assert "wrong for patients at about" in calibration_finding(predictions).sentence


def test_true_risks_of_few_patients_are_neither_praised_nor_often_blamed():
    small = [true_odds(60, seed) for seed in range(40)]
    found = [calibration_finding(predictions_of(y, expit(odds))).status for y, odds in small]
    assert found.count("good") == 0
    assert found.count("poor") <= 2


def test_outcomes_drawn_from_the_risks_are_seldom_called_poorly_calibrated():
    cohorts = [true_odds(299, seed) for seed in range(200)]
    found = [calibration_finding(predictions_of(y, expit(odds))).status for y, odds in cohorts]
    assert found.count("poor") <= 4
    assert found.count("good") >= 60


@pytest.mark.parametrize("recipe", [LOGISTIC, LINEAR])
def test_a_models_own_cohort_gives_no_evidence_of_its_overall_level(recipe):
    sample = linear_sample(300, [1, -1], *([AMOUNT] if recipe is LINEAR else []))
    held_out = Study(sample).evaluate(recipe).held_out
    assert list(calibration_of(held_out)) == ["slope"]
    slope, level = calibration_finding(held_out).evidence
    assert slope.startswith("Calibration slope")
    assert "Only another cohort" in level


@pytest.mark.slow
def test_noise_never_beats_the_baseline():
    svm = Recipe.of("svm", "binary")
    found = [statuses(linear_sample(80, [0] * 8, seed=seed), svm)["baseline"] for seed in range(15)]
    assert "good" not in found


def test_least_squares_is_told_that_the_baseline_is_ridge():
    study = Study(linear_sample(100, [1] + [0] * 69, AMOUNT))
    evaluation = study.evaluate(Recipe.of("linear", "continuous", {"solver": "lls"}))
    finding = verdict(study, evaluation, Threshold())[-1]
    assert finding.headline == "Worse than ridge regression"
    assert "linear regression" not in finding.sentence


@pytest.mark.parametrize(("shift", "status"), [(0, "caution"), (2, "poor")])
def test_a_small_external_cohort_is_too_early_to_tell_unless_the_fault_is_gross(shift, status):
    y, odds = true_odds(120)
    predictions = predictions_of(y, expit(odds + shift))
    metrics = measure(predictions, 0.3)
    found = judge(sample_of(odds[:, None], y), predictions, metrics, Threshold(), 0.3)[1]
    assert found.status == status
    assert found.headline.startswith("Too early to tell") == (status == "caution")


def test_a_gap_of_under_two_patients_error_is_never_clear():
    beside = predictions_of(np.zeros(80), np.ones(80), AMOUNT)
    assert clear_sign(Estimate(0.02, 0.01, 0.03), beside) == 0
    assert clear_sign(Estimate(-0.03, -0.04, -0.02), beside) == -1


@pytest.mark.slow
def test_the_benchmark_finds_true_risks_calibrated_and_catches_a_rule_that_errs(monkeypatch):
    def calibration():
        cells = simulate(Task("development", "true risks", 300, runs=100, seed=0))
        return next(cell for cell in cells if cell.topic == "calibration")

    assert calibration().falsely("poor") <= 0.05
    monkeypatch.setattr("wardlight.core.validation.calibration_finding.SURELY", 0)
    assert calibration().falsely("poor") > 0.05


def test_the_least_bad_of_useless_models_is_no_clear_winner():
    study = Study(linear_sample(100, [0] * 70, AMOUNT))
    recipes = [LINEAR, Recipe.of("linear", "continuous", {"solver": "lls"})]
    comparison = compare(results_of(study, [candidate_for(each, "continuous") for each in recipes]))
    assert not comparison.tied
    assert "not clearly better than guessing" in comparison.headline()


def test_calibration_of_an_amount_matches_least_squares():
    random = np.random.default_rng(0)
    truth = random.standard_normal(1000)
    y = truth + random.standard_normal(1000)
    predictions = predictions_of(y, 2 * truth + 1, AMOUNT)
    slope = calibration_of(predictions)["slope"].value
    assert slope == pytest.approx(np.polyfit(predictions.predicted, y, 1)[0])
    assert "too high overall and too extreme" in calibration_finding(predictions).sentence


@pytest.mark.parametrize(
    ("cut", "figures", "status"),
    [(0.05, "2.6 with the model, 9.5", "poor"), (0.2, "0.2 with the model, -7.5", "caution")],
)
def test_net_benefit_matches_dcurves(cut, figures, status):
    y, flagged = np.arange(750) < 105, np.zeros(750, dtype=bool)
    flagged[:24] = flagged[-91:] = True
    finding = net_benefit_finding(predictions_of(y, flagged * 1.0), flagged, cut)
    assert figures in finding.evidence[0]
    assert finding.status == status


@given(st.integers(0, 1000), st.floats(0.01, 0.99))
def test_benefit_is_never_claimed_where_treating_all_or_none_does_as_well(seed, cut):
    y, odds = true_odds(60, seed)
    flagged, worth = expit(odds) >= cut, np.where(y, 1, -cut / (1 - cut))
    gain = (worth * flagged).sum() - max(worth.sum(), 0)
    status = net_benefit_finding(predictions_of(y, expit(odds)), flagged, cut).status
    assert status != "good" or gain > 0
    assert status != "poor" or gain < 0.1 * (y.sum() - max(worth.sum(), 0))


@pytest.mark.parametrize(("rows", "status"), [(40, "caution"), (4000, "poor")])
def test_no_benefit_is_a_failure_only_with_patients_enough_to_show_it(rows, status):
    y, flagged = np.arange(rows) % 2 == 0, np.arange(rows) % 4 < 2
    assert net_benefit_finding(predictions_of(y, flagged * 1.0), flagged, 0.5).status == status


def test_copies_of_a_patient_do_not_make_a_benefit_certain():
    y, flagged = np.repeat([1, 1, 1, 0, 1, 0, 0, 0], 50), np.arange(400) < 200
    for patients, status in ((np.arange(400), "good"), (np.arange(400) // 50, "caution")):
        predictions = predictions_of(y, flagged * 1.0, patients=patients)
        assert net_benefit_finding(predictions, flagged, 0.5).status == status


def test_calibration_is_judged_alike_whichever_outcome_is_the_event():
    random = np.random.default_rng(0)
    odds = 0.7 * random.standard_normal(20_000) + 4
    y, risk = random.random(len(odds)) < expit(odds + 0.8), expit(odds)
    common, rare = (calibration_finding(predictions_of(*s)) for s in ((y, risk), (~y, 1 - risk)))
    assert "too low overall" in common.sentence
    assert "too high overall" in rare.sentence


def test_risks_that_hug_the_event_rate_are_not_called_extreme():
    random = np.random.default_rng(0)
    y = random.random(400) < 0.3
    finding = calibration_finding(predictions_of(y, random.normal(0.3, 0.004, 400) - 0.002 * y))
    assert "no guide to what happened" in finding.sentence


def test_a_setting_with_no_effect_leaves_the_baseline_the_baseline():
    assert (
        statuses(linear_sample(60, [1]), replace(LOGISTIC, relief=CLASSIC_RELIEF))["baseline"]
        == "note"
    )


def test_events_per_parameter_where_the_outcome_varies_within_patients():
    patients = np.repeat(np.arange(20), 2)
    y = (np.arange(40) % 2 == 0) & (patients < 19)
    finding = size_finding(sample_of(np.ones((40, 1)), y, patients=patients), LOGISTIC, Published())
    assert "Per parameter, 19 have the rarer outcome." in finding.evidence
