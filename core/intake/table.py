"""A file as it was read, and the choices that decide how."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, TypeVar

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools
from wardlight.core.clinical.measure import NO_MEASURE, Measure
from wardlight.core.discreet import Discreet
from wardlight.core.errors import Remedy, Spelling, WardlightError, with_remedy
from wardlight.core.intake.conversion import UnitChange
from wardlight.core.phrases import counted

T = TypeVar("T")
Hash = Any  # what hashlib returns, whose type has no public name
Kind = Literal["number", "category", "date", "text"]
Mark = Literal[".", ","]
Brackets = Literal["negative", "positive"]  # what (2.5) means
Blank = Literal["no", "missing"]  # what an empty cell means
BlankKey = Literal["above", "nobody"]  # whose a joined row is, if it names no patient
Reason = Literal["missing", "unreadable", "censored", "undetected", "impossible", "converted"]
FATES: dict[str, str] = {
    "missing": "marked as missing",
    "unreadable": "unreadable, so missing",
    "impossible": "outside the possible range, so missing",
    "converted": "in another unit, so converted",
    "censored": "beyond a limit, taken as that limit",
    "undetected": "with nothing detected, taken as the end of the scale",
}


@dataclass(frozen=True)
class Note(Discreet):
    """One decision or finding, in a plain sentence. `column` is None for the whole file."""

    column: str | None
    text: str
    code: str = ""  # for the notes that a front end or the report treats apart
    remedy: Remedy | None = field(default=None, hash=False)

    def worded(self, spell: Spelling) -> str:
        return with_remedy(self.text, self.remedy, spell)


@dataclass(frozen=True)
class ColumnOptions:
    """Overrides for one column. None leaves the choice to the reader."""

    name: str | None = None
    kind: Kind | None = None
    decimal: Mark | None = None
    day_first: bool | None = None
    missing_codes: tuple[str, ...] = ()
    blank: Blank | None = None
    measure: str | None = None  # NAME[:UNIT] of the catalogue, or "none"
    possible: tuple[float | None, float | None] | None = None  # the least and the most


_NO_COLUMN_OPTIONS = ColumnOptions()


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for a file. None leaves the choice to the reader."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None  # from 1; 0 means that there is no header
    decimal: Mark | None = None
    day_first: bool | None = None
    missing_codes: tuple[str, ...] = ()
    brackets: Brackets | None = None
    likely_codes_missing: bool = False  # treat every Column.likely_codes as missing
    keep_all_rows: bool = False  # also those that look like units, totals or footnotes
    columns: dict[str, ColumnOptions] = field(default_factory=dict)  # by the name in the file
    blank: Blank | None = None  # in the columns that hold only ticks
    trust_quotes: bool = False  # quoted text is one cell, even if it looks like rows or cells
    on: tuple[str, ...] = ()  # the columns that link several files
    blank_key: BlankKey | None = None
    spread: tuple[str, ...] | None = None  # a long export's test, value and unit; () for none

    def of_column(self, key: str) -> ColumnOptions:
        return self.columns.get(key, _NO_COLUMN_OPTIONS)

    def with_columns(self, keys: Iterable[str], **changes: Any) -> "ReadOptions":
        """These options, with the same fields of ColumnOptions changed for several columns."""
        changed = {key: replace(self.of_column(key), **changes) for key in keys}
        return replace(self, columns=self.columns | changed)


NO_OVERRIDES = ReadOptions()


@dataclass(frozen=True)
class Answer(Generic[T]):
    """One way to settle a question."""

    label: str
    remedy: Remedy
    options: T  # the choices with that remedy applied


class QuestionError(WardlightError, Generic[T]):
    """Only the user can say. A command names each answer's option, and a page offers buttons."""

    def __init__(self, question: str, code: str, answers: tuple[Answer[T], ...]) -> None:
        super().__init__(question, code)
        self.answers = answers

    def worded(self, spell: Spelling) -> str:
        ways = [f"{how} for {each.label}" for each in self.answers if (how := spell(each.remedy))]
        return f"{self.message} Use {'; or '.join(ways)}." if ways else self.message


class AmbiguousFileError(QuestionError[ReadOptions]):
    """The file can be read in several ways, and nothing in it says which is meant."""


@dataclass(frozen=True)
class OddCell(Discreet):
    """A spelling that was not taken at face value, and what became of it."""

    text: str
    reason: Reason
    count: int
    first_row: int  # among the data rows, from 1
    value: float | None = None


@dataclass(frozen=True)
class Column(Discreet):
    name: str
    kind: Kind
    missing: int  # blank, marked as missing or unreadable
    unit: str = ""
    header: str = ""  # the file's own heading, unchanged
    key: str = ""  # the name before any renaming, by which ReadOptions.columns knows it
    decimal: Mark | None = None  # None where the file shows none
    day_first: bool | None = None
    missing_codes: tuple[str, ...] = ()  # that were applied
    likely_codes: tuple[str, ...] = ()  # values that look like codes for missing but were kept
    odd_cells: tuple[OddCell, ...] = ()
    place: int = 0  # in the file, from 0
    blank: Blank | None = None  # None where nobody has said
    ticked: bool = False  # it holds nothing but blanks and ticks, such as x or 1
    # What else a cell may say, and its reading: a category's code, or the label of a scale's end.
    aliases: tuple[tuple[str, str], ...] = ()
    label: str = ""  # the variable label of an SPSS, Stata or SAS file
    measure: Measure = NO_MEASURE  # in a later file, the cohort's
    # In a later file that states a unit: the ways into the cohort's that its words leave open.
    changes: tuple[UnitChange, ...] | None = None

    @property
    def stated_change(self) -> UnitChange | None:
        return self.changes[0] if self.changes and len(self.changes) == 1 else None

    def count_of(self, reason: Reason) -> int:
        return sum(cell.count for cell in self.odd_cells if cell.reason == reason)

    @property
    def titles(self) -> tuple[str, ...]:
        """All that the file calls it."""
        return (self.name, self.label) if self.label else (self.name,)


@dataclass(frozen=True)
class JoinedFile:
    """How one file's keys met those of the files before it."""

    name: str
    key: str
    matched: int
    lacking: int  # keys that it does not have
    extra: int  # keys that only it has, which are left out
    repeated: int  # matched keys that it has on several rows
    blank: int  # its rows with no key

    def sentence(self, first: str) -> str:
        counts = (
            (self.repeated, "of them on several rows"),
            (self.lacking, "not found there"),
            (self.extra, f"left out for not being in {first}"),
            (self.blank, f"left out for having no {self.key}"),
        )
        rest = "".join(f", {count:,} {what}" for count, what in counts if count)
        return f"{self.name} was joined by {self.key}: {self.matched:,} matched{rest}."


@dataclass(frozen=True)
class Layout:
    """What was settled about the file as a whole. None where the format has no such thing."""

    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int = 1
    width: int = 0  # with any empty columns
    remarks: tuple[str, ...] = ()  # the notes that must stand beside any list of these patients
    joined: tuple[JoinedFile, ...] = ()
    on: tuple[str, ...] = ()  # as in ReadOptions, but as settled
    spread: tuple[str, ...] = ()
    patient: str = ""  # the key that holds together the rows which joining or spreading made

    @property
    def is_rearranged(self) -> bool:
        """Whether its rows are other than one file's own."""
        return bool(self.joined or self.spread)


@dataclass(frozen=True, eq=False)
class Table(Discreet):
    name: str
    file_hash: Hash  # SHA-256 of the file's bytes
    digest: str  # of those and how they were read; only for telling tables apart while running
    options: ReadOptions  # as they were asked for
    columns: tuple[Column, ...]
    # One row per data row. Numbers are float64, categories pandas categoricals of text,
    # dates datetime64 and text str.
    values: pd.DataFrame
    cells: pd.DataFrame  # the same shape: the file's own text, "" where blank
    notes: tuple[Note, ...]
    layout: Layout = Layout()

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    def counted_codes(self, column: Column) -> str:
        """Its likely codes for missing, each with the number of cells that hold it."""
        values = self.values[column.name]
        return ", ".join(
            f"{code} ({counted(int((values == float(code)).sum()), 'cell')})"
            for code in column.likely_codes
        )

    def cells_that_are(self, reason: str, column: Column) -> Bools:
        """Mark the rows whose cell was "unreadable", "censored" or a marker for "missing"."""
        texts = [cell.text for cell in column.odd_cells if cell.reason == reason]
        if not texts:
            return np.zeros(len(self.cells), dtype=bool)
        return self.cells[column.name].isin(texts).to_numpy()
