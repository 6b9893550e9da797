"""How a user's choices are stored, in model files and analysis files alike."""

from typing import Literal

from wardlight.core.storage.document import Schema

Names = tuple[str, ...]
Kind = Literal["number", "category", "date", "text"]
Mark = Literal[".", ","] | None
Brackets = Literal["negative", "positive"] | None
Blank = Literal["no", "missing"] | None
OutcomeKind = Literal["binary", "continuous", "ordered", "classes", "time-to-event"]
End = Literal["high", "low"] | None
Settings = tuple[tuple[str, str | int | float | None], ...]
Scaling = Literal["robust", "rank", "standard", "range"]
Selection = Literal["all", "relief"] | int


class ColumnOptions(Schema):
    name: str | None
    kind: Kind | None
    decimal: Mark
    day_first: bool | None
    missing_codes: Names
    blank: Blank = None
    measure: str | None = None
    possible: tuple[float | None, float | None] | None = None


class ReadOptions(Schema):
    sheet: str | None
    encoding: str | None
    separator: str | None
    header_row: int | None
    decimal: Mark
    day_first: bool | None
    missing_codes: Names
    likely_codes_missing: bool
    keep_all_rows: bool
    columns: dict[str, ColumnOptions]
    brackets: Brackets = None
    blank: Blank = None
    trust_quotes: bool = False
    on: Names = ()
    blank_key: Literal["above", "nobody"] | None = None
    spread: Names | None = None


class Filter(Schema):
    column: str
    operator: str
    value: str


class DerivedColumn(Schema):
    name: str
    formula: str


class CohortChoices(Schema):
    outcome: str
    events: Names
    kind: OutcomeKind | None
    patient: str | None
    time: str | None
    include: Names
    exclude: Names
    only: Names
    filters: tuple[Filter, ...]
    reduction: Literal["first-row", "first", "last", "lowest", "highest", "mean", "rows"] | None
    window: float | None
    confirmed: bool
    trust_patient: bool = False
    label: str = ""
    worse: End = None
    levels: Names = ()
    merged: tuple[Names, ...] = ()
    urgent: Names = ()
    follow_up: Names = ()
    horizon: float | None = None
    competing: Names = ()
    censored: Names = ()
    stay: str | None = ""
    clock: str | None = ""
    periods: Names = ()
    admission: str = ""
    admission_clock: str | None = ""
    derived: tuple[DerivedColumn, ...] = ()


class Relief(Schema):
    algorithm: Literal["ranks", "classic"]
    neighbours: int | None


class Recipe(Schema):
    model: str
    settings: Settings
    scaling: Scaling
    selection: Selection
    relief: Relief
    seed: int


class Validation(Schema):
    scheme: Literal["folds", "holdout"]
    folds: int
    repeats: int
    test_share: float
    seed: int


class Threshold(Schema):
    risk: float | None
    sensitivity: float | None
