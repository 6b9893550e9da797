"""Votes that tie are equal to the last bit, so rounding error neither decides nor ranks."""

from dataclasses import replace

import numpy as np
import pytest

from tests.core.models.trees.rows import noisy
from tests.samples import sample_of
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.models.trees.bag import Bag
from wardlight.core.models.trees.lpboost import LPBoost
from wardlight.core.models.trees.totalboost import TotalBoost
from wardlight.core.recipe import Recipe


def smallest_gap(scores):
    return np.diff(np.unique(np.append(scores, 0))).min(initial=1)


@pytest.mark.parametrize(
    ("model", "coarsen"),
    [(LPBoost(30, 1), np.sign), (TotalBoost(30, 1), np.sign), (Bag(30), np.copy)],
)
def test_scores_differ_from_each_other_and_from_zero_or_are_the_same(model, coarsen):
    X, target = noisy(noise=3)
    X = coarsen(X)
    predictor = model.fit(X, target).predictor_
    assert smallest_gap(replace(predictor, decimals=None).decision_function(X)) < 1e-12
    assert smallest_gap(predictor.decision_function(X)) > 1e-12


def test_an_impossible_rounding_is_refused():
    predictor = Bag(2).fit(*noisy()).predictor_
    with pytest.raises(ValueError, match="places"):
        replace(predictor, decimals=-3).check(6)


def test_so_many_trees_in_a_hundred_reach_a_threshold_of_so_many_percent():
    X, target = noisy(noise=3)
    recipe = Recipe.of("ensemble", "binary", {"method": "bag", "trees": 100, "min_leaf": 1})
    model = fit(recipe, TrainingSet(sample_of(X, target > 0))).model
    risks = model.predict(noisy(1, rows=500)[0])
    assert set(risks) <= {0.001, 0.999, *(votes / 100 for votes in range(101))}
