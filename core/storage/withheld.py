"""Choices that quote an identifier or a rare category, which a stored file must not name.

The file has a stand-in, and the number of a row that holds the value. That says nothing without
the data, and beside the same data it gives the value back.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.analysis.choices import Choices
from wardlight.core.analysis.setup import LaterRole
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import CohortChoices, find_column
from wardlight.core.intake.outcome import comparison_in
from wardlight.core.intake.rare import RARE
from wardlight.core.intake.values import (
    COMPARISONS,
    as_in_column,
    equals_any,
    is_date,
    is_number,
    value_key,
)
from wardlight.core.phrases import spelled

Role = Literal["cohort", "asked_before", "external", "triage"]
# Given a file, a column and a value: what stands for the value, or None to drop its choice.
Quote = Callable[[Role, str, str], str | None]
LATER_ROLES: tuple[LaterRole, ...] = ("external", "triage")


def withholding(analysis: Analysis) -> tuple[Choices, dict[str, int | None]]:
    """The choices with stand-ins, and each one's row."""
    rows: dict[str, int | None] = {}

    def stand_in(role: Role, column: str, value: str) -> str:
        if not value or (role == "cohort" and not _is_private(analysis, column, value)):
            return value
        values = _values(analysis, role, column)
        if role not in LATER_ROLES and comparison_in(values, value):
            return value  # a limit such as ">0", which no row holds
        try:
            holders = np.flatnonzero(equals_any(values, [as_in_column(values, value)]))
        except WardlightError:  # a date that cannot be read
            holders = np.empty(0, int)
        name = f"(withheld {len(rows) + 1})"
        rows[name] = int(holders[0]) if len(holders) else None
        return name

    cohort = _requoted_cohort(analysis.choices.cohort, stand_in)
    return replace(_requoted_rest(analysis.choices, stand_in), cohort=cohort), rows


def restoring(
    analysis: Analysis, rows: Mapping[str, int | None], has_own_cohort: bool
) -> tuple[Analysis, list[str]]:
    """With values from its files in place of stand-ins, and the columns of any that are lost."""
    lost = []

    def value_of(role: Role, column: str, value: str) -> str | None:
        if value not in rows:
            return value
        values, row = _values(analysis, role, column), rows[value]
        if row is not None and 0 <= row < len(values) and (has_own_cohort or role in LATER_ROLES):
            found = values.iloc[row]
            return f"{found:%Y-%m-%d}" if is_date(values) else spelled(found)
        if role != "asked_before":  # which is asked again if that outcome returns
            lost.append(column)
        return None

    # A later file is read as its cohort was, so the cohort's choices come back first.
    analysis = analysis.with_(cohort=_requoted_cohort(analysis.choices.cohort, value_of))
    restored = replace(analysis, choices=_requoted_rest(analysis.choices, value_of))
    return restored, list(dict.fromkeys(lost))


def _requoted_cohort(cohort: CohortChoices, quote: Quote, role: Role = "cohort") -> CohortChoices:
    events = [quote(role, cohort.outcome, event) for event in cohort.events]
    if role == "asked_before" and None in events:
        events = []  # some of its values would be another event, with no note to say so
    filters = []
    for rule in cohort.filters:
        is_bound = rule.operator in COMPARISONS
        value = rule.value if is_bound else quote(role, rule.column, rule.value)
        if value is not None:
            filters.append(replace(rule, value=value))

    def each(values: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(filter(None, (quote(role, cohort.outcome, value) for value in values)))

    return replace(
        cohort,
        events=tuple(filter(None, events)),
        filters=tuple(filters),
        levels=each(cohort.levels),
        urgent=each(cohort.urgent),
        merged=tuple(map(each, cohort.merged)),
    )


def _requoted_rest(choices: Choices, quote: Quote) -> Choices:
    asked = {
        outcome: _requoted_cohort(cohort, quote, "asked_before")
        for outcome, cohort in choices.asked_before.items()
    }
    later: dict[str, Any] = {}
    for role in LATER_ROLES:
        own = getattr(choices, role)
        recoded = {
            column: {key: new for old, new in pairs.items() if (key := quote(role, column, old))}
            for column, pairs in own.fixes.recoded.items()
        }
        later[role] = own.fixed(recoded=recoded)
    return replace(choices, asked_before=asked, **later)


def _is_private(analysis: Analysis, column: str, value: str) -> bool:
    if analysis.problem:
        return True  # with no cohort, nothing says which columns identify a patient
    cohort, name = analysis.cohort, find_column(analysis.table, column)
    if any((rule.column, rule.value) == (name, value) for rule in cohort.private_filters):
        return True
    if name == cohort.choices.outcome and (groups := cohort.coding.values):
        is_named = value_key(value) in map(value_key, sum(groups, ()))
        return not (is_named or is_number(cohort.table.values[name]))
    named = cohort.coding.events
    is_event = name == cohort.choices.outcome and value in analysis.choices.cohort.events
    return is_event and RARE in named and value_key(value) not in map(value_key, named)


def _values(analysis: Analysis, role: Role, column: str) -> pd.Series:
    """Empty if the file, or its column, is not there."""
    try:
        if role in ("cohort", "asked_before"):
            return analysis.table.values[find_column(analysis.table, column)]
        if later := analysis.later(role):
            table = later.patients().get().table
            # A word in a column of numbered codes has no value, only its cell.
            values = table.values[column].astype(object)
            return values.map(spelled).where(values.notna(), table.cells[column])
    except (WardlightError, KeyError):
        pass
    return pd.Series(dtype=float)
