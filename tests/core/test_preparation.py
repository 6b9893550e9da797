import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from tests.samples import mixed_sample, sample_of
from wardlight.core.fitting.calibrator import platt
from wardlight.core.fitting.preparation import learn_preparation, typical_values
from wardlight.core.fitting.training_set import select


def learn(sample, scaling="standard", indicators=False):
    X, categorical = sample.X, sample.categorical
    typical = typical_values(X, categorical)
    return learn_preparation(X, categorical, typical, np.arange(X.shape[1]), scaling, indicators)


@pytest.mark.parametrize(
    ("scaling", "scaler"), [("standard", StandardScaler), ("range", MinMaxScaler)]
)
@given(seed=st.integers(0, 999))
def test_it_equals_a_scikit_learn_pipeline(scaling, scaler, seed):
    sample, new = mixed_sample(seed=seed), mixed_sample(seed=seed + 1).X
    categories = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder())
    columns = make_column_transformer(
        (SimpleImputer(strategy="median"), [0, 1, 2, 3]), (categories, [4])
    )
    expected = make_pipeline(columns, scaler()).fit(sample.X).transform(new)
    np.testing.assert_allclose(learn(sample, scaling).apply(new), expected, atol=1e-12)


def test_a_tall_cohort_that_drifts_is_scaled_as_a_whole():
    X = np.random.default_rng(0).lognormal(size=(50_000, 3)).cumsum(axis=0) + 1e6
    X[::7, 1] = np.nan
    expected = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit_transform(X)
    np.testing.assert_allclose(learn(sample_of(X, X[:, 0])).apply(X), expected, atol=1e-9)


def test_inputs_are_named_and_missing_values_can_be_indicated():
    sample = mixed_sample()
    preparation = learn(sample, "range", indicators=True)
    names = preparation.input_names(sample.features)
    assert names[3:8] == ["d", "ward = A", "ward = B", "ward = C", "a is missing"]
    assert (preparation.apply(sample.X)[:, 7] == np.isnan(sample.X[:, 0])).all()


def test_rank_scaling_keeps_order_and_tames_an_outlier():
    values = np.append(np.random.default_rng(0).lognormal(size=199), 1e9)
    sample = sample_of(values[:, None], np.arange(200) % 2)
    scaled = learn(sample, "rank").apply(sample.X)[:, 0]
    assert (np.argsort(scaled) == np.argsort(values)).all()
    assert np.abs(scaled).max() < 3


def test_constant_and_empty_columns_are_left_out():
    sample = sample_of([[1, np.nan, 3], [1, np.nan, 4], [1, np.nan, 5]], [0, 1, 0])
    assert list(learn(sample).source) == [2]


def test_selection_rules():
    weights = np.array([0.1, -0.2, 0.3, 0.0])
    assert list(select(weights, "relief")) == [0, 2]
    assert list(select(weights, 3)) == [0, 2, 3]
    assert list(select(weights - 1, "relief")) == [2]


def test_platt_recovers_a_known_line_and_never_reverses_a_ranking():
    random = np.random.default_rng(0)
    score = random.normal(100, 10, 50_000)
    y = (random.random(50_000) < expit(0.2 * score - 21)).astype(float)
    line = platt(score, y)
    assert (line.slope, line.intercept) == pytest.approx((0.2, -21), rel=0.03)
    assert platt(-score, y).apply(score) == pytest.approx(y.mean(), abs=1e-3)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_a_column_of_extreme_size_is_still_scaled(unit):
    sample = sample_of(np.arange(10)[:, None] * unit, np.arange(10) % 2)
    assert 0.1 < learn(sample).apply(sample.X).std() < 10


def test_rounding_is_no_variation():
    sample = sample_of([[0.3, 1], [0.1 + 0.2, 2], [0.3, 3]], [0, 1, 0])
    assert learn(sample).source.tolist() == [1]
