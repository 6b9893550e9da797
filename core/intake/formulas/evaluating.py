"""Working formulas out on columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import pandas as pd

from wardlight.core.arrays import Floats
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import DerivedColumn
from wardlight.core.intake.formulas.operations import BLANK, FUNCTIONS, SIGNS, Value, as_moments
from wardlight.core.intake.formulas.parsing import Term, parse
from wardlight.core.intake.formulas.scoring import SCORE_FUNCTIONS
from wardlight.core.intake.values import is_date, is_number
from wardlight.core.phrases import counted
from wardlight.core.work import checkpoint


def value_of(column: pd.Series, sides: Floats | None = None) -> Value:
    name = str(column.name)
    if is_number(column):
        return Value("number", column.to_numpy(), name=name, sides=sides)
    if is_date(column):
        moments = column.to_numpy()
        ticks = np.timedelta64(1, "s") / pd.Timedelta(1, column.dt.unit).to_timedelta64()
        seconds = moments.view(np.int64) / ticks
        seconds[np.isnat(moments)] = np.nan
        return Value("date", seconds, name=name)
    codes, levels = pd.factorize(column)
    return Value("text", np.where(codes < 0, np.nan, codes), tuple(map(str, levels)), name)


def column_of(value: Value) -> pd.Series:
    if value.kind == "date":
        return pd.Series(as_moments(value.numbers))
    if value.kind == "text":
        codes = np.nan_to_num(value.numbers, nan=-1).astype(np.intp)
        held = pd.Categorical.from_codes(codes, pd.Index(value.levels, dtype="str"))
        return pd.Series(held.remove_unused_categories())
    return pd.Series(value.numbers, copy=False)


def evaluate(derived: Sequence[DerivedColumn], sources: Mapping[str, Value]) -> dict[str, Value]:
    """In order, so that each may use those before it."""
    known = dict(sources)
    rows = len(next(iter(sources.values())).numbers)
    for each in derived:
        checkpoint()
        with blaming(each.name):
            found = worked_out(parse(each.formula), known)
        numbers = (
            np.broadcast_to(found.numbers, rows).copy() if found.is_constant else found.numbers
        )
        known[each.name] = Value(found.kind, numbers, found.levels, each.name)
    return {each.name: known[each.name] for each in derived}


@contextmanager
def blaming(name: str) -> Iterator[None]:
    try:
        yield
    except WardlightError as error:
        raise WardlightError(f"{name} cannot be worked out. {error}", "formula") from None


def worked_out(term: Term, columns: Mapping[str, Value]) -> Value:
    if term.kind == "column":
        return columns[term.name]
    if term.kind == "number":
        return Value("number", np.float64(term.name))
    if term.kind == "text":
        return Value("text", np.float64(0), (term.name,)) if term.name.strip() else BLANK
    operation = SIGNS.get(term.name) or FUNCTIONS.get(term.name) or SCORE_FUNCTIONS.get(term.name)
    if operation is None:
        raise WardlightError(f"There is no function {term.name}. Use {', '.join(FUNCTIONS)}.")
    if not operation.fewest <= len(term.parts) <= operation.most:
        more = " or more" if operation.most > operation.fewest + 1 else ""
        takes = counted(operation.fewest, "value") + more
        raise WardlightError(f"{term.name}() takes {takes}, not {len(term.parts)}.")
    parts = [worked_out(part, columns) for part in term.parts]
    with np.errstate(all="ignore"):
        return operation.apply(*parts)


def needed_for(derived: Sequence[DerivedColumn], names: Iterable[str]) -> list[DerivedColumn]:
    """Those that are named, and those that they are made from, in order."""
    wanted, needed = set(names), []
    for each in reversed(derived):
        if each.name in wanted:
            needed.append(each)
            wanted.update(parse(each.formula).columns)
    return needed[::-1]


def sources_of(derived: Sequence[DerivedColumn], names: Iterable[str]) -> list[str]:
    """The file's own columns behind these. One that is not derived stands for itself."""
    behind: dict[str, list[str]] = {}
    for each in derived:
        used = parse(each.formula).columns
        behind[each.name] = list(dict.fromkeys(s for n in used for s in behind.get(n, [n])))
    return list(dict.fromkeys(source for name in names for source in behind.get(name, [name])))


def made_from(derived: Sequence[DerivedColumn], name: str) -> set[str]:
    """This column, and all that depend on it."""
    found = {name}
    for each in derived:
        if found.intersection(parse(each.formula).columns):
            found.add(each.name)
    return found
