"""Metrics that need no threshold, and the names of all metrics."""

from dataclasses import dataclass, replace
from math import floor, isnan, log10, sqrt
from typing import Literal

from scipy.special import expit, logit, stdtrit

from wardlight.core.glossary import GLOSSARY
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
        return format(value, self.spec if "z" in self.spec else f"z{self.spec}")

    def interval(self, estimate: Estimate) -> str:
        if isnan(estimate.low):
            return "no interval"
        # With as many more digits as it takes to tell the ends apart.
        start, digits = self.spec[:-1].split(".")
        for more in range(4):
            finer = replace(self, spec=f"{start}.{int(digits) + more}{self.spec[-1]}")
            if (low := finer.format(estimate.low)) != (high := finer.format(estimate.high)):
                return f"{low} to {high}"
        return "no spread"


def _metric(term: str, spec: str, better: Literal["higher", "lower"] = "higher") -> Metric:
    return Metric(term, GLOSSARY[term], spec, better)


METRICS = {
    "accuracy": _metric("Accuracy", ".1%"),
    "sensitivity": _metric("Sensitivity", ".1%"),
    "specificity": _metric("Specificity", ".1%"),
    "ppv": _metric("PPV", ".1%"),
    "npv": _metric("NPV", ".1%"),
    "precision": _metric("Precision", ".1%"),
    "f_score": _metric("F-score", ".3f"),
    "g_mean": _metric("G-mean", ".3f"),
    "auroc": _metric("AUROC", ".3f"),
    "brier": _metric("Brier score", ".3f", "lower"),
    "c_index": _metric("C-index", ".3f"),
    "under_triage": _metric("Under-triage", ".1%", "lower"),
    "over_triage": _metric("Over-triage", ".1%", "lower"),
    "kappa": _metric("Weighted kappa", ".3f"),
    "orc": _metric("Ordinal c-index", ".3f"),
    "rps": _metric("RPS", ".3f", "lower"),
    "mse": _metric("MSE", ".4g", "lower"),
    "rmse": _metric("RMSE", ".4g", "lower"),
    "mae": _metric("MAE", ".4g", "lower"),
    "r2": _metric("R²", ".3f"),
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
