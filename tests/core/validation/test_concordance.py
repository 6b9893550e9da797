from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import auc, roc_auc_score

from tests.core.validation.known_truth import LOGISTIC, linear_sample, sample_of
from tests.samples import predictions_of
from wardlight.core.validation import curves
from wardlight.core.validation.metrics import auroc
from wardlight.core.validation.optimism import correct_for_picking
from wardlight.core.validation.paired import paired_difference
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study


def in_folds(seed, rows=60):
    random = np.random.default_rng(seed)
    y = np.arange(rows) % 3 == 0
    risk = (0.3 * y + 0.7 * random.random(rows)).round(1)
    return replace(predictions_of(y, risk), fold=random.integers(7, size=rows))


def held_out(sample, **validation):
    return Study(sample, Validation(**validation)).evaluate(LOGISTIC).held_out


@given(st.integers(0, 1000))
def test_auroc_is_scikit_learns_in_each_fold_by_its_pairs_and_is_the_curves_area(seed):
    predictions = in_folds(seed)
    folds = [predictions.take(predictions.fold == k) for k in range(7)]
    folds = [each for each in folds if len(set(each.y)) == 2]
    expected = np.average(
        [roc_auc_score(each.y, each.predicted) for each in folds],
        weights=[each.y.sum() * (1 - each.y).sum() for each in folds],
    )
    assert auroc(predictions).value == pytest.approx(expected)
    assert auc(*curves.roc(predictions)) == pytest.approx(expected)


def test_one_late_case_of_a_rare_event_does_not_hide_the_early_ones():
    """Each fold has one event. Four come first, and the fifth after half of the others."""
    fold, rank = np.divmod(np.arange(505), 101)
    y = rank == np.where(fold < 4, 0, 50)
    x, sensitivity = curves.roc(replace(predictions_of(y, 1 - rank / 101), fold=fold))
    assert np.interp([0.01, 0.3, 0.6], x, sensitivity) == pytest.approx([0.8, 0.8, 1])


def test_a_folds_own_level_changes_no_auroc_curve_or_comparison():
    plain = in_folds(0)
    shifted = replace(plain, predicted=(plain.predicted + plain.fold) / 8)
    assert auroc(shifted) == auroc(plain)
    assert np.allclose(curves.roc(shifted), curves.roc(plain))
    assert paired_difference(shifted, plain)["auroc"].value == 0
    assert correct_for_picking([shifted])[1]["auroc"] == correct_for_picking([plain])[1]["auroc"]


def test_folds_that_hold_no_pair_leave_it_undefined():
    predictions = replace(predictions_of([0, 0, 1, 1], [0.1, 0.2, 0.3, 0.4]), fold=np.arange(4))
    assert not auroc(predictions).is_defined


@pytest.mark.parametrize("validation", [{}, {"repeats": 3}, {"folds": 45}])
def test_a_predictor_that_never_varies_scores_exactly_a_half(validation):
    sample = sample_of(np.ones((45, 1)), np.arange(45) < 13)
    found = auroc(held_out(sample, **validation))
    assert found.value == 0.5
    assert found.high > 0.65


def test_holding_out_each_patient_gives_one_predictor_its_own_auroc():
    sample = linear_sample(50, [2])
    predictions, expected = held_out(sample, folds=50), roc_auc_score(sample.y, sample.X[:, 0])
    assert auroc(predictions).value == pytest.approx(expected, abs=0.002)
    assert auc(*curves.roc(predictions)) == pytest.approx(auroc(predictions).value)


@pytest.mark.slow
def test_noise_averages_a_half_and_its_interval_covers_that():
    found = [auroc(held_out(linear_sample(80, [0] * 8, seed=seed))) for seed in range(100)]
    assert np.mean([each.value for each in found]) == pytest.approx(0.5, abs=0.02)
    assert np.mean([each.low <= 0.5 <= each.high for each in found]) >= 0.9


def test_only_a_model_that_learns_luck_has_its_interval_widened():
    assert held_out(linear_sample(1000, [2, 1])).widening < 1.02
    assert held_out(linear_sample(80, [0] * 8)).widening > 1.3
    assert held_out(linear_sample(80, [0] * 8), scheme="holdout").widening == 1
