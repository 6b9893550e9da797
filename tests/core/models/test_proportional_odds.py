"""Proportional odds, against statsmodels and the fits of R's `polr` to two public cohorts."""

import numpy as np
import pytest
from scipy.special import expit
from statsmodels.miscmodels.ordinal_model import OrderedModel

from wardlight.core.dataset import Dataset, Feature, Outcome
from wardlight.core.fitting.chances import from_cumulative
from wardlight.core.intake.read import read_table
from wardlight.core.intake.table import ReadOptions
from wardlight.core.models.base import TrainingData
from wardlight.core.models.ordinal_likelihood import OrdinalLikelihood
from wardlight.core.models.proportional_odds import ProportionalOdds
from wardlight.core.validation.calibration import calibration
from wardlight.core.validation.metrics import auroc, overall_metrics
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.proportional_odds import proportional_odds_item

WEIGHTS = np.array([1.0, -0.5, 0.3, 0.0])


def simulated(count, seed=0, cuts=(-1.5, 0, 2), at_last_cut=0.0):
    """`at_last_cut` is a weight that the last input has there alone."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(count, 4))
    odds = (X @ WEIGHTS)[:, None] - cuts
    odds[:, -1] += at_last_cut * X[:, -1]
    return X, (random.random((count, 1)) < expit(odds)).cumprod(axis=1).sum(axis=1) * 1.0


def sample_of(X, y, patients=None):
    outcome = Outcome("y", "ordered", levels=tuple(map(str, range(1, int(y.max()) + 2))))
    features = tuple(Feature(f"x{place}") for place in range(X.shape[1]))
    return Dataset(X, y, np.arange(len(y)) if patients is None else patients, features, outcome)


def unpenalised(X, y):
    fitted = OrdinalLikelihood(X, y)
    fitted.minimise(0.0)
    return fitted, np.sqrt(np.linalg.inv(fitted.information).diagonal())[: X.shape[1]]


def chances(X, y, penalty=1e-9):
    lines, _ = ProportionalOdds(penalty).train(TrainingData(X, y))
    return from_cumulative(expit(lines.decision_function(X)))


def test_it_agrees_with_statsmodels():
    X, y = simulated(300)
    X = X * [1, 10, 0.1, 1] + [0, 5, 1, 0]
    model = OrderedModel(y, X, distr="logit")
    peer = model.fit(method="newton", disp=False)
    fitted, errors = unpenalised(X, y)
    assert fitted.weights == pytest.approx(peer.params[:4], abs=1e-4)
    assert fitted.cut_points == pytest.approx(
        model.transform_threshold_params(peer.params)[1:-1], abs=1e-4
    )
    assert errors == pytest.approx(peer.bse[:4], rel=0.01)
    assert fitted.log_likelihood == pytest.approx(peer.llf)
    assert chances(X, y) == pytest.approx(peer.predict(X), abs=1e-4)


@pytest.mark.parametrize("penalty", [None, 0.001])
@pytest.mark.parametrize("case", ["separable", "twin columns", "wide", "constant"])
def test_awkward_tables_give_finite_chances(case, penalty):
    X, y = simulated(40)
    X = {
        "separable": y[:, None],
        "twin columns": np.column_stack([X, X[:, 0] - X[:, 1]]),
        "wide": np.column_stack([X, np.random.default_rng(1).normal(size=(40, 100))]),
        "constant": np.ones((40, 1)),
    }[case]
    found = chances(X, y, penalty)
    assert (found >= 0).all()
    assert found.mean(axis=0) == pytest.approx(np.bincount(y.astype(int)) / 40, abs=0.03)


def test_its_own_penalty_is_heavy_on_noise_and_light_on_signal():
    X, y = simulated(400)
    on_signal, on_noise = (
        ProportionalOdds().train(TrainingData(X, each))[1].facts["Penalty"] for each in (y, y[::-1])
    )
    assert on_signal < 10 < 100 < on_noise


def test_the_check_names_the_cut_and_the_predictor_that_break_the_assumption():
    item = proportional_odds_item(sample_of(*simulated(1500, at_last_cut=1.0)))
    assert item.status == "caution"
    assert "fails for level 4 (x3)" in item.sentence


def test_the_check_seldom_doubts_a_true_model_even_with_a_rare_level_or_repeated_rows():
    doubts = 0
    for seed in range(20):
        X, y = simulated(200, seed, cuts=(-1, 1, 3.8))
        rows = np.repeat(np.arange(200), 1 + 4 * (seed % 2))
        doubts += proportional_odds_item(sample_of(X[rows], y[rows], rows)).status == "caution"
    assert doubts <= 2


def test_a_table_too_wide_to_check_says_so():
    assert proportional_odds_item(sample_of(*simulated(18))).status == "note"


def assert_metrics(predictions, rps, orc, kappa):
    found = overall_metrics(predictions) | predictions.outcome.type.threshold_metrics(
        predictions, 0.5
    )
    values = [found[name].value for name in ("rps", "orc", "kappa")]
    assert values == pytest.approx([rps, orc, kappa], abs=2e-6)


def test_ktas(cohorts):
    table = read_table((cohorts / "ktas.csv").read_bytes(), "ktas.csv").values
    names = ["Age", "Mental", "Pain", "Injury", "SBP", "HR", "RR", "BT", "KTAS_expert"]
    rows = table[names].astype(float).dropna()
    X, y = rows.assign(Injury=rows["Injury"] - 1).to_numpy()[:, :-1], rows.to_numpy()[:, -1] - 1
    fitted, errors = unpenalised(X, y)
    weights = [-0.013548, -1.281457, 0.324118, 1.024845, 0.001768, 0.008004, -0.180346, -0.043643]
    assert fitted.weights == pytest.approx(weights, abs=1e-5)
    assert errors == pytest.approx(
        [0.002859, 0.211364, 0.114507, 0.145579, 0.002019, 0.0034, 0.029508, 0.106211], rel=0.01
    )
    cut_points = [-11.815563, -7.630096, -5.536168, -2.816505]
    assert fitted.cut_points == pytest.approx(cut_points, abs=1e-4)
    assert fitted.log_likelihood == pytest.approx(-1404.088457)
    assert OrdinalLikelihood(X, y).log_likelihood == pytest.approx(-1520.276786)

    predictions = Predictions.of(sample_of(X, y), chances(X, y))
    first = [0.000882, 0.053943, 0.265276, 0.557118, 0.122781]
    assert predictions.predicted[0] == pytest.approx(first, abs=1e-5)
    assert_metrics(predictions, 0.099386, 0.776159, 0.286192)
    at_cuts = [
        (each.y.sum(), each.predicted.sum(), found.intercept.value, found.slope.value, area.value)
        for each in predictions.outcome.type.by_split(predictions).values()
        for found, area in [(calibration(each), auroc(each))]
    ]
    published = [
        (1230, 1229.66, 0.0585, 1.2972, 0.9672),
        (1016, 1013.92, 0.0130, 1.0955, 0.7405),
        (530, 519.91, 0.0380, 1.1284, 0.7180),
        (72, 70.03, 0.0307, 0.2012, 0.5520),
    ]
    assert np.array(at_cuts) == pytest.approx(np.array(published), abs=1e-4, rel=1e-4)
    assert "level 5" in proportional_odds_item(sample_of(X, y)).sentence


def test_ctg(cohorts):
    content, options = (cohorts / "CTG.xls").read_bytes(), ReadOptions(sheet="Raw Data")
    table = read_table(content, "CTG.xls", options).values.dropna(subset="NSP")
    X, y = table[["LB", "AC", "UC", "ASTV", "ALTV", "DP"]].to_numpy(), table["NSP"].to_numpy() - 1
    fitted, errors = unpenalised(X, y)
    weights = [0.036703, -0.681212, -0.179126, 0.073946, 0.029121, 3.871319]
    assert fitted.weights == pytest.approx(weights, abs=1e-5)
    assert errors == pytest.approx(
        [0.008056, 0.087631, 0.030046, 0.006086, 0.00361, 0.235044], rel=0.01
    )
    assert fitted.cut_points == pytest.approx([9.903493, 12.530795], abs=1e-4)
    assert fitted.log_likelihood == pytest.approx(-689.189315)
    assert_metrics(Predictions.of(sample_of(X, y), chances(X, y)), 0.051818, 0.917118, 0.7652)
