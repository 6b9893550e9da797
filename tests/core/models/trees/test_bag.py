import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from tests.core.models.trees.rows import noisy, tree_outputs
from wardlight.core.models.trees.bag import Bag, BagRegressor


def test_a_row_is_out_of_bag_as_often_as_a_bootstrap_leaves_it():
    absent = [each.weights == 0 for each in Bag(400, 1).rounds(*noisy(rows=50))]
    assert np.mean(absent) == pytest.approx((1 - 1 / 50) ** 50, abs=0.01)


def test_out_of_bag_scores_average_only_the_trees_that_missed_the_row():
    X, y = noisy()
    model = Bag(4).fit(X, y)
    rounds = list(model.rounds(X, y))
    absent = np.array([each.weights == 0 for each in rounds])
    outputs = np.ma.array(tree_outputs(rounds[-1], X), mask=~absent)
    assert not absent.any(axis=0).all()
    assert_allclose(model.out_of_bag_score_, outputs.mean(axis=0).filled(y.mean()), atol=1e-12)


def test_risks_are_close_to_scikit_learns_forest():
    X, y = load_breast_cancer(return_X_y=True)
    ours = (Bag(400).fit(X[::2], y[::2]).decision_function(X[1::2]) + 1) / 2
    theirs = RandomForestClassifier(200, max_features=6, random_state=0).fit(X[::2], y[::2])
    assert ours.min() >= -1e-12
    assert ours.max() <= 1 + 1e-12
    assert np.abs(ours - theirs.predict_proba(X[1::2])[:, 1]).mean() < 0.015


@pytest.mark.parametrize("shift", [0, 1e9])
def test_regression_is_close_to_scikit_learns_forest(shift):
    X, y = load_diabetes(return_X_y=True)
    ours = BagRegressor(400).fit(X[::2], y[::2] + shift).predict(X[1::2]) - shift
    theirs = RandomForestRegressor(200, max_features=4, random_state=0).fit(X[::2], y[::2])
    assert np.abs(ours - theirs.predict(X[1::2])).mean() < 0.06 * y.std()


def test_a_large_cohorts_draws_are_bounded_and_stated():
    X, y = noisy(rows=120_000)
    assert all(np.count_nonzero(each.weights) <= 50_000 for each in Bag(2, 3).rounds(X, y))
    assert "50,000 rows" in Bag(2, 3).fit(X, y).diagnostics_.notes[0]
