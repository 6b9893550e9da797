"""What must be asked about the units of a later file's amounts."""

from collections.abc import Collection, Sequence

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.clinical.fitting import holds
from wardlight.core.dataset import Feature
from wardlight.core.intake.conversion import AS_IT_IS, UnitChange, known_changes
from wardlight.core.intake.reading.later_units import cohorts_unit
from wardlight.core.intake.reading.remembered import ColumnSchema
from wardlight.core.intake.screening import may_be_code
from wardlight.core.intake.table import Column
from wardlight.core.triage.matching.other_unit import better_fits
from wardlight.core.triage.matching.shift import Shift, amount_shift, lone_shifts
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.triage.wording import number

# In a smaller ward, illness can take everyone beyond the cohort's range.
_LARGE_WARD = 20
# But a slip that makes them look this much better must not pass for health.
_FAR_BELOW = 5


def stated_shift(column: Column, known: ColumnSchema) -> Shift | None:
    """Where the file's words about a unit do not settle the conversion."""
    changes, name, usual = column.changes, column.name, cohorts_unit(known)
    if changes is None or len(changes) == 1:
        return None
    if len({change.source for change in changes}) > 1:
        sentence = f"{column.key} states no unit, and the cohort's {name} was in {usual}."
    elif usual and not changes:
        sentence = f"{name} is in {column.unit} here, and was in {usual} in the cohort."
    else:
        sentence = f"{name} is in {column.unit} here, and the cohort stated no unit."
    return Shift(name, sentence, changes)


def unit_shifts(
    saved: SavedModel,
    X: Floats,
    unscreened: Floats,
    places: Collection[int],
    stated: Collection[int],
    patients: Ints | None,
) -> dict[int, Shift]:
    """Among the amounts at `places`, those that seem to be in another unit.

    The unit of the `stated` ones is doubted only if the values are far from the cohort's.
    """
    features, summary = saved.schema.inputs, saved.input_summary
    as_given = _without_codes(X, unscreened, places)
    # A stray that has been converted is no sign of trouble.
    values = X if as_given is X else np.where(np.isnan(X), as_given, X)
    size = len(X) if patients is None else len(np.unique(patients))
    ill = {i for i in places if size < _LARGE_WARD and _may_be_illness(saved, i, values[:, i])}
    shifts = {
        place: shift
        for place in places
        if place not in ill
        and (shift := amount_shift(features[place], place, summary, values[:, place], patients))
    }
    trusted = set(places) - shifts.keys()
    offered = {
        place: changes
        for place in places
        if (place not in stated or place in shifts) and (changes := _others(features[place]))
    }
    conversions = {place: [each.conversion for each in offered[place]] for place in offered}
    for place, best in better_fits(conversions, summary, as_given, trusted, patients).items():
        change = offered[place][conversions[place].index(best)]
        shifts[place] = _better_unit(saved, place, change, as_given[:, place])
    lone = lone_shifts(features, summary, values, trusted - shifts.keys(), patients)
    return shifts | {place: shift for place, shift in lone.items() if place not in ill}


def _others(feature: Feature) -> Sequence[UnitChange]:
    changes = known_changes(feature.measure, with_rare=False)
    return [change for change in changes if change.conversion != AS_IT_IS]


def _may_be_illness(saved: SavedModel, place: int, values: Floats) -> bool:
    measure, known = saved.schema.inputs[place].measure, values[~np.isnan(values)]
    kind = measure.measurement
    units = [unit for name in measure.units if kind and (unit := kind.unit(name))]
    if not (kind and len(known) and any(holds(kind, unit, known, 0) for unit in units)):
        return False
    return bool(np.median(known) > saved.input_summary.nonzero[place, 1] / _FAR_BELOW)


def _without_codes(X: Floats, unscreened: Floats, places: Collection[int]) -> Floats:
    if unscreened is X:
        return X
    values = unscreened.copy()
    for place in places:
        column, lost = values[:, place], np.isnan(X[:, place])
        column[lost & may_be_code(column)] = np.nan
    return values


def _better_unit(saved: SavedModel, place: int, change: UnitChange, values: Floats) -> Shift:
    feature, measured = saved.schema.inputs[place], values[values > 0]
    name, ours = feature.name, number(float(np.median(measured)))
    usual = number(saved.input_summary.nonzero[place, 1])
    sentence = (
        f"{name} looks as if it is in {change.source}, and the cohort's in {change.target}. "
        f"{'It' if len(measured) == 1 else 'Its median'} is {ours} here, and the cohort's median "
        f"is {usual}. Which unit is it in?"
    )
    same = UnitChange(change.target, change.target, AS_IT_IS, change.is_target_sure)
    return Shift(name, sentence, (change, same))
