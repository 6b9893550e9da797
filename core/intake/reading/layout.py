"""From a file's bytes to its headings and the rows of its patients."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from wardlight.core.arrays import Bools
from wardlight.core.errors import WardlightError
from wardlight.core.intake.names import distinct_names
from wardlight.core.intake.reading import frames
from wardlight.core.intake.reading.decode import as_utf8
from wardlight.core.intake.reading.delimited import SEPARATORS, read_delimited
from wardlight.core.intake.reading.formats import Sheet, find_format, read_sheets
from wardlight.core.intake.reading.grid import Body, Grid
from wardlight.core.intake.reading.groups import with_groups
from wardlight.core.intake.reading.header import Head, find_header
from wardlight.core.intake.reading.lengths import check_lengths
from wardlight.core.intake.reading.limits import check_bytes
from wardlight.core.intake.reading.rows import (
    Footer,
    repeated_headers,
    rows_named,
    second_header,
    unit_of,
)
from wardlight.core.intake.reading.sheets import choose_sheet, describe_choice
from wardlight.core.intake.table import Layout, ReadOptions
from wardlight.core.phrases import counted, some

_EMPTY = "The file is empty."


@dataclass(frozen=True)
class Heading:
    key: str
    header: str
    unit: str
    place: int  # in the file, from 0
    labels: Mapping[str, str] = field(default_factory=dict)  # by code
    missing_codes: Sequence[str] = ()  # that the file declares
    counts: Mapping[str, str] = field(default_factory=dict)  # the number stored for each date
    aliases: Mapping[str, str] = field(default_factory=dict)  # as in Column
    origin: tuple[str, str | None] | None = None  # among several files: its own, and its separator
    label: str = ""


@dataclass(frozen=True)
class Arranged:
    headings: list[Heading]
    body: Body
    layout: Layout
    notes: list[str]


def arrange(data: bytes, options: ReadOptions, known: frozenset[str] = frozenset()) -> Arranged:
    """Given a cohort's `known` folded names, any row that might be a patient is kept."""
    sheet, layout, opened, labelled = _open(data, options, known)
    grid, notes = sheet.grid, [opened]
    # A file's blank line is a gap, but a DataFrame's blank row may be a patient with no results.
    rows = grid.filled_rows | data.startswith(frames.SIGNATURE)
    if not rows.any():
        raise WardlightError(_EMPTY)
    head = Head(grid)
    header, start = _header(head, replace(options, header_row=1) if labelled else options, known)
    if rows[:start].any():
        notes.append(f"Skipped {rows_named(np.flatnonzero(rows[:start]))} above the table.")
    first = start if header is None else header + 1
    if empty := int((~rows[first : np.flatnonzero(rows)[-1]]).sum()):
        notes.append(f"Skipped {counted(empty, 'empty row')}.")
    rows[:first] = False
    headers, units = [""] * grid.width, [""] * grid.width
    if header is None:
        notes.append("There is no header row, so the columns are named by their place.")
    else:
        headers = _headers(grid, header)
    names_row = header
    if not (labelled or options.keep_all_rows) and rows.any():
        names_row = _drop_other_rows(head, header, rows, headers, units, notes, wary=bool(known))
    if names_row:
        headers = with_groups(grid, names_row, headers, known)
    if not rows.any():
        raise WardlightError("The file has column names but no rows of patients below them.")
    if header is not None and grid.row_lengths is not None:
        notes += check_lengths(grid, header, rows, headers, layout.separator)
    named = np.array([bool(text.strip()) for text in headers])
    columns = named | (header is None and bool(known))
    columns[~columns] = (grid.filled[~columns] & rows).any(axis=1)
    if not columns.all():
        notes.append(f"Skipped {counted(int((~columns).sum()), 'empty column')} with no name.")
    keys = distinct_names(headers)
    headings = [
        Heading(keys[i], headers[i], units[i], i, **sheet.declared.get(i, {}))
        for i in np.flatnonzero(columns).tolist()
    ]
    if header is not None:
        notes += _naming_notes(headings)
    if hidden := int(rows[sheet.hidden_rows].sum()):
        are = "is" if hidden == 1 else "are"
        notes.append(
            f"{counted(hidden, 'row')} {are} hidden in the sheet, and {are} included here."
        )
        layout = replace(layout, remarks=(*layout.remarks, notes[-1]))
    layout = replace(layout, header_row=0 if header is None else header + 1, width=grid.width)
    return Arranged(headings, grid.select(columns, rows), layout, notes)


def _open(
    data: bytes, options: ReadOptions, known: frozenset[str]
) -> tuple[Sheet, Layout, str, bool]:
    """The cells, and whether the format itself says which are names and which are patients."""
    check_bytes(len(data))
    if data.startswith(frames.SIGNATURE):
        return Sheet(frames.frame_grid(data)), Layout(), "Read from a DataFrame.", True
    form = find_format(data)
    if form == "text":
        text, encoding = as_utf8(data, options.encoding)
        if not text or text.isspace():
            raise WardlightError(_EMPTY)
        grid, separator = read_delimited(text, options)
        split = f"separated by {SEPARATORS.get(separator, repr(separator))}s"
        note = f"Read as {encoding} text, {split if grid.width > 1 else 'in one column'}."
        return Sheet(grid), Layout(encoding=encoding, separator=separator), note, False
    sheets = read_sheets(data, form, options.encoding)
    if not sheets:
        raise WardlightError(_EMPTY)
    if form != "workbook":
        has_labels = any(column["labels"] for column in sheets[0].declared.values())
        labels = ", with its value labels" if has_labels else ""
        return sheets[0], Layout(encoding=options.encoding), f"Read as {form} data{labels}.", True
    sheet = choose_sheet(sheets, options.sheet, known)
    note = describe_choice(sheet, sheets)
    remarks = (note,) if len(sheets) > 1 or not sheet.visible else ()
    names = tuple(each.name for each in sheets)
    return sheet, Layout(names, sheet.name, remarks=remarks), note, False


def _header(head: Head, options: ReadOptions, known: frozenset[str]) -> tuple[int | None, int]:
    if options.header_row is None:
        return find_header(head, options, known)
    if options.header_row == 0:
        return None, 0
    height = head.grid.height
    if not 0 < options.header_row <= height:
        raise WardlightError(f"The header row must be from 1 to {height:,}, or 0 for none.")
    return options.header_row - 1, options.header_row - 1


def _headers(grid: Grid, header: int) -> list[str]:
    """The header's cells. Under a row of group names, a blank one takes the name above it."""
    headers = grid.row(header)
    if header and grid.filled[:, header - 1].sum() > 1:
        above = grid.row(header - 1)
        return [own if own.strip() else top for own, top in zip(headers, above, strict=True)]
    return headers


def _drop_other_rows(
    head: Head,
    header: int | None,
    rows: Bools,
    headers: list[str],
    units: list[str],
    notes: list[str],
    wary: bool,
) -> int | None:
    """Unmark the rows that are no patients, taking any names and units from them.

    Returns the last row that gave names.
    """
    names_row, most_notes = header, len(notes) + 3
    grid, head = head.grid, head.from_row(int(np.argmax(rows)))
    while header is not None and len(notes) < most_notes and (role := second_header(head, headers)):
        row = int(head.rows[0])
        cells = grid.row(row)
        grouped = any(c.strip() and not h.strip() for h, c in zip(headers, cells, strict=True))
        if role == "units":
            units[:] = map(unit_of, cells)
        elif role == "names" and (grouped or _repeats_much(headers)):
            headers[:] = [c if c.strip() else h for h, c in zip(headers, cells, strict=True)]
            names_row = row
        elif wary and "--" not in cells[int(head.columns[0])]:
            break
        rows[row] = False
        notes.append(f"Row {row + 1:,} holds {role}, so it is not a patient.")
        head = head.from_row(row + 1)
    if header is not None and (repeats := repeated_headers(grid, header, rows)):
        rows[repeats] = False
        notes.append(f"Skipped {rows_named(repeats)}, where the header is repeated.")
    if footer := Footer(head, rows, wary).find():
        rows[footer] = False
        notes.append(f"Skipped {rows_named(footer)}: totals or footnotes, not patients.")
    return names_row


def _repeats_much(headers: Sequence[str]) -> bool:
    return len(set(headers)) < 0.8 * len(headers)


def _naming_notes(headings: list[Heading]) -> list[str]:
    notes = []
    if unnamed := [heading.key for heading in headings if not heading.header.strip()]:
        notes.append(f"Columns with no name are called by their place: {some(unnamed)}.")
    if repeats := [h.key for h in headings if h.key.endswith(")") and _was_numbered(h)]:
        notes.append(f"Repeated column names are numbered: {some(repeats)}.")
    return notes


def _was_numbered(heading: Heading) -> bool:
    return heading.key.count("(") > heading.header.count("(")
