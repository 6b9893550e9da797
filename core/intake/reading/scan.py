"""One quick pass that reads every plain number, leaving few cells to be looked at one by one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wardlight.core.arrays import Floats, Ints
from wardlight.core.intake.reading.grid import Body
from wardlight.core.intake.reading.plain import NO_MARK, OTHER, Forms, read_plain
from wardlight.core.intake.table import OddCell, Reason
from wardlight.core.work import checkpoint

_BATCH_CELLS = 2**18


@dataclass(slots=True)
class Scanned:
    """One column."""

    texts: pa.Array
    forms: Forms
    values: Floats  # of the plain numbers, with any mark as the decimal mark; a view to write into
    counts: list[int]  # of each form


def cancellably(texts: Iterable[str]) -> Iterator[str]:
    """The texts, for a loop over very many of them."""
    for place, text in enumerate(texts):
        if not place % 10_000:
            checkpoint()
        yield text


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
                float(values[place]) if reason in ("censored", "undetected", "converted") else None,
            )
            for place, reason in reasons.items()
            if (text := self.array[place].as_py()).strip()
        ]


def scan(body: Body) -> Iterator[Scanned]:
    values = np.empty((body.width, body.height))
    stride = body.top + body.height
    step = max(1, _BATCH_CELLS // stride)
    for start in range(0, body.width, step):
        checkpoint()
        cells = slice(start * stride, (start + step) * stride)
        texts, batch = body.cells[cells], values[start : start + step]
        forms, numbers = read_plain(texts)
        if len(stored := body.stored_numbers[cells]):
            forms[stored & (forms > NO_MARK) & (forms < OTHER)] = NO_MARK
        batch[:] = numbers.reshape(-1, stride)[:, body.top :]
        forms = forms.reshape(-1, stride)[:, body.top :]
        counts = [list(map(np.count_nonzero, forms == form)) for form in range(OTHER + 1)]
        for place, tally in enumerate(np.transpose(counts).tolist()):
            column = texts.slice(place * stride + body.top, body.height)
            yield Scanned(column, forms[place], batch[place], tally)
