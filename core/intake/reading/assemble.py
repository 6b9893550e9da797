"""Put the columns together as a Table."""

import gc
import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import msgspec
import pandas as pd

from wardlight.core.errors import WardlightError
from wardlight.core.intake.names import tidy
from wardlight.core.intake.reading.account import column_notes
from wardlight.core.intake.reading.columns import read_columns, resolve_keys, text_array
from wardlight.core.intake.reading.layout import Arranged
from wardlight.core.intake.reading.measures import measured_columns
from wardlight.core.intake.reading.remembered import ColumnSchema, ReadingSchema
from wardlight.core.intake.reading.shown import settle_cells
from wardlight.core.intake.screening import screened
from wardlight.core.intake.table import Note, ReadOptions, Table
from wardlight.core.phrases import quoted


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A wide table makes many small objects and no cycles. Searching them doubles its time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@_collector_paused()
def assemble(
    data: bytes,
    name: str,
    arranged: Arranged,
    options: ReadOptions,
    schema: ReadingSchema | None = None,
    known: Mapping[str, ColumnSchema] | None = None,
) -> Table:
    """`known` gives, by key, the columns of this file that the `schema` has met before."""
    known = known or {}
    resolved = resolve_keys(options, arranged.headings)
    arranged = settle_cells(arranged, resolved, known)
    names = _names(arranged, resolved, schema, known)
    drafts = read_columns(arranged, names, resolved, schema, known)
    columns = measured_columns(drafts, resolved, is_cohort=schema is None)
    file_hash = hashlib.sha256(data)
    digest = file_hash.copy()
    digest.update(msgspec.json.encode((options, known), enc_hook=str))
    notes = (*(Note(None, text) for text in arranged.notes), *column_notes(drafts))
    values = {
        name: draft.scanned.values if draft.kind == "number" else draft.values
        for name, draft in zip(names, drafts, strict=True)
    }
    cells = {name: text_array(d.scanned.texts) for name, d in zip(names, drafts, strict=True)}
    table = Table(
        name,
        file_hash,
        digest.hexdigest(),
        options,
        tuple(columns),
        pd.DataFrame(values),
        pd.DataFrame(cells, copy=False),
        notes,
        arranged.layout,
    )
    # A later file must first be brought into the cohort's units.
    return table if schema else screened(table)


def _names(
    arranged: Arranged,
    options: ReadOptions,
    schema: ReadingSchema | None,
    known: Mapping[str, ColumnSchema],
) -> list[str]:
    reserved = {column.name for column in schema.columns} if schema else set()
    names = []
    for heading in arranged.headings:
        name = tidy(options.of_column(heading.key).name or "") or heading.key
        if heading.key in known:
            name = known[heading.key].name
        elif name in reserved:  # it must not pass for the cohort's column of that name
            name = f"{name} (not used)"
        names.append(name)
    name, uses = Counter(names).most_common(1)[0]
    if uses > 1:
        raise WardlightError(f"Two columns would be called {quoted(name)}. Give one another name.")
    return names
