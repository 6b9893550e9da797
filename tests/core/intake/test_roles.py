import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from tests.core.intake.cohorts import cohort_of, predictors, said, simulated_patients
from wardlight.core.errors import WardlightError
from wardlight.core.intake.cohort import build_cohort
from wardlight.core.intake.roles import strongest_first, with_predictors
from wardlight.core.intake.table import ColumnOptions, ReadOptions

RANDOM = np.random.default_rng(1)
DIED = np.arange(60) % 2
NOISE = RANDOM.normal(size=60).round(2)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("x", np.arange(1, 61), "numbers the rows"),
        ("x", RANDOM.permutation(60), "numbers the rows"),
        ("x", np.r_[1:31, 1:31], "numbers the rows"),
        ("x", RANDOM.integers(10**7, 10**8, 60), "numbers the rows"),
        ("Plate_ID", np.arange(60) % 5, "identifier"),
        ("x", [f"note {i} on cough" for i in range(60)], "own value"),
        ("x", pd.date_range("2020-01-01", periods=60), "dates"),
        ("x", 7, "same value"),
        ("x", [1.5, 2.5, 3.5] + [None] * 57, "nearly empty"),
        ("x", DIED * 20 + NOISE, "almost perfectly"),
        ("x", np.where(DIED, "morgue", np.where(NOISE > 0, "home", "ward")), "almost perfectly"),
        ("x", np.where(DIED, 2, np.where(NOISE > 0, 1, 3)), "almost perfectly"),
        ("x", np.where(DIED, NOISE, np.nan), "Whether it is filled in"),
        *[
            (name, NOISE, "only after triage")
            for name in ("LOS", "Length of stay_min", "dischargeCRP")
        ],
        # Follow-up that is nearly equal, since any other is asked about.
        *[(name, 365 + NOISE, "only after triage") for name in ("FollowUpDays", "time")],
        *[
            (name, NOISE, "only after triage")
            for name in (
                "Discharge to previous residence", "Risk score at discharge", "Discharge score",
                "Eye opening at discharge", "Discharged with family", "Death from prior cancer",
                "Glasgow Outcome Score", "CRP prior to death",
            )
        ],
    ],
)  # fmt: skip
def test_a_doubtful_column_is_set_aside_with_its_reason_and_can_be_put_back(name, values, reason):
    frame = simulated_patients(**{name: values})
    cohort = cohort_of(frame)
    assert predictors(cohort) == ["age", "crp"]
    assert reason in cohort.set_aside[name]
    assert reason in said(cohort)
    restored = cohort_of(frame, include=(name,))
    assert predictors(restored) == ["age", "crp", name]
    assert restored.digest != cohort.digest
    assert np.isnan(restored.sample.X[:, 2]).sum() == frame[name].isna().sum()


@pytest.mark.parametrize(
    "name",
    [
        "Prothrombin time", "Nasal discharge", "Family history of sudden death", "Weight loss",
        "Patients number per hour", "PT", "Uric acid", "Lipid", "NO", "Peak flow", "glos",
        "4C Mortality Score", "Risk of death", "Readmissions in past year", "Dead space",
        "Mortality prediction index", "Previous discharge destination", "Predicted length of stay",
    ],
)  # fmt: skip
def test_a_finding_is_not_set_aside_for_a_word_in_its_name(name):
    values = np.random.default_rng(2).integers(5, 25, 60)
    cohort = cohort_of(simulated_patients(**{name: values}))
    assert name in predictors(cohort)
    assert cohort.flow.patients == 60


def test_a_running_id_in_a_file_sorted_by_outcome_is_set_aside():
    frame = simulated_patients().sort_values("died").assign(n=np.arange(1001, 1061))
    assert "numbers the rows" in cohort_of(frame).set_aside["n"]


def test_perfect_separation_that_chance_explains_is_no_leak():
    frame = simulated_patients(8, marker=[1.2, 9.5, 1.4, 8.1, 2.0, 7.7, 1.1, 9.9])
    assert "marker" in predictors(cohort_of(frame))


def test_strength_is_the_auroc_among_those_with_a_value():
    marker = np.where(np.arange(60) % 7 == 0, np.nan, (NOISE - 1.5 * DIED).round())
    cohort = cohort_of(simulated_patients(marker=marker + 0.5))
    known = ~np.isnan(marker)
    expected = roc_auc_score(DIED[known], -marker[known])
    assert cohort.roles["marker"].strength.value == pytest.approx(expected)
    assert strongest_first(cohort.roles)[0] == "marker"


def test_a_transformed_copy_of_a_continuous_outcome_is_a_leak():
    frame = simulated_patients(score=NOISE, copy=np.exp(-NOISE))
    cohort = cohort_of(frame, "score")
    assert "almost perfectly" in cohort.set_aside["copy"]
    expected = abs(frame.crp.corr(frame.score, method="spearman"))
    assert cohort.roles["crp"].strength.value == pytest.approx(expected)


def test_numeric_codes_are_categories_where_that_is_plain_and_pointed_out_elsewhere():
    codes = np.random.default_rng(3).integers(1, 5, 60)
    frame = simulated_patients(sex=codes % 2 + 1, race=codes, grade=codes)
    cohort = cohort_of(frame)
    levels = {feature.name: feature.levels for feature in cohort.sample.features}
    assert (levels["sex"], levels["race"], levels["grade"]) == (("1", "2"), tuple("1234"), ())
    assert cohort.sample.X[:, 3].tolist() == (codes - 1).tolist()
    assert "few whole numbers: grade." in said(cohort)
    kinds = {"race": ColumnOptions(kind="number"), "grade": ColumnOptions(kind="category")}
    changed = cohort_of(frame, options=ReadOptions(columns=kinds))
    assert changed.sample.categorical[3:].tolist() == [False, True]


@pytest.mark.parametrize("wanted", [["age"], ["age", "crp", "a"], ["crp", "LOS"], ["LOS"]])
def test_ticks_give_just_those_predictors_and_a_new_one_needs_confirming(wanted):
    cohort = cohort_of(simulated_patients(a=NOISE, b=-NOISE, LOS=NOISE), confirmed=True)
    ticked = build_cohort(cohort.table, with_predictors(cohort.choices, cohort.roles, wanted))
    assert predictors(ticked) == wanted
    assert ticked.confirmed == ("LOS" not in wanted)


def test_confirming_keeps_the_digest():
    frame = simulated_patients()
    assert cohort_of(frame).digest == cohort_of(frame, confirmed=True).digest


def test_what_the_reader_changed_or_doubted_is_said_with_the_cohort():
    patients = simulated_patients(
        sbp=[-999, *range(100, 218, 2)[::-1]],
        marker=[0] * 12 + list(range(150, 294, 3)),
        potassium=["haemolysed", "<2"] + [3.5] * 29 + [4.1] * 29,
    )
    notes = said(cohort_of(patients))
    assert "In sbp, -999 counts as missing" in notes
    assert "In marker, 0 may mean “not measured”, but was read as a result in 12 cells" in notes
    assert "potassium has 1 cell unreadable" in notes
    assert "potassium has 1 cell beyond a limit" in notes
    assert "may mean" not in said(cohort_of(patients, exclude=("marker",)))


def test_account_numbers_and_counted_days_are_no_predictors():
    scattered = np.random.default_rng(1).integers(18_000, 18_400, 60)
    columns = {"Acct #": scattered, "d_admission": scattered, "D dimer": scattered}
    assert predictors(cohort_of(simulated_patients(**columns))) == ["age", "crp", "D dimer"]


def test_columns_with_the_same_likely_code_share_a_sentence():
    results = [0] * 12 + list(range(150, 294, 3))
    assert "In a, b, 0 may mean" in said(cohort_of(simulated_patients(a=results, b=results)))


@pytest.mark.parametrize(("header", "rows"), [("", 100_000), ("X", 100_000), ("lfd", 150)])
def test_the_row_numbers_of_a_larger_file_are_set_aside(header, rows):
    random = np.random.default_rng(0)
    frame = simulated_patients(ferritin=random.choice(5000, 60, replace=False))
    frame.insert(0, header, random.choice(rows, 60, replace=False))
    assert predictors(cohort_of(frame)) == ["age", "crp", "ferritin"]


@pytest.mark.parametrize("text", ["died\n" + "0\n1\n" * 9, "died,crp\n" + "0,\n1,\n" * 9])
def test_a_file_with_only_the_outcome_says_so(text):
    with pytest.raises(WardlightError, match="holds only the outcome, died"):
        cohort_of(text)
