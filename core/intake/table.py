"""A file as it was read, and the choices that decide how."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

Kind = Literal["number", "category", "date", "text"]


@dataclass(frozen=True)
class Note:
    """One decision or finding, in a plain sentence. `column` is None for the whole file."""

    column: str | None
    text: str


@dataclass(frozen=True)
class ColumnOptions:
    """Overrides for one column. None leaves the choice to the reader."""

    name: str | None = None
    kind: Kind | None = None
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    missing_codes: tuple[str, ...] = ()


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for a file. None leaves the choice to the reader."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None  # from 1; 0 means that there is no header
    decimal: Literal[".", ","] | None = None
    missing_codes: tuple[str, ...] = ()
    columns: dict[str, ColumnOptions] = field(default_factory=dict)  # by the name in the file


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    missing: int
    unit: str = ""


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    digest: str  # of the whole content and the options
    options: ReadOptions  # as they were asked for
    columns: tuple[Column, ...]
    # One row per data row. Numbers are float64, categories pandas categoricals of text,
    # dates datetime64 and text str.
    values: pd.DataFrame
    cells: pd.DataFrame  # the same shape: the file's own text, "" where blank
    notes: tuple[Note, ...]
