"""What a derived column owes to those that it is made from."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from wardlight.core.arrays import Ints
from wardlight.core.errors import WardlightError
from wardlight.core.intake import words
from wardlight.core.intake.choices import DerivedColumn
from wardlight.core.intake.formulas.evaluating import blaming, needed_for, value_of, worked_out
from wardlight.core.intake.formulas.parsing import Term, parse
from wardlight.core.intake.rare import FEWEST_PATIENTS, is_rare
from wardlight.core.intake.roles import Role
from wardlight.core.intake.table import Table
from wardlight.core.intake.values import is_number, value_key, values_of
from wardlight.core.phrases import listed


def inherited(
    roles: dict[str, Role], table: Table, derived: Sequence[DerivedColumn], outcomes: Sequence[str]
) -> dict[str, Role]:
    """`outcomes` are the outcome's column, and any that give its follow-up."""
    if not derived:
        return roles
    roles = dict(roles)
    behind = {
        name: outcome
        for outcome in outcomes
        for each in needed_for(derived, [outcome])
        for name in parse(each.formula).columns
        if name in roles
    }
    dates = [name for name in {*behind, *outcomes} if table.column(name).kind == "date"]
    # The day of admission starts a stay or a follow-up, yet an age may be counted up to it.
    start = min(sorted(dates), key=lambda name: table.values[name].median()) if dates[1:] else ""
    telling = set(_telling(Term("column", outcomes[0]), {c.name: c.formula for c in derived}))
    for name in {*behind, *outcomes[1:]} - {start}:
        why = f"{behind[name]} is worked out from it." if name in behind else roles[name].objection
        usable = roles[name].usable and name not in telling
        roles[name] = replace(roles[name], objection=why, hindsight=why, usable=usable)
    for each in derived:
        if each.name in roles:
            roles[each.name] = _heir(each, roles, table)
    return roles


def _telling(term: Term, formulas: dict[str, str]) -> Iterator[str]:
    """The columns that settle a part of the outcome alone, as each does in "ICU or died".

    One that only shares in a part, such as the first of two results, may be known beforehand.
    """
    if term.kind == "call" and term.name in ("and", "or", "not"):
        for part in term.parts:
            yield from _telling(part, formulas)
    elif len(term.columns) == 1:
        yield (name := term.columns[0])
        if name in formulas:
            yield from _telling(parse(formulas.pop(name)), formulas)


def _heir(derived: DerivedColumn, roles: dict[str, Role], table: Table) -> Role:
    tree, role = parse(derived.formula), roles[derived.name]
    for name in _outside_durations(tree, table):
        if name in roles and roles[name].identifies:
            why = f"It is made from {name}, which could tell who a patient is."
            role = replace(role, objection=why, identifies=True)
    for name in tree.columns:
        if name not in roles:
            why = f"It is made from the outcome, {name}."
            return replace(role, objection=why, hindsight=why, usable=False)
        if cause := roles[name].hindsight:
            why = f"It is made from {name}, which may not be known in time. ({name}: {cause})"
            role = replace(role, objection=why, hindsight=cause)
    return role


def _outside_durations(term: Term, table: Table) -> Iterator[str]:
    """Its columns, but for two dates that give only the time between them, such as an age."""
    if term.kind == "column":
        yield term.name
    elif not (term.name in ("-", "years", "<", "<=", ">", ">=") and _are_dates(term.parts, table)):
        for part in term.parts:
            yield from _outside_durations(part, table)


def _are_dates(terms: Sequence[Term], table: Table) -> bool:
    return all(any(table.column(name).kind == "date" for name in t.columns) for t in terms)


def check_named_values(
    table: Table,
    derived: Sequence[DerivedColumn],
    patients: Ints,
    identifying: Collection[str] = (),
) -> None:
    """A misspelt category would match nobody, and a rare one be named by reports and models."""
    for each in derived:
        with blaming(each.name):
            for test, name, value in _equalities(parse(each.formula)):
                if value_key(value) in {*words.YES, *words.NO}:
                    continue
                column, is_label = (
                    table.values[name],
                    name in identifying or words.names_identifier(name),
                )
                if is_number(column) and not (is_label or words.names_nominal(name)):
                    continue
                holds = np.asarray(worked_out(test, {name: value_of(column)}).numbers == 1)
                if not holds.any():
                    held = listed(values_of(column))
                    raise WardlightError(f"No row has {name} {value!r}. It holds {held}.")
                if is_rare(holds, patients):
                    raise WardlightError(
                        f"Fewer than {FEWEST_PATIENTS} patients have {name} {value!r}. Reports and "
                        "model files hold the formula, so it must not name that value."
                    )


def _equalities(tree: Term) -> Iterator[tuple[Term, str, str]]:
    """Each test of a column against a value that the formula spells out."""
    for term in tree.walk():
        if term.kind == "call" and term.name in ("==", "!="):
            for one, other in (term.parts, term.parts[::-1]):
                if one.kind == "column" and other.kind in ("number", "text"):
                    yield replace(term, name="=="), one.name, other.name
