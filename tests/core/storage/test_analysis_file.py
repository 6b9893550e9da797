import hashlib
import json
from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.wards import patients, saved_model
from wardlight.core.analysis.analysis import Analysis
from wardlight.core.analysis.choices import Choices, Work
from wardlight.core.analysis.later import LaterChoices
from wardlight.core.analysis.source import Files, OpenedModel, Source
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import CohortChoices, Filter
from wardlight.core.intake.conversion import Conversion
from wardlight.core.intake.table import ColumnOptions, ReadOptions
from wardlight.core.recipe import Recipe
from wardlight.core.storage import model_file
from wardlight.core.storage.analysis_file import from_bytes, to_bytes
from wardlight.core.storage.saved_analysis import WithheldError
from wardlight.core.triage.bands import BandRule
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.sample_size import Published
from wardlight.core.validation.splits import Validation

QUESTION = CohortChoices("status", ("Died",), exclude=("days",))


def source(frame, name="cohort.csv"):
    return Source(name, frame.to_csv(index=False).encode())


def begun(frame, question=QUESTION, **choices):
    chosen = Choices(cohort=question, validation=Validation(folds=3), **choices)
    return Analysis(Files(source(frame)), chosen)


def worked_on(frame):
    reading = ReadOptions(columns={"crp": ColumnOptions(name="CRP", missing_codes=("-1",))})
    analysis = begun(frame, reading=reading).confirming().with_selection(4)
    pin = Recipe.of("logistic", "binary", {"penalty": 3.0})
    analysis = analysis.with_pinned(pin).with_(lineup="pinned").with_rivals("saturation")
    analysis = analysis.comparing().recording(Work(tried=(analysis.recipe,)))
    analysis = analysis.with_setting("logistic", "penalty", 0.5).with_threshold(Threshold(0.2))
    return analysis.with_published(Published(auroc=0.8)).with_bands(BandRule(capacity=4))


def reopened(analysis, *sources, **options):
    return from_bytes(to_bytes(analysis)).beside(sources, **options)


def risks(analysis):
    return analysis.evaluation().get().held_out.predicted


def resealed(document):
    content = msgspec.json.encode(document["content"])
    return msgspec.json.encode(document | {"sha256": hashlib.sha256(content).hexdigest()})


def test_beside_its_data_every_choice_and_number_is_the_same():
    analysis = worked_on(patients())
    again = reopened(analysis, replace(analysis.files.cohort, name="copy.csv"))
    assert (again.analysis.choices, again.notes) == (analysis.choices, ())
    assert np.array_equal(risks(again.analysis), risks(analysis))
    assert len(again.analysis.tries().get().evaluations) == 2


def test_rows_are_held_only_on_request_and_then_nothing_else_is_needed():
    analysis = begun(patients()).with_later("triage", source(patients(9), "ward.csv"))
    analysis = analysis.with_opened(OpenedModel(saved_model(), "old.wardlight"))
    assert len(to_bytes(analysis)) < 5000
    with pytest.raises(WardlightError, match=r"holds no patients. Open it beside cohort.csv"):
        reopened(analysis)
    notes = " ".join(reopened(analysis, analysis.files.cohort).notes)
    assert "ward.csv" in notes
    assert "old.wardlight" in notes
    whole = from_bytes(to_bytes(analysis, include_patient_rows=True)).beside()
    files = whole.analysis.files
    assert (files.cohort, files.triage) == (analysis.files.cohort, analysis.files.triage)
    assert (files.model.saved.card, whole.notes) == (saved_model().card, ())


def test_a_newer_extract_is_named_and_asked_the_same_question():
    analysis, frame = worked_on(patients()), patients(300)
    newer = source(frame.drop(columns="days").assign(lactate=frame["crp"][::-1].values), "may.csv")
    again = reopened(analysis, newer)
    notes, fresh = " ".join(again.notes), worked_on(frame)
    assert "may.csv is not the file" in notes
    assert "It has 300 patients" in notes
    assert "leaves out lactate" in notes
    assert np.array_equal(risks(again.analysis), risks(fresh))
    assert (again.analysis.work, again.analysis.threshold) == (fresh.work, Threshold(0.2))


def test_an_extract_with_its_names_in_capitals_is_asked_the_same_question():
    analysis, frame = worked_on(patients()), patients()
    again = reopened(analysis, source(frame.assign(lactate=frame["crp"]).rename(columns=str.upper)))
    assert again.notes[1:] == ("It leaves out LACTATE, which the saved analysis did not use.",)
    assert np.array_equal(risks(again.analysis), risks(analysis))
    assert (again.analysis.rival_names, again.analysis.cohort.confirmed) == (("SATURATION",), True)


def test_a_predictor_that_is_now_empty_is_named_and_the_tries_still_count():
    analysis = worked_on(patients())
    again = reopened(analysis, source(patients().assign(creatinine=np.nan)))
    assert any(note.startswith("creatinine was a predictor") for note in again.notes)
    assert again.analysis.work == analysis.work


@pytest.mark.parametrize("column", ["status", "age", "saturation"])
def test_a_missing_column_is_named(column):
    with pytest.raises(WardlightError, match=f"lacks 1 column that the analysis uses: “{column}”"):
        reopened(worked_on(patients()), source(patients().drop(columns=column)))


def marked(count=240):
    frame = patients(count).assign(ward=np.resize(["North", "South"], count))
    frame["born"] = pd.date_range("1950-01-13", periods=count).strftime("%Y-%m-%d")
    frame.loc[3, "ward"], frame.loc[5, "status"] = "Secretward", "Secretfate"
    return frame


PRIVATE = {
    "P0-0007": replace(QUESTION, filters=(Filter("ID", "!=", "p0-0007"), Filter("age", ">", "30"))),
    "Secretward": replace(QUESTION, filters=(Filter("ward", "!=", "Secretward"),)),
    "1950-01-20": replace(QUESTION, filters=(Filter("born", "!=", "1950-01-20"),)),
    "Secretfate": replace(QUESTION, events=("Died", "secretfate")),
}


@pytest.mark.parametrize("secret", PRIVATE)
@pytest.mark.slow
def test_a_value_that_points_to_a_patient_comes_back_only_from_the_original_file(secret):
    analysis = begun(marked(), PRIVATE[secret]).with_threshold(Threshold(0.3))
    own, newer = analysis.files.cohort, source(marked(260)[::-1], "may.csv")
    assert secret.lower().encode() not in to_bytes(analysis).lower()
    again = reopened(analysis, own)
    assert (again.notes, again.analysis.threshold) == ((), Threshold(0.3))
    assert np.array_equal(risks(again.analysis), risks(analysis))

    with pytest.raises(WithheldError, match=r"give the original cohort\.csv too"):
        reopened(analysis, newer)
    assert "set it again" in reopened(analysis, newer, without_withheld=True).notes[0]
    fresh = begun(marked(260)[::-1], PRIVATE[secret])
    assert np.array_equal(risks(reopened(analysis, newer, own).analysis), risks(fresh))


def test_choices_that_give_no_cohort_are_kept_without_their_values():
    analysis = begun(marked(), replace(PRIVATE["Secretward"], events=()))
    assert analysis.problem
    assert b"Secretward" not in to_bytes(analysis)
    assert reopened(analysis, analysis.files.cohort).analysis.choices == analysis.choices


def test_a_later_file_gets_its_corrections_back_and_no_other_file_does():
    ward = source(patients(20).replace({"sex": {"F": "Secretsex"}}), "ward.csv")
    fixes = LaterChoices().fixed(
        recoded={"sex": {"Secretsex": "F"}},
        converted={"crp": Conversion(10)},
        accepted=frozenset({"age", "crp"}),
    )
    analysis = begun(patients()).with_later("external", ward).with_(external=fixes)
    assert b"Secretsex" not in to_bytes(analysis)
    for cohort in (analysis.files.cohort, source(patients(250))):
        assert reopened(analysis, ward, cohort).analysis.choices.external == fixes
    assert reopened(analysis, analysis.files.cohort).analysis.choices.external == LaterChoices()


DATA = to_bytes(begun(patients(60)))


@given(st.integers(0, len(DATA) - 3))
def test_a_truncated_file_gets_a_plain_message(size):
    with pytest.raises(WardlightError, match=r"damaged or incomplete|not a Wardlight analysis"):
        from_bytes(DATA[:size])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda file: file.update(version=9), "format 9, from a later Wardlight"),
        (lambda file: file["content"]["choices"].update(model="oracle"), "no model.*oracle"),
        (lambda file: file["content"]["choices"]["validation"].update(folds=0), "2 folds"),
        (lambda file: file["content"]["choices"].update(horizon=30), "unknown field `horizon`"),
        (lambda file: file["content"].update(files={}), "names no cohort"),
    ],
)
def test_a_file_that_cannot_be_honoured_is_refused(change, message):
    document = json.loads(DATA)
    change(document)
    with pytest.raises(WardlightError, match=message):
        from_bytes(resealed(document))


def test_neither_kind_of_file_passes_for_the_other():
    with pytest.raises(WardlightError, match="not a Wardlight model"):
        model_file.from_bytes(DATA)
    with pytest.raises(WardlightError, match="not a Wardlight analysis"):
        from_bytes(model_file.to_bytes(saved_model()))


def test_a_withheld_value_cannot_be_guessed_from_a_digest():
    def without(patient):
        analysis = begun(patients(), replace(QUESTION, filters=(Filter("id", "!=", patient),)))
        content = json.loads(to_bytes(analysis.recording(Work((analysis.recipe,)))))["content"]
        return content["choices"]

    assert without("P0-0007") == without("P0-0008")


def test_an_earlier_outcome_keeps_its_event_and_names_nobody():
    question = replace(PRIVATE["Secretfate"], filters=PRIVATE["Secretward"].filters)
    analysis = begun(marked(), question).with_outcome("saturation")
    assert b"secret" not in to_bytes(analysis).lower()
    back = reopened(analysis, analysis.files.cohort).analysis.with_outcome("status")
    assert np.array_equal(back.cohort.sample.y, begun(marked(), question).cohort.sample.y)
    newer = reopened(analysis, source(marked(250)), without_withheld=True).analysis
    assert newer.with_outcome("status").choices.cohort.events == ()


def test_an_event_given_by_limits_is_kept_while_it_is_not_in_force():
    analysis = begun(patients(), CohortChoices("crp", ("<5", ">30"), exclude=("days",)))
    own = analysis.files.cohort
    unticked = reopened(analysis.with_predictors([]), own)
    assert (unticked.notes, unticked.analysis.choices.cohort.events) == ((), ("<5", ">30"))
    back = reopened(analysis.with_outcome("status"), own).analysis.with_outcome("crp")
    assert np.array_equal(back.cohort.sample.y, analysis.cohort.sample.y)


def test_an_earlier_event_never_returns_in_part():
    frame = patients().assign(grade=np.resize([0, 1, 2, 3, 4], 240))
    analysis = begun(frame, CohortChoices("grade", ("0", ">3"))).with_outcome("status")
    newer = reopened(analysis, source(frame[:200])).analysis
    assert newer.with_outcome("grade").choices.cohort.events == ()


@pytest.mark.parametrize("role", ["external", "triage"])
def test_a_changed_later_file_does_not_become_the_cohort(role):
    analysis = begun(patients()).with_later(role, source(patients(60, seed=2), "other.csv"))
    analysis = analysis.with_(**{role: LaterChoices().fixed(converted={"crp": Conversion(10)})})
    changed = source(patients(70, seed=3), "other.csv")
    again = reopened(analysis, analysis.files.cohort, changed)
    assert again.analysis.files == replace(analysis.files, **{role: changed})
    assert getattr(again.analysis.choices, role) == LaterChoices()
    assert [note.startswith("other.csv has changed") for note in again.notes] == [True]
