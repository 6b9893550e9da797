import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.neighbors import KNeighborsRegressor
from statsmodels.nonparametric.kernel_regression import KernelReg

from tests.core.models.kernels.problems import MATLAB, repeated_noise, ring
from wardlight.core.models.base import TrainingData
from wardlight.core.models.kernels import grnn
from wardlight.core.models.kernels.grnn import GRNNClassifier, GRNNRegressor

X, Y, HIGH = ring(200)
NEW, NEW_Y, NEW_HIGH = ring(500, seed=1)


@pytest.mark.parametrize(("spread", "expected"), [(MATLAB, 101 / 30), (1.0, 3.492783)])
def test_reference_values(spread, expected):
    model = GRNNRegressor(spread).fit([[1], [2], [3]], [2.0, 4.1, 5.9])
    assert model.predict([[1.5]])[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_it_is_the_nadaraya_watson_estimate():
    expected, _ = KernelReg(Y, X, "ccc", reg_type="lc", bw=[0.7] * 3).fit(NEW[:30])
    assert_allclose(GRNNRegressor(0.7).fit(X, Y).predict(NEW[:30]), expected)


def test_it_runs_from_the_nearest_row_to_the_mean():
    nearest = KNeighborsRegressor(1).fit(X, Y).predict(NEW)
    assert_allclose(GRNNRegressor(1e-4).fit(X, Y).predict(NEW), nearest)
    assert_allclose(GRNNRegressor(1e6).fit(X, Y).predict(NEW), Y.mean())


@given(spread=st.floats(0.01, 500), distance=st.floats(0, 1e9))
def test_predictions_stay_within_the_outcomes_however_far_the_row(spread, distance):
    predicted = GRNNRegressor(spread).fit(X, Y).predict(NEW[:20] * distance)
    assert Y.min() - 1e-12 <= predicted.min() <= predicted.max() <= Y.max() + 1e-12


def test_the_classifier_ranks_and_decides_by_the_weighted_share_of_events():
    kernel = np.exp(-cdist(NEW, X, "sqeuclidean") / 2 / 0.6**2)
    share = kernel @ HIGH / kernel.sum(axis=1)
    model = GRNNClassifier(0.6).fit(X, HIGH)
    assert_array_equal(np.argsort(model.decision_function(NEW)), np.argsort(share))
    assert_array_equal(model.predict(NEW), share > 0.5)


def test_default_spreads_work_in_any_unit_and_are_reported():
    model = GRNNRegressor().fit(X, Y)
    assert r2_score(NEW_Y, model.predict(NEW)) > 0.7
    assert model.diagnostics_.facts["Spread"] == model.predictor_.width
    assert_allclose(GRNNRegressor().fit(X * 1e3, Y).predict(NEW * 1e3), model.predict(NEW))
    scores = GRNNClassifier().fit(X * 1e3, HIGH).decision_function(NEW * 1e3)
    assert roc_auc_score(NEW_HIGH, scores) > 0.93


def test_the_default_spread_does_not_memorise_patients():
    rows, y, patients = repeated_noise()
    new = np.random.default_rng(1).normal(size=(300, 4))
    by_row, by_patient = (
        GRNNRegressor().train(TrainingData(rows, y, who))[0] for who in (None, patients)
    )
    # The outcome is noise, so all variation in the predictions is error.
    assert by_patient.decision_function(new).var() < by_row.decision_function(new).var() / 3


def test_sampled_centres_are_announced_and_keep_the_event_rate(monkeypatch):
    monkeypatch.setattr(grnn, "MOST_CENTRES", 40)
    whole, sampled = (GRNNClassifier(1e6).fit(X[:n], np.arange(n) % 10 == 0) for n in (40, 200))
    assert not whole.diagnostics_.notes
    assert "40 of the 200" in sampled.diagnostics_.notes[0]
    assert_allclose(sampled.decision_function(NEW), whole.decision_function(NEW))
