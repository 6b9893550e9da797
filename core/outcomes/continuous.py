"""A measurement, such as a symptom score. A prediction is a value in the same units."""

from math import floor, log10, sqrt

import numpy as np
import pandas as pd
from scipy.special import gammaln

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Dataset, Outcome
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.calibrator import Calibrator
from wardlight.core.intake.choices import CohortChoices, Reduction
from wardlight.core.intake.outcome import OutcomeCoding
from wardlight.core.intake.reduction import AGGREGATES
from wardlight.core.intake.table import Table
from wardlight.core.intake.values import is_number
from wardlight.core.outcomes.base import BlendLoss, Metrics, OutcomeType
from wardlight.core.outcomes.scales import Scale
from wardlight.core.triage.bands import Bands
from wardlight.core.triage.saved.conformal import Conformal, conformal
from wardlight.core.triage.wording import number
from wardlight.core.validation.benefit_finding import explained_finding
from wardlight.core.validation.calibration_finding import judge_values, mean_error, value_slope
from wardlight.core.validation.evaluation import Evaluation, Threshold
from wardlight.core.validation.intervals import Estimate, mean_over_patients, resample_patients
from wardlight.core.validation.metrics import METRICS
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.sample_size import Published, SampleSize, continuous_sample_size
from wardlight.core.validation.verdict_item import VerdictItem

# Among fewer rows, one can stand out with nothing amiss.
FEWEST_TO_STAND_OUT = 30


class Continuous(OutcomeType):
    scale = Scale()
    relief = "RReliefF"
    # Linear regression's default solver is ridge, and least squares is linear regression too.
    baseline_name = "ridge regression"
    association_name, association_title, association_floor = "rank correlation", "Correlation", 0.0
    loss_metric, skill_metric, chance = "mse", "r2", 0.0
    check_metric, card_metric = "rmse", "mae"
    guess_name = "mean"
    why_no_interval = "The cohort had too few patients to put an interval around a prediction."

    @classmethod
    def learn_coding(cls, table: Table, kept: Bools, choices: CohortChoices) -> OutcomeCoding:
        name = choices.outcome
        if choices.events:
            raise WardlightError("A continuous outcome has no event. Choose one or the other.")
        if not is_number(table.values[name]):
            raise WardlightError(f"{name} does not hold numbers, so it cannot be continuous.")
        return OutcomeCoding(Outcome(name, "continuous"))

    def code(self, coding: OutcomeCoding, table: Table) -> Floats:
        values = table.values[self.outcome.column]
        numbers = values.to_numpy(float) if is_number(values) else np.full(len(values), np.nan)
        return np.where(np.isfinite(numbers), numbers, np.nan)

    def reduce(self, y: Floats, patients: Ints, how: Reduction) -> Floats:
        return pd.Series(y).groupby(patients).agg(AGGREGATES[how]).to_numpy(float)

    @property
    def numeric_columns(self) -> tuple[str, ...]:
        return (self.outcome.column,)

    @staticmethod
    def strata(y: Floats) -> Floats:
        return np.zeros(len(y))

    @staticmethod
    def ranks(y: Floats) -> Floats:
        ordered = np.sort(y)
        return (np.searchsorted(ordered, y) + np.searchsorted(ordered, y, side="right")) * 1.0

    def halves(self, y: Floats) -> dict[str, Bools]:
        name, median = self.outcome.name, float(np.median(y))
        halves = [(f"{name} > {median:.4g}", y > median), (f"{name} ≤ {median:.4g}", y <= median)]
        return dict(reversed(halves) if self.outcome.worse == "low" else halves)

    def association(self, ranks: Floats, present: Bools, y: Floats) -> tuple[Floats, Floats]:
        count, outcome = present.sum(axis=1), pd.Series(y).rank().to_numpy()
        a = (ranks - (count[:, None] + 1) / 2) * present
        b = (outcome - (present @ outcome / count)[:, None]) * present
        r = (a * b).sum(axis=1) / np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1))
        return np.abs(np.nan_to_num(r)), gammaln(count + 1)

    def calibrate(self, scores: Floats, y: Floats, weights: Floats | None = None) -> Calibrator:
        centre, level = (np.average(values, weights=weights) for values in (scores, y))
        weighted = (scores - centre) * (1 if weights is None else weights)
        slope = float(weighted @ y / (weighted @ (scores - centre))) if np.ptp(scores) else 0.0
        return Calibrator("none", float(level - slope * centre), slope)

    def recalibrate(self, predictions: Predictions, slope: float) -> Calibrator:
        shift = predictions.mean(predictions.y - slope * predictions.predicted)
        return Calibrator("none", shift, slope)

    def blend_loss(self, scores: Floats, y: Floats) -> BlendLoss:
        level, least_error = float(y.mean()), np.square(scores - y).mean(axis=1).min()
        noise = sqrt(max(least_error, 1e-6 * y.var())) or 1.0

        def with_gradient(line: Floats) -> tuple[Floats, Floats]:
            errors = line - (y - level) / noise
            return errors**2 / 2, errors

        return BlendLoss(level, noise, with_gradient, total_spread=0.5)

    def error_metrics(self, predictions: Predictions) -> Metrics:
        squares, centred = predictions.losses, predictions.y - predictions.y.mean()
        mse = mean_over_patients(predictions, squares)
        r2 = resample_patients(
            predictions,
            [squares, centred, centred**2, np.ones(len(squares))],
            lambda errors, total, spread, rows: 1 - errors / (spread - total**2 / rows),
        ).stretched(predictions.widening)
        # The variance about the patients' own mean runs 1/n small, and as much again in a resample.
        high = r2.high + 2 * (1 - r2.high) / max(predictions.patient_count, 2)
        return {
            "mse": mse,
            "rmse": mse.mapped(sqrt),
            "mae": mean_over_patients(predictions, np.abs(predictions.predicted - predictions.y)),
            "r2": Estimate(r2.value, r2.low, min(high, 1.0)),
        }

    def calibration(self, predictions: Predictions) -> Metrics:
        return {"mean_error": mean_error(predictions), "slope": value_slope(predictions)}

    def bias(self, predictions: Predictions) -> Estimate:
        return mean_error(predictions)

    def notes(self, evaluation: Evaluation) -> list[str]:
        """On a single row that sways the whole evaluation. It names no patient and no value."""
        held_out = evaluation.held_out
        by_row = np.bincount(evaluation.row, held_out.losses)
        is_few = len(held_out) < FEWEST_TO_STAND_OUT * held_out.repeat_count
        if is_few or 2 * by_row.max() <= by_row.sum():
            return []
        return [
            f"A single row accounts for {by_row.max() / by_row.sum():.0%} of the squared error, so "
            "MSE and R² say little about the rest. Look for a mistyped value."
        ]

    def sample_size(self, sample: Dataset, parameters: int, published: Published) -> SampleSize:
        return continuous_sample_size(sample.y, parameters, published)

    def calibration_item(self, predictions: Predictions) -> VerdictItem:
        return judge_values(predictions)

    def benefit_item(self, predictions: Predictions, metrics: Metrics, cut: None) -> VerdictItem:
        return explained_finding(metrics)

    def first_bands(self, predictions: Predictions, cut: None) -> Bands:
        """Thirds of the cohort."""
        thirds = np.quantile(predictions.predicted, [2 / 3, 1 / 3])
        digits = 2 - floor(log10(predictions.y.std() or 1))
        upper, lower = (round(float(third), digits) for third in thirds)
        return Bands(lower, upper, True) if self.outcome.worse == "low" else Bands(upper, lower)

    def interval(self, predictions: Predictions) -> Conformal | None:
        return conformal(predictions)

    def distribution(self, sample: Dataset) -> str:
        return f"{self.outcome.name} runs from {sample.y.min():.4g} to {sample.y.max():.4g}"

    def level_in(self, sample: Dataset) -> str:
        return f"the mean of {self.outcome.name} is {sample.mean_outcome:.4g}"

    def headline(self, evaluation: Evaluation, cut: None) -> str:
        error, explained = (evaluation.overall[name].value for name in ("mae", "r2"))
        opening = (
            f"For patients it has not seen, its {self.outcome.name} is off by "
            f"{METRICS['mae'].format(error)} on average"
        )
        if explained > 0:
            return f"{opening}, and it explains {explained:.0%} of the variation."
        return f"{opening}, and it does no better than guessing the mean."

    def leaderboard_cells(self, evaluation: Evaluation, threshold: Threshold) -> dict[str, str]:
        return {METRICS["mae"].label: METRICS["mae"].format(evaluation.overall["mae"].value)}

    def band_record(self, who: str, rows: float, total: float) -> str:
        return f"For {rows:,.0f} {who}, {self.outcome.name} averaged {number(total / rows)}."

    def patient_answer(self, score: float) -> str:
        return f"The predicted {self.outcome.name} is {number(score)}."
