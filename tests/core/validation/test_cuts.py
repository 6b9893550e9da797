"""One threshold gives one set of flags, wherever it is shown and when it is typed back."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from tests import wards
from tests.core.validation.known_truth import LOGISTIC, cohort_of, linear_sample, sample_of
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.report.check_sections import section_of
from wardlight.core.triage.bands import HIGH
from wardlight.core.triage.saved.building import build_saved_model
from wardlight.core.triage.saved.descriptions import band_range, provenance
from wardlight.core.validation.checks.by_group import subgroups
from wardlight.core.validation.checks.groups import groups_by
from wardlight.core.validation.cuts import cut_near, cut_to_reach, printed
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study
from wardlight.core.validation.summary import threshold_note

RISKS = st.floats(0, 1)


def typed_back(text):
    return float(f"{text.removesuffix('%')}e-2")


@given(st.lists(RISKS, min_size=1), st.floats(0.01, 1))
def test_a_wanted_sensitivity_is_reached_at_the_printed_threshold(risks, wanted):
    risks = np.sort(risks)
    cut = cut_to_reach(wanted, risks)
    assert typed_back(printed(cut)) == cut >= 0
    assert np.mean(risks >= cut) >= wanted - 1e-9 > np.mean(risks >= cut + 0.00101)


@pytest.mark.parametrize(
    ("rate", "text"),
    [(96 / 299, "32.1%"), (0.07, "7.0%"), (0.001449, "0.14%"), (0.99962, "99.962%"), (0, "0.0%")],
)
def test_an_event_rate_is_rounded_but_never_away(rate, text):
    assert printed(cut_near(rate)) == text


def test_a_chosen_threshold_is_printed_whole():
    assert printed(0.12345) == "12.345%"


@pytest.mark.parametrize("threshold", [Threshold(), Threshold(sensitivity=0.9), Threshold(0.12345)])
def test_the_matrix_the_subgroups_and_the_saved_model_flag_alike(threshold):
    sample = linear_sample(2999, [1, 1])
    frame = pd.DataFrame(sample.X, columns=["a", "b"]).assign(y=sample.y, ward="East")
    frame.loc[::2, "ward"] = "West"
    cohort = cohort_of(frame, "y")
    study = Study(cohort.sample, Validation(folds=4))
    evaluation = study.evaluate(LOGISTIC)
    cut, counts = evaluation.cut(threshold), evaluation.confusion(threshold)
    assert evaluation.confusion(Threshold(typed_back(printed(cut)))) == counts

    table = section_of(subgroups(evaluation, groups_by(cohort, "ward")), cut).table
    shares = table["Sensitivity"].str.split("%").str[0].astype(float) / 100
    assert (shares * table["Events"].astype(int)).round().sum() == counts.tp

    saved = build_saved_model(cohort, study, evaluation, threshold)
    assert saved.binned_outcomes.between(*saved.bands.span(HIGH))[2:] == (
        counts.tp + counts.fp,
        counts.tp,
    )
    assert typed_back(band_range(saved.outcome, saved.bands, HIGH).split()[0]) == cut


def test_the_final_model_keeps_the_target_when_many_patients_share_a_risk():
    def draw(count, random):
        X = (random.random((count, 2)) < 0.4) * 1.5
        return X, random.random(count) < expit(X.sum(axis=1) - 2.4)

    for seed in range(12):
        random = np.random.default_rng(seed)
        sample, (X, y) = sample_of(*draw(300, random)), draw(3000, random)
        cut = Study(sample).evaluate(LOGISTIC).cut(Threshold(sensitivity=0.8))
        assert np.mean(fit(LOGISTIC, TrainingSet(sample)).model.predict(X[y]) >= cut) > 0.8


def test_a_target_met_by_construction_is_not_passed_off_as_a_test():
    evaluation = Study(linear_sample(40, [2]), Validation(folds=4)).evaluate(LOGISTIC)
    events = evaluation.held_out.y.sum()
    wilson_low = events / (events + 1.96**2)
    note = threshold_note(evaluation, Threshold(sensitivity=1))
    assert "set on these patients to reach a sensitivity of 100%" in note
    assert f"as low as {wilson_low:.1%}" in note


def test_the_card_names_the_target_and_says_if_its_figures_miss_it():
    threshold = Threshold(sensitivity=0.8)
    saved = wards.saved_from(wards.patients(), wards.CHOICES["binary"], threshold=threshold)
    assert "Its threshold was set for a sensitivity of 80%." in provenance(saved)
    # As in a file of format 1, whose folds each set their own threshold.
    short = replace(saved, threshold=Threshold(sensitivity=0.9))
    assert "90%, which that test missed" in " ".join(provenance(short))
