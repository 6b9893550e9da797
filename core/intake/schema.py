"""Read a new file as the cohort was read, however few rows it has."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType

from wardlight.core.errors import WardlightError
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.reading.assemble import assemble
from wardlight.core.intake.reading.classifications import zeros_matter
from wardlight.core.intake.reading.columns import resolve_keys
from wardlight.core.intake.reading.combining.files import arrange_files
from wardlight.core.intake.reading.labels import aliases_to_keep
from wardlight.core.intake.reading.layout import Arranged
from wardlight.core.intake.reading.numbers import is_zero_or_one
from wardlight.core.intake.reading.remembered import ColumnSchema, ReadingSchema
from wardlight.core.intake.reading.same_measurement import by_measurement
from wardlight.core.intake.reading.shown import magnitude_of
from wardlight.core.intake.reading.undetected import undetected_later
from wardlight.core.intake.table import NO_OVERRIDES, ReadOptions, Table
from wardlight.core.phrases import quoted, some


def reading_schema(
    table: Table,
    columns: Sequence[str],
    identifiers: Collection[str] = (),
    named: Mapping[str, Collection[str]] | None = None,
) -> ReadingSchema:
    """How these columns were read. Of the `identifiers`, no category names are kept.

    Given `named`, each column keeps only the category names that it has there.
    """
    by_name = {column.name: column for column in table.columns}
    headers = Counter(fold_name(column.header or column.key) for column in table.columns)
    remembered = []
    for name in dict.fromkeys([*columns, *identifiers]):
        column = by_name[name]
        kind = "text" if name in identifiers else column.kind
        levels = tuple(table.values[name].cat.categories) if kind == "category" else ()
        as_written = zeros_matter(name, levels)
        if named is not None:
            levels = tuple(level for level in levels if level in named.get(name, ()))
        numbers = table.values[name].to_numpy() if kind == "number" else None
        remembered.append(
            ColumnSchema(
                name,
                column.key or name,
                column.place,
                kind,
                column.unit,
                column.decimal,
                column.day_first,
                column.missing_codes,
                levels=levels,
                yes_no=numbers is not None and is_zero_or_one(numbers),
                aliases=aliases_to_keep(column, kind, levels),
                magnitude=None if numbers is None else magnitude_of(numbers),
                had_twin=headers[fold_name(column.header or column.key)] > 1,
                blank_is_no=column.blank == "no",
                zeros_matter=as_written,
                undetected=None if numbers is None else undetected_later(column, numbers),
                measure=column.measure,
            )
        )
    return ReadingSchema(
        tuple(remembered),
        table.layout.width,
        separator=table.layout.separator,
        mixed_marks={".", ","} <= {column.decimal for column in table.columns},
        brackets=table.options.brackets,
        on=table.layout.on,
        spread=table.layout.spread,
    )


def read_like(
    data: bytes,
    name: str,
    schema: ReadingSchema,
    mapping: Mapping[str, str] = MappingProxyType({}),
    options: ReadOptions = NO_OVERRIDES,
) -> Table:
    """Read a file with the cohort's names, kinds, codes and spellings.

    `mapping` goes from a remembered name to a name in the file. Columns that match nothing keep
    their own names, and remembered ones that the file lacks are absent.
    """
    names = [text for column in schema.columns for text in (column.name, column.key)]
    folded = frozenset(map(fold_name, [*names, *mapping.values()]))
    arranged = arrange_files(data, name, options, folded, schema)
    known = _match(arranged, schema, mapping, options)
    return assemble(data, name, arranged, options, schema, known)


def _match(
    arranged: Arranged, schema: ReadingSchema, mapping: Mapping[str, str], options: ReadOptions
) -> dict[str, ColumnSchema]:
    """The remembered columns, by their keys in this file."""
    renamed = {key: asked.name for key, asked in options.columns.items() if asked.name}
    names = {heading.key: renamed.get(heading.key, heading.key) for heading in arranged.headings}
    alike = defaultdict(list)
    for key, name in names.items():
        alike[fold_name(name)].append(key)
    known = _mapped(schema, mapping, names, alike)
    wanted = [column for column in schema.columns if column.name not in mapping]
    if arranged.layout.header_row == 0 and not renamed:
        return _by_place(arranged, schema, wanted, asked=bool(mapping)) | known
    mapped = set(known)
    same_header = defaultdict(list)
    for heading in arranged.headings:
        if heading.key not in mapped:
            header = renamed.get(heading.key) or heading.header.strip() or heading.key
            same_header[fold_name(header)].append(heading.key)
    for column in wanted:
        # The cohort file's name comes first: a new name may be what the file calls another column.
        folded = next((f for f in map(fold_name, (column.key, column.name)) if f in alike), "")
        found = same_header.get(folded) or [k for k in alike.get(folded, []) if k not in mapped]
        if len(found) > 1 and column.had_twin:
            found = [key for key in found if names[key] == column.key] or found
        if len(found) > 1:
            raise WardlightError(
                f"Several columns could be {quoted(column.name)}: {some(found)}. "
                "Say which is meant, or remove the others."
            )
        if found and found[0] not in known:
            known[found[0]] = column
    matched = {column.name for column in known.values()}
    absent = [column for column in wanted if column.name not in matched]
    spare = {key: name for key, name in names.items() if key not in known}
    return known | by_measurement(absent, spare, resolve_keys(options, arranged.headings))


def _mapped(
    schema: ReadingSchema,
    mapping: Mapping[str, str],
    names: Mapping[str, str],
    alike: Mapping[str, list[str]],
) -> dict[str, ColumnSchema]:
    remembered = {column.name: column for column in schema.columns}
    known: dict[str, ColumnSchema] = {}
    for name, in_file in mapping.items():
        if name not in remembered:
            raise WardlightError(f"The model has no column called {quoted(name)}.")
        found = [in_file] if in_file in names else alike.get(fold_name(in_file), [])
        if len(found) != 1:
            raise WardlightError(f"The file has no one column called {quoted(in_file)}.")
        if found[0] in known:
            raise WardlightError(f"{quoted(in_file)} cannot stand for two of the model's columns.")
        known[found[0]] = remembered[name]
    return known


def _by_place(
    arranged: Arranged, schema: ReadingSchema, wanted: list[ColumnSchema], asked: bool
) -> dict[str, ColumnSchema]:
    """With no header, places name the columns only if none before them can have been removed."""
    width = arranged.layout.width
    places = {column.place for column in schema.columns}
    if width == schema.width or (width < schema.width and places >= set(range(width))):
        keys = {heading.place: heading.key for heading in arranged.headings}
        return {keys[column.place]: column for column in wanted if column.place in keys}
    if asked:
        return {}
    raise WardlightError(
        f"The file has no header and {width:,} columns, where the cohort had {schema.width:,}, so "
        "they cannot be matched. Give it the same columns, or a first row with their names: "
        f"{some([column.name for column in schema.columns])}."
    )
