"""How predictions of a measurement are shown."""

from dataclasses import replace
from typing import ClassVar

import plotly.graph_objects as go

from wardlight.core.figures import regression
from wardlight.core.figures.checks import amount_calibration
from wardlight.core.report.section import Panel
from wardlight.core.report.views.base import Bias, OutcomeView
from wardlight.core.validation.checks.by_group import GroupResult
from wardlight.core.validation.checks.stability import Stability
from wardlight.core.validation.evaluation import Evaluation, Threshold
from wardlight.core.validation.formats import AMOUNT, cells
from wardlight.core.validation.predictions import Predictions


class ContinuousView(OutcomeView):
    bias = Bias(
        replace(AMOUNT, label="Mean error"), 0.0, "It predicts too high", "It predicts too low"
    )
    worse_words = "Errors are larger"
    weights_tab, comparisons = "figures", ("fits",)
    published: ClassVar = {"r2": ("Published R²", "adjusted R²")}

    def calibration_figure(self, predictions: Predictions) -> go.Figure:
        return amount_calibration(predictions)

    def report_panels(self, evaluation: Evaluation, cut: None) -> list[Panel]:
        held_out = evaluation.held_out
        return [self.calibration_panel(held_out), self.external_panel(held_out)]

    def overview(self, held_out: Predictions, cut: None, height: int) -> dict[str, Panel]:
        return {
            "test_fit": Panel("Held-out rows", regression.predicted_against_true(held_out, height)),
            "errors": Panel("Held-out errors", regression.error_histogram(held_out, height)),
        }

    def figures(self, evaluation: Evaluation) -> dict[str, Panel]:
        fit = regression.predicted_against_true(evaluation.first_fold.training)
        return {"train_fit": Panel("Training rows of the first fold, which flatter the model", fit)}

    @property
    def outcome_words(self) -> str:
        return "a continuous outcome"

    def output(self, evaluation: Evaluation, threshold: Threshold) -> list[str]:
        return [f"The model gives a predicted {self.outcome.name}, in that column's own units."]

    def group_cells(self, result: GroupResult, cut: None) -> dict[str, str]:
        return cells(result.metrics, "rmse", "mae")

    def instability(self, checked: Stability, cut: None) -> str:
        moved = AMOUNT.format(float(checked.mean_difference.mean()))
        return f"prediction would differ by {moved} on average."

    def external_panel(self, predictions: Predictions) -> Panel:
        return Panel("Errors", regression.error_histogram(predictions))
