"""The unit that a later file states for a column, and the way from it to the cohort's."""

import re

from wardlight.core.clinical.catalogue import Measurement
from wardlight.core.clinical.headings import recognise, split_unit
from wardlight.core.clinical.proposal import parse_measure
from wardlight.core.clinical.units import Unit, parse_unit
from wardlight.core.intake.conversion import (
    AS_IT_IS,
    Conversion,
    UnitChange,
    changes_from,
    distinct,
)
from wardlight.core.intake.reading.remembered import ColumnSchema
from wardlight.core.intake.reading.spelling import fold_unit


def unit_in(heading: str) -> str:
    """As in "CRP (mg/L)" or crp_mg_l. In brackets, it may be a unit that nobody here knows."""
    headed = next((each.unit.name for each in recognise(heading) if each.unit), "")
    bracketed = re.search(r"[(\[]([^()\[\]]*[/°%][^()\[\]]*)[)\]]\s*$", heading)
    return headed or split_unit(heading)[1] or (bracketed[1] if bracketed else "")


def cohorts_unit(known: ColumnSchema) -> str:
    return known.measure.unit_in_words or known.unit or unit_in(known.key) or unit_in(known.name)


def own_measurement(heading: str, declared: str | None, known: ColumnSchema) -> Measurement | None:
    """The cohort's, unless the file gives the same thing in other terms, as BUN does urea."""
    usual = known.measure.measurement
    if declared:
        return parse_measure(declared)[0]
    if usual is None or heading == known.key:
        return usual
    named = (each.measurement for each in recognise(heading))
    return next((each for each in named if each.quantity == usual.quantity), usual)


def stated_changes(
    heading: str, stated: str, declared: str | None, known: ColumnSchema
) -> list[UnitChange] | None:
    """The changes that the file's own words leave open: one if they settle it, and none if they
    name a unit that cannot be converted. None where they say nothing.
    """
    own, usual = own_measurement(heading, declared, known), known.measure.measurement
    target = cohorts_unit(known)
    if heading == known.key and not stated and own is usual and unit_in(heading):
        return [UnitChange(target, target, AS_IT_IS)]
    stated = stated or unit_in(heading)
    if own and usual and own.units:
        if not stated:
            return None if own is usual else distinct(changes_from(own, own.units, known.measure))
        if unit := own.unit(stated):
            return changes_from(own, [unit], known.measure)
    if not (stated and (target or declared)):
        return None
    if fold_unit(stated) == fold_unit(target):
        return [UnitChange(target, target, AS_IT_IS)]
    conversion = between_units(stated, target)
    return [UnitChange(stated, target, conversion)] if conversion else []


def between_units(source: str, target: str) -> Conversion | None:
    """For any column, where the two differ only in their prefixes."""
    ours, theirs = parse_unit(source), parse_unit(target)
    kind = next((kind for kind in ours if kind in theirs), None)
    if kind is None:
        return None
    return Conversion.between(Unit(source, ours[kind]), Unit(target, theirs[kind]))
