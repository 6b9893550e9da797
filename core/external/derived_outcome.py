"""Whether a later file writes its outcome, or the inputs of a derived one, as the cohort did."""

from collections.abc import Collection

import numpy as np

from wardlight.core.errors import WardlightError
from wardlight.core.intake.conversion import UnitChange, known_changes
from wardlight.core.intake.features import encode
from wardlight.core.intake.new_patients import NewPatients
from wardlight.core.intake.reading.remembered import ColumnSchema
from wardlight.core.intake.reading.shown import magnitude_of
from wardlight.core.intake.table import Column
from wardlight.core.intake.values import is_number
from wardlight.core.phrases import counted
from wardlight.core.triage.matching.unit_questions import stated_shift

_MOST_UNKNOWN = 0.05
# Illness seldom moves a median this far, whereas most changes of unit do.
_LARGEST_RATIO = 6
# A smaller move is doubted if another known unit accounts for half of it.
_LEAST_RATIO, _LEFT_OVER = 1.5, 0.55


def refuse_unlike_inputs(patients: NewPatients, converted: Collection[str] = ()) -> None:
    """Another code or unit would still give an outcome, but a wrong one.

    The user has said which unit the `converted` columns are in.
    """
    schema, table = patients.schema, patients.screened
    usual = {column.name: column for column in schema.reading.columns}
    for name in schema.outcome_inputs:
        column = table.column(name)
        if column.kind == "number" and name not in converted:
            _refuse_other_unit(column, usual[name], patients)
    for source in schema.outcome_sources:
        name, values = source.name, table.values[source.name]
        X, unseen = encode(table.values, [source])
        column = table.column(name)
        unknown = int((unseen & np.isnan(X)).sum())
        unknown += column.count_of("unreadable") + column.count_of("impossible")
        ours = magnitude_of(X[:, 0]) if is_number(values) and not source.levels else None
        theirs = usual[name].magnitude
        if unknown > _MOST_UNKNOWN * (values.count() or unknown):
            had = f" It had {', '.join(source.levels[:6])}." * source.is_categorical
            fault = f"has {counted(unknown, 'value')} unlike any in the cohort.{had}"
        elif not (ours is None or theirs is None) and abs(ours - theirs) > np.log10(_LARGEST_RATIO):
            fault = _moved(ours, theirs)
        else:
            continue
        remedy = {"recode": f"{name}=OLD:NEW"} if source.levels else {"convert": f"{name}=xFACTOR"}
        raise WardlightError(
            f"The outcome is worked out from {name}, which {fault} It must be in the cohort's own "
            "codes and units.",
            "outcome_unit",
            remedy,
        )


def _refuse_other_unit(column: Column, known: ColumnSchema, patients: NewPatients) -> None:
    name, theirs = column.name, known.magnitude
    if known.measure and (shift := stated_shift(column, known)):
        raise WardlightError(shift.sentence, "outcome_unit", {"convert": f"{name}=xFACTOR"})
    # As it was written, since screening takes values in another unit for impossible.
    ours = magnitude_of(patients.table.values[name].to_numpy())
    if column.changes or ours is None or theirs is None:
        return
    gap = abs(ours - theirs)
    if gap < np.log10(_LEAST_RATIO):
        return

    def left_over(change: UnitChange) -> float:
        return abs((magnitude_of(change.conversion.apply(np.array([10**ours]))) or 0) - theirs)

    change = min(known_changes(known.measure, with_rare=False), key=left_over, default=None)
    if change and left_over(change) < _LEFT_OVER * gap:
        raise WardlightError(
            f"The outcome is worked out from {name}, which {_moved(ours, theirs)} If that "
            f"is real, convert it by x1. But it looks as if it is {change.in_words}, and needs "
            "converting.",
            "outcome_unit",
            {"convert": f"{name}={change.conversion}"},
        )


def _moved(ours: float, theirs: float) -> str:
    here, there = (float(f"{10**each:.2g}") for each in (ours, theirs))
    return f"is usually about {here:g} here, and was {there:g} in the cohort."
