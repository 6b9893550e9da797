"""What one column measures, in which unit, and which of its values can be results."""

import math
from dataclasses import dataclass

import numpy as np

from wardlight.core.arrays import Bools, Floats
from wardlight.core.clinical.catalogue import Measurement, catalogue
from wardlight.core.clinical.fitting import outside
from wardlight.core.clinical.units import Unit, convert


@dataclass(frozen=True)
class Measure:
    name: str = ""  # in the catalogue; a column that is not may still have a range
    units: tuple[str, ...] = ()  # several where neither the file nor the values tell them apart
    low: float | None = None
    high: float | None = None
    zero_missing: bool = False  # the cohort's file writes 0 for "not measured"

    def __bool__(self) -> bool:
        return self != NO_MEASURE

    @property
    def measurement(self) -> Measurement | None:
        return catalogue().get(self.name)

    @property
    def unit(self) -> Unit | None:
        """None unless it is known for sure."""
        measurement = self.measurement
        return measurement.unit(self.units[0]) if measurement and len(self.units) == 1 else None

    @property
    def unit_in_words(self) -> str:
        return " or ".join(self.units)

    @property
    def range_in_words(self) -> str:
        """Such as "0 to 300 mmHg", or "" if any value will do."""
        low, high = (None if end is None else f"{end:,.10g}" for end in (self.low, self.high))
        span = f"{low} to {high}" if low and high else low and f"from {low}"
        span = span or (high and f"up to {high}")
        if not span:
            return ""
        unit = self.units[0] if len(self.units) == 1 else ""
        return f"{span} {unit}".rstrip() + (", but not 0" if self.zero_missing else "")

    def with_strays_converted(self, values: Floats) -> Floats:
        """Among temperatures in °C, 101.3 can only be °F. But 99 may be a code."""
        measurement, unit = self.measurement, self.unit
        if not (measurement and measurement.mixed and unit):
            return values
        wrong = self.excludes(values)
        nines = np.isin(values, (99, 99.9, 99.99))
        for other in measurement.units:
            stray = wrong & ~outside(values, measurement.in_unit(measurement.mixed, other))
            if (stray & nines).sum() > (stray & ~nines).sum():
                stray &= ~nines
            values = np.where(stray, convert(values, other, unit).round(2), values)
        return values

    def excludes(self, values: Floats) -> Bools:
        low = -math.inf if self.low is None else self.low
        wrong = outside(values, (low, math.inf if self.high is None else self.high))
        return wrong | (values == 0) if self.zero_missing else wrong


NO_MEASURE = Measure()
