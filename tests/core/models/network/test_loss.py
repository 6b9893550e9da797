import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wardlight.core.models.network import loss as losses
from wardlight.core.models.network.loss import NetworkLoss, layers, nguyen_widrow
from wardlight.core.models.network.predictor import NetworkPredictor
from wardlight.core.models.network.rows import even_shuffle, hold_back


def network(seed, rows, columns, units):
    """A loss, some weights, and the errors and Jacobian there, by central differences."""
    random = np.random.default_rng(seed)
    X, target = random.uniform(-1, 1, (rows, columns)), random.normal(size=rows)
    loss = NetworkLoss(np.column_stack([X, np.ones(rows)]), target, units)
    weights = random.normal(size=loss.weight_count)

    def errors(weights):
        hidden, output, bias = layers(weights, units)
        return (
            NetworkPredictor(hidden[:, :-1], hidden[:, -1], output, bias).decision_function(X)
            - target
        )

    nudges = 1e-6 * np.eye(len(weights))
    J = np.column_stack([errors(weights + h) - errors(weights - h) for h in nudges]) / 2e-6
    return loss, weights, errors(weights), J


@given(st.integers(0, 10_000), st.integers(1, 30), st.integers(1, 4), st.integers(1, 4))
def test_derivatives_match_central_differences_in_both_forms(seed, rows, columns, units):
    loss, weights, errors, J = network(seed, rows, columns, units)
    mean, gradient = loss.mean_and_gradient(weights)
    assert mean == pytest.approx(np.mean(errors**2))
    np.testing.assert_allclose(gradient, 2 * J.T @ errors / rows, atol=1e-6)
    primal, dual = loss.primal(weights), loss.dual(weights)
    np.testing.assert_allclose(primal.gram, J.T @ J, atol=1e-6)
    np.testing.assert_allclose(dual.gram, J @ J.T, atol=1e-6)
    np.testing.assert_allclose(primal.step(0.1, weights), dual.step(0.1, weights), atol=1e-9)


def test_sampled_curvature_is_scaled_up_and_keeps_the_whole_gradient(monkeypatch):
    monkeypatch.setattr(losses, "LARGEST_MATRIX", 10)
    loss, weights, errors, J = network(0, 40, 3, 4)
    curvature = 4 * J[:10].T @ J[:10] + 0.5 * np.eye(len(weights))
    expected = -np.linalg.solve(curvature, J.T @ errors + weights)
    for form in (loss.primal(weights), loss.dual(weights)):
        np.testing.assert_allclose(form.step(0.5, weights), expected, atol=1e-5)


@pytest.mark.parametrize(("inputs", "count"), [(52, 1081), (32, 681)])
def test_nguyen_widrow_starts_the_papers_networks(inputs, count):
    weights = nguyen_widrow(inputs, 20, np.random.default_rng(0))
    hidden, _, _ = layers(weights, 20)
    length = 2 * 0.7 * 20 ** (1 / inputs)
    assert len(weights) == count
    np.testing.assert_allclose(np.linalg.norm(hidden[:, :-1], axis=1), length)
    np.testing.assert_allclose(
        hidden[:, -1] * np.sign(hidden[:, 0]), length * np.linspace(-1, 1, 20)
    )


def test_a_lone_hidden_unit_starts_without_bias():
    assert layers(nguyen_widrow(3, 1, np.random.default_rng(0)), 1)[0][0, -1] == 0


@given(st.integers(0, 10_000), st.integers(1, 999), st.integers(1, 1000))
def test_every_stretch_of_the_shuffle_has_the_outcomes_in_proportion(seed, events, length):
    target = np.where(np.arange(1000) < events, 1.0, -1.0)
    order = even_shuffle(target, np.random.default_rng(seed))
    assert sorted(order) == list(range(1000))
    assert abs((target[order[:length]] > 0).sum() - length * events / 1000) < 4


@given(st.integers(0, 10_000))
def test_whole_patients_are_held_back(seed):
    random = np.random.default_rng(seed)
    patients = np.repeat(7 * np.arange(40), random.integers(1, 6, 40))
    held = hold_back(random.normal(size=len(patients)), patients, random)
    assert len(set(patients[held])) == 6
    assert not set(patients[held]) & set(patients[~held])


def test_a_lone_event_is_never_held_back():
    target = np.where(np.arange(30) == 4, 1.0, -1.0)
    for seed in range(40):
        assert not hold_back(target, np.arange(30), np.random.default_rng(seed))[4]
