"""Derived columns in a cohort, in its model file and in later files. All data is simulated."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import wardlight
from tests.core.intake.cohorts import as_file, cohort_of, predictors, simulated_patients
from tests.wards import saved_from
from wardlight.core.analysis.analysis import Analysis
from wardlight.core.analysis.choices import Choices
from wardlight.core.analysis.source import Files, Source
from wardlight.core.errors import WardlightError
from wardlight.core.external.derived_outcome import refuse_unlike_inputs
from wardlight.core.intake.choices import CohortChoices, DerivedColumn, Filter
from wardlight.core.intake.conversion import Conversion
from wardlight.core.intake.new_patients import cohort_schema, read_patients
from wardlight.core.storage import model_file
from wardlight.core.triage.explaining.explanation import what_if
from wardlight.core.triage.matching.matched_file import ColumnFixes, match_to_model, needed_columns
from wardlight.core.triage.typed_in import assess_typed, input_values

BMI = "weight / (height / 100) ** 2"


def derived(**formulas):
    return tuple(DerivedColumn(*each) for each in formulas.items())


def patients(count=200, seed=0):
    random = np.random.default_rng(seed)
    weight, height = random.normal(78, 12, count).round(1), random.normal(170, 8, count).round()
    admitted = np.datetime64("2020-01-01") + random.integers(0, 300, count)
    return pd.DataFrame(
        {
            "weight": weight,
            "height": height,
            "sex": random.choice(["F", "M"], count),
            "dob": admitted - random.integers(9000, 30000, count),
            "admitted": admitted,
            "discharged": admitted + random.integers(1, 30, count),
            "icu": random.choice(["Yes", "No", "No"], count),
            "died": (random.random(count) < expit((weight / height**2 * 1e4 - 29) / 4)).astype(int),
        }
    )


def test_hindsight_and_identity_are_inherited_but_an_age_is_neither():
    formulas = derived(
        span="discharged - admitted",
        long="span > 7",
        age="years(dob, admitted)",
        count="dob - '1900-01-01'",
        twice="died * 2",
        bmi=BMI,
    )
    cohort = cohort_of(patients(), derived=formulas, exclude=("weight", "icu"), include=("twice",))
    assert predictors(cohort) == ["height", "sex", "age", "bmi"]
    assert "discharged" in cohort.set_aside["long"]
    assert cohort.identifying == {"dob", "admitted", "discharged", "count"}


def test_an_outcomes_inputs_do_not_predict_it():
    frame = patients()
    formulas = derived(poor="icu or died", ward="not icu")
    cohort = cohort_of(frame, "poor", derived=formulas, include=("icu",), events=("1",))
    assert predictors(cohort) == ["weight", "height", "sex"]
    assert cohort.sample.y.tolist() == ((frame.icu == "Yes") | (frame.died == 1)).tolist()
    later = read_patients(as_file(frame), "later.csv", cohort_schema(cohort))
    assert later.y.tolist() == cohort.sample.y.tolist()
    lacking = read_patients(as_file(frame.drop(columns="icu")), "l.csv", cohort_schema(cohort))
    assert (lacking.y, lacking.lacks) == (None, ["icu"])


@pytest.mark.parametrize(
    "change", [{"died": lambda f: f.died + 1}, {"weight": lambda f: f.weight / 10}, {"icu": "ITU"}]
)
def test_validation_refuses_an_outcomes_input_in_other_codes_or_units(change):
    formulas = derived(poor="icu or died or weight > 95")
    schema = cohort_schema(cohort_of(patients(), "poor", derived=formulas, events=("1",)))
    later = patients(100, 1)
    refuse_unlike_inputs(read_patients(as_file(later), "later.csv", schema))
    with pytest.raises(WardlightError, match=f"worked out from {next(iter(change))}"):
        refuse_unlike_inputs(read_patients(as_file(later.assign(**change)), "later.csv", schema))


def test_follow_up_may_be_derived():
    frame, formulas = patients(), derived(days="discharged - admitted")
    cohort = cohort_of(frame, derived=formulas, follow_up=("days",), horizon=14)
    later = read_patients(as_file(frame), "later.csv", cohort_schema(cohort))
    for sample in (cohort.sample, later.sample()):
        assert (
            sample.follow_up.time.tolist() == (frame.discharged - frame.admitted).dt.days.tolist()
        )


def test_the_start_of_a_predicted_stay_still_gives_an_age():
    formulas = derived(span="discharged - admitted", age="years(dob, admitted)")
    assert "age" in predictors(cohort_of(patients(), "span", derived=formulas))


def test_a_filter():
    frame = patients()
    cohort = cohort_of(frame, derived=derived(bmi=BMI), filters=(Filter("BMI", ">", "25"),))
    assert len(cohort.sample) == (frame.eval(BMI) > 25).sum()


@pytest.mark.parametrize(("value", "message"), [("Z", "No row has"), ("X", "Fewer than 5")])
def test_a_formula_names_no_rare_or_misspelt_category(value, message):
    frame = patients()
    frame.loc[0, "sex"] = "X"
    with pytest.raises(WardlightError, match=message):
        cohort_of(frame, derived=derived(flag=f"sex = '{value}'"))


def stays(*rows):
    """Twenty patients with these rows of hour, top and bottom, newest first."""
    frame = pd.DataFrame(
        [(f"P{n}", *row, 30 + n, n % 2) for n in range(20) for row in reversed(rows)],
        columns=["patient_id", "hour", "top", "bottom", "age", "died"],
    )
    return frame.assign(top=frame.top * (1 + frame.index // len(rows)))


@pytest.mark.parametrize(
    ("reduction", "expected"),
    [
        ("first", [2]),
        ("last", [1]),
        ("highest", [4]),
        ("lowest", [1]),
        ("first-row", [np.nan]),
        ("rows", [999, 1, 4, 2, np.nan]),
    ],
)
def test_inputs_on_different_rows_meet_and_nothing_later_is_used(reduction, expected):
    frame = stays((0, 100, None), (2, None, 50), (4, 200, None), (6, 300, 300), (48, 999, 1))
    cohort = cohort_of(
        frame, derived=derived(ratio="top / bottom"), reduction=reduction, time="hour", window=24
    )
    np.testing.assert_allclose(cohort.values["ratio"][: len(expected)], expected)
    later = read_patients(as_file(frame), "later.csv", cohort_schema(cohort))
    np.testing.assert_array_equal(later.X, cohort.sample.X)


def test_a_death_on_every_row_has_not_happened_yet_but_intensive_care_has():
    courses = [((0, 0, 0), 0), ((0, 0, 0), 1), ((0, 0, 1), 0), ((1, 1, 1), 0)] * 8
    frame = pd.DataFrame(
        [
            (f"P{n}", hour, 30 + n, icu, died)
            for n, (course, died) in enumerate(courses)
            for hour, icu in zip((0, 30, 60), course, strict=True)
        ],
        columns=["patient_id", "hour", "age", "icu", "died"],
    )
    cohort = cohort_of(frame, "poor", derived=derived(poor="icu or died"), reduction="first")
    assert cohort.sample.y.tolist() == [0, 1, 1] * 8


def test_parts_of_an_outcome_may_be_on_different_rows():
    frame = pd.concat(
        [
            simulated_patients(patient_id=range(60), icu=0).drop(columns="died"),
            simulated_patients(patient_id=range(60)),
        ]
    )
    cohort = cohort_of(frame, "poor", derived=derived(poor="icu or died"))
    assert cohort.sample.y.tolist() == [0, 1] * 30


@pytest.fixture(scope="module")
def saved():
    formulas = derived(bmi=BMI, woman='sex = "F"', age="years(dob, admitted)")
    choices = CohortChoices("died", derived=formulas, only=("bmi", "woman", "age"))
    return model_file.from_bytes(model_file.to_bytes(saved_from(patients(), choices)))


def matched(saved, frame, **fixes):
    later = read_patients(as_file(frame), "ward.csv", saved.schema)
    return match_to_model(saved, later, ColumnFixes(**fixes))


def test_a_ward_supplies_the_inputs(saved):
    ward = patients(30, 1).assign(bmi=1)
    assert needed_columns(saved) == ["weight", "height", "sex", "dob", "admitted"]
    found = matched(saved, ward)
    assert found.is_ready
    np.testing.assert_allclose(found.X[:, 0], ward.eval(BMI))
    assert [each.name for each in matched(saved, ward.drop(columns="sex")).absent] == ["sex"]
    without = matched(saved, ward.drop(columns=["sex", "dob"]), left_out=frozenset({"sex", "dob"}))
    assert np.isnan(without.X[:, 1:]).all()


def test_inputs_are_checked_converted_and_screened_first(saved):
    ward = patients(30, 1)
    metres = ward.assign(height=ward.height / 100)
    assert [shift.column for shift in matched(saved, metres).shifts] == ["height"]
    metres.loc[0, ["weight", "sex"]] = 9000, "U"
    found = matched(saved, metres, converted={"height": Conversion(100)})
    np.testing.assert_allclose(found.X[1:, 0], ward.eval(BMI)[1:])
    assert np.isnan(found.X[0, :2]).all()
    assert found.patients.impossible[0, 0]


def test_a_stated_unit_is_converted_before_the_formula(saved):
    ward = patients(30, 1)
    pounds = ward.assign(weight=ward.weight / 0.45359237).rename(columns={"weight": "Weight (lb)"})
    np.testing.assert_allclose(matched(saved, pounds).X[:, 0], ward.eval(BMI), rtol=1e-4)


def test_typed_values_go_through_the_formulas(saved):
    names = [each.name for each in saved.schema.inputs]
    woman = saved.schema.inputs[names.index("sex")].levels.index("F")
    typed = {"weight": 81, "height": 180, "sex": woman, "dob": 0, "admitted": 3653}
    typed = {names.index(name): value for name, value in typed.items()}
    np.testing.assert_allclose(assess_typed(saved, typed).X[0], [25, 1, 10])
    assert np.isnan(assess_typed(saved, typed | {names.index("weight"): 9000}).X[0, 0])
    ward = matched(saved, patients(30, 1))
    heavier = assess_typed(saved, {names.index("weight"): 2 * patients(30, 1).weight[3]}, ward, 3)
    np.testing.assert_allclose(heavier.X[0], ward.X[3] * [2, 1, 1])


def test_bmi_moves_with_weight_in_a_what_if():
    choices = CohortChoices("died", derived=derived(bmi=BMI), only=("weight", "bmi"))
    saved, typed = saved_from(patients(), choices), {0: 80, 1: 200}
    tried, answers = what_if(saved, assess_typed(saved, typed).X[0], 0, input_values(saved, typed))
    np.testing.assert_allclose(answers, saved.model.triage_scores(np.c_[tried, tried / 4]))


def test_a_model_keeps_nobodys_date(saved):
    dates = [
        place for place, each in enumerate(saved.schema.inputs) if each.name in ("dob", "admitted")
    ]
    assert len(dates) == 2
    assert not saved.input_summary.quantiles[dates].any()
    assert not saved.input_summary.typical[dates].any()


def test_choices_follow_their_columns():
    analysis = Analysis(
        Files(Source("a.csv", as_file(patients()))), Choices(cohort=CohortChoices("died"))
    )
    for each in derived(bmi=BMI, obese="bmi >= 30"):
        analysis = analysis.with_column(each)
    analysis = analysis.confirming().with_(rivals=("obese",))
    renamed = analysis.with_reading(analysis.choices.reading.with_columns(["weight"], name="Wt kg"))
    assert renamed.cohort.confirmed
    assert renamed.folds_id == analysis.folds_id
    np.testing.assert_array_equal(renamed.cohort.sample.X, analysis.cohort.sample.X)
    changed = analysis.with_column(DerivedColumn("bmi", "weight / 3"))
    assert not changed.cohort.confirmed
    assert changed.file_names["obese"] != analysis.file_names["obese"]
    rule = Filter("bmi", ">", "20")
    filtered = analysis.with_cohort(replace(analysis.choices.cohort, filters=(rule,)))
    removed = filtered.without_column("bmi")
    assert (removed.cohort.choices.derived, removed.choices.rivals) == ((), ())
    assert len(removed.cohort.sample) == 200


@pytest.mark.slow
def test_python_gives_what_a_column_made_by_hand_gives(tmp_path):
    frame, ward = patients(), patients(20, 1)
    ours = wardlight.Analysis(frame, outcome="died", derive="bmi", only=["bmi", "sex"])
    theirs = wardlight.Analysis(
        frame.assign(bmi=frame.eval(BMI)), outcome="died", only=["bmi", "sex"]
    )
    ours.fit("logistic").save(tmp_path / "m.wardlight")
    found = wardlight.load(tmp_path / "m.wardlight").triage(ward)
    expected = theirs.fit("logistic").triage(ward.assign(bmi=ward.eval(BMI)))
    np.testing.assert_allclose(found["risk"], expected["risk"])
