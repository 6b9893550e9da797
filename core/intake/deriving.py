"""The pipeline's stage that works formulas out: first on each row, then for each entry."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from wardlight.core.arrays import Floats
from wardlight.core.dataset import Feature
from wardlight.core.intake.choices import DerivedColumn
from wardlight.core.intake.features import DATE_UNIT, encode
from wardlight.core.intake.formulas import several_rows
from wardlight.core.intake.formulas.columns import with_columns, with_values
from wardlight.core.intake.formulas.evaluating import needed_for, sources_of, value_of
from wardlight.core.intake.formulas.operations import Value
from wardlight.core.intake.formulas.parsing import parse
from wardlight.core.intake.formulas.scoring import ScoreFormula
from wardlight.core.intake.moment import ticked_once
from wardlight.core.intake.patients import has_repeats
from wardlight.core.intake.pipeline import Entries, Rows
from wardlight.core.intake.values import is_number, number_in


def derive_rows(
    rows: Rows, derived: Sequence[DerivedColumn], outcome: str, inputs: Sequence[Feature] = ()
) -> Rows:
    """For filters and the outcome, before any row is left out. A later file has `inputs`."""
    if not derived:
        return rows
    sources, stays = _sources(rows, derived, inputs), rows.timeline.stays
    for column in rows.table.columns:
        if column.blank == "no" and (value := sources.get(column.name)):
            ticks = rows.table.cells[column.name].str.strip().ne("").to_numpy()
            if ticks.any() and ticked_once(rows.timeline, ticks):
                ticked = np.where(
                    rows.timeline.shared_with(ticks), value.numbers[ticks][0], value.numbers
                )
                sources[column.name] = replace(value, numbers=ticked)
    computed = several_rows.on_rows(derived, sources, stays)
    return replace(
        rows,
        screened=with_columns(rows.screened, derived, computed),
        values=with_values(rows.values, computed),
        undated=several_rows.undated(derived, outcome, sources, stays),
    )


def derive_entries(
    whole: Rows,
    rows: Rows,
    entries: Entries,
    derived: Sequence[DerivedColumn],
    outcomes: Collection[str],
    inputs: Sequence[Feature] = (),
) -> Entries:
    """For predictors and rivals, from no value that comes after the prediction.

    The entries were made of `rows`, which are what is left of the `whole`.
    """
    names, timeline = [each.name for each in derived if each.name not in outcomes], whole.timeline
    if not names or (entries.reduction == "rows" and not has_repeats(timeline.stays)):
        return entries
    derived = needed_for(derived, names)
    if entries.reduction == "rows":
        sources = _sources(whole, derived, inputs)
        found = several_rows.up_to_each_row(derived, sources, timeline.stays, timeline.order)
        computed = {name: found[name].take(rows.places) for name in names}
    else:
        sources, stays = _sources(rows, derived, inputs), entries.entry_of_row
        found = several_rows.for_each_stay(
            derived, sources, stays, entries.counted_rows, entries.reduce
        )
        computed = {name: found[name] for name in names}
    return replace(entries, values=with_values(entries.values, computed))


def source_value(
    values: pd.DataFrame, name: str, inputs: Sequence[Feature], sides: Floats | None = None
) -> Value:
    """A column that is absent is blank, and so is a category that the cohort did not have."""
    known = next((each for each in inputs if each.name == name), None)
    if name not in values:
        is_date = known and known.unit == DATE_UNIT
        is_text = known and None in map(number_in, known.levels)
        return Value(
            "date" if is_date else "text" if is_text else "number", np.full(len(values), np.nan)
        )
    column = values[name]
    if known and known.is_categorical:
        column = column.mask(np.isnan(encode(values, [known])[0][:, 0]))
    return value_of(column, sides)


def _sources(
    rows: Rows, derived: Sequence[DerivedColumn], inputs: Sequence[Feature]
) -> dict[str, Value]:
    # A score knows the words that a chart uses, even those that nobody in the cohort had.
    others = (parse(each.formula) for each in derived if not ScoreFormula.of(each.formula))
    elsewhere = {name for formula in others for name in formula.columns}
    found = {}
    for name in sources_of(derived, (each.name for each in derived)):
        sides = several_rows.sides_of(rows.screened, name) if name in rows.values else None
        is_worded = name in rows.values and not is_number(rows.values[name])
        known = () if is_worded and name not in elsewhere else inputs
        found[name] = source_value(
            rows.values, name, known, sides if sides is None else sides[rows.places]
        )
    return found
