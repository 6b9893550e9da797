"""How the chances of several classes are shown."""

from functools import cached_property
from typing import ClassVar

import plotly.graph_objects as go

from wardlight.core.figures import performance
from wardlight.core.figures.classes import found_by_class
from wardlight.core.figures.levels import calibration_by_split, confusion_by_level
from wardlight.core.intake.levels import MOST_LEVELS
from wardlight.core.outcomes.classes import Classes
from wardlight.core.phrases import listed, quoted
from wardlight.core.recipe import Recipe
from wardlight.core.report.section import Panel
from wardlight.core.report.views.base import OutcomeView
from wardlight.core.report.views.binary import BinaryView
from wardlight.core.validation.checks.by_group import GroupResult
from wardlight.core.validation.checks.stability import Stability
from wardlight.core.validation.evaluation import Evaluation, Threshold
from wardlight.core.validation.formats import RATIO, cells
from wardlight.core.validation.level_confusion import LevelConfusion
from wardlight.core.validation.predictions import Predictions


class ClassesView(OutcomeView):
    bias = BinaryView.bias
    worse_words = "It tells the classes apart less well"
    weights_tab, comparisons = "diagnostics", ("curves", "matrices")
    ranking_caveat = ", never by accuracy, which the commonest class can carry alone"
    published: ClassVar = {"auroc": ("Published AUROC", "AUROC")}

    @cached_property
    def _kind(self) -> Classes:
        return Classes(self.outcome)

    def calibration_figure(self, predictions: Predictions) -> go.Figure:
        return calibration_by_split(self._kind.by_split(predictions))

    def report_panels(self, evaluation: Evaluation, cut: None) -> list[Panel]:
        overview = self.overview(evaluation.held_out, cut, 300)
        return [*overview.values(), *self.figures(evaluation).values()]

    def overview(self, held_out: Predictions, cut: None, height: int) -> dict[str, Panel]:
        by_class = found_by_class(self._kind.metrics_by_level(held_out, cut), height)
        return {
            "confusion": self._matrix(held_out, height),
            "by_class": Panel("Each class against the rest", by_class),
        }

    def matrix(self, confusion: LevelConfusion, cut: None, height: int) -> Panel:
        return Panel("Confusion matrix, by likeliest class", confusion_by_level(confusion, height))

    def _matrix(self, predictions: Predictions, height: int) -> Panel:
        return self.matrix(self._kind.confusion(predictions, None), None, height)

    def figures(self, evaluation: Evaluation) -> dict[str, Panel]:
        held_out, kind = evaluation.held_out, self._kind
        slope = RATIO.format(kind.calibration(held_out)["slope"].value)
        roc = performance.roc_curves(kind.by_split(held_out))
        panels = {
            "roc": Panel("ROC: each class against the rest", roc),
            "calibration": self.calibration_panel(
                held_out, f"Calibration of each class: slope {slope} overall (1 is right)"
            ),
        }
        if self.outcome.urgent:
            event = kind.as_event(held_out)
            risks = performance.risk_distribution(event, None, 300)
            benefit = performance.decision_curves({"Model": event})
            panels["risks"] = Panel("Risk of an urgent class, by outcome", risks)
            panels["decision"] = Panel("Decision curve, for finding an urgent class", benefit)
        return panels

    @property
    def outcome_words(self) -> str:
        classes = listed(map(quoted, self.outcome.levels), MOST_LEVELS)
        return f"classes with no order ({classes})"

    def imbalance(self, recipe: Recipe) -> str:
        return BinaryView(self.outcome).imbalance(recipe)

    def intervals(self, held_out: Predictions) -> str:
        return (
            "Each class was measured against the rest, and the means give every class equal "
            "weight. The Brier score is half the squared error summed over the classes. Intervals "
            "are 95%: Wilson's for proportions, DeLong's for AUROC, and from resampling patients "
            "for the rest."
        )

    def model_words(self, recipe: Recipe) -> str:
        if recipe.members("classes")[0].estimator.score_scale == "split_log_odds":
            return "All the classes were fitted together, by multinomial logistic regression."
        return "It was fitted to each class against the rest, and the risks scaled to add up to 1."

    def output(self, evaluation: Evaluation, threshold: Threshold) -> list[str]:
        sorted_by = f"Patients are listed by their risk of “{self._kind.risk_of.event_label}”."
        if why := self._kind.why_no_order:
            sorted_by = f"{why}, so its lists have no order."
        return [
            "The model gives the chance of each class, and names the likeliest.",
            sorted_by,
        ]

    def group_cells(self, result: GroupResult, cut: None) -> dict[str, str]:
        metrics = result.metrics | self._kind.threshold_metrics(result.predictions, cut)
        return cells(metrics, "auroc", "accuracy", "sensitivity")

    def group_method(self, cut: None) -> str:
        return (
            " AUROC and sensitivity are means over the classes that a group has. Observed : "
            f"expected is for “{self._kind.risk_of.event_label}”."
        )

    def instability(self, checked: Stability, cut: None) -> str:
        event, moved = self._kind.risk_of.event_label, 100 * checked.mean_difference.mean()
        return f"risk of “{event}” would differ by {moved:.1f} points on average."

    def external_panel(self, predictions: Predictions) -> Panel:
        return self._matrix(predictions, 300)

    def external_counts(self, before: int | None, now: int | None) -> list[tuple[str, str, str]]:
        return [("In an urgent class", f"{before:,}", f"{now:,}")] if self.outcome.urgent else []

    def external_method(self, cut: None) -> str:
        return " Means are over the classes that these patients have."
