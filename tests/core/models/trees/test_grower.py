import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests.core.models.trees.rows import noisy
from wardlight.core.models.trees.binning import BINS, EXACT_ROWS, bin_columns
from wardlight.core.models.trees.grower import Grower
from wardlight.core.models.trees.growth import FEATURE, LEFT, THRESHOLD, VALUE
from wardlight.core.models.trees.predictor import TreePredictor

seeds = st.integers(0, 10_000)
both_searches = pytest.mark.parametrize("two_class", [False, True])


def cuts(tree):
    return [(int(node[FEATURE]), node[THRESHOLD]) for node in tree.nodes if node[LEFT]]


def layered_fit(X, weights, target, splits):
    """Layer-by-layer growth, with scikit-learn finding each node's cut."""
    output, layer = np.empty(len(X)), [np.arange(len(X))]
    while layer:
        found = []
        for rows in layer:
            output[rows] = np.average(target[rows], weights=weights[rows])
            stump = DecisionTreeRegressor(max_depth=1).fit(X[rows], target[rows], weights[rows])
            if stump.tree_.node_count > 1:
                errors = stump.tree_.impurity * stump.tree_.weighted_n_node_samples
                found.append((errors[0] - errors[1:].sum(), rows, stump.apply(X[rows])))
        found = sorted(found, key=lambda split: -split[0])[:splits]
        splits -= len(found)
        layer = [rows[leaves == side] for _, rows, leaves in found for side in (1, 2)]
    return output


@both_searches
@given(seed=seeds, splits=st.integers(1, 9))
def test_growth_is_layer_by_layer(two_class, seed, splits):
    X, target = noisy(seed)
    weights = np.random.default_rng(seed).exponential(size=len(X))
    tree = Grower(X, splits, two_class=two_class).grow(weights, target)
    assert_allclose(tree.output, layered_fit(X, weights, target, splits), atol=1e-12)


@both_searches
def test_the_first_cut_is_weighted_ginis(two_class):
    X, y = load_iris(return_X_y=True)
    X, target = X[:, :2].copy(), np.where(y == 0, 1.0, -1.0)
    weights = np.random.default_rng(0).random(len(X))
    theirs = DecisionTreeClassifier(max_depth=1).fit(X, target, weights)
    tree = Grower(X, 1, two_class=two_class).grow(weights, target)
    assert cuts(tree) == [(theirs.tree_.feature[0], pytest.approx(theirs.tree_.threshold[0]))]
    assert_allclose((tree.output + 1) / 2, theirs.predict_proba(X)[:, 1])


@given(seed=seeds, min_leaf=st.integers(3, 20))
def test_a_full_regression_tree_is_scikit_learns(seed, min_leaf):
    X, _ = noisy(seed, rows=300)
    target = X[:, 0] * X[:, 1] + np.random.default_rng(seed).normal(size=len(X))
    theirs = DecisionTreeRegressor(min_samples_leaf=min_leaf).fit(X, target)
    tree = Grower(X, None, min_leaf=min_leaf).grow(np.ones(len(X)), target)
    assert_allclose(tree.output, theirs.predict(X), atol=1e-10)


@given(seed=seeds, rows=st.sampled_from([5, 60, 512, 513, 3000]), splits=st.integers(1, 64))
def test_both_searches_grow_the_same_tree_and_the_predictor_agrees(seed, rows, splits):
    X, target = noisy(seed, rows, columns=11)
    random = np.random.default_rng(seed)
    weights = np.exp(8 * random.normal(size=rows)) * (random.random(rows) < 0.8)
    weights[0] = 1
    by_table, by_column = (
        Grower(X, splits, two_class=choice).grow(weights, target) for choice in (True, False)
    )
    assert_array_equal(by_table.nodes, by_column.nodes)
    assert_array_equal(
        TreePredictor.of([by_table.nodes], np.ones(1)).decision_function(X), by_table.output
    )


@both_searches
def test_rows_of_no_weight_do_not_move_a_cut(two_class):
    X = np.array([[0.0], [1], [2], [9], [10]])
    grower = Grower(X, 3, two_class=two_class)
    tree = grower.grow(np.array([1.0, 1, 0, 0, 1]), np.array([-1.0, -1, 1, -1, 1]))
    assert cuts(tree) == [(0, 5.5)]
    assert_array_equal(tree.output, [-1, -1, -1, 1, 1])


@both_searches
def test_ties_go_to_the_first_feature_and_the_lowest_cut(two_class):
    column = np.arange(4.0)
    grower = Grower(np.column_stack([-column, column]), 1, two_class=two_class)
    assert cuts(grower.grow(np.full(4, 0.1), np.array([1.0, -1, -1, 1]))) == [(0, -2.5)]


@pytest.mark.parametrize("pair", [(1.0, np.nextafter(1.0, 2)), (1.6e308, 1.7e308), (0.0, 5e-324)])
def test_a_cut_parts_neighbouring_and_huge_numbers(pair):
    X, target = np.array(pair)[:, None], np.array([-1.0, 1])
    tree = Grower(X, 1).grow(np.ones(2), target)
    assert_array_equal(TreePredictor.of([tree.nodes], np.ones(1)).decision_function(X), target)


def test_draws_count_as_repeated_rows():
    X, target = noisy()
    counts = np.random.default_rng(0).integers(0, 4, len(X))
    repeated = np.repeat(np.arange(len(X)), counts)
    drawn = Grower(X, None, min_leaf=6).grow(1.0 * counts, target, draws=True)
    copied = Grower(X[repeated], None, min_leaf=6).grow(np.ones(len(repeated)), target[repeated])
    assert_array_equal(drawn.nodes, copied.nodes)


def test_l2_chooses_the_cut_with_the_best_penalised_gain():
    X, target = noisy(rows=40)
    weights, l2 = np.random.default_rng(1).random(40), 3.0

    def worth(rows):
        return (weights * target)[rows].sum() ** 2 / (weights[rows].sum() + l2)

    sides = [column <= cut for column in X.T for cut in np.unique(column)[:-1]]
    left = max(sides, key=lambda side: worth(side) + worth(~side))
    tree = Grower(X, 1, l2=l2).grow(weights, target)
    expected = [
        (weights * target)[rows].sum() / (weights[rows].sum() + l2) for rows in (left, ~left)
    ]
    assert_allclose(tree.nodes[1:, VALUE], expected)


def test_every_feature_has_the_same_chance_at_a_node():
    X, target = noisy()
    grower = Grower(X, 1, features_per_node=1)
    random = np.random.default_rng(0)
    roots = [cuts(grower.grow(np.ones(len(X)), target, random=random))[0][0] for _ in range(1200)]
    assert_allclose(np.bincount(roots), 200, atol=50)


@given(seed=seeds, rows=st.sampled_from([1, 17, 33, EXACT_ROWS, EXACT_ROWS + 1, 5000]))
def test_bins_hold_their_values_and_are_exact_where_they_can_be(seed, rows):
    X, _ = noisy(seed, rows)
    X[: rows // 2, 3] = 0
    bins = bin_columns(X)
    for column, codes, count, lowest, highest in zip(X.T, *bins, strict=True):
        assert ((lowest[codes] <= column) & (column <= highest[codes])).all()
        assert (highest[: count - 1] < lowest[1:count]).all()
        distinct = len(np.unique(column))
        if rows <= EXACT_ROWS or distinct <= BINS:
            assert count == distinct
        else:
            assert BINS / 2 < count <= BINS
    assert np.ptp(np.bincount(bins.codes[0])) <= 1
