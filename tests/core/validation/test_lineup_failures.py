from tests.core.validation.known_truth import LOGISTIC
from tests.samples import results_of
from wardlight.core.validation.lineup import Candidate


def test_a_crash_is_logged_with_its_place_and_without_its_message(caplog):
    cell = "a patient's own words"

    class Crashing:
        def evaluate(self, recipe):
            return {}[cell]

    (result,) = results_of(Crashing(), [Candidate("Logistic regression", LOGISTIC)])
    assert "Unexpected KeyError" in caplog.text
    assert "in evaluate" in caplog.text
    assert cell not in caplog.text + result.failure
