import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_diabetes
from sklearn.linear_model import BayesianRidge, Ridge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.preprocessing import scale

from wardlight.core.errors import WardlightError
from wardlight.core.models.linear import LinearModel

SHAPES = st.integers(0, 10_000), st.integers(3, 60), st.integers(1, 40)


def cohort(seed, rows, columns):
    """Rank-deficient, as one-hot levels and twin columns make it."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns))
    levels = np.eye(3)[np.arange(rows) % 3]
    return np.column_stack([X + 5, levels, 3 * X[:, 0]]), 9 + X[:, 0] + random.normal(size=rows)


def weights(X, y, *args, **settings):
    return LinearModel(*args, **settings).fit(X, y).predictor_.weights


def diabetes():
    X, y = load_diabetes(return_X_y=True)
    return scale(X), y


def test_least_squares_gives_nists_certified_longley():
    data = sm.datasets.longley.load_pandas()
    fitted = LinearModel("lls").fit(data.exog, data.endog).predictor_
    certified = [-3482258.63459582, 15.0618722713733, -0.0358191792925910, -2.02022980381683,
                 -1.03322686717359, -0.0511041056535807, 1829.15146461355]  # fmt: skip
    np.testing.assert_allclose([fitted.bias, *fitted.weights], certified, rtol=1e-9)


@given(*SHAPES)
def test_least_squares_is_the_shortest_answer_with_orthogonal_residuals(seed, rows, columns):
    X, y = cohort(seed, rows, columns)
    model = LinearModel("lls").fit(X, y)
    np.testing.assert_allclose(X.T @ (y - model.predict(X)), 0, atol=1e-8)
    shortest = np.linalg.pinv(X - X.mean(axis=0), rcond=1e-10) @ (y - y.mean())
    np.testing.assert_allclose(model.predictor_.weights, shortest, atol=1e-7)


def test_rows_beyond_one_block_all_count():
    X, y = cohort(0, 20_001, 20)
    np.testing.assert_allclose(weights(X, y, penalty=3), Ridge(3).fit(X, y).coef_, atol=1e-8)


@given(*SHAPES, st.floats(0.01, 1000))
def test_ridge_matches_scikit_learn_and_its_own_equation(seed, rows, columns, penalty):
    X, y = cohort(seed, rows, columns)
    model = LinearModel(penalty=penalty).fit(X, y)
    found = model.predictor_.weights
    np.testing.assert_allclose(found, Ridge(penalty).fit(X, y).coef_, atol=1e-8)
    np.testing.assert_allclose(X.T @ (y - model.predict(X)), penalty * found, atol=1e-8)


def test_ridge_starts_at_least_squares_and_shrinks():
    X, y = diabetes()
    np.testing.assert_allclose(weights(X, y, penalty=1e-9), weights(X, y, "lls"), rtol=1e-7)
    sizes = [np.linalg.norm(weights(X, y, penalty=penalty)) for penalty in np.logspace(-2, 5, 8)]
    assert (np.diff(sizes) < 0).all()


def test_the_automatic_penalty_is_bayesian_ridges():
    X, y = diabetes()
    peer = BayesianRidge(tol=1e-10).fit(X, y)
    found = LinearModel().fit(X, y).diagnostics_.facts["Penalty"]
    assert found == pytest.approx(peer.lambda_ / peer.alpha_, rel=0.01)


@pytest.mark.parametrize("solver", ["cg", "gd", "adam"])
def test_the_iterative_solvers_converge_to_least_squares(solver):
    X, y = diabetes()
    model = LinearModel(solver, iterations=20_000).fit(X, y)
    np.testing.assert_allclose(model.predictor_.weights, weights(X, y, "lls"), atol=0.02)
    assert model.diagnostics_.stopped.startswith("Converged")
    error = np.mean((y - model.predict(X)) ** 2)
    assert model.diagnostics_.curves["Training error"][-1] == pytest.approx(error)


def test_gradient_descent_takes_the_steps_that_it_would_on_the_rows():
    X, y = diabetes()
    expected = np.zeros(10)
    for _ in range(7):
        expected -= 0.05 * 2 * X.T @ (X @ expected - y + y.mean()) / len(y)
    model = LinearModel("gd", learning_rate=0.05, iterations=7).fit(X, y)
    np.testing.assert_allclose(model.predictor_.weights, expected)
    assert model.diagnostics_.stopped.startswith("Reached the limit of 7")


def test_adam_cannot_reach_weights_beyond_its_steps():
    X, y = diabetes()
    first = weights(X, y, "adam", learning_rate=0.001, iterations=1) / y.std()
    np.testing.assert_allclose(first, 0.001 * np.sign(X.T @ y), rtol=1e-6)
    assert np.abs(weights(X, y, "adam", learning_rate=0.001, iterations=50)).max() < 0.051 * y.std()


@pytest.mark.parametrize(("solver", "rate"), [("gd", 0.25), ("adam", 10.0), ("adam", 1e200)])
def test_a_diverging_learning_rate_is_a_plain_error(solver, rate):
    with pytest.raises(WardlightError, match="diverge"):
        LinearModel(solver, learning_rate=rate, iterations=20).fit(*diabetes())


@pytest.mark.parametrize("solver", ["lls", "cg"])
@pytest.mark.parametrize(("dropped", "error"), [([], 15.38), (["motor_UPDRS"], 128.55)])
def test_parkinsons_with_each_patient_held_out(cohorts, solver, dropped, error):
    frame = pd.read_csv(cohorts / "parkinsons_updrs.data")
    y, patients = frame.pop("total_UPDRS"), frame.pop("subject#")
    X = scale(frame.drop(columns=["test_time", *dropped]))
    found = cross_val_predict(LinearModel(solver), X, y, groups=patients, cv=LeaveOneGroupOut())
    assert np.mean((found - y) ** 2) == pytest.approx(error, abs=0.005)
