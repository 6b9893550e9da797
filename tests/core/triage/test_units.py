"""Later files whose columns have other names, other units or impossible values."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import wardlight
from tests.wards import admitted, as_csv, ranked, saved_from
from wardlight.api.model import Model
from wardlight.core.errors import WardlightError
from wardlight.core.intake.cohort import CohortChoices
from wardlight.core.intake.conversion import Conversion
from wardlight.core.intake.new_patients import read_patients
from wardlight.core.triage.handover import handover_sheet
from wardlight.core.triage.matching.matched_file import ColumnFixes
from wardlight.core.triage.matching.near_names import nearest
from wardlight.core.triage.typed_in import assess_typed

UREA_PER_NITROGEN = 60.06 / 28.014  # molar masses


def people(count, seed, illness=0.0):
    """Simulated. CRP is in mg/L, creatinine in µmol/L, and bilirubin and BUN in mg/dL."""
    random = np.random.default_rng(seed)
    sick = random.normal(illness, 0.5 if illness else 1, count)

    def score(weight):
        return weight * sick + np.sqrt(1 - weight**2) * random.normal(size=count)

    return pd.DataFrame(
        {
            "age": np.clip(62 + 13 * score(0.4), 18, 100).round(),
            "sbp": (125 - 18 * score(0.5)).round(),
            "crp": np.exp(3.2 + 0.95 * score(0.6)).round(1),
            "creatinine": np.exp(4.4 + 0.35 * score(0.5)).round(),
            "bilirubin": np.exp(-0.4 + 0.6 * score(0.4)).round(2),
            "BUN (mg/dL)": np.exp(2.9 + 0.55 * score(0.6)).round(),
            "Zonulin (ng/mL)": np.exp(3 + 0.5 * score(0.4)).round(1),
            "died": (random.random(count) < expit(2 * sick - 1)).astype(int),
        }
    )


@cache
def model():
    return saved_from(people(400, 0), CohortChoices("died"))


def ward(count=5, seed=1, illness=0.0):
    return people(count, seed, illness).drop(columns="died")


def risks(frame, **options):
    return Model(model()).triage(frame, **options).sort_index()["risk"].to_numpy()


def changed(frame, column, factor, heading=None):
    return frame.assign(**{column: frame[column] * factor}).rename(
        columns={column: heading or column}
    )


@pytest.mark.parametrize(
    ("column", "factor", "heading"),
    [
        ("crp", 1, "C-reactive protein"),
        ("crp", 0.1, "CRP (mg/dL)"),
        ("crp", 0.1, "crp_mg_dl"),
        ("creatinine", 1, "Creatinine (ľmol/L)"),
        ("creatinine", 1 / 88.4, "Serum creatinine [mg/dl]"),
        ("BUN (mg/dL)", UREA_PER_NITROGEN, "Urea (mg/dL)"),
        ("BUN (mg/dL)", 10 / 28.014, "Urea (mmol/L)"),
        ("Zonulin (ng/mL)", 1000, "Zonulin (pg/mL)"),
    ],
)
@pytest.mark.parametrize("count", [1, 5])
def test_a_column_matches_by_what_it_measures_and_is_converted(column, factor, heading, count):
    frame = changed(ward(count), column, factor, heading)
    assert risks(frame) == pytest.approx(risks(ward(count)), abs=1e-3)
    notes = " ".join(ranked(frame, model()).notes())
    assert f"{heading} for {column}" in notes
    assert (f"{column} was converted from" in notes) == (factor != 1)


@pytest.mark.parametrize(
    ("column", "factor", "heading", "unit"),
    [
        ("crp", 0.1, "crp", "mg/dL"),
        ("crp", 0.1, "CRP (mg/dL)", "mg/dL"),
        ("BUN (mg/dL)", UREA_PER_NITROGEN, "Urea", "mg/dL"),
        ("Zonulin (ng/mL)", 1000, "Zonulin (ng/mL)", "pg/mL"),
    ],
)
def test_a_unit_in_the_cells_is_converted_once(column, factor, heading, unit):
    frame = changed(ward(), column, factor, heading)
    frame[heading] = [f"{value:.4f} {unit}" for value in frame[heading]]
    assert risks(frame) == pytest.approx(risks(ward()), abs=1e-3)


def test_the_users_conversion_replaces_the_stated_one_and_never_adds_to_it():
    frame = changed(ward(), "crp", 0.1, "CRP (mg/dL)")
    assert risks(frame, convert={"crp": "x10"}) == pytest.approx(risks(ward()))
    with pytest.raises(WardlightError, match="twice"):
        risks(ward().assign(crp="2.5 mg/dL"), convert={"crp": "x10"})


@pytest.mark.parametrize("heading", ["CRP max", "Urine CRP", "CRP (mg/L) day 3"])
def test_another_moment_or_specimen_is_not_matched(heading):
    asked = admitted(ward().rename(columns={"crp": heading}), model())
    assert [each.name for each in asked.absent] == ["crp"]


def test_two_columns_that_measure_the_same_are_left_to_the_user():
    frame = ward().rename(columns={"crp": "hs-CRP"}).assign(**{"C-reactive protein": 5})
    assert [each.name for each in admitted(frame, model()).absent] == ["crp"]


@pytest.mark.parametrize(
    ("name", "candidate", "is_offered"),
    [
        ("age", "Stage", False),
        ("Stage", "age", False),
        ("Cholesterol", "Cholinesterase", False),
        ("sodium", "Urine sodium", False),
        ("pulse", "HR", True),
        ("frailty", "Frailty score", True),
        ("frailty", "frailtty", True),
    ],
)
def test_a_near_name_must_mean_the_same(name, candidate, is_offered):
    assert nearest(name, [candidate]) == candidate * is_offered


@pytest.mark.parametrize(
    ("column", "factor", "count", "unit"),
    [
        ("crp", 0.1, 5, "mg/dL"),
        ("bilirubin", 17.1, 5, "µmol/L"),
        ("creatinine", 1 / 88.4, 1, "mg/dL"),
    ],
)
@pytest.mark.parametrize("seed", range(1, 6))
def test_an_unstated_unit_is_asked_about_on_a_small_ward(column, factor, count, unit, seed):
    frame = changed(ward(count, seed), column, factor)
    with pytest.raises(WardlightError, match=f"--convert {column}=\\S+ if it is in {unit};"):
        risks(frame)
    assert risks(frame, measure={column: f"{column}:{unit}"}) == pytest.approx(
        risks(ward(count, seed))
    )


def test_urea_is_not_taken_for_its_nitrogen():
    frame = changed(ward(40), "BUN (mg/dL)", UREA_PER_NITROGEN, "BUN")
    (shift,) = admitted(frame, model()).shifts
    assert shift.changes[0].source == "mg/dL of urea"
    (shift,) = admitted(frame.rename(columns={"BUN": "Urea"}).head(1), model()).shifts
    assert {change.source for change in shift.changes} == {"mg/dL of urea", "mmol/L of urea"}


def test_saying_that_the_unit_is_the_cohorts_settles_it():
    frame = changed(ward(), "bilirubin", 17.1)
    assert admitted(frame, model(), ColumnFixes({"bilirubin": Conversion(1)})).is_ready
    assert len(risks(frame, measure={"bilirubin": "bilirubin:mg/dL"})) == 5


@pytest.mark.parametrize("count", [1, 5, 10])
def test_a_very_sick_ward_is_not_stopped(count):
    assert all(admitted(ward(count, seed, 2.5), model()).is_ready for seed in range(8))
    in_renal_failure = ward(count).assign(creatinine=np.linspace(450, 900, count).round())
    assert admitted(in_renal_failure, model()).is_ready


def test_a_declared_column_is_matched_and_a_range_applies_to_a_later_file():
    frame = changed(ward(), "crp", 0.1, "inflammation")
    assert risks(frame, measure={"inflammation": "crp:mg/dL"}) == pytest.approx(risks(ward()))
    blanked = ward().assign(sbp=lambda each: each["sbp"].where(each["sbp"] <= 120))
    assert risks(ward(), range={"sbp": "60..120"}) == pytest.approx(risks(blanked))


@pytest.mark.parametrize("values", [[1000], [999, 999, 999], [-95, -97, -99]])
def test_an_impossible_value_is_missing_and_listed(values):
    frame, blank = ward(), ward()
    frame.loc[: len(values) - 1, "sbp"], blank.loc[: len(values) - 1, "sbp"] = values, np.nan
    assert risks(frame) == pytest.approx(risks(blank))
    flag = f"Impossible, so taken as missing: sbp {values[0]:,} mmHg"
    assert Model(model()).triage(frame).loc[0, "flags"] == flag
    assert flag in handover_sheet(ranked(frame, model()))


def test_nobody_is_ranked_without_a_result_that_is_real_in_another_unit():
    frame = ward(10)
    frame.loc[0, "creatinine"] = 0.9  # mg/dL
    first = Model(model()).triage(frame).iloc[0]
    assert first.name == 0
    assert np.isnan(first["risk"])
    assert "may be in another unit" in first["flags"]


def test_a_code_is_not_hidden_by_a_conversion():
    frame = changed(ward(30), "bilirubin", 17.1, "Bilirubin (µmol/L)")
    frame.iloc[:3, 4] = 999
    assert "bilirubin (999)" in " ".join(ranked(frame, model()).notes())


@pytest.mark.parametrize("crp_in_mg_dl", [[0, 3], [0, 1, 2, 3, 4]])
def test_a_long_export_in_mixed_units_is_converted(crp_in_mg_dl):
    wide = ward().rename(columns={"BUN (mg/dL)": "BUN"}).assign(patient=list("ABCDE"))
    long = wide.melt("patient", var_name="what", value_name="got")
    long["in"] = long["what"].map({"crp": "mg/L", "creatinine": "umol/L", "BUN": "mg/dL"})
    for test, rows, factor in (("crp", crp_in_mg_dl, 10), ("creatinine", [1], 88.4)):
        other = long.index[long["what"] == test][rows]
        long.loc[other, "got"] = (long.loc[other, "got"] / factor).round(5)
        long.loc[other, "in"] = "mg/dL"
    assert risks(long, spread=["what", "got", "in"]) == pytest.approx(risks(ward()), abs=1e-4)


def test_each_value_is_shown_with_its_unit():
    sheet = handover_sheet(ranked(changed(ward(10), "creatinine", 1 / 88.4, "Cr (mg/dL)"), model()))
    assert f"creatinine: {ward(10)['creatinine'].max():.0f} µmol/L" in sheet


def test_typed_values_have_the_same_guards():
    typed = dict(enumerate(ward(1).iloc[0]))
    slip, blank = (assess_typed(model(), typed | {1: sbp}) for sbp in (1000, np.nan))
    assert slip.predicted == blank.predicted
    assert "sbp 1,000 mmHg" in slip.flags(np.array([0]))[0]
    assert assess_typed(model(), typed | {3: 0.9}).by_hand.all()


def test_a_model_of_format_1_knows_what_its_columns_measure():
    saved = wardlight.load(Path(__file__).parent / "fixtures" / "recommended.wardlight")._saved
    frame = pd.DataFrame({"Creatinine (µmol/L)": [88.4], "Temp (°F)": [98.6]})
    patients = read_patients(as_csv(frame), "ward.csv", saved.schema)
    values = dict(zip((each.name for each in saved.schema.features), patients.X[0], strict=True))
    assert [values["creatinine"], values["temperature"]] == pytest.approx([1, 37])
    (shift,) = admitted(pd.DataFrame({"creatinine": [88.0]}), saved).shifts
    assert shift.changes[0].source == "µmol/L"


@pytest.mark.parametrize("conversion", [Conversion(0.09148, 2.152), Conversion(1e6)])
def test_a_conversion_is_read_as_it_is_printed(conversion):
    assert Conversion.parse(str(conversion)).is_like(conversion)
