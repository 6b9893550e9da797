from dataclasses import replace
from math import inf

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.interpolate import CubicSpline
from scipy.special import expit, logit
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from tests.samples import BINARY
from wardlight.core.dataset import Outcome
from wardlight.core.validation.intervals import wilson
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.predictive_values import predictive_values, ratio_of_shares
from wardlight.core.validation.smooth_calibration import smooth_amounts, smooth_risks


def predictions_of(y, predicted, outcome=BINARY):
    count = len(y)
    return Predictions(outcome, y * 1.0, predicted, np.arange(count), np.zeros(count, int))


def values_of(tp, fp, fn, tn):
    y, flagged = (np.repeat(cells, [tp, fp, fn, tn]) for cells in ([1, 0, 1, 0], [1, 1, 0, 0]))
    return predictive_values(predictions_of(y, flagged * 1.0), flagged == 1)


def test_values_and_intervals_agree_with_statsmodels():
    found = values_of(231, 32, 27, 54)
    for name, (hits, of) in {"ppv": (231, 263), "npv": (54, 81)}.items():
        expected = (hits / of, *proportion_confint(hits, of, method="wilson"))
        assert tuple(vars(found[name]).values()) == pytest.approx(expected)
    for name, (top, bottom) in {"lr_positive": (231, 32), "lr_negative": (27, 54)}.items():
        score = confint_proportions_2indep(top, 258, bottom, 86, "score", "ratio")
        assert found[name].value == pytest.approx(top / 258 / (bottom / 86))
        assert (found[name].low, found[name].high) == pytest.approx(score, rel=0.02)


def test_an_empty_cell_leaves_one_end_open():
    found = values_of(20, 0, 0, 30)
    assert 1 < found["lr_positive"].low < found["lr_positive"].value == inf
    assert 0 == found["lr_negative"].value < found["lr_negative"].high < 1
    assert not values_of(0, 0, 20, 30)["lr_positive"].is_defined


@pytest.mark.parametrize(("top", "bottom"), [(0.8, 0.3), (0.95, 0.05), (0.1, 0.7)])
def test_a_ratios_interval_holds_the_truth_19_times_in_20(top, bottom):
    draws = np.random.default_rng(0).binomial([40, 120], [top, bottom], (2000, 2))
    ratios = [ratio_of_shares(wilson(a, 40), wilson(b, 120)) for a, b in draws]
    assert 0.93 < np.mean([each.low <= top / bottom <= each.high for each in ratios]) < 0.975


def bent(count, seed=0):
    random = np.random.default_rng(seed)
    odds = random.normal(-0.5, 1.2, count)
    return predictions_of(random.random(count) < expit(odds + 0.2 * odds**2), expit(odds))


def test_the_smooth_curve_is_statsmodels_fit_to_a_natural_spline():
    predictions = bent(600)
    odds, smooth = logit(predictions.predicted), smooth_risks(predictions)
    knots = np.quantile(odds, [0.05, 0.35, 0.65, 0.95])
    spline = CubicSpline(knots, np.eye(4), bc_type="natural")

    def basis(x):
        inside = x.clip(knots[0], knots[-1])
        return spline(inside) + (x - inside)[:, None] * spline(inside, 1)

    fitted = sm.GLM(predictions.y, basis(odds), sm.families.Binomial()).fit()
    expected = fitted.get_prediction(basis(logit(smooth.predicted))).summary_frame()
    assert smooth.observed == pytest.approx(expected["mean"].to_numpy(), abs=1e-3)
    assert smooth.low == pytest.approx(expected["mean_ci_lower"].to_numpy(), abs=0.02)
    assert (smooth.high >= expected["mean_ci_upper"] - 1e-3).all()


def test_copies_of_a_patient_do_not_narrow_the_band():
    once = bent(400)
    alone, copied = smooth_risks(once), smooth_risks(once.take(np.tile(np.arange(400), 4)))
    assert np.median((copied.high - copied.low) / (alone.high - alone.low)) > 0.9


def test_weights_count_as_rows_do():
    once = bent(2000)
    doubled = smooth_risks(replace(once, weights=1 + once.y))
    assert logit(doubled.observed) - logit(smooth_risks(once).observed) == pytest.approx(
        np.log(2), abs=0.1
    )


def test_a_measurements_curve_finds_its_bend():
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 5000)
    y = x**2 / 10 + random.normal(0, 1, 5000)
    smooth = smooth_amounts(predictions_of(y, x, Outcome("days", "continuous")))
    assert smooth.observed == pytest.approx(smooth.predicted**2 / 10, abs=0.25)


def test_there_is_no_curve_where_none_can_be_fitted():
    y = np.arange(200) % 2
    assert smooth_risks(predictions_of(y, np.full(200, 0.5))) is None
    assert smooth_risks(predictions_of(y, 0.1 + 0.5 * y + np.arange(200) / 1000)) is None
    assert smooth_risks(bent(15)) is None
