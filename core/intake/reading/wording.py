"""Phrases for the account of how a file was read."""

from collections.abc import Iterable, Sequence
from itertools import islice

from core.arrays import Ints

MOST_NAMED = 5
FATES = {
    "missing": "marked as missing",
    "unreadable": "unreadable, so missing",
    "censored": "beyond a limit, taken as that limit",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return f"“{text if len(text) <= 60 else text[:59] + '…'}”"


def listed(names: Iterable[str], most: int = 8) -> str:
    """Names for a sentence, cut short if there are many."""
    every = iter(names)
    first, rest = ", ".join(islice(every, most)), sum(1 for _ in every)
    return f"{first} and {rest:,} more" if rest else first


def some(texts: Sequence[str]) -> str:
    return listed(map(quoted, texts), MOST_NAMED)


def rows_named(rows: Sequence[int] | Ints) -> str:
    """Name rows that are counted from 0 as a spreadsheet does, from 1."""
    numbers = listed((str(row + 1) for row in rows), MOST_NAMED)
    return f"row {numbers}" if len(rows) == 1 else f"rows {numbers}"
