"""A stored cell as text, and the sheet of such cells that the unpacking process hands back."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

# How the file holds a cell. From PERCENT on, its display format has shaped its text: 97 for 0.97,
# 007 for 7, 14:30:00 for a time of day and 51:00:00 for two days and three hours.
SPELLED, NUMBER, PERCENT, PADDED, CLOCK, DURATION = range(6)


class Shown(NamedTuple):
    text: str
    storage: int


@dataclass
class Unpacked:
    name: str
    height: int
    width: int
    joined: bytes  # the cells, row after row, parted by NUL
    storage: bytes  # a byte for each cell
    visible: bool = True
    hidden_rows: list[int] = field(default_factory=list)
    spans: list[tuple[int, int, int]] = field(default_factory=list)  # merged: row, left, right
    # For each column: its labels, its codes for missing and its dates' numbers, as in Heading.
    declared: dict[int, dict[str, Any]] = field(default_factory=dict)


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.replace("\0", "")
    if isinstance(cell, float):
        text = repr(cell)
        # Arithmetic leaves 6.699999999999999 where every program shows 6.7.
        if len(text) > 16 and "e" not in text and len(short := f"{cell:.15g}") < 12:
            text = repr(float(short))
        return "" if cell != cell else text.removesuffix(".0")
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, Shown):
        return cell.text
    if isinstance(cell, datetime.datetime):
        half = datetime.timedelta(milliseconds=500)
        # Databases mark "no end" with the last moment of 9999, which cannot be rounded up.
        return (min(cell, datetime.datetime.max - half) + half).isoformat(" ", "seconds")
    if isinstance(cell, datetime.timedelta):
        return as_time(cell.total_seconds(), DURATION).text
    return "" if cell is None else str(getattr(cell, "value", cell))


def as_percent(number: float) -> Shown:
    return Shown(f"{Decimal(as_text(number)).scaleb(2):f}", PERCENT)


def as_padded(number: float, pattern: str) -> Shown | float:
    """A whole number in a pattern such as P-000000, where each 0 stands for a digit."""
    if number < 0 or number % 1:
        return number
    between = pattern.split("0")
    digits = f"{int(number):0{len(between) - 1}d}"
    first = len(digits) - len(between) + 2  # the first place takes any digits that are over
    places = [digits[:first], *digits[first:], ""]
    return Shown("".join(a + b for a, b in zip(between, places, strict=True)), PADDED)


def as_time(seconds: float, storage: int) -> Shown:
    minutes, second = divmod(round(abs(seconds)), 60)
    sign = "-" if seconds < 0 else ""
    return Shown(f"{sign}{minutes // 60:02}:{minutes % 60:02}:{second:02}", storage)


_STORAGE = {float: NUMBER, datetime.time: CLOCK, datetime.timedelta: DURATION}


def packed(name: str, rows: Iterable[Sequence[Any]]) -> Unpacked:
    lines, storage, width = [], bytearray(), 0
    for row in rows:
        width = len(row)
        lines.append("\0".join(map(as_text, row)).encode(errors="replace"))
        storage += bytes(
            [cell.storage if type(cell) is Shown else _STORAGE.get(type(cell), 0) for cell in row]
        )
    return Unpacked(name, len(lines), width, b"\0".join(lines), bytes(storage))
