"""Levels in order, such as triage levels. `y` is 0 at the mildest.

Triage sorts by urgency: the expected level, as 0 for the mildest and 100 for the worst. The
levels' own numbers would not do, since on many scales 1 is the worst.
"""

from collections.abc import Callable
from dataclasses import replace
from math import ceil, floor

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Dataset, Outcome
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.calibrator import Calibrator, log_odds
from wardlight.core.fitting.chances import cumulative, from_cumulative
from wardlight.core.intake.choices import CohortChoices, Reduction
from wardlight.core.intake.level_order import ordered_levels
from wardlight.core.intake.levels import labels_of
from wardlight.core.intake.outcome import OutcomeCoding
from wardlight.core.intake.table import Table
from wardlight.core.outcomes.base import Metrics, Ranking
from wardlight.core.outcomes.categorical import Categorical
from wardlight.core.outcomes.continuous import Continuous
from wardlight.core.outcomes.scales import UrgencyScale
from wardlight.core.recipe import Recipe
from wardlight.core.triage.bands import HIGH, MEDIUM, Bands
from wardlight.core.triage.saved.conformal import Conformal
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation import cuts, ordinal, ordinal_calibration
from wardlight.core.validation.evaluation import Evaluation, Threshold
from wardlight.core.validation.intervals import Estimate, mean_over_patients
from wardlight.core.validation.level_confusion import LevelConfusion
from wardlight.core.validation.metrics import METRICS
from wardlight.core.validation.ordinal_benefit import levels_finding
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.sample_size import Published, SampleSize, binary_sample_size
from wardlight.core.validation.split_calibration import judge_splits
from wardlight.core.validation.verdict_item import VerdictItem

MEDIAN = 0.5
# A band starts low enough to hold all but this share of the patients who are given its levels.
_STRAYS = 0.02
_MARGIN = 2  # points of urgency, by which the final model may differ from the tested ones


class Ordered(Categorical):
    scale = UrgencyScale()
    has_trade_off = True
    relief = "RReliefF"
    level_noun = "level"
    baseline_name = "proportional odds"
    association_name, association_title = "AUROC", "AUROC alone"
    association_floor, judges_blanks = 0.5, True
    loss_metric, skill_metric, chance = "rps", "orc", 0.5
    check_metric = card_metric = "orc"
    rankings = (Ranking("orc", ordinal.orc, ordinal.orc_difference, ordinal.orc_in_draws),)
    guess_name = "share of each level"
    smallest_stratum_name = "patients at the rarest level"

    @classmethod
    def learn_coding(cls, table: Table, kept: Bools, choices: CohortChoices) -> OutcomeCoding:
        groups = ordered_levels(table, kept, choices)
        outcome = Outcome(choices.outcome, "ordered", levels=labels_of(groups))
        return OutcomeCoding(outcome, values=groups)

    def reduce(self, y: Floats, patients: Ints, how: Reduction) -> Floats:
        return np.asarray(pd.Series(y).groupby(patients).max(), dtype=np.float64)

    def stated_in(self, values: pd.Series, coding: OutcomeCoding, y: Floats) -> Floats | None:
        """A scale that runs the other way agrees too, at its middle."""
        if (stated := super().stated_in(values, coding, y)) is None:
            return None
        return stated if np.nansum((stated - np.nanmean(stated)) * y) > 0 else None

    def partners(self, level: int) -> list[int]:
        return [other for other in super().partners(level) if abs(other - level) == 1]

    @staticmethod
    def ranks(y: Floats) -> Floats:
        return Continuous.ranks(y)

    def halves(self, y: Floats) -> dict[str, Bools]:
        level = self._evenest_cut(y)
        milder = self._bare(level - 1) + " or milder" * (level > 1)
        return {_capital(self._reaching(level)): y >= level, _capital(milder): y < level}

    def association(self, ranks: Floats, present: Bools, y: Floats) -> tuple[Floats, Floats]:
        """The AUROCs of the cuts, each counting for its pairs of patients."""
        cuts = cumulative(self.certain(y)).T
        found, ways = zip(*(self._event.association(ranks, present, c) for c in cuts), strict=True)
        return np.average(found, axis=0, weights=cuts.var(axis=1) + 1e-12), np.max(ways, axis=0)

    # Fitting and calibration

    @property
    def splits(self) -> dict[str, Bools]:
        levels = np.arange(self.stratum_count)
        return {self._reaching(level): levels >= level for level in range(1, len(levels))}

    def join(self, risks: list[Floats]) -> Floats:
        return from_cumulative(np.column_stack(risks))

    def link(self, predicted: Floats) -> Floats:
        return log_odds(cumulative(predicted))

    def linear_score(self, predicted: Floats) -> Floats:
        return np.asarray(self.link(predicted).mean(axis=1))

    def calibrate(self, scores: Floats, y: Floats, weights: Floats | None = None) -> Calibrator:
        return ordinal_calibration.line_through_cuts(scores, y, self.stratum_count, weights)

    def recalibrate(self, predictions: Predictions, slope: float) -> Calibrator:
        cuts = self.by_split(predictions).values()
        shifts = np.array([self._event.recalibrate(each, slope).intercept for each in cuts])
        mean = float(shifts.mean())
        return Calibrator("cumulative", mean, slope, shifts=tuple((shifts - mean).tolist()))

    # Metrics

    def losses(self, y: Floats, predicted: Floats) -> Floats:
        return ordinal.ranked_probability_scores(y, predicted)

    def error_metrics(self, predictions: Predictions) -> Metrics:
        return {"rps": mean_over_patients(predictions, predictions.losses)}

    def calibration(self, predictions: Predictions) -> Metrics:
        slope = ordinal_calibration.common_slope(predictions)
        return {"mean_error": self.bias(predictions), "slope": slope}

    def bias(self, predictions: Predictions) -> Estimate:
        """In levels. Above zero, it takes patients for worse than they are."""
        expected = cumulative(predictions.predicted).sum(axis=1)
        return mean_over_patients(predictions, expected - predictions.y)

    # The threshold: the chance of reaching a level from which a patient is given it

    def check_threshold(self, threshold: Threshold) -> None:
        if threshold.sensitivity is not None or threshold.risk in (0, 1):
            raise WardlightError(
                "Ordered levels have no one sensitivity. To under-triage fewer, set a threshold "
                "above 0 and below 0.5; to over-triage fewer, one between 0.5 and 1.",
                "threshold",
                {"threshold": None},
            )

    def cut(self, evaluation: Evaluation, threshold: Threshold) -> float:
        return MEDIAN if threshold.risk is None else threshold.risk

    def assign(self, predicted: Floats, cut: float) -> Ints:
        return ordinal.levels_at(predicted, cut)

    def threshold_metrics(self, predictions: Predictions, cut: float) -> Metrics:
        return ordinal.triage_metrics(predictions, self.assign(predictions.predicted, cut))

    # The verdict

    def sample_size(self, sample: Dataset, parameters: int, published: Published) -> SampleSize:
        level = self._evenest_cut(sample.y)
        split = replace(sample, y=(sample.y >= level).astype(float), outcome=self._event.outcome)
        counts = self.patient_counts(sample)
        remarks = (
            f"They are for two outcomes, so they were applied to the evenest cut, at "
            f"{self._reaching(level)}.",
            f"The rarest level, {self.name_of(int(np.argmin(counts)))}, has {min(counts):,} "
            "patients, and its chance is less sure than the others.",
        )
        return replace(binary_sample_size(split, parameters, published), remarks=remarks)

    def calibration_item(self, predictions: Predictions) -> VerdictItem:
        return judge_splits(self.by_split(predictions))

    def benefit_item(self, predictions: Predictions, metrics: Metrics, cut: float) -> VerdictItem:
        usual = int(self.assign(predictions.guess[:1], cut)[0])
        given = self.assign(predictions.predicted, cut)
        return levels_finding(predictions, given, usual, self.name_of(usual), cut)

    def assumption_checks(self, recipe: Recipe) -> tuple[Callable[[Dataset], VerdictItem], ...]:
        from wardlight.core.validation.proportional_odds import proportional_odds_item

        is_joint = recipe.members("ordered")[0].estimator.score_scale == "split_log_odds"
        return (proportional_odds_item,) if is_joint and self.stratum_count > 2 else ()

    # Triage

    def triage_score(self, predicted: Floats) -> Floats:
        return np.asarray(100 * cumulative(predicted).mean(axis=1))

    @property
    def urgent_level(self) -> int:
        """The mildest of the worst third of the levels."""
        return self.stratum_count - ceil(self.stratum_count / 3)

    def _boundary(self, level: int, cut: float) -> float:
        """The urgency of a patient who is just given this level, and else has the one below."""
        return 100 * (level - 1 + cut) / (self.stratum_count - 1)

    def _follows_levels(self, bands: Bands, cut: float) -> bool:
        """Not if the user has narrowed the high band past the urgent levels."""
        return bands.high <= self._boundary(self.urgent_level, cut)

    def first_bands(self, predictions: Predictions, cut: float) -> Bands:
        """High holds those given the worst third of the levels, and low the mildest third."""
        count, given = self.stratum_count, self.assign(predictions.predicted, cut)

        def start(level: int) -> float:
            scores = predictions.triage_scores[given >= level]
            between = self._boundary(level, cut)
            least = np.quantile(scores, _STRAYS) - _MARGIN if len(scores) and count > 2 else between
            return floor(max(min(least, between), 0))

        high = start(self.urgent_level)
        return Bands(high, min(start(round(count / 3)), high) if count > 2 else high / 2)

    def band_of(self, predicted: Floats, cut: float, bands: Bands) -> Ints:
        """Whatever their urgency, nobody stands in a band below that of their level."""
        band, given = super().band_of(predicted, cut, bands), self.assign(predicted, cut)
        if not self._follows_levels(bands, cut):
            return band
        band = np.where(given >= round(self.stratum_count / 3), np.minimum(band, MEDIUM), band)
        return np.where(given >= self.urgent_level, HIGH, band)

    def recalibrated_bands(
        self, saved: SavedModel, predictions: Predictions
    ) -> tuple[float, Bands]:
        """Each cut has moved by its own amount, so the limits fall if the levels now need it."""
        cut, old = saved.card.threshold, saved.bands
        assert cut is not None
        new = self.first_bands(predictions, cut) if self._follows_levels(old, cut) else old
        return cut, Bands(min(old.high, new.high), min(old.low, new.low))

    def can_have(self, cut: float | None, bands: Bands, interval: Conformal | None) -> bool:
        is_sound = all(map(self.scale.holds, (bands.low, bands.high))) and not bands.lowest_first
        return is_sound and cut is not None and 0 < cut < 1 and interval is None

    # Wording

    def name_of(self, level: int) -> str:
        bare = self._bare(level)
        return f"“{bare}”" if bare == self.outcome.levels[level] else bare

    def _bare(self, level: int) -> str:
        """A word such as "severe" reads well alone, and a code does not."""
        label = self.outcome.levels[level]
        first = label.split()[0]
        is_code = first[0].isdigit() or len(first) == 1 or not first.strip("IVX")
        return f"level {label}" if is_code else label

    def _reaching(self, level: int) -> str:
        return self._bare(level) + " or worse" * (level < self.stratum_count - 1)

    def _evenest_cut(self, y: Floats) -> int:
        reached = cumulative(self.certain(y)).mean(axis=0)
        return int(np.abs(reached - 0.5).argmin()) + 1

    @property
    def _ends(self) -> str:
        return f"from {self.name_of(0)} (mildest) to {self.name_of(self.stratum_count - 1)} (worst)"

    @property
    def question(self) -> str:
        return f"{self.answer_name}, {self._ends}"

    @property
    def answer_name(self) -> str:
        return f"the level of {self.outcome.name}"

    @property
    def answer_title(self) -> str:
        return "Urgency"

    @property
    def answer_heading(self) -> str:
        return f"Level of {self.outcome.name}, and the chance of each"

    @property
    def change_unit(self) -> str:
        return "points of urgency"

    @property
    def why_no_interval(self) -> str:  # type: ignore[override]
        return (
            f"Urgency is the expected level, from 0 for a sure {self.name_of(0)} to 100 for a sure "
            f"{self.name_of(self.stratum_count - 1)}. It orders the list."
        )

    def in_brief(self, sample: Dataset) -> str:
        return f"{self.outcome.name}: {self.stratum_count} levels"

    def distribution(self, sample: Dataset) -> str:
        counts = enumerate(self.patient_counts(sample))
        return ", ".join(f"{count:,} had {self.name_of(level)}" for level, count in counts)

    def coding_notes(self, coding: OutcomeCoding) -> list[str]:
        return [f"{self.outcome.name} has {self.stratum_count} levels, {self._ends}."]

    def reduction_note(self, how: Reduction) -> str:
        return "The worst level on any row counts as the patient's."

    def headline(self, evaluation: Evaluation, cut: float) -> str:
        held_out = evaluation.held_out
        gap = self.assign(held_out.predicted, cut) - held_out.y
        # Rounding must not turn a few mistakes into none.
        under, over = (
            max(round(100 * held_out.mean(wrong.astype(float))), int(wrong.any()))
            for wrong in (gap < 0, gap > 0)
        )
        return (
            f"Of 100 {held_out.unit} like these, it gives {100 - under - over} the right level, "
            f"under-triages {under} and over-triages {over}."
        )

    def rule(self, cut: float) -> str:
        return (
            f"A patient is given the worst level that they have at least a {cuts.printed(cut)} "
            "chance of reaching."
        )

    def confusion_text(self, confusion: LevelConfusion, cut: float) -> str:
        return f"{self.rule(cut)}\n{super().confusion_text(confusion, cut)}"

    def as_events(self, predictions: Predictions) -> dict[str, Predictions]:
        splits, urgent = self.by_split(predictions), self._reaching(self.urgent_level)
        return {urgent: splits[urgent]} | splits

    def rival_record(self, rival: Predictions) -> str:
        gap, repeats = self.assign(rival.predicted, MEDIAN) - rival.y, rival.repeat_count
        under, over, total = (n / repeats for n in ((gap < 0).sum(), (gap > 0).sum(), len(gap)))
        return f"under-triaged {under:,.0f} and over-triaged {over:,.0f} of {total:,.0f}"

    def leaderboard_cells(self, evaluation: Evaluation, threshold: Threshold) -> dict[str, str]:
        metrics = self.threshold_metrics(evaluation.for_flags, evaluation.cut(threshold))
        return {METRICS[name].label: METRICS[name].format(x.value) for name, x in metrics.items()}

    def band_record(self, who: str, rows: float, total: float) -> str:
        return f"Of {rows:,.0f} {who}, the average was {self._about(total / rows)}."

    def answer_text(self, predicted: Floats, cut: float) -> tuple[str, str]:
        level, chances = super().answer_text(predicted, cut)
        return _capital(self._bare(self.outcome.levels.index(level))), chances

    def patient_answer(self, score: float) -> str:
        return f"Urgency is {self.scale.text(score)} of 100."

    def _about(self, urgency: float) -> str:
        place = urgency / 100 * (self.stratum_count - 1)
        if abs(place - round(place)) < 0.25:
            return f"about {self.name_of(round(place))}"
        return f"between {self.name_of(floor(place))} and {self.name_of(ceil(place))}"


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
