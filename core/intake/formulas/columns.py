"""Derived columns beside a file's own: checking their formulas, and adding them to its table."""

import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from wardlight.core.arrays import Ints
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import CohortChoices, DerivedColumn, find_column, renamed
from wardlight.core.intake.formulas.evaluating import blaming
from wardlight.core.intake.formulas.parsing import parse, with_names
from wardlight.core.intake.formulas.scoring import ScoreFormula
from wardlight.core.intake.formulas.several_rows import on_rows, sources_in
from wardlight.core.intake.names import fold_name, tidy
from wardlight.core.intake.table import Column, Kind, Table
from wardlight.core.intake.values import is_date, is_number

MOST_DERIVED = 100
_LONGEST_NAME = 100


@dataclass(frozen=True)
class Computed(Column):
    """A table's column that its file does not hold."""

    formula: str = ""


def resolved(table: Table, derived: Sequence[DerivedColumn]) -> tuple[DerivedColumn, ...]:
    """With each column of each formula under its own name, and in brackets if it needs them."""
    if len(derived) > MOST_DERIVED:
        raise WardlightError(f"At most {MOST_DERIVED} columns can be added.")
    table, found = without_derived(table), []
    for each in derived:
        name, known = tidy(each.name), [column.name for column in table.columns]
        if not (0 < len(name) <= _LONGEST_NAME and name.isprintable() and "=" not in name):
            raise WardlightError(
                f"A new column needs a name of up to {_LONGEST_NAME} characters, with no = in it."
            )
        if fold_name(name) in map(fold_name, known):
            raise WardlightError(f"There is already a column named {name}. Choose another name.")
        with blaming(name):
            formula = with_names(each.formula.strip(), partial(find_column, table), known)
            if not parse(formula).columns:
                raise WardlightError(
                    "It needs at least one column, in square brackets and not in quotes."
                )
        found.append(replace(each, name=name, formula=formula))
        table = _naming(table, found[-1:])
    return tuple(found)


def with_own_names(table: Table, choices: CohortChoices) -> CohortChoices:
    """The same choices, with each column under its own name, be it the file's or a derived one."""
    derived = resolved(table, choices.derived)
    choices = renamed(
        replace(choices, derived=derived), partial(find_column, _naming(table, derived))
    )
    if misused := [each.name for each in derived if each.name in choices.row_columns]:
        raise WardlightError(
            f"{misused[0]} is derived, so it cannot say who a patient is or when a row was taken."
        )
    return choices


def _naming(table: Table, derived: Sequence[DerivedColumn]) -> Table:
    """Enough to find these by name, with nothing worked out."""
    added = (Column(each.name, "number", 0, header=_heading(each)) for each in derived)
    return replace(table, columns=(*table.columns, *added))


def _heading(column: DerivedColumn) -> str:
    """A score answers to its short name too, since its full one lists its assumptions."""
    about = ScoreFormula.of(column.formula)
    return about.score.key if about else column.name


def with_derived(
    table: Table, derived: Sequence[DerivedColumn], patients: Ints | None = None
) -> Table:
    """The table with these resolved columns after its own."""
    table = without_derived(table)
    if not derived:
        return table
    return with_columns(table, derived, on_rows(derived, sources_in(table, derived), patients))


def with_those_that_work(table: Table, derived: Sequence[DerivedColumn]) -> Table:
    """For choosing among columns, which must go on while a formula is at fault."""
    if not derived:
        return table
    with suppress(WardlightError):
        return with_derived(table, resolved(table, derived))
    return with_those_that_work(table, derived[: min(len(derived) - 1, MOST_DERIVED)])


def with_columns(
    table: Table, derived: Sequence[DerivedColumn], computed: Mapping[str, pd.Series]
) -> Table:
    keys = {column.name: column.key for column in table.columns}
    columns = [column for column in table.columns if column.name not in computed]
    for place, each in enumerate(derived, table.layout.width):
        name, series = each.name, computed[each.name]
        # Results are filed under keys, so another formula by the same name is another column.
        shape = [
            (term.kind, keys.get(term.name, term.name), len(term.parts))
            for term in parse(each.formula).walk()
        ]
        keys[name] = f"{name}={zlib.crc32(repr(shape).encode())}"
        kind: Kind = "number" if is_number(series) else "date" if is_date(series) else "category"
        blanks = int(np.count_nonzero(pd.isna(series.array)))
        columns.append(
            Computed(
                name,
                kind,
                blanks,
                header=_heading(each),
                key=keys[name],
                place=place,
                formula=each.formula,
            )
        )
    unwritten = pd.Categorical.from_codes(np.zeros(len(table.cells), np.int8), pd.Index([""]))
    cells = with_values(table.cells, dict.fromkeys(computed, pd.Series(unwritten)))
    values = with_values(table.values, computed)
    return replace(table, columns=tuple(columns), values=values, cells=cells)


def with_values(values: pd.DataFrame, computed: Mapping[str, pd.Series]) -> pd.DataFrame:
    values = values.copy(deep=False)
    for name, column in computed.items():
        values[name] = column.set_axis(values.index)
    return values


def without_derived(table: Table) -> Table:
    if not (names := [column.name for column in table.columns if isinstance(column, Computed)]):
        return table
    return replace(
        table,
        columns=tuple(column for column in table.columns if column.name not in names),
        values=table.values.drop(columns=names),
        cells=table.cells.drop(columns=names),
    )
