"""An event that happens or does not. `y` is 1 or 0, and a prediction is the event's risk."""

from dataclasses import astuple
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, gammaln, logit

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Dataset
from wardlight.core.fitting.calibrator import Calibrator, log_odds, platt, unpenalised_logistic
from wardlight.core.intake.choices import CohortChoices, Reduction
from wardlight.core.intake.outcome import OutcomeCoding, code_events, learn_events
from wardlight.core.intake.patients import first_rows
from wardlight.core.intake.table import Table
from wardlight.core.outcomes.base import BlendLoss, Metrics, OutcomeType, Ranking
from wardlight.core.outcomes.scales import RiskScale
from wardlight.core.phrases import counted, listed, percent_of
from wardlight.core.triage.bands import Bands
from wardlight.core.triage.saved.binned_outcomes import bin_outcomes
from wardlight.core.triage.saved.conformal import Conformal
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation import cuts
from wardlight.core.validation.benefit_finding import net_benefit_finding
from wardlight.core.validation.calibration import calibration, observed_to_expected
from wardlight.core.validation.calibration_finding import judge_risks
from wardlight.core.validation.confusion import Confusion, threshold_metrics
from wardlight.core.validation.evaluation import Evaluation, Threshold
from wardlight.core.validation.intervals import Estimate, mean_over_patients
from wardlight.core.validation.metrics import METRICS, auroc, auroc_difference
from wardlight.core.validation.optimism import auroc_in_draws
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.sample_size import Published, SampleSize, binary_sample_size
from wardlight.core.validation.verdict_item import VerdictItem

# The low band starts out holding at most a twentieth of the held-out events.
_RULE_OUT_SENSITIVITY = 0.95


class Binary(OutcomeType):
    scale = RiskScale()
    has_threshold = True
    relief = "ReliefF"
    baseline_name = "logistic regression"
    # An event that differs within so few patients is a slip or a readmission, not a time series.
    tolerated_changes = 0.05
    stratum_count = 2
    association_name, association_title = "AUROC", "AUROC alone"
    association_floor, judges_blanks = 0.5, True
    loss_metric, skill_metric, chance = "brier", "auroc", 0.5
    check_metric = card_metric = "auroc"
    rankings = (Ranking("auroc", auroc, auroc_difference, auroc_in_draws),)
    guess_name = "event rate"
    smallest_stratum_name = "patients with the rarer outcome"

    @classmethod
    def learn_coding(cls, table: Table, kept: Bools, choices: CohortChoices) -> OutcomeCoding:
        return learn_events(table, kept, choices)

    def code(self, coding: OutcomeCoding, table: Table) -> Floats:
        return code_events(coding, table)

    def reduce(self, y: Floats, patients: Ints, how: Reduction) -> Floats:
        return np.asarray(pd.Series(y).groupby(patients).max(), dtype=np.float64)

    def events(self, y: Floats) -> Bools:
        return np.asarray(y == 1)

    def reduced_column(self, column: pd.Series, y: Floats, reduced: Floats, patients: Ints) -> Any:
        telling = np.flatnonzero(y == reduced[patients])
        telling = telling[first_rows(patients[telling])]
        return column.array[telling[np.argsort(patients[telling])]]

    @staticmethod
    def strata(y: Floats) -> Floats:
        return y

    @staticmethod
    def ranks(y: Floats) -> Floats:
        return y

    def event_count(self, sample: Dataset) -> int:
        """Patients who had the event on any row."""
        return len(pd.unique(sample.patients[sample.y == 1]))

    def halves(self, y: Floats) -> dict[str, Bools]:
        return {self.outcome.event_label: y == 1, self.outcome.other_label: y == 0}

    def association(self, ranks: Floats, present: Bools, y: Floats) -> tuple[Floats, Floats]:
        events, others = present @ y, present @ (1 - y)
        area = (ranks @ y - events * (events + 1) / 2) / (events * others)
        ways = gammaln(events + others + 1) - gammaln(events + 1) - gammaln(others + 1)
        return 0.5 + np.abs(np.nan_to_num(area, nan=0.5) - 0.5), ways

    def target(self, y: Floats) -> Floats:
        return 2 * y - 1

    def as_events(self, predictions: Predictions) -> dict[str, Predictions]:
        return {self.subject: predictions}

    def link(self, predicted: Floats) -> Floats:
        return log_odds(predicted)

    def calibrate(self, scores: Floats, y: Floats, weights: Floats | None = None) -> Calibrator:
        return platt(scores, y, weights)

    def recalibrate(self, predictions: Predictions, slope: float) -> Calibrator:
        ones, offset = np.ones((len(predictions), 1)), slope * log_odds(predictions.predicted)
        (intercept,), _ = unpenalised_logistic(ones, predictions.y, offset, predictions.weights)
        return Calibrator("logistic", float(intercept), slope)

    def blend_loss(self, scores: Floats, y: Floats) -> BlendLoss:
        level = float(logit(y.mean()))

        def with_gradient(line: Floats) -> tuple[Floats, Floats]:
            line = line + level
            return np.logaddexp(0, line) - y * line, expit(line) - y

        # Yes or no tells so little that a freer total would follow the noise of a small cohort.
        return BlendLoss(level, 1.0, with_gradient, total_spread=0.2)

    def combine(self, calibrated: list[Floats]) -> Floats:
        """A lone member gives a risk, and those of a blend give log-odds."""
        return expit(super().combine(calibrated)) if len(calibrated) > 1 else calibrated[0]

    def error_metrics(self, predictions: Predictions) -> Metrics:
        return {"brier": mean_over_patients(predictions, predictions.losses)}

    def calibration(self, predictions: Predictions) -> Metrics:
        return vars(calibration(predictions))

    def bias(self, predictions: Predictions) -> Estimate:
        return observed_to_expected(predictions)

    def cut(self, evaluation: Evaluation, threshold: Threshold) -> float:
        held_out = evaluation.for_flags
        # The first folds of a provisional result may hold no event.
        if threshold.sensitivity is not None and held_out.y.any():
            events = held_out.take(held_out.y == 1)
            return cuts.cut_to_reach(threshold.sensitivity, events.predicted, events.weights)
        return cuts.cut_near(evaluation.event_rate) if threshold.risk is None else threshold.risk

    def confusion(self, predictions: Predictions, cut: float) -> Confusion:
        return Confusion.of(predictions, predictions.predicted >= cut)

    def threshold_metrics(self, predictions: Predictions, cut: float) -> Metrics:
        return threshold_metrics(predictions, predictions.predicted >= cut)

    def flags(self, predictions: Predictions, cut: float) -> dict[str, tuple[Predictions, Bools]]:
        return {self.subject: (predictions, predictions.predicted >= cut)}

    def sample_size(self, sample: Dataset, parameters: int, published: Published) -> SampleSize:
        return binary_sample_size(sample, parameters, published)

    def calibration_item(self, predictions: Predictions) -> VerdictItem:
        return judge_risks(predictions)

    def benefit_item(self, predictions: Predictions, metrics: Metrics, cut: float) -> VerdictItem:
        return net_benefit_finding(predictions, predictions.predicted >= cut, cut)

    def first_bands(self, predictions: Predictions, cut: float) -> Bands:
        """High is what the threshold flags."""
        rule_out = bin_outcomes(predictions, (cut,)).cut_for(_RULE_OUT_SENSITIVITY)
        return Bands(cut, min(rule_out, float(f"{cut / 2:.2g}")))

    def recalibrated_bands(
        self, saved: SavedModel, predictions: Predictions
    ) -> tuple[float, Bands]:
        """Limits stay, as the user may have set them, but the low band narrows if it must."""
        cut, bands = saved.card.threshold, saved.bands
        assert cut is not None
        if saved.threshold.sensitivity is not None:
            record = bin_outcomes(predictions, (self.first_bands(predictions, cut).low, cut))
            cut = record.cut_for(saved.threshold.sensitivity)
        high = cut if bands.high == saved.card.threshold else bands.high
        return cut, Bands(high, min(bands.low, self.first_bands(predictions, cut).low, high))

    def can_have(self, cut: float | None, bands: Bands, interval: Conformal | None) -> bool:
        are_risks = 0 <= bands.low <= bands.high <= 1 and not bands.lowest_first
        return are_risks and cut is not None and interval is None

    @property
    def subject(self) -> str:
        return self.outcome.event_label

    @property
    def answer_name(self) -> str:
        return f"the risk of “{self.subject}”"

    @property
    def answer_title(self) -> str:
        return f"Risk of {self.subject}"

    @property
    def change_unit(self) -> str:
        return "points of risk"

    def with_events(self, count: int | None) -> str:
        return f", {count or 0:,} with “{self.subject}”"

    def in_brief(self, sample: Dataset) -> str:
        return f"{self.subject}: {sample.event_count:,}"

    def distribution(self, sample: Dataset) -> str:
        events = self.event_count(sample)
        share = f"{100 * events / sample.patient_count:.3g}%"
        return f"{events:,} ({share}) had the event “{self.subject}”"

    def coding_notes(self, coding: OutcomeCoding) -> list[str]:
        others = self.outcome.other_label
        if len(coding.others) > 4 or self.outcome.label:
            others = listed(coding.others) or "every other value"
        return [f"The event is {self._as_coded(coding)}, against {others}."]

    def _as_coded(self, coding: OutcomeCoding) -> str:
        """A name must not hide which values were counted."""
        values = f" ({self.outcome.column}: {' or '.join(coding.events)})"
        return self.subject + values * bool(self.outcome.label)

    def reduction_note(self, how: Reduction) -> str:
        return "An event on any row counts as the patient's."

    def headline(self, evaluation: Evaluation, cut: float) -> str:
        counts = self.confusion(evaluation.held_out, cut)
        events = counts.tp + counts.fn
        # Among 100, a rare event would round to almost nobody.
        among = next((10**n for n in range(2, 8) if 10**n * events / counts.total >= 10), 10**8)
        of, alarms = (round(among * count / counts.total) for count in (events, counts.fp))
        # A share of the rounded number, so that it reads as the sensitivity beside it.
        found = round(of * counts.tp / events) if events else 0
        # Rounding must not turn a few mistakes into none.
        found, alarms = min(found, of - (counts.fn > 0)), max(alarms, int(counts.fp > 0))
        return (
            f"Of {among:,} {evaluation.held_out.unit} like these, it finds {found:,} of the {of:,} "
            f"with “{self.subject}”, with {counted(alarms, 'false alarm')}."
        )

    def confusion_text(self, confusion: Confusion, cut: float) -> str:
        tp, fp, fn, tn = (f"{round(count, 1):,.12g}" for count in astuple(confusion))
        return (
            f"At a risk of {cuts.printed(cut)} or more: {tp} found, {fn} missed, "
            f"{counted(fp, 'false alarm')}, {tn} rightly cleared."
        )

    def leaderboard_cells(self, evaluation: Evaluation, threshold: Threshold) -> dict[str, str]:
        metrics = evaluation.metrics(threshold)
        row = {"Threshold": cuts.printed(evaluation.cut(threshold))}
        for name in ("sensitivity", "specificity"):
            row[METRICS[name].label] = METRICS[name].format(metrics[name].value)
        # Possible where a rival's blanks leave only some of the patients.
        if threshold.is_missed_by(metrics["sensitivity"].value):
            row[METRICS["sensitivity"].label] += " (below target)"
        return row

    def band_record(self, who: str, rows: float, total: float) -> str:
        share = percent_of(total, rows)
        return f"Of {rows:,.0f} {who}, {total:,.0f} had “{self.subject}” ({share})."

    def patient_answer(self, score: float) -> str:
        count = round(100 * score)
        many = {0: "fewer than 1", 100: "more than 99"}.get(count, f"about {count}")
        return f"Of 100 patients with these findings, {many} would have “{self.subject}”."
