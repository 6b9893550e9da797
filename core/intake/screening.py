"""Values that cannot be results become missing, in the cohort and in every later file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats
from wardlight.core.clinical.measure import Measure
from wardlight.core.intake.conversion import AS_IT_IS, known_changes
from wardlight.core.intake.reading.account import findings
from wardlight.core.intake.table import FATES, Column, Note, OddCell, Reason, Table
from wardlight.core.phrases import counted, listed
from wardlight.core.work import checkpoint

_HIGH_CODES = (777, 888, 999.9, 7777, 8888, *range(991, 1000), *range(9991, 10000), 99999)


def screened(table: Table) -> Table:
    """The table, which is in the cohort's units, with them listed among its odd cells."""
    changed, columns, notes = {}, list(table.columns), list(table.notes)
    for place, column in enumerate(table.columns):
        if column.kind != "number" or not column.measure or column.name not in table.values:
            continue
        checkpoint()
        before = table.values[column.name].to_numpy()
        if not (suspect := column.measure.excludes(before)).any():
            continue
        after = column.measure.with_strays_converted(before)
        impossible = column.measure.excludes(after)
        changed[column.name] = np.where(impossible, np.nan, after)
        cells = table.cells[column.name]
        odd = [
            *_odd_cells(cells, impossible, "impossible"),
            *_odd_cells(cells, suspect & ~impossible, "converted", after),
        ]
        texts = {cell.text for cell in odd}
        columns[place] = replace(
            column,
            missing=column.missing + int(impossible.sum()),
            odd_cells=(*(cell for cell in column.odd_cells if cell.text not in texts), *odd),
        )
        notes += [Note(column.name, text) for text in findings(odd)]
    if not changed:
        return table
    values = table.values.copy(deep=False)
    for name, numbers in changed.items():
        values[name] = numbers
    return replace(table, columns=tuple(columns), values=values, notes=tuple(notes))


def may_be_code(values: Floats) -> Bools:
    """A 0, -99 or 999 is written the same in any unit."""
    return (values <= 0) | np.isin(values, _HIGH_CODES)


def in_another_unit(measure: Measure, impossible: Floats) -> Bools:
    """Which of these impossible values may be real, as a creatinine of 400 is in µmol/L."""
    fits = np.zeros(len(impossible), dtype=bool)
    for change in known_changes(measure, with_rare=False):
        if change.conversion != AS_IT_IS:
            fits |= ~measure.excludes(change.conversion.apply(impossible))
    return fits & ~(np.isnan(impossible) | may_be_code(impossible))


def changes_in(columns: Sequence[Column]) -> Iterator[str]:
    """In sentences that quote no value, since a report may print them."""
    if impossible := [
        f"{column.name} ({counted(count, 'value')}; possible: {column.measure.range_in_words})"
        for column in columns
        if (count := column.count_of("impossible"))
    ]:
        yield f"Impossible values count as missing in {listed(impossible, 30)}."
    if converted := [
        f"{column.name} ({counted(count, 'value')})"
        for column in columns
        if (count := column.count_of("converted"))
    ]:
        yield f"Values in another unit were converted in {listed(converted, 30)}."


def changed_cells(table: Table) -> pd.DataFrame:
    """Each impossible or converted cell. Slips come before codes, which are commoner."""
    found = []
    for column in table.columns:
        odd = {c.text: c for c in column.odd_cells if c.reason in ("impossible", "converted")}
        if odd:
            cells = table.cells[column.name]
            rows = np.flatnonzero(cells.isin(list(odd)))
            found += [
                (
                    odd[text].count,
                    column.name,
                    row + 1,
                    text,
                    FATES[odd[text].reason],
                    odd[text].value,
                )
                for row, text in zip(rows.tolist(), cells.take(rows).tolist(), strict=True)
            ]
    found.sort(key=lambda each: each[0])
    headings = ["Column", "Row", "The file says", "It is", "Converted"]
    return pd.DataFrame([each[1:] for each in found], columns=headings)


def _odd_cells(
    cells: pd.Series, marks: Bools, reason: Reason, values: Floats | None = None
) -> list[OddCell]:
    rows = np.flatnonzero(marks)
    codes, texts = pd.factorize(cells.take(rows))
    _, first, counts = np.unique(codes, return_index=True, return_counts=True)
    return [
        OddCell(text, reason, count, row + 1, None if values is None else float(values[row]))
        for text, count, row in zip(texts, counts.tolist(), rows[first].tolist(), strict=True)
    ]
