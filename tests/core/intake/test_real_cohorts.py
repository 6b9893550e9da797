"""Public cohorts, as they stand, give their published counts."""

from functools import cache

import numpy as np
import pytest

from wardlight.core.intake.cohort import CohortChoices, build_cohort
from wardlight.core.intake.new_patients import cohort_schema, read_patients
from wardlight.core.intake.patient_column import find_patient_column
from wardlight.core.intake.patients import GroupingRules, group_rows
from wardlight.core.intake.read import read_table
from wardlight.core.intake.table import ReadOptions
from wardlight.data.examples import TONGJI_MARKERS

TONGJI = "time_series_375_prerpocess_en.xlsx"
LATER = "time_series_test_110_preprocess_en.xlsx"


@cache
def table_of(path):
    return read_table(path.read_bytes(), path.name, ReadOptions())


def build(path, outcome, *events, **choices):
    table = table_of(path)
    name = outcome or table.columns[-1].name
    return build_cohort(table, CohortChoices(name, events, **choices))


@pytest.mark.parametrize(
    ("file", "outcome", "events", "patients", "with_event", "aside"),
    [
        (TONGJI, "outcome", (), 375, 174, {"PATIENT_ID", "Discharge time"}),
        ("time_series_375_prerpocess.xlsx", "出院方式", (), 375, 174, {"PATIENT_ID", "出院时间"}),
        (LATER, "outcome", (), 110, 13, {"PATIENT_ID", "Discharge time"}),
        ("parkinsons_updrs.data", "total_UPDRS", (), 42, None, {"subject#", "test_time"}),
        ("montefiore.csv", "Death", (), 4711, 1148, {"LOS", "LOS_Y"}),
        ("ktas.csv", "KTAS_expert", "123", 1267, 733, {"Disposition", "Length of stay_min"}),
        ("ovarian.csv", "TYPE", "0", 349, 171, {"Row"}),
        ("heart_failure.csv", "Death_Event", (), 299, 96, {"Time"}),
        ("hcv.csv", "Category", ("3=Cirrhosis",), 615, 30, set()),
        ("processed.cleveland.data", None, "1234", 303, 139, set()),
        ("processed.va.data", None, (">0",), 200, 149, set()),
        ("gusto.csv", "day30", (), 40830, 2851, set()),
        ("ionosphere.data", None, "b", 351, 126, set()),
    ],
)
@pytest.mark.slow
def test_counts_and_roles(cohorts, file, outcome, events, patients, with_event, aside):
    # Heart failure's follow-up is unequal, which raises a question until it is named.
    cohort = build(cohorts / file, outcome, *events, exclude=tuple(aside & {"Time"}))
    assert (cohort.flow.patients, cohort.flow.events) == (patients, with_event)
    assert aside <= set(cohort.set_aside)
    assert len(cohort.set_aside) <= len(aside) + 4


def test_recordings_are_found_by_their_values(cohorts):
    cohort = build(cohorts / "CTG.xls", "NSP", "2", "3")
    assert (cohort.choices.patient, cohort.flow.patients) == ("FileName", 352)
    assert (len(cohort.sample), cohort.sample.y.sum()) == (2126, 295 + 176)
    assert "CLASS" in cohort.set_aside


def test_first_values_are_those_of_the_first_day(cohorts):
    ever = build(cohorts / TONGJI, "outcome", window=None).values["Lactate dehydrogenase"]
    assert (ever.count(), ever.median()) == (356, 336.5)
    cohort = build(cohorts / TONGJI, "outcome")
    assert (cohort.choices.time, cohort.values["Lactate dehydrogenase"].count()) == ("RE_DATE", 352)
    assert "procalcitonin" not in cohort.set_aside


@pytest.mark.parametrize(
    ("reduction", "own", "later"), [("last", 0.974, 0.973), ("first", 0.860, 0.882)]
)
def test_the_authors_rule_has_its_known_accuracy(cohorts, reduction, own, later):
    def accuracy(sample):
        sample = sample.take(~np.isnan(sample.X).any(axis=1))
        names = [feature.name for feature in sample.features]
        ldh, crp, lymphocytes = (sample.X[:, names.index(name)] for name in TONGJI_MARKERS)
        return np.mean(((ldh >= 365) | ((crp >= 41.2) & (lymphocytes <= 14.7))) == sample.y)

    cohort = build(
        cohorts / TONGJI, "outcome", only=TONGJI_MARKERS, reduction=reduction, window=None
    )
    patients = read_patients((cohorts / LATER).read_bytes(), LATER, cohort_schema(cohort))
    assert len(patients) == 110
    assert accuracy(cohort.sample) == pytest.approx(own, abs=5e-4)
    assert accuracy(patients.sample()) == pytest.approx(later, abs=5e-4)


def test_redcap_rows_are_grouped_by_record(cohorts):
    table = table_of(cohorts / "covican_redcap.csv")
    assert group_rows(table, GroupingRules(find_patient_column(table))).patients.max() + 1 == 190
