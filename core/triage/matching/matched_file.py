"""Today's file beside a model: what is absent or shifted, and what the user decided about it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from wardlight.core.arrays import Bools, Floats
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.intake.conversion import AS_IT_IS
from wardlight.core.intake.fixes import InputFixes
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.new_patients import NewPatients, patients_in
from wardlight.core.intake.rare import is_rare
from wardlight.core.intake.values import equals_any
from wardlight.core.phrases import listed
from wardlight.core.triage.matching.absent_times import absent_times
from wardlight.core.triage.matching.coding import coding_shift, lone_code_shift
from wardlight.core.triage.matching.near_names import nearest
from wardlight.core.triage.matching.shift import Shift
from wardlight.core.triage.matching.unit_questions import stated_shift, unit_shifts
from wardlight.core.triage.saved.saved_model import SavedModel

MOST_SUGGESTED = 24


@dataclass(frozen=True)
class ColumnFixes(InputFixes):
    accepted: frozenset[str] = frozenset()

    def in_words(self, spell: Callable[[str, str], str] = lambda _, value: value) -> list[str]:
        """`spell` words a category of the file, given its column."""
        verb = "was" if len(self.left_out) == 1 else "were"
        left_out = f"{listed(sorted(self.left_out), 5)} {verb} left out, as if missing."
        return [
            *(
                f"In {name}, {spell(name, old)} was read as {new}."
                for name, pairs in self.recoded.items()
                for old, new in pairs.items()
            ),
            *([left_out] if self.left_out else []),
            *(f"{name} was accepted though unlike the cohort's." for name in sorted(self.accepted)),
        ]


@dataclass(frozen=True)
class AbsentColumn:
    name: str
    near: str  # the file's likeliest column for it, or ""


@dataclass(frozen=True, eq=False)
class MatchedFile(Discreet):
    saved: SavedModel
    patients: NewPatients  # after the decisions; the table's cells are still the file's own
    fixes: ColumnFixes
    # What is still to be decided. There is no list until both are empty.
    absent: tuple[AbsentColumn, ...]
    shifts: tuple[Shift, ...]
    # From the bedside: values by entry and input's place, and how many of the last entries are new.
    typed: Mapping[int, Mapping[int, float]] = field(default_factory=dict)
    added: int = 0

    @property
    def X(self) -> Floats:
        return self.patients.X

    @property
    def unseen(self) -> Bools:
        return self.patients.unseen

    @cached_property
    def impossible(self) -> dict[int, Floats]:
        """By the place of an input in use: the values that were lost, and NaN for the rest."""
        supplied = self.patients.supplied
        has_any = np.asarray((supplied.impossible & ~np.isnan(supplied.unscreened)).any(axis=0))
        return {
            place: np.where(supplied.impossible[:, place], supplied.unscreened[:, place], np.nan)
            for place in self.saved.inputs_by_importance
            if has_any[place]
        }

    @property
    def is_ready(self) -> bool:
        return not (self.absent or self.shifts)

    def refuse_unless_ready(self) -> None:
        if columns := [*(each.name for each in self.absent), *(s.column for s in self.shifts)]:
            raise WardlightError(f"Absent, or unlike the cohort's: {listed(columns)}.")

    def spell_for_report(self, column: str, value: str) -> str:
        """One of the file's categories, unless too few of its patients hold it."""
        patients = self.patients
        cells, whose = patients.table.cells.get(column), patients.patients[patients.entry_of_row]
        is_hidden = cells is None or is_rare(equals_any(cells, [value]), whose)
        return "a rare value" if is_hidden else value


def match_to_model(
    saved: SavedModel, patients: NewPatients, fixes: ColumnFixes | None = None
) -> MatchedFile:
    fixes = fixes or ColumnFixes()
    if fixes.recoded or fixes.converted or fixes.left_out:
        patients = patients_in(patients.table, patients.schema, fixes)
    undecided = set(patients.absent) - fixes.left_out
    spare = spare_columns(patients)
    meant = {each.name: each.measure.measurement for each in saved.schema.inputs}
    absent = tuple(
        AbsentColumn(name, nearest(name, spare, meant[name]) if place < MOST_SUGGESTED else "")
        for place, name in enumerate(n for n in needed_columns(saved) if n in undecided)
    )
    times = absent_times(patients, spare)
    absent += tuple(AbsentColumn(*each) for each in times if each[0] not in fixes.left_out)
    return MatchedFile(saved, patients, fixes, absent, _shifts(saved, patients, fixes))


def has_repeats(patients: NewPatients) -> bool:
    """Whether someone has several entries."""
    return bool(len(patients) > patients.patients.max(initial=-1) + 1)


def needed_columns(saved: SavedModel) -> list[str]:
    return saved.schema.inputs_of(saved.model.used_features)


def spare_columns(patients: NewPatients) -> list[str]:
    """The file's columns that the model has no use for, and so could stand for an absent one."""
    choices = patients.schema.choices
    taken = {
        *patients.schema.outcome_inputs,
        choices.patient,
        choices.stay,
        *(each.name for each in patients.schema.inputs),
    }
    return [column.name for column in patients.table.columns if column.name not in taken]


def column_named(saved: SavedModel, name: str) -> str:
    """The model's own spelling of a column's name."""
    names = [column.name for column in saved.schema.reading.columns]
    alike = [name] if name in names else [n for n in names if fold_name(n) == fold_name(name)]
    if len(alike) != 1:
        near = nearest(name, names)
        hint = f"Did you mean {near}?" if near else f"It has {listed(names)}."
        raise WardlightError(f"The model has no column named {name!r}. {hint}")
    return alike[0]


def _shifts(saved: SavedModel, patients: NewPatients, fixes: ColumnFixes) -> tuple[Shift, ...]:
    features, settled = saved.schema.inputs, fixes.left_out | fixes.accepted
    patients, summary = patients.supplied, saved.input_summary
    columns = {column.name: column for column in patients.table.columns}
    known = {column.name: column for column in saved.schema.reading.columns}
    whose = patients.patients if has_repeats(patients) else None

    def shift_in(place: int) -> Shift | None:
        feature, column = features[place], columns[features[place].name]
        shift = coding_shift(patients, place, column, summary.level_shares[place])
        if not shift and feature.name not in fixes.recoded:
            shift = lone_code_shift(patients.table, feature, features)
        if shift or feature.is_categorical or feature.name in fixes.converted:
            return shift
        return stated_shift(column, known[feature.name])

    shifts = {
        place: shift_in(place)
        for place in saved.schema.input_places(saved.model.used_features)
        if features[place].name in columns and features[place].name not in settled
    }
    amounts = {
        place: features[place].name
        for place, shift in shifts.items()
        if not (shift or features[place].is_categorical)
        and fixes.converted.get(features[place].name) != AS_IT_IS  # the user has answered
    }
    stated = [i for i, name in amounts.items() if columns[name].changes or name in fixes.converted]
    shifts |= unit_shifts(saved, patients.X, patients.unscreened, amounts, stated, whose)
    return tuple(filter(None, shifts.values()))
