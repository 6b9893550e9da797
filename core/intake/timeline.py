"""The stays in a file, and which of their rows are known when the prediction is made."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Ints
from wardlight.core.discreet import Discreet
from wardlight.core.intake.choices import CohortChoices
from wardlight.core.intake.patients import first_rows
from wardlight.core.intake.stays import before_admission, number_stays
from wardlight.core.intake.table import Table
from wardlight.core.intake.times import Times, read_times


@dataclass(frozen=True, eq=False)
class Timeline(Discreet):
    stays: Ints  # for each row; numbered from 0 in order of appearance
    times: Times | None  # None for the order of the file
    kept: Bools  # the other rows tell the outcome, and nothing else
    history: Bools | None = None  # rows from long before their stay's admission

    @classmethod
    def of(cls, table: Table, patients: Ints, choices: CohortChoices) -> "Timeline":
        times = read_times(table, choices)
        stays = number_stays(table, patients, choices, times)
        history = before_admission(table, choices, times) if times else None
        return cls(stays, times, np.ones(len(stays), dtype=bool), history)

    def take(self, rows: Bools) -> "Timeline":
        times = self.times and self.times.take(rows)
        history = None if self.history is None else self.history[rows]
        return Timeline(pd.factorize(self.stays[rows])[0], times, self.kept[rows], history)

    def count(self, rows: Bools | Ints) -> Ints:
        """How many of these rows each stay has."""
        return np.bincount(self.stays[rows], minlength=self.stays.max(initial=-1) + 1)

    def shared_with(self, rows: Bools | Ints) -> Bools:
        """Mark every row of the stays that have one of these."""
        return self.count(rows)[self.stays] > 0

    @cached_property
    def order(self) -> Ints:
        """Every row, earliest first."""
        return self.times.order(self.stays) if self.times else np.arange(len(self.stays))

    def is_limited(self, choices: CohortChoices) -> bool:
        """Whether the prediction is made at a set moment, and not once all the rows are in."""
        is_timed = bool(self.times and self.times.in_hours and choices.window is not None)
        return is_timed or choices.reduction == "first-row"

    def known(self, choices: CohortChoices) -> Ints:
        """The rows that predictors come from, earliest first. Nothing later is among them."""
        order, times, known = self.order, self.times, self.kept
        if self.history is not None:
            known = known & ~(self.history & self.shared_with(known & ~self.history))
        if choices.reduction == "first-row":
            baseline = np.zeros(len(known), dtype=bool)
            if times:  # an undated row above the first holds facts such as age
                baseline = times.baseline(self.stays) & self.shared_with(~np.isnan(times.start))
            first = order[(known & ~baseline)[order]]
            known = known & baseline
            known[first[first_rows(self.stays[first])]] = True
        elif times and times.in_hours and choices.window is not None:
            known = known & times.within(choices.window, self.stays, known)
        return order[known[order]]

    def since(self, marks: Bools) -> Bools:
        """Mark these rows, and all that follow one of them in its stay."""
        order, later = self.order, np.empty(len(marks), dtype=bool)
        later[order] = pd.Series(marks[order]).groupby(self.stays[order]).cummax()
        return later

    def before_event(self, events: Bools, choices: CohortChoices) -> tuple["Timeline", Bools]:
        """Without the rows since the event, and the rows of the stays that have it too soon."""
        after = self.since(events)
        timeline = self
        if not self.is_limited(choices):
            at_risk = self.kept & ~after
            timeline = replace(self, kept=np.where(self.shared_with(at_risk), at_risk, self.kept))
        known = timeline.known(choices)
        return timeline, self.shared_with(known[after[known]])
