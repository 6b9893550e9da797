"""Splines and nomograms against published values, and what the additive model can learn."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from tests.samples import sample_of
from wardlight.core.equation.describing import describe
from wardlight.core.equation.nomogram import nomogram_of
from wardlight.core.figures.nomogram import nomogram_figure
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.models.logistic import PenalisedLogistic
from wardlight.core.models.splines import bends, spline_knots
from wardlight.core.recipe import Recipe


@pytest.fixture
def heart(cohorts):
    return pd.read_csv(cohorts / "heart_failure.csv")


@pytest.mark.parametrize(
    "shares",
    [
        [0.1, 0.5, 0.9],
        [0.05, 0.35, 0.65, 0.95],
        [0.05, 0.275, 0.5, 0.725, 0.95],
        [0.05, 0.23, 0.41, 0.59, 0.77, 0.95],
        [0.025, 0.1833, 0.3417, 0.5, 0.6583, 0.8167, 0.975],
    ],
)
def test_knots_are_at_harrells_centiles(shares):
    assert spline_knots(np.linspace(0, 1, 101), len(shares)) == pytest.approx(shares, abs=5e-5)


def test_knots_and_bends_are_those_of_hmisc():
    assert spline_knots(np.arange(1.0, 51), 4) == pytest.approx([5, 18.15, 32.85, 46])
    found = bends(np.array([20.0, 30, 45, 50, 65, 80, 90]), np.array([30.0, 50, 60, 80]))
    assert found[:, 0] == pytest.approx([0, 0, 1.35, 3.2, 17.025, 42, 60])
    assert found[:, 1] == pytest.approx([0, 0, 0, 0, 1.275, 6, 9.6])
    tied = np.repeat([0.0, 1.0], 100)
    assert bends(tied, spline_knots(tied, 4)).shape == (200, 0)


def test_the_spline_of_ejection_fraction_is_that_of_r(heart):
    x, y = heart["Ejection_Fraction"].to_numpy(float), heart["Death_Event"].to_numpy()
    assert spline_knots(heart["Age"].to_numpy(), 4) == pytest.approx([42.9, 55, 65, 82])
    knots = spline_knots(x, 4)
    assert knots == pytest.approx([20, 35, 40, 60])
    design = np.column_stack([x, bends(x, knots)])
    fitted = PenalisedLogistic(0).fit(design, y)
    found = [fitted.predictor_.bias, *fitted.predictor_.weights]
    assert found == pytest.approx([6.385313, -0.248157, 0.489310, -2.103391], abs=2e-5)
    chances = fitted.predict_proba(design)
    assert np.log(chances[np.arange(len(y)), y]).sum() == pytest.approx(-165.673015)
    risks = [chances[x == value, 1][0] for value in (20, 38, 60)]
    assert risks == pytest.approx([0.805678, 0.214733, 0.228012], abs=2e-6)


def drawn(recipe, X, y):
    sample = sample_of(X, y)
    found = describe(recipe, sample, TrainingSet(sample))
    return found, nomogram_of(found.equation, found.summary.low, found.summary.high)


def test_the_nomogram_of_heart_failure(heart):
    X = heart[["Age", "Ejection_Fraction", "Serum_Creatinine"]].to_numpy()
    recipe = Recipe.of("logistic", "binary", {"penalty": 0})
    found, nomogram = drawn(recipe, X, heart["Death_Event"].to_numpy(float))
    expected = [-2.353065, 0.051734, -0.069999, 0.665923]
    assert found.table()["coefficient"].tolist() == pytest.approx(expected, abs=1e-6)
    most = [nomogram.points(axis, axis.values).max() for axis in nomogram.axes]
    assert most == pytest.approx([48.009, 77.951, 100], abs=1e-3)
    first = [nomogram.points(axis, X[:1, at])[0] for at, axis in enumerate(nomogram.axes)]
    assert first == pytest.approx([30.551, 70.865, 15.730], abs=1e-3)
    assert [nomogram.point, *nomogram.at_no_points] == pytest.approx([0.059267, -5.550686], 1e-5)
    risks = nomogram.answers(np.array([117.146, 56.582, 93.655, 130.729]))
    assert risks[:, 0] == pytest.approx([0.800948, 0.1, 0.5, 0.9], abs=2e-5)
    *_, totals, _, answers = nomogram_figure(nomogram, ["Risk"]).data
    half = answers.x[answers.text.index("50%")]
    assert np.interp(half, totals.x, list(map(float, totals.text))) == pytest.approx(93.655, 1e-4)


def test_a_simulated_u_shape_is_learnt_and_drawn_as_two_scales():
    random = np.random.default_rng(0)
    X = random.uniform(-2, 2, (3000, 2))
    truth = X[:, 0] ** 2 + X[:, 1] - 2
    y = 1.0 * (random.random(3000) < expit(truth))
    found, nomogram = drawn(Recipe.of("additive", "binary"), X, y)
    assert np.abs(logit(found.model.predict(X)) - truth).mean() < 0.2
    inputs = found.model.members[0].preparation.input_names(found.model.features)
    assert len(set(inputs)) == len(inputs) == 8
    X[:50, 0], X[50:60, 1] = np.nan, 99
    totals = sum(nomogram.points(axis, X[:, at]) for at, axis in enumerate(nomogram.axes))
    assert nomogram.answers(totals)[:, 0] == pytest.approx(found.model.predict(X))
    names = nomogram_figure(nomogram, ["Risk"]).layout.yaxis.ticktext
    assert sum(name.startswith("x0") for name in names) == 2
