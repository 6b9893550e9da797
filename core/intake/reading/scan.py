"""One quick pass that reads every plain number, leaving few cells to be looked at one by one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from core.arrays import Floats, Ints
from core.intake.reading import spelling
from core.intake.reading.grid import TEXT, Grid, flags, lengths, spread
from core.intake.table import OddCell
from core.work import checkpoint

Forms = NDArray[np.int8]
Reason = Literal["missing", "unreadable", "censored"]

_BATCH_CELLS = 2**18
_PLAIN = r"^-?(?:0|[1-9][0-9]{0,14})(?:[.,][0-9]+(?:[eE][+-]?[0-9]{1,2})?)?$"


@dataclass(slots=True)
class Scanned:
    """One column."""

    texts: pa.Array
    forms: Forms
    values: Floats  # of the plain numbers, with any mark as the decimal mark; a view to write into
    counts: list[int]  # of each form


class Distinct:
    """The different spellings among some rows of a column, so that each is judged once."""

    def __init__(self, texts: pa.Array, rows: Ints | None = None) -> None:
        self.rows = np.arange(len(texts)) if rows is None else rows
        encoded = (texts if rows is None else texts.take(rows)).dictionary_encode()
        self.array = encoded.dictionary
        self.codes: Ints = encoded.indices.to_numpy()
        self.counts: Ints = np.bincount(self.codes, minlength=len(self.array))

    def texts(self) -> list[str]:
        return list(self.array.to_pylist())

    def odd_cells(self, reasons: dict[int, Reason], values: Sequence[float] = ()) -> list[OddCell]:
        """List the spellings at these places, other than blanks."""
        if not reasons:
            return []
        first = np.empty(len(self.array), dtype=np.int64)
        first[self.codes[::-1]] = self.rows[::-1]
        return [
            OddCell(
                text,
                reason,
                int(self.counts[place]),
                int(first[place]) + 1,
                float(values[place]) if reason == "censored" else None,
            )
            for place, reason in reasons.items()
            if (text := self.array[place].as_py()).strip()
        ]


def scan(grid: Grid, values: Floats) -> Iterator[Scanned]:
    """Scan each column, writing its numbers into its row of `values`."""
    step = max(1, _BATCH_CELLS // grid.height)
    for start in range(0, grid.width, step):
        checkpoint()
        count = min(step, grid.width - start)
        cells = slice(start * grid.height, (start + count) * grid.height)
        forms, numbers = _scan_batch(grid.cells[cells])
        if grid.stored_numbers is not None:
            forms[grid.stored_numbers[cells] & ~np.isnan(numbers)] = spelling.NO_MARK
        forms = forms.reshape(count, grid.height)
        values[start : start + count] = numbers.reshape(count, grid.height)
        tally = [_count_in_rows(forms == form) for form in range(spelling.OTHER + 1)]
        for place, counts in enumerate(np.transpose(tally).tolist(), start):
            yield Scanned(grid.column(place), forms[place - start], values[place], counts)


def _count_in_rows(marked: NDArray[np.bool_]) -> Ints:
    if len(marked) == 1:  # several times faster than along an axis
        return np.array([np.count_nonzero(marked)])
    return np.asarray(marked.sum(axis=1))


def _scan_batch(texts: pa.Array) -> tuple[Forms, Floats]:
    sample = texts.take(spread(len(texts), len(texts) // 20 + 1))
    if len(sample.unique()) * 2 > len(sample):
        return _scan_each(texts)
    encoded = texts.dictionary_encode()
    forms, values = _scan_each(encoded.dictionary)
    codes = encoded.indices.to_numpy()
    return forms.take(codes), values.take(codes)


def _scan_each(texts: pa.Array) -> tuple[Forms, Floats]:
    plain = flags(pc.match_substring_regex(texts, _PLAIN))
    forms = np.where(lengths(texts) > 0, np.int8(spelling.OTHER), np.int8(spelling.BLANK))
    values = np.full(len(texts), np.nan)
    if not plain.any():
        return forms, values
    numbers = texts.filter(plain)
    offsets = np.frombuffer(numbers.buffers()[1], np.int64, len(numbers) + 1, numbers.offset * 8)
    letters = np.frombuffer(numbers.buffers()[2], np.uint8, offsets[-1])
    commas = letters == ord(",")
    found = np.full(len(numbers), spelling.NO_MARK, dtype=np.int8)
    found[pc.find_substring(numbers, ".").to_numpy() >= 0] = spelling.POINT
    if commas.any():
        found[pc.find_substring(numbers, ",").to_numpy() >= 0] = spelling.COMMA
        letters = np.where(commas, np.uint8(ord(".")), letters)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(letters)]
        numbers = pa.Array.from_buffers(TEXT, len(numbers), buffers)
    parsed = pc.cast(numbers, pa.float64()).to_numpy()
    three_decimals = (letters[np.maximum(offsets[1:] - 4, offsets[:-1])] == ord(".")) & (
        np.diff(offsets) > 4
    )
    size = np.abs(parsed)
    unsure = three_decimals & (size >= 1) & (size < 1000)
    unsure &= (letters[offsets[1:] - 2] | 32) != ord("e")
    found[unsure] += spelling.UNSURE_POINT - spelling.POINT
    forms[plain], values[plain] = found, parsed
    return forms, values
