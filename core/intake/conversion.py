"""Turning a column into the cohort's unit."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from math import isclose, isfinite

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.clinical.catalogue import Measurement, catalogue
from wardlight.core.clinical.measure import Measure
from wardlight.core.clinical.units import Unit
from wardlight.core.errors import WardlightError

_NUMBER = r"\d*\.?\d+(?:e[-+]?\d\d?)?"


@dataclass(frozen=True)
class Conversion:
    """The cohort's value is `factor` × the file's + `offset`."""

    factor: float
    offset: float = 0.0

    def __post_init__(self) -> None:
        if not (isfinite(self.factor) and self.factor > 0):
            raise WardlightError("A conversion's factor must be a number above zero.")

    @classmethod
    def between(cls, source: Unit, target: Unit) -> "Conversion":
        exact = cls(*source.into(target))
        return next((each for each in (AS_IT_IS, *NAMED.values()) if each.is_like(exact)), exact)

    @classmethod
    def parse(cls, text: str) -> "Conversion":
        spelling = "".join(text.lower().split())
        if spelling in NAMED:
            return NAMED[spelling]
        # 1,000 is a thousand to some and one to others.
        found = re.fullmatch(rf"([*x×/÷]?)({_NUMBER})([-+]{_NUMBER})?", spelling)
        if not found or not float(found[2]):
            raise WardlightError(
                f"{text!r} is not a conversion. Write x10, /88.4, f-to-c or c-to-f, "
                "with a decimal point and no commas."
            )
        number = float(found[2])
        return cls(1 / number if found[1] in ("/", "÷") else number, float(found[3] or 0))

    def __str__(self) -> str:
        """As `parse` reads it."""
        by_factor = f"x{self.factor:.6g}" if self.factor >= 1 else f"/{1 / self.factor:.6g}"
        by_factor += f"{self.offset:+.6g}" if self.offset else ""
        return next((name for name, known in NAMED.items() if known == self), by_factor)

    def is_like(self, other: "Conversion") -> bool:
        """As far as they are printed."""
        pairs = ((self.factor, other.factor), (self.offset, other.offset))
        return all(isclose(ours, theirs, rel_tol=1e-5) for ours, theirs in pairs)

    def apply(self, values: Floats) -> Floats:
        """Rounded, so that 1.62 does not become 1.6200000000000003 and cross a cut-off."""
        exact = self.factor * values + self.offset
        is_ordinary = (np.abs(exact) > 1e-3) & (np.abs(exact) < 1e5)
        return np.where(is_ordinary, np.clip(exact, -1e5, 1e5).round(10), exact)


AS_IT_IS = Conversion(1.0)
NAMED = {"f-to-c": Conversion(5 / 9, -160 / 9), "c-to-f": Conversion(9 / 5, 32)}


@dataclass(frozen=True)
class UnitChange:
    """A conversion, with the file's unit and the cohort's."""

    source: str
    target: str
    conversion: Conversion
    is_target_sure: bool = True

    @property
    def in_words(self) -> str:
        if self.is_target_sure:
            return f"in {self.source}"
        if self.conversion == AS_IT_IS:
            return "in the cohort's unit"
        return f"in {self.source}, and the cohort's in {self.target}"


def changes_from(own: Measurement, units: Iterable[Unit], cohort: Measure) -> list[UnitChange]:
    """From each of these units into each that the cohort may have had."""
    usual, changes = cohort.measurement, []
    targets = [unit for name in cohort.units if usual and (unit := usual.unit(name))]
    for source in units:
        name = source.name if own is usual else f"{source.name} of {own.label.lower()}"
        changes += [
            UnitChange(name, target.name, Conversion.between(source, target), len(targets) == 1)
            for target in targets
        ]
    return changes


def known_changes(cohort: Measure, with_rare: bool = True) -> list[UnitChange]:
    """From each unit in which the catalogue knows the same thing."""
    if not (usual := cohort.measurement):
        return []
    akin = [each for each in catalogue().values() if each.quantity == usual.quantity]
    return distinct(
        change
        for own in sorted(akin, key=lambda each: each is not usual)
        for change in changes_from(own, (*own.units, *(own.rare if with_rare else ())), cohort)
    )


def distinct(changes: Iterable[UnitChange]) -> list[UnitChange]:
    """The first of those that do the same."""
    found: dict[Conversion, UnitChange] = {}
    for change in changes:
        found.setdefault(change.conversion, change)
    return list(found.values())
