"""Periods in words, such as "0-6h", "Day 2" and "baseline", as spans of time."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from wardlight.core.intake import words

MOST_PERIODS = 60
_FAR = 1e7  # hours; beyond any window
# Those with no number, in order. The early ones count as the start, and the rest as long after it.
_LANDMARKS = (
    (r"screening|pre|preop\w*|before", -2e-6),
    (r"baseline|admission|arrival|triage|enroll?ment|initial|entry|start", -1e-6),
    (r"intra|intraop\w*|during", _FAR),
    (r"post|postop\w*|after", 2 * _FAR),
    (r"discharge", 3 * _FAR),
    (r"follow ?up", 4 * _FAR),
    (r"final|last|end", 5 * _FAR),
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_AMOUNT = re.compile(r"((?:(?<![^\s(])-(?=\d))?\d+(?:[.,]\d+)?)\s*([^\W\d_]*)")
_FROM_THEN_ON = re.compile(r">|≥|\+\s*\w*$|\b(over|above|beyond|more|later)\b|^after\b")
_UNTIL_THEN = re.compile(r"<|≤|\b(under|below|within|less|up to|first)\b")


class Span(NamedTuple):
    start: float
    end: float
    in_hours: bool = True  # or else the numbers give only an order


def spans_of(labels: Sequence[str], column: str) -> list[Span | None]:
    """None for a label that says nothing of when it is."""
    texts = [re.sub(r"_arm_\d+$", "", x.casefold()).replace("_", " ") for x in labels]  # REDCap's
    units = {words.unit_of_time(text) for text in texts} - {None}
    usual = units.pop() if len(units) == 1 else words.unit_of_time(column)
    return [_span(text, usual) for text in texts]


def are_in_order(spans: Sequence[Span | None]) -> bool:
    """Whether each has a place of its own on one scale."""
    numbered = {span.in_hours for span in spans if span and 0 <= span.start < _FAR}
    return None not in spans and len(set(spans)) == len(spans) and len(numbered) < 2


def speak_of_time(labels: Sequence[str]) -> bool:
    """As "Day 2" and "baseline" do, and "plate 2" and "2 L" do not."""
    return 2 * sum(bool(words.names_period(x) or _landmark(x)) for x in labels) > len(labels)


def _span(text: str, usual: float | None) -> Span | None:
    found = _AMOUNT.findall(text)
    if not found:
        if place := next((n for n, x in enumerate(_ORDINALS, 1) if x in text.split()), 0):
            return Span(place, place, False)
        return _landmark(text)
    unit = words.unit_of_time(found[-1][1]) or words.unit_of_time(text) or usual
    scales = [words.unit_of_time(word) or unit or 1 for _, word in found]
    times = [float(x.replace(",", ".")) * by for (x, _), by in zip(found, scales, strict=True)]
    start, end = times[0], times[-1]
    if len(times) > 2 or start > end:
        return None
    if unit and re.search(r"\b(before|pre|prior)\b", text):
        start, end = -end, -start
    elif len(times) == 1 and _FROM_THEN_ON.search(text):
        end = math.inf
    elif len(times) == 1 and _UNTIL_THEN.search(text):
        start = 0
    return Span(start, end, bool(unit))


def _landmark(text: str) -> Span | None:
    plain = " ".join(words.words_in(text))
    found = (at for pattern, at in _LANDMARKS if re.search(rf"\b({pattern})\b", plain))
    return next((Span(at, at) for at in found), None)
