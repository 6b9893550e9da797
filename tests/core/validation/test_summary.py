from dataclasses import replace

import numpy as np
import pytest

from tests.core.validation.known_truth import AMOUNT, LINEAR, LOGISTIC, linear_sample
from tests.samples import predictions_of, sample_of
from wardlight.core.recipe import Recipe
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study
from wardlight.core.validation.summary import headline, method_notes


def notes_of(sample, recipe, **validation):
    study = Study(sample, Validation(**validation))
    return " ".join(method_notes(study, study.evaluate(recipe)))


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        ([499, 1, 1, 499], "Of 100 patients like these, it finds 49 of the 50"),
        ([499, 1, 1, 499], "with 1 false alarm."),
        ([500, 0, 0, 500], "finds 50 of the 50 with “Died”, with 0 false alarms."),
        ([122, 75, 13, 190], "finds 31 of the 34"),
        ([3, 0, 1, 99_996], "Of 1,000,000 patients like these, it finds 30 of the 40"),
    ],
)
def test_the_headline_rounds_neither_mistakes_nor_rare_events_away(counts, words):
    held_out = predictions_of(np.repeat([1, 0, 1, 0], counts), np.repeat([1, 1, 0, 0], counts))
    evaluation = Study(linear_sample(20, [1]), Validation(folds=2)).evaluate(LOGISTIC)
    evaluation = replace(evaluation, held_out=held_out, fold=np.zeros(len(held_out), dtype=int))
    assert words in headline(evaluation, Threshold(0.5))


def test_one_mistyped_value_that_swamps_the_error_is_pointed_out():
    sample = linear_sample(100, [2, 1], AMOUNT)
    assert not notes_of(sample, LINEAR, repeats=2)
    sample.y[0] = 1000
    assert "A single row accounts for 9" in notes_of(sample, LINEAR, repeats=2)


def test_one_fold_per_patient_says_how_it_departs_from_what_was_asked():
    notes = notes_of(linear_sample(20, [1]), LOGISTIC, folds=20, repeats=5)
    assert "set aside one patient" in notes
    assert "run once" in notes


def test_a_fit_that_gives_everyone_one_risk_says_so():
    sample = sample_of(np.ones((30, 1)), np.arange(30) % 2)
    assert "same risk" in notes_of(sample, Recipe.of("grnn", "binary"), folds=5)


@pytest.mark.parametrize("scaling", ["standard", "range"])
@pytest.mark.parametrize(
    ("model", "words"), [("logistic", "uses outliers as they are"), ("ensemble", "always sets")]
)
def test_a_scaling_that_keeps_outliers_says_whether_it_took_effect(model, words, scaling):
    sample = linear_sample(60, [2])
    assert "outliers" not in notes_of(sample, Recipe.of(model, "binary"), folds=2)
    assert words in notes_of(sample, Recipe.of(model, "binary", scaling=scaling), folds=2)
