"""No report or model file names a category that fewer than five patients hold.

Every rare text here contains MARK, and the whole of each file is searched for it.
"""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from tests.core.intake.cohorts import as_file, cohort_of, simulated_patients
from tests.core.validation.known_truth import LOGISTIC
from wardlight.api.cohort import cohort_options
from wardlight.api.options import words
from wardlight.core.external.validation import validate_externally
from wardlight.core.intake.choices import Filter
from wardlight.core.intake.cohort import CohortChoices, build_cohort
from wardlight.core.intake.new_patients import read_patients
from wardlight.core.intake.rare import RARE
from wardlight.core.intake.read import read_table
from wardlight.core.report.content import build_report
from wardlight.core.report.render import render
from wardlight.core.storage import model_file
from wardlight.core.triage.matching.matched_file import ColumnFixes, match_to_model
from wardlight.core.triage.saved.building import build_saved_model
from wardlight.core.triage.triage_list import score
from wardlight.core.validation.checks.by_group import subgroups
from wardlight.core.validation.checks.groups import groups_by
from wardlight.core.validation.checks.importance import importance
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.study import Study

MARK = "qzxmark"
COUNT = 120


def patients(*rare, **columns):
    """The first patients have the `rare` diagnoses, and five have the least common named one."""
    diagnosis = [*rare, *np.resize(["sepsis", "stroke", "trauma"], COUNT - 5 - len(rare))]
    return simulated_patients(COUNT, diagnosis=diagnosis + ["malaria"] * 5, **columns)


def trained(cohort):
    study = Study(cohort.sample)
    evaluation = study.evaluate(LOGISTIC)
    return study, evaluation, build_saved_model(cohort, study, evaluation, Threshold())


def ward_of(saved, frame, fixes=None):
    return match_to_model(saved, read_patients(as_file(frame), "ward.csv", saved.schema), fixes)


def shared_files(cohort, later, fixes=None):
    study, evaluation, saved = trained(cohort)
    checks = [subgroups(evaluation, groups_by(cohort, "diagnosis")), importance(study, LOGISTIC)]
    external = validate_externally(ward_of(saved, later, fixes))
    report = build_report(cohort, study, evaluation, Threshold(), checks=checks, external=external)
    page = render(report, " ".join(words(cohort_options(cohort))))
    return page.lower(), model_file.to_bytes(saved, include_patient_rows=True).lower()


def with_status(*rare):
    frame = patients()
    frame["died"] = [*rare, *np.resize(["Alive", "Died"], COUNT - len(rare))]
    return frame


def with_repeats():
    frame = patients(MARK, patient_id=[f"P{number}" for number in range(COUNT)])
    return pd.concat([frame, *[frame[:1]] * 9])


CASES = {
    "one patient": (patients(MARK), {}),
    "four patients, in two spellings": (patients(MARK, MARK, MARK, MARK.upper()), {}),
    "one patient's ten rows": (with_repeats(), {"patient": "patient_id", "reduction": "rows"}),
    "one of two categories": (patients(site=[MARK] * 2 + ["North"] * (COUNT - 2)), {}),
    "free text that was put back": (
        patients(note=[f"{MARK} {number}" for number in range(COUNT)]),
        {"include": ("note",)},
    ),
    "an unreadable cell": (patients(pulse=[MARK, *np.resize([61, 75, 90], COUNT - 1)]), {}),
    "filtered out by name": (patients(MARK), {"filters": (Filter("diagnosis", "!=", MARK),)}),
    "filtered in by name": (
        patients(site=[MARK] + ["North"] * (COUNT - 1)),
        {"filters": (Filter("site", "=", "North"), Filter("site", "=", MARK))},
    ),
    "made rare by a filter": (
        patients(*[MARK] * 6, visit=[1] * 4 + [2] * (COUNT - 4)),
        {"filters": (Filter("visit", ">", "1"),)},
    ),
    "an outcome that is no event": (with_status(MARK), {"events": ("Died",)}),
    "one of the events": (with_status(MARK), {"events": ("Died", MARK)}),
}


@pytest.mark.parametrize(("frame", "choices"), CASES.values(), ids=CASES)
@pytest.mark.slow
def test_a_rare_category_is_in_neither_file_and_a_common_one_is_in_both(frame, choices):
    for content in shared_files(cohort_of(frame, **choices), frame):
        assert MARK.encode() not in content
        assert b"malaria" in content


@pytest.mark.parametrize(
    ("name", "write"), [("a.sav", pyreadstat.write_sav), ("a.dta", pyreadstat.write_dta)]
)
def test_the_label_of_a_rare_or_unused_code_is_in_neither_file(tmp_path, name, write):
    frame = patients(MARK)
    codes, names = pd.factorize(frame.diagnosis)
    labels = {"diagnosis": dict(enumerate([*names, f"{MARK} that nobody has"], start=1))}
    coded = frame.assign(diagnosis=codes + 1)
    write(coded, tmp_path / name, variable_value_labels=labels)
    table = read_table((tmp_path / name).read_bytes(), name)
    for content in shared_files(build_cohort(table, CohortChoices("died")), coded):
        assert MARK.encode() not in content
        assert b"malaria" in content


def test_the_report_names_a_recoded_category_only_if_five_patients_hold_it():
    later = patients(MARK, *["septicaemia"] * 5)
    fixes = ColumnFixes(recoded={"diagnosis": {MARK: "stroke", "septicaemia": "sepsis"}})
    report, _ = shared_files(cohort_of(patients()), later, fixes)
    assert MARK.encode() not in report
    assert b"septicaemia was read as sepsis" in report


def test_a_rare_code_is_pooled_like_a_word():
    cohort = cohort_of(patients(race=[7, *np.resize([1, 2, 3], COUNT - 1)]))
    assert cohort.sample.features[-1].levels == ("1", "2", "3", RARE)


def test_a_rare_outcome_still_counts_on_its_side():
    cohort = cohort_of(with_status(MARK, f"{MARK} 2"), events=("Died", MARK))
    assert cohort.sample.y[:4].tolist() == [1, 0, 0, 1]


def after_rare_deaths(count):
    """A cohort whose first patients each had a diagnosis of their own and died, and its model."""
    died = [1] * count + list(np.resize([0, 0, 0, 1], COUNT - count))
    frame = patients(*(f"{MARK} {number}" for number in range(count)), died=died)
    cohort = cohort_of(frame)
    return frame, cohort, model_file.from_bytes(model_file.to_bytes(trained(cohort)[2]))


def test_fewer_than_five_patients_do_not_decide_the_risk_of_every_new_category():
    frame, _, saved = after_rare_deaths(4)
    same_patient = frame.iloc[[0, 0, 0]].assign(diagnosis=[f"{MARK} 0", "never met", None])
    assessment = score(ward_of(saved, same_patient)).assessment
    assert np.ptp(assessment.predicted) == 0
    # This model leans on the diagnosis, so without one it does not rank the patient.
    flags = "Not enough data: assess by hand. Unseen value, imputed: diagnosis"
    assert assessment.flags(np.arange(2)) == [flags] * 2


def test_a_patient_with_a_rare_category_is_scored_as_in_training_and_flagged():
    frame, cohort, saved = after_rare_deaths(5)
    ward = ward_of(saved, frame)
    assessment = score(ward).assessment
    assert ward.is_ready
    np.testing.assert_array_equal(assessment.predicted, saved.model.predict(cohort.sample.X))
    assert assessment.predicted[:5].min() > assessment.predicted[5:].max()
    flag = "Rare or new value, scored as the cohort's rare ones: diagnosis"
    assert assessment.flags(np.array([0, 5])) == [flag, ""]


def test_rare_categories_stop_a_list_only_if_there_are_more_than_the_cohort_had():
    frame = patients(*(f"{MARK} {number // 4}" for number in range(48)))
    saved = trained(cohort_of(frame))[2]
    assert ward_of(saved, frame[::6]).is_ready
    translated = frame[-20:].assign(diagnosis=np.resize(["Sepsis A", "Apoplex"], 20))
    assert [shift.column for shift in ward_of(saved, translated).shifts] == ["diagnosis"]
