"""Turning a column into the cohort's unit."""

import re
from dataclasses import dataclass
from math import isfinite, log10

from wardlight.core.arrays import Floats
from wardlight.core.errors import WardlightError
from wardlight.core.intake.names import fold_name

# The usual factors between conventional and SI units, by a part of the column's name.
_FACTORS = {
    "creatinin": 88.4,
    "gluc": 18.0,
    "bili": 17.1,
    "chol": 38.67,
    "ldl": 38.67,
    "hdl": 38.67,
    "triglyc": 88.57,
    "uric": 59.48,
    "weight": 2.2046,
    "height": 2.54,
}
_CELSIUS, _FAHRENHEIT = (34, 41), (93, 106)


@dataclass(frozen=True)
class Conversion:
    """The cohort's value is `factor` × the file's + `offset`."""

    factor: float
    offset: float = 0.0

    def __post_init__(self) -> None:
        if not (isfinite(self.factor) and self.factor > 0):
            raise WardlightError("A conversion's factor must be a number above zero.")

    @classmethod
    def parse(cls, text: str) -> "Conversion":
        spelling = "".join(text.lower().split())
        if spelling in NAMED:
            return NAMED[spelling]
        # 1,000 is a thousand to some and one to others.
        found = re.fullmatch(r"([*x×/÷]?)(\d*\.?\d+(?:e-?\d\d?)?)", spelling)
        if not found or not float(found[2]):
            raise WardlightError(
                f"{text!r} is not a conversion. Write x10, /88.4, f-to-c or c-to-f, "
                "with a decimal point and no commas."
            )
        number = float(found[2])
        return cls(1 / number if found[1] in ("/", "÷") else number)

    def __str__(self) -> str:
        """As `parse` reads it."""
        by_factor = f"x{self.factor:.6g}" if self.factor >= 1 else f"/{1 / self.factor:.6g}"
        return next((name for name, known in NAMED.items() if known == self), by_factor)

    def apply(self, values: Floats) -> Floats:
        return self.factor * values + self.offset


NAMED = {"f-to-c": Conversion(5 / 9, -160 / 9), "c-to-f": Conversion(9 / 5, 32)}


def suggest(name: str, median: float, usual: list[float]) -> Conversion | None:
    """A common change of unit that fits. `usual` is the cohort's 1st, 50th and 99th percentile.

    Illness moves a median too, so the ratio alone is trusted only for a column that hardly varies.
    """
    first, cohort_median, last = usual
    for key, ours, theirs in (("f-to-c", _FAHRENHEIT, _CELSIUS), ("c-to-f", _CELSIUS, _FAHRENHEIT)):
        if ours[0] <= median <= ours[1] and theirs[0] <= cohort_median <= theirs[1]:
            return NAMED[key]
    if median <= 0 or cohort_median <= 0:
        return None
    needed = log10(cohort_median) - log10(median)
    known = [factor for part, factor in _FACTORS.items() if part in fold_name(name)]
    for factor in [*known, *(1 / factor for factor in known)]:
        if abs(log10(factor) - needed) < min(0.2, abs(needed) / 4):
            return Conversion(factor)
    is_power_of_ten = 1 <= abs(round(needed)) <= 12 and abs(needed - round(needed)) < 0.07
    return Conversion(10.0 ** round(needed)) if is_power_of_ten and last < 2.5 * first else None
