import sys
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from tests.core.models.trees.rows import noisy, tree_outputs
from wardlight.core.models.trees.bag import Bag
from wardlight.core.models.trees.predictor import TreePredictor

TWO_STUMPS = TreePredictor(
    starts=np.array([0, 3, 6]),
    feature=np.array([0, 0, 0, 1, 0, 0]),
    threshold=np.array([1.0, 0, 0, 5, 0, 0]),
    left=np.array([1, 0, 0, 1, 0, 0]),
    value=np.array([0.0, 1, 2, 0, 10, 20]),
    offset=100.0,
)


def test_a_value_on_the_threshold_goes_left():
    TWO_STUMPS.check(2)
    assert_array_equal(TWO_STUMPS.decision_function(np.array([[1.0, 6], [2, 5]])), [121, 112])


@pytest.mark.parametrize("splits", [1, 20, None])
def test_small_and_deep_trees_score_as_a_plain_walk_does(splits):
    *_, last = Bag(5, splits).rounds(*noisy(rows=900, noise=3))
    X, _ = noisy(1, rows=300)
    assert splits or min(map(len, last.trees)) > 128
    assert_allclose(
        last.predictor().decision_function(X), tree_outputs(last, X).mean(axis=0), atol=1e-14
    )


@pytest.mark.parametrize("splits", [3, 64, None])
def test_a_few_rows_score_to_the_last_bit_alike_before_numba_has_loaded(splits, monkeypatch):
    *_, last = Bag(25, splits).rounds(*noisy(rows=900, noise=3))
    X, trees = noisy(1, rows=30)[0], last.predictor()
    compiled = trees.decision_function(X)
    monkeypatch.delitem(sys.modules, "numba")
    monkeypatch.setattr("wardlight.core.models.trees.summing.sum_trees", None)
    assert_array_equal(trees.decision_function(X), compiled)
    assert trees.decision_function(X[:0]).shape == (0,)


def test_no_rows_and_many_rows():
    X = np.array([[1.0, 6], [2, 5], [0, 0]])
    assert TWO_STUMPS.decision_function(X[:0]).shape == (0,)
    many = TWO_STUMPS.decision_function(np.tile(X, (700_000, 1)))
    assert_array_equal(many, np.tile([121, 112, 111], 700_000))


def test_too_few_columns_are_refused():
    with pytest.raises(ValueError, match="2 columns"):
        TWO_STUMPS.decision_function(np.zeros((3, 1)))


@pytest.mark.parametrize(
    ("name", "damaged"),
    [
        ("starts", [0]),
        ("starts", [1, 3, 6]),
        ("starts", [0, 3, 7]),
        ("starts", [0, 3, 3, 6]),
        ("starts", [0, 2**63 - 1, -2, 6]),
        ("starts", [0.0, 3, 6]),
        ("feature", [2, 0, 0, 1, 0, 0]),
        ("feature", [-1, 0, 0, 1, 0, 0]),
        ("feature", [[0, 0, 0, 1, 0, 0]]),
        ("left", [2, 0, 0, 1, 0, 0]),
        ("left", [1, 1, 0, 1, 0, 0]),
        ("left", [-1, 0, 0, 1, 0, 0]),
        ("left", [2**63 - 1, 0, 0, 1, 0, 0]),
        ("left", [1, 0, 0]),
        ("threshold", [np.nan, 0, 0, 5, 0, 0]),
        ("value", [0, 1e308, 0, 0, 1e308, 0]),
        ("offset", np.inf),
    ],
)
def test_check_refuses_damaged_arrays(name, damaged):
    with pytest.raises(ValueError, match=r"[Tt]ree"):
        replace(TWO_STUMPS, **{name: np.array(damaged)}).check(2)


@given(st.lists(st.sampled_from([0, 0, 0, 0, 1, 2, 3, 4, 5]), min_size=6, max_size=6))
def test_whatever_passes_check_ends_at_a_leaf(left):
    one_tree = replace(
        TWO_STUMPS, starts=np.array([0, 6]), left=np.array(left), value=np.arange(6.0)
    )
    with suppress(ValueError):
        one_tree.check(2)
        reached = one_tree.decision_function(np.array([[-9.0, -9], [-9, 9], [9, -9], [9, 9]])) - 100
        assert not one_tree.left[reached.astype(int)].any()
