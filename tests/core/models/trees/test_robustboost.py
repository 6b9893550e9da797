import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import norm

from tests.core.models.trees.rows import iris_two, noisy, tree_outputs
from wardlight.core.models.trees.robust_clock import centre_and_width
from wardlight.core.models.trees.robustboost import GOAL_TOO_EASY, RobustBoost


def standardised(model, margins, time):
    """Margins on the scale of the potential, from the published equations."""
    spread = model.margin_sigma**2 + 1
    first_width = math.sqrt(spread * math.e**2 - 1)
    rho = (model.margin_goal * math.e + first_width * norm.isf(model.error_goal)) / (2 * math.e - 2)
    centre = (model.margin_goal - 2 * rho) * math.exp(1 - time) + 2 * rho
    return (margins - centre) / math.sqrt(spread * math.exp(2 - 2 * time) - 1)


def test_the_default_potential():
    potential = RobustBoost().potential(0.1)
    assert centre_and_width(potential, 0.0)[1] == pytest.approx(2.5422326, abs=1e-7)
    assert potential.drift == pytest.approx(0.9480407, abs=1e-7)


def test_a_goal_that_one_stump_meets_ends_training_and_says_so():
    diagnostics = RobustBoost(100, 1).fit(*iris_two()).diagnostics_
    assert (diagnostics.facts["Trees kept"], diagnostics.stopped) == (1, GOAL_TOO_EASY)


def test_the_reference_steps():
    rounds = list(RobustBoost(100, 1, 0.05).rounds(*iris_two()))
    spans = np.diff([0] + [each.measures["Clock"] for each in rounds])
    assert len(rounds) == 3
    assert_allclose([each.says[-1] for each in rounds[:2]], [1.358744, 0.909664], atol=1e-6)
    assert_allclose(spans[:2], [0.698772, 0.243501], atol=1e-6)
    assert rounds[1].says[0] == pytest.approx(1.358744 * math.exp(-0.243501), abs=1e-5)


@given(
    seed=st.integers(0, 10_000),
    goal=st.sampled_from([0.001, 0.05, 0.1, 0.2]),
    margin=st.sampled_from([0.0, 0.5, 2.0]),
    sigma=st.sampled_from([0.01, 0.1, 1.0]),
)
def test_each_round_keeps_the_mean_potential_and_uses_up_its_tree(seed, goal, margin, sigma):
    X, y = noisy(seed)
    model = RobustBoost(30, 2, goal, margin, sigma)
    rounds = list(model.rounds(X, y))
    votes = y * tree_outputs(rounds[-1], X)
    for count, each in enumerate(rounds, 1):
        margins, time = each.says @ votes[:count], each.measures["Clock"]
        z = standardised(model, margins, time)
        if time < 1:
            assert norm.sf(z).mean() == pytest.approx(goal, abs=1e-8)
            assert norm.pdf(z) @ votes[count - 1] / norm.pdf(z).sum() == pytest.approx(0, abs=1e-5)
        else:
            assert norm.sf(z).mean() <= goal + 1e-10
            assert (margins <= margin).mean() <= 2 * goal
        if count < len(rounds):
            assert_allclose(rounds[count].weights, norm.pdf(z) / norm.pdf(z).sum(), atol=1e-9)


def test_pooling_the_margins_of_many_rows_keeps_the_potential():
    X, y = noisy(rows=8000)
    model = RobustBoost(30, 3, 0.1)
    *_, last = model.rounds(X, y)
    z = standardised(model, y * last.predictor().decision_function(X), last.measures["Clock"])
    assert len(last.trees) == 30
    assert norm.sf(z).mean() == pytest.approx(0.1, abs=1e-5)
