from dataclasses import replace

import numpy as np
import pytest

from tests.core.validation.known_truth import LOGISTIC
from tests.samples import BINARY
from wardlight.core.dataset import Dataset, Feature
from wardlight.core.errors import WardlightError
from wardlight.core.report.missing_section import missing_section
from wardlight.core.validation.checks.chained_equations import drawn_in
from wardlight.core.validation.checks.missing_data import missing_data
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study

FEATURES = (Feature("urea"), Feature("creatinine"), Feature("stage", ("b", "c", "a")))


def simulated(share, count=400):
    """The three findings follow one another, and the stages are not coded in their order."""
    random = np.random.default_rng(0)
    kidney = random.normal(size=count)
    stage = np.array([2, 0, 1])[np.digitize(kidney, [-0.5, 0.5])]
    whole = np.column_stack([np.exp(kidney), kidney + random.normal(0, 0.3, count), stage])
    X = np.where(random.random(whole.shape) < [share, 0, share], np.nan, whole)
    y = (kidney + random.normal(size=count) > 0.5) * 1.0
    return Dataset(X, y, np.arange(count), FEATURES, BINARY), whole


def test_draws_follow_the_other_findings_and_are_values_that_training_patients_had():
    (sample, whole), rows = simulated(0.3), np.arange(300)
    filled, gaps = drawn_in(sample, rows, 0), np.isnan(sample.X)
    assert np.array_equal(filled[~gaps], whole[~gaps])
    assert np.isin(filled[gaps[:, 0], 0], sample.X[rows, 0]).all()
    assert np.corrcoef(np.log([filled[gaps[:, 0], 0], whole[gaps[:, 0], 0]]))[0, 1] > 0.8
    assert (filled == whole)[gaps[:, 2], 2].mean() > 0.65
    assert not np.array_equal(filled, drawn_in(sample, rows, 1))


def test_nothing_is_learnt_from_the_outcome_or_from_held_out_patients():
    (sample, _), rows = simulated(0.3), np.arange(300)
    changed = sample.X.copy()
    changed[300:, :2] *= 50
    other = replace(sample, X=changed, y=1 - sample.y)
    assert np.array_equal(drawn_in(sample, rows, 0)[rows], drawn_in(other, rows, 0)[rows])


def test_each_way_matches_doing_it_by_hand():
    sample, _ = simulated(0.3)
    study = Study(sample, Validation(folds=2))
    checked, usual = missing_data(study, LOGISTIC), study.evaluate(LOGISTIC)
    complete = ~np.isnan(sample.X).any(axis=1)
    assert np.allclose(checked.imputed.default.predicted, usual.held_out.predicted)
    assert np.allclose(
        checked.complete.default.predicted, usual.held_out.predicted[complete[usual.row]]
    )
    assert checked.complete.own.patient_count == complete.sum()
    assert not np.allclose(checked.complete.own.predicted, checked.complete.default.predicted)
    assert len(missing_section(checked).table) == 4


@pytest.mark.parametrize(("share", "words"), [(0, "No value is missing"), (0.85, "are too few")])
def test_it_says_when_a_way_does_not_apply(share, words):
    study = Study(simulated(share)[0], Validation(folds=2))
    assert words in missing_section(missing_data(study, LOGISTIC)).sentence


def test_too_many_incomplete_columns_are_refused():
    X = np.where(np.eye(120), np.nan, 1.0)
    features = tuple(Feature(str(at)) for at in range(120))
    sample = Dataset(X, np.arange(120) % 2.0, np.arange(120), features, BINARY)
    with pytest.raises(WardlightError, match="fewer predictors"):
        missing_data(Study(sample), LOGISTIC)
