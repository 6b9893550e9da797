"""Estimates as they are written in a sentence or a table."""

from math import isnan

from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import METRICS, Metric

SHARE = Metric("Share", "", ".1%")
RATIO = Metric("Ratio", "", "z.2f")
AMOUNT = Metric("Amount", "", ".3g")


def with_interval(metric: Metric, estimate: Estimate) -> str:
    value = metric.format(estimate.value)
    return value if isnan(estimate.low) else f"{value} ({metric.interval(estimate)})"


def cells(metrics: dict[str, Estimate], *names: str) -> dict[str, str]:
    """Those metrics with their intervals, by their labels."""
    return {METRICS[name].label: with_interval(METRICS[name], metrics[name]) for name in names}


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"
