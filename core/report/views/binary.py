"""How risks of an event are shown."""

from dataclasses import replace
from typing import ClassVar

import plotly.graph_objects as go

from wardlight.core.dataset import Dataset
from wardlight.core.external.validation import External
from wardlight.core.figures import performance
from wardlight.core.recipe import Recipe
from wardlight.core.report.section import Panel
from wardlight.core.report.views.base import Bias, OutcomeView
from wardlight.core.validation import cuts
from wardlight.core.validation.checks.by_group import GroupResult
from wardlight.core.validation.checks.stability import Stability
from wardlight.core.validation.confusion import Confusion
from wardlight.core.validation.evaluation import Evaluation, Threshold
from wardlight.core.validation.formats import RATIO, cells
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.summary import threshold_note

# A patient whom this share of the refits would move across the threshold is in doubt.
IN_DOUBT = 0.1


class BinaryView(OutcomeView):
    bias = Bias(
        replace(RATIO, label="Observed : expected"), 1.0, "Risks are too low", "Risks are too high"
    )
    worse_words = "It ranks less well"
    flag_verb = "flags"
    weights_tab, comparisons = "diagnostics", ("curves", "matrices")
    ranking_caveat = ", never by accuracy, which depends on a threshold"
    published: ClassVar = {
        "auroc": ("Published AUROC", "AUROC"),
        "r2": ("or published R²", "Cox-Snell R²"),
    }

    def calibration_figure(self, predictions: Predictions) -> go.Figure:
        return performance.calibration_plot(predictions)

    def matrix(self, confusion: Confusion, cut: float, height: int) -> Panel:
        figure = performance.confusion_matrix(confusion, self.outcome, height)
        return Panel(f"Flagging from {cuts.printed(cut)}", figure)

    def report_panels(self, evaluation: Evaluation, cut: float) -> list[Panel]:
        held_out = evaluation.held_out
        return [
            *self.overview(held_out, cut, 240).values(),
            Panel("ROC curve", performance.roc_curves({"Model": held_out})),
            Panel("Precision and recall", performance.precision_recall_curve(held_out)),
            self.calibration_panel(held_out),
            self.external_panel(held_out),
        ]

    def overview(self, held_out: Predictions, cut: float, height: int) -> dict[str, Panel]:
        counts = self.outcome.type.confusion(held_out, cut)
        matrix = performance.confusion_matrix(counts, self.outcome, height)
        return {
            "confusion": Panel(f"Confusion matrix at {cuts.printed(cut)}", matrix),
            "risks": Panel("Risk by outcome", performance.risk_distribution(held_out, cut, height)),
        }

    def figures(self, evaluation: Evaluation) -> dict[str, Panel]:
        held_out, model = evaluation.held_out, {"Model": evaluation.held_out}
        slope = RATIO.format(self.outcome.type.calibration(held_out)["slope"].value)
        benefit = "Decision curve: useful where it lies above both grey lines"
        return {
            "roc": Panel("ROC: events found and false alarms", performance.roc_curves(model)),
            "precision": Panel(
                "Precision and recall", performance.precision_recall_curve(held_out)
            ),
            "calibration": self.calibration_panel(
                held_out, f"Calibration: slope {slope} (1 is right)"
            ),
            "decision": Panel(benefit, performance.decision_curves(model)),
        }

    def flagging(self, cut: float) -> str:
        return f", flagging from {cuts.printed(cut)}"

    @property
    def outcome_words(self) -> str:
        return f"“{self.outcome.event_label}” against “{self.outcome.other_label}”"

    def imbalance(self, recipe: Recipe) -> str:
        if dict(recipe.settings).get("method") == "rusboost":
            return (
                "RUSBoost undersamples the commoner outcome, so its risks were recalibrated on "
                "patients at the cohort's own event rate."
            )
        if dict(recipe.settings).get("balance") == "outcomes":
            return (
                "The two outcomes were given equal weight in training, so the risks were "
                "recalibrated on patients at the cohort's own event rate."
            )
        return "No correction was made for imbalance between the outcomes."

    def training_events(self, training: Dataset) -> str:
        return f" ({training.event_count:,} with the event)"

    def intervals(self, held_out: Predictions) -> str:
        compared = "only patients whom the same fit tested"
        if held_out.standardised is not None:
            compared = "log-odds that were standardised for each fit"
        return (
            f"AUROC and the ROC curve compare {compared}. "
            "Intervals are 95%: Wilson's for proportions, DeLong's on the logit scale for AUROC, "
            "Wald's for the calibration slope, and from resampling patients for the rest."
        )

    def output(self, evaluation: Evaluation, threshold: Threshold) -> list[str]:
        return [
            f"The model gives a risk of “{self.outcome.type.subject}”, from 0 to 1. A patient is "
            f"flagged at {cuts.printed(evaluation.cut(threshold))} or more.",
            threshold_note(evaluation, threshold),
        ]

    def group_cells(self, result: GroupResult, cut: float) -> dict[str, str]:
        predictions = result.predictions
        metrics = result.metrics | self.outcome.type.threshold_metrics(predictions, cut)
        events = {"Events": f"{predictions.take(predictions.y == 1).patient_count:,}"}
        return events | cells(metrics, "auroc", "sensitivity", "specificity")

    def group_method(self, cut: float) -> str:
        return f" Sensitivity and specificity are at a risk of {cuts.printed(cut)}."

    def instability(self, checked: Stability, cut: float) -> str:
        moved, doubtful = checked.mean_difference.mean(), (checked.crossing(cut) >= IN_DOUBT).mean()
        return (
            f"risk would differ by {100 * moved:.1f} points on average. For {doubtful:.0%} of "
            "them, at least one refit in ten falls on the other side of the "
            f"{cuts.printed(cut)} threshold."
        )

    def external_panel(self, predictions: Predictions) -> Panel:
        return Panel("Decision curve", performance.decision_curves({"Model": predictions}))

    def external_counts(self, before: int | None, now: int | None) -> list[tuple[str, str, str]]:
        return [(self.outcome.type.subject, f"{before:,}", f"{now:,}")]

    def external_method(self, cut: float) -> str:
        return f" It flags from a risk of {cuts.printed(cut)}."

    def flagged(self, external: External) -> int:
        return int(external.confusion.tp + external.confusion.fp)

    def flag_cells(self, external: External, cut: float) -> dict[str, str]:
        flags = {"Threshold": cuts.printed(cut), "Flagged": f"{self.flagged(external):,}"}
        return flags | cells(external.metrics, "sensitivity", "specificity")
