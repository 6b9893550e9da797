"""Ordered levels, from the question to the list."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import wardlight
from tests import wards
from tests.core.outcomes.kinds import LEVELS, options_for, patients
from wardlight.api.cohort import cohort_options
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.intake.choices import ChoiceNeededError, CohortChoices
from wardlight.core.intake.cohort import build_cohort
from wardlight.core.intake.level_order import usual_order
from wardlight.core.intake.read import read_table
from wardlight.core.recipe import Recipe
from wardlight.core.storage import model_file
from wardlight.core.triage.handover import handover_sheet
from wardlight.core.validation.evaluation import Threshold


def analysis_of(frame=None, **changes):
    options = options_for("ordered") | {"model": "logistic", "folds": 3} | changes
    return wardlight.Analysis(patients() if frame is None else frame, **options)


def cohort_of(frame, **choices):
    table = read_table(wards.as_csv(frame), "simulated.csv")
    choices = CohortChoices("severity", kind="ordered", only=tuple(wards.FINDINGS), **choices)
    return build_cohort(table, choices)


def numbered(frame):
    """As on a triage scale, where 1 is the worst."""
    return frame.assign(severity=3 - frame["severity"].cat.codes)


def with_rare(name="moribund", count=2):
    frame = patients().astype({"severity": str})
    frame.loc[frame["days"].nlargest(count).index, "severity"] = name
    return frame


@pytest.mark.parametrize(
    ("values", "order"),
    [
        (["10", "2", "1"], ["1", "2", "10"]),
        (["Stage IV", "Stage II", "Stage I"], ["Stage I", "Stage II", "Stage IV"]),
        (["Severe", "mild", "Moderate"], ["mild", "Moderate", "Severe"]),
        (["3 - urgent", "1 - immediate"], ["1 - immediate", "3 - urgent"]),
        (["clot", "cold", "sepsis"], None),
    ],
)
def test_values_may_propose_an_order(values, order):
    assert usual_order(values) == order


def test_the_codes_behind_labels_propose_their_order():
    codes = [("3", "disabled"), ("1", "dead"), ("2", "vegetative")]
    assert usual_order(["dead", "disabled", "vegetative"], codes) == [x for _, x in sorted(codes)]


def test_only_the_user_says_which_end_is_worst():
    with pytest.raises(ChoiceNeededError, match="Which end is worst") as asked:
        cohort_of(numbered(patients()))
    ends = [each.options["levels"] for each in asked.value.answers]
    assert ends == [("1", "2", "3"), ("3", "2", "1")]


def test_a_column_of_levels_leads_to_the_option():
    with pytest.raises(WardlightError, match=r"level=\.\.\., mildest first"):
        analysis_of(level=None)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"level": LEVELS[:2]}, "also holds severe"),
        ({"level": [*LEVELS, "MILD"]}, "named twice"),
        ({"level": [*LEVELS, "grave"]}, "No row has severity 'grave'"),
        ({"event": "severe"}, "no event"),
        ({"continuous": True}, "not both"),
        ({"sensitivity": 0.9}, "no one sensitivity"),
        ({"threshold": 0}, "above 0"),
    ],
)
def test_a_doubtful_question_is_refused(changes, message):
    with pytest.raises(WardlightError, match=message):
        analysis_of(**changes)


def test_a_scale_that_runs_backwards_gives_the_same_figures_and_the_same_list():
    words, numbers = analysis_of(), analysis_of(numbered(patients()), level=[3, 2, 1])
    pd.testing.assert_frame_equal(words.evaluate().metrics, numbers.evaluate().metrics)
    first, second = (
        each.fit().triage(wards.ward()).dropna(subset="level") for each in (words, numbers)
    )
    assert first["id"].tolist() == second["id"].tolist()
    assert (first["level"].iloc[0], second["level"].iloc[0]) == ("severe", "1")
    assert first["chance_severe"].tolist() == second["chance_1"].tolist()


def test_a_patients_level_is_their_worst_and_an_unknown_one_is_left_out():
    frame = patients().astype({"severity": str})
    frame.loc[0, "severity"] = "unknown"
    twice = pd.concat([frame, frame[1:].assign(severity="mild", age=frame["age"] + 1)])
    cohort = cohort_of(twice, levels=LEVELS, patient="id", reduction="first")
    assert cohort.sample.y.tolist() == patients()["severity"].cat.codes[1:].tolist()


def test_a_rare_level_can_join_only_a_neighbour_and_then_loses_its_name():
    levels = (*LEVELS, "moribund")
    with pytest.raises(ChoiceNeededError, match="“moribund” in 2 patients") as asked:
        cohort_of(with_rare(), levels=levels)
    merged, left_out = (
        cohort_of(with_rare(), levels=levels, **a.options) for a in asked.value.answers
    )
    assert merged.sample.y.tolist() == patients()["severity"].cat.codes.tolist()
    assert (left_out.sample.outcome.levels, len(left_out.sample)) == (LEVELS, 238)
    for cohort in (merged, left_out):
        assert "moribund" not in f"{cohort_options(cohort)} {cohort.sample.outcome}"
    with pytest.raises(WardlightError, match="neighbouring"):
        cohort_of(with_rare(), levels=levels, merged=(("mild", "moribund"),))


def test_no_file_names_a_rare_value_that_was_merged(tmp_path):
    analysis = analysis_of(with_rare(), level=[*LEVELS, "moribund"], merge="severe+moribund")
    analysis.fit().save(tmp_path / "model")
    analysis.save(tmp_path / "analysis")
    analysis.report(tmp_path / "report.html")
    assert not [path.name for path in tmp_path.iterdir() if b"moribund" in path.read_bytes()]


@pytest.mark.parametrize(
    "model", ["logistic", "svm", pytest.param("recommended", marks=pytest.mark.slow)]
)
def test_with_two_levels_it_is_the_binary_model(model):
    two = analysis_of(outcome="status", level=["Lived", "Died"]).evaluate(model)
    binary = analysis_of(outcome="status", level=None, event="Died").evaluate(model)
    assert two.predictions["chance_Died"].tolist() == binary.predictions["risk"].tolist()
    found, expected = two.metrics.loc[["rps", "orc"]], binary.metrics.loc[["brier", "auroc"]]
    assert found["value"].tolist() == pytest.approx(expected["value"].tolist())


@pytest.mark.parametrize("model", ["logistic", "svm"])
@pytest.mark.parametrize("absent", [0, 1, 2])
def test_training_rows_that_lack_a_level_give_it_almost_no_chance(model, absent):
    sample = cohort_of(patients(), levels=LEVELS).sample
    fitted = fit(
        Recipe.of(model, "ordered"), TrainingSet(sample, np.flatnonzero(sample.y != absent))
    )
    chances = fitted.model.predict(sample.X)
    assert chances.sum(axis=1) == pytest.approx(1)
    assert chances[:, absent].mean() < 0.02


def test_the_list_gives_a_level_by_the_saved_threshold_and_the_chance_of_each():
    later, levels = patients(200, seed=1), {}
    for threshold in (0.2, 0.5):
        listed = analysis_of(threshold=threshold).fit().triage(later).dropna(subset="level")
        chances = listed[[f"chance_{level}" for level in LEVELS]].to_numpy()
        assert chances.sum(axis=1) == pytest.approx(1)
        reached = (chances[:, 2] >= threshold) * 1 + (1 - chances[:, 0] >= threshold)
        assert listed["level"].tolist() == [LEVELS[level] for level in reached]
        assert (listed["band"][reached == 2] == "high").mean() > 0.9
        levels[threshold] = reached.mean()
    assert levels[0.2] > levels[0.5]


def test_nobody_stands_in_a_band_below_their_level_unless_a_capacity_says_so():
    saved, ward = analysis_of().fit()._saved, patients(1000, seed=3)
    # The highest that first limits can be, so that some patients of each level fall short of them.
    model = wardlight.Model(replace(saved, bands=replace(saved.bands, high=75, low=25)))
    ranked = model.triage(ward)
    severe = ranked[ranked["level"] == "severe"]
    assert severe["urgency"].min() < 75
    assert set(severe["band"]) == {"high"}
    assert set(ranked.loc[ranked["band"] == "low", "level"]) == {"mild"}
    assert ranked["band"].ne(ranked["band"].shift()).sum() == ranked["band"].nunique()
    assert (model.triage(ward, capacity=20)["band"] == "high").sum() == 20


def test_the_high_bands_limit_follows_a_recalibration():
    later = patients(600, seed=1)
    later["severity"] = pd.cut(later["days"], [-99, 13, 14, 99], labels=LEVELS)
    model = analysis_of().fit().recalibrate(later)
    severe = model.triage(later).query("level == 'severe'")
    assert (severe["urgency"] >= model._saved.bands.high).mean() > 0.97


def test_the_handover_sheet_has_the_level_and_its_chances():
    sheet = handover_sheet(wards.ranked(wards.ward(), analysis_of().fit()._saved))
    assert "Severe · urgency" in sheet
    assert "% · moderate: " in sheet


def test_a_model_file_whose_splits_do_not_fit_its_levels_is_refused():
    saved = analysis_of().fit()._saved
    short = replace(saved, model=replace(saved.model, members=saved.model.members[:1]))
    with pytest.raises(WardlightError, match="do not fit the levels"):
        model_file.from_bytes(model_file.to_bytes(short))


def test_recalibration_puts_every_cut_right_and_again_changes_nothing():
    later = patients(600, seed=1)
    later["severity"] = pd.cut(later["days"], [-99, 5, 16, 99], labels=LEVELS)
    once = analysis_of().fit().recalibrate(later)
    for model in (once, once.recalibrate(later)):
        expected = model.validate(later).predictions[[f"chance_{level}" for level in LEVELS]].sum()
        observed = later["severity"].value_counts(sort=False)
        assert expected.tolist() == pytest.approx(observed.tolist(), abs=0.5)


def test_the_gravest_grade_of_a_sign_may_fill_the_rarest_level():
    frame = patients(600).astype({"severity": str}).assign(coma=np.arange(600) % 3)
    worst = frame["days"].nlargest(26).index
    frame.loc[worst, "severity"] = "critical"
    frame.loc[worst[:14], "coma"] = 3
    table = read_table(wards.as_csv(frame), "simulated.csv")
    choices = CohortChoices("severity", kind="ordered", levels=(*LEVELS, "critical"))
    assert "coma" not in build_cohort(table, choices).set_aside


def compared(frame, rival, **changes):
    analysis = analysis_of(frame, **changes)._core
    analysis = analysis.with_pinned(analysis.recipe).with_(lineup="pinned")
    return analysis.with_rivals(rival).comparing().comparison().get()


def test_a_rivals_own_levels_stand_as_they_are():
    frame = numbered(patients())
    nurse = frame["severity"].astype(object)
    nurse[frame.index[frame["severity"] == 1][:7]] = 2
    nurse[frame.index[frame["severity"] == 3][:3]] = 1
    nurse[frame.index[frame["severity"] == 2][:4]] = 9
    comparison = compared(frame.assign(nurse=nurse), "nurse", level=[3, 2, 1])
    assert "nurse under-triaged 7 and over-triaged 3 of 236" in comparison.findings()[0]
    assert comparison.findings()[0].startswith("No model comes near")
    counts = comparison.best.evaluation.confusion(Threshold()).table().to_numpy()
    under, over = np.tril(counts, -1).sum(), np.triu(counts, 1).sum()
    assert f"under-triaged {under:.0f} and over-triaged {over:.0f}" in comparison.findings()[0]


def test_a_score_that_merely_shares_the_levels_codes_is_not_taken_for_them():
    frame = numbered(patients())
    comparison = compared(frame.assign(score=4 - frame["severity"]), "score", level=[3, 2, 1])
    (rival,) = comparison.rivals
    assert not rival.has_own_levels
    assert rival.overall["orc"].value == 1


def test_a_model_does_not_beat_a_rival_merely_by_giving_chances():
    frame = patients(1500)
    levels = analysis_of(frame).evaluate().predictions["level"]
    comparison = compared(frame.assign(nurse=levels), "nurse")
    (rival,) = comparison.rivals
    own, hedged = (each.losses.mean() for each in (rival.held_out, rival.as_chances))
    gap = comparison.best.evaluation.overall["rps"].value - hedged
    assert hedged < own
    assert f"differs by {gap:.3f}" in comparison.findings()[0]


@pytest.mark.slow
def test_no_model_comes_near_the_nurses_of_ktas(cohorts):
    findings = ["Age", "Mental", "Pain", "Injury", "SBP", "HR", "RR", "BT"]
    options = {"outcome": "KTAS_expert", "level": [5, 4, 3, 2, 1], "only": findings}
    table = wardlight.Analysis(cohorts / "ktas.csv", **options).compare(
        ["logistic"], rival="KTAS_RN"
    )
    nurse = table.loc["Current practice (KTAS_RN)", ["kappa", "orc", "rps", "under_triage"]]
    assert nurse.tolist() == pytest.approx([0.875497, 0.945798, 0.040647, 131 / 1267], abs=1e-6)
    assert "No model comes near" in table.attrs["summary"]
    assert "under-triaged 131 and over-triaged 55 of 1,267" in table.attrs["summary"]
