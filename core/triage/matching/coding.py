"""Columns that are coded in another way than the cohort's, and recoding them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from wardlight.core.dataset import Feature
from wardlight.core.intake.new_patients import NewPatients
from wardlight.core.intake.rare import RARE
from wardlight.core.intake.reading.levels import synonym_among
from wardlight.core.intake.table import Column, Table
from wardlight.core.intake.values import equals_any, is_number, number_in
from wardlight.core.phrases import counted, listed, spelled
from wardlight.core.triage.matching.shift import Shift

_FEWEST_UNKNOWN = 3
_MOST_OFFERED = 10
_CHANCE = 1e-3


def coding_shift(
    patients: NewPatients, place: int, column: Column, level_shares: tuple[float, ...]
) -> Shift | None:
    """Where the codes are renumbered, or so many values are new or unreadable that they must be."""
    feature, unseen = patients.schema.inputs[place], patients.unseen[:, place]
    count = int(np.count_nonzero(unseen | patients.unreadable[:, place]))
    if not count:
        return None
    name, had = feature.name, ", ".join(feature.levels[:6]) or "numbers"
    if codes := _renumbered(feature, patients.values[name]):
        sentence = (
            f"{name} is coded {listed(codes, 6)} here, and was {had} in the cohort, so the same "
            "number may mean something else."
        )
        return Shift(name, sentence, unknown=codes)
    known = np.count_nonzero(~(np.isnan(patients.X[:, place]) | unseen))
    # Where many of the cohort's patients had rare categories, so will many of the ward's.
    rare = level_shares[feature.levels.index(RARE)] if RARE in feature.levels else 0
    if count < max(_FEWEST_UNKNOWN, known / 3) or bdtrc(count - 1, count + known, rare) > _CHANCE:
        return None
    table = patients.table
    unreadable = table.cells_that_are("unreadable", column) & table.values[name].isna().to_numpy()
    strange = (patients.values[name][unseen].astype(object), table.cells[name][unreadable])
    unknown = tuple(map(spelled, pd.concat(strange).value_counts().index[:_MOST_OFFERED]))
    sentence = (
        f"{name} holds {counted(count, 'value')} that the cohort did not have, such as "
        f"{', '.join(unknown[:3])}. The cohort had {had}. Is it coded in another way?"
    )
    if feature.is_categorical:
        return Shift(name, sentence, unknown=unknown)
    return Shift(name, sentence, unreadable=unknown[0])


def lone_code_shift(table: Table, feature: Feature, features: Sequence[Feature]) -> Shift | None:
    """A 1 is yes beside a 0, and no beside a 2. Alone, it needs a 0 in a similar column."""
    if not _is_worded(table, feature) or table.column(feature.name).blank == "no":
        return None
    cells = table.cells[feature.name][table.values[feature.name].notna()]
    if cells.empty or not equals_any(cells, ["1"]).all():
        return None
    alike = (table.cells[each.name] for each in features if _is_worded(table, each))
    if any(equals_any(column, ["0"]).any() for column in alike):
        return None
    sentence = (
        f"{feature.name} holds only 1 here, and was {listed(feature.levels, 6)} in the cohort. "
        "Which does 1 mean?"
    )
    return Shift(feature.name, sentence, unknown=("1",))


def _is_worded(table: Table, feature: Feature) -> bool:
    """Whether the file has this column, in which the cohort wrote yes and no as words."""
    if not feature.is_categorical or feature.name not in table.values:
        return False
    yes = synonym_among(feature.levels, "1")
    return yes not in (None, "1") and "1" not in dict(table.column(feature.name).aliases)


def _renumbered(feature: Feature, values: pd.Series) -> tuple[str, ...]:
    """The file's codes, if they are the cohort's but one out, as 1 and 2 are for 0 and 1.

    However rare the new code is, the shared one has probably changed its meaning.
    """
    theirs = [code for level in feature.levels if (code := number_in(level)) is not None]
    if not (theirs and is_number(values)) or RARE in feature.levels:
        return ()
    ours = np.unique(values.dropna().to_numpy())
    if len(ours) != len(theirs) or np.abs(ours - np.sort(theirs)).max() != 1:
        return ()
    return tuple(map(spelled, ours.tolist()))
