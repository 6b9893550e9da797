"""What a list calls its patients, how it groups them, and by what it knows them again."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import pandas as pd
import pyarrow as pa

from wardlight.core.arrays import Ints
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.intake.labelling import BY_PLACE, cells_in
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.new_patients import NewPatients
from wardlight.core.intake.reading.grid import TEXT
from wardlight.core.intake.table import Column
from wardlight.core.phrases import listed, quoted
from wardlight.core.triage.matching.matched_file import MatchedFile
from wardlight.core.triage.routine.roster import Roster, fact_named


@dataclass(frozen=True)
class ListChoices:
    """Each names a column of today's file. Blank leaves it to the file."""

    identifier: str = ""
    labels: tuple[str, ...] = ()
    group: str = ""
    made: datetime | None = None  # when the list is for, if not now


@dataclass(frozen=True, eq=False)
class Naming(Discreet):
    patients: NewPatients
    choices: ListChoices
    added: int  # the last entries, which have nothing but the identifier that was typed

    @classmethod
    def of(cls, ward: MatchedFile, choices: ListChoices) -> "Naming":
        return cls(ward.patients, choices, ward.added)

    def column(self, name: str) -> Column:
        columns = self.patients.table.columns
        for same in (str.__eq__, lambda a, b: fold_name(a) == fold_name(b)):
            for column in columns:
                if same(column.name, name) or same(column.header, name):
                    return column
        names = listed((column.name for column in columns), 30)
        raise WardlightError(f"The file has no column named {quoted(name)}. It has {names}.")

    @cached_property
    def heading(self) -> str:
        """Of the identifiers; "" if there are none."""
        name = self.choices.identifier or self.patients.identified_by
        return (self.column(name).header.strip() or name) if name else ""

    @cached_property
    def identifiers(self) -> pd.Series:
        """For each entry; "" where there is none."""
        own = self.patients.identifiers
        if not self.choices.identifier:
            return own.where(~own.str.startswith(BY_PLACE), "")
        return self._cells(self.choices.identifier).where(own.index < len(own) - self.added, own)

    @cached_property
    def labels(self) -> pd.Series:
        own = self.patients.identifiers
        if self.choices.identifier:
            own = self.identifiers.where(self.identifiers != "", own)
        if not self.choices.labels:
            return own
        joined = pd.Series("", own.index, dtype="str")
        for name in self.choices.labels:
            cells = self._cells(name)
            # A bare number says little beside another, or on a sheet.
            cells = cells.mask(cells.str.isdigit(), f"{self.column(name).name} " + cells)
            joined = joined.mask((joined != "") & (cells != ""), joined + " · ") + cells
        return joined.where(joined != "", own)

    @cached_property
    def groups(self) -> pd.Series | None:
        """Each entry's, such as its ward. Spellings that differ only in case are one."""
        if not self.choices.group:
            return None
        cells, name = self._cells(self.choices.group), self.column(self.choices.group).name
        cells = cells.groupby(cells.str.lower()).transform("first")
        return (f"{name}: " + cells).where(cells != "", f"{name} not given")

    def roster(self, entries: Ints) -> Roster:
        table, rows = self.patients.table, self.patients.first_rows[entries]
        facts = {
            fact: _as_arrow(table.cells[column.name]).take(rows)
            for column in table.columns
            if (fact := fact_named(column.header or column.name))
        }
        identifiers = _as_arrow(self.identifiers).take(entries)
        return Roster(self.heading, identifiers, facts, bool(self.choices.identifier))

    def _cells(self, name: str) -> pd.Series:
        """Of an entry's several rows, the latest that is filled in: a patient may have moved."""
        patients = self.patients
        cells = cells_in(patients.table, self.column(name).name)
        if len(cells) == len(patients):
            return cells.take(patients.first_rows).reset_index(drop=True).fillna("")
        rows = patients.entries.counted_rows
        latest = cells.take(rows).groupby(patients.entry_of_row[rows]).last()
        first = cells.groupby(patients.entry_of_row).first()
        return latest.reindex(first.index).fillna(first).fillna("")


def _as_arrow(texts: pd.Series) -> pa.Array:
    found = pa.array(texts.array, TEXT)
    return found.combine_chunks() if isinstance(found, pa.ChunkedArray) else found
