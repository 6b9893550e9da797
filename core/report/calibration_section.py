"""Calibration as table rows."""

from wardlight.core.report.views import view_of
from wardlight.core.validation.calibration_finding import calibration_of
from wardlight.core.validation.formats import AMOUNT, RATIO, with_interval
from wardlight.core.validation.predictions import Predictions

_CALIBRATION = {
    "observed_to_expected": "Observed : expected",
    "intercept": "Calibration intercept",
    "slope": "Calibration slope",
    "mean_error": "Mean error",
}


def calibration_measures(predictions: Predictions) -> dict[str, str]:
    return {
        _CALIBRATION[key]: with_interval(AMOUNT if key == "mean_error" else RATIO, estimate)
        for key, estimate in calibration_of(predictions).items()
    } | view_of(predictions.outcome).calibration_rows(predictions)
