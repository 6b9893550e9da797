"""What one column measures, in which unit, and which of its values can be results."""

import math
from dataclasses import dataclass

from wardlight.core.arrays import Bools, Floats
from wardlight.core.clinical.catalogue import Measurement, catalogue
from wardlight.core.clinical.fitting import outside
from wardlight.core.clinical.units import Unit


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

    def excludes(self, values: Floats) -> Bools:
        low = -math.inf if self.low is None else self.low
        wrong = outside(values, (low, math.inf if self.high is None else self.high))
        return wrong | (values == 0) if self.zero_missing else wrong


NO_MEASURE = Measure()
