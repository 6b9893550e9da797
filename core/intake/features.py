"""Columns to features, and their values to the numbers that models see."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.clinical.headings import recognise, split_unit
from wardlight.core.dataset import Feature
from wardlight.core.intake import words
from wardlight.core.intake.rare import RARE, common_values
from wardlight.core.intake.reading.classifications import zeros_matter
from wardlight.core.intake.table import Column, Table
from wardlight.core.intake.values import is_date, is_number, value_key
from wardlight.core.phrases import spelled
from wardlight.core.work import checkpoint

MOST_LEVELS = 100
# In model files of format 1, this stands for the levels beyond MOST_LEVELS.
_OTHER_LEVEL = "(any other)"
DATE_UNIT = "days since 1970"
_MOST_CODES = 30
_BLOCK = 2048
_FLAGS = ([0, 1], [1, 2], [-1, 1])


def whole_numbers(numbers: Floats) -> Floats | None:
    """The values that are present, if all are whole."""
    head = numbers[:32]
    if (np.floor(head) < head).any() or (np.floor(numbers) < numbers).any():
        return None
    return numbers[~np.isnan(numbers)]


def small_codes(numbers: Floats) -> list[float]:
    """The distinct values, if they are few, small and whole, as codes are."""
    whole = whole_numbers(numbers)
    if whole is None or not len(whole) or whole.min() < -1 or whole.max() > 99:
        return []
    codes = np.flatnonzero(np.bincount(whole.astype(np.intp) + 1)) - 1.0
    return codes.tolist() if len(codes) <= _MOST_CODES else []


def describe_feature(table: Table, column: Column, values: pd.Series, patients: Ints) -> Feature:
    measure = column.measure
    if is_date(values):
        return Feature(column.name, unit=DATE_UNIT)
    if is_number(values):
        if column.unit or measure.units or table.options.of_column(column.key).kind == "number":
            return Feature(column.name, unit=_unit_to_show(column), measure=measure)
        codes = small_codes(values.to_numpy())
        if codes in _FLAGS:
            return Feature(column.name, tuple(map(spelled, codes)), measure=measure)
        if not (codes and words.names_nominal(column.name)):
            return Feature(column.name, measure=measure)
        held = pd.Index(codes)
    else:
        counts = values.value_counts(sort=False)
        held = counts.index[counts > 0]
    return Feature(column.name, _levels(held, common_values(values, patients)), measure=measure)


def _unit_to_show(column: Column) -> str:
    sure, headed = column.measure.unit, recognise(column.name)
    if any(each.unit and each.unit == sure for each in headed):
        return ""
    unit = column.unit or (sure.name if sure else "")
    return "" if split_unit(column.name)[1] == unit else unit


def _levels(held: pd.Index, common: dict[str, int]) -> tuple[str, ...]:
    """The categories that may be named, and then one level for all the rest."""
    levels = tuple(map(spelled, held.tolist()))
    # Yes and no say nothing that the column's name does not.
    if len(levels) == 2 and all(set(map(value_key, levels)) & s for s in (words.YES, words.NO)):
        return levels
    named = set(sorted(common, key=lambda level: -common[level])[:MOST_LEVELS]) - {RARE}
    if len(named) == len(levels):
        return levels
    return (*(level for level in levels if level in named), RARE)


def as_numbers(values: pd.Series) -> Floats:
    """Numbers as they are, dates in days, and anything else as a code for each value."""
    if is_number(values):
        return values.to_numpy()
    if is_date(values):
        days: Floats = (values.to_numpy("datetime64[s]") - np.datetime64(0, "s")) / np.timedelta64(
            1, "D"
        )
        return days
    codes = pd.factorize(values)[0]
    return np.where(codes < 0, np.nan, codes)


def _level_numbers(values: pd.Series, levels: tuple[str, ...]) -> Floats:
    codes, seen = pd.factorize(values.to_numpy() if is_number(values) else values)
    exact = {level: place for place, level in enumerate(levels)}
    key = str.casefold if zeros_matter(str(values.name), levels) else value_key
    alike = {key(level): place for level, place in exact.items()}
    fallback = exact.get(_OTHER_LEVEL, np.nan)
    texts = map(spelled, seen.tolist())
    places = [exact[x] if x in exact else alike.get(key(x), fallback) for x in texts]
    return np.array([*places, np.nan])[codes]


def encode(
    values: pd.DataFrame, features: Sequence[Feature], too_rare: Collection[str] = ()
) -> tuple[Floats, Bools]:
    """Rows × features, and a mask of values that no level names. Absent columns stay missing.

    Such a value is one of the feature's rare categories, or missing if it has none or they are
    `too_rare` to speak for others.
    """
    rows = len(values)
    coded = [np.full(rows, np.nan)] * len(features)
    unseen = np.zeros((len(features), rows), dtype=bool)
    for place, feature in enumerate(features):
        checkpoint()
        column = values.get(feature.name)
        if column is None:
            continue
        if feature.is_categorical:
            coded[place] = _level_numbers(column, feature.levels)
        elif is_number(column) or is_date(column):
            coded[place] = as_numbers(column)
            continue
        unseen[place] = np.isnan(coded[place]) & pd.notna(column.array)
        if RARE in feature.levels and feature.name not in too_rare:
            coded[place] = np.where(unseen[place], feature.levels.index(RARE), coded[place])
    X = np.empty((rows, len(features)))
    # Turning columns into rows a block at a time stays in the cache and needs no second copy.
    for start in range(0, rows, _BLOCK):
        X[start : start + _BLOCK].T[:] = [numbers[start : start + _BLOCK] for numbers in coded]
    return X, unseen.T
