"""What to call each patient on a list."""

from collections.abc import Collection

import pandas as pd

from wardlight.core.arrays import Ints
from wardlight.core.intake.names import FORMULA
from wardlight.core.intake.patient_column import find_patient_column
from wardlight.core.intake.table import Table
from wardlight.core.intake.words import names_bed, names_identifier, names_place

BY_PLACE = "Row "


def label_column(table: Table, used: Collection[str]) -> str:
    """A column by which the ward knows its patients, among those that are not `used`."""
    spare = [column for column in table.columns if column.name not in used]
    if not spare:
        return ""
    found = find_patient_column(table)
    names = [found] if found and found not in used else []
    names += [c.name for c in spare if names_identifier(c.name) or names_bed(c.name)]
    names.sort(key=lambda name: (names_place(name), not names_bed(name)))
    names += [column.name for column in spare[:1] if column.kind == "text"]
    return names[0] if names else ""


def identifiers_in(table: Table, column: str, rows: Ints, filled_down: bool) -> pd.Series:
    by_place = BY_PLACE + pd.Series(rows + 1).astype("str")
    if not column:
        return by_place
    own = cells_in(table, column).take(rows).reset_index(drop=True)
    return (own.ffill() if filled_down else own).fillna(by_place)


def cells_in(table: Table, column: str) -> pd.Series:
    """As they were typed, and missing where blank."""
    own = table.cells[column].astype("str").str.strip()
    return own.str.replace(f"^'({FORMULA})", r"\1", regex=True).where(own != "")
