"""What is typed at the bedside: results, patients who are not in the file, and overruled bands."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import isnan, nan
from typing import Any

import numpy as np
import pandas as pd

from wardlight.core.dataset import Feature
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.intake.features import DATE_UNIT
from wardlight.core.intake.new_patients import NewPatients
from wardlight.core.intake.table import Table
from wardlight.core.intake.values import is_number, number_in, value_key
from wardlight.core.phrases import listed, quoted, spelled
from wardlight.core.triage.matching.matched_file import MatchedFile
from wardlight.core.triage.routine.naming import Naming
from wardlight.core.triage.typed_in import assess_typed

# A number in the cohort's unit, NaN for missing, or a category's name. It is kept under the input's
# label, which holds the unit, so that it keeps its meaning under another model.
Result = float | str


@dataclass(frozen=True)
class Overrule(Discreet):
    band: int
    reason: str

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise WardlightError("Give a reason for overruling the band.")


@dataclass(frozen=True)
class Entered(Discreet):
    """Patients are known by their first row. Those who were added follow the file's last."""

    results: Mapping[int, Mapping[str, Result]] = field(default_factory=dict)
    added: tuple[str, ...] = ()  # their identifiers
    added_under: str = ""  # the column of those, if the user chose one

    def with_results(self, row: int, results: Mapping[str, Result]) -> "Entered":
        others = {each: typed for each, typed in self.results.items() if each != row}
        return replace(self, results=others | ({row: results} if results else {}))

    def with_patient(self, identifier: str, naming: Naming) -> "Entered":
        """`naming` is of the list as it stands, with those added before."""
        if not (identifier := identifier.strip()):
            raise WardlightError("Give the new patient an identifier.")
        if (naming.identifiers.str.lower() == identifier.lower()).any():
            raise WardlightError(f"{quoted(identifier)} is on the list already.")
        chosen = naming.choices.identifier and naming.column(naming.choices.identifier).name
        return replace(self, added=(*self.added, identifier), added_under=chosen)


NOTHING_ENTERED = Entered()


def result_of(given: Feature, text: str) -> Result:
    """What a person typed for this input. Nothing at all means missing."""
    if not (text := text.strip()):
        return nan
    if given.is_categorical:
        if level := next((x for x in given.levels if value_key(x) == value_key(text)), None):
            return level
        raise WardlightError(f"{given.name} is one of {listed(given.levels)}, not {quoted(text)}.")
    if given.unit == DATE_UNIT:
        try:
            return float(np.datetime64(text, "D").astype(int))
        except ValueError:
            raise WardlightError(f"{given.name} is a date, such as 2025-03-31.") from None
    if (number := number_in(text)) is None:
        unit = f" in {given.unit}" if given.unit else ""
        raise WardlightError(
            f"{given.name} is a plain number{unit}, with a point for decimals, not {quoted(text)}."
        )
    return number


def by_place(inputs: tuple[Feature, ...], results: Mapping[str, Result]) -> dict[int, float]:
    """As `assess_typed` takes them. What this model has no use for is passed over."""
    typed: dict[int, float] = {}
    for place, given in enumerate(inputs):
        result = results.get(given.label)
        if isinstance(result, str) and result in given.levels:
            typed[place] = given.levels.index(result)
        elif isinstance(result, float) and (isnan(result) or not given.is_categorical):
            typed[place] = result
    return typed


def amended(ward: MatchedFile, entered: Entered) -> MatchedFile:
    """The file as if it had held these too. Its own cells stay as they were."""
    if not (entered.results or entered.added):
        return ward
    ward = replace(ward, patients=_lengthened(ward.patients, entered))
    patients, schema = ward.patients, ward.saved.schema
    supplied, screened, typed = patients.supplied, patients.screened.values.copy(), {}
    for row, results in entered.results.items():
        if row >= len(patients.entry_of_row) or not (given := by_place(schema.inputs, results)):
            continue
        entry = int(patients.entry_of_row[row])
        typed[entry] = given
        found = assess_typed(ward.saved, given, ward, entry)
        changed = [not given.keys().isdisjoint(own) for own in schema.made_of]
        patients.X[entry] = found.X[0]
        patients.unseen[entry, changed] = patients.unreadable[entry, changed] = False
        for place, value in given.items():
            each, is_lost = schema.inputs[place], place in found.impossible
            if not each.is_categorical:
                value = each.measure.with_strays_converted(np.array([value], dtype=float))[0]
            supplied.X[entry, place] = nan if is_lost else value
            supplied.unscreened[entry, place], supplied.impossible[entry, place] = value, is_lost
            if each.name in screened:  # for a bedside score beside the answer
                rows, value = patients.entry_of_row == entry, supplied.X[entry, place]
                screened[each.name] = _with_value(screened[each.name], rows, each, value)
    patients = replace(patients, screened=replace(patients.screened, values=screened))
    return replace(ward, patients=patients, typed=typed, added=len(entered.added))


def _with_value(column: pd.Series, rows: Any, given: Feature, value: float) -> pd.Series:
    if given.unit == DATE_UNIT:
        return column
    if not given.is_categorical or isnan(value):
        return column.mask(rows, value)
    level = given.levels[int(value)]
    if is_number(column):
        return column.mask(rows, nan if (code := number_in(level)) is None else code)
    return column.astype("str").mask(rows, spelled(level)).astype("category")


def _lengthened(patients: NewPatients, entered: Entered) -> NewPatients:
    """A copy, with a blank row and entry for each patient who was added."""
    names, column = entered.added, entered.added_under or patients.identified_by
    more, entries = np.arange(len(names)), patients.entries

    def longer(frame: pd.DataFrame, fill: Any = nan) -> pd.DataFrame:
        return frame.reindex(pd.RangeIndex(len(frame) + len(more)), fill_value=fill)

    def padded(array: Any) -> Any:
        blank = False if array.dtype == bool else nan
        return np.concatenate([array, np.full((len(more), array.shape[1]), blank)])

    def with_rows(table: Table) -> Table:
        cells = longer(table.cells, "")
        if column in cells and names:
            cells.loc[len(table.cells) :, column] = list(names)
        return replace(table, values=longer(table.values), cells=cells)

    arrays = ("X", "unseen", "unreadable", "impossible", "unscreened")
    return replace(
        patients,
        table=with_rows(patients.table),
        screened=with_rows(patients.screened),
        entries=replace(
            entries,
            values=longer(entries.values),
            y=None,
            follow_up=None,
            patients=np.append(entries.patients, entries.patients.max() + 1 + more),
            entry_of_row=np.append(entries.entry_of_row, len(patients) + more),
        ),
        identifiers=pd.concat([patients.identifiers, pd.Series(names, dtype="str")]).reset_index(
            drop=True
        ),
        _supplied=None if patients._supplied is None else _lengthened(patients.supplied, entered),
        **{name: padded(getattr(patients, name)) for name in arrays},
    )
