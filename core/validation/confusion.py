"""What a threshold does: the confusion matrix and the severity paper's six metrics."""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from math import exp, hypot, log, sqrt

import numpy as np

from core.arrays import Bools, Floats
from core.validation.intervals import Estimate, resample_patients, wilson
from core.validation.predictions import Predictions

_FORMULAS: dict[str, Callable[[Floats, Floats, Floats, Floats], Floats]] = {
    "accuracy": lambda tp, fp, fn, tn: (tp + tn) / (tp + fp + fn + tn),
    "sensitivity": lambda tp, fp, fn, tn: tp / (tp + fn),
    "specificity": lambda tp, fp, fn, tn: tn / (tn + fp),
    "precision": lambda tp, fp, fn, tn: tp / (tp + fp),
    "f_score": lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn),
    "g_mean": lambda tp, fp, fn, tn: np.sqrt(tp / (tp + fn) * tn / (tn + fp)),
}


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
        counts = [int(cell.sum()) for cell in _cells(predictions, flagged)]
        return cls(*(count / repeats if repeats > 1 else count for count in counts))

    @property
    def total(self) -> float:
        return self.tp + self.fp + self.fn + self.tn

    def metrics(self) -> dict[str, Estimate]:
        """With Wilson intervals, which take the rows to be independent."""
        tp, fp, fn, tn = astuple(self)
        sensitivity, specificity = wilson(tp, tp + fn), wilson(tn, tn + fp)
        return {
            "accuracy": wilson(tp + tn, self.total),
            "sensitivity": sensitivity,
            "specificity": specificity,
            "precision": wilson(tp, tp + fp),
            # The F-score is a rising function of this proportion, so it inherits its interval.
            "f_score": wilson(tp, tp + fp + fn).mapped(lambda share: 2 * share / (1 + share)),
            "g_mean": _geometric_mean(sensitivity, specificity),
        }


def threshold_metrics(predictions: Predictions, flagged: Bools) -> dict[str, Estimate]:
    metrics = Confusion.of(predictions, flagged).metrics()
    if not predictions.has_repeated_patients:
        return metrics
    # Resampling finds no spread where there was no error, so Wilson's interval stays as a floor.
    cells = _cells(predictions, flagged)
    return {
        name: metrics[name].widened_to(resample_patients(predictions, cells, formula))
        for name, formula in _FORMULAS.items()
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
