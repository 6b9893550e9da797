"""Every cell of a sheet or text file, as text, before anything is known about it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wardlight.core.arrays import Bools, Ints
from wardlight.core.intake.reading.unpacking.cells import NUMBER

TEXT = pa.large_string()
SPACES = bytes(range(33)).decode()  # and control characters
EMPTY = np.uint8(255)  # a byte that UTF-8 never uses
Letters = NDArray[np.uint8]
Storage = NDArray[np.uint8]  # how the file holds each cell: SPELLED, NUMBER and so on


def flags(array: pa.Array) -> Bools:
    return np.asarray(array.to_numpy(zero_copy_only=False), dtype=bool)


def bytes_of(texts: pa.Array) -> tuple[Ints, Letters]:
    """Where each text starts and the last one ends, and the bytes that those places point into."""
    _, offsets, letters = texts.buffers()
    return (
        np.frombuffer(offsets, np.int64, len(texts) + 1, texts.offset * 8),
        np.frombuffer(letters, np.uint8),
    )


def first_letters(texts: pa.Array) -> Letters:
    """Each text's first byte, or EMPTY."""
    offsets, letters = bytes_of(texts)
    if not len(letters):
        return np.full(len(texts), EMPTY)
    return np.where(offsets[1:] > offsets[:-1], letters.take(offsets[:-1], mode="clip"), EMPTY)


def spread(count: int, most: int) -> Ints:
    """Up to `most` evenly spaced places among `count`, the first and last included."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


@dataclass(frozen=True, eq=False)
class Grid:
    """One array holds column after column, so that a wide table costs no more than a tall one."""

    cells: pa.Array
    height: int
    width: int
    storage: Storage | None = None
    row_lengths: Ints | None = None  # of a text file whose rows differ in length
    quotes_first_cells: bool = False  # of such a file: every line starts with a quotation mark
    spans: tuple[tuple[int, int, int], ...] = ()  # cells merged across: row, left, right

    @classmethod
    def from_rows(
        cls,
        cells: pa.Array,
        row_lengths: Ints,
        storage: Storage | None = None,
    ) -> "Grid":
        """Build from cells that lie row after row. Short rows are padded."""
        height, width = len(row_lengths), int(row_lengths.max(initial=0))
        places = np.arange(width)[:, None]
        order = (np.cumsum(row_lengths) - row_lengths + places).ravel()
        if len(order) == len(cells):
            stored = None if storage is None else storage[order]
            return cls(cells.take(order), height, width, stored)
        padded = cells.take(pa.array(order, mask=(places >= row_lengths).ravel()))
        return cls(padded.fill_null(""), height, width, row_lengths=row_lengths)

    @cached_property
    def filled(self) -> Bools:
        """Columns × rows: whether the cell holds more than spaces, even wide or no-break ones."""
        first = first_letters(self.cells)
        filled: Bools = first != EMPTY
        doubtful = np.flatnonzero((first <= ord(" ")) | (filled & (first >= 0x80)))
        trimmed = pc.utf8_ltrim(self.cells.take(doubtful), SPACES + "\xa0\u3000")
        filled[doubtful] = flags(pc.not_equal(trimmed, ""))
        return np.asarray(filled).reshape(self.width, self.height)

    @cached_property
    def filled_rows(self) -> Bools:
        return np.asarray(self.filled.any(axis=0))

    def column(self, place: int) -> pa.Array:
        return self.cells.slice(place * self.height, self.height)

    def row(self, row: int, columns: Ints | None = None) -> list[str]:
        places = np.arange(self.width) if columns is None else columns
        return list(self.cells.take(places * self.height + row).to_pylist())

    def select(self, columns: Bools, rows: Bools) -> "Body":
        top, height = int(np.argmax(rows)), int(rows.sum())
        stored = np.empty(0, dtype=np.uint8) if self.storage is None else self.storage
        if columns.all() and top + height == self.height:  # the usual case needs no copy
            return Body(self.cells, stored, self.width, height, top)
        kept = np.outer(columns, rows).ravel()
        stored = stored[kept] if len(stored) else stored
        return Body(self.cells.filter(kept), stored, int(columns.sum()), height, 0)


@dataclass(frozen=True, eq=False)
class Body:
    """The patients' cells: in each column, `height` of them after `top` that are passed over."""

    cells: pa.Array
    storage: Storage  # empty for a text file
    width: int
    height: int
    top: int

    @cached_property
    def stored_numbers(self) -> Bools:
        """The cells that the file holds as numbers, so that their decimal mark is ours."""
        return self.storage >= NUMBER

    def formatted_columns(self) -> Bools:
        """Which hold a cell whose text was shaped by its display format."""
        by_column = self.storage.reshape(self.width, -1)[:, self.top :]
        return np.asarray(by_column.max(axis=1, initial=0) > NUMBER)

    def column(self, place: int) -> tuple[pa.Array, Storage]:
        start = place * (self.top + self.height) + self.top
        cells = slice(start, start + self.height)
        storage = self.storage[cells] if len(self.storage) else np.zeros(self.height, np.uint8)
        return self.cells[cells], storage

    def with_columns(self, changed: Mapping[int, tuple[pa.Array, Storage]]) -> "Body":
        columns = (changed.get(place) or self.column(place) for place in range(self.width))
        texts, storage = zip(*columns, strict=True)
        return replace(self, cells=pa.concat_arrays(texts), storage=np.concatenate(storage), top=0)
