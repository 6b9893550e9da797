from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from tests.samples import mixed_sample, results_of, sample_of
from wardlight.core.errors import WardlightError
from wardlight.core.figures.comparison import forest_plot
from wardlight.core.models.catalogue import models_for
from wardlight.core.recipe import Recipe
from wardlight.core.relief import CLASSIC_RELIEF
from wardlight.core.validation.comparison import compare
from wardlight.core.validation.lineup import (
    Candidate,
    candidate_for,
    distinct,
    standard_lineup,
)
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study
from wardlight.core.validation.sweep import sweep_lineup, sweep_points, sweep_summary, sweepable


def candidate(model, kind="binary", **settings):
    return candidate_for(Recipe.of(model, kind, settings), kind)


@pytest.fixture
def study():
    return Study(mixed_sample(150), Validation(folds=3))


@pytest.fixture
def amounts():
    random = np.random.default_rng(0)
    X = random.normal(size=(80, 4))
    return Study(sample_of(X, X @ [3, 2, 1, 0] + random.normal(size=80)), Validation(folds=3))


@pytest.mark.parametrize("kind", ["binary", "continuous"])
def test_the_usual_lineup_changes_nothing_but_each_models_first_choice(kind):
    candidates = standard_lineup(kind)
    assert {each.recipe.model for each in candidates} == {entry.name for entry in models_for(kind)}
    for each in candidates:
        assert each.recipe == Recipe.of(each.recipe.model, kind, dict(each.recipe.settings[:1]))
        assert "paper" not in each.label


@pytest.mark.parametrize("kind", ["binary", "continuous"])
def test_a_row_that_departs_from_the_defaults_names_its_paper(kind):
    usual = {each.recipe for each in standard_lineup(kind)}
    departing = [each for each in standard_lineup(kind, "papers") if each.recipe not in usual]
    assert departing
    assert all(" paper: " in each.label for each in departing)


def test_the_papers_lineup_is_its_19_with_logistic_and_the_recommended_model():
    candidates = standard_lineup("binary", "papers", selection="relief", seed=4)
    assert Counter(each.recipe.model for each in candidates) == {
        "mlp": 3, "rbf": 3, "grnn": 3, "svm": 3, "ensemble": 7, "logistic": 1, "recommended": 1,
        "additive": 1, "points": 1,
    }  # fmt: skip
    assert {(each.recipe.selection, each.recipe.seed) for each in candidates} == {("relief", 4)}


def test_a_recipe_enters_once_and_no_label_twice():
    plain = candidate("logistic")
    alike = Candidate(plain.label, replace(plain.recipe, relief=CLASSIC_RELIEF))
    labels = [each.label for each in distinct([plain, Candidate("again", plain.recipe), alike])]
    assert labels == ["Logistic regression", "Logistic regression [2]"]


def test_one_failure_does_not_stop_the_rest(amounts):
    diverges = candidate("linear", "continuous", solver="gd", learning_rate=10)
    broken = Candidate("Broken", Recipe("linear", (("no such setting", 1),)))
    results = results_of(amounts, [diverges, broken, candidate("linear", "continuous")])
    assert "diverges" in results[0].failure
    assert results[1].failure == "It stopped unexpectedly (ValueError)."
    assert [each.label for each in compare(results).ranking] == ["Linear regression (Ridge)"]
    assert compare(results[:2]) is None


def test_a_wide_lead_is_a_clear_win_and_a_narrow_one_is_not(study):
    blunt, sharp, twin = (candidate("logistic", penalty=value) for value in (1e5, 1, 1.1))
    wide = compare(results_of(study, [blunt, sharp]))
    assert [each.label for each in wide.ranking] == [sharp.label, blunt.label]
    assert "is the clear winner" in wide.headline()
    narrow = compare(results_of(study, [blunt, sharp, twin]))
    assert narrow.headline().startswith("No clear winner")
    assert len(narrow.tied) == 1
    dots = [trace for trace in forest_plot(narrow).data if trace.xaxis == "x2"]
    briers = [each.evaluation.overall["brier"].value for each in narrow.ranking]
    assert [trace.x[0] for trace in dots] == sorted(briers)


def test_the_heading_of_an_unfinished_comparison_says_how_many_ran(study):
    blunt, sharp = (candidate("logistic", penalty=value) for value in (1e5, 1))
    broken = Candidate("Broken", Recipe("logistic", (("no such setting", 1),)))
    for candidates, planned, opening in [
        ([blunt, sharp], 21, "Only 2 of 21 models ran. Among those,"),
        ([blunt, sharp, broken], None, "Only 2 of 3 models ran (1 failed). Among those,"),
        ([sharp, broken], 21, "Only 1 of 21 models ran (1 failed)."),
    ]:
        headline = compare(results_of(study, candidates), planned=planned).headline()
        assert headline.startswith(opening)
        assert "winner" not in headline


def test_two_solvers_of_one_problem_tie(amounts):
    solvers = [candidate("linear", "continuous", solver=name) for name in ("lls", "cg", "gd")]
    assert len(compare(results_of(amounts, solvers)).tied) == 2


def test_settings_tried_by_hand_count_towards_the_correction(study):
    results = results_of(study, [candidate("logistic", penalty=1e5)])
    assert compare(results).among == 1
    by_hand = study.evaluate(candidate("logistic").recipe)
    comparison = compare(results, [by_hand])
    assert comparison.among == 2
    assert comparison.corrected["brier"].value == pytest.approx(by_hand.overall["brier"].value)
    assert "tried by hand" in comparison.findings()[-1]


def test_on_noise_it_says_that_nothing_beats_guessing():
    random = np.random.default_rng(1)
    study = Study(sample_of(random.normal(size=(80, 10)), np.arange(80) % 2), Validation(folds=4))
    comparison = compare(
        results_of(study, [candidate("logistic", penalty=p) for p in (0.01, 1, 100)])
    )
    assert any("None can be expected" in sentence for sentence in comparison.findings())


@pytest.mark.parametrize("kind", ["binary", "continuous"])
def test_every_hyperparameter_can_be_swept(kind):
    for each in standard_lineup(kind):
        for key in sweepable(each.recipe, kind):
            values = [dict(e.recipe.settings)[key] for e in sweep_lineup(each.recipe, key, kind)]
            assert len(set(values)) == len(values)
            assert dict(each.recipe.settings)[key] in (*values, None)
    with pytest.raises(WardlightError, match="no setting 'depth'"):
        sweep_lineup(Recipe.of("grnn", kind), "depth", kind)


def test_a_sweep_shows_overfitting(amounts):
    candidates = sweep_lineup(Recipe.of("grnn", "continuous"), "spread", "continuous")
    points = sweep_points(results_of(amounts, candidates))
    held_out = [point.evaluation.overall["mse"].value for point in points]
    assert points[0].training["mse"].value < 0.01 * held_out[0]
    assert 0 < np.argmin(held_out) < len(points) - 1
    assert f"would have picked {points[0].label}" in sweep_summary(points, "Spread")


def test_a_comparison_says_which_features_its_models_kept(study):
    def said(*methods):
        candidates = [
            candidate_for(Recipe.of("logistic", "binary", **m), "binary") for m in methods
        ]
        return " ".join(compare(results_of(study, distinct(candidates))).findings())

    assert "Features kept" not in said({})
    assert "Features kept: Relief's top 2." in said({"selection": 2})
    mixed = said({}, {"selection": 2, "relief": CLASSIC_RELIEF})
    assert "depending on the model: all, classic Relief's top 2." in mixed


def test_the_likely_leaders_run_first_and_the_slowest_last():
    recipes = [each.recipe for each in standard_lineup("binary")]
    assert [each.model for each in recipes[:4]] == [
        "logistic", "recommended", "additive", "ensemble",
    ]  # fmt: skip
    assert {each.settings[0][1] for each in recipes[-3:]} == {"br", "lpboost", "totalboost"}
