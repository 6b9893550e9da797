"""Where a file shows one thing and stores another, settle which of them each column is read by."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pyarrow as pa

from wardlight.core.arrays import Bools, Floats
from wardlight.core.intake.reading.grid import TEXT, Storage
from wardlight.core.intake.reading.labels import Labelling, by_cohorts_labels, by_own_labels
from wardlight.core.intake.reading.layout import Arranged, Heading
from wardlight.core.intake.reading.remembered import ColumnSchema
from wardlight.core.intake.reading.scan import Distinct
from wardlight.core.intake.reading.spelling import parse_number
from wardlight.core.intake.reading.unpacking.cells import (
    CLOCK,
    DURATION,
    NUMBER,
    PADDED,
    PERCENT,
    SPELLED,
)
from wardlight.core.intake.table import Kind, ReadOptions
from wardlight.core.intake.words import names_identifier
from wardlight.core.phrases import listed, spelled

_HOURS = "h"
_SAMPLE = 500


def magnitude_of(values: Floats) -> float | None:
    """Roughly, the logarithm of a column's usual size."""
    sizes = np.abs(values)
    sizes = sizes[sizes > 0][:_SAMPLE]
    return round(float(np.log10(np.median(sizes))), 1) if len(sizes) else None


def settle_cells(
    arranged: Arranged, options: ReadOptions, known: Mapping[str, ColumnSchema]
) -> Arranged:
    body, headings = arranged.body, list(arranged.headings)
    formatted = body.formatted_columns()
    changed, decoded = {}, []
    for place, heading in enumerate(headings):
        schema = known.get(heading.key)
        if formatted[place] or heading.labels or heading.counts or (schema and schema.aliases):
            kind = options.of_column(heading.key).kind
            column = _Column(heading, *body.column(place), kind, schema)
            column.settle()
            headings[place], changed[place] = column.heading, (column.texts, column.storage)
            decoded += column.decoded
    if not changed:
        return arranged
    remarks = [f"Codes were read as in the cohort: {listed(decoded, 3)}."] if decoded else []
    return replace(
        arranged,
        headings=headings,
        body=body.with_columns(changed),
        layout=replace(arranged.layout, remarks=(*arranged.layout.remarks, *remarks)),
        notes=[*arranged.notes, *remarks],
    )


class _Column:
    def __init__(
        self,
        heading: Heading,
        texts: pa.Array,
        storage: Storage,
        kind: Kind | None,
        known: ColumnSchema | None,
    ) -> None:
        self.heading, self.texts, self.storage = heading, texts, storage.copy()
        self.kind, self.known = kind, known
        self.wanted = kind or (known.kind if known else None)
        self.decoded: list[str] = []

    def settle(self) -> None:
        if self.heading.labels or (self.known and self.known.aliases):
            self._labels()
        if self.heading.counts and self.wanted == "number":
            counts = self.heading.counts
            self._rewrite(self.storage == SPELLED, lambda text: counts.get(text, text), NUMBER)
        if (rows := self.storage == PERCENT).any():
            self._percentages(rows)
        if (rows := self.storage == PADDED).any() and self._is_measurement(rows):
            self._rewrite(rows, lambda text: str(int("".join(filter(str.isdigit, text)))), NUMBER)
        in_hours = self.known.unit == _HOURS if self.known else (self.storage == DURATION).any()
        if in_hours and (rows := self.storage >= CLOCK).any():
            self._rewrite(rows, _hours, NUMBER)
            self.heading = replace(self.heading, unit=_HOURS)

    def _labels(self) -> None:
        distinct = Distinct(self.texts)
        cells, labelling = distinct.texts(), Labelling()
        if self.heading.labels:
            labelling = by_own_labels(cells, self.heading.labels, self.kind, self.known)
        elif self.known:
            labelling = by_cohorts_labels(cells, self.known)
            pairs = [f"{a} = {b}" for a, b in sorted(labelling.rewritten.items()) if a != b]
            self.decoded = [f"{self.known.name} ({listed(pairs, 4)})"] if pairs else []
        rows = np.array([cell in labelling.rewritten for cell in cells])[distinct.codes]
        self._rewrite(rows, labelling.rewritten.__getitem__, SPELLED)
        declared = self.heading.missing_codes
        labels = [self.heading.labels[code] for code in declared if code in self.heading.labels]
        codes = (*declared, *labels, *labelling.missing_codes)
        self.heading = replace(self.heading, aliases=labelling.aliases, missing_codes=codes)

    def _percentages(self, rows: Bools) -> None:
        """97% is 97, unless the cohort's numbers, or else the column's bare ones, are like 0.97."""
        if self.known and self.known.unit == "%":
            return
        usual = self.known.magnitude if self.known else None
        if usual is None:
            usual = magnitude_of(self._bare_numbers(~rows))
        own = magnitude_of(self._bare_numbers(rows))
        if usual is None or own is None:
            # A model that kept no magnitude was made when percentages were read as fractions.
            fractions = self.known is not None and self.known.magnitude is None
        else:
            fractions = usual <= 0.1 and own - usual > 1  # nearer to a hundred times than to once
        if fractions:
            self._rewrite(rows, lambda text: f"{Decimal(text).scaleb(-2).normalize():f}", NUMBER)
        else:
            self.heading = replace(self.heading, unit="%")

    def _is_measurement(self, padded: Bools) -> bool:
        """A pressure may be padded to 095 to line it up. An identifier's zeros are part of it."""
        if self.wanted:
            return self.wanted == "number"
        shown = Distinct(self.texts.filter(padded))
        short = all(text.isdigit() and len(text) <= 3 for text in shown.texts())
        return short and shown.counts.max() > 1 and not names_identifier(self.heading.key)

    def _bare_numbers(self, rows: Bools) -> Floats:
        distinct = Distinct(self.texts.filter(rows))
        numbers = (parse_number(text) for text in distinct.texts()[:_SAMPLE])
        values = [number.value if number and not number.unit else np.nan for number in numbers]
        return np.array(values)[distinct.codes[distinct.codes < _SAMPLE]]

    def _rewrite(self, rows: Bools, rewrite: Callable[[str], str], storage: int) -> None:
        distinct = Distinct(self.texts, np.flatnonzero(rows))
        order = np.arange(len(self.texts))
        order[distinct.rows] = len(order) + distinct.codes
        rewritten = pa.array(map(rewrite, distinct.texts()), TEXT)
        self.texts = pa.concat_arrays([self.texts, rewritten]).take(order)
        self.storage[rows] = storage


def _hours(time: str) -> str:
    hours, minutes, seconds = (abs(float(part)) for part in time.split(":"))
    return spelled((hours + minutes / 60 + seconds / 3600) * (-1 if time[0] == "-" else 1))
