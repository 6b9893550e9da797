"""Once lower is said to be more urgent, nothing may turn the list upside down."""

from dataclasses import replace

from tests.core.analysis.test_analysis import analysis_of
from tests.wards import CHOICES, as_csv, patients
from wardlight.core.analysis.source import Source
from wardlight.core.triage.bands import BandRule

QUESTION = CHOICES["continuous"]


def test_it_outlives_a_newer_extract_as_a_limit_does_not():
    rule = BandRule(low=9.0, capacity=4, lowest_first=True)
    analysis = analysis_of(cohort=QUESTION).with_bands(rule)
    newer = analysis.with_source(Source("newer.csv", as_csv(patients(120))), QUESTION)
    assert newer.bands == BandRule(capacity=4, lowest_first=True)


def test_it_is_restored_with_a_saved_models_settings():
    analysis = analysis_of(cohort=QUESTION)
    saved = analysis.saved_model().get()
    saved = replace(saved, bands=saved.bands_by(BandRule(lowest_first=True)))
    assert analysis.restoring(saved).bands.lowest_first
