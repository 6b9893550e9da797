"""What the cells of the patient column say: which are the same, and which name nobody."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Ints
from wardlight.core.intake import words
from wardlight.core.intake.identity import are_one_person
from wardlight.core.intake.table import Table
from wardlight.core.intake.values import value_key

_NOT_DITTO = words.NOBODY - {"na", "nan", "null"}  # which is how programs write a blank
SHORTENED = r"\s*\d(?:[.,]\d+)?E\+\d{2,3}\s*"  # as Excel saves a number of 12 digits or more
_FILLER = re.compile(r"0+|9{4,}|-\d+|x{3,}")
_LABELS_SEARCHED = 1000
_LOW_NUMBER = 1000  # a list that reaches below this may have been counted from 0
_WIDEST_GAP = 10  # times the list's usual one


class Identifiers(NamedTuple):
    codes: Ints  # for each row; -1 where it is blank
    nameless: Bools  # placeholders
    shortened: Bools
    padded: bool  # 001 and 1 were taken as one


def read_identifiers(table: Table, column: str) -> Identifiers:
    """They are compared as written: 10E2 is not 1E3, nor 1.10 1.1."""
    written = table.values[column]
    if table.column(column).kind != "text":
        written = table.cells[column].str.strip().where(written.notna())
    codes, labels = pd.factorize(written.str.lower().str.removesuffix(".0"))
    repeated = np.flatnonzero(np.bincount(codes + 1, minlength=1)[1:] > 1)
    placeholders = repeated[_are_placeholders(labels[repeated], labels)]
    nameless = np.isin(codes, placeholders) | _said_to_be_unknown(table, column)
    shortened = np.isin(codes, repeated)
    shortened[shortened] = is_shortened(written[shortened])
    unpadded = _without_padding(table, column, np.where(nameless, -1, codes), labels)
    padded = unpadded is not None
    return Identifiers(codes if unpadded is None else unpadded, nameless, shortened, padded)


def is_shortened(cells: pd.Series) -> Bools:
    return cells.str.fullmatch(SHORTENED).to_numpy(bool)


def _without_padding(table: Table, column: str, codes: Ints, labels: pd.Index) -> Ints | None:
    """007 and 7 may be two patients, or one whose zeros a spreadsheet dropped. Their facts say."""
    if not labels.str.startswith("0").any():
        return None
    bare, distinct = pd.factorize(labels.str.lstrip("0"))
    if len(distinct) == len(labels):
        return None
    named = codes >= 0
    joined = named & (np.bincount(bare)[bare] > 1)[codes]
    patients = pd.factorize(np.where(named, bare[codes], -1 - np.arange(len(codes))))[0]
    if joined.any() and are_one_person(table, column, patients, joined):
        return np.where(named, bare[codes], -1)
    return None


def _are_placeholders(repeated: pd.Index, labels: pd.Index) -> Bools:
    """Such as "Unknown", and whatever else does not fit the column's own way of numbering."""
    found = np.array([_is_filler(label, labels) for label in repeated.tolist()], dtype=bool)
    unnumbered = ~np.asarray(repeated.str.contains(r"\d"), dtype=bool)
    if unnumbered.any():
        found[unnumbered] |= _lack_the_pattern(repeated[unnumbered], labels[:_LABELS_SEARCHED])
    return found


def _lack_the_pattern(unnumbered: pd.Index, labels: pd.Index) -> Bools:
    """As TRAUMA does among P0001 and P0002. A random code may have no digit by chance."""
    numbered = labels[labels.str.contains(r"\d")]
    shapes = numbered.str.replace(r"\d+", "9", regex=True).str.replace("[a-z]+", "a", regex=True)
    half_of_the_others = (len(labels) - 1) / 2
    if len(numbered) <= half_of_the_others:
        return np.zeros(len(unnumbered), dtype=bool)
    has_one_shape = shapes.value_counts().max() > half_of_the_others
    return np.asarray(has_one_shape | ~unnumbered.str.len().isin(numbered.str.len()))


def _is_filler(label: str, labels: pd.Index) -> bool:
    """A word for nobody, or a 0 or 99999 that is not simply one in a run of numbers."""
    if not _FILLER.fullmatch(label):
        return label in words.NOBODY
    if not label.isdigit():
        return True
    if any(str(int(label) + step).zfill(len(label)) in labels for step in (-1, 1)):
        return False
    return int(label) > 0 or not _counted_from_zero(labels)


def _counted_from_zero(labels: pd.Index) -> bool:
    """A ward holds only some of the numbers, so 0 need only be about as near as the others are."""
    numbers = np.unique(labels[labels.str.fullmatch("0*[1-9][0-9]{0,8}")].astype(int))
    if not len(numbers) or numbers[0] >= _LOW_NUMBER:
        return False
    return len(numbers) < 3 or bool(numbers[0] <= _WIDEST_GAP * np.median(np.diff(numbers)))


def _said_to_be_unknown(table: Table, name: str) -> Bools:
    """Among numbers such a word is read as missing. Unlike a blank, it never means "as above"."""
    column = table.column(name)
    said = [cell.text for cell in column.odd_cells if value_key(cell.text) in _NOT_DITTO]
    return table.cells[name].isin(said).to_numpy() | table.cells_that_are("unreadable", column)
