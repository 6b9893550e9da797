"""Gradient descent, Adam and the two conjugate gradients."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import rosen, rosen_der
from sklearn.datasets import load_diabetes
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer

from wardlight.core.models.optimisers.conjugate import conjugate_gradient, scaled_conjugate_gradient
from wardlight.core.models.optimisers.first_order import adam, gradient_descent
from wardlight.core.models.optimisers.steps import Stop, follow

CURVATURES = np.arange(1.0, 11)


def quadratic(Q, b):
    return lambda w: (w @ Q @ w / 2 - b @ w, Q @ w - b)


def rosenbrock(w):
    return rosen(w), rosen_der(w)


bowl = quadratic(np.diag(CURVATURES), np.ones(10))


def path(steps, limit):
    seen = []
    follow(steps, limit, seen.append)
    return np.array([step.weights for step in seen])


def test_gradient_descent_follows_its_closed_form():
    weights = path(gradient_descent(bowl, np.zeros(10), 0.05), 30)
    shrunk = (1 - 0.05 * CURVATURES) ** np.arange(31)[:, None]
    np.testing.assert_allclose(weights, (1 - shrunk) / CURVATURES, atol=1e-14)


@pytest.mark.parametrize(
    ("rate", "stop"), [(0.19, Stop.CONVERGED), (0.21, Stop.DIVERGED), (1e300, Stop.DIVERGED)]
)
def test_gradient_descent_diverges_past_two_over_the_curvature_and_stays_finite(rate, stop):
    run = follow(gradient_descent(bowl, np.zeros(10), rate), 10_000)
    assert run.stop is stop
    assert np.isfinite(run.losses).all()


def test_adams_first_step_is_the_rate_against_the_gradients_sign():
    start = np.array([-1.2, 1.5])
    first = path(adam(rosenbrock, start, 0.001), 1)[1] - start
    np.testing.assert_allclose(first, -0.001 * np.sign(rosen_der(start)), rtol=1e-8)


def test_adam_matches_scikit_learns():
    weights = np.array([-1.2, 1.0])
    ours = path(adam(rosenbrock, weights.copy(), 0.01), 200)[-1]
    peer = AdamOptimizer([weights], learning_rate_init=0.01)
    for _ in range(200):
        peer.update_params([weights], [rosen_der(weights)])
    np.testing.assert_allclose(ours, weights, atol=1e-6)


@given(st.integers(0, 10_000), st.integers(2, 8))
def test_conjugate_gradient_takes_conjugate_steps_and_needs_one_for_each_weight(seed, size):
    random = np.random.default_rng(seed)
    root, b = random.normal(size=(40, size)), random.normal(size=size)
    Q = root.T @ root
    weights = path(conjugate_gradient(quadratic(Q, b), Q.dot, np.zeros(size)), size)
    np.testing.assert_allclose(weights[-1], np.linalg.solve(Q, b), atol=1e-9)
    moves = np.diff(weights, axis=0)
    products = moves @ Q @ moves.T
    np.testing.assert_allclose(products, np.diag(products.diagonal()), atol=1e-10)


def test_conjugate_gradient_on_the_diabetes_data_needs_one_more_step_for_rounding():
    X, y = load_diabetes(return_X_y=True)
    Q, b = X.T @ X, X.T @ (y - y.mean())
    exact = np.linalg.solve(Q, b)
    weights = path(conjugate_gradient(quadratic(Q, b), Q.dot, np.zeros(10), 0.0), 11)
    errors = np.linalg.norm(weights - exact, axis=1) / np.linalg.norm(exact)
    assert errors[9] > 1e-4
    assert errors[10] < 1e-6
    assert errors[11] < 1e-11


def test_conjugate_gradient_stops_where_there_is_no_curvature():
    Q = np.zeros((2, 2))
    steps = conjugate_gradient(quadratic(Q, np.ones(2)), Q.dot, np.zeros(2))
    assert follow(steps, 10).stop is Stop.STALLED


def test_scaled_conjugate_gradient_takes_ten_steps_on_a_bowl_of_ten():
    run = follow(scaled_conjugate_gradient(bowl, np.zeros(10)), 100)
    assert (run.stop, run.steps) == (Stop.CONVERGED, 10)
    np.testing.assert_allclose(run.last.weights, 1 / CURVATURES, atol=1e-6)


def test_scaled_conjugate_gradient_crosses_rosenbrocks_valley_and_never_climbs():
    run = follow(scaled_conjugate_gradient(rosenbrock, np.array([-1.2, 1.0])), 1000)
    assert run.stop is Stop.CONVERGED
    assert 50 < run.steps < 150
    np.testing.assert_allclose(run.last.weights, 1, atol=1e-5)
    assert all(after <= before for before, after in pairwise(run.losses))


def test_scaled_conjugate_gradient_rejects_steps_to_where_the_loss_is_undefined():
    def barrier(w):
        return float((w - np.log(w)).sum()), 1 - 1 / w

    run = follow(scaled_conjugate_gradient(barrier, np.array([9.0, 20.0])), 200)
    np.testing.assert_allclose(run.last.weights, 1, atol=1e-5)


def test_a_run_ends_at_its_limit_or_when_the_watcher_says():
    limited = follow(gradient_descent(bowl, np.zeros(10), 0.01), 7)
    assert (limited.stop, limited.steps) == (Stop.LIMIT, 7)
    steps = gradient_descent(bowl, np.zeros(10), 0.01)
    watched = follow(steps, 7, lambda step: step.loss <= limited.losses[3])
    assert (watched.stop, watched.steps) == (Stop.WATCHER, 3)
