from dataclasses import replace
from threading import Event

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.validation.known_truth import (
    AMOUNT,
    BINARY,
    LINEAR,
    LOGISTIC,
    linear_sample,
    sample_of,
)
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.folds import PatientStrata
from wardlight.core.recipe import Recipe
from wardlight.core.validation.checks import bounds
from wardlight.core.validation.checks.importance import importance
from wardlight.core.validation.checks.learning_curve import learning_curve
from wardlight.core.validation.checks.relief_stability import (
    relief_stability,
    shuffle_among_patients,
)
from wardlight.core.validation.checks.stability import Stability, stability
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study
from wardlight.core.work import Cancelled, cancellable

LEAST_SQUARES = Recipe.of("linear", "continuous", {"solver": "lls"})


def test_learning_curve_follows_the_theory_of_least_squares_and_ends_at_the_evaluation():
    study = Study(linear_sample(600, [1] * 20, AMOUNT))
    curve = learning_curve(study, LEAST_SQUARES)
    for point in curve.points:
        expected = np.sqrt(1 + 21 / (point.patients - 22))
        assert point.held_out.value == pytest.approx(expected, rel=0.1)
        assert point.training < point.held_out.value
    assert curve.points[-1].held_out == study.evaluate(LEAST_SQUARES).overall["rmse"]
    assert curve.last_doubling.value == pytest.approx(21 / 518 - 21 / 248, abs=0.02)


def test_a_tiny_cohort_loses_the_sizes_that_cannot_be_fitted():
    curve = learning_curve(Study(linear_sample(30, [2]), Validation(folds=30)), LOGISTIC)
    assert curve.points[0].patients >= 8
    with pytest.raises(WardlightError, match="too few"):
        learning_curve(Study(linear_sample(10, [1], AMOUNT)), LINEAR)


def test_importance_follows_the_theory_of_a_linear_model():
    # Shuffling a feature of weight w adds 2w² to a squared error of 1.
    rises = importance(Study(linear_sample(3000, [0, 1, 2], AMOUNT)), LINEAR).rises
    assert list(rises) == ["x2", "x1", "x0"]
    assert [rise.value for rise in rises.values()] == pytest.approx([8, 2, 0], rel=0.1, abs=0.01)


def test_trees_that_memorise_noise_find_little_of_importance():
    trees = Recipe.of("ensemble", "binary", {"method": "bag"})
    rises = importance(Study(linear_sample(200, [0] * 8)), trees).rises
    assert max(rise.value for rise in rises.values()) < 0.1


def test_a_wide_cohort_shuffles_a_stated_share_of_its_features():
    checked = importance(Study(linear_sample(60, [4] + [0] * 120, AMOUNT)), LINEAR)
    assert (len(checked.rises), next(iter(checked.rises))) == (100, "x0")
    assert "top 100 of the 121" in checked.method


def test_stability_matches_the_standard_error_of_least_squares():
    sample = linear_sample(400, [1] * 4, AMOUNT)
    checked = stability(sample, LEAST_SQUARES)
    assert checked.refits.shape == (200, 400)
    assert checked.refits.var(axis=0).mean() == pytest.approx(5 / 400, rel=0.2)


def test_stability_draws_patients_so_copied_rows_do_not_steady_it():
    sample = linear_sample(60, [1, 1], AMOUNT)
    once, copied = (
        stability(each, LEAST_SQUARES, refits=20).mean_difference.mean()
        for each in (sample, sample.take(np.repeat(np.arange(60), 5)))
    )
    assert copied == pytest.approx(once)


def test_each_patients_difference_and_crossings():
    refits = np.array([[0.1, 0.7], [0.5, 0.9], [0.3, 0.4], [0.3, 0.8]])
    checked = Stability(BINARY, np.arange(2), np.array([0.3, 0.8]), refits, "")
    assert checked.mean_difference == pytest.approx([0.1, 0.15])
    assert checked.crossing(0.5).tolist() == [0.25, 0.25]
    assert checked.least_steady(0.5, 1).index.tolist() == [1]


@pytest.mark.slow
def test_relief_finds_the_signal_and_seldom_any_among_noise():
    checked = relief_stability(linear_sample(200, [3] + [0] * 15))
    assert checked.beats_luck[0]
    assert checked.beats_luck.sum() <= 2
    assert checked.rank_range()[:, 0].tolist() == [1, 1, 1]
    noise = [relief_stability(linear_sample(40, [0] * 30, seed=seed)) for seed in range(60)]
    # At the promised 5%, more than six of sixty has a chance of 3%.
    assert sum(each.beats_luck.any() for each in noise) <= 6


@given(st.lists(st.integers(0, 8), min_size=1, max_size=40))
def test_a_shuffle_moves_whole_patients(owners):
    owners = np.array(owners)
    sample = sample_of(np.zeros((len(owners), 1)), owners, AMOUNT, owners)
    shuffled = shuffle_among_patients(sample.y, PatientStrata.of(sample), np.random.default_rng(0))
    assert len(set(zip(owners, shuffled, strict=True))) == len(set(owners))
    assert set(shuffled) == set(owners)


def test_a_large_cohort_is_drawn_from_by_patient_and_says_so():
    sample = replace(linear_sample(40_000, [1], AMOUNT), patients=np.arange(40_000) // 4)
    draw = bounds.draw_patients(sample, 2_000, seed=0)
    assert (len(draw.sample), draw.sample.patient_count) == (2_000, 500)
    assert "500 of the 10,000" in draw.note
    rare = sample_of(sample.X, np.arange(40_000) < 200)
    assert bounds.draw_patients(rare, 2_000, seed=0).sample.event_count == 100
    assert "5,000 of the 10,000" in learning_curve(Study(sample), LINEAR).method


@pytest.mark.filterwarnings("ignore:.*tasks")
def test_a_check_reports_progress_and_stops_when_cancelled():
    cancel, seen = Event(), []

    def progress(done, total):
        seen.append(done)
        if done == 3:
            cancel.set()

    with cancellable(cancel), pytest.raises(Cancelled):
        stability(linear_sample(100, [1]), LOGISTIC, progress, refits=5000)
    assert seen[:4] == [0, 1, 2, 3]
    assert len(seen) < 5000
