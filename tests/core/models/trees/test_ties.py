"""Votes that tie are equal to the last bit, so rounding error neither decides nor ranks."""

from dataclasses import replace

import numpy as np
import pytest

from core.models.trees.bag import Bag
from core.models.trees.lpboost import LPBoost
from core.models.trees.totalboost import TotalBoost
from tests.core.models.trees.rows import noisy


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
    assert smallest_gap(replace(predictor, decimals=None).score(X)) < 1e-12
    assert smallest_gap(predictor.score(X)) > 1e-12


def test_an_impossible_rounding_is_refused():
    predictor = Bag(2).fit(*noisy()).predictor_
    with pytest.raises(ValueError, match="places"):
        replace(predictor, decimals=-3).check(6)
