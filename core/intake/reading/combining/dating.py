"""When each file's rows were taken, and so which stay they belong to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from wardlight.core.arrays import Floats, Ints
from wardlight.core.errors import WardlightError
from wardlight.core.intake import words
from wardlight.core.intake.reading.combining.part import (
    NOWHERE,
    Cells,
    Part,
    combined_codes,
    scanned,
    varies,
)
from wardlight.core.intake.reading.dates import DateColumn, dates_from_numbers
from wardlight.core.intake.reading.grid import TEXT
from wardlight.core.intake.reading.remembered import ReadingSchema
from wardlight.core.intake.reading.settle import Conventions
from wardlight.core.intake.stays import LONGEST_GAP
from wardlight.core.intake.table import ReadOptions
from wardlight.core.intake.times import clock_hours, is_clock

_EMERGENCY_DAYS = 1  # results from so long before an admission are its own, not the last stay's
_LAST_SECOND = 24 * 3600 - 1


def admission_in(part: Part) -> Cells | None:
    named = (each for each in part.columns if words.names_stay(each.name, is_date=True))
    return next((each for each in named if each.holds_dates), None)


def with_time(part: Part, times: Sequence[Cells]) -> Part:
    """Mark the one of these that says when each row was taken: a date, or else the finest."""
    own = [each for each in times if not _dates_the_stay(each.name)]
    if len(own) > 1:
        own = [max(own, key=lambda c: (c.holds_dates, not _is_clock(c), len(c.coded[1])))]
    return part.changed({each: replace(each, dates_results=True) for each in own})


def times_in(part: Part, keys: Sequence[Cells]) -> list[Cells]:
    """A wide file's: any among its keys, or else the dates that differ between one key's rows."""
    dates = [each for each in part.columns if each.holds_dates]
    if not (dates and keys) or set(dates) & set(keys):
        return [each for each in keys[1:] if each in dates]
    groups = combined_codes(key.codes() for key in keys)
    return [each for each in dates if varies(each.codes(), groups)]


def _dates_the_stay(name: str) -> bool:
    is_late = bool(words.subject_of_time(name) and words.hindsight_in(name))
    return is_late or words.names_birth(name) or words.names_stay(name, is_date=True)


def _is_clock(column: Cells) -> bool:
    is_named = words.names_clock(column.name) and not column.holds_dates
    return is_named or is_clock(column.texts[:200].to_pandas())


def with_clock_in_date(part: Part) -> Part:
    """Files share one column of times, so a date and its clock must be one."""
    if not (date := part.time) or not date.holds_dates:
        return part
    clocks = (c for c in part.columns if not _dates_the_stay(c.name) and _is_clock(c))
    subjects = (words.subject_of_time(date.name), words.subject_of_time(""))
    clock = next((c for c in clocks if words.subject_of_time(c.name) in subjects), None)
    days = date.coded[1].to_pandas().str.replace(r"[ T]00:00(:00)?$", "", regex=True)
    if clock is None or days.str.contains(":").any():
        return part
    counted = pd.Series(dates_from_numbers(scanned(date.coded[1]).values))
    if (counted.dt.floor("D") < counted).any():
        return part
    days = days.mask(counted.notna(), counted.dt.strftime("%Y-%m-%d"))
    # As in one file, a blank clock lets in no later value.
    seconds = np.fmin(clock_hours(clock.coded[1].to_pandas()) * 3600, _LAST_SECOND).round()
    written = pd.Series(pd.to_datetime(seconds, unit="s").strftime(" %H:%M:%S"))
    days = days.take(date.coded[0]).reset_index(drop=True)
    both = (days + written.take(clock.coded[0]).reset_index(drop=True)).where(days != "", "")
    texts = pa.array(both.to_numpy(object), TEXT)
    whole = replace(date, texts=texts, storage=np.zeros_like(date.storage))
    return part.changed({date: whole, clock: None})


def refuse_unlike_times(parts: Sequence[Part]) -> None:
    """One column cannot hold dates and days, nor dates in both orders."""
    found: dict[bool | float | None, str] = {}
    orders: dict[bool, str] = {}
    for part in parts:
        if time := part.time:
            where = f"{time.name} in {part.name}"
            found[None if time.holds_dates else words.unit_of_time(time.name) or 0] = where
            if time.holds_dates and (order := _read(time).own_order()) is not None:
                orders[order] = where
    for kinds, fault in ((found, "count time in different ways"), (orders, "order dates unalike")):
        if len(kinds) > 1:
            one, other, *_ = kinds.values()
            raise WardlightError(
                f"{one} and {other} {fault}, so their rows cannot be put in order. Write both "
                "alike, as in 2024-03-13 08:00."
            )


def _read(column: Cells) -> DateColumn:
    """Its distinct texts."""
    return DateColumn(scanned(column.coded[1]))


@dataclass(frozen=True)
class Calendar:
    """Reads dates as the finished table will."""

    options: ReadOptions
    cohort: ReadingSchema | None

    def days(self, part: Part, column: Cells) -> Floats:
        own = [c for c in part.columns if c.heading.origin == column.heading.origin]
        readers = {each: _read(each) for each in own if each.holds_dates}
        dated = [c for c in self.cohort.columns if c.day_first is not None] if self.cohort else []
        known = next((c for c in dated if c.key == column.name), next(iter(dated), None))
        conventions = Conventions(self.options, None, readers.values(), self.cohort)
        order = conventions.day_first(column.name, readers[column], known)
        moments = readers[column].read(order, frozenset())[0]
        days = (moments - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
        return np.asarray(days[column.coded[0]])


def stays_by_date(ours: Ints, admitted: Floats, theirs: Ints, taken: Floats) -> tuple[Ints, Ints]:
    """Each file's patients as stays. A result is of the latest admission that it could be of.

    Results from long before a patient's first admission are of a stay that only they have.
    """
    began = pd.Series(admitted).groupby(ours).ffill().fillna(-np.inf).to_numpy()
    our_stays = np.where(ours == NOWHERE, NOWHERE, combined_codes([ours, pd.factorize(began)[0]]))
    stays = pd.DataFrame({"patient": ours, "day": began, "stay": our_stays})[ours != NOWHERE]
    stays = stays.drop_duplicates("stay").sort_values("day")
    is_first = ~stays["patient"].duplicated()
    stays["day"] -= np.where(is_first, LONGEST_GAP, _EMERGENCY_DAYS)
    # An undated result can be placed only if its patient has one stay.
    has_several = np.isin(theirs, stays["patient"][~is_first])
    rows = pd.DataFrame({"patient": theirs, "day": np.nan_to_num(taken, nan=np.inf)})
    rows = rows[~(np.isnan(taken) & has_several)].sort_values("day")
    found = pd.merge_asof(rows, stays.sort_values("day"), on="day", by="patient")["stay"]
    their_stays = np.where(theirs == NOWHERE, NOWHERE, our_stays.max() + 1 + theirs)
    placed = found.notna().to_numpy()
    their_stays[rows.index[placed]] = found[placed]
    return our_stays, their_stays
