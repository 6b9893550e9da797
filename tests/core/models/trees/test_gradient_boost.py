import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.utils.estimator_checks import check_estimator

from tests.core.models.trees.rows import noisy, tree_outputs
from wardlight.core.models.trees.gradient_boost import GradientBoost, GradientBoostRegressor

OURS = {"trees": 20, "splits": 1, "row_share": 1, "feature_share": 1, "min_leaf": 7, "l2": 2}
THEIRS = {"max_iter": 20, "max_depth": 1, "min_samples_leaf": 7, "l2_regularization": 2}


def test_log_odds_are_scikit_learns():
    X, y = noisy()
    ours = GradientBoost(learning_rate=0.2, **OURS).fit(X, y)
    theirs = HistGradientBoostingClassifier(learning_rate=0.2, **THEIRS).fit(X, y)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-5)


def test_predictions_are_scikit_learns():
    X, sign = noisy()
    y = 50 + 3 * sign + X[:, 4]
    ours = GradientBoostRegressor(learning_rate=0.2, **OURS).fit(X, y)
    theirs = HistGradientBoostingRegressor(learning_rate=0.2, **THEIRS).fit(X, y)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-5)


def test_each_tree_sees_its_share_of_rows_and_leaves_keep_their_minimum():
    X, y = noisy(rows=200)
    rounds = list(GradientBoost(10, row_share=0.5, min_leaf=12).rounds(X, y))
    for each, outputs in zip(rounds, tree_outputs(rounds[-1], X), strict=True):
        leaf_sizes = np.unique(outputs[each.weights > 0], return_counts=True)[1]
        assert leaf_sizes.sum() == 100
        assert leaf_sizes.min() >= 12


def test_a_large_cohorts_draws_are_bounded_and_stated():
    X, y = noisy(rows=80_000)
    drawn = [np.count_nonzero(each.weights) for each in GradientBoost(2).rounds(X, y)]
    assert drawn == [50_000, 50_000]
    assert "50,000 rows" in GradientBoost(2).fit(X, y).diagnostics_.notes[0]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("method", [GradientBoost, GradientBoostRegressor])
def test_passes_scikit_learns_checks(method):
    check_estimator(method(trees=40, learning_rate=0.2))
