"""The table of what each column measures, which the page, `inspect` and Python all show."""

import pandas as pd

from wardlight.core.clinical.headings import recognise
from wardlight.core.intake.table import Column, Table


def measurements(table: Table) -> pd.DataFrame:
    """A row for each column of numbers, and for any other that is recognised."""
    rows = {
        column.name: (
            column.measure.name,
            column.measure.unit_in_words or column.unit,
            column.measure.low,
            column.measure.high,
            column.count_of("impossible"),
            column.count_of("converted"),
            _remark(table, column),
        )
        for column in table.columns
        if column.kind == "number" or column.measure
    }
    headings = ["measurement", "unit", "low", "high", "impossible", "converted", "remark"]
    frame = pd.DataFrame(rows.values(), pd.Index(rows, name="column"), headings)
    return frame.astype({"low": float, "high": float})


def _remark(table: Table, column: Column) -> str:
    measure, asked = column.measure, table.options.of_column(column.key)
    if not (measure.name or asked.measure) and (meanings := recognise(column.name)):
        return f"Left alone: its values do not look like {meanings[0].measurement.name}."
    remarks = (
        ("The values fit several units.", len(measure.units) > 1),
        ("In this file, 0 means not measured.", measure.zero_missing),
    )
    return " ".join(text for text, holds in remarks if holds)
