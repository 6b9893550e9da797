from math import sqrt

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit, ndtri
from sklearn import metrics as reference

from tests.samples import predictions_of
from wardlight.core.validation import curves
from wardlight.core.validation.calibration import calibration, calibration_groups
from wardlight.core.validation.concordance import concordance
from wardlight.core.validation.confusion import Confusion, threshold_metrics
from wardlight.core.validation.intervals import wilson
from wardlight.core.validation.metrics import (
    METRICS,
    auroc,
    overall_metrics,
)

seeds = st.integers(0, 10_000)


def simulated_risks(seed, rows=120, digits=2):
    random = np.random.default_rng(seed)
    risk = random.uniform(0.02, 0.98, rows).round(digits)
    return (random.random(rows) < risk).astype(float), risk


def every_metric(predictions):
    flagged = predictions.predicted >= 0.5
    return threshold_metrics(predictions, flagged) | overall_metrics(predictions)


def test_auroc_and_its_variance_equal_proc_on_asah():
    grades = np.arange(1, 6)
    controls, cases = np.repeat(grades, [37, 20, 3, 8, 4]), np.repeat(grades, [2, 12, 1, 8, 18])
    predictions = predictions_of([0] * 72 + [1] * 41, [*controls, *cases])
    assert auroc(predictions).value == pytest.approx(0.823678861788618, abs=1e-14)
    error = concordance(predictions).error
    assert error**2 == pytest.approx(0.00146991470882363, abs=1e-15)


def test_net_benefit_equals_dcurves():
    y = np.repeat([1, 0, 1, 0], [24, 91, 81, 554])
    predictions = predictions_of(y, np.repeat([1, 0], [115, 635]))
    thresholds = np.array([0.05, 0.10, 0.20])
    assert curves.net_benefit(predictions, thresholds) == pytest.approx(
        [0.0256140351, 0.0185185185, 0.0016666667], abs=1e-10
    )
    assert curves.net_benefit_of_all(105 / 750, thresholds) == pytest.approx(
        [0.0947368421, 0.0444444444, -0.075], abs=1e-10
    )


@pytest.mark.parametrize(
    ("successes", "trials", "low", "high"),
    [(6, 7, 0.48687, 0.97432), (27, 30, 0.74379, 0.96540), (0, 10, 0, 0.27753)],
)
def test_wilson_intervals(successes, trials, low, high):
    interval = wilson(successes, trials)
    assert (interval.low, interval.high) == pytest.approx((low, high), abs=1e-5)


def test_the_six_metrics_worked_by_hand():
    predictions = predictions_of(np.repeat([1, 0, 1, 0], [7, 2, 3, 11]), [1] * 9 + [0] * 14)
    assert Confusion.of(predictions, predictions.predicted == 1) == Confusion(7, 2, 3, 11)
    values = {name: metric.value for name, metric in Confusion(7, 2, 3, 11).metrics().items()}
    assert values == pytest.approx(
        {
            "accuracy": 18 / 23,
            "sensitivity": 7 / 10,
            "specificity": 11 / 13,
            "precision": 7 / 9,
            "f_score": 14 / 19,
            "g_mean": sqrt(77 / 130),
        }
    )


def test_a_threshold_above_every_risk_leaves_precision_undefined():
    predictions = predictions_of([1, 1, 0, 0, 0], [0.6, 0.4, 0.3, 0.2, 0.1])
    confusion = Confusion.of(predictions, predictions.predicted >= 0.9)
    assert confusion == Confusion(0, 0, 2, 3)
    assert METRICS["precision"].format(confusion.metrics()["precision"].value) == "undefined"
    assert confusion.metrics()["g_mean"].value == 0


@given(seeds)
def test_binary_metrics_equal_scikit_learn(seed):
    y, risk = simulated_risks(seed)
    predictions = predictions_of(y, risk)
    metrics = every_metric(predictions)
    assert metrics["auroc"].value == pytest.approx(reference.roc_auc_score(y, risk))
    assert metrics["brier"].value == pytest.approx(reference.brier_score_loss(y, risk))
    assert metrics["f_score"].value == pytest.approx(reference.f1_score(y, risk >= 0.5))
    assert all(0 <= m.low <= m.value <= m.high <= 1 for m in metrics.values())
    assert reference.auc(*curves.roc(predictions)) == pytest.approx(metrics["auroc"].value)
    precision, recall, _ = reference.precision_recall_curve(y, risk)
    assert np.allclose(curves.precision_recall(predictions), [recall[-2::-1], precision[-2::-1]])


@given(seeds)
def test_continuous_metrics_equal_scikit_learn(seed):
    random = np.random.default_rng(seed)
    y = random.normal(1e6, 3, 50)
    predicted = y + random.normal(1, 2, 50)
    values = {name: m.value for name, m in overall_metrics(predictions_of(y, predicted)).items()}
    assert values == pytest.approx(
        {
            "mse": reference.mean_squared_error(y, predicted),
            "rmse": reference.root_mean_squared_error(y, predicted),
            "mae": reference.mean_absolute_error(y, predicted),
            "r2": reference.r2_score(y, predicted),
        }
    )


@given(seeds)
def test_calibration_equals_statsmodels(seed):
    y, risk = simulated_risks(seed)
    found, family = calibration(predictions_of(y, risk)), sm.families.Binomial()
    line = sm.GLM(y, sm.add_constant(logit(risk)), family).fit(cov_type="HC0")
    level = sm.GLM(y, np.ones(len(y)), family, offset=logit(risk)).fit()
    assert found.slope.value == pytest.approx(line.params[1], abs=1e-6)
    plain = sm.GLM(y, sm.add_constant(logit(risk)), family).fit()
    wider = max(line, plain, key=lambda fitted: fitted.bse[1]).conf_int()[1]
    assert (found.slope.low, found.slope.high) == pytest.approx(wider, abs=1e-4)
    assert found.intercept.value == pytest.approx(level.params[0], abs=1e-6)
    assert found.observed_to_expected.value == pytest.approx(y.sum() / risk.sum())


def test_calibration_groups_of_true_risks_lie_on_the_diagonal():
    groups = calibration_groups(predictions_of(*simulated_risks(0, rows=50_000)))
    assert len(groups) == 10
    assert [rate.value for _, rate in groups] == pytest.approx([r for r, _ in groups], abs=0.02)


def test_a_perfect_ranking_has_no_slope_and_an_honest_interval():
    predictions = predictions_of([0] * 6 + [1] * 4, np.linspace(0.1, 0.9, 10))
    assert not calibration(predictions).slope.is_defined
    assert auroc(predictions).value == 1
    assert auroc(predictions).low < 0.6


def test_repeats_do_not_narrow_an_interval():
    y, risk = simulated_risks(1)
    once = every_metric(predictions_of(y, risk))
    patients, repeat = np.tile(np.arange(120), 5), np.repeat(np.arange(5), 120)
    five = every_metric(predictions_of(np.tile(y, 5), np.tile(risk, 5), patients, repeat))
    for name, estimate in once.items():
        assert vars(five[name]) == pytest.approx(vars(estimate)), name


def test_copies_of_a_patients_row_do_not_narrow_an_interval():
    y, risk = simulated_risks(2)
    once = every_metric(predictions_of(y, risk))
    copied = every_metric(predictions_of(*(np.repeat(a, 20) for a in (y, risk, np.arange(120)))))
    for name, estimate in once.items():
        width = copied[name].high - copied[name].low
        assert width == pytest.approx(estimate.high - estimate.low, rel=0.2), name


def test_intervals_cover_the_truth_about_95_times_in_100():
    def draw(random, rows):
        risk = expit(random.normal(-0.7, 1.5, rows))
        return predictions_of(random.random(rows) < risk, risk)

    random = np.random.default_rng(0)
    truth = every_metric(draw(random, 400_000))
    studies = [every_metric(draw(random, 150)) for _ in range(400)]
    for name, true in truth.items():
        covered = np.mean([study[name].low <= true.value <= study[name].high for study in studies])
        assert 0.91 <= covered <= 0.985, name


@pytest.mark.parametrize("found", [10, 9, 5, 0])
def test_patients_whose_rows_agree_count_once_even_with_no_errors(found):
    patients = np.repeat(np.arange(20), 50)
    predictions = predictions_of(patients < 10, patients < found, patients)
    sensitivity = threshold_metrics(predictions, predictions.predicted == 1)["sensitivity"]
    assert vars(sensitivity) == pytest.approx(vars(wilson(found, 10)))


@pytest.mark.parametrize("likeness", [0.1, 2, 50])
def test_sensitivity_over_few_patients_with_many_rows_covers_the_truth(likeness):
    random, covered = np.random.default_rng(0), []
    for _ in range(300):
        patients = np.repeat(np.arange(24), random.integers(1, 30, 24))
        own_chance = random.beta(0.9 / likeness, 0.1 / likeness, 24)[patients]
        flagged = random.random(len(patients)) < own_chance
        found = threshold_metrics(predictions_of(patients < 12, flagged, patients), flagged)
        covered.append(found["sensitivity"].low <= 0.9 <= found["sensitivity"].high)
    assert np.mean(covered) > 0.92


def test_repeated_rows_are_noticed_in_a_part_that_some_repeats_miss():
    part = predictions_of([1, 1, 0], [0.5] * 3, patients=[0, 0, 1], repeat=[0, 0, 1])
    assert part.has_repeated_patients


def test_auroc_with_six_events_covers_the_truth():
    random, y = np.random.default_rng(0), np.arange(66) < 6
    scores = random.normal(size=(400, 66)) + y * sqrt(2) * ndtri(0.8)
    found = [auroc(predictions_of(y, score)) for score in scores]
    assert np.mean([each.low <= 0.8 <= each.high for each in found]) > 0.93


def test_a_small_figure_is_not_written_as_zero():
    assert METRICS["precision"].format(0.00032) == "0.03%"
    assert METRICS["brier"].format(-0.00004) == "-0.00004"
    assert METRICS["brier"].format(0) == "0.000"
