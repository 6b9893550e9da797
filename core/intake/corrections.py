"""What was said about a file's columns, once the file is read another way."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from operator import attrgetter

from wardlight.core.intake.reading.combining.files import arrange_files
from wardlight.core.intake.reading.layout import Heading
from wardlight.core.intake.table import Column, Layout, ReadOptions, Table

_NAMING = attrgetter("sheet", "encoding", "separator", "header_row", "on", "spread")
_GRID = attrgetter("sheet", "separator", "on", "spread", "joined")


def with_missing_codes(options: ReadOptions, codes: Mapping[str, Iterable[str]]) -> ReadOptions:
    """With these codes, by column key, added to those that each column has."""
    added = {}
    for key, new in codes.items():
        before = options.of_column(key)
        added[key] = replace(
            before, missing_codes=tuple(dict.fromkeys((*before.missing_codes, *new)))
        )
    return replace(options, columns=options.columns | added)


def carry_corrections(content: bytes, before: Table | None, wanted: ReadOptions) -> ReadOptions:
    """`wanted`, with each column's corrections under its new key, or gone with the column."""
    is_same_file = before and before.file_hash.digest() == hashlib.sha256(content).digest()
    if not wanted.columns or (
        before and is_same_file and _NAMING(before.options) == _NAMING(wanted)
    ):
        return wanted
    arranged = arrange_files(content, before.name if before else "The file", wanted)
    keys = {heading.key: heading.key for heading in arranged.headings}
    if before:
        keys |= _new_keys(before, arranged.layout, arranged.headings)
    return replace(wanted, columns={keys[k]: v for k, v in wanted.columns.items() if k in keys})


def new_keys(before: Table, after: Table) -> dict[str, str]:
    """For each column that still exists, from its old key to its new one."""
    return _new_keys(before, after.layout, after.columns)


def _new_keys(before: Table, layout: Layout, after: Iterable[Heading | Column]) -> dict[str, str]:
    """Another header row or encoding changes a column's name, but not its place."""
    old, at = {column.key for column in before.columns}, {each.place: each.key for each in after}
    keys = {key: key for key in at.values() if key in old}
    if _GRID(before.layout) != _GRID(layout):
        return keys
    moved = (c for c in before.columns if c.key not in keys and c.place in at)
    return keys | {c.key: at[c.place] for c in moved if at[c.place] not in old}
