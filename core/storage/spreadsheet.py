"""Exports that open correctly in Excel and hold no live formulas."""

import codecs
import io
import re
from math import isinf
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wardlight.core.errors import WardlightError
from wardlight.core.intake.names import FORMULA

EXCEL_ROWS = 1_048_575  # below the header
EXCEL_COLUMNS = 16_384
EXCEL_CHARACTERS = 32_767

_TEXT = pa.large_string()
_BATCH_CELLS = 2**20
# These start like a formula but cannot be one: -3.5, -1,5 %, and a lone - or + as in a urine test.
_HARMLESS = r"\s*(?:[+-][\d.,]+(?:[eE][+-]?\d+)?\s*%?|[+-]+)\s*"
# A negative number, or text that neither starts oddly nor needs quotes.
_ORDINARY = r'^(?:-\d+\.?\d*|[0-9A-Za-z][^",\r\n]*|)$'
# Excel keeps 15 digits and drops leading zeros, so anything else is safer as text.
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,10})(?:\.\d{0,14}[1-9])?", re.ASCII)


def to_file(frame: pd.DataFrame, path: Path) -> bytes:
    """A workbook or CSV, as the name asks."""
    return to_xlsx(frame) if path.suffix.lower() == ".xlsx" else to_csv(frame)


def to_csv(frame: pd.DataFrame, for_excel: bool = True) -> bytes:
    """UTF-8, with the mark that Excel needs. Text that would run as a formula gets a leading '."""
    line_end = "\r\n" if for_excel else "\n"
    width = frame.shape[1]
    header = _as_fields(_as_text(pd.Series(frame.columns)))
    parts = [codecs.BOM_UTF8 if for_excel else b"", _as_lines(header, width, line_end)]
    # All columns go through Arrow together, so that a wide table costs no more than a tall one.
    texts = [_as_text(column) for _, column in frame.items()]
    step = _BATCH_CELLS // width + 1
    for start in range(0, len(frame), step):
        cells = pa.concat_arrays([text.slice(start, step) for text in texts])
        parts.append(_as_lines(_as_fields(cells), width, line_end))
    return b"".join(parts)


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


def _as_text(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.StringDtype):
        cells = pa.array(column.array)
    elif column.dtype == np.float64:
        numbers = column.to_numpy()
        # Arrow would write a long whole number with an exponent.
        whole = not ((np.floor(numbers) < numbers) | (np.abs(numbers) > 2**53)).any()
        cells = pa.array(numbers, from_pandas=True)
        cells = cells.cast(pa.int64()) if whole else cells
    else:
        cells = pa.array(column.astype("str").array)
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    return cells if cells.type == _TEXT else cells.cast(_TEXT)


def _as_fields(cells: pa.Array) -> pa.Array:
    """The cells defused and quoted. Few need either, so only those are looked at closely."""
    cells = cells.fill_null("")
    suspect = pc.invert(pc.match_substring_regex(cells, _ORDINARY))
    some = cells.filter(suspect)
    live = pc.and_not(
        pc.match_substring_regex(some, f"^(?:{FORMULA})"),
        pc.match_substring_regex(some, f"^(?:{_HARMLESS})$"),
    )
    some = pc.if_else(live, pc.utf8_replace_slice(some, 0, 0, "'"), some)
    doubled = pc.replace_substring(some, '"', '""')
    quoted = pc.replace_substring_regex(doubled, '(?s)^(.*[",\r\n].*)$', r'"\1"')
    return pc.replace_with_mask(cells, suspect, quoted)


def _as_lines(fields: pa.Array, width: int, line_end: str) -> bytes:
    """Join fields that lie column after column."""
    if width == 1:  # an empty line would be no row
        fields = pc.if_else(pc.equal(fields, ""), pa.scalar('""', _TEXT), fields)
    by_row = fields.take(np.arange(len(fields)).reshape(width, -1).T.ravel())
    rows = pa.LargeListArray.from_arrays(np.arange(0, len(fields) + 1, width), by_row)
    lines = pc.binary_join(rows, pa.scalar(",", _TEXT))
    return (line_end.join(lines.to_pylist()) + line_end).encode()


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
