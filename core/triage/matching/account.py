"""What was done to a later file's columns to bring them into the cohort's terms."""

from collections.abc import Iterator

from wardlight.core.intake.conversion import AS_IT_IS, UnitChange, distinct, known_changes
from wardlight.core.intake.fixes import conversion_of
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.screening import changes_in
from wardlight.core.intake.table import Column
from wardlight.core.intake.values import number_in
from wardlight.core.phrases import counted, listed
from wardlight.core.triage.matching.matched_file import MatchedFile, needed_columns

_MOST_NAMED = 30


def changes_made(ward: MatchedFile) -> Iterator[str]:
    """In sentences that quote no patient's value."""
    saved, patients, fixes = ward.saved, ward.patients, ward.fixes
    names = {*needed_columns(saved), *saved.schema.outcome_inputs} - fixes.left_out
    keys = {column.name: column.key for column in saved.schema.reading.columns}
    columns = [column for column in patients.screened.columns if column.name in names]
    if patients.table.layout.header_row and (
        matched := [
            f"{column.key} for {column.name}"
            for column in columns
            if fold_name(column.key) not in map(fold_name, (column.name, keys[column.name]))
        ]
    ):
        yield f"Matched: {listed(matched, _MOST_NAMED)}."
    for column in columns:
        if column.kind == "number" and (how := conversion_of(column, fixes)) != AS_IT_IS:
            named = (each for each in changes_for(column) if each.conversion.is_like(how))
            units = next((f" from {each.source} to {each.target}" for each in named), "")
            yield f"{column.name} was converted{units} ({how})."
        marked = (cell for cell in column.odd_cells if cell.reason == "missing")
        if count := sum(cell.count for cell in marked if number_in(cell.text) is not None):
            codes = " or ".join(column.missing_codes)
            yield f"In {column.name}, {codes} was taken as missing ({counted(count, 'cell')})."
    yield from changes_in(columns)


def changes_for(column: Column) -> list[UnitChange]:
    """The conversions that have names: those that the file's words allow, then the catalogue's."""
    return distinct([*(column.changes or ()), *known_changes(column.measure)])
