"""What a column measures: proposed from its heading and its values, or as the user says."""

from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.clinical import fitting
from wardlight.core.clinical.catalogue import Measurement, catalogue
from wardlight.core.clinical.headings import Recognised, recognise
from wardlight.core.clinical.measure import NO_MEASURE, Measure
from wardlight.core.clinical.units import Unit
from wardlight.core.errors import WardlightError
from wardlight.core.phrases import listed

NOTHING = "none"  # what the user says of a column that is to be left alone
_FEWEST_UNDER_AMBIGUOUS_NAME = 5  # different values


def propose(titles: Sequence[str], stated: str, values: Floats | None) -> Measure:
    """`stated` is any unit given apart from the heading, and `values` is None unless numbers."""
    meanings = next(filter(None, map(recognise, titles)), ())
    found = list(filter(None, (_if_it_fits(each, stated, values) for each in meanings)))
    return found[0] if len(found) == 1 else NO_MEASURE


def parse_measure(text: str) -> tuple[Measurement | None, Unit | None]:
    """Read NAME[:UNIT]. Any name under which a heading is recognised will do."""
    name, _, spelling = (part.strip() for part in text.partition(":"))
    if name.lower() == NOTHING:
        return None, None
    known = catalogue()
    meant = [known[name]] if name in known else [each.measurement for each in recognise(name)]
    if not meant:
        near = get_close_matches(name.lower(), known)
        hint = f"Did you mean {' or '.join(near)}?" if near else f"Use one of: {', '.join(known)}."
        raise WardlightError(f"No measurement is called {name!r}. {hint}")
    if not spelling:
        return meant[0], None
    for measurement in meant:
        if unit := measurement.unit(spelling):
            return measurement, unit
    units = [unit.name for unit in (*meant[0].units, *meant[0].rare) if unit.name]
    hint = f"Use {' or '.join(units)}." if units else "It has none."
    raise WardlightError(f"{spelling!r} is no unit of {meant[0].name}. {hint}")


def as_declared(column: str, text: str, stated: str, values: Floats | None) -> Measure:
    """The user's word holds, unless it would make much of the column impossible."""
    measurement, unit = parse_measure(text)
    if measurement is None or not measurement.units:
        return Measure(measurement.name) if measurement else NO_MEASURE
    if values is None:
        raise WardlightError(f"{column} does not hold numbers, so it cannot be {measurement.name}.")
    unit = unit or (measurement.unit(stated) if stated else None)
    tried = (unit,) if unit else measurement.units
    units = (unit is None and fitting.fitting_units(measurement, values)) or tuple(
        each for each in tried if np.isnan(values).all() or fitting.holds(measurement, each, values)
    )
    if not units:
        ranges = listed(_measure(measurement, [each]).range_in_words for each in tried)
        raise WardlightError(
            f"Too many values of {column} are impossible for {measurement.name} ({ranges}). "
            "Check the unit, or give the column a range of its own."
        )
    return _measure(measurement, units)


def _if_it_fits(meaning: Recognised, stated: str, values: Floats | None) -> Measure:
    measurement = meaning.measurement
    if not measurement.units:
        # "O2" over words says air or oxygen, and over numbers may be a saturation.
        return NO_MEASURE if meaning.ambiguous and values is not None else Measure(measurement.name)
    if values is None or not len(sample := fitting.sample_of(values)):
        return NO_MEASURE
    unit = measurement.unit(stated) if stated else meaning.unit
    different = np.unique(sample)
    if (stated and not unit) or _is_rescaled(different):
        return NO_MEASURE
    if unit:
        units: tuple[Unit, ...] = (unit,) if fitting.holds(measurement, unit, sample) else ()
    elif _may_be_codes(different) or (
        meaning.ambiguous and len(different) < _FEWEST_UNDER_AMBIGUOUS_NAME
    ):
        units = ()
    else:
        tolerance = fitting.STRICT if meaning.ambiguous else fitting.USUAL
        units = fitting.fitting_units(measurement, sample, tolerance)
    return _measure(measurement, units) if units else NO_MEASURE


def _is_rescaled(different: Floats) -> bool:
    return bool(different[0] == 0 and different[-1] == 1)


def _may_be_codes(different: Floats) -> bool:
    """Such as grades of cholesterol from 1 to 3, perhaps with 99 for unknown."""
    rest = different[~np.isin(different, (-999, -99, -9, -1, 99, 999))]
    return bool((rest % 1 == 0).all() and (np.abs(rest) < 10).all())


def _measure(measurement: Measurement, units: Sequence[Unit]) -> Measure:
    """While the unit is open, a value is possible if it is so in any of them."""
    lows, highs = zip(*(measurement.in_unit(measurement.possible, u) for u in units), strict=True)
    return Measure(measurement.name, tuple(unit.name for unit in units), min(lows), max(highs))
