"""Metrics that need no threshold, and the names of all metrics."""

from dataclasses import dataclass
from math import floor, isnan, log10, sqrt
from typing import Literal

from scipy.special import expit, logit, stdtrit

from wardlight.core.validation.concordance import Concordance, concordance
from wardlight.core.validation.intervals import (
    Estimate,
    Z,
    wilson,
)
from wardlight.core.validation.predictions import Predictions


@dataclass(frozen=True)
class Metric:
    label: str
    help: str
    spec: str
    better: Literal["higher", "lower"] = "higher"

    def is_clearly_worse(self, estimate: Estimate, than: float) -> bool:
        return estimate.high < than if self.better == "higher" else estimate.low > than

    def format(self, value: float) -> str:
        if isnan(value):
            return "undefined"
        if 10_000 <= abs(value) < 1e12:
            return f"{value:,.0f}"
        if self.spec in (".1%", ".3f") and 1e-6 <= abs(value) < 0.0005:
            # A rare event's threshold or Brier score must not read as zero.
            places = -floor(log10(abs(value)))
            return f"{value:.{places - 2}%}" if self.spec == ".1%" else f"{value:.{places}f}"
        return format(value, self.spec)

    def interval(self, estimate: Estimate) -> str:
        if isnan(estimate.low):
            return "no interval"
        return f"{self.format(estimate.low)} to {self.format(estimate.high)}"


METRICS = {
    "accuracy": Metric("Accuracy", "The share of all patients put on the right side.", ".1%"),
    "sensitivity": Metric("Sensitivity", "Of those with the event, the share flagged.", ".1%"),
    "specificity": Metric("Specificity", "Of those without it, the share not flagged.", ".1%"),
    "precision": Metric("Precision", "Of those flagged, the share with the event.", ".1%"),
    "f_score": Metric("F-score", "The harmonic mean of precision and sensitivity.", ".3f"),
    "g_mean": Metric("G-mean", "The geometric mean of sensitivity and specificity.", ".3f"),
    "auroc": Metric(
        "AUROC", "How often a patient with the event outranks one without. 0.5 is chance.", ".3f"
    ),
    "brier": Metric(
        "Brier score", "The mean squared error of the risk. Lower is better.", ".3f", "lower"
    ),
    "c_index": Metric(
        "C-index", "How often the patient whose event came first had the higher risk.", ".3f"
    ),
    "under_triage": Metric(
        "Under-triage", "Of all patients, the share given too mild a level.", ".1%", "lower"
    ),
    "over_triage": Metric(
        "Over-triage", "Of all patients, the share given too bad a level.", ".1%", "lower"
    ),
    "kappa": Metric(
        "Weighted kappa",
        "Agreement with the true level, with errors counted by their square. 0 is chance.",
        ".3f",
    ),
    "orc": Metric(
        "Ordinal c-index", "The mean AUROC of all pairs of levels. 0.5 is chance.", ".3f"
    ),
    "rps": Metric(
        "RPS",
        "The ranked probability score: the mean of the Brier scores at each cut. Lower is better.",
        ".3f",
        "lower",
    ),
    "mse": Metric("MSE", "The mean squared error. Lower is better.", ".4g", "lower"),
    "rmse": Metric(
        "RMSE", "The root of the mean squared error, in the outcome's units.", ".4g", "lower"
    ),
    "mae": Metric("MAE", "The mean size of the error, in the outcome's units.", ".4g", "lower"),
    "r2": Metric("R²", "The share of variance explained. Below 0, the mean does better.", ".3f"),
}


def overall_metrics(predictions: Predictions) -> dict[str, Estimate]:
    kind = predictions.outcome.type
    rankings = {ranking.name: ranking.estimate(predictions) for ranking in kind.rankings}
    return rankings | kind.error_metrics(predictions)


def auroc_difference(first: Predictions, second: Predictions) -> Estimate:
    gap = concordance(first).minus(concordance(second))
    return Estimate(gap.value, gap.value - Z * gap.error, gap.value + Z * gap.error)


def auroc(predictions: Predictions) -> Estimate:
    event = predictions.y == 1
    counts = [int((predictions.count_by_patient(side) > 0).sum()) for side in (event, ~event)]
    return ranking_interval(concordance(predictions), counts, predictions)


def ranking_interval(found: Concordance, counts: list[int], predictions: Predictions) -> Estimate:
    """Drawn on the logit scale, which keeps it between 0 and 1. `counts` are of each side."""
    if isnan(value := found.value):
        return Estimate()
    fewest = min(counts)
    if not 1e-12 < value < 1 - 1e-12:
        # Perfect separation shows no variance, yet a few patients cannot prove it.
        return wilson(round(value) * fewest, fewest)
    variance = (found.error * predictions.widening) ** 2
    if predictions.is_internal:
        # A fit that ties everyone shows no variance, and nothing of how another fit would rank.
        variance += found.flat_share * sum(1 / count for count in counts) / 12
    # Student's t, since the variance is itself learnt from the patients with the rarer outcome.
    reach = stdtrit(fewest - 1, 0.975) * sqrt(variance) / (value - value**2)
    return Estimate(value, float(expit(logit(value) - reach)), float(expit(logit(value) + reach)))
