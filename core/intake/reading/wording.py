"""Phrases for the account of how a file was read."""

from collections.abc import Sequence

from core.arrays import Ints

_MOST_NAMED = 5


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return f"“{text if len(text) <= 60 else text[:59] + '…'}”"


def listed(phrases: Sequence[str], total: int) -> str:
    rest = total - min(len(phrases), _MOST_NAMED)
    return ", ".join(phrases[:_MOST_NAMED]) + (f" and {rest:,} more" if rest else "")


def some(texts: Sequence[str]) -> str:
    return listed([quoted(text) for text in texts[:_MOST_NAMED]], len(texts))


def rows_named(rows: Sequence[int] | Ints) -> str:
    """Name rows that are counted from 0 as a spreadsheet does, from 1."""
    numbers = listed([str(row + 1) for row in rows[:_MOST_NAMED]], len(rows))
    return f"row {numbers}" if len(rows) == 1 else f"rows {numbers}"
