"""The options that fit a later file to a saved model's columns, and those that set its bands."""

from collections.abc import Callable
from typing import Annotated, TypedDict, Unpack

from wardlight.api.options import Data, Given, Many, Option, command_line, one_each, words
from wardlight.api.reading import ReadingOptions, joined_files, reading_from
from wardlight.core.analysis.later import LaterChoices, LaterFile
from wardlight.core.analysis.source import Source
from wardlight.core.errors import WardlightError
from wardlight.core.intake.conversion import Conversion
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.values import value_key
from wardlight.core.phrases import listed
from wardlight.core.triage.bands import BandRule
from wardlight.core.triage.matching.matched_file import AbsentColumn, ColumnFixes, column_named
from wardlight.core.triage.matching.shift import Shift
from wardlight.core.triage.saved.saved_model import SavedModel


class FixOptions(TypedDict, total=False):
    map: Annotated[Many, Option("the file's name for one of the model's columns", "COLUMN=NAME")]
    convert: Annotated[
        Many, Option("into the cohort's unit: x10, /88.4, f-to-c or c-to-f", "COLUMN=HOW")
    ]
    recode: Annotated[
        Many, Option("read one of the file's categories as one of the cohort's", "COLUMN=OLD:NEW")
    ]
    leave_out: Annotated[Many, Option("take it as missing for everyone", "COLUMN")]
    accept: Annotated[Many, Option("use it as it is, though it is unlike the cohort's", "COLUMN")]


class MatchingOptions(FixOptions, ReadingOptions, total=False):
    pass


class BandOptions(TypedDict, total=False):
    threshold: Annotated[float, Option("where the high band starts", "RISK")]
    sensitivity: Annotated[float, Option("the share of events to put in it", "SHARE")]
    capacity: Annotated[int, Option("or how many patients to put in it", "N")]
    low_threshold: Annotated[float, Option("where the low band ends", "RISK")]
    lowest_first: Annotated[
        bool,
        Option(
            "a low prediction is the urgent one",
            one_of="order",
            help_if_off="a high prediction is the urgent one",
        ),
    ]


def bands_from(given: Given) -> BandRule:
    return BandRule(
        high=given.get("threshold"),
        low=given.get("low_threshold"),
        sensitivity=given.get("sensitivity"),
        capacity=given.get("capacity"),
        lowest_first=given.get("lowest_first"),
    )


def later_file(saved: SavedModel, data: Data, given: Given) -> LaterFile:
    """It is refused while a column is absent or shifted."""
    source = Source(*joined_files(data, given))
    mapping = one_each("--map", _pairs(saved, "--map COLUMN=NAME", given.get("map", [])))
    choices = LaterChoices(reading_from(given), mapping, _fixes(saved, given))
    later = LaterFile.beside(saved, source, choices)
    matched = later.matched().get()
    if matched.absent:
        raise WardlightError(_absence(matched.absent))
    if matched.shifts:
        raise WardlightError(" ".join(map(_remedies, matched.shifts)))
    return later


def _pairs(saved: SavedModel, usage: str, texts: list[str]) -> list[tuple[str, str]]:
    names = {fold_name(column.name) for column in saved.schema.reading.columns}
    pairs = []
    for text in texts:
        column, value = _split(text, "=", usage, lambda left, _: fold_name(left) in names)
        pairs.append((column_named(saved, column), value))
    return pairs


def _split(text: str, mark: str, usage: str, fits: Callable[[str, str], bool]) -> tuple[str, str]:
    """Either side may hold the mark itself, as the categories >=65 and 1:40 do."""
    ways = [(text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == mark]
    if not ways:
        raise WardlightError(f"Write {usage}, not {text!r}.")
    return next((way for way in ways if fits(*way)), ways[-1])


def _fixes(saved: SavedModel, given: Given) -> ColumnFixes:
    usage = "--recode COLUMN=OLD:NEW"
    levels = {
        value_key(level) for feature in saved.schema.supplied_columns for level in feature.levels
    }
    changes: dict[str, list[tuple[str, str]]] = {}
    for column, change in _pairs(saved, usage, given.get("recode", [])):
        old, new = _split(change, ":", usage, lambda _, right: value_key(right) in levels)
        changes.setdefault(column, []).append((old, new))
    conversions = one_each(
        "--convert", _pairs(saved, "--convert COLUMN=HOW", given.get("convert", []))
    )
    return ColumnFixes(
        {column: Conversion.parse(how) for column, how in conversions.items()},
        {column: one_each(f"--recode {column}", pairs) for column, pairs in changes.items()},
        frozenset(column_named(saved, name) for name in given.get("leave_out", ())),
        frozenset(column_named(saved, name) for name in given.get("accept", ())),
    )


def _absence(absent: tuple[AbsentColumn, ...]) -> str:
    guesses = [
        f"If {each.near} is {each.name}, add {_typed(map={each.name: each.near})}. "
        for each in absent
        if each.near
    ]
    return (
        f"The file lacks {listed((each.name for each in absent), 30)}, which the model needs. "
        f"{''.join(guesses[:10])}Use --map COLUMN=NAME for a column under another name, "
        "--leave-out COLUMN to go on without one, or triage --template OUT.csv for a blank file."
    )


def _remedies(shift: Shift) -> str:
    column = shift.column
    if shift.unknown:
        mend = _typed(recode={column: dict.fromkeys(shift.unknown[:4], "NEW")})
    elif shift.unreadable:
        mend = _typed(missing={column: shift.unreadable})
    else:
        ways = (
            f"{_typed(convert={column: c.conversion})} if it is {c.in_words}" for c in shift.changes
        )
        mend = "; ".join(ways) or _typed(convert={column: "xFACTOR"})
    others = f"{_typed(leave_out=column)} or {_typed(accept=column)}"
    return f"{shift.sentence} Use {mend}{'; or else' if shift.changes else ','} {others}."


def _typed(**options: Unpack[MatchingOptions]) -> str:
    return command_line(words(options))
