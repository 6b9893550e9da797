"""What a number means under a display format of Stata, SPSS or SAS: often a date or a time.

pyreadstat knows only some spellings of these formats, and drops the days of a duration.
"""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any

from wardlight.core.intake.reading.unpacking.cells import (
    CLOCK,
    DURATION,
    as_padded,
    as_percent,
    as_time,
)

Reader = Callable[[float], Any]

_DAY = 86_400
_SPSS_ORIGIN, _ORIGIN = datetime(1582, 10, 14), datetime(1960, 1, 1)
_MONTHS_IN = {"m": 1, "q": 3, "h": 6}
# A format's name, without its width.
_SPSS_DATE = re.compile(r"[AEJS]?DATE|[QW]K?YR|MOYR")
_SAS_MOMENT = re.compile(
    r"DATETIME|DATEAMPM|MDYAMPM|DT\w+|NLDATM\w*|[A-Z]{3}DFDT|(?:[BE]|IS)8601[DL][NTXZ]"
)
_SAS_DATE = re.compile(
    r"DATE|(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|WEEKDAT[EX]|WORDDAT[EX]"
    r"|JULIAN|NLDATE\w*|[A-Z]{3}DF(?:D[DE]|MY|W[DK]X)|(?:[BE]|IS)8601DA|MINGUO|NENGO"
)
_SAS_TIME = re.compile(r"TIME|TIMEAMPM|HHMM|MMSS|TOD|NLTIM\w+|(?:[BE]|IS)8601T[MZ]")


def reader_for(package: str, display: str, numbers: Sequence[float]) -> Reader | None:
    """What turns one of a column's `numbers` into its cell. None if it is only a number."""
    if package == "Stata":
        return _stata(display, numbers)
    name, width = re.findall(r"^(.*?)(\d*)(?:\.\d*)?$", display.upper())[0]
    if name == ("N" if package == "SPSS" else "Z") and width:
        return partial(as_padded, pattern="0" * int(width))
    return _spss(name, numbers) if package == "SPSS" else _sas(name, numbers)


def _stata(display: str, numbers: Sequence[float]) -> Reader | None:
    if padded := re.fullmatch(r"%0(\d+)\.0f", display):
        return partial(as_padded, pattern="0" * int(padded[1]))
    # What follows the unit only says how to write the date. %d is the old name of %td.
    found = re.match(r"%-?(?:t([cCdwmqh])|d)", display)
    unit = (found[1] or "d").lower() if found else ""
    if unit == "c":
        if all(0 <= number < 1000 * _DAY for number in numbers):
            return lambda number: as_time(number / 1000, CLOCK)
        return lambda number: _ORIGIN + timedelta(milliseconds=number)
    if unit == "w":  # each year has 52 weeks, and its first starts on 1 January
        return lambda number: date(1960 + int(number // 52), 1, 1) + timedelta(weeks=number % 52)
    if months := _MONTHS_IN.get(unit):
        return lambda number: date(
            1960 + int(number * months // 12), int(number * months % 12) + 1, 1
        )
    return _day if unit else None


def _spss(name: str, numbers: Sequence[float]) -> Reader | None:
    if _SPSS_DATE.fullmatch(name):
        return lambda number: (_SPSS_ORIGIN + timedelta(seconds=number)).date()
    if name in ("TIME", "MTIME", "DTIME"):
        return _time(numbers, _SPSS_ORIGIN, is_duration=name != "TIME")
    return partial(_moment, _SPSS_ORIGIN) if name in ("DATETIME", "YMDHMS") else None


def _sas(name: str, numbers: Sequence[float]) -> Reader | None:
    if _SAS_MOMENT.fullmatch(name):
        return partial(_moment, _ORIGIN)
    if _SAS_TIME.fullmatch(name):
        return _time(numbers, _ORIGIN, is_duration=name == "MMSS")
    if name.startswith("PERCENT"):
        return as_percent
    return _day if _SAS_DATE.fullmatch(name) else None


def _day(number: float) -> date:
    return _ORIGIN.date() + timedelta(days=number)


def _moment(origin: datetime, seconds: float) -> datetime:
    return origin + timedelta(seconds=seconds)


def _time(numbers: Sequence[float], origin: datetime, is_duration: bool) -> Reader:
    """A time's format is also put on lengths of time, and on moments to hide their day."""
    if min(numbers) > 25 * 365 * _DAY:
        return partial(_moment, origin)
    is_clock = not is_duration and all(0 <= number < _DAY for number in numbers)
    return partial(as_time, storage=CLOCK if is_clock else DURATION)
