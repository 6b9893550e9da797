import pytest

import wardlight
from wardlight.data import simulated
from wardlight.pages.shared.cohort_notes import cautions, patient_notes


@pytest.fixture(scope="module")
def frame():
    frame = simulated.simulated_cohort(400, outcome=simulated.STATUS)
    frame["died"] = 1 * (frame.pop(simulated.STATUS) == simulated.DIED)
    return frame


def cohort_of(frame, **choices):
    return wardlight.Analysis(frame, outcome="died", **choices)._core.cohort


def test_ignored_follow_up_is_a_caution(frame):
    cohort = cohort_of(frame, exclude=[simulated.FOLLOW_UP])
    (caution,) = cautions(cohort)
    assert "every risk too low" in caution
    assert caution not in patient_notes(cohort)


def test_hindsight_that_was_put_back_is_a_caution(frame):
    frame = frame.rename(columns={simulated.FOLLOW_UP: "Cost at discharge"})
    assert not cautions(cohort_of(frame))
    (caution,) = cautions(cohort_of(frame, include=["Cost at discharge"]))
    assert caution.startswith("Cost at discharge is a predictor at your request.")
