"""Finding the column that identifies patients, whatever its name or place."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from wardlight.core.arrays import Ints
from wardlight.core.intake import words
from wardlight.core.intake.choices import ChoiceNeededError
from wardlight.core.intake.features import whole_numbers
from wardlight.core.intake.identifiers import is_shortened
from wardlight.core.intake.identity import are_strangers
from wardlight.core.intake.patients import is_witness, varies_within, written_once
from wardlight.core.intake.table import Answer, Table
from wardlight.core.intake.times import is_clock
from wardlight.core.intake.values import is_date, is_number
from wardlight.core.phrases import counted

_ROWS_SEARCHED = 20_000
_WITNESSES_SEARCHED = 40
_FEWEST_PATIENTS = 10
_MOST_ROWS_EACH = 200
_NO_ACCIDENT = 20  # minus the log of the chance that so many rows would agree


def find_patient_column(table: Table, outcome: str = "", ask: bool = False) -> str:
    """By its name or else by its values; "" if there is none.

    With `ask`, an identifier that repeats with nothing to say why raises a question.
    """
    score, named = _by_name(table, outcome)
    # A bare "id" that never repeats may only number the rows.
    if named and (score == 2 or not table.values[named].is_unique):
        return named
    if joined_by := [c.name for c in table.columns if c.key == table.layout.patient != outcome]:
        return named or joined_by[0]
    corner = table.values.iloc[:_ROWS_SEARCHED]
    found, doubtful = [], []
    for name, patients, is_marked in _repeating(table, corner, outcome):
        if _fixes_a_fact(corner, name, patients):
            is_plain_number = is_number(corner[name]) and not is_marked
            found.append((is_plain_number, 0 if is_plain_number else patients.max(), name))
        elif is_marked:
            doubtful.append(name)
    if found:  # of a patient's number and a stay's, the patient's has the fewer values
        return min(found, key=lambda each: each[:2])[2]
    for name in doubtful if ask else ():
        if not are_strangers(table, name):
            raise _question(table, name)
    return named


def _by_name(table: Table, outcome: str) -> tuple[int, str]:
    named = []
    for column in table.columns:
        score = words.patient_name_score(column.name)
        if score and column.name != outcome and column.kind != "date":
            values = table.values[column.name]
            distinct = values.nunique()
            shortened = is_shortened(table.cells[column.name].iloc[:5]).any()
            if shortened or (_could_label(values) and not _is_grouping(values, distinct)):
                named.append((-score, distinct, column.name))
    score, _, name = min(named, default=(0, 0, ""))
    return -score, name


def _is_grouping(values: pd.Series, distinct: int) -> bool:
    """Whether the values are kinds of patient, such as 0 and 1, or inpatient and outpatient."""
    if distinct == len(values) or distinct >= _FEWEST_PATIENTS:
        return False
    if distinct > 2 and words.words_in(str(values.name))[-1:] == ("id",):
        return False
    return distinct <= 2 or not any(c.isdigit() for x in values.dropna().unique() for c in str(x))


def _could_label(values: pd.Series) -> bool:
    return (
        whole_numbers(values.to_numpy()) is not None if is_number(values) else not is_date(values)
    )


def _repeating(
    table: Table, corner: pd.DataFrame, outcome: str
) -> Iterator[tuple[str, Ints, bool]]:
    """Each column of many labels that repeat, its groups, and whether it looks like identifiers."""
    for column, (name, values) in zip(table.columns, corner.items(), strict=True):
        name = column.name
        if name == outcome or column.unit or not _could_label(values) or words.names_nominal(name):
            continue
        if column.missing and values.isna().mean() >= 0.5 and written_once(values):
            values = values.ffill()
        codes, labels = pd.factorize(values, sort=True)
        blank, distinct = codes < 0, len(labels)
        repeats = int((~blank).sum()) - distinct
        is_many = _FEWEST_PATIENTS <= distinct >= len(codes) / _MOST_ROWS_EACH
        if not is_many or blank.mean() > 0.05 or repeats < max(3, 0.01 * len(codes)):
            continue
        is_varied = distinct > max(20, len(codes) / 20)
        in_runs = (codes[1:] == codes[:-1])[~blank[1:]].sum() >= 0.9 * repeats
        if is_number(values):
            # A file may be sorted by a measurement, but its values do not count up from the first.
            is_coded = (
                in_runs
                and is_varied
                and labels[0] in (0, 1)
                and labels[-1] == labels[0] + distinct - 1
            )
            is_coded |= is_varied and labels[0] >= 1e4 and labels[-1] < 10 * labels[0] and in_runs
        else:
            codes_like = (
                pd.Series(labels[:200], dtype="str").str.fullmatch(r"\S*\d\S*").mean() > 0.9
            )
            is_coded = is_varied and codes_like and (in_runs or 5 * distinct > len(codes))
            is_coded &= not (words.names_classification(name) or is_clock(table.cells[name]))
        is_marked = bool(is_coded or (words.names_identifier(name) and (is_varied or in_runs)))
        if is_marked or repeats >= 0.1 * len(codes):
            yield name, np.where(blank, distinct + np.arange(len(codes)), codes), is_marked


def _fixes_a_fact(corner: pd.DataFrame, name: str, patients: Ints) -> bool:
    """Each value fixes a fact, such as an age, that it does not merely band."""
    repeats = len(patients) - len(pd.unique(patients))
    others = corner.iloc[:, : _WITNESSES_SEARCHED + 1].drop(columns=name, errors="ignore")
    for _, other in others.items():
        if not is_witness(other, patients):
            continue
        by_chance = float((other.value_counts(normalize=True) ** 2).sum())
        steps = np.diff(other.groupby(patients).first().dropna().rank().to_numpy())
        unordered = min((steps > 0).mean(), (steps < 0).mean()) > 0.2 * is_number(corner[name])
        if unordered and -repeats * np.log(by_chance) > _NO_ACCIDENT:
            # Among rows that were merely pasted in twice, any measurement fixes all the others.
            return not is_number(corner[name]) or any(
                varies_within(each, patients).sum() > repeats / 2 and not _counts_rows(each)
                for _, each in others.items()
            )
    return False


def _counts_rows(values: pd.Series) -> bool:
    return values.is_unique and _could_label(values)


def _question(table: Table, name: str) -> ChoiceNeededError:
    values = table.values[name]
    ways = ((f"one patient to each {name}", name), ("one patient to a row", ""))
    return ChoiceNeededError(
        f"{name} looks like an identifier, and has {counted(values.nunique(), 'value')} on "
        f"{counted(len(values), 'row')}. Are the rows that share a value one patient?",
        "identifier",
        tuple(Answer(label, {"patient": column}, {"patient": column}) for label, column in ways),
    )
