"""The cells of an earlier export, as text by heading."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from wardlight.core.errors import WardlightError
from wardlight.core.intake.reading.decode import as_utf8
from wardlight.core.intake.reading.grid import TEXT
from wardlight.core.intake.reading.layout import arrange
from wardlight.core.intake.table import ReadOptions

AS_WRITTEN = ReadOptions(header_row=1, keep_all_rows=True)
_EXPORT_START = re.compile(rb"(?:\xef\xbb\xbf)?row([,;\t])")


def list_cells(
    content: bytes, name: str, is_needed: Callable[[str], bool]
) -> Mapping[str, pa.Array]:
    """Any form of table will do. Text is read in part, which is several times quicker."""
    if start := _EXPORT_START.match(content):
        with suppress(ValueError, KeyError, csv.Error):
            return _InPart(content, name, start[1].decode(), is_needed)
    return _whole(content, name)


def _whole(content: bytes, name: str) -> dict[str, pa.Array]:
    try:
        arranged = arrange(content, AS_WRITTEN)
    except WardlightError as error:
        raise WardlightError(f"{name} could not be read. {error}") from None
    return {h.header.strip(): arranged.body.column(i)[0] for i, h in enumerate(arranged.headings)}


class _InPart(Mapping[str, pa.Array]):
    """The columns that a comparison needs at once; the rest when one of them is asked for."""

    def __init__(
        self, content: bytes, name: str, separator: str, is_needed: Callable[[str], bool]
    ) -> None:
        self._content, self._name = content, name
        text = content if content.startswith(codecs.BOM_UTF8) else as_utf8(content, None)[0]
        lines = io.TextIOWrapper(io.BytesIO(text), "utf-8-sig", newline="")
        headings = next(csv.reader(lines, delimiter=separator))
        self._headings = dict.fromkeys(filter(None, map(str.strip, headings)))
        needed = [each for each in self._headings if is_needed(each)]
        table = arrow_csv.read_csv(
            pa.BufferReader(text),
            arrow_csv.ReadOptions(use_threads=False),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(needed, TEXT), include_columns=needed
            ),
        )
        self._needed = {each: table[each].combine_chunks() for each in needed}
        if not len(table) or not pc.all(pc.ascii_is_decimal(table["row"])).as_py():
            raise ValueError("Its lines have been edited.")

    @cached_property
    def _all(self) -> dict[str, pa.Array]:
        return _whole(self._content, self._name)

    def __getitem__(self, heading: str) -> pa.Array:
        if heading not in self._headings:
            raise KeyError(heading)
        return (self._needed if heading in self._needed else self._all)[heading]

    def __contains__(self, heading: object) -> bool:
        return heading in self._headings

    def __iter__(self) -> Iterator[str]:
        return iter(self._headings)

    def __len__(self) -> int:
        return len(self._headings)
