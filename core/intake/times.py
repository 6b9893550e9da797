"""When each row was taken: by a date and its clock, a number, or periods in words."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.intake import words
from wardlight.core.intake.choices import CohortChoices
from wardlight.core.intake.features import as_numbers
from wardlight.core.intake.periods import MOST_PERIODS, Span, spans_of
from wardlight.core.intake.table import Table
from wardlight.core.intake.values import is_date, is_number, value_key

_CLOCK = r"(?:^|[ t])(\d{1,2})[:h](\d\d)(?::(\d\d))?(?:\.\d+)? ?(?:([ap])\.? ?m\.?)?$"
_END_OF_DAY = 24 - 1 / 3600
_REAL_DAYS = (-23_741, 150_000)  # since 1970: from 1905, to beyond where privacy shifts dates
_FAR_DAYS = 5 * 365
_TOLERANCE = 1e-6  # hours


@dataclass(frozen=True, eq=False)
class Times(Discreet):
    start: Floats  # of each row; NaN where it is undated
    end: Floats  # later than the start only for a period
    in_hours: bool  # or else they give only an order
    admitted: Floats | None = None

    def take(self, rows: Bools) -> "Times":
        admitted = None if self.admitted is None else self.admitted[rows]
        return Times(self.start[rows], self.end[rows], self.in_hours, admitted)

    def order(self, stays: Ints) -> Ints:
        """Every row, earliest first. Rows of one time follow the direction of the file."""
        undated = np.isnan(self.start)
        # Undated rows above a stay's first dated one are its baseline. Later ones could be from
        # any day, so they come last and fall outside every window.
        key = np.where(undated, np.where(self.baseline(stays), -np.inf, np.inf), self.start)
        steps = np.diff(self.start)[stays[1:] == stays[:-1]]
        if (steps < 0).sum() > 4 * (steps > 0).sum():
            return len(key) - 1 - np.argsort(key[::-1], kind="stable")
        return np.argsort(key, kind="stable")

    def baseline(self, stays: Ints) -> Bools:
        dated = ~np.isnan(self.start)
        return ~dated if dated.all() else pd.Series(dated).groupby(stays).cumsum().to_numpy() == 0

    def within(self, hours: float, stays: Ints, kept: Bools) -> Bools:
        """Mark the rows that are complete so long after admission, or else the first kept row."""
        first = _earliest(np.where(kept, self.start, np.nan), stays)
        admitted = np.full(len(first), np.nan)
        if self.admitted is not None:
            admitted = _earliest(self.admitted, stays)
        from_first = np.isnan(admitted)
        in_time = self.end - np.where(from_first, first, admitted) <= hours + _TOLERANCE
        return np.asarray(in_time | (from_first & (self.start == first)) | self.baseline(stays))


def read_times(table: Table, choices: CohortChoices) -> Times | None:
    name = choices.time
    if not name:
        return None
    values = table.values[name]
    if choices.periods or not (is_date(values) or is_number(values)):
        return _of_words(table, name, choices.periods)
    unit = 24 if is_date(values) else words.hours_per_unit(name)
    hours = _hours(table, name, choices.clock, unit or 1, _END_OF_DAY)
    admitted = None
    if admission := choices.admission:
        admitted = _hours(table, admission, choices.admission_clock, unit or 1, 0)
    return Times(hours, hours, unit is not None, admitted)


def counts_hours(table: Table, choices: CohortChoices) -> bool:
    """Whether a window in hours means anything for the time column."""
    try:
        times = read_times(table, replace(choices, clock="", admission=""))
    except WardlightError:
        return False
    return bool(times and times.in_hours)


def lacks_clock(values: pd.Series) -> bool:
    """Whether the column holds whole days, as dates or as a count."""
    first = values.dropna().iloc[:200]
    if is_date(values):
        return bool((first.dt.floor("D") == first).all())
    return (
        is_number(values) and words.unit_of_time(str(values.name)) == 24 and not (first % 1).any()
    )


def days_of(values: pd.Series) -> Floats:
    """Dates in days. One that a system writes for "no date", such as 1900-01-01, is blank."""
    days = as_numbers(values)
    days = np.where((days < _REAL_DAYS[0]) | (days > _REAL_DAYS[1]), np.nan, days)
    held, counts = np.unique_counts(np.floor(days[~np.isnan(days)]))
    gaps = np.diff(held, prepend=-np.inf, append=np.inf)
    alone = (gaps[:-1] > _FAR_DAYS) & (gaps[1:] > _FAR_DAYS) & (len(held) > 1)
    dates = pd.to_datetime(held[alone], unit="D")
    stock = dates.is_year_start | dates.is_year_end | ((counts[alone] > 2) & (len(held) > 10))
    return np.where(np.isin(np.floor(days), held[alone][stock]), np.nan, days)


def clock_hours(cells: pd.Series) -> Floats:
    """The time of day, from 14:05, 2:05 pm, 1405, 14 or a spreadsheet's share of a day."""
    codes, texts = pd.factorize(cells)
    written = pd.Series(texts, dtype="str").str.strip().str.lower()
    parts = written.str.extract(_CLOCK)
    hour, minute, second = (parts[place].astype(float) for place in range(3))
    hour = hour.where(parts[3].isna(), hour % 12 + 12 * (parts[3] == "p"))
    bare = pd.to_numeric(written, errors="coerce").astype(float)
    if bare.max() > 24:
        digits = bare * (1 if bare.max() > 2400 else 100)
        minutes = digits // 100 % 100
        bare = digits // 10_000 + minutes.where(minutes < 60) / 60 + digits % 100 / 3600
    elif bare.max() < 1:
        bare *= 24
    hours = (hour + minute / 60 + second.fillna(0) / 3600).fillna(bare)
    return np.asarray(hours.where(hours.between(0, 24)), float)[codes]


def is_clock(cells: pd.Series) -> bool:
    """Whether the cells are written as times of day, and as nothing more."""
    written = cells.iloc[:200].str.strip().str.lower()
    written = written[written != ""].str.replace(r"^(1899|1900|1970)-\S+ ", "", regex=True)
    return bool(len(written) and written.str.fullmatch(_CLOCK).mean() > 0.8)


def labels_of(table: Table, name: str) -> tuple[Ints, list[str]]:
    """Each row's place among the column's texts, in order of appearance; -1 where it has none."""
    values = table.values[name]
    said = table.cells[name].str.strip().where(values.notna()) if is_number(values) else values
    codes, texts = pd.factorize(said)
    return codes, list(map(str, texts))


def _hours(table: Table, name: str, clock: str | None, unit: float, unclocked: float) -> Floats:
    """`unclocked` is the hour for a blank clock: whichever lets in no later value."""
    values = table.values[name]
    numbers = days_of(values) if is_date(values) else values.to_numpy(float)
    if not clock:
        return numbers * unit
    return np.floor(numbers) * unit + np.nan_to_num(clock_hours(table.cells[clock]), nan=unclocked)


def _of_words(table: Table, name: str, periods: tuple[str, ...]) -> Times:
    if not periods and is_clock(table.cells[name]):
        hours = clock_hours(table.cells[name])
        return Times(hours, hours, True)
    codes, labels = labels_of(table, name)
    if len(labels) > MOST_PERIODS:
        raise WardlightError(f"{name} holds no dates, numbers or periods, so it gives no time.")
    given = {value_key(label): Span(place, place, False) for place, label in enumerate(periods)}
    spans = [given.get(value_key(x)) for x in labels] if periods else spans_of(labels, name)
    bounds = np.array([span[:2] if span else (np.nan, np.nan) for span in (*spans, None)], float)
    in_hours = not periods and all(span.in_hours for span in spans if span)
    return Times(bounds[codes, 0], bounds[codes, 1], in_hours)


def _earliest(times: Floats, stays: Ints) -> Floats:
    return pd.Series(times).groupby(stays).transform("min").to_numpy(float)
