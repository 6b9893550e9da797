"""A bounded memory of recent results."""

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Kept = TypeVar("Kept")


def cached(kept: dict[Key, Kept], key: Key, make: Callable[[], Kept], most: int) -> Kept:
    """The value under `key`, made if need be. Past `most`, the least recently used one goes."""
    value = kept[key] = kept.pop(key) if key in kept else make()
    if len(kept) > most:
        del kept[next(iter(kept))]
    return value
