"""How predictions of ordered levels are shown."""

from dataclasses import replace
from typing import cast

import plotly.graph_objects as go

from wardlight.core.dataset import Outcome
from wardlight.core.external.validation import External
from wardlight.core.figures import levels as figures
from wardlight.core.figures import performance
from wardlight.core.outcomes.ordered import MEDIAN, Ordered
from wardlight.core.recipe import Recipe
from wardlight.core.report.section import Panel
from wardlight.core.report.views.base import Bias, OutcomeView
from wardlight.core.report.views.binary import BinaryView
from wardlight.core.validation import cuts
from wardlight.core.validation.checks.by_group import GroupResult
from wardlight.core.validation.checks.stability import Stability
from wardlight.core.validation.evaluation import Evaluation, Threshold
from wardlight.core.validation.formats import RATIO, cells
from wardlight.core.validation.level_confusion import LevelConfusion
from wardlight.core.validation.ordinal_calibration import calibration_at_cut
from wardlight.core.validation.predictions import Predictions

_ERRORS = ("under_triage", "over_triage")
_MATRIX = "Orange is under-triage, blue over-triage"


class OrderedView(OutcomeView):
    bias = Bias(
        replace(RATIO, label="Mean error, in levels"),
        0.0,
        "It takes patients for worse than they are",
        "It takes patients for milder than they are",
    )
    worse_words = "It ranks less well"
    weights_tab, comparisons = "diagnostics", ("curves", "matrices")
    ranking_caveat = " at each cut, which is the ranked probability score"
    published = BinaryView.published

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome)
        self.kind = cast(Ordered, outcome.type)

    def calibration_figure(self, predictions: Predictions) -> go.Figure:
        return figures.calibration_by_split(self.kind.by_split(predictions))

    def calibration_rows(self, predictions: Predictions) -> dict[str, str]:
        return {
            f"For {name}: {measure}": text
            for name, each in self.kind.by_split(predictions).items()
            for measure, text in calibration_at_cut(each).items()
        }

    def matrix(self, confusion: LevelConfusion, cut: float, height: int) -> Panel:
        return Panel(_MATRIX, figures.confusion_by_level(confusion, height, ordered=True))

    def report_panels(self, evaluation: Evaluation, cut: float) -> list[Panel]:
        panels = self.overview(evaluation.held_out, cut, 280) | self.figures(evaluation)
        return list(panels.values())

    def overview(self, held_out: Predictions, cut: float, height: int) -> dict[str, Panel]:
        matrix = self.matrix(self.kind.confusion(held_out, cut), cut, height)
        return {
            "confusion": replace(matrix, caption="Confusion: orange under, blue over"),
            "trade_off": Panel(
                "What the threshold trades", figures.trade_off(held_out, cut, height)
            ),
        }

    def figures(self, evaluation: Evaluation) -> dict[str, Panel]:
        held_out = evaluation.held_out
        name, urgent = list(self.kind.by_split(held_out).items())[self.kind.urgent_level - 1]
        benefit = performance.decision_curves({"Model": urgent})
        return {
            "calibration": self.calibration_panel(held_out, "Calibration at each cut"),
            "roc": self.external_panel(held_out),
            "decision": Panel(f"Decision curve, for finding {name}", benefit),
        }

    def flagging(self, cut: float) -> str:
        return f", giving each level from a chance of {cuts.printed(cut)}"

    @property
    def outcome_words(self) -> str:
        return f"ordered levels, which from mildest to worst are {'; '.join(self.outcome.levels)}"

    def model_words(self, recipe: Recipe) -> str:
        scale = recipe.members("ordered")[0].estimator.score_scale
        if scale == "latent":
            return "The cuts between the levels share one score, and each has its own intercept."
        if scale == "split_log_odds":
            return (
                "It was fitted as proportional odds: the cuts between the levels share one weight "
                "for each input, and each has its own intercept."
            )
        return (
            "It was fitted once for each cut, to the event of reaching that level or a worse one. "
            "Where a patient's risks crossed, adjacent ones were pooled."
        )

    def imbalance(self, recipe: Recipe) -> str:
        return BinaryView(self.outcome).imbalance(recipe)

    def intervals(self, held_out: Predictions) -> str:
        return (
            "The ordinal c-index is the plain mean of the AUROCs of all pairs of levels, by the "
            "expected level. Kappa has quadratic weights. Under-triage and over-triage are shares "
            "of all patients. Intervals are 95%: Wilson's for those shares, DeLong's on the logit "
            "scale for the c-index, Wald's for calibration, and from resampling patients for the "
            "rest."
        )

    def output(self, evaluation: Evaluation, threshold: Threshold) -> list[str]:
        rule = self.kind.rule(evaluation.cut(threshold))
        return ["The model gives the chance of each level.", rule, self.kind.why_no_interval]

    def group_cells(self, result: GroupResult, cut: float) -> dict[str, str]:
        metrics = result.metrics | self.kind.threshold_metrics(result.predictions, cut)
        return cells(metrics, "orc", *_ERRORS)

    def group_method(self, cut: float) -> str:
        return f" {self.kind.rule(cut)}"

    def instability(self, checked: Stability, cut: float) -> str:
        moved = float(checked.mean_difference.mean())
        levels = moved / 100 * (len(self.outcome.levels) - 1)
        return f"urgency would differ by {moved:.1f} points on average, or {levels:.2f} of a level."

    def external_panel(self, predictions: Predictions) -> Panel:
        splits = self.kind.by_split(predictions).items()
        curves = {name: replace(p, standardised=None) for name, p in splits if p.y.std()}
        return Panel("ROC at each cut", performance.roc_curves(curves))

    def external_panels(self, external: External) -> tuple[Panel, ...]:
        matrix = self.matrix(external.confusion, MEDIAN, 300)
        return (matrix, *super().external_panels(external))

    def external_method(self, cut: float) -> str:
        return f" {self.kind.rule(cut)}"

    def flag_cells(self, external: External, cut: float) -> dict[str, str]:
        return cells(external.metrics, *_ERRORS)
