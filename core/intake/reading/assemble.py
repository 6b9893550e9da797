"""Put the columns together as a Table."""

import gc
import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks

from wardlight.core.arrays import Floats
from wardlight.core.errors import WardlightError
from wardlight.core.intake.names import tidy
from wardlight.core.intake.reading.account import column_notes
from wardlight.core.intake.reading.columns import Draft, read_columns, resolve_keys, text_array
from wardlight.core.intake.reading.layout import Arranged
from wardlight.core.intake.reading.remembered import ColumnSchema, ReadingSchema
from wardlight.core.intake.reading.shown import settle_cells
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
    drafts, block = read_columns(arranged, names, resolved, schema, known)
    file_hash = hashlib.sha256(data)
    digest = file_hash.copy()
    digest.update(repr((options, known)).encode())
    notes = (*(Note(None, text) for text in arranged.notes), *column_notes(drafts))
    axes = pd.RangeIndex(arranged.body.height), pd.Index(names, dtype="str")
    texts = [(text_array(d.scanned.texts), np.array([place])) for place, d in enumerate(drafts)]
    return Table(
        name,
        file_hash,
        digest.hexdigest(),
        options,
        tuple(draft.column() for draft in drafts),
        _values(drafts, block, *axes),
        create_dataframe_from_blocks(texts, *axes),
        notes,
        arranged.layout,
    )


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


def _values(drafts: list[Draft], block: Floats, index: pd.Index, names: pd.Index) -> pd.DataFrame:
    """The numbers stay one block, which keeps a wide table quick to build and to use.

    They are moved up within `block`, so the drafts' own values are spent afterwards.
    """
    places = [place for place, draft in enumerate(drafts) if draft.kind == "number"]
    for row, place in enumerate(places):
        if row != place:
            block[row] = block[place]
    blocks = [(block[: len(places)], np.array(places))] if places else []
    blocks += [
        (draft.values[None] if draft.kind == "date" else draft.values, np.array([place]))
        for place, draft in enumerate(drafts)
        if draft.kind != "number"
    ]
    frame: pd.DataFrame = create_dataframe_from_blocks(blocks, index, names)
    return frame
