"""The model card: what a model predicts, from whom it learnt, how well it did, and its verdict."""

from dataclasses import dataclass
from math import isfinite, nan

from wardlight.core.dataset import Dataset
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.verdict_item import VerdictItem

# A value and its interval, with None for undefined since JSON has no NaN.
Stored = tuple[float | None, float | None, float | None]


@dataclass(frozen=True)
class PerformanceSummary:
    """How the model did on one set of patients."""

    cohort: str
    patients: int
    events: int | None
    how: str  # such as "10-fold cross-validation"
    stored: dict[str, Stored]

    @classmethod
    def of(
        cls, cohort: str, sample: Dataset, how: str, metrics: dict[str, Estimate]
    ) -> "PerformanceSummary":
        stored = {name: _stored(estimate) for name, estimate in metrics.items()}
        return cls(cohort, sample.patient_count, sample.event_count, how, stored)

    @property
    def metrics(self) -> dict[str, Estimate]:
        return {
            name: Estimate(*(nan if part is None else part for part in parts))
            for name, parts in self.stored.items()
        }


@dataclass(frozen=True)
class ModelCard:
    method: str
    made: str  # the day, as year-month-day
    development: PerformanceSummary
    threshold: float | None  # at which the metrics flagged a patient
    verdict: tuple[VerdictItem, ...]
    # The later cohort that it was recalibrated on. `development` came before that.
    recalibration: PerformanceSummary | None = None
    # Kept once `verdict` is that later cohort's. In format 1, `verdict` stayed as it was.
    development_verdict: tuple[VerdictItem, ...] | None = None

    @property
    def verdict_title(self) -> str:
        if self.recalibration is None:
            return "Its verdict"
        if self.development_verdict is None:
            return "Its verdict, before recalibration"
        return f"Its verdict on {self.recalibration.cohort}"


def _stored(estimate: Estimate) -> Stored:
    parts = (estimate.value, estimate.low, estimate.high)
    value, low, high = (float(part) if isfinite(part) else None for part in parts)
    return value, low, high
