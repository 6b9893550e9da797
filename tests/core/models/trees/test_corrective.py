"""LPBoost and TotalBoost."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linprog, minimize
from scipy.special import rel_entr

from tests.core.models.trees.rows import curve, iris_two, noisy, tree_outputs
from wardlight.core.models.trees.corrective import CONVERGED, MOST_ROWS
from wardlight.core.models.trees.lpboost import LPBoost
from wardlight.core.models.trees.rounds import PERFECT
from wardlight.core.models.trees.totalboost import TotalBoost

seeds = st.integers(0, 10_000)
slacks = st.sampled_from([0.0, 0.1, 0.4])
both = pytest.mark.parametrize("method", [LPBoost, TotalBoost])
EDGE = "Edge of each tree"


def best_margin(margins, slack):
    """The primal program, which the product never forms: max ρ − Σξ/(slack·n)."""
    trees, rows = margins.shape
    cost = np.concatenate([np.zeros(trees), np.full(rows, 1 / max(1, slack * rows)), [-1]])
    return -linprog(
        cost,
        A_ub=np.hstack([-margins.T, -np.eye(rows), np.ones((rows, 1))]),
        b_ub=np.zeros(rows),
        A_eq=[[1] * trees + [0] * (rows + 1)],
        b_eq=[1],
        bounds=[(0, None)] * (trees + rows) + [(None, None)],
    ).fun


def test_lpboosts_edges_are_matlabs():
    assert_allclose(curve(LPBoost(4, 1).fit(*iris_two()), EDGE), [0.779388084, 1, 1, 1], atol=1e-8)


def test_lpboost_on_a_constant_feature_is_matlabs():
    rounds = list(LPBoost().rounds(np.ones((100, 1)), np.repeat([1.0, -1], [60, 40])))
    assert_allclose([each.measures[EDGE] for each in rounds], [0.04, 1])
    assert_allclose(rounds[-1].says, [5 / 6, 1 / 6])


def test_exact_totalboosts_edges():
    model = TotalBoost(100, 1, 0.3).fit(*iris_two())
    assert_allclose(curve(model, EDGE), [0.779388, 0.681598, 0.386871, 0.208156], atol=1e-6)
    assert model.diagnostics_.stopped == CONVERGED


@both
@settings(max_examples=10)
@given(seed=seeds, slack=slacks)
def test_says_reach_the_best_margin_which_never_falls(method, seed, slack):
    X, y = noisy(seed, rows=60)
    rounds = list(method(12, 2, slack=slack).rounds(X, y))
    margins = y * tree_outputs(rounds[-1], X)
    diagnostics = max(1, round(slack * len(y)))
    reached = [np.sort(each.margins(X, y))[:diagnostics].mean() for each in rounds]
    best = [best_margin(margins[:count], slack) for count in range(1, len(rounds) + 1)]
    assert_allclose(reached, best, atol=1e-6)
    assert (np.diff(reached) > -1e-6).all()
    assert all(each.says.min() >= 0 and each.says.sum() == pytest.approx(1) for each in rounds)


@settings(max_examples=10)
@given(seed=seeds, slack=slacks)
def test_lpboost_has_no_duality_gap_and_only_the_best_trees_have_a_say(seed, slack):
    X, y = noisy(seed, rows=300)
    *_, before, last = LPBoost(25, 2, 0.001, slack).rounds(X, y)
    margins = y * tree_outputs(before, X)
    edges = margins @ last.weights
    assert edges.max() == pytest.approx(best_margin(margins, slack), abs=1e-6)
    assert_allclose(edges[before.says > 1e-9], edges.max(), atol=1e-6)


@given(seed=seeds, slack=slacks, precision=st.sampled_from([0.001, 0.01, 0.1]))
def test_totalboost_holds_every_earlier_tree_below_the_least_edge(seed, slack, precision):
    X, y = noisy(seed)
    rounds = list(TotalBoost(40, 2, precision, slack).rounds(X, y))
    margins = y * tree_outputs(rounds[-1], X)
    least = np.minimum.accumulate([each.measures[EDGE] for each in rounds])
    for count, each in enumerate(rounds[1:], 1):
        assert (margins[:count] @ each.weights).max() <= least[count - 1] - precision + 1e-7
        assert each.weights.max() * slack * len(y) <= 1 + 1e-9


@settings(max_examples=10)
@given(seed=seeds, slack=slacks)
def test_totalboost_finds_weights_exactly_while_the_margin_is_short_of_the_goal(seed, slack):
    margins = np.random.default_rng(seed).uniform(-1, 1, (6, 40))
    start, best = np.full(40, 1 / 40), best_margin(margins, slack)
    for goal in (best - 0.01, best + 0.01):
        corrector = TotalBoost().corrector(start, start / np.maximum(slack, start))
        weights = [corrector.add(row, goal) for row in margins][-1]
        assert (weights is None) == (goal < best)


@pytest.mark.parametrize("slack", [0.0, 0.5])
def test_totalboosts_weights_are_the_entropy_projection(slack):
    X, y = noisy(rows=40, noise=2)
    *earlier, last = TotalBoost(5, 1, 0.05, slack).rounds(X, y)
    margins = y * tree_outputs(earlier[-1], X)
    goal = min(each.measures[EDGE] for each in earlier) - 0.05
    start = np.full(40, 1 / 40)
    direct = minimize(
        lambda z: rel_entr(z, start).sum(),
        start,
        bounds=[(1e-12, 1 / max(1, 40 * slack))] * 40,
        constraints=[
            {"type": "eq", "fun": lambda z: z.sum() - 1},
            {"type": "ineq", "fun": lambda z: goal - margins @ z},
        ],
        options={"ftol": 1e-14, "maxiter": 500},
    )
    assert len(earlier) > 1
    assert_allclose(last.weights, direct.x, atol=1e-5)


@both
def test_a_perfect_first_tree_is_kept(method):
    X = np.arange(20.0)[:, None]
    model = method().fit(X, X[:, 0] > 9)
    assert (model.diagnostics_.facts["Trees kept"], model.diagnostics_.stopped) == (1, PERFECT)


@pytest.mark.parametrize(("balance", "share"), [("patients", 0.05), ("outcomes", 0.5)])
def test_a_large_cohort_is_sampled_keeping_rare_events_and_their_weight(balance, share):
    X, y = noisy(rows=6000, event_share=0.05)
    model = LPBoost(2, 2, balance=balance)
    weights = next(model.rounds(X, y)).weights
    assert np.count_nonzero(weights) == MOST_ROWS
    assert weights[y > 0].min() > 0
    assert weights[y > 0].sum() == pytest.approx(share)
    assert "2,000 of the 6,000" in model.fit(X, y).diagnostics_.notes[0]
