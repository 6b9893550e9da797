"""The sheets of an xlsx, xls or ods workbook."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import python_calamine as calamine

from wardlight.core.intake.reading.unpacking.appearance import appearance_of
from wardlight.core.intake.reading.unpacking.cells import Unpacked, packed


def workbook_sheets(data: bytes, max_cells: int) -> Iterator[Unpacked]:
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    except calamine.PasswordError as error:
        raise PermissionError from error
    appearance = appearance_of(data)
    for about in book.sheets_metadata:
        if about.typ != calamine.SheetTypeEnum.WorkSheet:
            continue
        sheet, merged = _open_sheet(book, about.name)
        last_row, last_column = sheet.end or (0, 0)
        max_cells -= (last_row + 1) * (last_column + 1)
        if max_cells < 0:
            raise MemoryError
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        hidden = appearance(about.name, rows)
        # A cell merged down the rows belongs to each of them.
        for (top, left), (bottom, right) in merged:
            if left == right <= last_column:
                for row in rows[top + 1 : bottom + 1]:
                    row[left] = rows[top][left]
        yield replace(
            packed(about.name, rows),
            visible=about.visible == calamine.SheetVisibleEnum.Visible,
            hidden_rows=[row for row in hidden if row < len(rows)],
            spans=[(top, left, right) for (top, left), (_, right) in merged if left < right],
        )


def _open_sheet(
    book: calamine.CalamineWorkbook, name: str
) -> tuple[calamine.CalamineSheet, list[tuple[tuple[int, int], tuple[int, int]]]]:
    """The sheet, and the corners of its merged cells."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        return sheet, sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    except calamine.CalamineError as error:
        # It has no class for this error, and a large workbook must not be called damaged.
        if "limit exceeded" in str(error):
            raise MemoryError from error
        raise
