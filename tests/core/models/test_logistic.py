import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from wardlight.core.models.logistic import PenalisedLogistic


def cohort(rows, columns, seed=0, strength=1.0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns))
    return X + 2, strength * X[:, :3].sum(axis=1) + random.logistic(size=rows) > 0.7


def peer(X, y, penalty):
    return LogisticRegression(C=1 / penalty, solver="newton-cholesky", tol=1e-12).fit(X, y)


def laplace_evidence(X, y, penalty):
    model = peer(X, y, penalty)
    risk, design = model.predict_proba(X)[:, 1], sm.add_constant(X)
    prior = np.diag([0, *[penalty] * X.shape[1]])
    hessian = design.T @ (design * (risk * (1 - risk))[:, None]) + prior
    fit = np.log(np.where(y, risk, 1 - risk)).sum() - penalty * (model.coef_**2).sum() / 2
    return fit + (X.shape[1] * np.log(penalty) - np.linalg.slogdet(hessian)[1]) / 2


@pytest.mark.parametrize("shape", [(72, 52), (5000, 30), (30, 200)])
@pytest.mark.parametrize("penalty", [0.01, 1.0, 300.0])
def test_matches_scikit_learn(shape, penalty):
    X, y = cohort(*shape)
    ours, theirs = PenalisedLogistic(penalty).fit(X, y).predictor_, peer(X, y, penalty)
    np.testing.assert_allclose(ours.weights, theirs.coef_[0], atol=1e-6)
    assert ours.bias == pytest.approx(theirs.intercept_[0], abs=1e-5)


@pytest.mark.parametrize("penalty", [0.01, 30.0, None])
@pytest.mark.parametrize("standardised", [False, True])
def test_a_large_table_with_rare_findings_and_twin_columns_is_fitted_exactly(penalty, standardised):
    X, y = cohort(10_000, 10)
    findings = np.random.default_rng(1).random((len(X), 12)) < np.geomspace(0.0005, 0.2, 12)
    X = np.column_stack([X, findings, ~findings[:, -1], X[:, 0]])
    if standardised:
        X = (X - X.mean(axis=0)) / X.std(axis=0)
    model = PenalisedLogistic(penalty).fit(X, y)
    facts = model.diagnostics_.facts
    theirs = peer(X, y, facts["Penalty"])
    np.testing.assert_allclose(model.predictor_.weights, theirs.coef_[0], atol=1e-6)
    assert model.predictor_.bias == pytest.approx(theirs.intercept_[0], abs=1e-5)
    variances = theirs.predict_proba(X).prod(axis=1)
    spectrum = np.linalg.eigvalsh(np.cov(X.T, aweights=variances, ddof=0)) * variances.sum()
    effective = (spectrum / (spectrum + facts["Penalty"])).sum()
    assert facts["Effective weights"] == pytest.approx(effective, rel=0.005)


def test_with_no_penalty_it_is_maximum_likelihood():
    data = sm.datasets.spector.load_pandas()
    ours = PenalisedLogistic(1e-10).fit(data.exog, data.endog).predictor_
    theirs = sm.Logit(data.endog, sm.add_constant(data.exog)).fit(disp=False)
    np.testing.assert_allclose([ours.bias, *ours.weights], theirs.params, rtol=1e-7)


@pytest.mark.parametrize("shape", [(72, 52), (40, 3), (2000, 10), (60, 80)])
def test_the_automatic_penalty_is_the_peak_of_the_laplace_evidence(shape):
    X, y = cohort(*shape)
    penalty = PenalisedLogistic().fit(X, y).diagnostics_.facts["Penalty"]
    below, peak, above = (laplace_evidence(X, y, penalty * k) for k in (0.93, 1, 1.07))
    assert peak > max(below, above) - 1e-3


@given(st.integers(0, 10_000), st.integers(20, 80), st.integers(1, 100), st.floats(0, 30))
def test_the_answer_is_stationary_so_risks_sum_to_the_events(seed, rows, columns, strength):
    X, y = cohort(rows, columns, seed, strength)
    y[:2] = True, False
    X = np.column_stack([X, X[:, 0], X[:, 0] > 2, X[:, 0] <= 2])
    model = PenalisedLogistic().fit(X, y)
    residuals = y - expit(model.decision_function(X))
    pull = model.diagnostics_.facts["Penalty"] * model.predictor_.weights
    assert residuals.sum() == pytest.approx(0, abs=1e-5)
    np.testing.assert_allclose(X.T @ residuals, pull, atol=1e-4)


def test_the_automatic_fit_ignores_the_inputs_unit_and_origin():
    X, y = cohort(100, 8)
    moved = 1e6 + 50 * X
    np.testing.assert_allclose(
        PenalisedLogistic().fit(moved, y).decision_function(moved),
        PenalisedLogistic().fit(X, y).decision_function(X),
        atol=1e-5,
    )


def test_separable_classes_keep_finite_weights_and_say_so():
    X, _ = cohort(500, 1)
    model = PenalisedLogistic().fit(X, X[:, 0] > 2)
    assert 5 < model.predictor_.weights[0] < 50
    assert "separate" in model.diagnostics_.notes[0]


def test_pure_noise_gives_risks_near_the_event_rate():
    spreads = []
    for seed in range(20):
        X, y = cohort(72, 52, seed, strength=0)
        spreads.append(expit(PenalisedLogistic().fit(X, y).decision_function(X)).std())
    assert min(spreads) > 0
    assert np.median(spreads) < 0.05


def test_identical_patients_get_identical_scores():
    X, y = cohort(100, 37)
    scores = PenalisedLogistic().fit(X, y).decision_function(np.tile(X[0], (103, 1)))
    assert len(set(scores)) == 1
