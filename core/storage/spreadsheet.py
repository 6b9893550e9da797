"""Exports that open correctly in Excel and hold no live formulas."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from math import isinf
from pathlib import Path

import numpy as np
import pandas as pd

from wardlight.core.errors import WardlightError
from wardlight.core.intake.names import FORMULA

EXCEL_ROWS = 1_048_575  # below the header
EXCEL_COLUMNS = 16_384
EXCEL_CHARACTERS = 32_767

# These start like a formula but cannot be one: -3.5, -1,5 %, and a lone - or + as in a urine test.
_HARMLESS = r"\s*(?:[+-][\d.,]+(?:[eE][+-]?\d+)?(?:\s*%)?|[+-]+)\s*"
_LIVE = re.compile(rf"(?!{_HARMLESS}\Z)(?:{FORMULA})", re.ASCII)
# Excel keeps 15 digits and drops leading zeros, so anything else is safer as text.
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,10})(?:\.\d{0,14}[1-9])?", re.ASCII)


def to_file(frame: pd.DataFrame, path: Path, for_excel: bool = True) -> bytes:
    """A workbook or CSV, as the name asks."""
    return to_xlsx(frame) if path.suffix.lower() == ".xlsx" else to_csv(frame, for_excel)


def to_csv(frame: pd.DataFrame, for_excel: bool = True) -> bytes:
    """UTF-8, with the mark that Excel needs. Text that would run as a formula gets a leading '."""
    columns = [_csv_cells(column) for _, column in frame.items()]
    rows: Iterable[Sequence[str]] = chain([_csv_cells(frame.columns)], zip(*columns, strict=True))
    if not for_excel:
        # The writer quotes only its own line ending, and a bare return would start a row.
        rows = ([cell.replace("\r", "\n") for cell in row] for row in rows)
    content = io.StringIO()
    csv.writer(content, lineterminator="\r\n" if for_excel else "\n").writerows(rows)
    return content.getvalue().encode("utf-8-sig" if for_excel else "utf-8")


def to_xlsx(frame: pd.DataFrame) -> bytes:
    """One sheet. Text is stored as text, unless it is a number that Excel would show unchanged."""
    import xlsxwriter

    if len(frame) > EXCEL_ROWS or frame.shape[1] > EXCEL_COLUMNS:
        raise WardlightError("This table is larger than an Excel sheet. Save it as CSV.")
    content = io.BytesIO()
    # in_memory keeps patient data out of temporary files.
    book = xlsxwriter.Workbook(content, {"in_memory": True, "remove_timezone": True})
    sheet = book.add_worksheet()
    bold = book.add_format({"bold": True})
    moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm"})
    for place, (name, column) in enumerate(frame.items()):
        sheet.write_string(0, place, str(name), bold)
        sheet.set_column(place, place, min(40, max(16, len(str(name)) + 2)))
        for row, cell in enumerate(_excel_cells(column), 1):
            if isinstance(cell, str):
                if len(cell) > EXCEL_CHARACTERS:
                    raise WardlightError(f"A cell of {name} is too long for Excel. Save as CSV.")
                sheet.write_string(row, place, cell)
            elif isinstance(cell, pd.Timestamp):
                sheet.write_datetime(row, place, cell, moment)
            elif cell is not None:
                sheet.write(row, place, cell)
    sheet.freeze_panes(1, 0)
    book.close()
    return content.getvalue()


def _csv_cells(column: pd.Series | pd.Index) -> list[str]:
    # Most columns repeat a few values, so each is spelled once.
    if column.dtype.kind == "f":
        codes, numbers = pd.factorize(column)
        cells = [cell.removesuffix(".0") for cell in numbers.to_numpy().astype(str).tolist()]
    else:
        codes, texts = column.astype("str").array.factorize()
        cells = [f"'{cell}" if _LIVE.match(cell) else cell for cell in texts.to_numpy()]
    found: list[str] = np.array([*cells, ""], dtype=object)[codes].tolist()
    return found


def _excel_cells(column: pd.Series) -> list[object]:
    """None for a blank."""
    is_typed, gaps = column.dtype.kind in "biufM", pd.isna(column.array).tolist()

    def shown(cell: object) -> object:
        if is_typed:
            return str(cell) if isinstance(cell, float) and isinf(cell) else cell
        text = str(cell)
        return float(text) if _PLAIN_NUMBER.fullmatch(text) else text or None

    cells = column.to_numpy(object).tolist()
    return [None if gap else shown(cell) for cell, gap in zip(cells, gaps, strict=True)]
