from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.metrics import brier_score_loss, roc_auc_score

from tests.core.validation.known_truth import LINEAR, LOGISTIC, as_csv, cohort_of
from wardlight.core.errors import WardlightError
from wardlight.core.external.recalibration import recalibrate
from wardlight.core.external.validation import validate_externally
from wardlight.core.intake.cohort import Filter, build_cohort
from wardlight.core.intake.conversion import Conversion
from wardlight.core.intake.new_patients import read_patients
from wardlight.core.report.external_sections import recalibration_section
from wardlight.core.storage import model_file
from wardlight.core.triage.matching.matched_file import ColumnFixes, match_to_model
from wardlight.core.triage.saved.building import build_saved_model
from wardlight.core.validation.calibration_finding import calibration_of
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.study import Study
from wardlight.core.validation.verdict_item import VerdictItem
from wardlight.data.examples import EXAMPLES, TONGJI_MARKERS
from wardlight.data.later_cohorts import later_cohort


def hospital(seed, rows=1500, shift=0.0, slope=1.0):
    random = np.random.default_rng(seed)
    urea, age = random.normal(8, 1, rows), random.normal(60, 10, rows)
    line = shift + slope * (urea - 8 + (age - 60) / 10)
    died = (random.random(rows) < expit(line)).astype(int)
    score = line + random.standard_normal(rows)
    return pd.DataFrame({"urea": urea, "age": age, "died": died, "score": score})


def saved_from(cohort):
    cohort = replace(cohort, choices=replace(cohort.choices, confirmed=True))
    study = Study(cohort.sample)
    evaluation = study.evaluate(LOGISTIC if cohort.sample.outcome.kind == "binary" else LINEAR)
    return build_saved_model(cohort, study, evaluation, Threshold())


def validated(saved, content, development=None, fixes=None):
    content = content if isinstance(content, bytes) else as_csv(content)
    patients = read_patients(content, "later", saved.schema)
    return validate_externally(match_to_model(saved, patients, fixes), development)


def headlines(external):
    return [finding.headline for finding in external.findings]


@pytest.fixture(scope="module")
def cohort():
    return cohort_of(hospital(0), "died", only=("urea", "age"))


@pytest.fixture(scope="module")
def saved(cohort):
    return saved_from(cohort)


def test_a_like_hospital_passes_with_scikit_learns_figures(saved, cohort):
    later = hospital(1)
    external = validated(saved, later[["died", "age", "urea"]], cohort.sample)
    risks = saved.model.predict(later[["urea", "age"]].to_numpy())
    assert external.metrics["auroc"].value == pytest.approx(roc_auc_score(later.died, risks))
    assert external.metrics["brier"].value == pytest.approx(brier_score_loss(later.died, risks))
    assert external.confusion.tp == ((risks >= saved.card.threshold) & later.died).sum()
    assert {finding.status for finding in external.findings} == {"good"}


def test_recalibration_matches_an_unpenalised_fit_and_mends_new_patients(saved):
    external = validated(saved, hospital(1, shift=-1, slope=0.6))
    assert "Poorly calibrated" in headlines(external)
    done = recalibrate(external)
    odds = sm.add_constant(logit(external.predictions.predicted))
    expected = sm.Logit(external.sample.y, odds).fit(disp=0).params
    assert [done.line.intercept, done.line.slope] == pytest.approx(expected, abs=1e-5)
    later = validated(done.saved, hospital(2, rows=5000, shift=-1, slope=0.6))
    assert "Well calibrated" in headlines(later)


def test_a_second_recalibration_builds_on_the_first(saved):
    first = recalibrate(validated(saved, hospital(1, shift=-1, slope=0.6))).saved
    third = hospital(2, shift=1, slope=1.5)
    twice, once = (recalibrate(validated(model, third)).saved.model for model in (first, saved))
    X = third[["urea", "age"]].to_numpy()
    assert twice.predict(X) == pytest.approx(once.predict(X), abs=1e-5)


def test_recalibration_never_reverses_the_order_and_is_judged_on_unseen_patients(saved):
    external = validated(saved, hospital(1, rows=60, slope=-1))
    done = recalibrate(external)
    assert done.line.slope == 1
    own = done.saved.model.predict(external.sample.X)
    assert own.mean() == pytest.approx(external.sample.y.mean())
    assert np.abs(done.cross_validated.predicted - own).min() > 0


def test_an_amount_is_validated_and_recalibrated_too():
    saved = saved_from(cohort_of(hospital(0), "score", only=("urea", "age")))
    external = validated(saved, hospital(1, shift=2))
    assert calibration_of(external.predictions)["mean_error"].value == pytest.approx(-2, abs=0.1)
    mended = validated(recalibrate(external).saved, hospital(2, shift=2))
    assert mended.metrics["rmse"].value == pytest.approx(1, abs=0.05)


def test_the_models_own_patients_are_not_passed_off_as_new(saved, cohort):
    assert "Not new patients" in headlines(validated(saved, hospital(0)))
    mixed = pd.concat([hospital(1), hospital(0)[:200]])
    assert "200 of these 1,700" in validated(saved, mixed, cohort.sample).findings[0].sentence


def test_nor_are_they_when_the_same_file_is_counted_in_another_way(saved):
    miscounted = replace(saved.card.development, events=1)
    older = replace(saved, card=replace(saved.card, development=miscounted))
    assert "Not new patients" in headlines(validated(older, hospital(0)))
    assert "Not new patients" not in headlines(validated(older, hospital(1)))


def test_nor_are_they_when_a_filter_picked_them_from_the_same_file():
    older = (Filter("age", ">", "55"),)
    saved = saved_from(cohort_of(hospital(0), "died", only=("urea", "age"), filters=older))
    count = (hospital(0)["age"] > 55).sum()
    assert f"learnt from {count:,} of these" in validated(saved, hospital(0)).findings[0].sentence
    assert "Not new patients" not in headlines(validated(saved, hospital(1)))


def test_other_units_stop_it_until_they_are_converted_or_accepted(saved):
    later = hospital(1).assign(urea=lambda frame: 6 * frame.urea)
    with pytest.raises(WardlightError, match="urea"):
        validated(saved, later)
    accepted = validated(saved, later, fixes=ColumnFixes(accepted=frozenset({"urea"})))
    assert "urea" in accepted.findings[0].evidence[0]
    converted = validated(saved, later, fixes=ColumnFixes({"urea": Conversion(1 / 6)}))
    assert {finding.status for finding in converted.findings} == {"good"}


def test_absent_columns_and_unknown_outcomes_are_counted(saved):
    later = hospital(1).drop(columns="age")
    later.loc[:9, "died"] = None
    external = validated(saved, later, fixes=ColumnFixes(left_out=frozenset({"age"})))
    assert "1 of the model's 2 predictors" in external.findings[0].sentence
    assert any("10 of 1,500" in note for note in external.notes)


@pytest.mark.parametrize(
    ("cell", "caution"),
    [
        (0, "Impossible values count as missing in urea (50 values"),
        (200.5, "Far outside the cohort's range: urea (40 values)"),
        ("haemolysed", "Unreadable, so missing: urea (40 values)"),
        (">11", "Some values of urea are beyond a limit"),
    ],
)
def test_each_doubt_about_the_file_is_a_caution_with_its_count(saved, cell, caution):
    later = hospital(1).round(1).astype(object)
    assert validated(saved, later).cautions == ()
    later.loc[:49, ["urea", "score"]] = cell
    later.loc[:9, "died"] = None
    cautions = " ".join(validated(saved, later).cautions)
    assert caution in cautions
    assert "score" not in cautions
    assert "haemolysed" not in cautions


def test_hidden_rows_are_a_caution(saved):
    content = BytesIO()
    with pd.ExcelWriter(content, engine="openpyxl") as book:
        hospital(1, rows=60).to_excel(book, sheet_name="Later", index=False)
        for row in (5, 6, 7):
            book.sheets["Later"].row_dimensions[row].hidden = True
    assert "3 rows are hidden" in validated(saved, content.getvalue()).cautions[0]


def test_a_recalibration_that_flags_nearly_everyone_says_so_first(saved):
    external = validated(saved, hospital(1, shift=3.5))
    done = recalibrate(external)
    was, now = (
        (each.model.predict(external.sample.X) >= saved.card.threshold).sum()
        for each in (saved, done.saved)
    )
    assert now > 1400 > 900 > was
    opening = f"Recalibrated, it flags {now:,} of these 1,500 patients, against {was:,} before."
    assert recalibration_section(external, done).sentence.startswith(opening)
    assert done.saved.card.verdict[0].headline == "Flags nearly everyone"


def test_the_recalibrated_card_keeps_no_tick_of_the_first_cohort(saved):
    failed = VerdictItem("sample_size", "poor", "Too few", "")
    ticks = tuple(each for each in saved.card.verdict if each.status == "good")
    assert "benefit" in {each.topic for each in ticks}
    model = replace(saved, card=replace(saved.card, verdict=(*ticks, failed)))
    for seed in (1, 2):
        model = recalibrate(validated(model, hospital(seed, rows=120, shift=1, slope=0))).saved
        model = model_file.from_bytes(model_file.to_bytes(model))
        headlines = [each.headline for each in model.card.verdict]
        assert "good" not in {each.status for each in model.card.verdict}
        assert headlines.count("Too few, in development") == 1
        assert "Not new patients" not in headlines
        assert model.card.verdict_title == "Its verdict on later"


def test_a_correction_earns_no_tick_for_calibration_on_its_own_patients(saved):
    card = recalibrate(validated(saved, hospital(1, rows=5000, shift=-1))).saved.card
    statuses = {each.topic: each.status for each in card.verdict}
    assert (statuses["calibration"], statuses["benefit"]) == ("note", "good")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda frame: frame.drop(columns="died"), "no column died"),
        (lambda frame: frame.assign(died=0), "the same one"),
        (lambda frame: frame[:3], "at least 5"),
        (lambda frame: frame.assign(urea=None, age=None), "no value for any"),
    ],
)
def test_a_file_that_cannot_validate_is_refused(saved, spoil, words):
    with pytest.raises(WardlightError, match=words):
        validated(saved, spoil(hospital(1)))


def test_the_simulated_other_hospital_needs_recalibrating():
    cohort = EXAMPLES["simulated"].load()
    external = validated(saved_from(cohort), later_cohort(cohort).content(), cohort.sample)
    assert headlines(external)[:2] == ["Enough patients to judge", "Poorly calibrated"]


def test_tongji_three_markers_on_the_later_patients(cohorts):
    example = EXAMPLES["tongji"]
    cohort = build_cohort(example.table(), replace(example.choices, only=TONGJI_MARKERS))
    external = validated(saved_from(cohort), later_cohort(cohort).content(), cohort.sample)
    assert (external.sample.patient_count, external.sample.event_count) == (110, 13)
    assert external.metrics["auroc"].value > 0.85
    assert headlines(external)[:2] == ["Few patients to judge by", "Poorly calibrated"]
    mended = calibration_of(recalibrate(external).cross_validated)["observed_to_expected"]
    assert mended.value == pytest.approx(1, abs=0.1)


def test_a_wanted_sensitivity_that_another_cohort_misses_is_said(cohort):
    study = Study(cohort.sample)
    saved = build_saved_model(cohort, study, study.evaluate(LOGISTIC), Threshold(sensitivity=0.9))
    missed = "Below the wanted sensitivity"
    assert missed in headlines(validated(saved, hospital(1, slope=0.3)))
    assert missed not in headlines(validated(saved, hospital(1, slope=3)))
