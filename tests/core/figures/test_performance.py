import numpy as np
import pytest

from tests.samples import sample_of
from wardlight.core.figures.performance import decision_curves
from wardlight.core.validation.predictions import Predictions


def test_the_decision_curve_of_a_rare_event_covers_thresholds_around_its_rate():
    y = np.arange(20_000) < 40
    risks = np.where(y, 0.008, 0.0005)
    predictions = Predictions.of(sample_of(risks[:, None], y), risks)
    model = decision_curves({"Model": predictions}).data[0]
    # Between the two risks, every event is found with no false alarm.
    assert np.interp(0.002, model.x, model.y) == pytest.approx(40 / 20_000)
