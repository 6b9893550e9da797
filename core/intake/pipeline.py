"""The one way from a table to the numbers that a model sees, for the cohort and every later file.

    read → recode → convert → screen → group → derive → reduce → encode
           └──────── prepare_rows ─────────┘   deriving  Rows     Entries

A cohort settles its open choices between the stages, and a later file brings the cohort's.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Feature, Outcome
from wardlight.core.discreet import Discreet
from wardlight.core.follow_up import FollowUp
from wardlight.core.intake.choices import CohortChoices, Reduction
from wardlight.core.intake.features import encode
from wardlight.core.intake.fixes import NO_FIXES, InputFixes, convert, recode
from wardlight.core.intake.patients import Grouping, GroupingRules, first_rows, group_rows
from wardlight.core.intake.reduction import reduce_rows
from wardlight.core.intake.screening import screened
from wardlight.core.intake.table import Table
from wardlight.core.intake.timeline import Timeline
from wardlight.core.work import checkpoint


@dataclass(frozen=True, eq=False)
class Entries(Discreet):
    """What a model answers for: one entry to a stay, or to a row if rows are not reduced."""

    values: pd.DataFrame
    y: Floats | None
    patients: Ints  # those of one patient share a number
    reduction: Reduction
    entry_of_row: Ints
    counted_rows: Ints  # those that the values come from, earliest first
    follow_up: FollowUp | None = None

    def reduce(self, values: pd.DataFrame) -> pd.DataFrame:
        """Other columns of the same rows, reduced in the same way."""
        if self.reduction == "rows":
            return values
        return reduce_rows(values, self.entry_of_row, self.counted_rows, self.reduction)

    def any_row(self, marks: Bools) -> Bools:
        """For each entry, whether a row that counts is marked."""
        if self.reduction == "rows":
            return marks
        rows = self.counted_rows
        marked = pd.DataFrame(marks[rows]).groupby(self.entry_of_row[rows]).any()
        return marked.reindex(self.values.index, fill_value=False).to_numpy()

    def encode(
        self, features: Sequence[Feature], too_rare: Collection[str] = ()
    ) -> tuple[Floats, Bools]:
        return encode(self.values, features, too_rare)


@dataclass(frozen=True, eq=False)
class Rows:
    table: Table  # recoded, but in the file's own units
    grouping: Grouping  # of the table's rows
    values: pd.DataFrame  # as the model may use them
    patients: Ints
    places: Ints  # in the table
    converted: Table  # in the cohort's units
    screened: Table  # and then without its impossible values
    timeline: Timeline
    # Of the table's rows: where a derived outcome would not say that the event has happened yet.
    undated: Bools | None = None

    def timed(self, choices: CohortChoices) -> "Rows":
        """With the stays and times that the choices name."""
        return replace(self, timeline=Timeline.of(self.table, self.patients, choices))

    def take(self, keep: Bools) -> "Rows":
        if keep.all():
            return self
        values, patients = self.values[keep].reset_index(drop=True), self.patients[keep]
        places, timeline = self.places[keep], self.timeline.take(keep)
        patients = pd.factorize(patients)[0]
        return replace(self, values=values, patients=patients, places=places, timeline=timeline)

    def first_places(self, entries: Entries) -> Ints:
        """Where each entry starts in the table."""
        kept = np.flatnonzero(self.timeline.kept)
        first = kept[first_rows(entries.entry_of_row[kept])]
        return self.places[first[np.argsort(entries.entry_of_row[first], kind="stable")]]

    def reduce(self, choices: CohortChoices, outcome: Outcome, y: Floats | None) -> Entries:
        checkpoint()
        patients, how = self.patients, choices.reduction or "rows"
        if how == "rows":
            every_row = np.arange(len(patients))
            return Entries(self.values, y, patients, how, every_row, every_row)
        stays, known = self.timeline.stays, self.timeline.known(choices)
        how = "first" if how == "first-row" else how
        if y is not None:
            order = self.timeline.order  # outcomes come late, so have no window
            y = outcome.type.reduce(y[order], stays[order], how)
        values = reduce_rows(self.values, stays, known, how)
        return Entries(values, y, patients[first_rows(stays)], how, stays, known)


def prepare_rows(
    table: Table, rules: GroupingRules, inputs: Sequence[Feature] = (), fixes: InputFixes = NO_FIXES
) -> Rows:
    checkpoint()
    table = recode(table, inputs, fixes)
    converted = convert(table, inputs, fixes)
    clean = screened(converted)
    grouping = group_rows(clean, rules)
    values = clean.values
    # Only now, since an age that the model must not use still tells two people apart.
    if left_out := [name for name in fixes.left_out if name in values]:
        values = values.drop(columns=left_out)
    timeline = Timeline(grouping.patients, None, np.ones(len(values), dtype=bool))
    places = np.arange(len(values))
    return Rows(table, grouping, values, grouping.patients, places, converted, clean, timeline)
