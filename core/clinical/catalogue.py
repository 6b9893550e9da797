"""The vital signs and laboratory results that Wardlight knows, read from measurements.toml."""

import math
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from wardlight.core.clinical.units import Unit, convert, parse_unit

Span = tuple[float, float]


@dataclass(frozen=True)
class Measurement:
    """The head of measurements.toml explains the fields. Sex and the like have no units."""

    name: str
    label: str
    names: tuple[str, ...]
    ambiguous: tuple[str, ...]
    units: tuple[Unit, ...]
    rare: tuple[Unit, ...]
    possible: Span
    usual: Span
    mixed: Span | None
    quantity: str  # measurements that share this convert into each other, as urea and BUN do

    def unit(self, text: str) -> Unit | None:
        """The unit that is spelled so, if this can be measured in it."""
        known = (*self.units, *self.rare)
        if exact := next((unit for unit in known if unit.name == text), None):
            return exact
        sizes = parse_unit(text)
        alike = [
            (unit, sizes[kind] / size)
            for unit in known
            for kind, size in (parse_unit(unit.name) or {"": 1}).items()
            if kind in sizes
        ]
        same = next((unit for unit, ratio in alike if math.isclose(ratio, 1)), None)
        if same or not alike:
            return same
        unit, ratio = alike[0]
        return Unit(text, unit.factor * ratio, unit.offset)

    def in_unit(self, span: Span, unit: Unit) -> Span:
        """One of the ranges, in another unit."""
        low, high = (float(f"{convert(end, self.units[0], unit):.4g}") for end in span)
        return low, high


@cache
def catalogue() -> dict[str, Measurement]:
    entries = tomllib.loads(Path(__file__).with_name("measurements.toml").read_text("utf-8"))
    return {name: _measurement(name, entry) for name, entry in entries.items()}


def _measurement(name: str, entry: dict[str, Any]) -> Measurement:
    def units(key: str) -> tuple[Unit, ...]:
        return tuple(
            Unit(text, *size) if isinstance(size, list) else Unit(text, size)
            for text, size in entry.get(key, {}).items()
        )

    def span(key: str) -> Span:
        low, high = entry.get(key, (-math.inf, math.inf))
        return float(low), float(high)

    return Measurement(
        name,
        entry["label"],
        tuple(entry["names"]),
        tuple(entry.get("ambiguous", ())),
        units("units"),
        units("rare"),
        span("possible"),
        span("usual"),
        span("mixed") if "mixed" in entry else None,
        entry.get("same_as", name),
    )
