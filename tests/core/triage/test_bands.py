from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.samples import predictions_of
from tests.wards import CHOICES, admitted, patients, saved_from, saved_model
from wardlight.core.errors import WardlightError
from wardlight.core.external.recalibration import recalibrated
from wardlight.core.fitting.calibrator import Calibrator
from wardlight.core.triage.bands import HIGH, LOW, RANKED, BandRule, first_bands
from wardlight.core.triage.saved import descriptions
from wardlight.core.triage.saved.binned_outcomes import FEWEST_IN_GROUP, bin_outcomes
from wardlight.core.triage.saved.conformal import conformal
from wardlight.core.validation.evaluation import Threshold


def simulated_risks(seed, count=300):
    random = np.random.default_rng(seed)
    risk = random.beta(1, 2, count)
    return predictions_of(random.random(count) < risk, risk)


@given(st.integers(0, 1000), st.floats(0.05, 0.8))
def test_each_bands_record_is_a_plain_count_of_its_held_out_patients(seed, threshold):
    held_out = simulated_risks(seed)
    bands, binned_outcomes = first_bands(held_out, threshold)
    band = bands.assign(held_out.predicted)
    assert np.array_equal(band == HIGH, held_out.predicted >= threshold)
    for each in RANKED:
        _, _, rows, events = binned_outcomes.between(*bands.span(each))
        assert (rows, events) == ((band == each).sum(), held_out.y[band == each].sum())
    assert held_out.y[band == LOW].sum() <= 0.05 * held_out.y.sum()


@given(st.integers(0, 1000), st.floats(0.5, 1))
def test_a_wanted_sensitivity_is_reached_and_not_by_much(seed, sensitivity):
    held_out = simulated_risks(seed)
    cut = bin_outcomes(held_out, ()).cut_for(sensitivity)
    events = held_out.predicted[held_out.y == 1]
    assert 0 <= (events >= cut).sum() - sensitivity * len(events) + 1e-6 < 2 * FEWEST_IN_GROUP


def test_no_group_singles_out_a_patient_however_many_rows_they_have():
    random = np.random.default_rng(0)
    whose = np.repeat(np.arange(40), 20)
    predicted = whose + random.random(800)
    binned_outcomes = bin_outcomes(predictions_of(predicted, predicted, whose), ())
    group = np.searchsorted(binned_outcomes.edges, predicted, side="right")
    sizes = [len(set(whose[group == each])) for each in range(len(binned_outcomes.rows))]
    assert len(sizes) > 3
    assert min(sizes) >= FEWEST_IN_GROUP


def test_repeats_do_not_count_as_more_patients():
    once = simulated_risks(0)
    y, risk, whose = (np.tile(part, 3) for part in (once.y, once.predicted, once.patients))
    binned_outcomes = bin_outcomes(
        predictions_of(y, risk, whose, np.repeat([0, 1, 2], 300)), (0.3,)
    )
    assert binned_outcomes.between(0.3, np.inf)[2] == pytest.approx((once.predicted >= 0.3).sum())


def test_the_high_band_is_what_the_model_page_flags():
    saved = saved_from(patients(), CHOICES["binary"], threshold=Threshold(0.2))
    _, _, flagged, found = saved.binned_outcomes.between(*saved.bands.span(HIGH))
    assert saved.bands.high == 0.2
    assert found / flagged == pytest.approx(saved.card.development.metrics["precision"].value)


def test_a_limit_between_edges_says_which_patients_its_rate_is_of():
    saved = saved_model()
    assert "held out, " in descriptions.band_record(saved, saved.bands, HIGH)
    moved = saved.bands_by(BandRule(high=0.612345))
    assert "held out at " in descriptions.band_record(saved, moved, HIGH)


@pytest.mark.parametrize(
    "rule",
    [
        BandRule(high=20),
        BandRule(high=float("nan")),
        BandRule(high=0.2, low=0.3),
        BandRule(high=0.2, capacity=3),
        BandRule(sensitivity=90),
        BandRule(capacity=0),
        BandRule(lowest_first=True),
    ],
)
def test_an_impossible_rule_is_refused(rule):
    with pytest.raises(WardlightError):
        saved_model().bands_by(rule)


def test_a_recalibrated_model_reports_the_cohort_that_it_was_recalibrated_on():
    saved = saved_model()
    sample = admitted(patients(500, seed=3)).patients.sample()
    model = replace(saved.model, recalibration=Calibrator("logistic", 1.0, 1.0))
    after = recalibrated(saved, model, sample, "later.csv")
    flagged = model.predict(sample.X) >= after.bands.high
    assert after.binned_outcomes.between(*after.bands.span(HIGH))[2:] == (
        flagged.sum(),
        sample.y[flagged].sum(),
    )
    assert "recalibrated on 500 patients of later.csv" in " ".join(descriptions.provenance(after))
    assert "held out" not in descriptions.band_record(after, after.bands, HIGH)


@pytest.mark.parametrize(
    ("kind", "rule"),
    [
        ("binary", BandRule(high=0.6, low=0.01)),
        ("continuous", BandRule(high=5, low=9, lowest_first=True)),
    ],
)
def test_the_users_own_limits_outlive_a_recalibration(kind, rule):
    saved = saved_model(kind=kind)
    own = replace(saved, bands=saved.bands_by(rule))
    sample = admitted(patients(500, seed=3), saved).patients.sample()
    assert recalibrated(own, saved.model, sample, "later.csv").bands == own.bands


def test_the_interval_is_the_usual_order_statistic():
    # Of 19 errors, the ⌈0.9 × 20⌉ = 18th smallest.
    assert conformal(predictions_of(np.arange(1, 20), np.zeros(19))).half_width == 18
    assert conformal(predictions_of(np.arange(2, 10), np.zeros(8))) is None


def test_a_patient_with_many_rows_counts_once_in_the_interval():
    errors = np.concatenate([np.full(1000, 0.5), np.arange(2, 20)])
    whose = np.concatenate([np.zeros(1000, dtype=int), np.arange(1, 19)])
    assert conformal(predictions_of(errors, np.zeros(1018), whose)).half_width == 18


def test_the_interval_covers_new_patients_as_promised():
    saved = saved_from(patients(1000), CHOICES["continuous"])
    new = admitted(patients(4000, seed=2), saved).patients.sample()
    inside = np.abs(saved.model.predict(new.X) - new.y) <= saved.interval.half_width
    assert inside.mean() == pytest.approx(0.9, abs=0.025)
    assert saved.interval.coverage == pytest.approx(0.9, abs=0.01)
