import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.samples import sample_of
from wardlight.core.errors import WardlightError
from wardlight.core.validation.splits import Validation, make_splits


def cohort_of(events, others, visits=1):
    y = np.repeat([1, 0], [events, others])
    patients = np.repeat(np.arange(len(y)), visits)
    return sample_of(np.zeros((len(patients), 1)), y[patients], patients)


@given(st.integers(3, 30), st.integers(10, 60), st.integers(2, 12), st.integers(0, 99))
def test_each_patient_is_tested_once_a_repeat_and_never_trained_on(events, others, folds, seed):
    visits = np.random.default_rng(seed).integers(1, 4, events + others)
    sample = cohort_of(events, others, visits)
    splits = make_splits(sample, Validation(folds=folds, repeats=2, seed=seed)).each
    for repeat in (0, 1):
        tests = [split.test for split in splits if split.repeat == repeat]
        assert sorted(np.concatenate(tests)) == list(range(len(sample)))
        event_counts = [sample.take(test).event_count for test in tests]
        assert 1 <= min(event_counts) >= max(event_counts) - 1
    for split in splits:
        trained = sample.patients[split.training(len(sample))]
        assert not set(trained) & set(sample.patients[split.test])


def test_the_severity_papers_hold_out_is_50_and_30():
    sample = cohort_of(27, 53)
    (split,) = make_splits(sample, Validation("holdout", test_share=0.375)).each
    assert (len(split.training(80)), len(split.test)) == (50, 30)
    assert sample.y[split.test].sum() == round(27 * 0.375)


def test_a_rare_outcome_gets_fewer_folds_and_a_note():
    splits = make_splits(cohort_of(4, 8), Validation())
    assert len(splits.each) == 4
    assert "4 folds" in splits.note


def test_one_fold_per_patient_trains_on_the_same_event_rate_every_time():
    sample = cohort_of(5, 15)
    splits = make_splits(sample, Validation(folds=20)).each
    assert [list(split.test) for split in splits] == [[row] for row in range(20)]
    assert {sample.y[split.training(20)].mean() for split in splits} == {4 / 18}


@pytest.mark.parametrize(
    ("sample", "validation", "cause"),
    [
        (cohort_of(2, 30), Validation(), "rarer one"),
        (cohort_of(2, 2), Validation(), "at least 5 patients"),
        (cohort_of(3, 30), Validation("holdout", test_share=0.1), "too few patients"),
    ],
)
def test_too_few_patients_get_a_message(sample, validation, cause):
    with pytest.raises(WardlightError, match=cause):
        make_splits(sample, validation)
