"""Turn a workbook, SPSS or Stata file into text cells. Runs as a program of its own.

Their parsers are native code, which a damaged or inflated file can crash or make fill the memory.
Here that ends only this process. The file comes on standard input and the sheets leave on
standard output, so nothing touches the disk.
"""

import datetime
import io
import marshal
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

# Name, whether visible, rows, columns, the cells joined by NUL, and a byte for each stored number.
Sheet = tuple[str, bool, int, int, bytes, bytes]
TOO_LARGE = 3
PASSWORD = 4


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.replace("\0", "")
    if isinstance(cell, float):
        return "" if cell != cell else repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, datetime.datetime):
        return (cell + datetime.timedelta(milliseconds=500)).isoformat(" ", "seconds")
    return "" if cell is None else str(getattr(cell, "value", cell))


def packed(name: str, visible: bool, rows: Iterable[Sequence[Any]]) -> Sheet:
    lines, stored, width = [], bytearray(), 0
    for row in rows:
        width = len(row)
        lines.append("\0".join(map(as_text, row)).encode(errors="replace"))
        stored += bytes([type(cell) is float for cell in row])
    return name, visible, len(lines), width, b"\0".join(lines), bytes(stored)


def workbook_sheets(data: bytes, max_cells: int) -> Iterator[Sheet]:
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    except calamine.PasswordError:
        sys.exit(PASSWORD)
    for about in book.sheets_metadata:
        if about.typ != calamine.SheetTypeEnum.WorkSheet:
            continue
        try:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
        except calamine.CalamineError as error:
            if "limit exceeded" in str(error):
                raise MemoryError from error
            raise
        last_row, last_column = sheet.end or (0, 0)
        max_cells -= (last_row + 1) * (last_column + 1)
        if max_cells < 0:
            raise MemoryError
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        try:
            merged = sheet.merged_cell_ranges
        except calamine.MergedCellsNotSupported:
            merged = []
        # A cell merged down the rows belongs to each of them.
        for (top, left), (bottom, right) in merged:
            if left == right <= last_column:
                for row in rows[top + 1 : bottom + 1]:
                    row[left] = rows[top][left]
        yield packed(about.name, about.visible == calamine.SheetVisibleEnum.Visible, rows)


def labelled(cells: Sequence[Any], labels: dict[Any, str]) -> list[Any]:
    """Labels in place of codes, except on a scale that only has its ends or middle labelled."""
    bare = {cell for cell in cells if isinstance(cell, int | float) and cell == cell} - set(labels)
    if len(bare) > len(labels):
        low, high = min(bare) - 1, max(bare) + 1
        labels = {
            code: label
            for code, label in labels.items()
            if isinstance(code, str) or not low <= code <= high
        }
    return [labels.get(cell, cell) for cell in cells]


def labelled_sheet(data: bytes, form: str) -> Sheet:
    import pyreadstat

    read = pyreadstat.read_sav if form == "SPSS" else pyreadstat.read_dta
    columns, about = read(io.BytesIO(data), output_format="dict")
    for name, labels in about.variable_value_labels.items():
        columns[name] = labelled(columns[name], labels)
    return packed("", True, [list(columns), *zip(*columns.values(), strict=True)])


def main(form: str, max_cells: int, max_memory: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would hold patient data
        inherited, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        if sys.platform == "linux" and not 0 <= inherited < max_memory:
            resource.setrlimit(resource.RLIMIT_DATA, (max_memory, ceiling))
    data = sys.stdin.buffer.read()
    try:
        if form == "workbook":
            sheets = list(workbook_sheets(data, max_cells))
        else:
            sheets = [labelled_sheet(data, form)]
        sys.stdout.buffer.write(marshal.dumps(sheets))
    except MemoryError:
        sys.exit(TOO_LARGE)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
