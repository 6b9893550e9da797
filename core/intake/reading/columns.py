"""Give each column its kind and its values."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from wardlight.core.errors import WardlightError
from wardlight.core.intake.names import fold_name, tidy
from wardlight.core.intake.reading.codes import (
    blatant_codes,
    likely_codes,
    names_duration,
    zeros_in_step,
)
from wardlight.core.intake.reading.dates import DateColumn
from wardlight.core.intake.reading.grid import TEXT
from wardlight.core.intake.reading.kinds import find_kind
from wardlight.core.intake.reading.layout import Arranged, Heading
from wardlight.core.intake.reading.levels import fold_level, read_levels, read_text
from wardlight.core.intake.reading.numbers import Expected, NumberColumn
from wardlight.core.intake.reading.plain import BLANK, OTHER
from wardlight.core.intake.reading.remembered import ColumnSchema, ReadingSchema
from wardlight.core.intake.reading.scan import Scanned, scan
from wardlight.core.intake.reading.settle import OTHER_MARK, Conventions
from wardlight.core.intake.reading.spelling import fold_unit
from wardlight.core.intake.reading.ticks import blanks_as_no, holds_only_ticks
from wardlight.core.intake.table import (
    AmbiguousFileError,
    Blank,
    Column,
    Kind,
    Mark,
    OddCell,
    ReadOptions,
)
from wardlight.core.phrases import MOST_NAMED, counted, listed, quoted, spelled
from wardlight.core.work import checkpoint

TEXT_TYPE = pd.StringDtype("pyarrow", na_value=np.nan)
_NO_CODES = frozenset[str]()


@dataclass(slots=True)
class Draft:
    """A column on its way to being read."""

    heading: Heading
    name: str
    kind: Kind
    scanned: Scanned
    known: ColumnSchema | None
    codes: tuple[str, ...]
    reader: NumberColumn | DateColumn | None = None
    values: Any = None  # unless they are numbers, which stay in `scanned`
    missing: int = 0
    blank: Blank | None = None
    ticked: bool = False
    decimal: Mark | None = None
    day_first: bool | None = None
    likely: list[float] = field(default_factory=list)
    odd_cells: list[OddCell] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def folded_codes(self) -> frozenset[str]:
        if not self.codes:
            return _NO_CODES
        return frozenset(fold(code) for code in self.codes for fold in (fold_level, _lower))

    def column(self) -> Column:
        unit = self.reader.unit if isinstance(self.reader, NumberColumn) else ""
        unit = unit or self.heading.unit
        if self.known and (not unit or fold_unit(unit) == fold_unit(self.known.unit)):
            unit = self.known.unit
        return Column(
            self.name,
            self.kind,
            self.missing,
            unit,
            self.heading.header,
            self.heading.key,
            self.decimal,
            self.day_first,
            self.codes,
            tuple(map(spelled, self.likely)),
            tuple(self.odd_cells),
            self.heading.place,
            self.blank,
            self.ticked,
            tuple(self.heading.aliases.items()),
            label=self.heading.label and tidy(self.heading.label),
        )


def _lower(code: str) -> str:
    return tidy(code).lower()


def resolve_keys(options: ReadOptions, headings: list[Heading]) -> ReadOptions:
    """The options with each column under its exact key, however it was typed."""
    keys = {heading.key for heading in headings}
    if keys >= options.columns.keys():
        return options
    columns = {}
    for given, overrides in options.columns.items():
        alike = [given] if given in keys else [k for k in keys if fold_name(k) == fold_name(given)]
        if len(alike) != 1:
            raise WardlightError(f"A reading option names {quoted(given)}, which is not a column.")
        columns[alike[0]] = overrides
    return replace(options, columns=columns)


def read_columns(
    arranged: Arranged,
    names: list[str],
    options: ReadOptions,
    schema: ReadingSchema | None,
    known: Mapping[str, ColumnSchema],
) -> list[Draft]:
    options = replace(options, brackets=options.brackets or (schema.brackets if schema else None))
    drafts = [
        _start(heading, name, scanned, options, known.get(heading.key))
        for heading, name, scanned in zip(
            arranged.headings, names, scan(arranged.body), strict=True
        )
    ]
    of_file = {
        origin: Conventions(
            options,
            origin[1] if origin else arranged.layout.separator,
            (draft.reader for draft in drafts if draft.heading.origin == origin),
            schema,
        )
        for origin in {heading.origin for heading in arranged.headings}
    }
    for draft in drafts:
        checkpoint()
        conventions = of_file[draft.heading.origin]
        try:
            _finish(draft, conventions)
        except AmbiguousFileError:
            if schema is None or draft.known:
                raise
            # The model does not use this column, so it is not worth a question.
            draft.kind, draft.reader = "text", None
            _finish(draft, conventions)
        _read_blanks(draft, options.blank)
    _find_codes([draft for draft in drafts if draft.kind == "number"], options, schema is None)
    return drafts


def _start(
    heading: Heading, name: str, scanned: Scanned, options: ReadOptions, known: ColumnSchema | None
) -> Draft:
    checkpoint()
    asked = options.of_column(heading.key)
    kind = asked.kind or (known.kind if known else find_kind(scanned, heading.key))
    codes = (*(known.missing_codes if known else ()), *options.missing_codes, *asked.missing_codes)
    codes += tuple(heading.missing_codes)
    draft = Draft(heading, name, kind, scanned, known, tuple(dict.fromkeys(codes)))
    draft.blank = asked.blank or ("no" if known and known.blank_is_no else None)
    if kind in ("category", "text") and not (asked.kind or known) and _mostly_numbers(scanned):
        example = scanned.texts[int(np.argmax(scanned.forms == OTHER))].as_py()
        draft.remarks.append(
            f"Not read as numbers, since it holds cells such as {quoted(example)}."
        )
    if kind == "number":
        unit = heading.unit or (known.unit if known else "")
        expected = Expected(heading.key, unit, draft.folded_codes(), options.brackets)
        expected.known, expected.stated, expected.declared = known, heading.unit, asked.measure
        expected.blank_is_no = draft.blank == "no" or (
            options.blank == "no" and not (scanned.values == 0).any()
        )
        draft.reader = NumberColumn(scanned, expected)
    elif kind == "date":
        draft.reader = DateColumn(scanned)
    return draft


def _mostly_numbers(scanned: Scanned) -> bool:
    return 0 < 2 * scanned.counts[OTHER] <= len(scanned.forms) - scanned.counts[BLANK]


def _finish(draft: Draft, conventions: Conventions) -> None:
    key, texts = draft.heading.key, draft.scanned.texts
    if isinstance(draft.reader, NumberColumn):
        conventions.check_brackets(key, draft.reader)
        draft.decimal = conventions.decimal(key, draft.reader, draft.known)
        _finish_numbers(draft, draft.reader)
        draft.decimal = draft.decimal or conventions.sole_mark
    elif isinstance(draft.reader, DateColumn):
        draft.day_first = conventions.day_first(key, draft.reader, draft.known)
        draft.values, draft.odd_cells = draft.reader.read(draft.day_first, draft.folded_codes())
        if draft.reader.example:
            order = "day" if draft.day_first else "month"
            draft.remarks.append(
                f"Dates such as {quoted(draft.reader.example)} put the {order} first."
            )
    elif draft.kind == "category":
        draft.values, draft.odd_cells, merged = read_levels(
            texts, draft.folded_codes(), draft.name, draft.known
        )
        if merged:
            pairs = [f"{quoted(spelling)} as {quoted(level)}" for spelling, level in merged]
            draft.remarks.append(f"Read {listed(pairs, MOST_NAMED)}.")
    else:
        trimmed, draft.odd_cells = read_text(texts, draft.folded_codes())
        draft.values = text_array(trimmed)
    if draft.kind != "number":
        draft.missing = int(pd.isna(draft.values).sum())


def _read_blanks(draft: Draft, in_ticked_columns: Blank | None) -> None:
    blanks, is_number = draft.scanned.counts[BLANK], draft.kind == "number"
    if draft.kind in ("date", "text"):
        return
    values = draft.scanned.values if is_number else draft.values
    draft.ticked = bool(blanks) and holds_only_ticks(values, draft.name)
    if draft.ticked:
        draft.blank = draft.blank or in_ticked_columns
    if draft.blank != "no":
        return
    blank = draft.scanned.forms == BLANK
    if is_number:
        draft.scanned.values[blank] = 0
    else:
        levels = draft.known.levels if draft.known else ()
        draft.values = blanks_as_no(draft.values, blank, draft.name, levels)
    draft.missing = int(pd.isna(draft.scanned.values if is_number else draft.values).sum())
    draft.remarks.append(f"Blank means no ({counted(blanks, 'cell')}).")


def text_array(texts: pa.Array) -> Any:
    return pd.arrays.ArrowStringArray(pa.chunked_array([texts], TEXT), dtype=TEXT_TYPE)  # type: ignore[call-arg]


def _finish_numbers(draft: Draft, reader: NumberColumn) -> None:
    if draft.decimal and (thousands := OTHER_MARK[draft.decimal]) in reader.unsure_marks():
        text, _, value = reader.example(thousands)
        reader.take_as_thousands(thousands)
        draft.remarks.append(f"Read {quoted(text)} and the like as thousands: {value * 1000:.0f}.")
    if reader.unit:
        draft.remarks.append(f"The cells give their unit, {reader.unit}.")
    _apply_codes(draft, reader, reader.coded_values(draft.codes) if draft.codes else [])


def _apply_codes(draft: Draft, reader: NumberColumn, codes: list[float]) -> None:
    if codes:
        reader.drop(codes)
    draft.odd_cells = reader.odd_cells
    draft.missing = 0 if draft.blank == "no" else draft.scanned.counts[BLANK]
    if draft.odd_cells or reader.counts[OTHER]:
        draft.missing = int(np.count_nonzero(np.isnan(draft.scanned.values)))


def _find_codes(drafts: list[Draft], options: ReadOptions, is_cohort: bool) -> None:
    """A later file has only its cohort's codes, so that no row's reading depends on the others."""
    for draft in drafts:
        checkpoint()
        assert isinstance(draft.reader, NumberColumn)
        limits = draft.reader.limits().values()
        draft.likely = [code for code in likely_codes(draft.scanned.values) if code not in limits]
    columns = {place: draft.scanned.values for place, draft in enumerate(drafts)}
    coded = [place for place, draft in enumerate(drafts) if 0 in draft.likely]
    for place in set(zeros_in_step(columns, coded)).difference(coded):
        drafts[place].likely.append(0.0)
    blatant = _blatant_codes(drafts) if is_cohort else {}
    for draft in drafts:
        codes = draft.likely
        if codes and not options.likely_codes_missing:
            as_written = options.of_column(draft.heading.key).kind == "number"
            codes = [] if as_written else blatant.get(draft.name, [])
            if codes:
                verb = "is" if len(codes) == 1 else "are"
                named = listed(map(spelled, codes), len(codes))
                draft.remarks.append(f"{named} {verb} too far from the rest to be measured.")
        if codes:
            assert isinstance(draft.reader, NumberColumn)
            _apply_codes(draft, draft.reader, codes)
            draft.codes = (*draft.codes, *map(spelled, codes))
            draft.likely = [code for code in draft.likely if code not in codes]


def _blatant_codes(drafts: list[Draft]) -> dict[str, list[float]]:
    coded = [draft for draft in drafts if any(draft.likely)]

    def blatant(draft: Draft, may_be_assay: bool) -> list[float]:
        return blatant_codes(draft.scanned.values, draft.likely, may_be_assay)

    sure = {code for draft in coded for code in blatant(draft, not names_duration(draft.name))}
    # What is a code in one of the file's columns is no analyser's ceiling in another.
    return {draft.name: [code for code in blatant(draft, False) if code in sure] for draft in coded}
