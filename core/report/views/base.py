"""The panels and the report's sentences that differ between kinds of outcome."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import plotly.graph_objects as go

from wardlight.core.dataset import Dataset, Outcome
from wardlight.core.external.validation import External
from wardlight.core.recipe import Recipe
from wardlight.core.report.section import Panel
from wardlight.core.triage.bands import HIGH
from wardlight.core.validation.checks.by_group import GroupResult
from wardlight.core.validation.checks.stability import Stability
from wardlight.core.validation.evaluation import Cut, Evaluation, Threshold
from wardlight.core.validation.metrics import Metric
from wardlight.core.validation.predictions import Predictions


@dataclass(frozen=True)
class Bias:
    """How the `bias` of an outcome's type reads."""

    metric: Metric
    right: float
    above: str
    below: str


class OutcomeView(ABC):
    """The defaults suit a kind with no threshold and no event."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome

    # Performance

    @abstractmethod
    def calibration_figure(self, predictions: Predictions) -> go.Figure: ...

    def calibration_panel(self, predictions: Predictions, caption: str = "Calibration") -> Panel:
        return Panel(caption, self.calibration_figure(predictions))

    def calibration_rows(self, predictions: Predictions) -> dict[str, str]:
        """For a table, beyond the measures that every kind has."""
        return {}

    def matrix(self, confusion: Any, cut: Cut, height: int) -> Panel:
        """For a kind whose `comparisons` have matrices."""
        raise NotImplementedError

    @abstractmethod
    def report_panels(self, evaluation: Evaluation, cut: Cut) -> list[Panel]: ...

    # Pages. Panels are keyed by the name of their chart.

    weights_tab: ClassVar[Literal["figures", "diagnostics"]]
    comparisons: ClassVar[tuple[Literal["curves", "matrices", "fits"], ...]]
    ranking_caveat: ClassVar[str] = ""
    published: ClassVar[dict[str, tuple[str, str]]]  # by field of `Published`: a label, a name

    @abstractmethod
    def overview(self, held_out: Predictions, cut: Cut, height: int) -> dict[str, Panel]:
        """The two that stand beside the metrics."""

    @abstractmethod
    def figures(self, evaluation: Evaluation) -> dict[str, Panel]:
        """Those that no threshold changes."""

    def flagging(self, cut: Cut) -> str:
        """A clause to follow how a saved model's metrics were measured."""
        return ""

    # Methods

    @property
    @abstractmethod
    def outcome_words(self) -> str:
        """As in "The outcome was its column: …"."""

    def model_words(self, recipe: Recipe) -> str:
        """How the model was made to fit this kind of outcome."""
        return ""

    def imbalance(self, recipe: Recipe) -> str:
        """What was done about one outcome being rarer than another."""
        return ""

    def training_events(self, training: Dataset) -> str:
        return ""

    def intervals(self, held_out: Predictions) -> str:
        return "Intervals are 95%, from resampling patients."

    @abstractmethod
    def output(self, evaluation: Evaluation, threshold: Threshold) -> list[str]: ...

    # Checks

    bias: ClassVar[Bias]
    worse_words: ClassVar[str]

    @abstractmethod
    def group_cells(self, result: GroupResult, cut: Cut) -> dict[str, str]: ...

    def group_method(self, cut: Cut) -> str:
        return ""

    @abstractmethod
    def instability(self, checked: Stability, cut: Cut) -> str:
        """As in "Had other patients been recruited, a patient's …"."""

    # External validation

    flag_verb: ClassVar[str] = "gives high priority to"

    @abstractmethod
    def external_panel(self, predictions: Predictions) -> Panel:
        """Beside the calibration."""

    def external_panels(self, external: External) -> tuple[Panel, ...]:
        predictions = external.predictions
        return self.calibration_panel(predictions), self.external_panel(predictions)

    def external_counts(self, before: int | None, now: int | None) -> list[tuple[str, str, str]]:
        """Rows for the events in the two cohorts."""
        return []

    def external_method(self, cut: Cut) -> str:
        return ""

    def flagged(self, external: External) -> int:
        return external.band_counts[HIGH]

    def flag_cells(self, external: External, cut: Cut) -> dict[str, str]:
        return {}
