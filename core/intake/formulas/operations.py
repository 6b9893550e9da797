"""What each sign and function of a formula does to whole columns.

A blank is unknown. So is whatever is made from it, unless the answer would be the same for any
value: yes or blank is yes.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, Literal

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.intake import words
from wardlight.core.intake.names import tidy
from wardlight.core.intake.values import COMPARISONS, as_date, number_in, value_key

DAY = 86_400.0
# Closer than this, two numbers are equal: 1.65 / 1.1 is 1.5, though not in binary.
_ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class Value(Discreet):
    """A column or a constant, NaN where blank. A date is in seconds, and a text is a place."""

    kind: Literal["number", "truth", "date", "text"]
    numbers: Any  # an array, or one number for every row
    levels: tuple[str, ...] = ()
    name: str = ""  # of its column
    # For results beyond a limit: -1 for <, -0.5 for ≤, 0 for exact, 0.5 for ≥ and 1 for >.
    sides: Floats | None = None

    @property
    def is_constant(self) -> bool:
        return np.ndim(self.numbers) == 0

    def by_level(self, number_of: Callable[[str], float]) -> Floats:
        places = np.where(np.isnan(self.numbers), -1, self.numbers).astype(np.intp)
        return np.asarray(np.array([*map(number_of, self.levels), np.nan], float)[places])


BLANK = Value("number", np.float64(np.nan))


def amount(value: Value) -> Floats:
    """Yes counts as 1 and no as 0."""
    if value.kind == "date":
        raise WardlightError(
            f"{value.name or 'A part of it'} is a date. Take one date from another to get days, or "
            'compare it with a date such as "2020-01-31".'
        )
    if value.kind != "text":
        return np.asarray(value.numbers)
    unknown = [level for level in value.levels if np.isnan(_meaning(level))]
    if unknown and value.is_constant:
        raise WardlightError(
            f'"{unknown[0]}" is text, where a number is needed. If it is a column, write '
            f"[{unknown[0]}]."
        )
    if unknown:
        name = value.name or "A part of it"
        raise WardlightError(f'{name} holds categories. Say which you mean, as in {name} = "…".')
    return value.by_level(_meaning)


def _meaning(level: str) -> float:
    key, number = value_key(level), number_in(level)
    if number is not None:
        return number
    return 1.0 if key in words.YES else 0.0 if key in words.NO else np.nan


def truth(value: Value) -> Floats:
    numbers = amount(value)
    if value.kind != "truth" and ((numbers != 0) & (numbers != 1) & ~np.isnan(numbers)).any():
        name = value.name or "A part of it"
        raise WardlightError(
            f"{name} is used as yes or no, but holds other values than 1 and 0. Compare it with "
            "something, as in = 2 or > 0."
        )
    return numbers


def _number(function: Callable[..., Any], *values: Value) -> Value:
    """What has no finite answer, such as a division by zero, is blank."""
    amounts, faults = [amount(value) for value in values], []
    # The processor notes these as it goes, which spares a search of every result.
    with np.errstate(divide="call", over="call", call=lambda fault, _: faults.append(fault)):
        numbers = np.asarray(function(*amounts))
    return Value("number", np.where(np.isinf(numbers), np.nan, numbers) if faults else numbers)


def _power(base: Floats, exponent: Floats) -> Floats:
    if exponent.ndim == 0 and abs(exponent) > 0:
        return base ** float(exponent)
    # To NumPy, 1 to any power and anything to the power of 0 are 1, even a blank.
    return np.where(np.isnan(base + exponent), np.nan, base**exponent)


def _rounded(numbers: Floats, decimals: Any = 0.0) -> Floats:
    """Halves go away from zero, as by hand."""
    scale = 10.0 ** np.floor(decimals)
    return np.asarray(
        np.trunc(numbers * scale * (1 + _ROUNDING) + np.copysign(0.5, numbers)) / scale
    )


def _dated(*values: Value) -> list[Value]:
    """Beside a date, a text is one too."""
    if all(value.kind != "date" for value in values):
        return list(values)
    return [
        Value("date", np.float64(as_date(value.levels[0]).timestamp()))
        if value.kind == "text" and value.is_constant and value.levels
        else value
        for value in values
    ]


def _add(left: Value, right: Value) -> Value:
    date, days = (left, right) if left.kind == "date" else (right, left)
    if date.kind == "date":
        moment = date.numbers + amount(days) * DAY
        return Value("date", np.where(_is_real(moment), moment, np.nan))
    return _number(np.add, left, right)


def _subtract(left: Value, right: Value) -> Value:
    left, right = _dated(left, right)
    if left.kind == right.kind == "date":
        return Value("number", (left.numbers - right.numbers) / DAY)
    if left.kind == "date":
        return _add(left, _number(np.negative, right))
    return _number(np.subtract, left, right)


def _is_real(seconds: Floats) -> Bools:
    """Within the years 1 to 9999."""
    return (seconds > -6.2e10) & (seconds < 2.534e11)


def as_moments(seconds: Floats) -> Any:
    return np.where(_is_real(seconds), seconds, np.nan).astype("datetime64[s]")


def _years(start: Value, end: Value) -> Value:
    """Birthdays passed, and blank if the end comes first."""
    start, end = _dated(start, end)
    if not start.kind == end.kind == "date":
        raise WardlightError("years() needs two dates, the earlier one first.")
    first, last = (pd.DatetimeIndex(np.ravel(as_moments(v.numbers))) for v in (start, end))
    marks = [np.asarray(d.year * 10_000 + d.month * 100 + d.day, float) for d in (first, last)]
    years = np.floor((marks[1] - marks[0]) / 10_000)
    return Value("number", np.where(years < 0, np.nan, years))


def _extreme(function: np.ufunc, *values: Value) -> Value:
    dated = _dated(*values)
    if all(value.kind == "date" for value in dated):
        return Value("date", reduce(function, (value.numbers for value in dated)))
    return Value("number", reduce(function, map(amount, values)))


def _compare(sign: str, left: Value, right: Value) -> Value:
    left, right = _dated(left, right)
    if BLANK in (left, right):
        raise WardlightError("To ask whether a value is blank, write missing(column).")
    test = (COMPARISONS | {"==": operator.eq, "!=": operator.ne})[sign]
    if left.kind == right.kind == "date":
        by_day = left.is_constant or right.is_constant
        a, b = (np.floor(v.numbers / DAY) if by_day else v.numbers for v in (left, right))
    elif left.kind == right.kind == "text" and sign in ("==", "!="):
        places: dict[str, int] = {}
        a, b = (
            value.by_level(lambda text: places.setdefault(tidy(text).casefold(), len(places)))
            for value in (left, right)
        )
    elif sign in ("==", "!=") and left.kind == "text" and right.is_constant and left.name:
        # A number among categories that are not all numbers, as in grade = 2.
        wanted = float(amount(right))
        a, b = left.by_level(lambda level: _meaning(level) == wanted), np.float64(1)
    else:
        a, b = amount(left), amount(right)
    gap = np.asarray(a - b)
    if (is_tie := np.abs(gap) <= _ROUNDING * np.abs(a if left.is_constant else b)).any():
        gap = np.where(is_tie, 0.0, gap)
    unknown = np.isnan(gap)
    for sides in (left.sides, None if right.sides is None else -right.sides):
        if sides is not None:
            gap = np.where((gap == 0) & (np.abs(sides) == 1), sides, gap)
            # The true value lies anywhere from here outwards, so a tie may lie on the way.
            is_open = (test(gap, 0) != test(sides, 0)) | (gap * sides < 0)
            unknown = unknown | (is_open & (sides != 0))
    return _truth_value(test(gap, 0), unknown)


def _truth_value(holds: Bools, unknown: Bools) -> Value:
    return Value("truth", np.where(unknown, np.nan, holds))


def _connect(decisive: float, *values: Value) -> Value:
    """One yes settles "or", and one no settles "and"."""
    parts = [truth(value) for value in values]
    settled = reduce(np.logical_or, (part == decisive for part in parts))
    unknown = reduce(np.logical_or, map(np.isnan, parts)) & ~settled
    return _truth_value(settled if decisive else ~settled, unknown)


def _choose(test: Value, then: Value, otherwise: Value) -> Value:
    then, otherwise = _dated(then, otherwise)
    then, otherwise = _like(then, otherwise), _like(otherwise, then)
    if then.kind != otherwise.kind:
        then, otherwise = (Value("number", amount(value)) for value in (then, otherwise))
    levels = tuple(dict.fromkeys((*then.levels, *otherwise.levels)))
    a, b = then.numbers, otherwise.numbers
    if levels:
        places = {level: place for place, level in enumerate(levels)}
        b = otherwise.by_level(places.__getitem__)
    holds = truth(test)
    numbers = np.where(holds == 1, a, np.where((holds == 0) | (a == b), b, np.nan))
    return Value(then.kind, numbers, levels)


def _like(value: Value, other: Value) -> Value:
    """A blank is of any kind."""
    return Value(other.kind, value.numbers) if value is BLANK else value


@dataclass(frozen=True)
class Operation:
    apply: Callable[..., Value]
    fewest: int = 1  # of its arguments
    most: float = 1


SIGNS = {
    "+": Operation(_add, 2, 2),
    "-": Operation(_subtract, 2, 2),
    "*": Operation(partial(_number, np.multiply), 2, 2),
    "/": Operation(partial(_number, np.divide), 2, 2),
    "**": Operation(partial(_number, _power), 2, 2),
    "negative": Operation(partial(_number, np.negative)),
    "and": Operation(partial(_connect, 0), 1, np.inf),
    "or": Operation(partial(_connect, 1), 1, np.inf),
    "not": Operation(lambda value: Value("truth", 1 - truth(value))),
    **{sign: Operation(partial(_compare, sign), 2, 2) for sign in ("==", "!=", *COMPARISONS)},
}
FUNCTIONS = {
    "if": Operation(_choose, 3, 3),
    "missing": Operation(lambda value: Value("truth", np.isnan(value.numbers).astype(float))),
    "log": Operation(partial(_number, np.log)),
    "ln": Operation(partial(_number, np.log)),
    "log10": Operation(partial(_number, np.log10)),
    "log2": Operation(partial(_number, np.log2)),
    "exp": Operation(partial(_number, np.exp)),
    "sqrt": Operation(partial(_number, np.sqrt)),
    "abs": Operation(partial(_number, np.abs)),
    "floor": Operation(partial(_number, lambda x: np.floor(x + _ROUNDING * np.abs(x)))),
    "round": Operation(partial(_number, _rounded), 1, 2),
    "min": Operation(partial(_extreme, np.minimum), 2, np.inf),
    "max": Operation(partial(_extreme, np.maximum), 2, np.inf),
    "years": Operation(_years, 2, 2),
}
