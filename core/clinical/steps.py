"""Tables of points, applied to findings that may be known only within limits."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wardlight.core.arrays import Bools, Floats, Ints


class Bounds(NamedTuple):
    """For each patient, the least and the most that something could be."""

    low: Floats
    high: Floats

    @classmethod
    def of(cls, values: Floats) -> "Bounds":
        """A blank could be anything."""
        blank = np.isnan(values)
        return cls(np.where(blank, -np.inf, values), np.where(blank, np.inf, values))

    @property
    def exact(self) -> Floats:
        """NaN where the two differ."""
        return np.where(self.low == self.high, self.low, np.nan)

    def may_be(self, value: float) -> Bools:
        return (self.low <= value) & (value <= self.high)


def above(limit: float) -> float:
    """Where a step starts that leaves the limit itself out."""
    return float(np.nextafter(limit, np.inf))


@dataclass(frozen=True)
class Steps:
    """`first` points below the first start, and then each start's points from there up."""

    first: int
    starts: dict[float, int]
    decimals: int | None = None  # a chart's precision, to which halves are rounded up

    def __call__(self, finding: Bounds) -> Bounds:
        low, high = self._step(finding.low), self._step(finding.high)
        return Bounds(self._extremes[0][low, high], self._extremes[1][low, high])

    def _step(self, values: Floats) -> Ints:
        if self.decimals is not None:
            scale = 10**self.decimals
            values = np.floor(values * scale + (0.5 + 1e-9)) / scale
        return np.searchsorted(list(self.starts), values, side="right")

    @cached_property
    def _extremes(self) -> Floats:
        """The fewest and the most points between any two steps."""
        points = [self.first, *self.starts.values()]
        steps = range(len(points))
        spans = [[points[min(a, b) : max(a, b) + 1] for b in steps] for a in steps]
        return np.array([[list(map(end, row)) for row in spans] for end in (min, max)], float)


def any_of(*cases: tuple[Bools, Bounds]) -> Bounds:
    """The range over those cases that may hold for each patient."""
    return Bounds(
        np.min([np.where(holds, points.low, np.inf) for holds, points in cases], axis=0),
        np.max([np.where(holds, points.high, -np.inf) for holds, points in cases], axis=0),
    )
