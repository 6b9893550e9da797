"""A range of possible values, as the user writes it."""

import math

from wardlight.core.errors import WardlightError
from wardlight.core.phrases import spelled

Limits = tuple[float | None, float | None]


def parse_range(text: str) -> Limits:
    """Read LOW..HIGH. An end that is left out has no limit."""
    try:
        low, high = (float(end) if end.strip() else None for end in text.split(".."))
    except ValueError:
        low = high = math.nan
    if "..." in text or not all(end is None or math.isfinite(end) for end in (low, high)):
        raise WardlightError(f"Write the range {text!r} as LOW..HIGH, such as 0.5..300.")
    return low, high


def spelled_range(limits: Limits) -> str:
    return "..".join("" if end is None else spelled(end) for end in limits)
