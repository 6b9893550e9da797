"""The estimators for censored data, against published values and independent libraries."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.linear_model import LogisticRegression
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import CumIncidenceRight

from wardlight.core.dataset import Dataset, Feature, Outcome
from wardlight.core.equation.describing import describe
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.follow_up import CENSORED, COMPETING, EVENT, FollowUp, Horizon
from wardlight.core.models.partial_likelihood import PartialLikelihood
from wardlight.core.recipe import Recipe
from wardlight.core.validation import curves
from wardlight.core.validation.c_index import c_index
from wardlight.core.validation.calibration import calibration
from wardlight.core.validation.hazards import hazards
from wardlight.core.validation.metrics import overall_metrics
from wardlight.core.validation.predictions import Predictions

KIND = "time-to-event"
SIX = [
    *("Age", "Ejection_Fraction", "Serum_Creatinine"),
    *("Serum_Sodium", "Anaemia", "High_Blood_Pressure"),
]
ORDINARY = Recipe.of("cox", KIND, {"penalty": 0}, "standard")


def sample_of(X, time, ending, horizon, names=None):
    follow_up = FollowUp(np.asarray(time, float), np.asarray(ending), horizon)
    outcome = Outcome("died", KIND, "Died", "Alive", horizon=Horizon(horizon, ("days",)))
    features = tuple(map(Feature, names or [f"x{i}" for i in range(X.shape[1])]))
    return Dataset(X, 1.0 * follow_up.had_event, np.arange(len(X)), features, outcome, follow_up)


def simulated(count, seed=0, competing=0.0, censoring=0.6, columns=3):
    """Exponential times, rounded so that many tie. Gives each true risk by the horizon of 10."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(count, columns))
    rate = np.exp(0.8 * X[:, 0] - 0.5 * X[:, 1] - 0.7)
    rates = [np.full(count, censoring + 1e-9), rate, np.full(count, competing + 1e-9)]
    times = 10 * random.exponential(size=(3, count)) / rates
    risk = rate / (rate + competing) * -np.expm1(-rate - competing)
    return sample_of(X, np.ceil(2 * times.min(axis=0)) / 2, times.argmin(axis=0), 10.0), risk


@pytest.fixture
def heart(cohorts):
    frame = pd.read_csv(cohorts / "heart_failure.csv")
    return lambda horizon: sample_of(
        frame[SIX].to_numpy(float), frame["Time"], frame["Death_Event"], horizon, SIX
    )


@pytest.mark.parametrize(
    ("horizon", "survival", "at_risk"),
    [(30, 0.882280, 259), (90, 0.762680, 185), (180, 0.654293, 103)],
)
def test_kaplan_meier_on_heart_failure(heart, horizon, survival, at_risk):
    sample = heart(horizon)
    assert sample.follow_up.incidence(horizon) == pytest.approx(1 - survival, abs=1e-6)
    assert sample.mean_outcome == pytest.approx(1 - survival, abs=1e-6)
    assert sample.follow_up.at_risk(np.array([horizon + 0.5]))[0] == at_risk


def test_deaths_leave_the_risk_set_before_the_censored(heart):
    followed = heart(90).follow_up.followed(np.array([90.5, 180.5]))
    assert followed == pytest.approx([0.811257, 0.526495], abs=1e-6)


@settings(max_examples=150, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 8), st.integers(0, 2)), min_size=1, max_size=40), st.data()
)
def test_weights_give_back_the_cohort_and_its_risk(rows, data):
    time, ending = np.array(rows).T
    follow_up = FollowUp(1.0 * time, ending, data.draw(st.integers(0, int(time.max()))))
    weights, risk = follow_up.weights, follow_up.incidence(follow_up.horizon)
    assert weights.sum() == pytest.approx(len(rows))
    assert weights[follow_up.had_event].sum() == pytest.approx(len(rows) * risk)
    drawn = follow_up.resampled
    assert set(drawn) == set(np.flatnonzero(~follow_up.lost))
    assert abs(follow_up.had_event[drawn].sum() - len(rows) * risk) <= 0.5 + 1e-9


@pytest.mark.filterwarnings("ignore::RuntimeWarning:statsmodels")
def test_aalen_johansen_is_that_of_statsmodels():
    follow_up = simulated(400, competing=0.5)[0].follow_up
    theirs = CumIncidenceRight(follow_up.time, follow_up.ending)
    for ending, curve in zip((EVENT, COMPETING), theirs.cinc, strict=True):
        assert follow_up.incidence(theirs.times, ending) == pytest.approx(curve)


# Half a day on, those censored on the day itself are lost, as in the published values.
@pytest.mark.parametrize(
    ("horizon", "hazard", "expected"),
    [
        (90.5, 0.22, (0.717625, 0.156451, -0.158196, 0.848418, 0.089304, 0.052573)),
        (180.5, 0.36, (0.736260, 0.190478, -0.215109, 0.813318, 0.195648, 0.139930)),
    ],
)
def test_metrics_of_a_fixed_score(heart, horizon, hazard, expected):
    sample = heart(horizon)
    score = (sample.X[:, :3] @ [5, -5, 30]).round(6) / 100
    predictions = Predictions.of(sample, -np.expm1(-hazard * np.exp(score - 1.5)))
    metrics, line = overall_metrics(predictions), calibration(predictions)
    benefits = curves.net_benefit(predictions, np.array([0.2, 0.3]))
    found = (metrics["auroc"], metrics["brier"], line.intercept, line.slope)
    assert [*(each.value for each in found), *benefits] == pytest.approx(expected, abs=2e-6)
    assert metrics["c_index"].value == pytest.approx((14_814 + 32) / 20_826)
    assert np.trapezoid(*curves.roc(predictions)[::-1]) == pytest.approx(expected[0], abs=2e-3)
    on_the_day = Predictions.of(heart(int(horizon)), predictions.predicted)
    brier = {90: 0.156226, 180: 0.192083}[int(horizon)]  # by R's rttright
    assert overall_metrics(on_the_day)["brier"].value == pytest.approx(brier, abs=1e-6)


def test_the_c_index_counts_the_pairs_that_its_definition_does():
    sample, risk = simulated(150, competing=0.3)
    time, ending, risk = sample.follow_up.time, sample.follow_up.ending, risk.round(1)
    time = np.where(ending == COMPETING, np.inf, time)
    outlives = (time > time[:, None]) | ((time == time[:, None]) & (ending == CENSORED))
    agrees = (1 + np.sign(risk[:, None] - risk)) / 2
    expected = agrees[(ending == EVENT)[:, None] & outlives].mean()
    assert c_index(Predictions.of(sample, risk)).value == pytest.approx(expected)


def test_the_weights_give_the_published_logistic_regression(heart):
    sample = heart(180.5)
    exact = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
    exact.fit(sample.X[:, :3], sample.y, sample.weights)
    assert np.count_nonzero(sample.weights) == 192
    assert [*exact.intercept_, *exact.coef_[0]] == pytest.approx(
        [-2.661006, 0.053825, -0.053179, 0.395398], abs=2e-6
    )


def test_cox_on_heart_failure_is_that_of_r(heart):
    training = TrainingSet(heart(180))
    found, terms = hazards(ORDINARY, training), describe(ORDINARY, heart(180), training).terms
    logs = np.array([[each.coefficient, each.ordinary.high / each.step] for each in terms])
    betas = [0.0438969, -0.0467424, 0.3043251, -0.0433937, 0.3790215, 0.4735826]
    errors = [0.0089709, 0.0101914, 0.0698047, 0.0237691, 0.2101838, 0.2127528]
    assert logs[:, 0] == pytest.approx(betas, abs=2e-6)
    assert (logs[:, 1] - logs[:, 0]) / 1.959964 == pytest.approx(errors, abs=2e-6)
    assert found.drift["Ejection_Fraction"] == pytest.approx(0.033, abs=6e-4)
    assert found.overall_drift == pytest.approx(0.207, abs=6e-4)
    for horizon, survival in ((90, 0.208511), (180, 0.073091)):
        sample = heart(horizon)
        risks = fit(ORDINARY, TrainingSet(sample)).model.predict(sample.X)
        assert risks[0] == pytest.approx(1 - survival, abs=2e-6)
    assert c_index(Predictions.of(sample, risks)).value == pytest.approx(0.729569, abs=1e-6)


@pytest.mark.parametrize("competing", [0.0, 0.6])
def test_the_partial_likelihood_is_that_of_statsmodels(competing):
    """With nobody censored, Fine and Gray's model keeps the competing at risk for ever."""
    sample, _ = simulated(300, competing=competing, censoring=0.6 - competing)
    time, ending = sample.follow_up.time, sample.follow_up.ending
    kept = np.where(ending == COMPETING, 1e6, time)
    theirs = PHReg(kept, sample.X, 1 * (ending == EVENT), ties="efron").fit()
    ours = PartialLikelihood(sample.X, sample.follow_up)
    ours.minimise(0)
    assert ours.weights == pytest.approx(theirs.params, abs=1e-5)
    assert ours.covariance(0) == pytest.approx(theirs.cov_params(), abs=1e-6)
    assert -ours.loss == pytest.approx(theirs.llf)


def test_fine_and_gray_minimises_the_weighted_likelihood():
    sample, _ = simulated(120, competing=0.6)
    time = sample.follow_up.time + np.random.default_rng(0).random(120) / 10  # no ties
    follow_up = replace(sample.follow_up, time=time)
    chance, events = follow_up.followed(time), follow_up.ending == EVENT
    after = (follow_up.ending == COMPETING) * chance[events, None] / chance
    at_risk = np.where(time >= time[events, None], 1, after)

    def loss(weights):
        return (np.log(at_risk @ np.exp(sample.X @ weights)) - sample.X[events] @ weights).sum()

    ours = PartialLikelihood(sample.X, follow_up)
    ours.minimise(0)
    assert ours.loss == pytest.approx(loss(ours.weights))
    assert approx_fprime(ours.weights, loss) == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("competing", [0.0, 0.8])
@pytest.mark.parametrize("model", ["cox", "logistic", "svm"])
def test_risks_are_true_under_heavy_censoring(model, competing):
    sample, truth = simulated(2500, competing=competing, censoring=0.9)
    settings = {"kernel": "linear"} if model == "svm" else {}
    risks = fit(Recipe.of(model, KIND, settings), TrainingSet(sample)).model.predict(sample.X)
    assert sample.y.mean() < truth.mean() - 0.05  # what counting the lost as survivors gives
    assert risks.mean() == pytest.approx(truth.mean(), abs=0.025)
    # The others learn from fewer patients, and through a link that is not the true one.
    assert np.abs(risks - truth).mean() < (0.03 if model == "cox" else 0.05)


def test_a_wide_table_and_a_separating_column_give_finite_risks():
    wide, _ = simulated(40, columns=90)
    time = wide.follow_up.time
    for sample in (wide, sample_of(-time[:, None], time, wide.follow_up.ending, 10.0)):
        for recipe in (Recipe.of("cox", KIND), ORDINARY):
            risks = fit(recipe, TrainingSet(sample)).model.predict(sample.X)
            assert ((risks >= 0) & (risks <= 1)).all()


def test_a_ratio_that_drifts_is_named_and_steady_ones_seldom_are():
    recipe, random = Recipe.of("cox", KIND), np.random.default_rng(0)
    steady = [hazards(recipe, TrainingSet(simulated(200, seed)[0])) for seed in range(60)]
    assert sum(not each.are_proportional for each in steady) <= 7
    X = np.column_stack([random.integers(2, size=500), random.normal(size=500)])
    time = 10 * random.weibull(np.where(X[:, 0], 0.7, 2.0))
    crossing = sample_of(X, time, np.full(500, EVENT), 10.0)
    assert hazards(recipe, TrainingSet(crossing)).drifting == ["x0"]
