"""The options that say how to read a file, and the file or DataFrame itself."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, TypedDict, get_args

import pandas as pd

from wardlight.api.options import Data, FilePath, Given, Many, ManyFiles, Option, flag, one_each
from wardlight.core.clinical.ranges import parse_range, spelled_range
from wardlight.core.errors import WardlightError
from wardlight.core.intake.read import read_table
from wardlight.core.intake.reading.combining.bundle import bundled
from wardlight.core.intake.reading.delimited import SEPARATORS
from wardlight.core.intake.reading.frames import frame_content
from wardlight.core.intake.reading.limits import MAX_BYTES, check_bytes
from wardlight.core.intake.reading.settle import MARK_NAMES
from wardlight.core.intake.table import (
    Blank,
    BlankKey,
    Brackets,
    ColumnOptions,
    Kind,
    ReadOptions,
    Table,
)


class ReadingOptions(TypedDict, total=False):
    sheet: Annotated[str, Option("the workbook's sheet", "NAME")]
    encoding: Annotated[str, Option("such as utf-8 or windows-1252", "NAME")]
    separator: Annotated[str, Option("comma, semicolon, tab, bar, space or any one character")]
    header_row: Annotated[int, Option("the row of column names; 0 for none", "N")]
    brackets: Annotated[
        Brackets, Option("the sign of a number such as (2.5)", choices=get_args(Brackets))
    ]
    keep_all_rows: Annotated[bool, Option("keep rows that look like units or totals")]
    trust_quotes: Annotated[bool, Option("quoted text is one cell, even if it looks like rows")]
    missing_likely: Annotated[bool, Option("treat the likely codes as missing")]
    decimal: Annotated[Many, Option("the decimal mark: point or comma", "[COLUMN=]MARK")]
    dates: Annotated[Many, Option("day-first or month-first", "[COLUMN=]ORDER")]
    missing: Annotated[Many, Option("a code for missing, as in --missing=-999", "[COLUMN=]CODE")]
    blank: Annotated[
        Many, Option("a blank among ticks such as x: no or missing", "[COLUMN=]MEANING")
    ]
    kind: Annotated[Many, Option("number, category, date or text", "COLUMN=KIND")]
    measure: Annotated[
        Many,
        Option("what a column measures, as in Cr=creatinine:mg/dL; or none", "COLUMN=NAME[:UNIT]"),
    ]
    range: Annotated[Many, Option("values outside this are missing", "COLUMN=LOW..HIGH")]
    rename: Annotated[Many, Option("a new name for a column", "COLUMN=NAME")]
    join: Annotated[ManyFiles, Option("another file about the same patients", "FILE")]
    on: Annotated[Many, Option("the column that links the files", "COLUMN[=OTHER]")]
    blank_key: Annotated[
        BlankKey, Option("whose a joined row is, if it names nobody", choices=get_args(BlankKey))
    ]
    spread: Annotated[
        Many, Option("a long export's test, value and unit, in turn; '' for none", "COLUMN")
    ]


_SEPARATOR_OF = {name: sign for sign, name in SEPARATORS.items()} | {"\\t": "\t"}
# Each option's field in ReadOptions...
_OF_FILE = {name: name for name in ("sheet", "encoding", "separator", "header_row", "brackets")} | {
    "keep_all_rows": "keep_all_rows",
    "trust_quotes": "trust_quotes",
    "blank_key": "blank_key",
    "missing_likely": "likely_codes_missing",
}
# ...or in ColumnOptions too, with what each of its words means.
_OF_COLUMN: dict[str, tuple[str, dict[str, Any]]] = {
    "decimal": ("decimal", {w: mark for mark, name in MARK_NAMES.items() for w in (name, mark)}),
    "dates": ("day_first", {"day-first": True, "month-first": False}),
    "missing": ("missing_codes", {}),
    "blank": ("blank", {meaning: meaning for meaning in get_args(Blank)}),
    "kind": ("kind", {kind: kind for kind in get_args(Kind)}),
    "rename": ("name", {}),
    "measure": ("measure", {}),
    "range": ("possible", {}),
}


def reading_from(given: Given) -> ReadOptions:
    whole_file = {field: given[name] for name, field in _OF_FILE.items() if name in given}
    if "separator" in given:
        whole_file["separator"] = _SEPARATOR_OF.get(given["separator"], given["separator"])
    whole_file |= {n: tuple(filter(None, given[n])) for n in ("on", "spread") if n in given}
    columns: dict[str, ColumnOptions] = {}
    for name, (field, meanings) in _OF_COLUMN.items():
        pairs, typed = [text.rpartition("=")[::2] for text in given.get(name, ())], flag(name)
        for column, text in pairs if name == "missing" else one_each(typed, pairs).items():
            if meanings and text not in meanings:
                raise WardlightError(f"{typed} takes one of: {' '.join(meanings)}. Not {text!r}.")
            if not column and name in ("kind", "rename", "measure", "range"):
                raise WardlightError(f"{typed} needs a column, as in {typed} COLUMN={text}.")
            value: Any = parse_range(text) if name == "range" else meanings.get(text, text)
            earlier = columns.get(column, ColumnOptions())
            if name == "missing":
                value = (*(earlier.missing_codes if column else whole_file.get(field, ())), text)
            if column:
                columns[column] = replace(earlier, **{field: value})
            else:
                whole_file[field] = value
    return ReadOptions(columns=columns, **whole_file)


def reading_options(reading: ReadOptions) -> dict[str, Any]:
    """The inverse of `reading_from`."""
    options = {name: getattr(reading, field) for name, field in _OF_FILE.items()}
    if reading.separator == "\t":
        options["separator"] = "tab"
    options |= {"on": reading.on, "spread": "" if reading.spread == () else reading.spread}
    scopes = {"": reading, **{f"{name}=": column for name, column in reading.columns.items()}}
    for name, (field, meanings) in _OF_COLUMN.items():
        word_for = {meaning: word for word, meaning in reversed(meanings.items())}
        options[name] = []
        for prefix, scope in scopes.items():
            if (value := getattr(scope, field, None)) is not None:
                value = spelled_range(value) if name == "range" else value
                values = value if name == "missing" else [word_for.get(value, value)]
                options[name] += [prefix + each for each in values]
    return options


def table_of(path: FilePath, given: Given) -> Table:
    name, content = joined_files(path, given)
    return read_table(content, name, reading_from(given))


def files_of(data: Data, given: Given) -> list[Data]:
    return [data, *(given.get("join") or ())]


def joined_files(data: Data, given: Given) -> tuple[str, bytes]:
    """The first one's name, and the content of them all."""
    files = [name_and_content(each) for each in files_of(data, given)]
    return files[0][0], bundled(files)


def name_and_content(data: Data) -> tuple[str, bytes]:
    if isinstance(data, pd.DataFrame):
        return "DataFrame", frame_content(data)
    if not isinstance(data, str | PathLike):
        raise TypeError(f"Give a pandas DataFrame or a file's path, not a {type(data).__name__}.")
    return Path(data).name, file_content(data)


def file_content(path: FilePath) -> bytes:
    try:
        check_bytes(Path(path).stat().st_size)
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)  # a pipe has no size to check
    except OSError as error:
        raise WardlightError(f"{path} could not be opened: {error.strerror}.") from error


def paths_among(*data: Data) -> tuple[Path, ...]:
    return tuple(Path(each).resolve() for each in data if not isinstance(each, pd.DataFrame))


def refuse_to_overwrite(inputs: Iterable[Data], outputs: Iterable[FilePath | None]) -> None:
    taken = set(paths_among(*inputs))
    for path in filter(None, outputs):
        if Path(path).resolve() in taken:
            raise WardlightError(f"{path} is already used here. Choose another name.")
        taken.add(Path(path).resolve())
