"""What a model file keeps of how its cohort was read. None of it is a patient's value."""

from dataclasses import dataclass

from wardlight.core.clinical.measure import NO_MEASURE, Measure
from wardlight.core.discreet import Discreet
from wardlight.core.intake.table import Brackets, Kind, Mark


@dataclass(frozen=True)
class ColumnSchema(Discreet):
    name: str
    key: str  # its name in the cohort's file, before any renaming
    place: int  # in the cohort's file, from 0
    kind: Kind
    unit: str = ""
    decimal: Mark | None = None
    day_first: bool | None = None
    missing_codes: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()
    yes_no: bool = False  # a column of 0 and 1, for which No and Yes may be written
    had_twin: bool = False  # another of the cohort's columns had much the same heading
    blank_is_no: bool = False
    zeros_matter: bool = False  # its categories are codes, so 250.0 is not 250.00
    undetected: float | None = None  # what "negative" stands for among numbers, if anything
    aliases: tuple[tuple[str, str], ...] = ()  # as in Column
    magnitude: float | None = None  # log10 of its usual size: is a later 97% 97 or 0.97?
    measure: Measure = NO_MEASURE


@dataclass(frozen=True)
class ReadingSchema:
    columns: tuple[ColumnSchema, ...]
    width: int  # of the cohort's file
    separator: str | None = None
    mixed_marks: bool = False  # the cohort's columns differed in their decimal marks
    brackets: Brackets | None = None
    on: tuple[str, ...] = ()  # as in Layout
    spread: tuple[str, ...] = ()
