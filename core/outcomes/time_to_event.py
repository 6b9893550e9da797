"""An event by a horizon, under unequal follow-up. It is a binary outcome whose rows have weights.

`y` is 1 for an event by the horizon. A patient censored before it has a `y` of 0 and no weight,
and the weights of the rest make up for them. `Dataset.follow_up` holds the times.
"""

from collections.abc import Callable
from dataclasses import replace
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Dataset
from wardlight.core.follow_up import COMPETING, EVENT, Horizon
from wardlight.core.intake.choices import CohortChoices, Reduction
from wardlight.core.intake.follow_up import endings, learn_follow_up
from wardlight.core.intake.follow_up_times import times_between
from wardlight.core.intake.outcome import OutcomeCoding, label_of
from wardlight.core.intake.table import Table
from wardlight.core.outcomes.base import Metrics
from wardlight.core.outcomes.binary import Binary
from wardlight.core.phrases import percent_of
from wardlight.core.recipe import Recipe
from wardlight.core.validation.evaluation import Evaluation
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.sample_size import Published, SampleSize
from wardlight.core.validation.verdict_item import VerdictItem

# Where the chance of being followed to the horizon is below this, a few patients stand for many.
THINLY_FOLLOWED = 0.2


class TimeToEvent(Binary):
    learns_as = "binary"
    baseline_name = "Cox regression"

    @property
    def horizon(self) -> Horizon:
        assert self.outcome.horizon is not None
        return self.outcome.horizon

    @classmethod
    def learn_coding(cls, table: Table, kept: Bools, choices: CohortChoices) -> OutcomeCoding:
        return learn_follow_up(table, kept, choices)

    def code(self, coding: OutcomeCoding, table: Table) -> Floats:
        """The event at any time. The horizon is applied once a patient's rows are put together."""
        time, ending = times_between(table.values, self.horizon.columns), endings(coding, table)
        return np.where(np.isnan(time + ending), np.nan, ending == EVENT)

    def reduced_column(self, column: pd.Series, y: Floats, reduced: Floats, patients: Ints) -> Any:
        ever = np.asarray(pd.Series(y).groupby(patients).max(), float)
        return super().reduced_column(column, y, ever, patients)

    def halves(self, y: Floats) -> dict[str, Bools]:
        return {self.subject: y == 1, "Not by then, or censored": y == 0}

    def error_metrics(self, predictions: Predictions) -> Metrics:
        from wardlight.core.validation.c_index import c_index  # Numba is slow to load

        return super().error_metrics(predictions) | {"c_index": c_index(predictions)}

    def notes(self, evaluation: Evaluation) -> list[str]:
        follow_up, span = evaluation.held_out.follow_up, self.horizon.span()
        assert follow_up is not None
        if not follow_up.lost.any():
            return []
        notes = [
            f"{follow_up.lost.mean():.0%} were censored before {span}. Those followed for longer "
            "are weighted to stand for them, so counts of events and of false alarms are estimates."
        ]
        if follow_up.followed(follow_up.horizon) < THINLY_FOLLOWED:
            notes.append(
                f"Few were followed to {span}, so each stands for {follow_up.weights.max():.0f} "
                "patients. A shorter horizon would give steadier figures."
            )
        return notes

    def sample_size(self, sample: Dataset, parameters: int, published: Published) -> SampleSize:
        assert sample.follow_up is not None
        size, weights = super().sample_size(sample, parameters, published), sample.follow_up.weights
        worth = float(weights.mean() ** 2 / np.square(weights).mean())  # Kish's design effect
        if worth > 0.995:
            return size
        remark = (
            "These are the criteria for the risk at the horizon, raised because censoring leaves "
            f"the patients worth {worth:.0%} of their number."
        )
        criteria = {aim: ceil(count / worth) for aim, count in size.criteria.items()}
        return replace(size, criteria=criteria, remarks=(*size.remarks, remark))

    def assumption_checks(self, recipe: Recipe) -> tuple[Callable[[Dataset], VerdictItem], ...]:
        # It loads scikit-learn, which a saved model has no need of.
        from wardlight.core.validation.hazards import proportional_hazards_item

        return (proportional_hazards_item,) if recipe.model == "cox" else ()

    def can_have(self, *parts: Any) -> bool:
        return self.outcome.horizon is not None and super().can_have(*parts)

    @property
    def subject(self) -> str:
        return f"{super().subject} by {self.horizon.span()}"

    def distribution(self, sample: Dataset) -> str:
        follow_up = sample.follow_up
        assert follow_up is not None
        competed = (follow_up.ending == COMPETING) & (follow_up.time <= follow_up.horizon)
        competing = f", {competed.sum():,} had a competing event" if self.horizon.competing else ""
        return (
            f"{self.event_count(sample):,} had the event “{self.subject}”{competing} and "
            f"{follow_up.lost.sum():,} were censored before then, which makes the risk "
            f"{follow_up.incidence(follow_up.horizon):.1%}"
        )

    def coding_notes(self, coding: OutcomeCoding) -> list[str]:
        columns = " to ".join(self.horizon.columns)
        note = f"The event is {self._as_coded(coding)}, with follow-up in {columns}."
        if self.horizon.competing:
            note += f" {self.horizon.competing} is a competing event."
        censored = tuple(value for value in coding.others if value not in coding.competing)
        if censored or not coding.others:
            who = label_of(self.outcome.column, censored) if censored else "Any other value"
            note += f" {who} counts as censored."
        return [note]

    def reduction_note(self, how: Reduction) -> str:
        return "A patient's follow-up ends at their first event."

    def band_record(self, who: str, rows: float, total: float) -> str:
        return f"Of those {who}, an estimated {percent_of(total, rows)} had “{self.subject}”."
