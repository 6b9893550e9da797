"""Which of a measurement's units a column's values could be in."""

import numpy as np

from wardlight.core.arrays import Bools, Floats
from wardlight.core.clinical.catalogue import Measurement, Span
from wardlight.core.clinical.units import Unit

_SAMPLE = 5000
_MOST_CODES = 10
# The share of values that may be impossible: under an ambiguous name, a clear one, a stated unit.
STRICT, USUAL, LENIENT = 0.02, 0.1, 0.3


def outside(values: Floats, span: Span) -> Bools:
    return (values < span[0]) | (values > span[1])


def fitting_units(
    measurement: Measurement, values: Floats, tolerance: float = USUAL
) -> tuple[Unit, ...]:
    """The units in which nearly all values are possible, and their median is a cohort's."""
    sample = sample_of(values)

    def is_usual(unit: Unit) -> bool:
        results = _results(measurement, unit, sample)
        results = results[(results != 0) & ~outside(results, _possible(measurement, unit))]
        low, high = measurement.in_unit(measurement.usual, unit)
        return len(results) > 0 and bool(low <= np.median(results) <= high)

    units = [
        u for u in measurement.units if is_usual(u) and holds(measurement, u, sample, tolerance)
    ]
    if measurement.mixed and units:  # the rest will be converted
        return (min(units, key=lambda u: outside(sample, _possible(measurement, u)).sum()),)
    # Several different values that only one unit allows speak for it. One or two may be slips.
    lost = [len(np.unique(sample[outside(sample, _possible(measurement, u))])) for u in units]
    units = [unit for unit, count in zip(units, lost, strict=True) if count < min(lost) + 4]
    if any(_runs_over(sample, _possible(measurement, unit)[1]) for unit in units):
        units += [unit for unit in measurement.rare if unit.factor < units[0].factor]
    return tuple(units)


def holds(measurement: Measurement, unit: Unit, values: Floats, tolerance: float = LENIENT) -> bool:
    """Whether nearly all values are possible in this unit, apart from codes for missing."""
    results = _results(measurement, unit, sample_of(values))
    wrong = outside(results, _possible(measurement, unit))
    if measurement.mixed:
        for other in measurement.units:
            wrong &= outside(results, measurement.in_unit(measurement.mixed, other))
    return bool(wrong.sum() <= max(1, tolerance * len(results)) and not wrong.all())


def _possible(measurement: Measurement, unit: Unit) -> Span:
    return measurement.in_unit(measurement.possible, unit)


def sample_of(values: Floats) -> Floats:
    """A few thousand of the values that are present, evenly spread."""
    known = values[~np.isnan(values)]
    return known[:: len(known) // (_SAMPLE + 1) + 1]


def _results(measurement: Measurement, unit: Unit, sample: Floats) -> Floats:
    """Without the few impossible values that repeat, as codes do and mistakes do not."""
    wrong, uses = np.unique_counts(sample[outside(sample, _possible(measurement, unit))])
    codes = wrong[uses >= max(2, 0.01 * len(sample))]
    if len(codes) > min(_MOST_CODES, len(np.unique(sample)) / 2):
        return sample
    return sample[~np.isin(sample, codes)]


def _runs_over(sample: Floats, limit: float) -> bool:
    """Ages that go on through 125 without a gap are not in years."""
    different = np.unique(sample)
    return all(
        np.count_nonzero(~outside(different, span)) >= 2
        for span in ((0.85 * limit, limit), (limit, 2 * limit))
    )
