from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import BayesianRidge

from wardlight.core.models.optimisers.linearised import Dual, Primal, effective_weights
from wardlight.core.models.optimisers.marquardt import bayesian_regularisation, levenberg_marquardt
from wardlight.core.models.optimisers.steps import Stop, follow


class Problem:
    def __init__(self, rows, errors, jacobian):
        self.rows, self.errors, self.jacobian = rows, errors, jacobian

    def squared_error(self, weights):
        return float((self.errors(weights) ** 2).sum())

    def linearise(self, weights):
        J = self.jacobian(weights)
        return (dual if len(J) < len(weights) else primal)(J, self.errors(weights))


def primal(J, errors):
    return Primal(J.T @ J, J.T @ errors)


def dual(J, errors):
    return Dual(J @ J.T, J.T @ errors, errors, J.dot, J.T.dot)


def linear(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns))
    y = X @ random.normal(size=columns) + 2 * random.normal(size=rows)
    return X, y, Problem(rows, lambda w: X @ w - y, lambda w: X)


@pytest.mark.parametrize("start", [(500, 1e-4), (250, 5e-4)])
def test_reaches_nists_certified_misra1a(start):
    x = np.array([77.6, 114.9, 141.1, 190.8, 239.9, 289.0, 332.8,
                  378.4, 434.8, 477.3, 536.8, 593.1, 689.1, 760.0])  # fmt: skip
    y = np.array([10.07, 14.73, 17.94, 23.93, 29.61, 35.18, 40.02,
                  44.82, 50.76, 55.05, 61.01, 66.40, 75.47, 81.78])  # fmt: skip
    problem = Problem(
        len(x),
        lambda b: b[0] * (1 - np.exp(-b[1] * x)) - y,
        lambda b: np.column_stack([1 - np.exp(-b[1] * x), b[0] * x * np.exp(-b[1] * x)]),
    )
    run = follow(levenberg_marquardt(problem, np.array(start)), 19)
    np.testing.assert_allclose(run.last.weights, [238.94212918, 5.5015643181e-4], rtol=1e-8)
    assert run.last.loss * len(x) == pytest.approx(0.12455138894, rel=1e-9)
    assert all(after < before for before, after in pairwise(run.losses))


@pytest.mark.parametrize("shape", [(60, 8), (8, 60)])
def test_a_linear_model_reaches_least_squares(shape):
    X, y, problem = linear(*shape)
    run = follow(levenberg_marquardt(problem, np.zeros(shape[1])), 50)
    assert run.stop is Stop.CONVERGED
    np.testing.assert_allclose(run.last.weights, np.linalg.lstsq(X, y)[0], atol=1e-7)


def test_a_singular_matrix_is_a_rejected_step():
    X, y, _ = linear(30, 1)
    twins = 1e9 * np.hstack([X, X])
    problem = Problem(30, lambda w: twins @ w - y, lambda w: twins)
    run = follow(levenberg_marquardt(problem, np.zeros(2)), 50)
    assert 1e9 * run.last.weights.sum() == pytest.approx(np.linalg.lstsq(X, y)[0][0])


@given(st.integers(0, 10_000), st.integers(1, 12), st.integers(1, 12), st.floats(-2, 6))
def test_both_forms_give_the_textbook_step_and_gamma(seed, rows, size, log_shift):
    random = np.random.default_rng(seed)
    J, errors, pull = (random.normal(size=shape) for shape in ((rows, size), rows, size))
    shift = 10**log_shift
    step = -np.linalg.solve(J.T @ J + shift * np.eye(size), J.T @ errors + pull)
    squares = np.linalg.svd(J, compute_uv=False) ** 2
    for form in (primal(J, errors), dual(J, errors)):
        np.testing.assert_allclose(form.step(shift, pull), step, rtol=1e-8, atol=1e-10 / shift)
        gamma = effective_weights(form, shift)
        assert gamma == pytest.approx((squares / (squares + shift)).sum(), rel=1e-7)


def test_on_a_linear_model_bayesian_regularisation_is_bayesian_ridge():
    X, y, problem = linear(60, 12)
    run = follow(bayesian_regularisation(problem, np.ones(12), tolerance=1e-9), 500)
    flat = dict.fromkeys(["alpha_1", "alpha_2", "lambda_1", "lambda_2"], 0)
    peer = BayesianRidge(fit_intercept=False, tol=1e-12, **flat).fit(X, y)
    weights, found = run.last.weights, run.last.details
    assert run.stop is Stop.CONVERGED
    np.testing.assert_allclose(weights, peer.coef_, rtol=1e-6)
    assert 2 * found["beta"] == pytest.approx(peer.alpha_, rel=1e-6)
    assert 2 * found["alpha"] == pytest.approx(peer.lambda_, rel=1e-6)
    penalty = found["alpha"] * weights @ weights
    assert 2 * penalty == pytest.approx(found["gamma"])
    assert 2 * (found["beta"] * problem.squared_error(weights) + penalty) == pytest.approx(60)


@given(st.integers(0, 10_000), st.integers(2, 30), st.integers(1, 60))
def test_gamma_and_beta_keep_their_bounds_even_with_more_weights_than_rows(seed, rows, size):
    _, _, problem = linear(rows, size, seed)
    seen = []
    follow(bayesian_regularisation(problem, np.ones(size), most_beta=50), 40, seen.append)
    for step in seen:
        assert 0 <= step.details["gamma"] <= min(rows, size)
        assert 0 < step.details["beta"] <= 50
        assert step.details["alpha"] > 0
