"""Which columns are predictors, and why the others are set aside."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from wardlight.core.arrays import Floats, Ints
from wardlight.core.dataset import Outcome
from wardlight.core.intake import words
from wardlight.core.intake.choices import CohortChoices
from wardlight.core.intake.features import as_numbers, whole_numbers
from wardlight.core.intake.follow_up_times import restating
from wardlight.core.intake.implied import implying_columns
from wardlight.core.intake.strength import Strength, strengths
from wardlight.core.intake.table import Column, Layout, Table
from wardlight.core.work import checkpoint

NEAR_EMPTY = 0.1
_OLDEST = 125
BY_CHOICE = "You left it out."
_STAND_INS = ("X", "...1", "_c0")  # what R and Spark call a first column with no name


@dataclass(frozen=True)
class Role:
    """What a column other than the outcome is, before the user's own choices."""

    objection: str = ""  # why it is set aside unless put back
    usable: bool = True  # whether it can be put back
    identifies: bool = False  # its values could tell who a patient is
    strength: Strength | None = None
    hindsight: str = ""  # why it may not be known in time, which a column made from it inherits


def assign_roles(
    table: Table,
    columns: dict[str, pd.Series],
    outcome: Outcome,
    y: Floats,
    patients: Ints,
    choices: CohortChoices,
) -> dict[str, Role]:
    """Judge each column on the rows that the models will see."""
    roles, rated = {}, {}
    for column, series in zip(table.columns, columns.values(), strict=True):
        checkpoint()
        # A number at which follow-up begins, such as an age, is known by then.
        is_start = column.name in outcome.columns[1:-1] and column.kind == "number"
        if column.name in outcome.columns[1:] and not (is_start and series.max() < _OLDEST):
            roles[column.name] = Role("It gives the follow-up.", False, column.kind == "date")
        elif column.name != choices.outcome:
            role = roles[column.name] = _role_by_content(column, series, choices, table.layout)
            if role.usable and not role.identifies:
                rated[column.name] = series
    implying = dict(implying_columns(rated, y, patients, outcome))
    if outcome.horizon:
        implying.update(restating(rated, columns, outcome.horizon.columns))
    strength_of = strengths(rated, y, outcome)
    for column in (column for column in table.columns if column.name in roles):
        name, role, strength = column.name, roles[column.name], strength_of.get(column.name)
        hindsight = (
            _hindsight(name, "name")
            or (strength and _leak(strength, outcome))
            or implying.get(name)
            or _hindsight(column.label, "label")
        )
        roles[name] = Role(
            role.objection or hindsight, role.usable, role.identifies, strength, hindsight
        )
    return roles


def set_aside(roles: dict[str, Role], choices: CohortChoices) -> dict[str, str]:
    """The reason for each column that is no predictor, once the user has had their say."""
    wanted, unwanted = {*choices.include, *choices.only}, set(choices.exclude)
    reasons = {}
    for name, role in roles.items():
        if name in wanted and name not in unwanted and role.usable:
            continue
        if role.objection or name in unwanted or choices.only:
            reasons[name] = role.objection or BY_CHOICE
    return reasons


def with_predictors(
    choices: CohortChoices, roles: dict[str, Role], wanted: Collection[str]
) -> CohortChoices:
    """The choices under which just the wanted columns are predictors.

    An earlier tick or untick is kept even where it changes nothing, as it may for another event.
    """
    wanted, ticked = set(wanted), {*choices.include, *choices.only}
    confirmed = choices.confirmed and wanted.isdisjoint(set_aside(roles, choices))
    unticked = {*choices.exclude, *ticked, *(n for n, role in roles.items() if not role.objection)}
    exclude = tuple(
        n for n in dict.fromkeys((*roles, *choices.exclude)) if n in unticked and n not in wanted
    )
    kept, left_out = set(choices.include), set(choices.exclude)
    choices = replace(choices, include=(), exclude=(), only=(), confirmed=confirmed)
    if 0 < len(wanted) < len(exclude):
        named = tuple(name for name in exclude if name in left_out)
        return replace(choices, only=tuple(n for n in roles if n in wanted), exclude=named)
    include = (n for n, role in roles.items() if n in wanted and (role.objection or n in kept))
    return replace(choices, include=tuple(include), exclude=exclude)


def strongest_first(roles: dict[str, Role]) -> list[str]:
    """The columns that can be predictors. Leaks are strong, so they come up for review first."""
    value = {name: role.strength.value if role.strength else -1 for name, role in roles.items()}
    return sorted((name for name in roles if roles[name].usable), key=lambda name: -value[name])


def _role_by_content(
    column: Column, values: pd.Series, choices: CohortChoices, layout: Layout
) -> Role:
    name = column.name
    if name == choices.patient:
        return Role("It identifies the patient.", identifies=True)
    numbers = as_numbers(values)
    present = numbers[~np.isnan(numbers)]
    if not len(present):
        return Role("It is empty.", usable=False)
    personal = column.kind in ("text", "date")
    if name in (choices.time, choices.clock):
        return Role("It says when each row was taken.", identifies=personal)
    if name in choices.row_columns and column.kind != "date":
        return Role("It says which stay each row belongs to.", identifies=True)
    low, high = present.min(), present.max()
    if column.kind == "date" or (column.kind == "number" and high > 3000 and words.names_day(name)):
        return Role("It holds dates, which will not recur in new patients.", identifies=True)
    if any(map(words.names_identifier, column.titles)) and (high - low > 1 or personal):
        # A site's identifier is shared by many patients, and may be used to compare sites.
        shared = len(pd.unique(present[:5000])) <= min(30, len(present) / 10)
        return Role("Its name marks it as an identifier, not a finding.", identifies=not shared)
    if column.kind == "number" and _is_serial(column, present, low, high, layout):
        return Role("It numbers the rows or patients, so it is no finding.", identifies=True)
    if column.kind != "number":
        distinct = high + 1
        if distinct == len(present) > 5:
            return Role("Every row has its own value, as with an identifier.", identifies=True)
        if column.kind == "text" or distinct > max(20, len(present) / 2):
            return Role("It is free text.", identifies=True)
    if len(present) < NEAR_EMPTY * len(numbers):
        return Role(f"It is nearly empty: {len(present):,} of {len(numbers):,} have a value.")
    if low == high:
        blanks = " wherever it is filled in" if len(present) < len(numbers) else ""
        return Role(f"It has the same value{blanks or ' on every row'}.")
    return Role()


def _is_serial(column: Column, present: Floats, low: float, high: float, layout: Layout) -> bool:
    """A row counter, shuffled or sampled from a larger file, or a long record number."""
    count = len(present)
    if count < 5 or high - low < 0.3 * count or whole_numbers(present) is None:
        return False
    steps = np.diff(present)
    # A short run that starts above 1 could be ages.
    like_counter = low in (0, 1) or high > 120
    if like_counter and (np.abs(steps) == 1).mean() >= 0.9:
        return True
    distinct = len(pd.unique(present))
    unnamed = column.name in (f"Column {column.place + 1}", *_STAND_INS)
    if unnamed and layout.header_row and distinct >= 0.9 * count:
        return True
    if distinct < count:
        return False
    # So many measurements in so narrow a range would all but surely hold a tie.
    ties_expected = count * (count - 1) / (2 * (high - low + 1))
    if column.place == 0 and like_counter and ties_expected > 10:
        return True
    if count >= 10 and like_counter and high - low < 1.25 * count:
        return True
    same_width = low >= 1e5 and len(f"{low:.0f}") == len(f"{high:.0f}")
    return count >= 30 and bool((steps > 0).all() or (same_width and (present % 10).any()))


def _hindsight(text: str, what: str) -> str:
    found = text and words.hindsight_in(text)
    return f"Its {what} (“{found}”) suggests that it is known only after triage." if found else ""


def _leak(strength: Strength, outcome: Outcome) -> str:
    if not strength.leaks:
        return ""
    subject = "Whether it is filled in" if strength.by_blanks else "It alone"
    return (
        f"{subject} predicts the outcome almost perfectly "
        f"({outcome.type.association_name} {strength.value:.3f}), "
        "so it was probably recorded with or after the outcome."
    )
