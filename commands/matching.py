"""The options that fit a later file to a saved model's columns."""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from wardlight.commands import reading
from wardlight.commands.repeats import one_each
from wardlight.core.errors import WardlightError
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.new_patients import read_patients
from wardlight.core.intake.values import value_key
from wardlight.core.phrases import listed
from wardlight.core.storage import model_file
from wardlight.core.triage.matching.conversion import Conversion
from wardlight.core.triage.matching.matched_file import (
    AbsentColumn,
    ColumnFixes,
    MatchedFile,
    column_named,
    match_to_model,
)
from wardlight.core.triage.matching.shift import Shift
from wardlight.core.triage.saved.saved_model import SavedModel

_ANY_FACTOR = "xFACTOR"


def add_files(parser: ArgumentParser, patients: str) -> None:
    parser.add_argument("model", metavar="MODEL", help="from train --save or the Triage page")
    parser.add_argument("file", metavar="FILE", help=patients)


def add_arguments(parser: ArgumentParser) -> None:
    """Add these and the reading options."""
    add = parser.add_argument_group("columns that differ from the cohort's").add_argument
    for flag, metavar, text in (
        ("--map", "COLUMN=NAME", "the file's name for one of the model's columns"),
        ("--convert", "COLUMN=HOW", "into the cohort's unit: x10, /88.4, f-to-c or c-to-f"),
        ("--recode", "COLUMN=OLD:NEW", "read one of the file's categories as one of the cohort's"),
        ("--leave-out", "COLUMN", "take it as missing for everyone"),
        ("--accept", "COLUMN", "use it as it is, though it is unlike the cohort's"),
    ):
        add(flag, action="append", default=[], metavar=metavar, help=f"{text} (repeatable)")
    reading.add_arguments(parser)


def model_from(arguments: Namespace) -> SavedModel:
    return model_file.from_bytes(reading.file_content(arguments.model))


def ward_from(saved: SavedModel, arguments: Namespace) -> MatchedFile:
    """Read `arguments.file`, and refuse it while a column is absent or shifted."""
    patients = read_patients(
        reading.file_content(arguments.file),
        Path(arguments.file).name,
        saved.schema,
        one_each("--map", _pairs(saved, "--map COLUMN=NAME", arguments.map)),
        reading.options_from(arguments),
    )
    ward = match_to_model(saved, patients, _fixes(saved, arguments))
    if ward.absent:
        raise WardlightError(_absence(ward.absent))
    if ward.shifts:
        raise WardlightError(" ".join(map(_remedies, ward.shifts)))
    return ward


def _pairs(saved: SavedModel, usage: str, given: list[str]) -> list[tuple[str, str]]:
    names = {fold_name(column.name) for column in saved.schema.reading.columns}
    pairs = []
    for text in given:
        column, value = _split(text, "=", usage, lambda left, _: fold_name(left) in names)
        pairs.append((column_named(saved, column), value))
    return pairs


def _split(text: str, mark: str, usage: str, fits: Callable[[str, str], bool]) -> tuple[str, str]:
    """Either side may hold the mark itself, as the categories >=65 and 1:40 do."""
    ways = [(text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == mark]
    if not ways:
        raise WardlightError(f"Write {usage}, not {text!r}.")
    return next((way for way in ways if fits(*way)), ways[-1])


def _fixes(saved: SavedModel, arguments: Namespace) -> ColumnFixes:
    usage = "--recode COLUMN=OLD:NEW"
    levels = {value_key(level) for feature in saved.model.features for level in feature.levels}
    changes: dict[str, list[tuple[str, str]]] = {}
    for column, change in _pairs(saved, usage, arguments.recode):
        old, new = _split(change, ":", usage, lambda _, right: value_key(right) in levels)
        changes.setdefault(column, []).append((old, new))
    conversions = one_each("--convert", _pairs(saved, "--convert COLUMN=HOW", arguments.convert))
    return ColumnFixes(
        {column: Conversion.parse(how) for column, how in conversions.items()},
        {column: one_each(f"--recode {column}", pairs) for column, pairs in changes.items()},
        frozenset(column_named(saved, name) for name in arguments.leave_out),
        frozenset(column_named(saved, name) for name in arguments.accept),
    )


def _absence(absent: tuple[AbsentColumn, ...]) -> str:
    guesses = [
        f"If {each.near} is {each.name}, add --map {shlex.quote(f'{each.name}={each.near}')}. "
        for each in absent
        if each.near
    ]
    return (
        f"The file lacks {listed((each.name for each in absent), 30)}, which the model needs. "
        f"{''.join(guesses[:10])}Use --map COLUMN=NAME for a column under another name, "
        "--leave-out COLUMN to go on without one, or triage --template OUT.csv for a blank file."
    )


def _remedies(shift: Shift) -> str:
    column = shlex.quote(shift.column)
    if shift.unknown:
        changes = (shlex.quote(f"{shift.column}={old}:NEW") for old in shift.unknown[:4])
        mend = " ".join(f"--recode {change}" for change in changes)
    elif shift.unreadable:
        mend = f"--missing {shlex.quote(f'{shift.column}={shift.unreadable}')}"
    else:
        mend = f"--convert {shlex.quote(f'{shift.column}={shift.suggestion or _ANY_FACTOR}')}"
    return f"{shift.sentence} Use {mend}, --leave-out {column} or --accept {column}."
