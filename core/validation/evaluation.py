"""A recipe's held-out predictions. Every metric, threshold and chart derives from them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.recipe import Recipe
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import overall_metrics
from wardlight.core.validation.predictions import Predictions

# Where a threshold falls for one model. Only the outcome's type reads it: for an event it is a
# risk, and for a kind with no threshold it is None.
Cut = Any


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
class FirstFold(Discreet):
    """A look inside one of the fits."""

    diagnostics: tuple[TrainingDiagnostics, ...]
    weights: dict[str, float]  # per scaled input, if the model is linear
    training: Predictions  # of rows that it learnt from, which flatter it


@dataclass(frozen=True, eq=False)
class Evaluation(Discreet):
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

    def on_rows(self, rows: Ints) -> Self:
        """The same fits and thresholds, judged on only those rows of the sample."""
        kept = np.isin(self.row, rows)
        if kept.all():
            return self
        return replace(
            self,
            held_out=self.held_out.group(kept),
            row=self.row[kept],
            fold=self.fold[kept],
            score=self.score[kept],
            whole=self.whole or self,
        )

    def cut(self, threshold: Threshold) -> Cut:
        """Where patients are flagged, in every fold and by the saved model."""
        return self.held_out.outcome.type.cut(self.whole or self, threshold)

    @property
    def for_flags(self) -> Predictions:
        """The predictions that are set against a threshold."""
        return self.held_out

    def confusion(self, threshold: Threshold) -> Any:
        """Such as a `Confusion`. None for a kind with no threshold."""
        return self.held_out.outcome.type.confusion(self.for_flags, self.cut(threshold))

    def metrics(self, threshold: Threshold) -> dict[str, Estimate]:
        kind = self.held_out.outcome.type
        return kind.threshold_metrics(self.for_flags, self.cut(threshold)) | self.overall
