"""What the user decides about a cohort, and finding the columns and values that they name."""

import difflib
import math
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from core.arrays import Bools
from core.errors import WardlightError
from core.intake.names import fold_name, tidy
from core.intake.reading.levels import synonym_among
from core.intake.reading.wording import counted as counted
from core.intake.reading.wording import listed as listed
from core.intake.table import Table
from core.sample import OutcomeKind

Reduction = Literal["first", "last", "lowest", "highest", "mean", "rows"]
DEFAULT_WINDOW = 24.0
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
OPERATORS = ("=", "!=", *COMPARISONS)


@dataclass(frozen=True)
class Filter:
    """Rows to keep. Several "=" filters on one column are alternatives; all others must hold."""

    column: str
    operator: str
    value: str

    def __str__(self) -> str:
        return f"{self.column}{self.operator}{self.value}"


@dataclass(frozen=True)
class CohortChoices:
    """None leaves a choice to Wardlight; a built cohort holds what was then chosen."""

    outcome: str
    events: tuple[str, ...] = ()  # values, or comparisons such as ">0"
    kind: OutcomeKind | None = None
    patient: str | None = None  # "" if every row is a patient
    time: str | None = None  # "" for the order of the file
    include: tuple[str, ...] = ()  # columns to put back among the predictors
    exclude: tuple[str, ...] = ()
    only: tuple[str, ...] = ()  # if any, these and `include` are the predictors
    filters: tuple[Filter, ...] = ()
    reduction: Reduction | None = None
    window: float | None = DEFAULT_WINDOW  # hours from the patient's first row; None for no limit
    confirmed: bool = False  # that every predictor is known at triage

    def predicting(self, outcome: str) -> "CohortChoices":
        """These choices for another outcome, which loses any other role that it had."""
        return replace(
            self,
            outcome=outcome,
            events=(),
            kind=None,
            patient=None if self.patient == outcome else self.patient,
            time=None if self.time == outcome else self.time,
            include=tuple(name for name in self.include if name != outcome),
            only=tuple(name for name in self.only if name != outcome),
            confirmed=False,
        )


def find_column(table: Table, name: str) -> str:
    """The column that the user means, forgiving case, spaces and accents."""
    if name in table.values.columns:
        return name
    folded = fold_name(name)
    matches = [c.name for c in table.columns if folded in (fold_name(c.name), fold_name(c.header))]
    if len(matches) == 1:
        return matches[0]
    names = [column.name for column in table.columns]
    near = matches or difflib.get_close_matches(name, names, n=3)
    hint = f"Did you mean {' or '.join(near)}?" if near else f"It has {listed(names, 12)}."
    raise WardlightError(f"{table.name} has no column named {name!r}. {hint}")


def renamed(choices: CohortChoices, name_of: Callable[[str], str | None]) -> CohortChoices:
    """The choices under other column names. Those about a column that gets None are dropped."""

    def each(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(name_of, names))))

    return replace(
        choices,
        outcome=name_of(choices.outcome) or "",
        patient=choices.patient and name_of(choices.patient),
        time=choices.time and name_of(choices.time),
        include=each(choices.include),
        exclude=each(choices.exclude),
        only=each(choices.only),
        filters=tuple(
            replace(rule, column=name) for rule in choices.filters if (name := name_of(rule.column))
        ),
    )


def carried_over(choices: CohortChoices, before: Table, after: Table) -> CohortChoices:
    """The choices, once their file is read another way and columns are renamed or gone."""
    now = {column.key: column.name for column in after.columns}
    return renamed(choices, {column.name: now.get(column.key) for column in before.columns}.get)


def number_in(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def spelled(value: object) -> str:
    """A value as people write it: 1, not 1.0."""
    return f"{value + 0.0:.15g}" if isinstance(value, float) else str(value)


def value_key(text: str) -> str:
    """The form in which values are compared, so that 1 is 1.0 and Died is DIED."""
    number = number_in(text)
    return tidy(text).casefold() if number is None else spelled(number)


def is_number(values: pd.Series) -> bool:
    return values.dtype.kind == "f"


def is_date(values: pd.Series) -> bool:
    return values.dtype.kind == "M"


def equals_any(values: pd.Series, wanted: Sequence[str]) -> Bools:
    """Mark the rows that hold one of the wanted values."""
    if is_number(values):
        numbers = [number for text in wanted if (number := number_in(text)) is not None]
        return np.isin(values.to_numpy(), numbers)
    if is_date(values):
        return np.asarray(values.dt.normalize().isin([_date(text) for text in wanted]))
    codes, levels = pd.factorize(values)
    texts = [str(level) for level in levels]
    # 007 and 7 may be two patients, so an exact spelling means only itself.
    exact = set(wanted).intersection(texts)
    keys = {value_key(text) for text in wanted if text not in exact}
    hits = [text in exact or (bool(keys) and value_key(text) in keys) for text in texts]
    return np.isin(codes, np.flatnonzero(hits))


def as_in_column(values: pd.Series, text: str) -> str:
    """The column's own word for a value that the user spelled another way: Yes for "y" or 1."""
    if not text or is_date(values) or equals_any(values, [text]).any():
        return text
    return synonym_among([spelled(value) for value in values.dropna().unique()[:9]], text) or text


def compares(values: pd.Series, sign: str, text: str) -> Bools:
    """Mark the rows on one side of a number or a day. A blank is on neither."""
    if is_date(values):
        return np.asarray(COMPARISONS[sign](values.dt.normalize(), _date(text)))
    bound = number_in(text)
    if bound is None or not is_number(values):
        raise WardlightError(f"{values.name} {sign} {text} needs numbers or dates on both sides.")
    return np.asarray(COMPARISONS[sign](values.to_numpy(), bound))


def _date(text: str) -> pd.Timestamp:
    try:
        return pd.to_datetime(text.strip(), format="%Y-%m-%d")
    except ValueError as error:
        raise WardlightError(f"Write the date {text!r} as year-month-day: 2020-01-31.") from error


def values_of(values: pd.Series) -> dict[str, int]:
    """Each value with its number of rows: numbers in order, and others commonest first."""
    counts = values.value_counts()
    counts = counts[counts > 0]
    if is_number(values):
        counts = counts.sort_index()
    return {spelled(value): count for value, count in counts.items()}


def parse_filter(table: Table, text: str) -> Filter:
    """Read COLUMN=VALUE. Names and values may hold signs too, so the longest name wins."""
    signs = list(re.finditer("!=|<=|>=|<|>|=", text))
    if not signs:
        raise WardlightError(f"Write the filter {text!r} as COLUMN=VALUE, or with != < <= > >=.")
    names = {fold_name(column.name) for column in table.columns}
    known = [sign for sign in signs if fold_name(text[: sign.start()]) in names]
    sign = known[-1] if known else signs[0]
    # In "age=>80" the value is ">80", and in "age>=80" the sign is matched whole.
    column = find_column(table, text[: sign.start()].strip())
    return Filter(column, sign.group(), text[sign.end() :].strip())
