"""Correct a model's level, and if need be its spread, for another population."""

from dataclasses import dataclass, replace

import numpy as np

from wardlight.core.dataset import Dataset
from wardlight.core.errors import WardlightError
from wardlight.core.external.recalibrated_card import judged_again
from wardlight.core.external.validation import External, measure, validate_externally
from wardlight.core.fitting.calibrator import Calibrator
from wardlight.core.fitting.fitted import FittedModel
from wardlight.core.fitting.folds import PatientStrata
from wardlight.core.triage.saved.binned_outcomes import bin_outcomes
from wardlight.core.triage.saved.card import PerformanceSummary
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation.calibration_finding import calibration_of
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.splits import FEWEST_PER_OUTCOME
from wardlight.core.work import checkpoint

FOLDS = 10


@dataclass(frozen=True, eq=False)
class Recalibration:
    saved: SavedModel
    line: Calibrator  # from the old log-odds, or the old prediction, to the new
    # Each patient corrected by a line that was learnt without them.
    cross_validated: Predictions
    after: External  # the corrected model on the same patients, whose flags are triage's

    def describe(self) -> str:
        scale = self.saved.outcome.type.scale.link_noun
        times = "" if self.line.slope == 1 else f"{self.line.slope:.3g} × "
        if self.line.shifts:
            pairs = zip(self.saved.outcome.type.splits, self.line.shifts, strict=True)
            shifts = "; ".join(
                f"{self.line.intercept + shift:+.3g} for {name}" for name, shift in pairs
            )
            return f"New {scale} = {times}old {scale}, then {shifts}."
        shift = f"{'−' if self.line.intercept < 0 else '+'} {abs(self.line.intercept):.3g}"
        return f"New {scale} = {times}old {scale} {shift}. The order of patients does not change."


def recalibrate(external: External) -> Recalibration:
    predictions, model = external.predictions, external.saved.model
    patients = PatientStrata.of(external.sample)
    if patients.smallest_stratum < FEWEST_PER_OUTCOME:
        raise WardlightError(
            f"Recalibration needs at least {FEWEST_PER_OUTCOME} patients with each outcome."
        )
    fold = patients.folds(min(FOLDS, patients.smallest_stratum), np.random.default_rng(0))
    scores = model.outcome.type.link(predictions.predicted)
    corrected = np.empty_like(predictions.predicted)
    for tested in (fold == index for index in np.unique(fold)):
        checkpoint()
        corrected[tested] = correction(predictions.take(~tested)).apply(scores[tested])
    line, earlier = correction(predictions), model.recalibration
    model = replace(model, recalibration=line.after(earlier) if earlier else line)
    saved = recalibrated(external.saved, model, external.sample, external.name)
    after = validate_externally(replace(external.ward, saved=saved))
    saved = replace(saved, card=judged_again(external, after))
    return Recalibration(saved, line, replace(predictions, predicted=corrected), after)


def recalibrated(saved: SavedModel, model: FittedModel, sample: Dataset, name: str) -> SavedModel:
    """`saved` with `model` in its place, whose recalibration was learnt on the cohort `name`.

    Held-out results describe the old predictions, so the bands' rates and the interval now come
    from that cohort, and the card says so.
    """
    predictions, kind = Predictions.of(sample, model.predict(sample.X)), sample.outcome.type
    cut, bands = kind.recalibrated_bands(saved, predictions)
    metrics = measure(predictions, cut)
    trial = PerformanceSummary.of(name, sample, "the patients that it was recalibrated on", metrics)
    return replace(
        saved,
        model=model,
        bands=bands,
        binned_outcomes=bin_outcomes(predictions, (bands.low, bands.high)),
        interval=kind.interval(predictions),
        card=replace(saved.card, threshold=cut, recalibration=trial),
    )


def correction(predictions: Predictions) -> Calibrator:
    """A shift; with a new slope only if that is clearly not 1 and clearly keeps the order."""
    found = calibration_of(predictions)["slope"]
    slope = found.value if found.low > 1 or 0 < found.low < found.high < 1 else 1.0
    return predictions.outcome.type.recalibrate(predictions, slope)
