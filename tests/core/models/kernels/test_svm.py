from threading import Event

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.stats import iqr
from sklearn.datasets import load_iris
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, SVR

from tests.core.models.kernels.problems import ring
from wardlight.core.models.kernels import primal, svm_solvers
from wardlight.core.models.kernels.svm import SVMClassifier, SVMRegressor
from wardlight.core.work import Cancelled, cancellable

X, Y, HIGH = ring(150)
NEW, NEW_Y, NEW_HIGH = ring(500, seed=1)
PEERS = {
    "linear": {"kernel": "linear"},
    "polynomial": {"kernel": "poly", "degree": 3, "gamma": 1 / 4, "coef0": 1},
    "rbf": {"kernel": "rbf", "gamma": 1 / 4},
}


@pytest.fixture(params=["dual", "primal"])
def solver(request, monkeypatch):
    if request.param == "primal":
        monkeypatch.setattr(svm_solvers, "MOST_EXACT_ROWS", 0)


def test_iris_matches_matlab():
    iris, species = load_iris(return_X_y=True)
    model = SVMClassifier("linear", C=1).fit(iris[50:, 2:], species[50:])
    assert model.diagnostics_.facts["Support vectors"] == 24
    assert model.predictor_.bias == pytest.approx(-14.4149, abs=0.01)
    assert_allclose(model.predictor_.weights, [2.1829, 2.2537], atol=0.002)


@pytest.mark.usefixtures("solver")
@pytest.mark.parametrize("kernel", PEERS)
@pytest.mark.parametrize(("balance", "weight"), [("patients", None), ("outcomes", "balanced")])
@pytest.mark.slow
def test_classification_matches_scikit_learns_own_kernels(kernel, balance, weight):
    model = SVMClassifier(kernel, 2.0, 3, 2.0, balance).fit(X, HIGH)
    peer = SVC(C=2, class_weight=weight, tol=1e-6, **PEERS[kernel]).fit(X, HIGH)
    assert_allclose(model.decision_function(NEW), peer.decision_function(NEW), atol=0.02, rtol=0.01)
    assert model.predictor_.holds_patient_rows == (kernel != "linear")
    assert not model.diagnostics_.notes


@pytest.mark.usefixtures("solver")
@pytest.mark.parametrize("kernel", PEERS)
def test_regression_matches_scikit_learn_with_matlabs_c_and_epsilon(kernel):
    y = 500 + 80 * Y
    spread = iqr(y, interpolation="hazen")
    peer = SVR(C=spread / 1.349, epsilon=spread / 13.49, **PEERS[kernel]).fit(X, y)
    model = SVMRegressor(kernel, 1.0, 3, 2.0).fit(X, y)
    assert_allclose(model.predict(NEW), peer.predict(NEW), atol=0.02 * y.std())


@given(seed=st.integers(0, 10**6), C=st.floats(0.1, 30))
def test_the_solution_is_optimal(seed, C):
    rows, _, high = ring(60, seed=seed)
    model = SVMClassifier("rbf", C, scale=1.5, balance="patients").fit(rows, high)
    centres, weights = model.predictor_.centres, model.predictor_.weights
    a = np.zeros(60)
    a[cdist(centres, rows).argmin(axis=1)] = abs(weights)
    margin = (2 * high - 1) * model.decision_function(rows)
    assert weights.sum() == pytest.approx(0, abs=1e-9)
    assert (margin[a < C * (1 - 1e-9)] >= 1 - 2e-3).all()
    assert (margin[a > 0] <= 1 + 2e-3).all()
    penalty = weights @ rbf_kernel(centres, gamma=1 / 1.5**2) @ weights / 2
    primal_objective = penalty + C * np.maximum(1 - margin, 0).sum()
    assert primal_objective == pytest.approx(a.sum() - penalty, rel=5e-3)


@pytest.mark.slow
def test_a_problem_too_hard_for_the_dual_solver_is_still_solved():
    random = np.random.default_rng(0)
    rows = random.normal(size=(300, 10))
    y = np.where(rows[:, 0] + random.normal(size=300) > 0, 1, -1)

    def objective(weights, bias):
        return weights @ weights / 2 + 1000 * np.maximum(1 - y * (rows @ weights + bias), 0).sum()

    model = SVMClassifier("linear", 1000, balance="patients").fit(rows, y)
    peer = SVC(kernel="linear", C=1000).fit(rows, y)
    assert model.diagnostics_.stopped == "Newton's method converged."
    ours = objective(model.predictor_.weights, model.predictor_.bias)
    assert ours <= objective(peer.coef_[0], peer.intercept_[0]) * 1.0005


@pytest.mark.usefixtures("solver")
@pytest.mark.parametrize("kernel", PEERS)
@pytest.mark.parametrize("scale", [0.01, 500])
@pytest.mark.parametrize("C", [1e-4, 1000])
def test_the_ends_of_the_sliders_give_finite_scores(kernel, scale, C):
    for model, y in ((SVMClassifier, HIGH), (SVMRegressor, Y)):
        predictor = model(kernel, C, 5, scale).fit(X[:60], y[:60]).predictor_
        predictor.check(3)
        assert np.isfinite(predictor.decision_function(NEW)).all()


@pytest.mark.slow
def test_approximations_are_announced_and_lose_little(monkeypatch):
    monkeypatch.setattr(svm_solvers, "MOST_CELLS", 300 * 1_500)
    rows, _, high = ring(2_500)
    model = SVMClassifier(scale=2).fit(rows, high)
    exact = SVC(class_weight="balanced", **PEERS["rbf"]).fit(rows, high)
    assert "300 of the 2,500" in model.diagnostics_.notes[0]
    assert "1,500 of the 2,500" in model.diagnostics_.notes[1]
    assert np.corrcoef(model.decision_function(NEW), exact.decision_function(NEW))[0, 1] > 0.98


def test_a_rare_event_is_ranked_by_default():
    random = np.random.default_rng(0)
    rows = random.normal(size=(8_000, 10))
    y = rows[:, 0] + random.logistic(size=8_000) > 3.5
    scores = SVMClassifier("linear").fit(rows, y).decision_function(rows)
    assert roc_auc_score(y, scores) > roc_auc_score(y, rows[:, 0]) - 0.01


def test_the_primal_solver_admits_failure_and_can_be_cancelled(monkeypatch):
    monkeypatch.setattr(svm_solvers, "MOST_EXACT_ROWS", 0)
    monkeypatch.setattr(primal, "MOST_STEPS", 1)
    assert "did not converge" in SVMClassifier().fit(X, HIGH).diagnostics_.notes[0]
    cancel = Event()
    cancel.set()
    with cancellable(cancel), pytest.raises(Cancelled):
        SVMClassifier("linear").fit(X, HIGH)
