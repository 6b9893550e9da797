"""The one way from a table to the numbers that a model sees, for the cohort and every later file.

    read → recode → convert → group → reduce → encode
           └──── prepare_rows ────┘   Rows     Entries

A cohort settles its open choices between the stages, and a later file brings the cohort's. A step
that adds to the file's own columns belongs at the start of `prepare_rows`, and one that computes a
column from the inputs at its end, where they are in the cohort's units.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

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
from wardlight.core.intake.reduction import reduce_rows, rows_in_order
from wardlight.core.intake.table import Table
from wardlight.core.work import checkpoint


@dataclass(frozen=True, eq=False)
class Entries(Discreet):
    """What a model answers for: one entry to a patient, or to a row if rows are not reduced."""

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
        return pd.DataFrame(marks[rows]).groupby(self.entry_of_row[rows]).any().to_numpy()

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

    def take(self, keep: Bools) -> "Rows":
        if keep.all():
            return self
        values, patients = self.values[keep].reset_index(drop=True), self.patients[keep]
        return Rows(self.table, self.grouping, values, pd.factorize(patients)[0], self.places[keep])

    def first_places(self, entries: Entries) -> Ints:
        """Where each entry starts in the table."""
        return self.places[first_rows(entries.entry_of_row)]

    def reduce(self, choices: CohortChoices, outcome: Outcome, y: Floats | None) -> Entries:
        checkpoint()
        patients, how = self.patients, choices.reduction or "rows"
        if how == "rows":
            every_row = np.arange(len(patients))
            return Entries(self.values, y, patients, how, every_row, every_row)
        times = None
        if choices.time:
            times = self.table.values[choices.time].take(self.places).reset_index(drop=True)
        counted = rows_in_order(times, patients, choices.window)
        values = reduce_rows(self.values, patients, counted, how)
        if y is not None:
            order = rows_in_order(times, patients, None)  # outcomes come late, so have no window
            y = outcome.type.reduce(y[order], patients[order], how)
        return Entries(values, y, np.arange(len(values)), how, patients, counted)


def prepare_rows(
    table: Table, rules: GroupingRules, inputs: Sequence[Feature] = (), fixes: InputFixes = NO_FIXES
) -> Rows:
    checkpoint()
    table = recode(table, inputs, fixes)
    converted = convert(table, inputs, fixes)
    grouping = group_rows(converted, rules)
    values = converted.values
    # Only now, since an age that the model must not use still tells two people apart.
    if left_out := [name for name in fixes.left_out if name in values]:
        values = values.drop(columns=left_out)
    return Rows(table, grouping, values, grouping.patients, np.arange(len(values)))
