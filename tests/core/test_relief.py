import subprocess
import sys
import tracemalloc
from threading import Event

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris

from wardlight.core.errors import WardlightError
from wardlight.core.relief import relief_weights, row_vote, sampling, sampling_note
from wardlight.core.work import Cancelled, cancellable

IRIS, SPECIES = load_iris(return_X_y=True)
KINDS = ["binary", "continuous"]


def numeric_weights(X, y, kind="binary", **options):
    return relief_weights(X, y, np.zeros(X.shape[1], bool), kind, **options)


def by_definition(X, y, categorical, kind, k, patients):
    """The published formulas, one row at a time."""
    span = np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 1)
    total, a, b, c, m = np.zeros(X.shape[1]), 0, 0, 0, 0
    for i in range(len(X)):
        gaps = np.where(categorical, X[i] != X, abs(X - X[i]) / span)
        distance = gaps[:, categorical].sum(axis=1) + gaps[:, ~categorical].sum(axis=1)
        order = np.argsort(distance, kind="stable")
        order = order[patients[order] != patients[i]]
        if kind == "continuous":
            near = order[:k]
            v = np.exp(-((np.arange(1, len(near) + 1) / 50) ** 2))
            v /= v.sum()
            differs = v * abs(y[near] - y[i]) / np.ptp(y)
            a, b, c, m = a + differs.sum(), b + v @ gaps[near], c + differs @ gaps[near], m + 1
            continue
        for label in np.unique(y):
            near = order[y[order] == label][:k]
            if len(near):
                share = -1 if label == y[i] else np.mean(y == label) / np.mean(y != y[i])
                total += share * gaps[near].mean(axis=0)
    return c / a - (b - c) / (m - a) if kind == "continuous" else total / len(X)


def xor(rows, features=8, seed=0):
    X = np.random.default_rng(seed).random((rows, features))
    return X, ((X[:, 0] > 0.5) ^ (X[:, 1] > 0.5)).astype(float)


def test_iris_matches_matlab():
    assert_allclose(numeric_weights(IRIS, SPECIES), [0.1399, 0.1226, 0.3590, 0.3754], atol=2e-4)


def test_two_species_of_iris_match_skrebate():
    expected = [0.045167, 0.018000, 0.141821, 0.232333]
    assert_allclose(numeric_weights(IRIS[50:], SPECIES[50:]), expected, atol=1e-6)


def test_ionosphere_has_matlabs_top_five(cohorts):
    frame = pd.read_csv(cohorts / "ionosphere.data", header=None)
    weights = numeric_weights(frame.iloc[:, :34].to_numpy(), (frame[34] == "g").to_numpy(float))
    assert list(np.argsort(-weights)[:5] + 1) == [24, 3, 8, 5, 14]
    assert weights[1] == 0  # the constant column


@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(12, 100),
    features=st.integers(1, 13),
    k=st.sampled_from([1, 3, 10, 200]),
    kind=st.sampled_from(KINDS),
    coded_share=st.sampled_from([0, 0.4, 1]),
    rows_each=st.sampled_from([1, 3]),
)
def test_mixed_tables_follow_the_definition(seed, rows, features, k, kind, coded_share, rows_each):
    random = np.random.default_rng(seed)
    categorical = random.random(features) < coded_share
    codes = random.integers(0, random.integers(2, 6, features), (rows, features))
    X = np.where(categorical, codes, random.lognormal(size=(rows, features)))
    y = random.normal(size=rows) if kind == "continuous" else random.integers(0, 3, rows) * 1.0
    patients = random.permutation(rows) // rows_each
    assert_allclose(
        relief_weights(X, y, categorical, kind, k, patients=patients),
        by_definition(X, y, categorical, kind, k, patients),
        atol=1e-12,
    )


@pytest.mark.parametrize("kind", KINDS)
def test_a_search_in_several_steps_follows_the_definition(kind, monkeypatch):
    monkeypatch.setattr("wardlight.core.relief.space.COMPARISONS_PER_STEP", 1)
    X, y = xor(150, 300)
    expected = by_definition(X, y, np.zeros(300, bool), kind, 10, np.arange(150))
    assert_allclose(numeric_weights(X, y, kind), expected, atol=1e-12)


def test_neighbours_closer_than_fixed_point_can_see_are_still_told_apart():
    X = np.array([[0.0], [0.5 + 2e-12], [0.5], [0.5 + 1e-12], [1.0]])
    vote = row_vote(X, np.array([0, 1, 1, 1, 0]), np.zeros(1, bool), 0, neighbours=2)
    assert list(vote.misses) == [2, 3]


@given(seed=st.integers(0, 10**6), kind=st.sampled_from(KINDS))
def test_invariants(seed, kind):
    X, y = xor(60, 5, seed)
    X[:, 4] = X[:, 3]
    random = np.random.default_rng(seed + 1)
    weights, order = numeric_weights(X, y, kind), random.permutation(60)
    rescaled = X * random.choice([-1e6, 1e-6, 3], 5) + 0.01
    assert abs(weights).max() <= 1
    assert weights[3] == pytest.approx(weights[4], abs=1e-15)
    assert_allclose(numeric_weights(rescaled[order], y[order], kind), weights, atol=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_the_inputs_of_xor_rank_first(kind):
    assert set(np.argsort(-numeric_weights(*xor(300), kind))[:2]) == {0, 1}


def test_a_patients_own_rows_do_not_make_noise_look_useful():
    random = np.random.default_rng(0)
    patients = np.repeat(np.arange(60), 12)
    X, y = random.random((60, 6))[patients], (np.arange(60) % 2.0)[patients]
    assert numeric_weights(X, y).mean() > 0.1
    assert abs(numeric_weights(X, y, patients=patients).mean()) < 0.03


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_to_learn_gives_zeros(kind):
    X, y = xor(20)
    assert not numeric_weights(X, np.ones(20), kind).any()
    assert not numeric_weights(X, y, kind, patients=np.zeros(20, int)).any()


def test_the_rows_votes_add_up_to_the_weights():
    X, y = xor(40)
    votes = [row_vote(X, y, np.zeros(8, bool), row, 5) for row in range(40)]
    weights = numeric_weights(X, y, neighbours=5)
    assert_allclose(np.mean([vote.contribution for vote in votes], axis=0), weights, atol=1e-14)
    order = np.argsort((abs(X - X[7]) / np.ptp(X, axis=0)).sum(axis=1))[1:]
    assert_array_equal(votes[7].hits, order[y[order] == y[7]][:5])
    assert_array_equal(votes[7].misses, order[y[order] != y[7]][:5])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("budget", "among"), [(100e6, "all the rows"), (1e6, "a random 2,000")])
def test_sampling_is_announced_seeded_and_close(kind, budget, among, monkeypatch):
    X, y = xor(4_000)
    assert sampling_note(*X.shape) == ""
    exact = numeric_weights(X, y, kind)
    monkeypatch.setattr(sampling, "COMPARISONS", int(budget))
    sampled = numeric_weights(X, y, kind)
    assert among in sampling_note(*X.shape)
    assert (sampled != exact).all()
    assert np.corrcoef(sampled, exact)[0, 1] > 0.98
    assert_array_equal(numeric_weights(X, y, kind), sampled)
    assert (numeric_weights(X, y, kind, seed=1) != sampled).any()
    assert_array_equal(numeric_weights(X, y, kind, exact=True), exact)


def test_a_sample_of_a_million_rows_keeps_a_rare_outcome():
    classes = (np.arange(1_000_000) < 20).astype(np.int64)
    visited, searched = sampling.draw_rows(classes, 52, seed=0)
    assert classes[searched].sum() == 20
    assert np.isin(visited, searched).all()
    assert len(visited) * len(searched) * 52 <= sampling.COMPARISONS


def test_memory_is_linear_in_the_rows():
    def peak(rows):
        X, y = xor(rows)
        tracemalloc.start()
        numeric_weights(X, y, exact=True)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    numeric_weights(*xor(20))
    assert peak(6_000) < 12 * peak(600)


def test_it_can_be_cancelled():
    cancel = Event()
    cancel.set()
    with cancellable(cancel), pytest.raises(Cancelled):
        numeric_weights(*xor(50))


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_gaps_are_refused(bad):
    X, y = xor(20)
    X[5, 3] = bad
    with pytest.raises(WardlightError, match="finite"):
        numeric_weights(X, y)


def test_too_few_rows_or_neighbours_are_refused():
    with pytest.raises(WardlightError, match="two rows"):
        numeric_weights(*xor(1))
    with pytest.raises(WardlightError, match="one neighbour"):
        numeric_weights(*xor(9), neighbours=0)


def test_importing_does_not_load_numba():
    code = "import sys, wardlight.core.relief; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
