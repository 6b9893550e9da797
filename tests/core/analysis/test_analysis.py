"""Work that must not be lost, and results that must not be stale, one case at a time."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from tests.wards import CHOICES, FINDINGS, as_csv, patients, saved_model, ward
from wardlight.core.analysis.analysis import Analysis
from wardlight.core.analysis.checks import CHECKS
from wardlight.core.analysis.choices import Choices
from wardlight.core.analysis.later import LaterChoices
from wardlight.core.analysis.source import Files, OpenedModel, Source
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import CohortChoices, Filter
from wardlight.core.intake.conversion import Conversion
from wardlight.core.intake.corrections import with_missing_codes
from wardlight.core.intake.table import ReadOptions
from wardlight.core.triage.bands import BandRule
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study
from wardlight.core.work import Cancelled, cancellable


def analysis_of(frame=None, cohort=CHOICES["binary"]):
    content = (
        frame if isinstance(frame, bytes) else as_csv(patients(90) if frame is None else frame)
    )
    choices = Choices(cohort=cohort, validation=Validation(folds=3))
    return Analysis(Files(Source("simulated.csv", content)), choices)


def asking(analysis, **changes):
    return analysis.with_cohort(replace(analysis.choices.cohort, **changes))


def predictors(analysis):
    return {feature.name for feature in analysis.cohort.sample.features}


def compared(analysis):
    pins = (analysis.recipe, analysis.with_setting("logistic", "penalty", 100).recipe)
    return analysis.with_pinned(*pins).with_(lineup="pinned").comparing()


def test_a_cancelled_evaluation_leaves_nothing():
    evaluation = analysis_of().with_(validation=Validation(repeats=20)).evaluation()
    cancel = threading.Event()
    with cancellable(cancel), pytest.raises(Cancelled):
        evaluation.get(lambda done, _: done and cancel.set())
    assert not evaluation.is_ready


def test_cancelling_a_comparison_stops_before_the_next_model():
    analysis, cancel = analysis_of(), threading.Event()
    with cancellable(cancel):
        results = analysis.run(analysis.lineup)
        next(results)
        cancel.set()
        with pytest.raises(Cancelled):
            next(results)
    assert not analysis.evaluation(analysis.lineup[1].recipe).is_ready


def test_the_verdict_the_report_and_the_saved_model_share_one_baseline(monkeypatch):
    fitted, evaluate = [], Study.evaluate

    def counting(study, recipe, *watchers):
        fitted.append(recipe)
        return evaluate(study, recipe, *watchers)

    monkeypatch.setattr(Study, "evaluate", counting)
    analysis = analysis_of().with_setting("logistic", "penalty", 100)
    analysis.saved_model().get()
    assert analysis.report().get().findings == analysis.verdict().get()
    assert len(fitted) == 2


def test_the_reports_other_cohort_follows_the_threshold_and_goes_with_its_file():
    other = patients(100, seed=3)
    analysis = analysis_of().with_later("external", Source("other.csv", as_csv(other)))
    analysis.report().get()
    moved = analysis.with_threshold(Threshold(0.1))
    risks = moved.later("external").validation().get().predictions.predicted
    found = np.mean(risks[other["status"] == "Died"] >= 0.1)
    shown = [each.report().get().external.section.table.to_string() for each in (analysis, moved)]
    assert [f"{found:.1%}" in table for table in shown] == [False, True]
    assert moved.with_later("external", None).report().get().external is None


@pytest.mark.parametrize("confirm", [Analysis.confirming, None])
def test_a_column_that_joins_the_predictors_is_not_confirmed(confirm):
    frame = patients(120).assign(site=lambda f: np.where(f.index < 80, "North", "South"))
    cohort = replace(CHOICES["binary"], filters=(Filter("site", "=", "North"),))
    analysis = analysis_of(frame, replace(cohort, confirmed=not confirm))
    analysis = confirm(analysis) if confirm else analysis
    assert analysis.cohort.confirmed
    wider = asking(analysis, filters=())
    assert predictors(wider) - predictors(analysis) == {"site"}
    assert not wider.cohort.confirmed
    assert wider.with_predictors(FINDINGS[:2]).cohort.confirmed


def test_an_untick_stands_through_an_event_that_sets_the_column_aside_anyway():
    frame = patients(120).assign(grade=lambda f: np.array(["a", "b", "c"])[f.index % 3])
    frame["marker"] = (frame["grade"] == "b") * 50 + frame["temperature"]
    frame.loc[frame["grade"] == "c", "marker"] -= 50
    analysis = analysis_of(frame[[*FINDINGS, "marker", "grade"]], CohortChoices("grade", ("a",)))
    assert "marker" in predictors(analysis)
    analysis = asking(analysis.with_predictors(FINDINGS), events=("b",))
    assert analysis.cohort.roles["marker"].objection
    analysis = asking(analysis.with_predictors(FINDINGS[1:]), events=("a",))
    assert predictors(analysis) == set(FINDINGS[1:])


def test_an_outcome_returns_as_it_was_left():
    analysis = analysis_of().with_predictors(["days", "age"]).with_threshold(Threshold(0.2))
    away = analysis.with_outcome("days")
    assert (predictors(away), away.threshold) == ({"age"}, Threshold())
    back = away.with_outcome("status")
    assert (back.cohort.digest, back.threshold) == (analysis.cohort.digest, Threshold(0.2))


@pytest.mark.parametrize(
    "change",
    [{"header_row": 1}, {"header_row": 0}, {"encoding": "windows-1251"}, {"separator": ","}],
)
def test_corrections_and_choices_stay_with_their_column(change):
    frame = patients(60).rename(columns={"crp": "Протеин"})
    analysis = analysis_of(frame, replace(CHOICES["binary"], exclude=("Протеин",)))
    options = ReadOptions()
    for code in ("-1", "-2"):
        options = with_missing_codes(options, {"Протеин": [code]})
    analysis = analysis.with_reading(options).with_reading(replace(options, **change))
    column = analysis.table.columns[3]
    assert analysis.choices.reading.of_column(column.key).missing_codes == ("-1", "-2")
    assert analysis.choices.cohort.exclude == (column.name,)


def test_a_correction_to_a_column_that_is_gone_does_not_stop_the_file():
    options = ReadOptions(separator=",").with_columns(["b"], kind="category")
    analysis = analysis_of(b"a;x,b\n1;2,3\n4;5,6\n", CohortChoices("")).with_(reading=options)
    assert analysis.with_reading(replace(options, separator=";")).choices.reading.columns == {}


def test_finished_work_returns_without_a_refit_and_tries_are_counted_meanwhile():
    analysis = compared(analysis_of()).checking("importance")
    comparison, check = analysis.comparison().get(), analysis.checks()[0].get()
    for folds in range(4, 9):
        analysis = analysis.with_(validation=Validation(folds=folds))
        analysis.evaluation().get()
    assert (analysis.comparison().get(), analysis.checks()) == (None, [])
    assert "2 earlier configurations" in analysis.report().get().methods["Validation"]
    analysis = analysis.with_(validation=Validation(folds=3))
    assert analysis.comparison().get() is comparison
    assert analysis.checks()[0].get() is check


def test_opening_a_pin_with_another_selection_leaves_the_lineup():
    analysis = analysis_of()
    analysis = analysis.with_pinned(analysis.with_selection(2).recipe)
    opened = analysis.with_recipe(analysis.pinned[0])
    assert (opened.recipe.selection, opened.lineup) == (2, analysis.lineup)
    assert opened.with_selection("relief").recipe.selection == "relief"


@pytest.mark.parametrize("name", CHECKS)
@pytest.mark.slow
def test_a_check_is_reported_only_for_what_it_was_run_on(name):
    analysis = analysis_of().checking(name, "sex")
    assert len(analysis.report().get().checks) == 1
    tuned = analysis.with_setting("logistic", "penalty", 100)
    assert len(tuned.checks()) == (name == "relief-stability")


def test_the_verdict_can_answer_without_fitting_the_baseline():
    analysis = analysis_of().with_selection(2)
    assert analysis.verdict(with_baseline=False).get()[-1].status == "pending"
    assert not analysis.baseline().is_ready
    assert analysis.verdict().get() == analysis.saved_model().get().card.verdict


def test_confirming_refits_nothing_and_a_new_file_forgets_the_old_one():
    analysis = analysis_of()
    evaluation = analysis.evaluation().get()
    assert analysis.confirming().evaluation().get() is evaluation
    with pytest.raises(WardlightError, match="empty"):
        analysis.with_source(Source("empty.csv", b"\n"), CHOICES["binary"])
    assert analysis.evaluation().is_ready
    analysis.with_source(Source("other.csv", as_csv(patients(50, 4))), CHOICES["binary"])
    assert not analysis.evaluation().is_ready


def test_a_capacity_carries_to_another_model_of_the_outcome_and_a_limit_does_not():
    analysis = analysis_of().with_later("triage", Source("ward.csv", as_csv(ward())))
    rule = BandRule(capacity=4, low=0.05)
    opened = analysis.with_bands(rule).with_opened(OpenedModel(saved_model(), "model"))
    assert opened.bands == BandRule(capacity=4)
    assert "4 are high" in opened.later("triage").triage_list(opened.bands).get().headline()
    assert opened.with_opened(None).bands == rule


@pytest.mark.parametrize("role", ["external", "triage"])
def test_renaming_a_column_keeps_what_was_decided_about_it_in_a_later_file(role):
    other = Source("other.csv", as_csv(patients(30, seed=2).rename(columns={"age": "years"})))
    decided = LaterChoices(mapping={"age": "years"}).fixed(
        converted={"crp": Conversion(1.5)}, left_out=frozenset({"saturation"})
    )
    before = analysis_of().with_later(role, other).with_(**{role: decided})
    options = ReadOptions()
    for key, name in {"crp": "Protein", "age": "Age at entry", "saturation": "SpO2"}.items():
        options = options.with_columns([key], name=name)
    after = before.with_reading(options)
    np.testing.assert_array_equal(
        *(each.later(role).matched().get().patients.X for each in (before, after))
    )


def test_another_encoding_keeps_the_threshold_the_bands_and_the_work():
    frame = patients(90).rename(columns={"status": "état", "sex": "sexé"})
    garbled = analysis_of(frame, replace(CHOICES["binary"], outcome="Ã©tat"))
    garbled = compared(garbled.with_(reading=ReadOptions(encoding="windows-1252")))
    garbled = garbled.with_threshold(Threshold(0.2)).with_bands(BandRule(capacity=3))
    mended = garbled.checking("subgroups", "sexÃ©").with_reading(ReadOptions(encoding="utf-8"))
    assert (mended.threshold, mended.bands) == (Threshold(0.2), BandRule(capacity=3))
    assert len(mended.finished(mended.lineup)) == 2
    assert [each.key for each in mended.checks()] == [
        mended.check(mended.check_request("subgroups", "sexé")).key
    ]


def test_all_that_a_wrong_separator_took_can_be_had_back():
    worked = asking(analysis_of(), filters=(Filter("age", ">", "30"),)).confirming()
    worked = worked.with_reading(with_missing_codes(ReadOptions(), {"crp": ["-1"]}))
    worked = worked.with_rivals("saturation")
    lost = worked.with_reading(replace(worked.choices.reading, separator=";"))
    assert not lost.choices.cohort.outcome
    assert lost.with_cohort_of(worked.choices).choices == worked.choices
