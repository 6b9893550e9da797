"""The options, shared by every command, that say how to read its file."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from wardlight.commands.repeats import one_each
from wardlight.core.errors import WardlightError
from wardlight.core.intake.read import read_table
from wardlight.core.intake.reading.delimited import SEPARATORS
from wardlight.core.intake.reading.limits import MAX_BYTES, check_bytes
from wardlight.core.intake.reading.settle import MARK_NAMES
from wardlight.core.intake.table import Blank, Brackets, ColumnOptions, Kind, ReadOptions, Table

SEPARATOR_OF = {name: sign for sign, name in SEPARATORS.items()} | {"\\t": "\t"}
MARKS = {given: mark for mark, name in MARK_NAMES.items() for given in (name, mark)}
DATE_ORDERS = {"day-first": True, "month-first": False}


def add_arguments(parser: ArgumentParser) -> None:
    """Add the reading options. The command adds `file` itself."""
    group = parser.add_argument_group("reading the file")
    add = group.add_argument
    add("--sheet", metavar="NAME", help="the workbook's sheet")
    add("--encoding", metavar="NAME", help="such as utf-8 or windows-1252")
    add("--separator", help="comma, semicolon, tab, bar, space or any one character")
    add("--header-row", type=int, metavar="N", help="the row of column names; 0 for none")
    add("--brackets", choices=get_args(Brackets), help="the sign of a number such as (2.5)")
    add("--keep-all-rows", action="store_true", help="keep rows that look like units or totals")
    add("--missing-likely", action="store_true", help="treat the likely codes as missing")
    for flag, metavar, text in (
        ("--decimal", "[COLUMN=]MARK", "the decimal mark: point or comma"),
        ("--dates", "[COLUMN=]ORDER", "day-first or month-first"),
        ("--missing", "[COLUMN=]CODE", "a code for missing, as in --missing=-999"),
        ("--blank", "[COLUMN=]MEANING", "a blank among ticks such as x: no or missing"),
        ("--kind", "COLUMN=KIND", "number, category, date or text"),
        ("--rename", "COLUMN=NAME", "a new name for a column"),
    ):
        add(flag, action="append", default=[], metavar=metavar, help=f"{text} (repeatable)")


def options_from(arguments: Namespace) -> ReadOptions:
    """Gather the reading options."""
    whole_file: dict[str, Any] = {}
    columns: dict[str, ColumnOptions] = {}
    for flag, field, choices in (
        ("decimal", "decimal", MARKS),
        ("dates", "day_first", DATE_ORDERS),
        ("missing", "missing_codes", None),
        ("blank", "blank", {meaning: meaning for meaning in get_args(Blank)}),
        ("kind", "kind", {kind: kind for kind in get_args(Kind)}),
        ("rename", "name", None),
    ):
        pairs = [given.rpartition("=")[::2] for given in getattr(arguments, flag)]
        for column, text in pairs if flag == "missing" else one_each(f"--{flag}", pairs).items():
            if choices is not None and text not in choices:
                raise WardlightError(f"--{flag} takes one of: {' '.join(choices)}. Not {text!r}.")
            if not column and flag in ("kind", "rename"):
                raise WardlightError(f"--{flag} needs a column, as in --{flag} COLUMN={text}.")
            value: Any = text if choices is None else choices[text]
            earlier = columns.get(column, ColumnOptions())
            if flag == "missing":
                value = (*(earlier.missing_codes if column else whole_file.get(field, ())), text)
            if column:
                columns[column] = replace(earlier, **{field: value})
            else:
                whole_file[field] = value
    return ReadOptions(
        sheet=arguments.sheet,
        encoding=arguments.encoding,
        separator=SEPARATOR_OF.get(arguments.separator, arguments.separator),
        header_row=arguments.header_row,
        brackets=arguments.brackets,
        likely_codes_missing=arguments.missing_likely,
        keep_all_rows=arguments.keep_all_rows,
        columns=columns,
        **whole_file,
    )


def file_content(path: str | Path) -> bytes:
    """The bytes of a patient file."""
    try:
        check_bytes(Path(path).stat().st_size)
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)  # a pipe has no size to check
    except OSError as error:
        raise WardlightError(f"{path} could not be opened: {error.strerror}.") from error


def table_from(arguments: Namespace) -> Table:
    """Read `arguments.file`."""
    content = file_content(arguments.file)
    return read_table(content, Path(arguments.file).name, options_from(arguments))
