"""A later file whose outcome or time is written otherwise. All data is simulated."""

import numpy as np
import pandas as pd
import pytest

import wardlight
from tests.core.intake.cohorts import as_file, cohort_of
from wardlight.core.intake.choices import DerivedColumn
from wardlight.core.intake.new_patients import cohort_schema, read_patients

QUICK = {"model": "logistic", "folds": 3}


def patients(seed, count=200):
    random = np.random.default_rng(seed)
    age = random.integers(30, 90, count)
    return pd.DataFrame(
        {
            "age": age,
            "creatinine": random.lognormal(0, 0.3, count).round(2),
            "weight (kg)": (random.normal(60, 10, count) + age / 3).round(),
            "icu": random.choice(["ICU", "Ward", "Ward", "Ward"], count),
        }
    )


def events(result):
    """What the outcomes come to."""
    return result.metrics.loc[["auroc", "brier"], "value"].tolist()


@pytest.fixture(scope="module")
def model():
    derive = "poor=icu == 'ICU' or `weight (kg)` > 90"
    return wardlight.Analysis(patients(0), "poor", event="1", derive=derive, **QUICK).fit()


def test_an_outcomes_input_in_a_near_unit_is_asked_about_and_converted(model):
    later = patients(1).rename(columns={"weight (kg)": "weight"})
    pounds = later.assign(weight=later["weight"] * 2.2)
    with pytest.raises(wardlight.WardlightError, match="looks as if it is in lb"):
        model.validate(pounds)
    converted = model.validate(pounds, convert={"weight (kg)": "/2.2"})
    assert events(converted) == events(model.validate(later))
    heavy = later.assign(weight=later["weight"].where(later.index < 20, later["weight"] * 2.2))
    assert events(model.validate(heavy, convert={"weight (kg)": "x1"})) != events(converted)


def test_an_outcomes_input_can_be_recoded(model):
    later = patients(1)
    recoded = model.validate(later.replace("ICU", "ITU"), recode={"icu": {"ITU": "ICU"}})
    assert events(recoded) == events(model.validate(later))


def test_an_outcome_that_is_a_measurement_is_asked_about():
    model = wardlight.Analysis(patients(0), "creatinine", event=">=1.2", **QUICK).fit()
    later = patients(1)
    later["creatinine"] *= 88.4
    with pytest.raises(wardlight.WardlightError, match="looks as if it is in µmol/L"):
        model.validate(later)


def test_validation_counts_those_whose_result_may_be_in_another_unit(model):
    later = patients(1)
    later.loc[:2, "creatinine"] = 400
    by_hand = (model.triage(later)["band"] == "assess by hand").sum()
    (note,) = (each for each in model.validate(later).notes if "by hand" in each)
    assert f"include {by_hand} of 200" in note
    assert "3 with a result that may be in another unit" in note


@pytest.mark.parametrize("derived", [(), (DerivedColumn("high", "`CRP (mg/L)` >= 50"),)])
def test_a_limit_is_converted_with_its_column(derived):
    cohort = patients(0).assign(**{"CRP (mg/L)": np.arange(200.0) + 1})
    outcome, event = ("high", "1") if derived else ("CRP (mg/L)", ">=50")
    schema = cohort_schema(cohort_of(cohort, outcome, derived=derived, events=(event,)))
    later = patients(1, 5).assign(**{"CRP (mg/dL)": ["<5", "5", ">8", "<9", "2"]})
    y = read_patients(as_file(later), "later.csv", schema).y
    np.testing.assert_array_equal(y, [0, 1, 1, np.nan, 0])


def draws(seed, count):
    """Two rows for each patient, newest first."""
    people = patients(seed, count).assign(mrn=np.arange(count) + 100)
    people["died"] = (people["creatinine"] > 1.1) ^ (people["mrn"] % 4 == 0)
    first = people.assign(taken=pd.Timestamp("2024-03-13 08:00"))
    last = first.assign(taken=pd.Timestamp("2024-03-16 08:00"), creatinine=1.0)
    return pd.concat([last, first], ignore_index=True)


@pytest.mark.parametrize("options", [{}, {"reduce": "rows", "derive": "ratio=creatinine / age"}])
def test_a_time_under_another_name_is_asked_about(options):
    model = wardlight.Analysis(draws(0, 100), "died", time="taken", **options, **QUICK).fit()
    ward = draws(1, 6)
    renamed = ward.rename(columns={"taken": "Collected"})
    with pytest.raises(wardlight.WardlightError, match="If Collected is taken"):
        model.triage(renamed)
    assert model.triage(renamed, map={"taken": "Collected"})["risk"].equals(
        model.triage(ward)["risk"]
    )
    for untimed in (ward.drop(columns="taken"), renamed):
        notes = model.triage(untimed, leave_out="taken").attrs["notes"]
        assert any("has no taken" in note for note in notes)


@pytest.mark.parametrize("admission", ["", "admitted"])
def test_a_result_from_years_before_admission_is_not_the_first(admission):
    rows = draws(0, 60).assign(admitted=pd.Timestamp("2024-03-13"))
    old = rows[:60].assign(taken=pd.Timestamp("2022-05-05 10:00"), creatinine=9.0)
    cohort = cohort_of(pd.concat([old, rows]), admission=admission, time="taken")
    assert cohort.values["creatinine"].tolist() == rows["creatinine"][60:].tolist()


def test_the_time_of_export_is_not_that_of_the_result():
    rows = draws(0, 60)
    rows.insert(0, "exported", pd.date_range("2025-01-05", periods=120, freq="min"))
    assert cohort_of(rows).values["creatinine"].tolist() == rows["creatinine"][60:].tolist()


def test_a_clock_with_leading_zeros_orders_a_day():
    rows = draws(0, 60).drop(columns="taken").assign(lab_date="2024-03-13")
    rows["lab_time"] = ["1930"] * 60 + ["0815"] * 60
    assert cohort_of(rows).values["creatinine"].tolist() == rows["creatinine"][60:].tolist()
