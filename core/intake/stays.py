"""Which of a patient's rows are one stay, and which columns say so and give the time."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.errors import WardlightError
from wardlight.core.intake import words
from wardlight.core.intake.choices import CohortChoices
from wardlight.core.intake.patients import has_repeats, varies_within
from wardlight.core.intake.periods import MOST_PERIODS, are_in_order, spans_of, speak_of_time
from wardlight.core.intake.table import Column, Table
from wardlight.core.intake.times import (
    Times,
    clock_hours,
    days_of,
    is_clock,
    labels_of,
    lacks_clock,
    read_times,
)
from wardlight.core.intake.values import is_date

LONGEST_GAP = 30  # days with no row, after which the time column starts another stay
_USUAL_GAP = 7  # days; rows that are mostly further apart are visits, and not a stay's


def number_stays(table: Table, patients: Ints, choices: CohortChoices, times: Times | None) -> Ints:
    """From 0, in order of appearance. A row that does not say stays with the row above it."""
    name = choices.stay
    if not name or not has_repeats(patients):
        return patients
    if name != choices.time:
        return _paired(patients, _labels(table, name))
    if times is None or not times.in_hours:
        return patients
    order, gaps = _gaps(times, patients)
    runs = np.zeros(len(order))
    runs[order[1:]] = (gaps > LONGEST_GAP).cumsum()
    return _paired(patients, np.where(np.isnan(times.start), np.nan, runs))


def before_admission(table: Table, choices: CohortChoices, times: Times) -> Bools | None:
    """Mark the rows of some earlier visit, which an export has put beside this admission."""
    name = choices.admission or choices.stay
    if not (name and choices.time and is_date(table.values[name])):
        return None
    if not (choices.admission or words.names_stay(name, is_date=True)):
        return None
    marks = times.start / 24 < days_of(table.values[name]) - LONGEST_GAP
    return marks if is_date(table.values[choices.time]) and marks.any() else None


def settle_stays(table: Table, patients: Ints, choices: CohortChoices) -> CohortChoices:
    """The choices with a stay, a time and clocks, proposed where they were left open."""
    if not (has_repeats(patients) or choices.admission):
        return replace(
            choices,
            stay=choices.stay or "",
            time=choices.time or "",
            clock=choices.clock or "",
            admission_clock=choices.admission_clock or "",
        )

    def free() -> list[Column]:
        taken = {choices.outcome, *choices.row_columns}
        return [column for column in table.columns if column.name not in taken]

    stay = choices.stay
    if stay is None:
        stay = _stay_column(table, patients, free()) or choices.admission
    choices, is_open = replace(choices, stay=stay), choices.stay is None and not stay
    if choices.time is None:
        stays = number_stays(table, patients, choices, None)
        timing = [column for column in free() if column.name not in choices.follow_up]
        choices = replace(choices, time=_time_column(table, stays, timing, choices.admission))
    _check_admission(table, choices)
    _check_clocks(table, choices)
    if choices.admission_clock is None:
        found = _clock_column(table, choices.admission, free(), named_alike=True)
        choices = replace(choices, admission_clock=found)
    if choices.clock is None:
        choices = replace(choices, clock=_clock_column(table, choices.time or "", free()))
    if is_open and choices.time and is_date(table.values[choices.time]):
        times = read_times(table, choices)
        assert times is not None
        gaps = _gaps(times, patients)[1]
        if 2 * (gaps > _USUAL_GAP).sum() < (gaps >= 0).sum():
            choices = replace(choices, stay=choices.time)
    return choices


def _labels(table: Table, name: str) -> Floats:
    values = table.values[name]
    if is_date(values):
        return days_of(values)
    codes = labels_of(table, name)[0]
    return np.where(codes < 0, np.nan, codes)


def _paired(patients: Ints, labels: Floats) -> Ints:
    if np.isnan(labels).any():
        labels = np.asarray(pd.Series(labels).groupby(patients).ffill().groupby(patients).bfill())
    return pd.factorize(patients * (len(patients) + 1) + pd.factorize(labels)[0] + 1)[0]


def _gaps(times: Times, patients: Ints) -> tuple[Ints, Floats]:
    """The rows by patient and time, and the days between each two; NaN across patients."""
    order = np.lexsort((times.start, patients))
    return order, np.where(np.diff(patients[order]), np.nan, np.diff(times.start[order]) / 24)


def _stay_column(table: Table, patients: Ints, columns: Collection[Column]) -> str:
    """A stay's number before its date, and either before a column that only behaves as one."""
    named = [c for c in columns if words.names_stay(c.name, c.kind == "date")]
    for column in sorted(named, key=lambda column: column.kind == "date"):
        if table.values[column.name].notna().any() and not is_clock(table.cells[column.name]):
            return column.name
    sizes = np.bincount(patients)
    for column in columns:
        name = column.name
        if column.kind != "text" and not words.names_identifier(name):
            continue
        labels = _labels(table, name)
        stays = _paired(patients, labels)
        counts = np.bincount(patients[np.unique(stays, return_index=True)[1]])
        is_nested = len(pd.unique(labels[~np.isnan(labels)])) >= 0.95 * counts.sum()
        # Most patients have one stay, whereas each of their samples has a number of its own.
        judged = counts if "visit" in words.words_in(name) else counts[sizes > 1]
        if is_nested and 0 < 2 * (judged > 1).sum() <= len(judged) and not column.missing:
            return name
    return ""


def _time_column(table: Table, stays: Ints, columns: Collection[Column], admission: str) -> str:
    """The column that changes most within stays: dates first, then numbers, then periods."""
    ranked = []
    for column in columns:
        name = column.name
        is_dated = column.kind == "date" and not is_clock(table.cells[name])
        if not (is_dated or _counts_time(column) or _holds_periods(table, column, stays)):
            continue
        late = is_dated and words.hindsight_in(name) is not None
        changes = int(varies_within(table.values[name], stays).sum())
        # One day's rows differ only by their clock, and a lone row can be timed from admission.
        clock = _clock_column(table, name, columns)
        changes += int(varies_within(table.cells[clock], stays).sum()) if clock else 0
        if changes or (admission and not late):
            kind = ("date", "number", "category", "text").index(column.kind)
            ranked.append((kind, late, -changes, column.place, name))
    if not ranked:
        return ""
    # Of dates that change as often, one that comes much later is of an export or a correction.
    kind, late, changes, _, name = min(ranked)
    if kind == 0 and changes:
        alike = [x[-1] for x in sorted(ranked) if x[:2] == (kind, late) and x[2] <= 0.9 * changes]
        usual = {each: table.values[each].median() for each in alike}
        latest = min(usual.values()) + pd.Timedelta(days=LONGEST_GAP)
        name = next(each for each in alike if usual[each] <= latest)
    return name


def _counts_time(column: Column) -> bool:
    return column.kind == "number" and words.names_time(column.name)


def _holds_periods(table: Table, column: Column, stays: Ints) -> bool:
    name = column.name
    if column.kind != "category" or len(table.values[name].cat.categories) > MOST_PERIODS:
        return False
    labels = list(table.values[name].cat.categories)
    if not words.names_time(name):
        if not (speak_of_time(labels) and are_in_order(spans_of(labels, name))):
            return False
    elif is_clock(table.cells[name]):
        return False  # with no date, nothing says where midnight falls
    changed = np.unique(stays[varies_within(table.values[name], stays)])
    return bool(2 * len(changed) > (np.bincount(stays) > 1).sum())


def _clock_column(
    table: Table, date: str, columns: Collection[Column], named_alike: bool = False
) -> str:
    """The time of day that goes with a column of whole days: named like it, or else next to it."""
    if not date or not lacks_clock(table.values[date]):
        return ""
    place = table.column(date).place
    own, ranked = words.subject_of_time(date), []
    for column in columns:
        name, cells = column.name, table.cells[column.name]
        subject, distance = words.subject_of_time(name), abs(column.place - place)
        is_alike = subject == own and words.names_clock(name)
        is_near = not named_alike and (distance == 1 or not subject) and column.kind != "number"
        if is_alike and column.kind == "number":
            numbers = table.values[name]
            fits = numbers.min() >= 0 and (numbers.max() <= 24 or (numbers % 100).max() < 60)
        else:
            fits = (is_alike or is_near) and is_clock(cells)
            fits |= is_alike and cells.iloc[:200].str.fullmatch(r"([0-2]?\d[0-5]\d)?").all()
        if fits and name != date:
            ranked.append((not is_alike, distance, name))
    return min(ranked)[-1] if ranked else ""


def _check_clocks(table: Table, choices: CohortChoices) -> None:
    for date, clock in (
        (choices.time, choices.clock),
        (choices.admission, choices.admission_clock),
    ):
        if not clock:
            continue
        if not date or table.column(date).kind not in ("date", "number"):
            raise WardlightError(f"{clock} can give the time of day only for a column of days.")
        if (
            2 * np.isnan(clock_hours(table.cells[clock])).sum()
            > len(table.cells) + table.column(clock).missing
        ):
            raise WardlightError(f"{clock} holds no time of day, such as 14:05 or 1405.")


def _check_admission(table: Table, choices: CohortChoices) -> None:
    admission, time = choices.admission, choices.time
    if not admission:
        return
    if not time or time == admission:
        raise WardlightError(
            f"To count hours from {admission}, choose another column that says when each row "
            "was taken.",
            "moment",
            {"time": None},
        )
    kinds = {table.column(admission).kind, table.column(time).kind}
    if kinds not in ({"date"}, {"number"}) or choices.periods:
        raise WardlightError(
            f"To count hours from {admission}, it and {time} must both hold dates, or both numbers."
        )
