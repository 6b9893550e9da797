"""AdaBoostM1, GentleBoost and RUSBoost. Reference values are MATLAB's, on two of the irises."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score

from tests.core.models.trees.rows import curve, iris_two, noisy, tree_outputs
from wardlight.core.models.trees.adaboost import AdaBoostM1
from wardlight.core.models.trees.gentleboost import GentleBoost
from wardlight.core.models.trees.rounds import PERFECT
from wardlight.core.models.trees.rusboost import RUSBoost, draw

seeds = st.integers(0, 10_000)
SQUARED_ERROR = "Weighted squared error of each tree"


@pytest.mark.parametrize(
    ("rate", "says"),
    [
        (1.0, [1.375767657, 0.993534111, 0.883434373, 0.554364192, 0.268194447]),
        (0.5, [0.687883828, 0.595450620, 0.406803001, 0.320537561]),
    ],
)
def test_adaboosts_says_are_matlabs(rate, says):
    *_, last = AdaBoostM1(len(says), 1, rate).rounds(*iris_two())
    assert_allclose(last.says, says, atol=1e-8)


def test_adaboosts_scores_and_loss_are_matlabs():
    X, y = iris_two()
    model = AdaBoostM1(5, 1).fit(X, y)
    expected = [1.772037139, -0.979498174, -2.966566396]
    assert_allclose(model.decision_function(X[[0, 20, 50]]), expected, atol=1e-8)
    assert curve(model, "Exponential loss")[-1] == pytest.approx(0.182079167, abs=1e-8)


def test_adaboosts_says_are_half_of_scikit_learns():
    X, y = noisy()
    *_, last = AdaBoostM1(25, 1).rounds(X, y)
    assert_allclose(2 * last.says, AdaBoostClassifier(n_estimators=25).fit(X, y).estimator_weights_)


@given(seeds)
def test_adaboosts_loss_bounds_its_error_and_each_tree_ends_at_chance(seed):
    X, y = noisy(seed)
    rounds = list(AdaBoostM1(12, 2).rounds(X, y))
    wrong = tree_outputs(rounds[-1], X) != y
    weights = np.array([each.weights for each in rounds])
    errors = (weights * wrong).sum(axis=1)
    margins = y * rounds[-1].predictor().decision_function(X)
    assert np.exp(-margins).mean() == pytest.approx(np.prod(2 * np.sqrt(errors * (1 - errors))))
    assert (margins <= 0).mean() <= np.exp(-margins).mean()
    assert_allclose((weights[1:] * wrong[:-1]).sum(axis=1), 0.5)


def test_adaboosts_error_on_ionosphere_is_in_the_published_band(cohorts):
    table = pd.read_csv(cohorts / "ionosphere.data", header=None)
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    accuracy = cross_val_score(AdaBoostM1(100, 5), table.iloc[:, :-1], table[34], cv=folds)
    assert 0.04 <= 1 - accuracy.mean() <= 0.10


@pytest.mark.parametrize("method", [AdaBoostM1, RUSBoost])
def test_a_perfect_first_tree_is_kept_and_ends_training(method):
    X = np.arange(20.0)[:, None]
    model = method().fit(X, X[:, 0] > 9)
    assert (model.diagnostics_.facts["Trees kept"], model.diagnostics_.stopped) == (1, PERFECT)
    assert model.score(X, X[:, 0] > 9) == 1


def test_gentleboosts_stumps_are_matlabs():
    X, y = iris_two()
    model = GentleBoost(3, 1).fit(X, y)
    assert_allclose(curve(model, SQUARED_ERROR), [0.220611916, 0.327133482, 0.606925714], atol=1e-8)
    expected = [2.112004328, -0.903893073, -2.537346886]
    assert_allclose(model.decision_function(X[[0, 20, 50]]), expected, atol=1e-8)


def test_gentleboosts_larger_trees_are_matlabs():
    errors = curve(GentleBoost(4, 10).fit(*iris_two()), SQUARED_ERROR)
    assert_allclose(errors, [0.08, 0.157657739, 0.188119628, 0.290921727], atol=1e-8)


@given(seed=seeds, rate=st.floats(0.01, 1))
def test_gentleboosts_steps_are_bounded_and_its_loss_never_rises(seed, rate):
    X, y = noisy(seed)
    *_, last = GentleBoost(15, 3, rate).rounds(X, y)
    steps = tree_outputs(last, X)
    losses = np.exp(-y * rate * steps.cumsum(axis=0)).mean(axis=1)
    assert np.abs(steps).max() <= 1
    assert (np.diff(losses) <= 1e-12).all()
    assert last.measures["Exponential loss"] == pytest.approx(losses[-1])


def test_rusboosts_pseudo_losses_are_matlabs():
    model = RUSBoost(4, 1, ratio=(1.0, 1.25)).fit(*iris_two(rows=90))
    expected = [0.122427984, 0.303342803, 0.440725114, 0.483823466]
    assert_allclose(curve(model, "Pseudo-loss of each tree"), expected, atol=1e-8)


@pytest.mark.parametrize(("ratio", "root"), [(1.0, 0.0), (2.0, 0.0), ((1.25, 1.0), -3 / 23)])
def test_rusboosts_samples_have_exact_sizes_and_halves_round_up(ratio, root):
    X, y = noisy(rows=100, event_share=0.1)
    *_, last = RUSBoost(5, 1, 0.1, ratio).rounds(X, y)
    assert_allclose([nodes[0, -1] for nodes in last.trees], root)


def test_rusboost_draws_by_weight_without_replacement():
    random, weights = np.random.default_rng(0), np.array([0.6, 0.3, 0.1, 0.0])
    counts = np.zeros((4000, 4))
    for sample in counts:
        draw(sample, weights, np.arange(4), 2, random)
    assert_array_equal(counts.sum(axis=1), 2)
    assert counts.max() == 1
    third_is_drawn = 0.1 + 0.6 * 0.1 / 0.4 + 0.3 * 0.1 / 0.7
    assert_allclose(counts.mean(axis=0)[2:], [third_is_drawn, 0], atol=0.02)
