"""Which rows belong to one patient."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Ints
from wardlight.core.discreet import Discreet
from wardlight.core.intake.identifiers import read_identifiers
from wardlight.core.intake.identity import NO_FACTS, FixedFacts, Identities, tell_apart
from wardlight.core.intake.table import Note, Table
from wardlight.core.intake.values import is_number
from wardlight.core.phrases import counted, listed

# Evidence about the layout is sought in so many columns.
_COLUMNS_SEARCHED = 40
# With this share of the identifiers blank, they are written once per patient and not just lost.
_BLANK_SHARE = 0.25


@dataclass(frozen=True)
class GroupingRules:
    column: str  # "" if each row is a patient
    trusted: bool = False  # so that rows need not agree on their facts
    # For a later file, what its cohort showed:
    expect_gaps: bool = True  # identifiers may be written once per patient
    steady: Sequence[str] = ()  # columns that never changed within a patient
    facts: FixedFacts | None = None


@dataclass(frozen=True, eq=False)
class Grouping(Discreet):
    patients: Ints  # for each row; numbered from 0 in order of appearance
    filled_down: bool = False
    notes: tuple[Note, ...] = ()
    facts: FixedFacts = NO_FACTS
    parted: bool = False  # people who shared an identifier were told apart
    doubt: str = ""  # why the identifier is of no use on most rows


def first_rows(patients: Ints) -> Ints:
    """Where each patient first appears, in order of appearance."""
    return np.flatnonzero(~pd.Series(patients).duplicated().to_numpy())


def varies_within(values: pd.Series, patients: Ints) -> Bools:
    """Mark the rows that differ from their patient's first value. A blank differs from nothing."""
    codes = pd.Series(pd.factorize(values)[0])
    known = codes.where(codes >= 0)
    first = known.groupby(patients).transform("first")
    return (known.notna() & (known != first)).to_numpy()


def has_repeats(patients: Ints) -> bool:
    return bool(patients.max(initial=-1) + 1 < len(patients))


def is_witness(values: pd.Series, patients: Ints) -> bool:
    """A number or date with many values, repeated unchanged on each of a patient's rows."""
    if values.dtype.kind not in "fM" or values.isna().mean() > 0.1:
        return False
    # The first rows turn most columns away cheaply.
    if varies_within(values.iloc[:200], patients[:200]).any():
        return False
    if values.value_counts(normalize=True).max() > 0.5 or values.nunique() < 5:
        return False
    return not varies_within(values, patients).any()


def written_once(values: pd.Series) -> bool:
    """Whether the first row has a value, and no row repeats the one above it."""
    codes = pd.factorize(values)[0]
    return bool(codes[0] >= 0 and not ((codes[1:] == codes[:-1]) & (codes[1:] >= 0)).any())


def group_rows(table: Table, rules: GroupingRules) -> Grouping:
    """Number the patients. Rows are never merged without evidence, nor against their facts."""
    column, rows = rules.column, np.arange(len(table.values))
    if not column or _all_differ(table, column):
        return Grouping(rows)
    codes, nameless, shortened, padded = read_identifiers(table, column)
    labels = pd.Series(np.where(nameless | shortened, len(rows) + rows, codes), name=column)
    grouping = _by_label(table, labels.where(labels >= 0), rules)
    found = tell_apart(table, column, grouping.patients, rules.facts, rules.trusted)
    texts = [
        f"{column} {fault} on {counted(count, 'row')}; each is taken as a patient of its own."
        for fault, count in (
            ("names nobody", int(nameless.sum())),
            ("has lost its last digits, as in a spreadsheet,", int(shortened.sum())),
        )
        if count
    ]
    if padded:
        texts.append(f"{column} is written with and without leading zeros for the same patients.")
    if found.differing:
        texts.append(_parting_in_words(column, found))
    if rules.trusted and found.facts.changing:
        differing = listed(found.facts.changing)
        texts.append(
            f"Rows with the same {column} differ in {differing}, but were joined as asked."
        )
    doubt = ""
    if 2 * (shortened.sum() + found.crowded) > len(rows):
        doubt = (
            f"rows that share a value differ in {listed(found.differing)}"
            if found.crowded
            else "its numbers have lost their last digits, as they do in a spreadsheet"
        )
    notes = (*grouping.notes, *(Note(column, text) for text in texts))
    parted = bool(found.differing)
    return Grouping(found.patients, grouping.filled_down, notes, found.facts, parted, doubt)


def _all_differ(table: Table, column: str) -> bool:
    """The quick way, for a file with one row for each numbered patient."""
    values = table.values[column]
    return is_number(values) and not values.hasnans and values.is_unique


def _parting_in_words(column: str, found: Identities) -> str:
    how = f"told apart by {found.site}" if found.site else "taken as different patients"
    return (
        f"Rows with the same {column} differ in {listed(found.differing)} "
        f"({counted(found.shared, 'identifier')}), so they were {how}."
    )


def _by_label(table: Table, values: pd.Series, rules: GroupingRules) -> Grouping:
    column, rows = str(values.name), np.arange(len(values))
    codes = pd.factorize(values)[0]
    blank = codes < 0
    if not blank.any():
        return Grouping(codes)
    blanks = counted(int(blank.sum()), "row")
    if not blank[0]:
        filled = pd.factorize(values.ffill())[0]
        laid_out_so = rules.expect_gaps and blank.mean() >= _BLANK_SHARE and written_once(values)
        if laid_out_so or _has_witness(table, filled, blank):
            for name in rules.steady:
                strangers = blank & varies_within(table.values[name], filled)
                filled = pd.factorize(np.where(strangers, len(rows) + rows, filled))[0]
            joined = counted(int(pd.Series(filled).duplicated()[blank].sum()), "row")
            text = f"{column} stands on each patient's first row; it was filled down {joined}."
            return Grouping(filled, True, (Note(column, text),))
    text = f"{column} is blank on {blanks}; each is taken as a patient of its own."
    patients = pd.factorize(np.where(blank, len(rows) + rows, codes))[0]
    return Grouping(patients, notes=(Note(column, text),))


def _has_witness(table: Table, patients: Ints, blank: Bools) -> bool:
    corner = table.values.iloc[:, :_COLUMNS_SEARCHED]
    # A column vouches only for the rows on which it is filled in, so never the identifier itself.
    agreements = [
        int(values[blank].count()) for _, values in corner.items() if is_witness(values, patients)
    ]
    # One or two rows can agree with their neighbour by chance.
    return sum(agreements) >= 4 and max(agreements) * 2 > blank.sum()
