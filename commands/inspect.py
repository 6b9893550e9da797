"""Show how a file is read: each column's kind and gaps, and every decision on the way."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from wardlight.api.reading import (
    ReadingOptions,
    files_of,
    refuse_to_overwrite,
    table_of,
)
from wardlight.commands.flags import add_options, given
from wardlight.commands.output import add_json, print_json
from wardlight.core.intake.measurements import measurements
from wardlight.core.intake.table import Column, Table
from wardlight.core.phrases import counted
from wardlight.core.storage.atomic import write_atomically
from wardlight.core.storage.spreadsheet import to_csv


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a CSV, text, Excel, SPSS, Stata or SAS file")
    parser.add_argument("--clean", type=Path, metavar="OUT.csv", help="write it as plain UTF-8 CSV")
    add_json(parser)
    add_options(parser, "reading the file", ReadingOptions)


def run(arguments: Namespace) -> None:
    refuse_to_overwrite(files_of(arguments.file, vars(arguments)), [arguments.clean])
    table = table_of(arguments.file, given(arguments))
    if arguments.clean:
        write_atomically(arguments.clean, to_csv(table.values, for_excel=False))
    if arguments.json:
        print_json(
            {
                "rows": len(table.values),
                "columns": table.columns,
                "notes": table.notes,
                "layout": table.layout,
            }
        )
    else:
        print("\n".join(map(_printable, _lines(table))))


def _lines(table: Table) -> list[str]:
    width = min(40, max(len("Column"), *(len(column.name) for column in table.columns)))
    size = f"{counted(len(table.values), 'row')} and {counted(len(table.columns), 'column')}"
    heading = (
        f"{'Column':{width}}  {'Kind':8}  {'Missing':>9}  Measurement, unit and possible range"
    )
    lines = [f"{table.name}: {size}", "", heading]
    lines += [
        f"{column.name:{width}}  {column.kind:8}  {column.missing:9,}  {_measured(column)}".rstrip()
        for column in table.columns
    ]
    lines.append("")
    lines += [f"{each.name} is labelled “{each.label}”." for each in table.columns if each.label]
    lines += [f"{note.column}: {note.text}" if note.column else note.text for note in table.notes]
    lines += [f"{name}: {text}" for name, text in measurements(table)["remark"].items() if text]
    if any(column.likely_codes for column in table.columns):
        lines += ["", "To treat the likely codes as missing, add --missing-likely."]
    return lines


def _measured(column: Column) -> str:
    measure = column.measure
    named = ":".join(filter(None, (measure.name, measure.unit_in_words or column.unit)))
    return ", ".join(filter(None, (named, replace(measure, units=()).range_in_words)))


def _printable(line: str) -> str:
    """A file's text must not steer the terminal."""
    if line.isprintable():
        return line
    return "".join(letter if letter.isprintable() else "?" for letter in line)
