import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel

from tests.core.models.kernels.problems import MATLAB, repeated_noise, ring
from wardlight.core.models.base import TrainingData
from wardlight.core.models.kernels.rbf import RBFClassifier, RBFRegressor

NEW, NEW_Y, NEW_HIGH = ring(500, seed=1)


def curve(model):
    return np.array(model.diagnostics_.curves["Training mean squared error"])


def columns(model, X):
    return rbf_kernel(X, model.predictor_.centres, gamma=0.5 / model.predictor_.width**2)


def test_matlabs_example():
    x = np.linspace(-1, 1, 21)[:, None]
    t = [-0.9602, -0.5770, -0.0729, 0.3771, 0.6405, 0.6600, 0.4609, 0.1336, -0.2013, -0.4344, -0.5]
    t += [-0.3930, -0.1647, 0.0988, 0.3072, 0.3960, 0.3449, 0.1816, -0.0312, -0.2189, -0.3201]
    model = RBFRegressor(MATLAB, 6).fit(x, t)
    assert_allclose(model.predictor_.centres, x[[0, 1, 2, 3, 20, 4]])
    expected = [0.175738, 0.160368, 0.128338, 0.0275185, 0.0264878, 0.00046188]
    assert_allclose(curve(model), expected, rtol=1e-4)
    assert np.mean((model.predict(x) - t) ** 2) == pytest.approx(expected[-1], rel=1e-4)


@given(seed=st.integers(0, 10**6), spread=st.floats(0.1, 3), neurons=st.integers(1, 25))
def test_the_weights_are_least_squares_and_the_error_never_rises(seed, spread, neurons):
    X, y, _ = ring(60, 4, seed)
    model = RBFRegressor(spread, neurons).fit(X, y)
    residuals = y - model.predict(X)
    assert_allclose(residuals @ columns(model, X), 0, atol=1e-6)
    assert residuals.sum() == pytest.approx(0, abs=1e-6)
    assert np.mean(residuals**2) == pytest.approx(curve(model)[-1], rel=1e-4)
    assert (np.diff(curve(model)) <= 1e-9).all()


@pytest.mark.parametrize("spread", [0.01, 0.8])
def test_a_centre_for_every_row_interpolates(spread):
    X, y, _ = ring(30)
    model = RBFRegressor(spread, 500).fit(X, y)
    assert_allclose(model.predict(X), y, atol=1e-5)
    assert "No further centre" in model.diagnostics_.stopped


@pytest.mark.parametrize(("rows", "spread"), [(40, 500), (400, 3), (900, 3), (900, 30)])
def test_columns_too_alike_stop_it_early_with_an_honest_error(rows, spread):
    X, y, _ = ring(rows, 2)
    X, y = np.vstack([X, X]), np.append(y, y)
    model = RBFRegressor(spread, 200).fit(X, y)
    assert (
        len(np.unique(model.predictor_.centres, axis=0))
        == model.diagnostics_.facts["Neurons"]
        < 200
    )
    assert np.mean((y - model.predict(X)) ** 2) == pytest.approx(curve(model)[-1], rel=0.01)


def test_a_constant_outcome_needs_no_neuron():
    model = RBFRegressor().fit(NEW, np.full(500, 37.0))
    model.predictor_.check(3)
    assert_allclose(model.predict(NEW[:5]), 37)


def test_defaults_work_whatever_the_outcomes_zero():
    X, y, high = ring(200)
    model = RBFRegressor().fit(X, y)
    assert r2_score(NEW_Y, model.predict(NEW)) > 0.8
    assert_allclose(RBFRegressor().fit(X, y + 1000).predict(NEW), model.predict(NEW) + 1000)
    assert roc_auc_score(NEW_HIGH, RBFClassifier().fit(X, high).decision_function(NEW)) > 0.95


def test_repeated_rows_do_not_buy_more_neurons():
    X, y, patients = repeated_noise()
    assert RBFRegressor().train(TrainingData(X, y))[1].facts["Neurons"] > 25
    assert RBFRegressor().train(TrainingData(X, y, patients))[1].facts["Neurons"] <= 8


def test_sampled_candidates_are_announced_and_fitted_to_every_row():
    X, y, _ = ring(4_500)
    model = RBFRegressor(1.0, 20).fit(X, y)
    assert "500 of the 4,500" in model.diagnostics_.notes[0]
    expected = LinearRegression().fit(columns(model, X), y).predict(columns(model, NEW))
    assert_allclose(model.predict(NEW), expected, atol=1e-8)
