"""Once lower is said to be worse, nothing may turn the list upside down."""

from dataclasses import replace

import pytest

from tests.core.analysis.test_analysis import analysis_of
from tests.wards import CHOICES, patients, ranked, saved_from, ward
from wardlight.core.storage import model_file
from wardlight.core.triage.bands import HIGH, BandRule

HIGHER = CHOICES["continuous"]
LOWER = replace(HIGHER, worse="low")


@pytest.mark.parametrize("choices", [HIGHER, LOWER])
def test_the_list_of_a_saved_model_starts_from_the_worse_end(choices):
    saved = model_file.from_bytes(model_file.to_bytes(saved_from(patients(), choices), False))
    triage = ranked(ward(), saved)
    predicted = saved.model.predict(triage.ward.X)[triage.order]
    assert list(predicted) == sorted(predicted, reverse=choices.worse == "high")
    bands = saved.bands.assign(predicted)
    assert bands[0] == HIGH
    assert list(bands) == sorted(bands)


def test_limits_set_for_one_end_are_not_applied_to_the_other():
    rule = BandRule(high=15.0, low=9.0)
    turned = analysis_of(cohort=HIGHER).with_bands(rule).with_cohort(LOWER)
    assert turned.bands == BandRule()
    assert turned.with_cohort(HIGHER).bands == rule


def test_it_is_restored_from_a_model_that_had_only_its_bands_turned():
    analysis = analysis_of(cohort=replace(HIGHER, worse=None))
    saved = analysis.saved_model().get()
    saved = replace(saved, bands=saved.bands_by(BandRule(lowest_first=True)))
    assert analysis.restoring(saved).saved_model().get().bands == saved.bands
