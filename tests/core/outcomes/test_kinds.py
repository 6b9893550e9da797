"""What every kind of outcome must do, from a file's column to the triage list and the report."""

from dataclasses import astuple, dataclass, replace
from typing import get_args

import numpy as np
import pandas as pd
import pytest

from tests import wards
from tests.core.outcomes.kinds import options_for, patients
from tests.samples import results_of
from wardlight.api.cohort import CohortOptions, choices_from
from wardlight.api.options import read_keywords
from wardlight.core.dataset import OutcomeKind
from wardlight.core.errors import WardlightError
from wardlight.core.external.recalibration import correction, recalibrate
from wardlight.core.external.validation import measure, validate_externally
from wardlight.core.figures.comparison import forest_plot
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.intake.cohort import build_cohort
from wardlight.core.intake.read import read_table
from wardlight.core.intake.table_one import by_outcome
from wardlight.core.models.catalogue import BASELINE
from wardlight.core.outcomes import OUTCOME_TYPES
from wardlight.core.recipe import Recipe
from wardlight.core.relief import Relief
from wardlight.core.report.check_sections import section_of
from wardlight.core.report.content import build_report
from wardlight.core.report.render import render
from wardlight.core.report.views import VIEWS, view_of
from wardlight.core.triage.bands import HIGH, LOW
from wardlight.core.triage.explaining.explanation import explain
from wardlight.core.triage.export import list_table
from wardlight.core.triage.saved.building import build_saved_model
from wardlight.core.validation.checks.by_group import held_out_groups, subgroups
from wardlight.core.validation.checks.groups import groups_by
from wardlight.core.validation.checks.importance import importance
from wardlight.core.validation.checks.learning_curve import learning_curve
from wardlight.core.validation.checks.stability import stability
from wardlight.core.validation.comparison import compare
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.leaderboard import leaderboard
from wardlight.core.validation.lineup import Candidate
from wardlight.core.validation.metrics import METRICS, overall_metrics
from wardlight.core.validation.optimism import correct_for_picking
from wardlight.core.validation.paired import paired_difference
from wardlight.core.validation.rival import evaluate_rivals
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study
from wardlight.core.validation.verdict import verdict


def cohort_of(frame, kind):
    table = read_table(wards.as_csv(frame), "simulated.csv")
    options = options_for(kind)
    given = {"outcome": options.pop("outcome")} | read_keywords(options, CohortOptions)
    return build_cohort(table, choices_from(table, given))


@dataclass
class Case:
    name: str

    def __post_init__(self):
        self.cohort = cohort_of(patients(), self.name)
        self.sample = self.cohort.sample
        self.kind = self.sample.outcome.type
        self.study = Study(self.sample, Validation(folds=3))
        self.recipe = Recipe.of(BASELINE[self.name], self.name)
        self.evaluation = self.study.evaluate(self.recipe)
        self.held_out, self.cut = self.evaluation.held_out, self.evaluation.cut(Threshold())
        self.saved = build_saved_model(self.cohort, self.study, self.evaluation, Threshold())


@pytest.fixture(scope="module", params=OUTCOME_TYPES)
def case(request):
    return Case(request.param)


def test_every_kind_has_a_type_a_view_and_a_baseline():
    for table in (OUTCOME_TYPES, VIEWS, BASELINE):
        assert table.keys() <= set(get_args(OutcomeKind))


def test_a_later_file_is_coded_as_the_cohort_was_and_a_blank_is_unknown(case):
    frame = patients()
    frame.loc[3, case.sample.outcome.column] = np.nan
    y = wards.admitted(frame, case.saved).patients.y
    assert case.sample.outcome.kind == case.name
    assert np.isnan(y[3]).all()
    assert np.array_equal(np.delete(y, 3, 0), np.delete(case.sample.y, 3, 0))


def test_a_patient_written_twice_is_one_patient_with_the_same_outcome(case):
    frame = patients()
    twice = cohort_of(pd.concat([frame, frame.assign(age=frame["age"] + 1)]), case.name)
    assert np.array_equal(twice.sample.y, case.sample.y)


def test_strata_and_table_one_hold_everyone_once_and_folds_share_strata_evenly(case):
    strata = np.array(case.kind.by_stratum(case.sample.y))
    assert (strata.sum(axis=0) == 1).all()
    in_folds = [strata[:, split.test].sum(axis=1) for split in case.study.splits.each]
    assert np.ptp(in_folds, axis=0).max() <= 1
    first, second = (set(half.patients) for half in by_outcome(case.sample).values())
    assert first ^ second == set(case.sample.patients)


@pytest.mark.parametrize("algorithm", ["classic", "ranks"])
def test_relief_puts_a_marker_above_a_coin_toss(case, algorithm):
    weights = TrainingSet(case.sample).relief(Relief(algorithm), 0)
    assert weights[wards.FINDINGS.index("crp")] > weights[wards.FINDINGS.index("sex")]


def test_a_copy_of_the_outcome_is_caught_as_a_leak(case):
    frame = patients().assign(crp=case.kind.ranks(case.sample.y))
    strengths = {name: role.strength for name, role in cohort_of(frame, case.name).roles.items()}
    assert strengths["crp"].leaks
    assert not strengths["age"].leaks
    assert strengths["sex"].value == pytest.approx(case.kind.association_floor, abs=0.15)


def test_the_loss_is_nothing_for_the_truth_and_least_for_the_true_shares(case):
    y, guess, mean = case.held_out.y, case.held_out.guess, case.held_out.mean
    truth = case.kind.certain(y)
    assert case.kind.losses(y, truth).tolist() == [0] * len(y)
    for other in np.unique(truth, axis=0)[[0, -1]]:
        leaning = 0.95 * guess + 0.05 * other
        assert mean(case.kind.losses(y, leaning)) > mean(case.kind.losses(y, guess))


def test_its_metrics_are_named_and_tell_skill_from_guessing(case):
    kind, metrics = case.kind, case.evaluation.overall
    named = {kind.loss_metric, kind.skill_metric, kind.check_metric, kind.card_metric}
    assert named <= metrics.keys() <= case.evaluation.metrics(Threshold()).keys() <= METRICS.keys()
    assert metrics[kind.loss_metric].value == pytest.approx(
        case.held_out.mean(case.held_out.losses)
    )
    assert all(each.low < each.value < each.high for each in metrics.values())
    assert kind.beats_chance(metrics)
    guessed = overall_metrics(replace(case.held_out, predicted=case.held_out.guess))
    assert guessed[kind.skill_metric].value == pytest.approx(kind.chance)
    assert not kind.beats_chance(guessed)


def test_a_threshold_has_a_cut_and_either_that_or_levels_have_a_confusion_matrix(case):
    at_cut = case.kind.threshold_metrics(case.held_out, case.cut)
    has = [case.cut is not None, case.evaluation.confusion(Threshold()) is not None, bool(at_cut)]
    has_cut = case.kind.has_threshold or case.kind.has_trade_off
    assert has == [has_cut, *[has_cut or bool(case.sample.outcome.levels)] * 2]


def test_calibration_makes_predictions_of_any_score(case):
    y, score = case.held_out.y, 1000 + 70 * case.held_out.triage_scores
    # As if from many patients, since Platt's scaling is cautious with few.
    line = case.kind.calibrate(score, y, case.held_out.weighted(np.full(len(y), 20.0)))
    calibrated = replace(case.held_out, predicted=line.apply(score))
    assert calibrated.predicted.shape == case.held_out.predicted.shape
    assert case.kind.calibration(calibrated)["slope"].value == pytest.approx(1, abs=0.05)
    mean = np.average(calibrated.predicted, 0, calibrated.weights)
    assert calibrated.guess[0] == pytest.approx(mean, abs=0.01)


def test_recalibration_puts_the_level_right(case):
    sicker = case.held_out.take(case.held_out.y + np.arange(240) % 2 > np.median(case.held_out.y))
    line = case.kind.recalibrate(sicker, 1.0)
    corrected = replace(sicker, predicted=line.apply(case.kind.link(sicker.predicted)))
    right = view_of(case.sample.outcome).bias.right
    assert case.kind.bias(sicker).value != pytest.approx(right, abs=0.05)
    assert case.kind.bias(corrected).value == pytest.approx(right, abs=1e-6)


def test_a_fitted_model_beats_a_crippled_one_and_rivals_that_know_less(case):
    crippled = replace(case.recipe, selection=1)
    results = results_of(case.study, [Candidate("One", crippled), Candidate("All", case.recipe)])
    rivals = evaluate_rivals(case.study, case.cohort, ["age", "sex"])
    comparison = compare(results, rivals=rivals)
    labels = [row["Model"] for row in leaderboard(comparison, Threshold())]
    assert labels == ["All", "One", "Current practice (age)", "Current practice (sex)"]
    assert "does better than current practice (sex)" in " ".join(comparison.findings())
    assert all(len(trace.x) for trace in forest_plot(comparison).data)
    items = verdict(case.study, case.study.evaluate(crippled), Threshold())
    assert [item.topic for item in items[:4]] == [
        "sample_size",
        "calibration",
        "benefit",
        "baseline",
    ]
    assert items[2].status == "good"
    assert items[3].status in ("caution", "poor")
    assert case.kind.baseline_name in items[3].headline


def test_triage_sorts_bands_and_explains_one_number(case):
    later = patients(200, seed=1)
    triage = wards.ranked(later, case.saved)
    X = triage.ward.X
    scores = case.kind.triage_score(case.saved.model.predict(X))
    assert scores.shape == (200,)
    assert all(map(case.kind.scale.holds, scores))
    listed = list_table(triage)[case.kind.scale.noun].dropna().tolist()
    assert listed == sorted(scores[~triage.scored.assessment.by_hand], reverse=True)
    y = case.kind.triage_score(case.kind.certain(triage.ward.patients.y))
    assert y[triage.band == HIGH].mean() > y.mean() > y[triage.band == LOW].mean()
    why = explain(case.saved, X[0])
    assert why.typical + why.contributions.sum() == pytest.approx(scores[0])
    assert len(wards.ranked(later[:1], case.saved).lines(np.arange(1))) == 1


def test_another_cohort_with_one_outcome_is_refused(case):
    later = patients(60, seed=1)
    later[case.sample.outcome.column] = later[case.sample.outcome.column][0]
    with pytest.raises(WardlightError, match="has the same one"):
        validate_externally(wards.admitted(later, case.saved))


@pytest.mark.slow
def test_the_report_holds_every_check_and_another_cohort(case):
    groups = groups_by(case.cohort, "sex")
    checks = [
        subgroups(case.evaluation, groups),
        held_out_groups(case.study, case.recipe, groups),
        importance(case.study, case.recipe),
        learning_curve(case.study, case.recipe),
        stability(case.sample, case.recipe, refits=5),
    ]
    assert next(iter(checks[2].rises)) in ("crp", "saturation")
    external = validate_externally(wards.admitted(patients(150, seed=1), case.saved))
    report = build_report(
        case.cohort,
        case.study,
        case.evaluation,
        Threshold(),
        checks=checks,
        external=external,
        recalibration=recalibrate(external),
    )
    assert [each.sentence for each in report.checks] == [
        section_of(check, case.cut).sentence for check in checks
    ]
    assert METRICS[case.kind.check_metric].label in report.external.section.sentence
    assert case.kind.subject in report.title
    assert b"Recalibrated, it" in render(report, "")


def test_the_model_page_has_its_panels(case):
    view = view_of(case.sample.outcome)
    assert all(panel.figure.data for panel in view.overview(case.held_out, case.cut, 200).values())
    assert all(panel.figure.data for panel in view.figures(case.evaluation).values())


@pytest.fixture
def twins(case):
    """Weighted rows, and the same rows written out as often as they weigh."""
    # Nobody weighs nothing here, since a patient who is left out changes how patients are drawn.
    weights = np.random.default_rng(0).integers(1, 4, len(case.held_out))
    repeated = replace(case.held_out, weights=None).take(np.repeat(np.arange(240), weights))
    return replace(case.held_out, weights=weights * 1.0), repeated


def figures(estimates):
    """The c-index reads the follow-up itself, so the weights that stand for it play no part."""
    return np.array([astuple(each) for name, each in estimates.items() if name != "c_index"])


def worse(predictions):
    return replace(predictions, predicted=(predictions.predicted + predictions.guess) / 2)


MEASURES = {
    "metrics": lambda case, p: figures(measure(p, case.cut)),
    "calibration": lambda case, p: figures(case.kind.calibration(p) | {"bias": case.kind.bias(p)}),
    "difference": lambda case, p: figures(paired_difference(p, worse(p))),
    "picking": lambda case, p: figures(correct_for_picking([p, worse(p)])[1]),
    "guess": lambda case, p: p.guess[0],
    "calibrate": lambda case, p: case.kind.calibrate(p.triage_scores, p.y, p.weights).apply(
        np.linspace(0, 1, 3)
    ),
    "recalibrate": lambda case, p: correction(p).apply(case.kind.link(case.held_out.predicted[:3])),
}


@pytest.mark.parametrize("name", MEASURES)
def test_a_weight_of_two_is_the_row_written_twice(case, twins, name):
    weighted, repeated, plain = (MEASURES[name](case, each) for each in (*twins, case.held_out))
    assert weighted == pytest.approx(repeated, rel=1e-6)
    assert weighted != pytest.approx(plain, rel=1e-6)


def test_a_row_of_no_weight_changes_no_figure(case):
    kept = np.arange(len(case.held_out)) % 3 > 0
    weighted = replace(case.held_out, weights=kept * 1.0)
    fewer = replace(case.held_out, weights=None).take(kept)
    for name in ("metrics", "calibration"):
        found, expected = (MEASURES[name](case, each)[:, 0] for each in (weighted, fewer))
        assert found == pytest.approx(expected)


def test_weights_follow_their_rows_and_weigh_the_confusion_matrix(case, twins):
    weighted, repeated = (each.take(each.patients % 2 == 0) for each in twins)
    assert case.kind.confusion(weighted, case.cut) == case.kind.confusion(repeated, case.cut)
    assert weighted.mean(weighted.losses) == pytest.approx(repeated.losses.mean())
