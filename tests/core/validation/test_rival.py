from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

from tests.samples import results_of
from wardlight.core.errors import WardlightError
from wardlight.core.intake.cohort import CohortChoices, build_cohort
from wardlight.core.intake.read import read_table
from wardlight.core.models.catalogue import BASELINE
from wardlight.core.recipe import Recipe
from wardlight.core.validation.calibration import observed_to_expected
from wardlight.core.validation.comparison import compare
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.leaderboard import leaderboard
from wardlight.core.validation.lineup import candidate_for
from wardlight.core.validation.paired import paired_difference
from wardlight.core.validation.rival import evaluate_rival, evaluate_rivals, rival_columns
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study

ROWS = 400
COLOURS = np.array(["red", "amber", "yellow", "green"])


def simulated(outcome="died"):
    """A nurse's level, on which 1 is the most urgent, in three spellings."""
    random = np.random.default_rng(0)
    illness = random.normal(size=ROWS)
    level = 4 - np.digitize(illness + random.normal(0, 0.3, ROWS), [-0.6, 0.2, 1])
    frame = pd.DataFrame(
        {
            "marker": (illness + random.normal(0, 2, ROWS)).round(2),
            "level": level,
            "colour": COLOURS[level - 1],
            "patchy": np.where(np.arange(ROWS) % 3, level, np.nan),
            "scarce": np.where(np.arange(ROWS) % 2, COLOURS[level - 1], None),
            "elsewhere": np.where(np.arange(ROWS) % 3, np.nan, level),
            "remark": [f"seen in bay {row}" for row in range(ROWS)],
            "died": (2 * illness + random.logistic(size=ROWS) > 1).astype(int),
            "days": (10 + 3 * illness + random.normal(size=ROWS)).round(1),
        }
    )
    table = read_table(frame.to_csv(index=False).encode(), "simulated.csv")
    return build_cohort(table, CohortChoices(outcome, only=("marker",)))


@pytest.fixture(scope="module")
def cohort():
    return simulated()


@pytest.mark.parametrize("column", ["level", "colour"])
@pytest.mark.parametrize("validation", [Validation(), Validation(folds=3, repeats=2)])
def test_its_auroc_is_the_columns_own_whatever_its_direction_or_spelling(
    cohort, column, validation
):
    rival = evaluate_rival(Study(cohort.sample, validation), cohort, column)
    expected = roc_auc_score(cohort.sample.y, -cohort.values["level"])
    assert rival.overall["auroc"].value == pytest.approx(expected)
    assert observed_to_expected(rival.held_out).value == pytest.approx(1, abs=0.03)
    assert rival.metrics(Threshold(sensitivity=0.9))["sensitivity"].value >= 0.88


@pytest.mark.parametrize("column", ["level", "colour", "patchy"])
def test_at_any_threshold_it_flags_as_some_cut_of_the_score_does(cohort, column):
    rival = evaluate_rival(Study(cohort.sample), cohort, column)
    level = cohort.values["level"].to_numpy()[rival.row]
    # A level's typical risk is where the folds disagree about it.
    risks = [np.median(rival.held_out.predicted[level == each]) for each in range(1, 5)]
    wanted = [Threshold(sensitivity=share) for share in (0.5, 0.8, 0.9, 0.97)]
    for threshold in [*map(Threshold, risks), *wanted]:
        flagged = rival.for_flags.predicted >= rival.cut(threshold)
        assert np.array_equal(flagged, level <= level[flagged].max(initial=0))
        assert not threshold.is_missed_by(flagged[rival.held_out.y == 1].mean())


@pytest.mark.parametrize("column", ["level", "colour", "patchy"])
def test_held_out_outcomes_do_not_reach_it(cohort, column):
    study = Study(cohort.sample)
    before = evaluate_rival(study, cohort, column)
    y, test = cohort.sample.y.copy(), study.splits.each[0].test
    y[test] = 1 - y[test]
    study.sample = replace(cohort.sample, y=y)
    after, first = evaluate_rival(study, cohort, column), before.fold == 0
    assert (before.held_out.predicted == after.held_out.predicted)[first].all()
    assert (before.held_out.predicted != after.held_out.predicted)[~first].any()


def against(cohort, columns, validation=None):
    study = Study(cohort.sample, validation)
    kind = cohort.sample.outcome.kind
    results = results_of(study, [candidate_for(Recipe.of(BASELINE[kind], kind), kind)])
    return compare(results, rivals=evaluate_rivals(study, cohort, columns)), results[0].evaluation


def test_a_rival_with_gaps_is_judged_where_it_is_recorded(cohort):
    comparison, model = against(cohort, ["patchy"])
    known, (rival,) = cohort.values["patchy"].notna().to_numpy(), comparison.rivals
    assert comparison.ranking[0].is_rival
    assert comparison.best.label == "Logistic regression"
    own = roc_auc_score(cohort.sample.y[known], -cohort.values["patchy"][known])
    assert rival.overall["auroc"].value == pytest.approx(own)
    recorded = model.held_out.take(known[model.row])
    assert comparison.best.evaluation.overall["brier"].value == pytest.approx(
        brier_score_loss(recorded.y, recorded.predicted)
    )
    assert "the 266 of 400 tested patients who have a value for patchy" in comparison.caution()
    sentence = comparison.findings()[0]
    assert "does worse than current practice (patchy)" in sentence
    assert f"{paired_difference(recorded, rival.held_out)['brier'].value:.3f}" in sentence


@pytest.mark.parametrize("outcome", ["died", "days"])
@pytest.mark.parametrize(
    "validation", [Validation(folds=3, repeats=2), Validation("holdout"), Validation(folds=150)]
)
@pytest.mark.slow
def test_with_several_rivals_every_row_is_on_the_patients_who_have_them_all(outcome, validation):
    columns = ["level", "patchy", "scarce", "PATCHY"]
    comparison, model = against(simulated(outcome), columns, validation)
    shared = [row for row in model.row if row % 3 and row % 2]
    assert [each.evaluation.row.tolist() for each in comparison.ranking] == [shared] * 4
    assert f"the {len(set(shared))} of {len(set(model.row))} tested" in comparison.caution()
    assert sum("current practice" in sentence for sentence in comparison.findings()) == 3
    assert len(leaderboard(comparison, Threshold(sensitivity=0.9))) == 4


def test_a_complete_rival_leaves_the_models_figures_alone(cohort):
    comparison, model = against(cohort, ["level"])
    assert comparison.best.evaluation is model
    assert comparison.caution() == ""


def test_rivals_that_share_no_patient_are_refused(cohort):
    with pytest.raises(WardlightError, match=r"Too few .* each of patchy, elsewhere"):
        evaluate_rivals(Study(cohort.sample), cohort, ["patchy", "elsewhere"])


def test_a_continuous_outcome_gets_a_least_squares_line():
    cohort = simulated("days")
    rival = evaluate_rival(Study(cohort.sample), cohort, "marker")
    r = np.corrcoef(cohort.values["marker"], cohort.sample.y)[0, 1]
    assert rival.overall["r2"].value == pytest.approx(r**2, abs=0.02)
    assert rival.is_predictor


@pytest.mark.parametrize("column", ["died", "remark"])
def test_the_outcome_and_free_text_are_refused(cohort, column):
    assert column not in rival_columns(cohort)
    with pytest.raises(WardlightError, match="cannot stand for current practice"):
        evaluate_rival(Study(cohort.sample), cohort, column)


def test_on_a_rivals_patients_a_model_keeps_its_threshold_and_a_missed_target_is_said(cohort):
    comparison, model = against(cohort, ["scarce"])
    (place,) = (i for i, each in enumerate(comparison.ranking) if not each.is_rival)
    part, marks = comparison.ranking[place].evaluation.held_out, set()
    for wanted in np.arange(0.1, 1, 0.02):
        threshold = Threshold(sensitivity=wanted)
        row, cut = leaderboard(comparison, threshold)[place], model.cut(threshold)
        assert row["Threshold"] == f"{cut:.1%}"
        is_missed = np.mean(part.predicted[part.y == 1] >= cut) < wanted - 1e-9
        assert ("below target" in row["Sensitivity"]) == is_missed
        marks.add(is_missed)
    assert marks == {True, False}
