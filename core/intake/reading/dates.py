"""Dates and times in their common spellings."""

import re
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wardlight.core.arrays import Floats, Ints
from wardlight.core.intake.reading.grid import flags, spread
from wardlight.core.intake.reading.plain import BLANK
from wardlight.core.intake.reading.scan import Distinct, Scanned
from wardlight.core.intake.reading.spelling import is_missing_value
from wardlight.core.intake.table import OddCell, Reason
from wardlight.core.work import checkpoint

Moments = NDArray[np.datetime64]

_MONTHS = (
    "jan ene gen jän", "feb fév fev", "mar mär mrz", "apr avr abr", "may mai mag mei",
    "jun juin giu", "jul juil lug", "aug aoû ago", "sep set", "oct okt ott out", "nov",
    "dec dez déc dic",
)  # fmt: skip
_MONTH_OF = {start: month for month, starts in enumerate(_MONTHS, 1) for start in starts.split()}
_NAME = rf"(?:{'|'.join(_MONTH_OF)})[a-zéû]{{0,7}}"
# One pattern for Python and for Arrow, on lower-case text.
_DATE = (
    rf"^\s*(?P<a>[0-9]{{1,4}}|{_NAME})(?:st|nd|rd|th)?(?P<gap>[-/.年]? ?)"
    rf"(?P<b>{_NAME}|[0-9]{{1,2}})(?:st|nd|rd|th)?[-/.,月]? ?"
    r"(?P<c>[0-9]{4}|[0-9]{1,2})[日.]?"
    r"(?:(?:t|,? +|:)(?:(?P<early_half>[上下])午 ?)?"
    r"(?P<hour>[0-9]{1,2})[:.h]?(?P<minute>[0-9]{2})"
    r"(?:[:.]?(?P<second>[0-9]{2})(?:[.,][0-9]+)?)? ?(?:(?P<half>[ap])\.? ?m\.?)?"
    r" ?(?:z|utc|gmt)?(?:(?P<zone>[+-][0-9]{2}):?(?P<zone_minute>[0-9]{2})?)?)?\s*$"
)
_DATE_PATTERN = re.compile(_DATE)
# Digits alone need a mark between each two parts; a month's name sets itself apart.
_PARTED = (
    r"^\s*(?:[0-9]+[-/.年] ?[0-9]{1,2}[-/.月] ?[0-9]"
    rf"|[0-9]+[a-z]{{0,2}}[-/. ]*{_NAME}|{_NAME}[-/. ]+[0-9]+[a-z]{{0,2}}[-/., ]+[0-9])"
)
_PARTED_PATTERN = re.compile(_PARTED)
# Before either pattern: plain spaces, and marks put into 20240313T1405, as ISO and HL7 write it.
_REWRITTEN = (
    ("[\u00a0\u2009\u202f]", " "),
    (
        r"^\s*((?:19|20)[0-9]{2})([01][0-9])([0-3][0-9])[t ]?([0-2][0-9]:?[0-5][0-9])",
        r"\1-\2-\3t\4",
    ),
)
_PAIRS = re.compile(r"\s*(\d\d)[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_NOT_A_TIME = np.datetime64("NaT", "s")
EXCEL_DAYS = (10_000, 80_000)  # 1927 to 2119


def looks_like_date(text: str) -> bool:
    text = text.lower()
    for pattern, plain in _REWRITTEN:
        text = re.sub(pattern, plain, text)
    match = len(text) < 50 and _PARTED_PATTERN.match(text) and _DATE_PATTERN.match(text)
    return bool(match and (len(match["a"]) == 4 or len(match["c"]) > 1))


def dates_from_numbers(values: Floats) -> Moments:
    """Read 20240131, with or without 1405 or 140500 after it, and a spreadsheet's count of days."""
    full = values * np.select([values < 1e8, values < 1e12], [1e6, 1e2], 1)
    fits = (full > 19e12) & (full < 22e12) & ((values % 1 == 0) | (full == values))
    digits = np.where(fits, full, 0).astype(int)
    month, day, hour, minute, second = (digits // 100**place % 100 for place in (4, 3, 2, 1, 0))
    year = np.where((hour < 24) & (minute < 60) & (second < 60), digits // 10**10, 0)
    time = (hour * 3600 + minute * 60 + second).astype("timedelta64[s]")
    moments: Moments = _compose(year, month, day) + time
    counted = (values > EXCEL_DAYS[0]) & (values < EXCEL_DAYS[1])
    seconds = (values[counted] * 86_400).round().astype("timedelta64[s]")
    moments[counted] = np.datetime64("1899-12-30") + seconds
    return moments


class DateColumn:
    """A column of dates, read both day first and month first until the order is settled."""

    def __init__(self, scanned: Scanned) -> None:
        self.scanned = scanned
        self.day_first = self.month_first = 0  # the cells that can only be read that way
        self.example = ""  # of a cell that can be read either way
        self.dotted = self.year_may_lead = False
        self.iso = _as_iso(scanned)
        if self.iso is not None:
            return
        self.distinct = Distinct(scanned.texts)
        self.by_day, self.by_month, self.dotted = _both_ways(self.distinct.array)
        self.year_may_lead = _year_may_lead(self.distinct.array)
        numbers = np.empty(len(self.by_day))
        numbers[self.distinct.codes] = scanned.values
        plain = ~np.isnan(numbers)
        self.by_day[plain] = self.by_month[plain] = dates_from_numbers(numbers[plain])
        no_day, no_month = np.isnat(self.by_day), np.isnat(self.by_month)
        self.day_first = int(self.distinct.counts[no_month & ~no_day].sum())
        self.month_first = int(self.distinct.counts[no_day & ~no_month].sum())
        either = np.flatnonzero(~no_day & ~no_month & (self.by_day != self.by_month))
        if len(either):
            self.example = self.distinct.array[int(either[0])].as_py()

    def own_order(self) -> bool | None:
        """Whether the column's own cells put the day first. A few slips do not count."""
        if min(self.day_first, self.month_first) * 5 >= max(self.day_first, self.month_first):
            return None
        return self.day_first > self.month_first

    def read(self, day_first: bool | None, codes: frozenset[str]) -> tuple[Moments, list[OddCell]]:
        if self.iso is not None:
            if not codes:
                return self.iso, []
            self.distinct = Distinct(self.scanned.texts)
            self.by_day = np.empty(len(self.distinct.array), self.iso.dtype)
            self.by_day[self.distinct.codes] = self.iso
            self.by_month = self.by_day
        moments = self.by_month if day_first is False else self.by_day
        if day_first is None:
            moments = np.where(np.isnat(moments), self.by_month, moments)
        folded = pc.utf8_lower(pc.utf8_trim_whitespace(self.distinct.array))
        coded = flags(pc.is_in(folded, pa.array(list(codes), folded.type)))
        moments = np.where(coded, _NOT_A_TIME, moments)
        reasons: dict[int, Reason] = {
            place: "missing"
            if coded[place] or is_missing_value(self.distinct.array[place].as_py())
            else "unreadable"
            for place in np.flatnonzero(np.isnat(moments)).tolist()
        }
        return moments[self.distinct.codes], self.distinct.odd_cells(reasons)


def _as_iso(scanned: Scanned) -> Moments | None:
    """The quick way, for a column that is all year-month-day."""
    filled = scanned.forms != BLANK
    moments = np.full(len(filled), _NOT_A_TIME)
    try:
        texts = scanned.texts.filter(filled)
        # Arrow goes on through a failed cast, slowly, so a few cells try it first.
        pc.cast(texts[:50], pa.timestamp("s"))
        moments[filled] = pc.cast(texts, pa.timestamp("s")).to_numpy()
    except pa.ArrowInvalid:
        return None
    return moments


def _year_may_lead(texts: pa.Array) -> bool:
    """As in 24-01-31: the first number is a recent year and hardly varies, unlike the last."""
    sample = texts.take(spread(len(texts), 500)).to_pylist()
    parts = [list(map(int, found.groups())) for text in sample if (found := _PAIRS.match(text))]
    if len(parts) * 2 <= len(sample):
        return False
    first, middle, last = map(set, zip(*parts, strict=True))
    fits = min(first) > 12 and max(first) <= date.today().year % 100 and max(middle) <= 12
    return fits and max(last) <= 31 and len(last) > 2 * len(first)


def _both_ways(texts: pa.Array) -> tuple[Moments, Moments, bool]:
    """Each text with the day first and with the month first, and whether dots part them."""
    lower = pc.utf8_lower(texts)
    for pattern, plain in _REWRITTEN:
        if flags(pc.match_substring_regex(lower, pattern)).any():
            lower = pc.replace_substring_regex(lower, pattern, plain)
    parts = pc.extract_regex(lower, _DATE)
    matched = flags(parts.is_valid()) & flags(pc.match_substring_regex(lower, _PARTED))

    def part(name: str) -> tuple[Ints, Ints]:
        """The part's number, and its count of digits: 0 for a month's name or nothing."""
        checkpoint()
        encoded = parts.field(name).dictionary_encode(null_encoding="encode")
        spellings = [text or "" for text in encoded.dictionary.to_pylist()]
        numbers = [_part_number(text) for text in spellings]
        digits = [len(text) if text[-1:].isdigit() else 0 for text in spellings]
        codes = encoded.indices.to_numpy()
        return np.array(numbers, dtype=int)[codes], np.array(digits, dtype=int)[codes]

    (a, a_digits), (b, b_digits), (c, c_digits) = part("a"), part("b"), part("c")
    year_first = a_digits == 4
    this_year = date.today().year
    latest_with_those_digits = this_year + 1 - (this_year + 1 - c) % 100
    year = np.where(year_first, a, np.where(c_digits == 4, c, latest_with_those_digits))
    year = np.where(matched & (year_first | (c_digits > 1)), year, 0)

    hour, minute, second = part("hour")[0], part("minute")[0], part("second")[0]
    year = np.where((hour > 24) | (minute > 59) | (second > 60), 0, year)
    for name, before_noon, after_noon in (("half", "a", "p"), ("early_half", "上", "下")):
        half = parts.field(name).fill_null("")
        hour = np.where(flags(pc.equal(half, before_noon)), hour % 12, hour)
        hour = np.where(flags(pc.equal(half, after_noon)), hour % 12 + 12, hour)
    zone = part("zone")[0]
    minute = minute - zone * 60 - np.where(zone < 0, -1, 1) * part("zone_minute")[0]
    time = (hour * 3600 + minute * 60 + second).astype("timedelta64[s]")

    def read(day_first: bool) -> Moments:
        month_leads = (a_digits == 0) | (~year_first & (b_digits > 0) & (not day_first))
        day = np.where(year_first, c, np.where(month_leads, b, a))
        return np.asarray(_compose(year, np.where(month_leads, a, b), day) + time)

    dots = flags(pc.starts_with(parts.field("gap").fill_null(""), "."))
    return read(True), read(False), bool(dots[matched].all())


def _part_number(text: str) -> int:
    if text[-1:].isdigit():
        return int(text)
    return _MONTH_OF.get(text[:4]) or _MONTH_OF.get(text[:3], 0)


def _compose(year: Ints, month: Ints, day: Ints) -> Moments:
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    real = (year >= 1800) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    moments: Moments = np.where(real, days.astype("datetime64[s]"), _NOT_A_TIME)
    return moments
