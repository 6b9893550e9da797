from dataclasses import replace
from threading import Event

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import linear_kernel, polynomial_kernel, rbf_kernel

from wardlight.core.models.kernels.functions import kernel_matrix
from wardlight.core.models.kernels.predictor import KernelPredictor
from wardlight.core.models.kernels.sampling import sample_rows
from wardlight.core.work import Cancelled, cancellable

RANDOM = np.random.default_rng(0)
SUM = KernelPredictor(RANDOM.normal(size=(403, 7)), RANDOM.uniform(-1, 1, 403), 0.5, 2.0)
MEAN = replace(SUM, combination="mean", masses=np.ones(403))
SHAPES = [
    SUM,
    replace(SUM, kernel="polynomial", degree=5),
    MEAN,
    replace(MEAN, combination="log_odds"),
]


@given(rows=st.integers(1, 300), centres=st.integers(1, 900), inputs=st.integers(1, 11))
def test_kernels_match_scikit_learn(rows, centres, inputs):
    random = np.random.default_rng(rows)
    X, Z = random.normal(size=(rows, inputs)), random.normal(size=(centres, inputs))
    assert_allclose(kernel_matrix(X, Z, "gaussian", 2), rbf_kernel(X, Z, gamma=1 / 8))
    assert_allclose(kernel_matrix(X, Z, "linear", 2), linear_kernel(X, Z), atol=1e-12)
    expected = polynomial_kernel(X, Z, degree=3, gamma=1 / 4, coef0=1)
    assert_allclose(kernel_matrix(X, Z, "polynomial", 2, 3), expected, atol=1e-12)


@pytest.mark.parametrize("predictor", SHAPES)
def test_a_score_does_not_depend_on_other_rows_to_the_last_bit(predictor):
    X = np.random.default_rng(1).normal(size=(601, 7))
    X[3] *= 1e6
    together = predictor.decision_function(X)
    assert_array_equal([predictor.decision_function(row[None])[0] for row in X], together)
    assert_array_equal(predictor.decision_function(np.asfortranarray(X[::-1])), together[::-1])


@pytest.mark.parametrize("predictor", SHAPES)
def test_absurd_rows_get_finite_scores(predictor):
    predictor.check(7)
    assert np.isfinite(predictor.decision_function(np.array([[1e300] * 7, [-1e200] * 7]))).all()
    assert predictor.decision_function(np.empty((0, 7))).shape == (0,)


@pytest.mark.parametrize(
    "damaged",
    [
        replace(SUM, centres=SUM.centres[:, :6]),
        replace(SUM, weights=SUM.weights[1:]),
        replace(SUM, weights=SUM.weights * np.nan),
        replace(SUM, width=0.0),
        replace(SUM, degree=10**9),
        replace(SUM, kernel="other"),
        replace(SUM, combination="mean"),
        replace(MEAN, masses=np.zeros(403)),
        replace(MEAN, kernel="polynomial"),
    ],
)
def test_damage_is_refused(damaged):
    with pytest.raises(ValueError, match=r"centres|kernel"):
        damaged.check(7)


def test_scoring_can_be_cancelled():
    cancel = Event()
    cancel.set()
    with cancellable(cancel), pytest.raises(Cancelled):
        SUM.decision_function(SUM.centres)


@given(events=st.integers(1, 999), most=st.integers(2, 1200))
def test_a_sample_stands_for_each_outcome_and_favours_the_rarer(events, most):
    target = np.where(np.arange(1000) < events, 1.0, -1.0)
    rows, mass = sample_rows(target, most, 0, binary=True)
    assert len(set(rows)) == min(most, 1000)
    assert mass[target[rows] > 0].sum() == pytest.approx(events)
    assert mass.sum() == pytest.approx(1000)
    assert np.sum(target[rows] > 0) >= min(events, most // 2)
