"""The two ways to set outcomes against answers: by their means, or by counting events."""

import numpy as np
from scipy import stats

from wardlight.core.arrays import Bools, Floats
from wardlight.core.dataset import Dataset, Outcome
from wardlight.core.triage.bands import HIGH, Bands
from wardlight.core.validation.formats import AMOUNT, RATIO, with_interval
from wardlight.core.validation.intervals import Estimate, wilson
from wardlight.core.validation.metrics import overall_metrics
from wardlight.core.validation.predictions import Predictions

_FEWEST_OF_EACH = 10  # for an AUROC


class Means:
    comparison, metric = "Difference", AMOUNT
    observed_format = expected_format = ".3g"
    above, below = "Higher", "Lower"
    bad_outcome = "an outcome in the high band's range"

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome

    def total(self, values: Floats) -> float:
        return float(values.mean()) if len(values) else np.nan

    def per_patient(self, total: float, patients: int) -> float:
        return total

    def compare(self, observed: Floats, predicted: Floats) -> Estimate:
        errors = observed - predicted
        gap, reach = errors.mean(), stats.t.ppf(0.975, len(errors) - 1) * stats.sem(errors)
        return Estimate(float(gap), float(gap - reach), float(gap + reach))

    def auroc(self, observed: Floats, predicted: Floats) -> Estimate:
        return Estimate()

    def is_bad(self, observed: Floats, bands: Bands | None) -> Bools:
        assert bands is not None
        return np.asarray(bands.assign(observed) == HIGH)

    def could_change(self, observed: Floats) -> Bools:
        """Mark what a record may say of someone who is still in hospital."""
        return np.zeros(len(observed), dtype=bool)

    def in_words(self, observed: float, expected: float, compared: Estimate) -> str:
        kind = self.outcome.type
        return (
            f"the mean of {kind.subject} was {observed:.3g}, against a mean {kind.scale.noun} of "
            f"{expected:.3g}"
        )

    def of_waiting(self, observed: float, waiting: int, expected_of_all: float) -> str:
        return "They are left out, and may differ from those whose outcome came sooner."


class Counts(Means):
    comparison, metric = "Ratio", RATIO
    observed_format, expected_format = ",.0f", ",.1f"
    above, below = "More events", "Fewer events"
    bad_outcome = "the event"

    def total(self, values: Floats) -> float:
        return float(values.sum())

    def per_patient(self, total: float, patients: int) -> float:
        return total / patients

    def compare(self, observed: Floats, predicted: Floats) -> Estimate:
        risk = float(predicted.mean())
        rate = wilson(self.total(observed), len(observed))
        return rate.mapped(lambda share: float(share / risk)) if risk > 0 else Estimate()

    def auroc(self, observed: Floats, predicted: Floats) -> Estimate:
        count, events = len(observed), observed.sum()
        if min(events, count - events) < _FEWEST_OF_EACH:
            return Estimate()
        sample = Dataset(
            np.empty((count, 0)), observed, np.arange(count), (), Outcome("", "binary")
        )
        return overall_metrics(Predictions.of(sample, predicted))["auroc"]

    def is_bad(self, observed: Floats, bands: Bands | None) -> Bools:
        return np.asarray(observed == 1)

    def could_change(self, observed: Floats) -> Bools:
        return np.asarray(observed == 0)

    def in_words(self, observed: float, expected: float, compared: Estimate) -> str:
        kind = self.outcome.type
        name = kind.subject if self.outcome.horizon else kind.risk_of.event_label
        ratio = f": a ratio of {with_interval(RATIO, compared)}" * compared.is_defined
        return f"{observed:,.0f} had “{name}”, where the model expected {expected:,.1f}{ratio}"

    def of_waiting(self, observed: float, waiting: int, expected_of_all: float) -> str:
        least, most = np.array([observed, observed + waiting]) / max(expected_of_all, 1e-9)
        return (
            "They are not counted as free of the event. Events are often known sooner, so the "
            "rest may look worse than they are. Once all are known, observed over expected will "
            f"lie between {least:.2f} and {most:.2f}."
        )


def yardstick_of(outcome: Outcome) -> Means:
    return (Counts if outcome.type.scale.is_risk else Means)(outcome)
