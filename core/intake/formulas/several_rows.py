"""Formulas for patients with several rows, whose weight may be on one and height on another."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.intake.censored import censored_in
from wardlight.core.intake.choices import DerivedColumn
from wardlight.core.intake.formulas.evaluating import (
    column_of,
    evaluate,
    sources_of,
    value_of,
    worked_out,
)
from wardlight.core.intake.formulas.operations import Value, truth
from wardlight.core.intake.formulas.parsing import parse
from wardlight.core.intake.patients import has_repeats
from wardlight.core.intake.table import Table

Sources = Mapping[str, Value]


def sources_in(table: Table, derived: Sequence[DerivedColumn]) -> dict[str, Value]:
    names = sources_of(derived, (each.name for each in derived))
    return {name: value_of(table.values[name], sides_of(table, name)) for name in names}


def sides_of(table: Table, name: str) -> Floats | None:
    """On which side of its limit each result lies, as `Value` has it."""
    sides = {}
    for each in censored_in(table, name):
        is_below = each.high < np.inf
        is_strict = each.inside == (each.high if is_below else each.low)
        sides[each.text] = (-1 if is_below else 1) * (1 if is_strict else 0.5)
    if not sides:
        return None
    return np.asarray(table.cells[name].map(sides).astype(float).fillna(0), np.float64)


def moved(sources: Sources, move: Callable[[pd.Series], pd.Series]) -> dict[str, Value]:
    """With values taken from other rows, each with its side of any limit."""

    def one(value: Value) -> Value:
        numbers, sides = move(pd.Series(value.numbers, copy=False)).to_numpy(), value.sides
        if sides is not None:
            sides = move(pd.Series(sides).mask(np.isnan(value.numbers))).fillna(0).to_numpy()
        return replace(value, numbers=numbers, sides=sides)

    return {name: one(value) for name, value in sources.items()}


def _columns(values: Sources) -> dict[str, pd.Series]:
    return {name: column_of(value) for name, value in values.items()}


def on_rows(
    derived: Sequence[DerivedColumn], sources: Sources, stays: Ints | None
) -> dict[str, pd.Series]:
    """As filters and the outcome see them: each row from its own values and its stay's facts.

    A stay none of whose rows gives an answer has one from the first value of each input.
    """
    if stays is None or not has_repeats(stays):
        return _columns(evaluate(derived, sources))
    firsts = _firsts(sources, stays)
    own = {
        name: value if _changes(value, firsts[name]) else firsts[name]
        for name, value in sources.items()
    }
    found, fallback = evaluate(derived, own), evaluate(derived, firsts)
    for name, value in found.items():
        is_answered = np.bincount(stays, ~np.isnan(value.numbers)) > 0
        numbers = np.where(is_answered[stays], value.numbers, fallback[name].numbers)
        found[name] = replace(value, numbers=numbers)
    return _columns(found)


def undated(
    derived: Sequence[DerivedColumn], outcome: str, sources: Sources, stays: Ints
) -> Bools | None:
    """For an outcome such as "ICU or died", the rows where it holds only by a fact of the stay.

    A death that is written on every row has not happened by the first.
    """
    formula = next((parse(each.formula) for each in derived if each.name == outcome), None)
    if not (formula and formula.kind == "call" and formula.name == "or" and has_repeats(stays)):
        return None
    firsts = _firsts(sources, stays)
    changing = {name for name, value in sources.items() if _changes(value, firsts[name])}
    known = {name: sources[name] if name in changing else firsts[name] for name in sources}
    known |= evaluate(derived, known)
    marks = np.ones(len(stays), dtype=bool)
    for part in formula.parts:
        if changing.intersection(sources_of(derived, part.columns)):
            marks &= truth(worked_out(part, known)) != 1
    return marks


def _firsts(sources: Sources, stays: Ints) -> dict[str, Value]:
    return moved(sources, lambda column: column.groupby(stays).transform("first"))


def _changes(value: Value, first: Value) -> bool:
    return bool((np.abs(value.numbers - first.numbers) > 0).any())


def up_to_each_row(
    derived: Sequence[DerivedColumn], sources: Sources, stays: Ints, order: Ints
) -> dict[str, pd.Series]:
    """For a prediction at every row, from each input's latest value so far."""

    def latest(column: pd.Series) -> pd.Series:
        filled = np.full(len(column), np.nan)
        filled[order] = column.take(order).groupby(stays[order]).ffill().to_numpy()
        return pd.Series(filled)

    return _columns(evaluate(derived, moved(sources, latest)))


def for_each_stay(
    derived: Sequence[DerivedColumn],
    sources: Sources,
    stays: Ints,
    counted: Ints,
    reduce: Callable[[pd.DataFrame], pd.DataFrame],
) -> dict[str, pd.Series]:
    """From the `counted` rows alone, which are earliest first.

    Each row takes an input's latest value, or else its first. So the first BMI is from the first
    weight and height, and the highest shock index from a pulse and a pressure that went together.
    """
    whose = stays[counted]

    def filled(column: pd.Series) -> pd.Series:
        groups, every_row = column.take(counted).groupby(whose), np.full(len(column), np.nan)
        latest = groups.ffill().to_numpy()
        every_row[counted] = np.where(np.isnan(latest), groups.transform("first"), latest)
        return pd.Series(every_row)

    found = evaluate(derived, moved(sources, filled))
    for name, value in found.items():
        # A row that adds nothing would only weigh on a mean.
        inputs = (sources[source].numbers for source in sources_of(derived, [name]))
        adds = np.any([~np.isnan(numbers) for numbers in inputs], axis=0)
        has_any = np.bincount(whose, adds[counted], stays.max() + 1) > 0
        found[name] = replace(
            value, numbers=np.where(adds | ~has_any[stays], value.numbers, np.nan)
        )
    return {str(name): column for name, column in reduce(pd.DataFrame(_columns(found))).items()}
