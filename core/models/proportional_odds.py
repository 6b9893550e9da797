"""Proportional odds: one weight for each input, and a cut point between each pair of levels."""

from dataclasses import replace

from wardlight.core.models.base import Estimator, TrainingData
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.linear_predictor import SplitLines
from wardlight.core.models.ordinal_likelihood import OrdinalLikelihood
from wardlight.core.models.penalised_likelihood import PenalisedLikelihood
from wardlight.core.models.shrinkage import fit_penalised


class ProportionalOdds(Estimator):
    """Its target is the level, from 0. `penalty` is as for `PenalisedLogistic`."""

    score_scale = "split_log_odds"

    def __init__(self, penalty: float | None = None) -> None:
        self.penalty = penalty

    def train(self, data: TrainingData) -> tuple[SplitLines, TrainingDiagnostics]:
        X, levels = data.X, data.target
        if levels.max() == 1:
            _, line, diagnostics = fit_penalised(
                PenalisedLikelihood, X, 2 * levels - 1, self.penalty
            )
            return SplitLines((line,)), diagnostics
        fitted, line, diagnostics = fit_penalised(OrdinalLikelihood, X, levels, self.penalty)
        lines = (replace(line, bias=line.bias - cut) for cut in fitted.cut_points.tolist())
        return SplitLines(tuple(lines)), diagnostics
