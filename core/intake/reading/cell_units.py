"""Cells that state another unit than their column's, such as 1.2 mg/dL among µmol/L."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.clinical.catalogue import Measurement
from wardlight.core.clinical.fitting import fitting_units
from wardlight.core.clinical.headings import recognise
from wardlight.core.clinical.proposal import parse_measure
from wardlight.core.clinical.units import Unit, convert
from wardlight.core.intake.reading.later_units import own_measurement
from wardlight.core.intake.reading.remembered import ColumnSchema
from wardlight.core.intake.reading.spelling import Number


def what_is_measured(
    heading: str, stated: str, declared: str | None, known: ColumnSchema | None
) -> list[tuple[Measurement, Unit | None]]:
    """Each thing that the column may be, with the unit of its bare numbers if anything says so."""
    headed = {each.measurement.name: (each.measurement, each.unit) for each in recognise(heading)}
    measurement, said = parse_measure(declared) if declared else (None, None)
    if declared and not measurement:
        return []
    measurement = own_measurement(heading, declared, known) if known else measurement
    usual = known.measure.unit if known and measurement is known.measure.measurement else None
    if measurement:
        in_heading = headed.get(measurement.name, (None, None))[1]
        headed = {measurement.name: (measurement, said or in_heading)}
    return [
        (each, (each.unit(stated) if stated and not said else None) or unit or usual)
        for each, unit in headed.values()
    ]


def in_one_unit(
    meanings: Sequence[tuple[Measurement, Unit | None]],
    numbers: Sequence[Number | None],
    counts: Ints,
    bare: Floats,
) -> tuple[Unit, dict[int, float]] | None:
    """The column's unit, and by place each number that has a unit, in it. None if it is unclear."""
    uses: Counter[str] = Counter()
    for number, count in zip(numbers, counts.tolist(), strict=True):
        if number and number.unit:
            uses[number.unit] += count
    for measurement, unit in meanings:
        written = {
            text: found for text, _ in uses.most_common() if (found := measurement.unit(text))
        }
        commonest = uses.most_common(1)[0][0]
        if commonest not in written:
            continue
        if unit is None:
            fits = fitting_units(measurement, bare)
            if len(fits) == 1:
                unit = fits[0]
            elif np.count_nonzero(~np.isnan(bare)) <= uses[commonest]:
                unit = written[commonest]
            else:
                return None
        return unit, {
            place: float(f"{convert(number.value, written[number.unit], unit):.12g}")
            for place, number in enumerate(numbers)
            if number and number.unit in written
        }
    return None
