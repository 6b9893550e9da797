from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtri
from scipy.stats import t

from tests.core.validation.known_truth import AMOUNT, linear_sample, sample_of
from wardlight.core.dataset import Feature
from wardlight.core.errors import WardlightError
from wardlight.core.validation.sample_size import (
    Published,
    binary_criteria,
    continuous_criteria,
    largest_r2,
    r2_from_auroc,
    sample_size,
)


@pytest.mark.parametrize(
    ("r2", "parameters", "criteria"),
    [(0.288, 24, (623, 662, 221)), (0.55, 24, (255, 532, 221)), (0.288, 36, (934, 992, 221))],
)
def test_binary_criteria_match_pmsampsize(r2, parameters, criteria):
    assert binary_criteria(r2, parameters, 0.174) == criteria


@pytest.mark.parametrize(("r2", "criteria"), [(0.2, (918, 401, 259)), (0.3, (574, 351, 259))])
def test_continuous_criteria_match_pmsampsize(r2, criteria):
    assert continuous_criteria(r2, 25) == criteria


@pytest.mark.parametrize(("auroc", "rate"), [(0.7, 0.5), (0.89, 0.174), (0.8, 0.03)])
def test_r2_from_auroc_matches_a_logistic_fit_to_normal_scores(auroc, rate):
    rows = 100_000
    y = np.arange(rows) < rate * rows
    normal = [ndtri((np.arange(count) + 0.5) / count) for count in (y.sum(), (~y).sum())]
    score = np.concatenate(normal) + np.sqrt(2) * ndtri(auroc) * y
    fitted = sm.Logit(y, sm.add_constant(score)).fit(disp=0)
    assert r2_from_auroc(auroc, rate) == pytest.approx(1 - np.exp(-fitted.llr / rows), rel=0.005)


@given(st.floats(0.51, 0.999), st.floats(0.001, 0.999), st.integers(1, 10_000))
def test_more_parameters_never_need_fewer_patients(auroc, rate, parameters):
    r2 = r2_from_auroc(auroc, rate)
    assert 0 < r2 < largest_r2(rate)
    assert max(binary_criteria(r2, parameters + 1, rate)) >= max(
        binary_criteria(r2, parameters, rate)
    )
    assert max(continuous_criteria(r2, parameters + 1)) >= max(continuous_criteria(r2, parameters))


def test_dummy_columns_count_and_the_default_is_cautious():
    features = (Feature("age"), Feature("sex", ("F", "M")), Feature("site", tuple("ABCD")))
    sample = replace(sample_of(np.zeros((10, 3)), np.arange(10) % 2), features=features)
    size = sample_size(sample)
    assert (size.parameters, size.r2) == (5, pytest.approx(0.15 * 0.75))
    assert sample_size(replace(sample, outcome=AMOUNT)).r2 == 0.15


def test_impossible_published_figures_are_refused():
    with pytest.raises(WardlightError, match="Nagelkerke"):
        sample_size(linear_sample(100, [1]), Published(r2=0.9))
    with pytest.raises(WardlightError, match="no AUROC"):
        sample_size(linear_sample(100, [1], AMOUNT), Published(auroc=0.8))
    for figures in ({"auroc": 0.5}, {"auroc": 85}, {"r2": float("nan")}, {"r2": 0.2, "auroc": 0.8}):
        with pytest.raises(WardlightError):
            Published(**figures)


def test_a_skewed_outcome_needs_enough_patients_to_know_its_mean():
    y = np.random.default_rng(0).lognormal(0, 1.5, 500)
    sample = replace(sample_of(np.zeros((500, 2)), y), outcome=AMOUNT)
    needed = sample_size(sample).needed

    def margin(n):
        return t.ppf(0.975, n - 3) * y.std(ddof=1) * np.sqrt(0.85 / n) / y.mean()

    assert margin(needed) <= 0.1 < margin(needed - 1)
    change = sample_size(replace(sample, y=y - y.mean()))
    assert (len(change.criteria), change.needed) == (3, 236)
    assert "both signs" in change.remarks[0]
