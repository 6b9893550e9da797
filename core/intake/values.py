"""Finding the values that the user names among those of a column."""

import math
import operator
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools
from wardlight.core.errors import WardlightError
from wardlight.core.intake.names import tidy
from wardlight.core.intake.reading.levels import synonym_among
from wardlight.core.phrases import spelled

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}


def number_in(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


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
        return np.asarray(values.dt.normalize().isin([as_date(text) for text in wanted]))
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
        return np.asarray(COMPARISONS[sign](values.dt.normalize(), as_date(text)))
    bound = number_in(text)
    if bound is None or not is_number(values):
        raise WardlightError(f"{values.name} {sign} {text} needs numbers or dates on both sides.")
    return np.asarray(COMPARISONS[sign](values.to_numpy(), bound))


def as_date(text: str) -> pd.Timestamp:
    try:
        return pd.Timestamp(datetime.strptime(text.strip(), "%Y-%m-%d"))
    except ValueError as error:
        raise WardlightError(f"Write the date {text!r} as year-month-day: 2020-01-31.") from error


def values_of(values: pd.Series) -> dict[str, int]:
    """Each value with its number of rows: numbers in order, and others commonest first."""
    counts = values.value_counts()
    counts = counts[counts > 0]
    if is_number(values):
        counts = counts.sort_index()
    return {spelled(value): count for value, count in counts.items()}
