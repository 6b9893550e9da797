"""Counts, names and values as they stand in a sentence."""

from collections.abc import Iterable, Sequence
from itertools import islice

MOST_NAMED = 5


def counted(count: int | str, noun: str) -> str:
    """A count that is not whole comes already written."""
    number = count if isinstance(count, str) else f"{count:,}"
    return f"{number} {noun}{'' if number == '1' else 's'}"


def percent(chance: float) -> str:
    """Rounding must not make it impossible or certain."""
    return "<1%" if chance < 0.005 else ">99%" if chance >= 0.995 else f"{chance:.0%}"


def percent_of(count: float, total: float) -> str:
    return percent(count / total) if 0 < count < total else f"{count / total:.0%}"


def an(word: str) -> str:
    return f"{'an' if word[0] in 'aeiou' else 'a'} {word}"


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


def spelled(value: object) -> str:
    """A value as people write it: 1, not 1.0."""
    return f"{value + 0.0:.15g}" if isinstance(value, float) else str(value)
