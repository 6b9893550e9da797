"""Bringing a later file's columns into the cohort's codes and units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from wardlight.core.dataset import Feature
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.intake.conversion import AS_IT_IS, Conversion
from wardlight.core.intake.features import DATE_UNIT
from wardlight.core.intake.table import Column, OddCell, Table
from wardlight.core.intake.values import equals_any, is_number, value_key
from wardlight.core.phrases import listed


@dataclass(frozen=True)
class InputFixes(Discreet):
    """Each is by the name of one of the model's inputs."""

    converted: Mapping[str, Conversion] = field(default_factory=dict)
    # The file's category → the cohort's.
    recoded: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    left_out: frozenset[str] = frozenset()


NO_FIXES = InputFixes()


def recode(table: Table, inputs: Sequence[Feature], fixes: InputFixes) -> Table:
    changed = {
        each.name: _recoded(table, each, fixes.recoded[each.name])
        for each in inputs
        if each.name in fixes.recoded and each.name in table.values
    }
    return _with_values(table, changed)


def has_unit(feature: Feature) -> bool:
    return not (feature.is_categorical or feature.unit == DATE_UNIT)


def conversion_of(column: Column, fixes: InputFixes) -> Conversion:
    """The user's conversion takes the place of the one that the file's own words call for."""
    stated = column.stated_change.conversion if column.stated_change else AS_IT_IS
    how = fixes.converted.get(column.name, stated)
    if how != stated == AS_IT_IS and column.count_of("converted"):
        raise WardlightError(
            f"The cells of {column.name} state their unit and are converted already, so {how} "
            "would convert them twice."
        )
    return how


def convert(table: Table, inputs: Sequence[Feature], fixes: InputFixes) -> Table:
    for each in inputs:
        if each.name in fixes.converted and not has_unit(each):
            held = "categories" if each.is_categorical else "dates"
            raise WardlightError(f"{each.name} holds {held}, so it has no unit to convert.")
    changed, columns = {}, list(table.columns)
    for place, column in enumerate(columns):
        if column.kind == "number" and (how := conversion_of(column, fixes)) != AS_IT_IS:
            changed[column.name] = pd.Series(how.apply(table.values[column.name].to_numpy()))
            limits = tuple(_converted_cell(cell, how) for cell in column.odd_cells)
            columns[place] = replace(column, odd_cells=limits)
    return replace(_with_values(table, changed), columns=tuple(columns)) if changed else table


def _converted_cell(cell: OddCell, how: Conversion) -> OddCell:
    """Rules read a result such as <5 from here, so its limit must be converted too."""
    if cell.value is None:
        return cell
    return replace(cell, value=float(how.apply(np.array(cell.value))))


def _with_values(table: Table, changed: Mapping[str, pd.Series]) -> Table:
    if not changed:
        return table
    values = table.values.copy(deep=False)
    for name, column in changed.items():
        values[name] = column
    return replace(table, values=values)


def _recoded(table: Table, feature: Feature, changes: Mapping[str, str]) -> pd.Series:
    """The column's values, with each of the file's categories changed to one of the cohort's."""
    before, cells = table.values[feature.name], table.cells[feature.name]
    levels = {value_key(level): level for level in feature.levels}
    after = before if is_number(before) else before.astype("str")
    for old, new in changes.items():
        if value_key(new) not in levels:
            had = listed(feature.levels) or "numbers"
            raise WardlightError(f"{feature.name} was never {new!r} in the cohort. It had {had}.")
        # By its cell too: a word among numbered codes has no value, and a 1 may have become yes.
        rows = equals_any(before, [old]) | equals_any(cells, [old])
        level = levels[value_key(new)]
        after = after.mask(rows, float(level) if is_number(before) else level)
    return after if is_number(before) else after.astype("category")
