"""How long follow-up was, and in what unit, from one column of a file or from two."""

import re
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from wardlight.core.arrays import Floats
from wardlight.core.intake import words
from wardlight.core.intake.table import Table
from wardlight.core.intake.values import is_date, is_number

_UNITS = {
    "minutes": "minutes? mins?",
    "hours": "hours? hrs? h",
    "days": "days? d",
    "weeks": "weeks? wks?",
    "months": "months? mos? mths?",
    "years": "years? yrs? y",
}
ANY_UNIT = "|".join(" ".join(_UNITS.values()).split())
# As in "5 year follow-up", which says how long the study was and not how it was counted.
_AMOUNT = re.compile(rf"\d+[ _-]?({ANY_UNIT})(?![a-z])", re.IGNORECASE)
_SERIALS = pd.Interval(20_000, 60_000)  # a spreadsheet's numbers for days from 1954 to 2064
_SAME = 0.98  # the correlation of a copy in another unit, however coarsely it was rounded


def times_between(values: pd.DataFrame, columns: tuple[str, ...]) -> Floats:
    """Each row's follow-up, in days if it is two dates. NaN where it is blank or below zero."""
    *start, end = (_undigited(values[name]) for name in columns)
    if start and is_date(end) and is_date(start[0]):
        times = np.asarray(pd.to_timedelta(end - start[0]) / pd.Timedelta(days=1), float)
        # A date with no clock may seem to come before an admission on that day.
        times = np.where((times > -1) & (times < 0), 0.0, times)
    elif all(map(is_number, (*start, end))):
        times = (end - start[0] if start else end).to_numpy(float)
    else:
        return np.full(len(values), np.nan)
    return np.where(np.isfinite(times) & (times >= 0), times, np.nan)


def unit_of(table: Table, columns: tuple[str, ...]) -> str:
    start = _undigited(table.values[columns[0]])
    if is_date(start) or (len(columns) == 2 and is_number(start) and start.median() in _SERIALS):
        return "days"
    column = table.column(columns[-1])
    named = words.words_in(_AMOUNT.sub(" ", " ".join((column.unit, column.key, *column.titles))))
    found = (
        unit
        for word in sorted(named, key=lambda word: len(word) == 1)
        for unit, spellings in _UNITS.items()
        if re.fullmatch(spellings.replace(" ", "|"), word)
    )
    return next(found, "")


def restating(
    candidates: Mapping[str, pd.Series], values: Mapping[str, pd.Series], columns: tuple[str, ...]
) -> Iterator[tuple[str, str]]:
    """Those that give the follow-up again, as in another unit, each with that objection."""
    time = times_between(pd.DataFrame({name: values[name] for name in columns}), columns)
    for name, series in candidates.items():
        if is_number(series):
            pair = np.array([series.to_numpy(float), time])
            pair = pair[:, ~np.isnan(pair).any(axis=0)]
            if pair.shape[1] > 10 and np.ptp(pair, 1).all() and np.corrcoef(pair)[0, 1] > _SAME:
                yield name, "It rises in step with the follow-up, which is known only afterwards."


def _undigited(values: pd.Series) -> pd.Series:
    """Numbers such as 20210131 as the dates that they are, since their difference is no time."""
    if not (is_number(values) and values.count() and 1900_00_00 < values.median() < 2200_00_00):
        return values
    return pd.to_datetime(values.map("{:.0f}".format), format="%Y%m%d", errors="coerce")
