"""What ordered levels and unordered classes share.

`y` indexes `outcome.levels`, and a prediction is the chance of each. Models are binary ones, fitted
once for each of the `splits`.
"""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Dataset, Outcome
from wardlight.core.intake.choices import ChoiceNeededError, CohortChoices
from wardlight.core.intake.levels import code_levels, rare_level_question
from wardlight.core.intake.outcome import OutcomeCoding
from wardlight.core.intake.rare import FEWEST_PATIENTS
from wardlight.core.intake.table import Table
from wardlight.core.outcomes.base import BlendLoss, OutcomeType
from wardlight.core.outcomes.binary import Binary
from wardlight.core.phrases import percent
from wardlight.core.validation.evaluation import Cut
from wardlight.core.validation.level_confusion import LevelConfusion
from wardlight.core.validation.predictions import Predictions

# Of a rival's values, the share that must be levels; the rest are such as "not assessed".
_MOSTLY = 0.9
_LEAST_KAPPA = 0.05


class Categorical(OutcomeType):
    learns_as = "binary"
    relief: ClassVar[Literal["ReliefF", "RReliefF"]] = "ReliefF"
    tolerated_changes = Binary.tolerated_changes
    level_noun: ClassVar[str]  # heads the column of what each patient is given

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome)
        self.stratum_count = len(outcome.levels)
        self._event = Binary(Outcome(outcome.column, "binary"))

    def code(self, coding: OutcomeCoding, table: Table) -> Floats:
        return code_levels(table.values[self.outcome.column], coding.values)

    def reduced_column(self, column: pd.Series, y: Floats, reduced: Floats, patients: Ints) -> Any:
        return self._event.reduced_column(column, y, reduced, patients)

    def check_cohort(self, sample: Dataset, coding: OutcomeCoding, choices: CohortChoices) -> None:
        """A report names every level, so none may point to a few patients."""
        if question := self.rare_level(sample, coding, choices, FEWEST_PATIENTS):
            raise question

    def rare_level(
        self, sample: Dataset, coding: OutcomeCoding, choices: CohortChoices, folds: int
    ) -> ChoiceNeededError | None:
        counts = self.patient_counts(sample)
        if (fewest := min(counts)) >= folds or len(counts) == 2:
            return None
        level = counts.index(fewest)
        why = "to learn from" if fewest < FEWEST_PATIENTS else f"for {folds} folds"
        return rare_level_question(choices, coding.values, level, fewest, self.partners(level), why)

    def partners(self, level: int) -> list[int]:
        """The levels that it could be merged with."""
        return [other for other in range(self.stratum_count) if other != level]

    def patient_counts(self, sample: Dataset) -> list[int]:
        return [len(pd.unique(sample.patients[rows])) for rows in self.by_stratum(sample.y)]

    @staticmethod
    def strata(y: Floats) -> Floats:
        return y

    def certain(self, y: Floats) -> Floats:
        return np.eye(self.stratum_count)[y.astype(np.int64)]

    def blend_loss(self, scores: Floats, y: Floats) -> BlendLoss:
        """Of one split."""
        return self._event.blend_loss(scores, y)

    def combine(self, calibrated: list[Floats]) -> Floats:
        """The risk of one split."""
        return self._event.combine(calibrated)

    def against(self, predictions: Predictions, marked: Bools, name: str = "") -> Predictions:
        """As those of a binary outcome, whose event is having one of the `marked` levels."""
        risks = predictions.predicted[:, marked].sum(axis=1).clip(0, 1)
        # What was standardised is the triage score, which does not rank every split.
        return replace(
            predictions,
            standardised=None if predictions.standardised is None else risks,
            outcome=Outcome(self.outcome.column, "binary", name, f"Not {name}"),
            y=marked[predictions.y.astype(np.int64)].astype(np.float64),
            predicted=risks,
        )

    def by_split(self, predictions: Predictions) -> dict[str, Predictions]:
        return {name: self.against(predictions, each, name) for name, each in self.splits.items()}

    @abstractmethod
    def assign(self, predicted: Floats, cut: Cut) -> Ints:
        """The level that each row is given."""

    def confusion(self, predictions: Predictions, cut: Cut) -> LevelConfusion:
        return LevelConfusion.of(predictions, self.assign(predictions.predicted, cut))

    def flags(self, predictions: Predictions, cut: Cut) -> dict[str, tuple[Predictions, Bools]]:
        given, events = self.assign(predictions.predicted, cut), self.by_split(predictions)
        return {name: (events[name], marked[given]) for name, marked in self.splits.items()}

    def confusion_text(self, confusion: LevelConfusion, cut: Cut) -> str:
        return confusion.table().round(1).to_string()

    def answer_text(self, predicted: Floats, cut: Cut) -> tuple[str, str]:
        levels, given = self.outcome.levels, self.assign(predicted[None], cut)[0]
        chances = (f"{name}: {percent(p)}" for name, p in zip(levels, predicted, strict=True))
        return levels[given], " · ".join(chances)

    def stated_in(self, values: pd.Series, coding: OutcomeCoding, y: Floats) -> Floats | None:
        """Sharing a few codes with the outcome is not enough: it must use most, and agree."""
        stated = code_levels(values, coding.values)
        known = ~np.isnan(stated)
        if known.sum() < _MOSTLY * values.count() or not known.any():
            return None
        own, true = self.certain(stated[known]), self.certain(y[known])
        by_chance = own.mean(axis=0) @ true.mean(axis=0)
        agrees = (own * true).sum(axis=1).mean() - by_chance > _LEAST_KAPPA * (1 - by_chance)
        return stated if agrees and 2 * own.any(axis=0).sum() > self.stratum_count else None

    def written(self, y: Floats) -> Any:
        return np.array(self.outcome.levels, dtype=object)[y.astype(np.int64)]

    def answer_columns(self, predicted: Floats, cut: Cut) -> dict[str, Any]:
        chances = zip(self.outcome.levels, predicted.T, strict=True)
        return {
            self.level_noun: self.written(self.assign(predicted, cut).astype(np.float64)),
            **{f"chance_{level}": chance for level, chance in chances},
            **super().answer_columns(predicted, cut),
        }
