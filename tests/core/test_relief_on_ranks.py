import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chi2, chisquare, rankdata
from sklearn.datasets import load_iris
from statsmodels.stats.dist_dependence_measures import distance_correlation

from benchmarks.binary_cohorts import load
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.training_set import TrainingSet, ranked
from wardlight.core.relief import Relief, rank_relief_weights, ranks, sampling

KINDS = ["binary", "continuous"]


def weigh(X, y, kind="binary", categorical=None, patients=None):
    categorical = np.zeros(X.shape[1], bool) if categorical is None else categorical
    patients = np.arange(len(y)) if patients is None else patients
    return Relief().weigh(X, y, categorical, kind, 0, patients)


def outcome_from(score, kind):
    return score if kind == "continuous" else (score > np.median(score)).astype(float)


def every_kind_of_column(random, rows):
    columns = [
        random.normal(size=rows),
        random.lognormal(0, 2, rows),
        random.poisson(0.7, rows),
        random.random(rows) < 0.5,
        random.random(rows) < 0.08,
        random.integers(0, 3, rows),
        random.integers(0, 12, rows),
    ]
    return np.column_stack(columns), np.arange(7) >= 3


def by_definition(X, y, categorical, kind, k, patients):
    """The manual's formulas, on whole matrices of pairs."""
    n = len(y)
    u = (rankdata(y) - rankdata(y).mean()) / rankdata(y).std()
    coded = categorical & [len(set(column)) > 2 for column in X.T]
    R = rankdata(X, axis=0) / n
    gaps = np.where(coded, R[:, None] != R, abs(R[:, None] - R))
    centred = gaps - gaps.mean(axis=0) - gaps.mean(axis=1)[:, None] + gaps.mean(axis=(0, 1))
    pairs = -np.outer(u, u) * (patients[:, None] != patients)
    overall = np.einsum("ij,ijf->f", pairs, centred) / n**2 / centred.std(axis=(0, 1))
    rows = min(n, n**2 / (np.bincount(patients, u) ** 2).sum())
    df = (gaps.mean(axis=(0, 1)) / centred.std(axis=(0, 1))) ** 2
    matched = chi2.isf(chi2.sf(df + rows * overall * np.sqrt(df), df), 1)
    overall = np.where(coded, (matched - 1) / rows, overall)
    classes = y if kind == "binary" else np.zeros(n)
    votes, is_neighbour = np.zeros((n, n)), np.zeros((n, n), bool)
    for i in range(n):
        order = np.argsort(gaps[i].sum(axis=1), kind="stable")
        for label in set(classes):
            near = order[(classes[order] == label) & (patients[order] != patients[i])][:k]
            votes[i, near] = pairs[i, near] * np.mean(classes == label) / len(near) / n
            is_neighbour[i, near] = True
    votes[is_neighbour] -= votes[is_neighbour].mean()
    local = np.einsum("ij,ijf->f", votes, gaps) / np.where(coded, 0.5, gaps.std(axis=(0, 1)))
    return overall, local - 1.5 * n / rows * np.sqrt(2 * (votes**2).sum())


@given(
    seed=st.integers(0, 10**6),
    kind=st.sampled_from(KINDS),
    k=st.sampled_from([5, 10, 200]),
    rows_each=st.sampled_from([1, 3]),
)
def test_mixed_tables_follow_the_definition(seed, kind, k, rows_each):
    random = np.random.default_rng(seed)
    # With 128 rows the ranks are exact in binary, so rounding breaks no tie between distances.
    X, categorical = every_kind_of_column(random, 128)
    y = outcome_from(X[:, 0] * (X[:, 3] - 0.5) + random.normal(0, 0.1, 128), kind)
    patients = 7 * (random.permutation(128) // rows_each)
    overall, local = by_definition(X, y, categorical, kind, k, patients)
    weights = rank_relief_weights(X, y, categorical, kind, k, patients=patients)
    assert_allclose(weights, np.maximum(overall, local), atol=1e-12)


def test_over_all_pairs_it_is_the_squared_distance_correlation_of_the_ranks(monkeypatch):
    monkeypatch.setattr(ranks, "CAUTION", np.inf)
    random = np.random.default_rng(0)
    y = (random.random(1_000) < 0.3) * 1.0
    X = np.column_stack([y + random.normal(size=1_000), (1 + y) * random.normal(size=1_000), y])
    expected = [distance_correlation(rankdata(column), y) ** 2 for column in X.T]
    # statsmodels also pairs each row with itself, which adds about 1.5 / rows.
    assert_allclose(weigh(X, y), expected, atol=0.003)


@given(seed=st.integers(0, 10**6), kind=st.sampled_from(KINDS))
def test_no_monotone_change_of_scale_moves_a_weight(seed, kind):
    random = np.random.default_rng(seed)
    X, categorical = every_kind_of_column(random, 90)
    y = outcome_from(X[:, 0] * np.log(X[:, 1]), kind)
    changed = X.copy()
    changed[:, :4] = np.c_[np.exp(3 * X[:, 0]), 1 / X[:, 1], -1e-9 * X[:, 2] ** 3, 1 - X[:, 3]]
    other_y = -np.exp(y) if kind == "continuous" else y
    assert_allclose(
        weigh(changed, other_y, kind, categorical), weigh(X, y, kind, categorical), atol=1e-12
    )


@pytest.mark.parametrize("kind", KINDS)
def test_among_noise_each_kind_of_column_is_as_likely_to_come_first(kind):
    random, firsts = np.random.default_rng(0), np.zeros(7)
    for _ in range(700):
        X, categorical = every_kind_of_column(random, 150)
        y = random.lognormal(size=150) if kind == "continuous" else (random.random(150) < 0.3) * 1.0
        firsts[weigh(X, y, kind, categorical).argmax()] += 1
    assert chisquare(firsts).pvalue > 0.01


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("pair", [(0, 7), (0, 3), (3, 10)], ids=["numbers", "mixed", "yes-no"])
def test_a_pure_interaction_comes_first(kind, pair):
    random = np.random.default_rng(0)
    (left, categorical), (right, _) = (every_kind_of_column(random, 400) for _ in range(2))
    X = np.hstack([left, right])
    first, second = (X[:, index] - X[:, index].mean() for index in pair)
    y = outcome_from(first * second + random.normal(0, 0.05, 400), kind)
    assert set(ranked(weigh(X, y, kind, np.tile(categorical, 2)))[:2]) == set(pair)


@pytest.mark.parametrize("rows", [600, 6_000])
def test_a_category_that_settles_the_outcome_weighs_nearly_as_much_as_a_yes_or_no(rows):
    levels = np.arange(rows) % 12.0
    weights = weigh(np.c_[levels, levels % 2], levels % 2, categorical=np.ones(2, bool))
    assert weights == pytest.approx([1, 1], abs=0.1)


def test_a_patients_own_rows_do_not_make_noise_look_useful():
    random = np.random.default_rng(0)
    patients = np.repeat(np.arange(60), 12)
    X, y = random.random((60, 200))[patients], (np.arange(60) % 2.0)[patients]
    assert weigh(X, y).mean() > 0.02
    assert abs(weigh(X, y, patients=patients).mean()) < 0.01


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_to_learn_gives_zeros(kind):
    X = np.c_[np.arange(20.0), np.ones(20)]
    assert not weigh(X, np.ones(20), kind).any()
    assert weigh(X, np.arange(20) % 2.0, kind)[1] == 0
    assert_allclose(weigh(X, np.arange(20) % 2.0, kind, patients=np.zeros(20, int)), 0, atol=1e-12)


@pytest.mark.parametrize("kind", KINDS)
def test_a_sample_of_a_large_table_gives_nearly_the_same_weights(kind, monkeypatch):
    X = np.random.default_rng(0).normal(size=(4_000, 6))
    y = outcome_from(X[:, 0] * X[:, 1] + X[:, 2], kind)
    exact = weigh(X, y, kind)
    monkeypatch.setattr(sampling, "COMPARISONS", 10**6)
    assert_array_equal(weigh(X, y, kind), weigh(X, y, kind))
    assert 0 < abs(weigh(X, y, kind) - exact).max() < 0.05


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_gaps_are_refused(bad):
    with pytest.raises(WardlightError, match="finite"):
        weigh(np.array([[1.0], [bad], [2.0]]), np.array([0.0, 1.0, 1.0]))


@pytest.mark.usefixtures("cohorts")
@pytest.mark.parametrize(
    ("cohort", "published"),
    [
        ("heart_failure", {"Serum_Creatinine", "Ejection_Fraction"}),
        ("ovarian", {"HE4", "CA125"}),
        ("tongji", {"Lactate dehydrogenase", "(%)lymphocyte"}),
    ],
)
def test_the_known_markers_of_real_cohorts_come_first(cohort, published):
    sample = load(cohort)
    top = ranked(TrainingSet(sample).relief())[:2]
    assert {sample.features[index].name for index in top} == published


def test_the_order_of_classes_plays_no_part_and_a_middle_class_is_seen():
    random = np.random.default_rng(0)
    y = random.integers(0, 4, 300)
    X, categorical = every_kind_of_column(random, 300)
    X[:, 0] += 1.5 * np.isin(y, (1, 2))  # no trend from the first class to the last
    weights = weigh(X, y * 1.0, categorical=categorical)
    assert weights[0] > 0.1 > 0.02 > abs(weights[1:]).max()
    renumbered = np.array([2.0, 0, 3, 1])[y]
    assert_allclose(weigh(X, renumbered, categorical=categorical), weights, atol=1e-9)


def test_classes_weigh_as_the_distance_correlation_without_each_rows_own_pair():
    X, y = load_iris(return_X_y=True)
    alike = (y[:, None] == y) * 3 - 1.0
    gaps = abs((R := rankdata(X, axis=0))[:, None] - R)
    centred = gaps - gaps.mean(axis=0) - gaps.mean(axis=1)[:, None] + gaps.mean(axis=(0, 1))
    pairs = -alike * (1 - np.eye(150)) / alike.std()
    expected = np.einsum("ij,ijf->f", pairs, centred) / 150**2 / centred.std(axis=(0, 1))
    weights = weigh(X, y * 1.0)
    assert (weights >= expected - 1e-9).all()
    assert np.isclose(weights, expected).any()
    assert ranked(weights).tolist()[2:] == [0, 1]  # the sepals come last, as in MATLAB
