"""Correct a model's level, and if need be its spread, for another population."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.calibrator import Calibrator, log_odds, unpenalised_logistic
from core.dealing import Patients
from core.errors import WardlightError
from core.triage.external import External
from core.triage.saved_model import SavedModel, recalibrated
from core.validation.calibration_finding import calibration_of
from core.validation.predictions import Predictions
from core.validation.splits import FEWEST_PER_OUTCOME
from core.work import checkpoint

FOLDS = 10


@dataclass(frozen=True, eq=False)
class Recalibration:
    saved: SavedModel
    line: Calibrator  # from the old log-odds, or the old prediction, to the new
    # Each patient corrected by a line that was learnt without them.
    cross_validated: Predictions

    def describe(self) -> str:
        scale = "log-odds" if self.saved.outcome.is_binary else "prediction"
        times = "" if self.line.slope == 1 else f"{self.line.slope:.3g} × "
        shift = f"{'−' if self.line.intercept < 0 else '+'} {abs(self.line.intercept):.3g}"
        return f"New {scale} = {times}old {scale} {shift}. The order of patients does not change."


def recalibrate(external: External) -> Recalibration:
    predictions, model = external.predictions, external.saved.model
    patients = Patients.of(external.sample)
    if patients.smallest_stratum < FEWEST_PER_OUTCOME:
        raise WardlightError(
            f"Recalibration needs at least {FEWEST_PER_OUTCOME} patients with each outcome."
        )
    fold = patients.folds(min(FOLDS, patients.smallest_stratum), np.random.default_rng(0))
    corrected, scores = np.empty(len(predictions)), _scores(predictions)
    for tested in (fold == index for index in np.unique(fold)):
        checkpoint()
        corrected[tested] = correction(predictions.take(~tested)).apply(scores[tested])
    line = whole = correction(predictions)
    if earlier := model.recalibration:
        intercept = line.intercept + line.slope * earlier.intercept
        whole = replace(line, intercept=intercept, slope=line.slope * earlier.slope)
    model = replace(model, recalibration=whole)
    return Recalibration(
        recalibrated(external.saved, model, external.sample, external.name),
        line,
        replace(predictions, predicted=corrected),
    )


def correction(predictions: Predictions) -> Calibrator:
    """A shift; with a new slope only if that is clearly not 1 and clearly keeps the order."""
    is_binary, scores = predictions.outcome.is_binary, _scores(predictions)
    found = calibration_of(predictions)["slope"]
    slope = found.value if found.low > 1 or 0 < found.low < found.high < 1 else 1.0
    if not is_binary:
        return Calibrator("none", float((predictions.y - slope * scores).mean()), slope)
    (intercept,), _ = unpenalised_logistic(np.ones((len(scores), 1)), predictions.y, slope * scores)
    return Calibrator("logistic", float(intercept), slope)


def _scores(predictions: Predictions) -> Floats:
    predicted = predictions.predicted
    return log_odds(predicted) if predictions.outcome.is_binary else predicted
