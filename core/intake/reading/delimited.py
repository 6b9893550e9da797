"""Text files: the separator and the cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from wardlight.core.errors import WardlightError
from wardlight.core.intake.reading.grid import TEXT, Grid
from wardlight.core.intake.reading.limits import HEAD_ROWS, MAX_BYTES, MAX_COLUMNS, check_shape
from wardlight.core.intake.reading.quotes import QuoteCheck
from wardlight.core.intake.reading.spelling import parse_number
from wardlight.core.intake.table import ReadOptions
from wardlight.core.process import Borrowed
from wardlight.core.work import checkpoint

# In order of preference: a comma is the likeliest to stand inside a cell.
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
_HEAD_BYTES = 2**18
_BATCH_CELLS = 200_000


@Borrowed
def _cells_of_any_length() -> Iterator[None]:
    before = csv.field_size_limit(MAX_BYTES)
    yield
    csv.field_size_limit(before)


@_cells_of_any_length
def read_delimited(text: bytes, options: ReadOptions) -> tuple[Grid, str]:
    """Split UTF-8 text into cells. Returns the separator too."""
    separator = options.separator
    if declared := re.match(rb'"?sep=([\t -~])"?[,;\t]*(?=\n)', text, re.IGNORECASE):
        separator = separator or declared[1].decode()
        text = text[declared.end() :]  # its line stays, so that rows keep their numbers
    if separator is not None and (len(separator) != 1 or separator in '"\n\r\0'):
        raise WardlightError("The separator must be one character, other than a quotation mark.")
    line_count = text.count(b"\n") + (not text.endswith(b"\n"))
    lines = _head_lines(text)
    separator = separator or _find_separator(lines)
    head = list(_records(lines, separator))
    width = max(map(len, head), default=1)
    try:
        check_shape(line_count, width)
    except WardlightError:
        if b'"' not in text:
            raise
        # Quoted cells may span lines, so only counting the rows can tell.
        return _split_irregular(text, separator, head, options), separator
    regular = _split_regular(text, separator, line_count, width)
    return regular or _split_irregular(text, separator, head, options), separator


def _head_lines(text: bytes) -> list[str]:
    lines: list[str] = []
    size = 0
    for line in islice(io.BytesIO(text), 10 * HEAD_ROWS):
        if line.strip():
            # Any more of a line than this cannot change the verdict.
            lines.append(line[: 100 * MAX_COLUMNS].decode(errors="ignore"))
            size += len(lines[-1])
        if len(lines) == HEAD_ROWS or (size > _HEAD_BYTES and len(lines) > 4):
            break
    return lines


def _records(lines: list[str], separator: str) -> Iterator[list[str]]:
    trimmed = (line.strip(" \n") + "\n" for line in lines)
    return csv.reader(trimmed, delimiter=separator, skipinitialspace=True)


def _find_separator(lines: list[str]) -> str:
    """The separator that splits the most lines, and the most alike. A tab if none does."""
    whole = "".join(lines)

    def fit(separator: str) -> float:
        if separator not in whole:
            return 0
        if not any(separator in line.strip().strip(separator) for line in lines):
            return float(all(separator in line for line in lines) and separator != " ")
        widths = Counter(map(len, _records(lines, separator)))
        split = [count for width, count in widths.items() if width > 1]
        return (sum(split) + max(split, default=0)) / widths.total()

    if len(lines) > 1 and "," not in lines[0] and _one_number_a_line(lines[1:]):
        return "\t" if fit(";") < 1 else ";"
    fits = {separator: fit(separator) for separator in SEPARATORS if separator != " "}
    best = max(fits, key=lambda separator: fits[separator])
    if fits[best] > 0.5:
        return best
    rows = list(_records(lines, " "))
    has_numbers = any(parse_number(cell) for row in rows for cell in row[1:20])
    # R leaves its row names without a heading, which in a short file is a large share of the lines.
    alike = fit(" ") > 1.7 or {len(row) for row in rows[1:]} == {len(rows[0]) + 1}
    return " " if has_numbers and len(rows[0]) > 1 and alike else "\t"


def _one_number_a_line(lines: list[str]) -> bool:
    return all(len(line) < 40 and parse_number(line) for line in lines)


def _split_regular(text: bytes, separator: str, line_count: int, width: int) -> Grid | None:
    """The quick way, for a file with one row to a line and the same length in each."""
    if separator == " " or not separator.isascii() or _quotes_follow_spaces(text, separator):
        return None
    names = [str(place) for place in range(width)]
    # Each block costs time for every column, so a wide file gets few of them.
    block_size = max(2**20, width * 2**12)
    blocks = []
    try:
        for block in arrow_csv.open_csv(
            pa.BufferReader(text),
            arrow_csv.ReadOptions(column_names=names, block_size=block_size, use_threads=False),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        ):
            checkpoint()
            blocks.append(block.columns)
    except pa.ArrowInvalid:
        return None
    last_line = text[text.rfind(b"\n", 0, -1) + 1 :]
    if sum(len(block[0]) for block in blocks) != line_count or last_line.count(b'"') % 2:
        return None
    cells = pa.concat_arrays([part for column in zip(*blocks, strict=True) for part in column])
    return Grid(cells, line_count, width)


def _quotes_follow_spaces(text: bytes, separator: str) -> bool:
    return b'"' in text and f'{separator} "'.encode() in text


def _split_irregular(
    text: bytes, separator: str, head: list[list[str]], options: ReadOptions
) -> Grid:
    spaced = separator == " " or _quotes_follow_spaces(text, separator)
    quotes = QuoteCheck(head, separator, spaced, options) if b'"' in text else None
    pending: list[str] = []  # the lines of the row being read

    def lines() -> Iterator[str]:
        for encoded in io.BytesIO(text):
            line = encoded.decode()
            if len(line) > MAX_COLUMNS and separator != " ":
                # Before it is split, allowing for separators inside quoted cells.
                check_shape(1, line.count(separator) // 10)
            pending.append(line.strip(" \n") + "\n" if separator == " " else line)
            yield pending[-1]

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=spaced)
    batches: list[pa.Array] = []
    batch: list[str] = []
    row_lengths: list[int] = []
    width = 0
    for row in reader:
        if quotes:
            quotes.check(row, pending, reader.line_num - len(pending) + 1)
        pending.clear()
        batch += row
        row_lengths.append(len(row))
        width = max(width, len(row))
        check_shape(len(row_lengths), width)
        if len(batch) > _BATCH_CELLS:
            checkpoint()
            batches.append(pa.array(batch, TEXT))
            batch = []
    cells = pa.concat_arrays([*batches, pa.array(batch, TEXT)])
    grid = Grid.from_rows(cells, np.array(row_lengths, dtype=np.int64))
    return replace(grid, quotes_first_cells=text.count(b'\n"') >= grid.filled_rows.sum() - 1)
