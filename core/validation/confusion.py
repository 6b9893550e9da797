"""What a threshold does: the confusion matrix and the severity paper's six metrics."""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from math import exp, hypot, log, sqrt
from typing import TypeVar

import pandas as pd

from wardlight.core.arrays import Bools, Floats
from wardlight.core.validation.intervals import Estimate, wilson, wilson_over_patients
from wardlight.core.validation.predictions import Predictions

# A cell of the matrix: in all, or for each patient.
Count = TypeVar("Count", float, Floats)


@dataclass(frozen=True)
class Confusion:
    """Counts of rows; under repeated validation, their means over the repeats."""

    tp: float
    fp: float
    fn: float
    tn: float

    @classmethod
    def of(cls, predictions: Predictions, flagged: Bools) -> "Confusion":
        repeats = predictions.repeat_count
        counts = [predictions.weighted(cell).sum().item() for cell in _cells(predictions, flagged)]
        return cls(*(count / repeats if repeats > 1 else count for count in counts))

    @property
    def total(self) -> float:
        return self.tp + self.fp + self.fn + self.tn

    def table(self) -> pd.Series:
        return pd.Series(vars(self))

    def metrics(self) -> dict[str, Estimate]:
        """With Wilson intervals, which take the rows to be independent."""
        return _six_metrics(wilson, self.tp, self.fp, self.fn, self.tn)


def threshold_metrics(predictions: Predictions, flagged: Bools) -> dict[str, Estimate]:
    if predictions.weights is None and not predictions.has_repeated_patients:
        return Confusion.of(predictions, flagged).metrics()
    cells = map(predictions.count_by_patient, _cells(predictions, flagged))
    return _six_metrics(wilson_over_patients, *cells)


def flag_shares(predictions: Predictions, flagged: Bools) -> dict[str, Estimate]:
    """The share flagged, and the shares along each row and each column of the matrix."""
    if predictions.weights is None and not predictions.has_repeated_patients:
        return _five_shares(wilson, *astuple(Confusion.of(predictions, flagged)))
    cells = map(predictions.count_by_patient, _cells(predictions, flagged))
    return _five_shares(wilson_over_patients, *cells)


def _five_shares(
    share: Callable[[Count, Count], Estimate], tp: Count, fp: Count, fn: Count, tn: Count
) -> dict[str, Estimate]:
    return {
        "flagged": share(tp + fp, tp + fp + fn + tn),
        "sensitivity": share(tp, tp + fn),
        "specificity": share(tn, tn + fp),
        "ppv": share(tp, tp + fp),
        "npv": share(tn, tn + fn),
    }


def _six_metrics(
    share: Callable[[Count, Count], Estimate], tp: Count, fp: Count, fn: Count, tn: Count
) -> dict[str, Estimate]:
    sensitivity, specificity = share(tp, tp + fn), share(tn, tn + fp)
    return {
        "accuracy": share(tp + tn, tp + fp + fn + tn),
        "sensitivity": sensitivity,
        "specificity": specificity,
        "precision": share(tp, tp + fp),
        # The F-score is a rising function of this proportion, so it inherits its interval.
        "f_score": share(tp, tp + fp + fn).mapped(lambda found: 2 * found / (1 + found)),
        "g_mean": _geometric_mean(sensitivity, specificity),
    }


def _cells(predictions: Predictions, flagged: Bools) -> list[Bools]:
    event = predictions.y == 1
    return [event & flagged, ~event & flagged, event & ~flagged, ~event & ~flagged]


def _geometric_mean(first: Estimate, second: Estimate) -> Estimate:
    """Two independent intervals combined on the log scale (Zou and Donner's MOVER)."""
    if not (first.is_defined and second.is_defined):
        return Estimate()
    value = sqrt(first.value * second.value)
    if value == 0:
        return Estimate(0.0, 0.0, sqrt(first.high * second.high))
    down = hypot(log(first.value / first.low), log(second.value / second.low))
    up = hypot(log(first.high / first.value), log(second.high / second.value))
    return Estimate(value, value * exp(-down / 2), min(value * exp(up / 2), 1.0))
