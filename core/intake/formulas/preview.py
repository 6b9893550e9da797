"""What a formula would give, before its column is added."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wardlight.core.arrays import Ints
from wardlight.core.discreet import Discreet
from wardlight.core.intake.choices import DerivedColumn
from wardlight.core.intake.formulas.columns import resolved, with_derived
from wardlight.core.intake.formulas.lineage import check_named_values
from wardlight.core.intake.formulas.parsing import parse
from wardlight.core.intake.table import Table
from wardlight.core.intake.values import is_date, is_number, values_of
from wardlight.core.phrases import counted, listed

_ROWS_SHOWN = 6


@dataclass(frozen=True, eq=False)
class Preview(Discreet):
    sentence: str
    rows: pd.DataFrame  # the inputs and the new column, by the row's number


def preview(
    table: Table, derived: Sequence[DerivedColumn], name: str, patients: Ints | None
) -> Preview:
    """Of the column of this name. It is refused for whatever would refuse the cohort."""
    place = [each.name for each in derived].index(name)
    derived = resolved(table, derived)
    table, new = with_derived(table, derived, patients), derived[place]
    everyone = np.arange(len(table.values)) if patients is None else patients
    check_named_values(table, derived, everyone)
    column = table.values[new.name]
    # With a blank, if there is one, so that its cause can be seen.
    blank = np.flatnonzero(column.isna())[:1]
    shown = np.union1d(np.flatnonzero(column.notna())[: _ROWS_SHOWN - len(blank)], blank)
    rows = table.values[[*parse(new.formula).columns, new.name]].take(shown)
    return Preview(_in_words(column), rows.set_axis(pd.Index(shown + 1, name="Row")))


def _in_words(column: pd.Series) -> str:
    known = column.dropna()
    if known.empty:
        return "It is blank on every row."
    filled = f"It has a value on {len(known):,} of {counted(len(column), 'row')}"
    if is_date(known):
        return f"{filled}, from {known.min():%Y-%m-%d} to {known.max():%Y-%m-%d}."
    if not is_number(known):
        return f"{filled}: {listed(f'{text} on {n:,}' for text, n in values_of(known).items())}."
    if known.isin([0, 1]).all():
        return f"{filled}: 1 (yes) on {int(known.sum()):,}, and 0 (no) on the rest."
    low, median, high = (f"{float(f'{x:.4g}'):,.10g}" for x in known.quantile([0, 0.5, 1]))
    return f"{filled}, from {low} to {high}, with a median of {median}."
