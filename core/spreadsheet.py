"""Exports that open correctly in Excel and hold no live formulas."""

import io

import pandas as pd

from core.errors import WardlightError

EXCEL_ROWS = 1_048_575  # below the header
EXCEL_COLUMNS = 16_384
EXCEL_CHARACTERS = 32_767

_FORMULA = r"\s*[=+\-@＝＋－＠]|[\t\r]"
# These start like a formula but cannot be one: -3.5, -1,5 %, and a lone - or + as in a urine test.
_HARMLESS = r"\s*(?:[+-][\d.,]+(?:[eE][+-]?\d+)?\s*%?|[+-]+)\s*"
# Excel keeps 15 digits and drops leading zeros, so anything else is safer as text.
_PLAIN_NUMBER = r"-?(?:0|[1-9]\d{0,10})(?:\.\d{0,14}[1-9])?"


def to_csv(frame: pd.DataFrame, for_excel: bool = True) -> bytes:
    """UTF-8, with the mark that Excel needs. Text that would run as a formula gets a leading '."""
    safe = pd.DataFrame(
        {
            place: _defused(column) if _is_text(column) else _without_point_zero(column)
            for place, (_, column) in enumerate(frame.reset_index(drop=True).items())
        }
    )
    header = list(_defused(pd.Series(frame.columns)))
    text = safe.to_csv(index=False, header=header, lineterminator="\r\n" if for_excel else "\n")
    return text.encode("utf-8-sig" if for_excel else "utf-8")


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


def _is_text(column: pd.Series) -> bool:
    return column.dtype.kind not in "biufM"


def _without_point_zero(column: pd.Series) -> pd.Series:
    whole = column.dtype.kind == "f" and (column.isna() | (column % 1 == 0)).all()
    return column.astype("Int64") if whole and not (column.abs() > 2**53).any() else column


def _defused(column: pd.Series) -> pd.Series:
    text = column.astype("str")
    live = text.str.match(f"(?:{_FORMULA})") & ~text.str.fullmatch(_HARMLESS)
    return text.mask(live, "'" + text) if live.any() else text


def _excel_cells(column: pd.Series) -> list[object]:
    cells = column.astype(object)
    if _is_text(column):
        text = column.astype("str")
        plain = text.str.fullmatch(_PLAIN_NUMBER)
        cells = text.astype(object).mask(plain, text.where(plain).astype(float))
    endless = cells.isin([float("inf"), float("-inf")])
    return list(
        cells.mask(endless, cells.astype("str")).where(column.notna() & (cells != ""), None)
    )
