from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.samples import mixed_sample, sample_of
from wardlight.core.fitting.fit import fit
from wardlight.core.models.catalogue import models_for
from wardlight.core.recipe import Recipe
from wardlight.core.validation.calibration import calibration
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study
from wardlight.data.examples import EXAMPLES

BINARY_MODELS = [entry.name for entry in models_for("binary")]
LOGISTIC = Recipe.of("logistic", "binary")


def numbers_in(value):
    if is_dataclass(value):
        return [numbers_in(getattr(value, field.name)) for field in fields(value)]
    return [numbers_in(part) for part in value] if isinstance(value, tuple) else value


@pytest.mark.parametrize("model", BINARY_MODELS)
def test_nothing_fitted_depends_on_a_held_out_row(model):
    sample, recipe = mixed_sample(), Recipe.of(model, "binary", selection=3)
    study = Study(sample)
    first, second = study.splits.each[0].test[:2]
    spoilt = replace(sample, X=sample.X.copy(), y=sample.y.copy())
    spoilt.X[first, 0], spoilt.y[second] = 1e6, 1 - sample.y[second]
    other = Study(spoilt)
    other.splits = study.splits
    np.testing.assert_equal(
        *(numbers_in(fit(recipe, one.training_set(0))) for one in (study, other))
    )


def test_relief_on_noise_finds_nothing():
    def auroc_of_noise(seed):
        random = np.random.default_rng(seed)
        sample = sample_of(random.normal(size=(80, 500)), np.arange(80) % 2)
        recipe = Recipe.of("logistic", "binary", {"penalty": 1}, selection=10)
        return Study(sample).evaluate(recipe).overall["auroc"].value

    assert np.mean([auroc_of_noise(seed) for seed in range(8)]) == pytest.approx(0.5, abs=0.07)


def test_one_fold_per_patient_does_not_turn_noise_into_a_reversed_ranking():
    sample = sample_of(np.random.default_rng(0).normal(size=(60, 2)), np.arange(60) % 3 == 0)
    recipe = Recipe.of("logistic", "binary", {"penalty": 1000})
    evaluation = Study(sample, Validation(folds=60)).evaluate(recipe)
    assert evaluation.overall["auroc"].value > 0.25


@pytest.mark.parametrize("model", BINARY_MODELS)
def test_separable_classes_give_risks(model):
    y = np.arange(40) % 2
    X = np.random.default_rng(0).normal(size=(40, 3)) + 20 * y[:, None]
    evaluation = Study(sample_of(X, y), Validation(folds=4)).evaluate(Recipe.of(model, "binary"))
    risk = evaluation.held_out.predicted
    assert ((risk >= 0) & (risk <= 1)).all()
    assert evaluation.overall["auroc"].value > 0.95


@pytest.mark.parametrize("model", BINARY_MODELS)
def test_twelve_rows_with_a_constant_column(model):
    X = np.column_stack([np.random.default_rng(0).normal(size=(12, 2)), np.ones(12)])
    study = Study(sample_of(X, np.arange(12) < 3))
    evaluation = study.evaluate(Recipe.of(model, "binary", selection="relief"))
    assert np.isfinite(study.training_set(0).relief()).all()
    assert evaluation.confusion(Threshold()).total == 12


def test_held_out_predictions_equal_a_scikit_learn_pipeline():
    random = np.random.default_rng(0)
    X = random.normal(5, 3, size=(60, 4))
    y = X @ [1, 2, 0, -1] + random.normal(size=60)
    X[random.random(X.shape) < 0.2] = np.nan
    study = Study(sample_of(X, y))
    ours = study.evaluate(Recipe.of("linear", "continuous", {"solver": "ridge", "penalty": 3}))
    pipeline = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), Ridge(alpha=3))
    folds = [(split.training(60), split.test) for split in study.splits.each]
    theirs = cross_val_predict(pipeline, X, y, cv=folds)
    assert ours.held_out.predicted == pytest.approx(theirs[ours.row])


@pytest.mark.parametrize("model", ["svm", "grnn", "ensemble"])
def test_scores_become_calibrated_risks(model):
    study = Study(mixed_sample(1500), Validation(folds=3))
    found = calibration(study.evaluate(Recipe.of(model, "binary")).held_out)
    assert found.slope.value == pytest.approx(1, abs=0.25)
    assert found.observed_to_expected.value == pytest.approx(1, abs=0.08)


@pytest.mark.parametrize("model", ["logistic", "ensemble"])
def test_a_wanted_sensitivity_is_about_reached_on_held_out_patients(model):
    evaluation = Study(mixed_sample(1000), Validation(folds=5)).evaluate(Recipe.of(model, "binary"))
    for wanted in (0.7, 0.9):
        reached = evaluation.metrics(Threshold(sensitivity=wanted))["sensitivity"].value
        assert reached == pytest.approx(wanted, abs=0.05)


@pytest.mark.parametrize("spread", [0.3, 0.5, 0.7])
def test_a_narrow_kernel_is_no_worse_than_the_event_rate(spread):
    sample = EXAMPLES["simulated"].load().sample
    recipe = Recipe.of("rbf", "binary", {"spread": spread, "neurons": 50}, scaling="range")
    evaluation = Study(sample, Validation(folds=5)).evaluate(recipe)
    assert evaluation.overall["brier"].value < sample.y.var() + 0.01


def test_the_threshold_starts_at_the_event_rate():
    sample = mixed_sample()
    assert Study(sample).evaluate(LOGISTIC).cut(Threshold()) == round(sample.y.mean(), 3)


def test_a_hold_out_allows_for_a_networks_random_start_and_leaves_a_regression_alone():
    study = Study(mixed_sample(200), Validation("holdout"))
    network, regression = (
        study.evaluate(Recipe.of(name, "binary")) for name in ("mlp", "logistic")
    )
    assert network.held_out.instability > 0.1
    assert regression.held_out.instability == 0


def test_an_early_result_waits_for_several_patients(monkeypatch):
    monkeypatch.setattr("wardlight.core.validation.study.SECONDS_WORTH_AN_EARLY_RESULT", -1)
    X, early = np.random.default_rng(0).normal(size=(30, 2)), []
    study = Study(sample_of(X, X[:, 0] > 0), Validation(folds=30))
    study.evaluate(LOGISTIC, early_result=early.append)
    assert len(early[0].row) == 8
