"""What to call each patient on a list."""

from collections.abc import Collection

import pandas as pd

from wardlight.core.arrays import Ints
from wardlight.core.intake.names import FORMULA
from wardlight.core.intake.patient_column import find_patient_column
from wardlight.core.intake.table import Table
from wardlight.core.intake.words import names_identifier


def label_column(table: Table, used: Collection[str]) -> str:
    """A column by which the ward knows its patients, among those that are not `used`."""
    spare = [column for column in table.columns if column.name not in used]
    if not spare:
        return ""
    found = find_patient_column(table)
    names = [found] if found and found not in used else []
    names += [column.name for column in spare if names_identifier(column.name)]
    names += [column.name for column in spare[:1] if column.kind == "text"]
    return names[0] if names else ""


def identifiers_in(table: Table, column: str, rows: Ints, filled_down: bool) -> pd.Series:
    by_place = "Row " + pd.Series(rows + 1).astype("str")
    if not column:
        return by_place
    own = table.cells[column].take(rows).astype("str").str.strip().reset_index(drop=True)
    own = own.str.replace(f"^'({FORMULA})", r"\1", regex=True).where(own != "")
    return (own.ffill() if filled_down else own).fillna(by_place)
