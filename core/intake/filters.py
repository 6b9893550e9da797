"""Keeping only some of a file's rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Bools, Ints
from core.errors import WardlightError
from core.intake import words
from core.intake.choices import OPERATORS, Filter
from core.intake.patients import varies_within
from core.intake.rare import is_rare
from core.intake.values import as_in_column, compares, equals_any, is_number, value_key, values_of
from core.phrases import listed


def apply_filters(
    values: pd.DataFrame, patients: Ints, filters: tuple[Filter, ...]
) -> Iterator[tuple[str, Bools]]:
    """For each filtered column, the rows that pass."""
    for name in dict.fromkeys(rule.column for rule in filters):
        column = values[name]
        if column.hasnans and not varies_within(column, patients).any():
            # A fact written once, such as sex, holds for all of that patient's rows.
            column = column.groupby(patients).transform("first")
        rules = [rule for rule in filters if rule.column == name]
        alternatives = [_passes(column, rule) for rule in rules if rule.operator == "="]
        demands = [_passes(column, rule) for rule in rules if rule.operator != "="]
        if alternatives:
            demands.append(np.any(alternatives, axis=0))
        yield name, np.all(demands, axis=0)


def names_rare_value(values: pd.DataFrame, rule: Filter, patients: Ints) -> bool:
    """Whether an "=" or "!=" filter spells out a category that too few patients hold."""
    column = values[rule.column]
    is_amount = is_number(column) and not words.names_nominal(rule.column)
    if is_amount or value_key(rule.value) in {"", *words.YES, *words.NO}:
        return False
    return is_rare(_passes(column, replace(rule, operator="=")), patients)


def _passes(column: pd.Series, rule: Filter) -> Bools:
    if rule.operator not in OPERATORS:
        raise WardlightError(f"A filter uses one of {' '.join(OPERATORS)}, not {rule.operator!r}.")
    if rule.operator not in ("=", "!="):
        return compares(column, rule.operator, rule.value)
    value = as_in_column(column, rule.value)
    equal = equals_any(column, [value]) if value else column.isna().to_numpy()
    # A misspelt value would otherwise filter nothing, or everything, without a word.
    if rule.value and not equal.any():
        held = listed(values_of(column))
        raise WardlightError(f"No row has {rule.column} {rule.value!r}. It holds {held}.")
    return equal if rule.operator == "=" else ~equal
