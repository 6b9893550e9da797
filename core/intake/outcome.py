"""What is predicted: which values are the event, or whether the outcome is an amount."""

import re
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Outcome
from wardlight.core.errors import WardlightError
from wardlight.core.intake import words
from wardlight.core.intake.censored import Censored, censored_in, inside_limits
from wardlight.core.intake.choices import CohortChoices
from wardlight.core.intake.questions import ask_about_limits
from wardlight.core.intake.rare import RARE, common_values
from wardlight.core.intake.table import Table
from wardlight.core.intake.values import (
    as_in_column,
    compares,
    equals_any,
    is_date,
    is_number,
    number_in,
    value_key,
    values_of,
)
from wardlight.core.phrases import listed

# A numeric outcome with no more values than this may be codes or grades, so the user is asked.
FEW_VALUES = 10
MOST_VALUES = 100
_COMPARISON = re.compile(r"\s*(<=|>=|<|>)\s*(.+)")


class EventNeededError(WardlightError):
    """Nothing in the file says which values of the outcome are the event."""

    def __init__(self, question: str, could_be_amount: bool) -> None:
        amount = ", or use --continuous if it is an amount" if could_be_amount else ""
        super().__init__(f"{question} Name it with --event{amount}.")
        self.question = question


@dataclass(frozen=True)
class OutcomeCoding:
    """Turns an outcome column into numbers, in the cohort and in any later file."""

    outcome: Outcome
    events: tuple[str, ...] = ()
    others: tuple[str, ...] = ()  # empty where a comparison decides
    unknown: tuple[str, ...] = ()  # codes such as 99, which a comparison must pass over

    def apply(self, values: pd.Series) -> Floats:
        """NaN where the outcome is blank, or is a value that the cohort did not have."""
        if not self.outcome.is_binary:
            numbers = values.to_numpy(float) if is_number(values) else np.full(len(values), np.nan)
            return np.where(np.isfinite(numbers), numbers, np.nan)
        other = equals_any(values, self.others) if self.others else values.notna().to_numpy()
        y = np.where(_is_event(values, self.events), 1.0, np.where(other, 0.0, np.nan))
        return np.where(equals_any(values, self.unknown), np.nan, y) if self.unknown else y

    def of_rows(self, table: Table) -> Floats:
        """As `apply`, and NaN too where a limit leaves open whether the row has the event."""
        name = self.outcome.column
        if not self.outcome.is_binary or self.others:
            return self.apply(table.values[name])
        values = inside_limits(table, name)
        undecided = [each.inside for each in undecided_events(table, name, self.events)]
        return self.apply(values.mask(values.isin(undecided)) if undecided else values)


def undecided_events(table: Table, name: str, events: tuple[str, ...]) -> list[Censored]:
    """The results beyond a limit that may or may not be the event."""
    is_event = partial(_is_event, events=events)
    return [each for each in censored_in(table, name) if each.leaves_open(is_event, events)]


def code_outcome(table: Table, kept: Bools, choices: CohortChoices) -> OutcomeCoding:
    """Settle the outcome's kind and event, or ask. A likely code is no sign of "no event"."""
    name = choices.outcome
    values, codes = inside_limits(table, name)[kept], table.column(name).likely_codes
    distinct = values.nunique()
    if is_date(values):
        raise WardlightError(f"{name} holds dates. An outcome is an event or an amount.")
    if distinct < 2:
        held = f"only one value, {listed(values_of(values))}" if distinct else "no values"
        raise WardlightError(f"The outcome {name} has {held}, so there is nothing to predict.")
    if choices.kind == "continuous" and choices.events:
        raise WardlightError("A continuous outcome has no event. Choose one or the other.")
    if choices.kind == "continuous" and not is_number(values):
        raise WardlightError(f"{name} does not hold numbers, so it cannot be an amount.")
    if not choices.events and (choices.kind == "continuous" or _is_amount(values, choices)):
        return OutcomeCoding(Outcome(name, "continuous"))
    if distinct > MOST_VALUES and not is_number(values):
        raise WardlightError(f"{name} has {distinct:,} different texts, too many for an outcome.")
    events = tuple(as_in_column(values, event) for event in choices.events)
    unknown = words.UNKNOWN.union(code for code in codes if code != "0")
    events = events or _obvious_event(values, unknown)
    undecided = undecided_events(table, name, events)
    ask_about_limits(table, name, undecided, " or ".join(events), kept, choices)
    return _code_event(values, events, unknown, bool(censored_in(table, name)))


def without_rare_values(
    coding: OutcomeCoding, values: pd.Series, patients: Ints, kept: Bools
) -> OutcomeCoding:
    """The coding as reports and model files may hold it, where a rare value is an unknown one.

    A value that is alone on its side is the question itself, so it keeps its name.
    """
    if is_number(values) or max(len(coding.events), len(coding.others)) < 2:
        return coding
    common = common_values(values[kept], patients[kept])

    def named(side: tuple[str, ...]) -> tuple[str, ...]:
        shown = tuple(value for value in side if value in common or len(side) == 1)
        return side if shown == side else (*shown, RARE)

    events, others = named(coding.events), named(coding.others)
    outcome = _binary(coding.outcome.column, events, others)
    return replace(coding, outcome=outcome, events=events, others=others)


def _is_amount(values: pd.Series, choices: CohortChoices) -> bool:
    if choices.kind is not None or not is_number(values):
        return False
    distinct = values.nunique()
    return distinct > FEW_VALUES or 2 < distinct == values.count()


def _known_values(values: pd.Series, unknown: frozenset[str]) -> list[str]:
    return [text for text in values_of(values) if value_key(text) not in unknown]


def _obvious_event(values: pd.Series, unknown: frozenset[str]) -> tuple[str, ...]:
    name = str(values.name)
    levels = _known_values(values, unknown)
    yes = [text for text in levels if value_key(text) in words.FOUND]
    no = [text for text in levels if value_key(text) in words.NOT_FOUND]
    # Where 1 means "survived", taking it as the event would turn the triage list upside down.
    if len(levels) == 2 and yes and no and not words.names_good_outcome(name):
        return (yes[0],)
    raise EventNeededError(
        f"Which value of {name} is the event to find? It holds {listed(levels, 12)}.",
        could_be_amount=is_number(values) and len(levels) > 2,
    )


def _comparison(values: pd.Series, event: str) -> tuple[str, str] | None:
    match = _COMPARISON.fullmatch(event) if is_number(values) else None
    return (match[1], match[2]) if match else None


def _is_event(values: pd.Series, events: tuple[str, ...]) -> Bools:
    hit = equals_any(values, events)
    for event in events:
        if comparison := _comparison(values, event):
            hit = hit | compares(values, *comparison)
    return hit


def _code_event(
    values: pd.Series, events: tuple[str, ...], unknown: frozenset[str], censored: bool
) -> OutcomeCoding:
    name = str(values.name)
    for event in events:
        if not _is_event(values, (event,)).any():
            held = listed(values_of(values), 12)
            raise WardlightError(f"No row has {name} {event!r}. It holds {held}.")
    hit = _is_event(values, events)
    # A result beyond a limit has no number under which it could be listed.
    by_comparison = censored or any(_comparison(values, event) for event in events)
    rest = values[~hit].drop_duplicates().head(MOST_VALUES) if by_comparison else values[~hit]
    others = _known_values(rest, unknown)
    if not others:
        raise WardlightError(f"Every value of {name} is the event, so there is nothing to predict.")
    if by_comparison:
        label = f"{name} {' or '.join(events)}"
        codes = tuple(sorted(x for x in unknown if number_in(x) is not None and x not in events))
        return OutcomeCoding(Outcome(name, "binary", label, f"Not {label}"), events, unknown=codes)
    events = tuple(values_of(values[hit]))
    return OutcomeCoding(_binary(name, events, tuple(others)), events, tuple(others))


def _binary(name: str, events: tuple[str, ...], others: tuple[str, ...]) -> Outcome:
    label = _label(name, events)
    can_be_listed = len(others) <= 4 and RARE not in others
    return Outcome(name, "binary", label, _label(name, others) if can_be_listed else f"Not {label}")


def _label(name: str, levels: tuple[str, ...]) -> str:
    """Words such as "Died" read well alone; a code or a "yes" needs its column."""
    text = " or ".join(levels)
    bare = words.FOUND | words.NOT_FOUND | {RARE}
    codes = any(len(x) < 3 or number_in(x) is not None or value_key(x) in bare for x in levels)
    return f"{name} = {text}" if codes else text
