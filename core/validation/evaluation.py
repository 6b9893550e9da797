"""A recipe's held-out predictions. Every metric, threshold and chart derives from them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.errors import WardlightError
from core.models.inside import Inside
from core.recipe import Recipe
from core.validation.calibration import Calibration, calibration
from core.validation.confusion import Confusion, threshold_metrics
from core.validation.cuts import cut_near, cut_to_reach
from core.validation.intervals import Estimate
from core.validation.metrics import overall_metrics
from core.validation.predictions import Predictions


@dataclass(frozen=True)
class Threshold:
    """Flag at a risk, or so as to reach a sensitivity. With neither, at the cohort's event rate."""

    risk: float | None = None
    sensitivity: float | None = None

    def __post_init__(self) -> None:
        if self.risk is not None and not 0 <= self.risk <= 1:
            raise WardlightError("The threshold must lie between 0 and 1, such as 0.2.")
        if self.sensitivity is not None and not 0 < self.sensitivity <= 1:
            raise WardlightError("The sensitivity must be above 0 and at most 1, such as 0.9.")

    def is_missed_by(self, sensitivity: float) -> bool:
        return self.sensitivity is not None and sensitivity < self.sensitivity - 1e-9


@dataclass(frozen=True, eq=False)
class FirstFold:
    """A look inside one of the fits."""

    insides: tuple[Inside, ...]
    weights: dict[str, float]  # per scaled input, if the model is linear
    training: Predictions  # of rows that it learnt from, which flatter it


@dataclass(frozen=True, eq=False)
class Evaluation:
    recipe: Recipe
    held_out: Predictions
    row: Ints  # each prediction's row in the sample
    fold: Ints  # and its split, counted across repeats
    score: Floats  # before calibration; a classifier's own decision is a score above zero
    event_rate: float  # of the whole cohort; for a continuous outcome, its mean
    first_fold: FirstFold
    seconds: float
    whole: "Evaluation | None" = field(default=None, kw_only=True)  # if this is a part of one

    @cached_property
    def overall(self) -> dict[str, Estimate]:
        return overall_metrics(self.held_out)

    @cached_property
    def calibration(self) -> Calibration:
        return calibration(self.held_out)

    def on_rows(self, rows: Ints) -> Self:
        """The same fits and thresholds, judged on only those rows of the sample."""
        kept = np.isin(self.row, rows)
        if kept.all():
            return self
        return replace(
            self,
            held_out=self.held_out.take(kept),
            row=self.row[kept],
            fold=self.fold[kept],
            score=self.score[kept],
            whole=self,
        )

    def cut(self, threshold: Threshold) -> float:
        """The risk at which patients are flagged, in every fold and by the saved model."""
        if self.whole:
            return self.whole.cut(threshold)
        # The first folds of a provisional result may hold no event.
        if threshold.sensitivity is not None and len(self._event_risks):
            return cut_to_reach(threshold.sensitivity, self._event_risks)
        return cut_near(self.event_rate) if threshold.risk is None else threshold.risk

    @property
    def flagging_risks(self) -> Floats:
        return self.held_out.predicted

    def flagged(self, threshold: Threshold) -> Bools:
        return self.flagging_risks >= self.cut(threshold)

    def confusion(self, threshold: Threshold) -> Confusion:
        return Confusion.of(self.held_out, self.flagged(threshold))

    def metrics(self, threshold: Threshold) -> dict[str, Estimate]:
        if not self.held_out.outcome.is_binary:
            return self.overall
        return threshold_metrics(self.held_out, self.flagged(threshold)) | self.overall

    @cached_property
    def _event_risks(self) -> Floats:
        return np.sort(self.flagging_risks[self.held_out.y == 1])
