"""Today's file beside a model: what is absent or shifted, and what the user decided about it."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from core.arrays import Bools, Floats
from core.errors import WardlightError
from core.intake.names import fold_name
from core.intake.new_patients import NewPatients
from core.intake.table import Column
from core.intake.values import equals_any, value_key, values_of
from core.phrases import listed
from core.sample import Feature
from core.triage.conversion import Conversion
from core.triage.saved_model import SavedModel
from core.triage.shift import Shift, amount_shift, coding_shift, unit_shift

MOST_SUGGESTED = 24


@dataclass(frozen=True)
class Decisions:
    """Each is by the name of one of the model's features."""

    converted: Mapping[str, Conversion] = field(default_factory=dict)
    # The file's category → the cohort's.
    recoded: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    left_out: frozenset[str] = frozenset()
    accepted: frozenset[str] = frozenset()

    def in_words(self) -> list[str]:
        verb = "was" if len(self.left_out) == 1 else "were"
        left_out = f"{listed(sorted(self.left_out), 5)} {verb} left out, as if missing."
        return [
            *(f"{name} was converted ({how})." for name, how in self.converted.items()),
            *(
                f"In {name}, {old} was read as {new}."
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
class Ward:
    saved: SavedModel
    patients: NewPatients
    decisions: Decisions
    X: Floats  # after the decisions
    unseen: Bools
    # What is still to be decided. There is no list until both are empty.
    absent: tuple[AbsentColumn, ...]
    shifts: tuple[Shift, ...]

    @property
    def is_ready(self) -> bool:
        return not (self.absent or self.shifts)


def admit(saved: SavedModel, patients: NewPatients, decisions: Decisions | None = None) -> Ward:
    decisions = decisions or Decisions()
    features = saved.model.features
    # Column by column from here on.
    X, unseen = np.array(patients.X, order="F"), np.array(patients.unseen, order="F")
    for place, feature in enumerate(features):
        _decide(feature, decisions, patients, X[:, place], unseen[:, place])
    settled = decisions.left_out | decisions.accepted
    undecided = set(patients.absent) - decisions.left_out
    absent = [name for name in needed_columns(saved) if name in undecided]
    columns = {column.name: column for column in patients.table.columns}
    whose = patients.patients if has_repeats(patients) else None

    def shift_in(place: int) -> Shift | None:
        feature, values = features[place], X[:, place]
        if feature.name in settled or feature.name not in columns:
            return None
        column, new = columns[feature.name], unseen[:, place]
        strange = _strange(
            column, patients.values[feature.name], new, patients.unreadable[:, place]
        )
        shift = coding_shift(feature, strange, int((~np.isnan(values)).sum()))
        if shift or feature.is_categorical:
            return shift
        shift = amount_shift(feature, place, saved.summary, values, whose)
        return (
            shift if shift or feature.name in decisions.converted else unit_shift(feature, column)
        )

    shifts = filter(None, map(shift_in, saved.model.used_features.tolist()))
    spare = spare_columns(patients)
    lacking = tuple(
        AbsentColumn(name, _nearest(name, spare) if place < MOST_SUGGESTED else "")
        for place, name in enumerate(absent)
    )
    return Ward(saved, patients, decisions, X, unseen, lacking, tuple(shifts))


def has_repeats(patients: NewPatients) -> bool:
    """Whether someone has several entries."""
    return bool(len(patients) > patients.patients.max(initial=-1) + 1)


def needed_columns(saved: SavedModel) -> list[str]:
    return [saved.model.features[place].name for place in saved.model.used_features]


def spare_columns(patients: NewPatients) -> list[str]:
    """The file's columns that the model has no use for, and so could stand for an absent one."""
    choices = patients.memory.choices
    taken = {choices.outcome, choices.patient, *(each.name for each in patients.memory.features)}
    return [column.name for column in patients.table.columns if column.name not in taken]


def column_named(saved: SavedModel, name: str) -> str:
    """The model's own spelling of a column's name."""
    names = [column.name for column in saved.memory.reading.columns]
    alike = [name] if name in names else [n for n in names if fold_name(n) == fold_name(name)]
    if len(alike) != 1:
        near = _nearest(name, names)
        hint = f"Did you mean {near}?" if near else f"It has {listed(names)}."
        raise WardlightError(f"The model has no column named {name!r}. {hint}")
    return alike[0]


def _decide(
    feature: Feature, decisions: Decisions, patients: NewPatients, values: Floats, unseen: Bools
) -> None:
    """Change one column's `values` and `unseen` in place."""
    name = feature.name
    if name in decisions.converted:
        if feature.is_categorical:
            raise WardlightError(f"{name} holds categories, so it has no unit to convert.")
        values[:] = decisions.converted[name].apply(values)
    for old, new in decisions.recoded.get(name, {}).items():
        levels = [value_key(level) for level in feature.levels]
        if value_key(new) not in levels:
            had = listed(feature.levels) or "numbers"
            raise WardlightError(f"{name} was never {new!r} in the cohort. It had {had}.")
        if name not in patients.absent:
            rows = equals_any(patients.values[name], [old])
            values[rows], unseen[rows] = levels.index(value_key(new)), False
    if name in decisions.left_out:
        values[:], unseen[:] = np.nan, False


def _strange(column: Column, values: pd.Series, unseen: Bools, unreadable: Bools) -> dict[str, int]:
    """How often each unseen text occurs. One text stands for all that are unreadable."""
    strange = values_of(values[unseen]) if unseen.any() else {}
    if texts := [cell.text for cell in column.odd_cells if cell.reason == "unreadable"]:
        strange[texts[0]] = int(unreadable.sum())
    return strange


def _nearest(name: str, candidates: list[str]) -> str:
    wanted, folded = fold_name(name), {fold_name(each): each for each in candidates}
    initials = "".join(word[0] for word in name.lower().replace("-", " ").split())
    near = difflib.get_close_matches(wanted, folded, n=1, cutoff=0.7) or [
        other
        for other in folded
        if min(len(other), len(wanted)) >= 3
        and (other in wanted or wanted in other or other in initials)
    ]
    return folded[near[0]] if near else ""
