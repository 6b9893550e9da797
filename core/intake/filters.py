"""Keeping only some of a file's rows."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Ints
from wardlight.core.errors import WardlightError
from wardlight.core.intake import words
from wardlight.core.intake.censored import Censored, censored_in, inside_limits
from wardlight.core.intake.choices import OPERATORS, Filter
from wardlight.core.intake.patients import varies_within
from wardlight.core.intake.rare import is_rare
from wardlight.core.intake.table import Table
from wardlight.core.intake.values import (
    as_in_column,
    compares,
    equals_any,
    is_number,
    value_key,
    values_of,
)
from wardlight.core.phrases import listed


def apply_filters(
    table: Table, patients: Ints, filters: tuple[Filter, ...]
) -> Iterator[tuple[str, Bools, list[Censored]]]:
    """For each filtered column: the rows that may pass, and the limits that leave that open."""
    for name in dict.fromkeys(rule.column for rule in filters):
        column, censored = inside_limits(table, name), censored_in(table, name)
        if column.hasnans and not varies_within(column, patients).any():
            # A fact written once, such as sex, holds for all of that patient's rows.
            column = column.groupby(patients).transform("first")
        given = [rule for rule in filters if rule.column == name]
        # A filter may name such a result as it is written, as in "egfr != >60".
        inside = {value_key(each.text): repr(each.inside) for each in censored}
        rules = [
            replace(rule, value=inside.get(value_key(rule.value), rule.value)) for rule in given
        ]
        _check(column, rules)
        bounds = [rule.value for rule in rules if rule.value not in inside.values()]
        named = {value_key(rule.value) for rule in given}
        undecided = [
            each
            for each in censored
            if value_key(each.text) not in named
            and each.leaves_open(partial(_pass_all, rules=rules), bounds)
        ]
        passes = _pass_all(column, rules)
        if undecided:
            passes |= column.isin([each.inside for each in undecided]).to_numpy()
        yield name, passes, undecided


def names_rare_value(values: pd.DataFrame, rule: Filter, patients: Ints) -> bool:
    """Whether an "=" or "!=" filter spells out a category that too few patients hold."""
    column = values[rule.column]
    is_amount = is_number(column) and not words.names_nominal(rule.column)
    if is_amount or value_key(rule.value) in {"", *words.YES, *words.NO}:
        return False
    return is_rare(_passes(column, replace(rule, operator="=")), patients)


def _check(column: pd.Series, rules: list[Filter]) -> None:
    for rule in rules:
        if rule.operator not in OPERATORS:
            signs = " ".join(OPERATORS)
            raise WardlightError(f"A filter uses one of {signs}, not {rule.operator!r}.")
        # A misspelt value would otherwise filter nothing, or everything, without a word.
        names_value = rule.value and rule.operator in ("=", "!=")
        if names_value and not _passes(column, replace(rule, operator="=")).any():
            held = listed(values_of(column))
            raise WardlightError(f"No row has {rule.column} {rule.value!r}. It holds {held}.")


def _pass_all(column: pd.Series, rules: list[Filter]) -> Bools:
    alternatives = [_passes(column, rule) for rule in rules if rule.operator == "="]
    demands = [_passes(column, rule) for rule in rules if rule.operator != "="]
    if alternatives:
        demands.append(np.any(alternatives, axis=0))
    return np.asarray(np.all(demands, axis=0))


def _passes(column: pd.Series, rule: Filter) -> Bools:
    if rule.operator not in ("=", "!="):
        return compares(column, rule.operator, rule.value)
    value = as_in_column(column, rule.value)
    equal = equals_any(column, [value]) if value else column.isna().to_numpy()
    return equal if rule.operator == "=" else ~equal
