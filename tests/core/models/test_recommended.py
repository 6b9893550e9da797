from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.optimize import nnls
from scipy.special import expit
from sklearn.datasets import load_breast_cancer, make_friedman1

from tests.samples import BINARY, CONTINUOUS, mixed_sample, sample_of
from wardlight.core.fitting.blend import blend
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.models.base import TrainingData
from wardlight.core.models.kernels.svm import SVMClassifier
from wardlight.core.recipe import Recipe
from wardlight.core.validation.calibration import calibration
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study


def evaluate(sample, model="recommended"):
    return Study(sample, Validation(folds=3)).evaluate(Recipe.of(model, sample.outcome.kind))


def blended(scores, lines):
    return np.mean([line.apply(score) for line, score in zip(lines, scores, strict=True)], axis=0)


def test_with_many_patients_the_blend_recovers_the_true_log_odds():
    random = np.random.default_rng(0)
    timid, vote, useless = random.normal(size=(3, 40_000))
    truth = 2 * timid + vote - 1
    y = 1.0 * (random.random(40_000) < expit(truth))
    scores = np.array([timid, vote / 3, useless])
    weights, lines = blend(BINARY, scores, ["log_odds", "signed_risk", "log_odds"], y, len(y))
    assert weights == pytest.approx([2, 1, 0], abs=0.12)
    assert np.abs(blended(scores, lines) - truth).mean() < 0.1


@given(st.integers(0, 100), st.sampled_from([1e-6, 1.0, 1e6]))
def test_amounts_are_blended_by_nonnegative_least_squares_in_any_unit(seed, unit):
    random = np.random.default_rng(seed)
    y = random.normal(5, 2, 5000)
    scores = y + random.normal(size=(3, 5000)) * [[1], [2], [4]]
    weights, _ = blend(CONTINUOUS, unit * scores, ["outcome"] * 3, unit * y, len(y))
    assert weights == pytest.approx(nnls(scores.T - y.mean(), y - y.mean())[0], abs=0.02)


def test_copies_of_rows_are_no_more_evidence():
    random = np.random.default_rng(0)
    y, scores = np.arange(30.0) % 2, random.normal(size=(3, 30))
    once, _ = blend(BINARY, scores, ["log_odds"] * 3, y, 30)
    copied, _ = blend(BINARY, np.tile(scores, 20), ["log_odds"] * 3, np.tile(y, 20), 30)
    assert copied == pytest.approx(once, abs=1e-4)


def test_it_is_accurate_and_calibrated_on_breast_cancer():
    evaluation = evaluate(sample_of(*load_breast_cancer(return_X_y=True)))
    assert evaluation.overall["auroc"].value > 0.99
    assert evaluation.overall["brier"].value < 0.03
    slope = calibration(evaluation.held_out).slope
    assert slope.low < 1 < slope.high


def test_it_follows_curves_that_a_line_cannot_and_keeps_up_with_a_line():
    X, curved = make_friedman1(400, noise=1, random_state=0)
    straight = 30 * X.sum(axis=1) + np.random.default_rng(0).normal(size=400)
    for y, most in ((curved, 0.6), (straight, 1.1)):
        ours, ridge = (
            evaluate(sample_of(X, y), model).overall["mse"].value
            for model in ("recommended", "linear")
        )
        assert ours < most * ridge


@pytest.mark.parametrize("is_binary", [True, False])
def test_patients_repeated_rows_do_not_pass_for_skill(is_binary):
    random, patients = np.random.default_rng(0), np.repeat(np.arange(60), 10)
    X = random.normal(size=(60, 8))[patients] + random.normal(0, 0.05, (600, 8))
    y = (np.arange(60) % 2 if is_binary else random.normal(size=60))[patients]
    held_out = evaluate(sample_of(X, y, patients)).held_out
    assert np.square(held_out.predicted - held_out.y).mean() < 1.15 * y.var()


def test_it_learns_from_what_is_missing_and_keeps_no_rows():
    random, y = np.random.default_rng(0), np.arange(200) % 2
    X = random.normal(size=(200, 3))
    X[(y == 1) & (random.random(200) < 0.9), 0] = np.nan
    model = fit(Recipe.of("recommended", "binary"), TrainingSet(sample_of(X, y))).model
    unmeasured, typical = model.predict(np.array([[np.nan, 0, 0], [0.5, 0, 0]]))
    assert unmeasured > 0.9
    assert typical < 0.25
    assert not model.holds_patient_rows


def test_a_mistyped_value_cannot_run_away_with_the_risk():
    model = fit(Recipe.of("recommended", "binary"), TrainingSet(mixed_sample(200))).model
    risks = model.predict(np.array([[0, 0, value, 0, 1.0] for value in (1e4, 1e12)]))
    assert 0.001 < risks.min() <= risks.max() < 0.999


@pytest.mark.slow
def test_it_finds_a_few_strong_markers_among_hundreds():
    random = np.random.default_rng(0)
    X = random.normal(size=(240, 600))
    sample = sample_of(X, 2 * X[:, :3].sum(axis=1) + random.logistic(size=240) > 0)
    assert evaluate(sample).overall["auroc"].value > 0.8
    assert evaluate(sample, "logistic").overall["auroc"].value < 0.75


def test_a_large_cohort_is_sampled_but_a_rare_event_keeps_every_row():
    random = np.random.default_rng(0)
    X, noise = random.normal(size=(12_000, 2)), random.logistic(size=12_000)
    forest = Recipe.of("recommended", "binary").members("binary")[-2].estimator
    for shift, is_sampled in ((0, True), (-6, False)):
        target = np.where(X[:, 0] + noise + shift > 0, 1.0, -1.0)
        notes = forest.train(TrainingData(X, target))[1].notes
        assert any("10,000 of the 12,000" in note for note in notes) == is_sampled


@pytest.mark.parametrize(("shift", "fits"), [(0, 3), (-4, 4)])
def test_inner_folds_stop_once_they_have_held_out_enough_of_each_outcome(monkeypatch, shift, fits):
    random, calls, train = np.random.default_rng(0), [], SVMClassifier.train
    X, new = random.normal(size=(2, 4_000, 2))
    sample = sample_of(X, X[:, 0] + shift + random.logistic(size=4_000) > 0)
    monkeypatch.setattr(SVMClassifier, "train", lambda *given: calls.append(1) or train(*given))
    model = fit(Recipe.of("svm", "binary", {"kernel": "linear"}), TrainingSet(sample)).model
    assert len(calls) == fits
    assert np.abs(model.predict(new) - expit(new[:, 0] + shift)).mean() < 0.03


def test_a_large_blend_is_weighed_on_many_patients_and_none_that_it_learnt_from(monkeypatch):
    random = np.random.default_rng(0)
    X = random.normal(size=(60_000, 2))
    sample = sample_of(X, X[:, 0] + random.logistic(size=len(X)) > 0)
    sample = replace(sample, patients=np.arange(len(X)) // 3)
    training, weighed = TrainingSet(sample, np.arange(54_000)), []
    monkeypatch.setattr(
        "wardlight.core.fitting.fit.blend", lambda *given: weighed.append(given[3]) or blend(*given)
    )
    fit(Recipe.of("recommended", "binary"), training)
    (inner, fold), *_ = training.inner_folds(0)
    unseen = training.unseen_by(inner, 0)
    assert_array_equal(weighed[0], unseen.y)
    assert len(unseen.rows) == pytest.approx(20_000, abs=3)
    assert len(fold.rows) < 7_000
    assert unseen.rows.max() < 54_000
    assert not set(unseen.patients) & set(inner.patients)
