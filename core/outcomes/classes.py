"""Several classes with no order, such as diagnoses. Each patient is given the likeliest.

Triage goes by the chance of an urgent class, which is the risk of an event like any other.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import gammaln

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Dataset, Outcome
from wardlight.core.fitting.calibrator import Calibrator, log_odds
from wardlight.core.intake.choices import CohortChoices, Reduction
from wardlight.core.intake.classes import learn_classes
from wardlight.core.intake.levels import MOST_LEVELS
from wardlight.core.intake.outcome import OutcomeCoding, label_of
from wardlight.core.intake.strength import NEARLY_PERFECT
from wardlight.core.intake.table import Table
from wardlight.core.outcomes.base import Metrics, Ranking
from wardlight.core.outcomes.binary import Binary
from wardlight.core.outcomes.categorical import Categorical
from wardlight.core.phrases import listed, percent_of, quoted
from wardlight.core.triage.bands import Bands
from wardlight.core.triage.saved.conformal import Conformal
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation import class_metrics, cuts
from wardlight.core.validation.class_calibration import class_lines, class_shifts, class_slope
from wardlight.core.validation.class_findings import classes_sample_size, guessing_finding
from wardlight.core.validation.confusion import threshold_metrics
from wardlight.core.validation.evaluation import Evaluation, Threshold
from wardlight.core.validation.intervals import Estimate, mean_over_patients
from wardlight.core.validation.metrics import METRICS, auroc
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.sample_size import Published, SampleSize
from wardlight.core.validation.split_calibration import judge_splits
from wardlight.core.validation.verdict_item import VerdictItem

_LEAST_CHANCE = 1e-9


class Classes(Categorical):
    scale = Binary.scale
    level_noun = "class"
    baseline_name = "multinomial logistic regression"
    association_name, association_title = "AUROC", "AUROC alone"
    association_floor, judges_blanks = 0.5, True
    loss_metric, skill_metric, chance = "brier", "auroc", 0.5
    check_metric = card_metric = "auroc"
    rankings = (
        Ranking(
            "auroc",
            class_metrics.mean_auroc,
            class_metrics.mean_auroc_difference,
            class_metrics.mean_auroc_in_draws,
        ),
    )
    guess_name = "share of each class"
    why_no_threshold = "given as the likeliest of its classes"
    smallest_stratum_name = "patients in the rarest class"

    @cached_property
    def _marked(self) -> Bools:
        """The urgent classes. With none, all but the first, so that there is a risk to explain."""
        return np.isin(self.outcome.levels, self.outcome.urgent or self.outcome.levels[1:])

    @cached_property
    def _urgency(self) -> Binary:
        return Binary(self.risk_of)

    @property
    def risk_of(self) -> Outcome:
        name, levels = self.outcome.column, np.array(self.outcome.levels)
        event, other = (
            label_of(name, tuple(levels[side])) for side in (self._marked, ~self._marked)
        )
        return Outcome(name, "binary", event if self.outcome.urgent else f"Not {other}", other)

    def as_event(self, predictions: Predictions) -> Predictions:
        """As those of a binary outcome, whose event is an urgent class."""
        event = self.against(predictions, self._marked)
        return replace(event, outcome=self._urgency.outcome)

    def _is_marked(self, y: Floats) -> Bools:
        return np.isin(y, np.flatnonzero(self._marked))

    @classmethod
    def learn_coding(cls, table: Table, kept: Bools, choices: CohortChoices) -> OutcomeCoding:
        return learn_classes(table, kept, choices)

    def reduce(self, y: Floats, patients: Ints, how: Reduction) -> Floats:
        """The last class recorded; but an urgent one on any row counts, as an event does."""
        is_urgent = self._is_marked(y) & bool(self.outcome.urgent)
        last, urgent = (
            pd.Series(each).groupby(patients).last() for each in (y, np.where(is_urgent, y, np.nan))
        )
        return np.asarray(urgent.fillna(last), float)

    @staticmethod
    def ranks(y: Floats) -> Floats:
        return y

    def event_count(self, sample: Dataset) -> int | None:
        is_urgent = self._is_marked(sample.y)
        return len(pd.unique(sample.patients[is_urgent])) if self.outcome.urgent else None

    def halves(self, y: Floats) -> dict[str, Bools]:
        return self._urgency.halves(self._is_marked(y).astype(float))

    def association(self, ranks: Floats, present: Bools, y: Floats) -> tuple[Floats, Floats]:
        """The mean AUROC over pairs of classes.

        A true finding may set one class apart. So a column can be a leak only if it parts every
        pair, or if it is a yes-or-no copy of one class.
        """
        count, classes = self.stratum_count, y.astype(np.int64)
        values, ways = np.full(len(ranks), 0.5), np.zeros(len(ranks))
        for column, (rank, has) in enumerate(zip(ranks, present, strict=True)):
            distinct, place = np.unique(rank[has], return_inverse=True)
            cells = np.bincount(place * count + classes[has], None, len(distinct) * count)
            held = cells.reshape(-1, count)[
                :, (is_held := np.bincount(classes[has], None, count) > 0)
            ]
            if (seen := int(is_held.sum())) < 2:
                continue
            sizes = held.sum(axis=0)
            areas = held.T @ (held.cumsum(axis=0) - held / 2) / np.outer(sizes, sizes)
            areas = np.maximum(areas, 1 - areas)[~np.eye(seen, dtype=bool)].reshape(seen, -1)
            values[column], apart = areas.mean(), areas.min(axis=1) >= NEARLY_PERFECT
            if apart.all() or (apart.any() and len(distinct) == 2):
                values[column], own = areas[apart].mean(), sizes[apart].max()
                ways[column] = (
                    gammaln(has.sum() + 1) - gammaln([own + 1, has.sum() - own + 1]).sum()
                )
        return values, ways

    @property
    def splits(self) -> dict[str, Bools]:
        return dict(zip(self.outcome.levels, np.eye(self.stratum_count, dtype=bool), strict=True))

    def target(self, y: Floats) -> Floats:
        return self.certain(y)

    def join(self, risks: list[Floats]) -> Floats:
        table = np.maximum(np.column_stack(risks), np.finfo(float).tiny)
        return np.asarray(table / table.sum(axis=1, keepdims=True))

    def link(self, predicted: Floats) -> Floats:
        return np.log(np.maximum(predicted, _LEAST_CHANCE))

    def linear_score(self, predicted: Floats) -> Floats:
        return log_odds(self.triage_score(predicted))

    def calibrate(self, scores: Floats, y: Floats, weights: Floats | None = None) -> Calibrator:
        return class_lines(scores, self.certain(y), weights)

    def recalibrate(self, predictions: Predictions, slope: float) -> Calibrator:
        return Calibrator("softmax", 0.0, slope, shifts=class_shifts(predictions, slope))

    def losses(self, y: Floats, predicted: Floats) -> Floats:
        """Halved, so that it runs from 0 to 1, and two classes give the usual Brier score."""
        return np.asarray(np.square(predicted - self.certain(y)).sum(axis=1) / 2)

    def error_metrics(self, predictions: Predictions) -> Metrics:
        return {"brier": mean_over_patients(predictions, predictions.losses)}

    def calibration(self, predictions: Predictions) -> Metrics:
        return {"observed_to_expected": self.bias(predictions), "slope": class_slope(predictions)}

    def bias(self, predictions: Predictions) -> Estimate:
        return self._urgency.bias(self.as_event(predictions))

    def assign(self, predicted: Floats, cut: None) -> Ints:
        return np.asarray(predicted.argmax(axis=1))

    def threshold_metrics(self, predictions: Predictions, cut: None) -> Metrics:
        return class_metrics.mean_metrics(predictions, self.assign(predictions.predicted, cut))

    def metrics_by_level(self, predictions: Predictions, cut: None) -> dict[str, Metrics]:
        given = self.assign(predictions.predicted, cut)
        return {
            name: threshold_metrics(each, given == place) | {"auroc": auroc(each)}
            for place, (name, each) in enumerate(self.by_split(predictions).items())
        }

    def sample_size(self, sample: Dataset, parameters: int, published: Published) -> SampleSize:
        return classes_sample_size(sample, parameters, published)

    def calibration_item(self, predictions: Predictions) -> VerdictItem:
        return judge_splits(self.by_split(predictions))

    def benefit_item(self, predictions: Predictions, metrics: Metrics, cut: None) -> VerdictItem:
        event = self.as_event(predictions)
        if not self.outcome.urgent or np.ptp(event.y) == 0:
            return guessing_finding(metrics["auroc"])
        return self._urgency.benefit_item(event, metrics, self._usual_cut(event))

    def triage_score(self, predicted: Floats) -> Floats:
        return np.asarray(predicted[..., self._marked].sum(axis=-1).clip(0, 1))

    @property
    def why_no_order(self) -> str:
        return "" if self.outcome.urgent else "No class was marked as urgent"

    def first_bands(self, predictions: Predictions, cut: None) -> Bands:
        event = self.as_event(predictions)
        return self._urgency.first_bands(event, self._usual_cut(event))

    @staticmethod
    def _usual_cut(event: Predictions) -> float:
        return cuts.cut_near(event.mean(event.y))

    def recalibrated_bands(self, saved: SavedModel, predictions: Predictions) -> tuple[None, Bands]:
        """Limits stay, as the user may have set them, but the low band narrows if it must."""
        high, low = (
            saved.bands.high,
            self._urgency.first_bands(self.as_event(predictions), saved.bands.high).low,
        )
        return None, Bands(high, min(saved.bands.low, low))

    def can_have(self, cut: None, bands: Bands, interval: Conformal | None) -> bool:
        is_marked = set(self.outcome.urgent) < set(self.outcome.levels)
        return is_marked and cut is None and self._urgency.can_have(0.0, bands, interval)

    @property
    def subject(self) -> str:
        return self.outcome.name

    @property
    def answer_name(self) -> str:
        return f"the chance of each of the {self.stratum_count} classes of {self.subject}"

    @property
    def question(self) -> str:
        urgent = listed(map(quoted, self.outcome.urgent), MOST_LEVELS) or "none"
        return f"the class of {self.subject} (urgent: {urgent})"

    @property
    def answer_title(self) -> str:
        return (
            "Risk of an urgent class"
            if len(self.outcome.urgent) > 1
            else self._urgency.answer_title
        )

    @property
    def answer_heading(self) -> str:
        return "Likeliest class, and the chance of each"

    @property
    def why_no_interval(self) -> str:  # type: ignore[override]
        return f"Risk is the chance of “{self.risk_of.event_label}”."

    def as_events(self, predictions: Predictions) -> dict[str, Predictions]:
        return {self._urgency.subject: self.as_event(predictions)} if self.outcome.urgent else {}

    def rival_record(self, rival: Predictions) -> str:
        right, repeats = (self.assign(rival.predicted, None) == rival.y).sum(), rival.repeat_count
        return f"named the right class for {right / repeats:,.0f} of {len(rival) / repeats:,.0f}"

    @property
    def change_unit(self) -> str:
        return self._urgency.change_unit

    def with_events(self, count: int | None) -> str:
        return f", {count or 0:,} in an urgent class" if self.outcome.urgent else ""

    def in_brief(self, sample: Dataset) -> str:
        return f"{self.subject}: {self.stratum_count} classes"

    def distribution(self, sample: Dataset) -> str:
        pairs = zip(self.outcome.levels, self.patient_counts(sample), strict=True)
        return listed((f"{count:,} had {quoted(name)}" for name, count in pairs), MOST_LEVELS)

    def coding_notes(self, coding: OutcomeCoding) -> list[str]:
        urgent = (
            listed(map(quoted, self.outcome.urgent), MOST_LEVELS) or "none, so a list has no order"
        )
        return [f"{self.subject} has {self.stratum_count} classes. Marked as urgent: {urgent}."]

    def reduction_note(self, how: Reduction) -> str:
        but = ", but an urgent class on any row counts as theirs" * bool(self.outcome.urgent)
        return f"A patient's last class is predicted{but}."

    def notes(self, evaluation: Evaluation) -> list[str]:
        return [
            "Each patient is given their likeliest class, so there is no threshold to set. All "
            "metrics but accuracy and the Brier score are means over the classes, each against "
            "the rest."
        ]

    def headline(self, evaluation: Evaluation, cut: None) -> str:
        held_out = evaluation.for_flags
        counts = np.array(self.confusion(held_out, cut).counts)
        sizes, right = counts.sum(axis=1), counts.diagonal()
        found = np.divide(right, sizes, out=np.ones(len(sizes)), where=sizes > 0)
        # Rounding must not turn a few mistakes into none.
        correct = min(round(100 * right.sum() / sizes.sum()), 99 + bool(found.min() == 1))
        sentence = (
            f"Of 100 {held_out.unit} like these, it names the right class for {correct}, against "
            f"{100 * sizes.max() / sizes.sum():.0f} by guessing."
        )
        if found[worst := int(found.argmin())] == 1:
            return sentence
        name = quoted(self.outcome.levels[worst])
        return f"{sentence} It does worst on {name}, finding {found[worst]:.0%}."

    def leaderboard_cells(self, evaluation: Evaluation, threshold: Threshold) -> dict[str, str]:
        metrics = evaluation.metrics(threshold)
        names = {"accuracy": "Accuracy", "sensitivity": "Mean sensitivity"}
        return {label: METRICS[name].format(metrics[name].value) for name, label in names.items()}

    def band_record(self, who: str, rows: float, total: float) -> str:
        if len(self.outcome.urgent) < 2:
            return self._urgency.band_record(who, rows, total)
        share = percent_of(total, rows)
        return f"Of {rows:,.0f} {who}, {total:,.0f} had an urgent class ({share})."

    def patient_answer(self, score: float) -> str:
        return self._urgency.patient_answer(score)
