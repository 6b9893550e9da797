"""Who is one patient and one stay, and that folds keep them together."""

import numpy as np
import pandas as pd
import pytest

from tests.core.intake.cohorts import as_file, cohort_of, predictors, said, simulated_patients
from wardlight.core.intake.choices import ChoiceNeededError
from wardlight.core.intake.new_patients import cohort_schema, read_patients

MARKS = {
    "encounter_id": lambda stay, day: 70_000 + stay,
    "admission_date": lambda stay, day: day,
    "Aufenthalt_id": lambda stay, day: [f"A{number}" for number in stay],
    "": None,
}


def readmitted(mark, again=15, rows=2, gap=400):
    """60 patients, of whom some come back. A stay's first CRP is its number and a half."""
    stay = np.repeat(np.arange(60 + again), rows)
    who, row = stay % 60, np.arange(len(stay)) % rows
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta(who + gap * (stay // 60), "D")
    frame = pd.DataFrame(
        {
            "patient_id": [f"P{number}" for number in who],
            "taken": day + pd.to_timedelta(1 + 5 * row, "h"),
            "age": 30 + who * 7 % 53,
            "crp": stay + 0.5 + 100 * row,
            "died": ((stay >= 60) | (stay % 3 == 0) & (stay > again)).astype(int),
        }
    )
    return frame.assign(**{mark: MARKS[mark](stay, day)}) if mark else frame


@pytest.mark.parametrize("mark", MARKS)
def test_a_readmission_is_its_own_stay_of_the_same_patient(mark):
    cohort = cohort_of(readmitted(mark, gap=10 if mark else 400))
    assert cohort.values["crp"].tolist() == (np.arange(75) + 0.5).tolist()
    assert cohort.sample.patients.tolist() == (np.arange(75) % 60).tolist()
    assert cohort.sample.y[:15].sum() == 0
    assert cohort.sample.y[60:].all()
    assert (cohort.flow.patients, cohort.flow.stays) == (60, 75)
    assert cohort.values["patient_id"][60] == "P0"
    assert predictors(cohort) == ["age", "crp"]


@pytest.mark.parametrize("mark", MARKS)
@pytest.mark.parametrize("again", [0, 15])
@pytest.mark.parametrize("has_mark", [True, False])
def test_a_readmitted_patient_is_scored_on_each_stay(mark, again, has_mark):
    schema = cohort_schema(cohort_of(readmitted(mark, again)))
    ward = readmitted(mark if has_mark else "").query("patient_id == 'P1'").drop(columns="died")
    patients = read_patients(as_file(ward), "ward.csv", schema)
    assert patients.values["crp"].tolist() == [1.5, 61.5]
    assert patients.patients.tolist() == [0, 0]


def test_stays_of_one_row_each_are_all_kept():
    cohort = cohort_of(readmitted("encounter_id", rows=1))
    assert (len(cohort.sample), cohort.flow.patients) == (75, 60)


def test_samples_and_yearly_visits_are_not_stays():
    frame = readmitted("", again=0, rows=3).assign(sample_id=lambda x: 9000 + x.index)
    assert len(cohort_of(frame).sample) == 60
    frame["taken"] += pd.to_timedelta(365 * (frame.index % 3), "D")
    assert cohort_of(frame).values["crp"].max() < 100


KEYS = {
    "numbers": lambda who: who + 1,
    "long numbers": lambda who: 400_000 + who * 7919 % 10_007,
    "codes": lambda who: [f"{number * 7919:x}-{number}" for number in who],
}


def keyed(key, name, rows):
    who = np.repeat(np.arange(80), rows)
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(len(who), 8)).round(2), columns=list("abcdefgh"))
    frame = frame.assign(age=random.integers(20, 90, 80)[who], died=who % 2)
    return frame.assign(**{name: KEYS[key](who)})


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("name", ["Kennung", "stay_ref_id"])
@pytest.mark.parametrize("rows", [3, [1, 1, 1, 2] * 20], ids=["all", "some"])
def test_an_identifier_that_repeats_groups_rows_whatever_its_name_or_place(key, name, rows):
    frame = keyed(key, name, rows).sample(frac=1, random_state=0)
    frame.insert(0, "id", range(len(frame)))
    assert cohort_of(frame).flow.patients == 80


@pytest.mark.parametrize("key", KEYS)
def test_with_no_fact_to_vouch_for_it_an_identifier_is_asked_about(key):
    frame = keyed(key, "Kennung", 3).drop(columns="age")
    with pytest.raises(ChoiceNeededError, match="Kennung looks like an identifier") as asked:
        cohort_of(frame)
    assert [cohort_of(frame, **x.options).flow.patients for x in asked.value.answers] == [80, 240]


def test_a_bed_that_strangers_share_is_not_asked_about():
    frame = simulated_patients(200, bed_id=np.arange(200) % 50)
    assert cohort_of(frame).flow.patients == 200


@pytest.mark.parametrize("numbered", [False, True])
@pytest.mark.parametrize("columns", [1, 6])
def test_a_cohort_pasted_in_twice_has_each_patient_once(numbered, columns):
    random = np.random.default_rng(1)
    frame = simulated_patients(200, platelets=random.integers(50_000, 500_000, 200))
    frame[list("abcdef")[:columns]] = random.normal(size=(200, columns)).round(1)
    twice = pd.concat([frame, frame], ignore_index=True)
    cohort = cohort_of(twice.assign(patient_id=range(400)) if numbered else twice)
    assert cohort.sample.patients.tolist() == [*range(200)] * 2
    assert cohort.flow.patients == 200
    assert "platelets" in predictors(cohort)


def test_rows_that_are_alike_by_chance_are_no_copies():
    random = np.random.default_rng(0)
    sparse = np.where(random.random((600, 30)) < 0.03, random.normal(size=(600, 30)), np.nan)
    flags, scores = random.integers(0, 2, (600, 6)), random.integers(0, 12, (600, 2))
    for blocks in ([flags[:, :5], sparse, random.normal(size=(600, 5))], [flags, scores]):
        frame = pd.DataFrame(np.hstack(blocks)).add_prefix("v").assign(died=np.arange(600) % 2)
        cohort = cohort_of(frame)
        assert cohort.flow.patients == 600
        assert "repeat another" not in said(cohort)
