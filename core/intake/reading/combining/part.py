"""One of the files, as columns of text that can be looked up and laid side by side."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wardlight.core.arrays import Ints
from wardlight.core.intake import words
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.reading.grid import TEXT, Body, Storage, flags
from wardlight.core.intake.reading.kinds import find_kind
from wardlight.core.intake.reading.layout import Arranged, Heading
from wardlight.core.intake.reading.scan import Scanned, scan

NOWHERE = -1  # in place of a row, for a blank cell


@dataclass(frozen=True, eq=False)
class Cells:
    heading: Heading
    texts: pa.Array
    storage: Storage
    dates_results: bool = False  # it says when each of its file's rows was taken
    is_result: bool = False  # of a long export, so it holds for its own time alone

    @property
    def name(self) -> str:
        return self.heading.key

    def called(self, name: str) -> "Cells":
        return self if name == self.name else replace(self, heading=replace(self.heading, key=name))

    def take(self, rows: Ints) -> "Cells":
        absent = rows == NOWHERE
        if not absent.any():
            return replace(self, texts=self.texts.take(rows), storage=self.storage[rows])
        # A blank at the end is much quicker than nulls that must then be filled.
        texts = pa.concat_arrays([self.texts, pa.array([""], TEXT)])
        rows = np.where(absent, len(self.texts), rows)
        storage = np.append(self.storage, np.uint8(0))
        return replace(self, texts=texts.take(rows), storage=storage[rows])

    def then(self, other: "Cells") -> "Cells":
        texts = pa.concat_arrays([self.texts, other.texts])
        return replace(self, texts=texts, storage=np.append(self.storage, other.storage))

    @cached_property
    def coded(self) -> tuple[Ints, pa.Array]:
        """Each cell's number among the distinct texts, and those texts without their spaces."""
        found = self.texts.dictionary_encode()
        return found.indices.to_numpy().astype(np.int64), pc.utf8_trim_whitespace(found.dictionary)

    def codes(self) -> Ints:
        """Equal for equal texts, and NOWHERE for a blank."""
        codes, texts = self.coded
        is_blank = flags(pc.equal(texts, ""))
        return np.where(is_blank[codes], NOWHERE, codes) if is_blank.any() else codes

    @cached_property
    def holds_dates(self) -> bool:
        return find_kind(scanned(self.texts[:100]), self.name) == "date"

    def tells_time(self) -> bool:
        return words.names_time(self.name) or words.names_day(self.name) or self.holds_dates


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    columns: list[Cells]

    @classmethod
    def of(cls, name: str, arranged: Arranged) -> "Part":
        origin = (name, arranged.layout.separator)
        columns = [
            Cells(replace(heading, origin=origin), *arranged.body.column(place))
            for place, heading in enumerate(arranged.headings)
        ]
        return cls(name, columns)

    def __len__(self) -> int:
        return len(self.columns[0].texts)

    @property
    def time(self) -> Cells | None:
        return next((column for column in self.columns if column.dates_results), None)

    def changed(self, changes: Mapping[Cells, Cells | None]) -> "Part":
        """With these columns replaced, or removed."""
        return replace(self, columns=[new for c in self.columns if (new := changes.get(c, c))])

    def find(self, names: Iterable[str]) -> Cells | None:
        """The column under any of these names, forgiving case, spaces and accents."""
        return next((self._by_name[n] for n in map(fold_name, names) if n in self._by_name), None)

    @cached_property
    def _by_name(self) -> dict[str, Cells]:
        return {fold_name(column.name): column for column in reversed(self.columns)}

    def body(self) -> Body:
        texts = pa.concat_arrays([column.texts for column in self.columns])
        storage = np.concatenate([column.storage for column in self.columns])
        return Body(
            texts, storage if storage.any() else storage[:0], len(self.columns), len(self), 0
        )


def scanned(texts: pa.Array) -> Scanned:
    return next(scan(Body(texts, np.zeros(0, np.uint8), 1, len(texts), 0)))


def combined_codes(columns: Iterable[Ints]) -> Ints:
    """One number for each combination, from 0 in order of appearance. NOWHERE is a value too."""
    codes, *rest = columns
    for column in rest:
        codes = pd.factorize(codes * (int(column.max()) + 2) + column + 1)[0]
    return codes if rest else pd.factorize(codes)[0]


def first_places(codes: Ints, size: int) -> Ints:
    """For each code below `size`, the first row that has it, or NOWHERE."""
    places = np.full(size + 1, NOWHERE)  # the spare one takes the rows that have no code
    places[codes[::-1]] = np.arange(len(codes))[::-1]
    return places[:size]


def varies(codes: Ints, groups: Ints) -> bool:
    """Whether any group has two values. A blank differs from nothing."""
    filled = codes != NOWHERE
    firsts = first_places(np.where(filled, groups, NOWHERE), int(groups.max()) + 1)
    return bool((filled & (codes[firsts][groups] != codes)).any())


def turns_of(codes: Ints) -> Ints:
    """How many earlier rows have the same code."""
    if np.diff(np.sort(codes)).all():
        return np.zeros_like(codes)
    return np.asarray(pd.Series(codes).groupby(codes).cumcount())
