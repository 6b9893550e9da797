"""What is predicted: which values are the event, or whether the outcome is continuous."""

import re
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Outcome, OutcomeKind, outcome_type
from wardlight.core.discreet import Discreet
from wardlight.core.errors import Spelling, WardlightError
from wardlight.core.intake import words
from wardlight.core.intake.censored import Censored, censored_in, inside_limits
from wardlight.core.intake.choices import CohortChoices
from wardlight.core.intake.direction import check_worse, why_it_may_be_good
from wardlight.core.intake.levels import MOST_LEVELS, relabelled
from wardlight.core.intake.names import tidy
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
from wardlight.core.phrases import an, listed

# A numeric outcome with no more values than this may be codes or grades, so the user is asked.
FEW_VALUES = 10
MOST_VALUES = 100
LONGEST_LABEL = 120
_OPPOSITES = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}
_COMPARISON = re.compile(r"\s*(<=|>=|<|>)\s*(.+)")


class EventNeededError(WardlightError):
    """Nothing in the file says which values of the outcome are the event."""

    def __init__(
        self, question: str, could_be_continuous: bool, could_be_levels: bool = False
    ) -> None:
        super().__init__(question, "event", {"event": None})
        self.could_be_continuous = could_be_continuous
        self.could_be_levels = could_be_levels

    def worded(self, spell: Spelling) -> str:
        ways = spell({"event": None})
        if self.could_be_continuous:
            ways += f", or use {spell({'continuous': True})} if it is continuous"
        levels = (
            f" If they are levels in order, give each with {spell({'level': None})}, mildest first."
            f" If they have no order, use {spell({'classes': True})}."
        )
        return f"{self.message} Name it with {ways}.{levels * self.could_be_levels}"


@dataclass(frozen=True)
class OutcomeCoding(Discreet):
    """Turns an outcome column into numbers, in the cohort and in any later file."""

    outcome: Outcome
    events: tuple[str, ...] = ()
    others: tuple[str, ...] = ()  # empty where a comparison decides
    unknown: tuple[str, ...] = ()  # codes such as 99, which a comparison must pass over
    values: tuple[tuple[str, ...], ...] = ()  # those of each of the outcome's levels
    competing: tuple[str, ...] = ()  # those of `others` that are no censoring
    censored: tuple[str, ...] = ()  # and those that the user said are

    def of_rows(self, table: Table) -> Floats:
        return self.outcome.type.code(self, table)


def code_events(coding: OutcomeCoding, table: Table) -> Floats:
    """As `code_values`, and NaN too where a limit leaves open whether the row has the event."""
    name = coding.outcome.column
    if coding.others:
        return code_values(coding, table.values[name])
    values = inside_limits(table, name)
    undecided = [each.inside for each in undecided_events(table, name, coding.events)]
    return code_values(coding, values.mask(values.isin(undecided)) if undecided else values)


def code_values(coding: OutcomeCoding, values: pd.Series) -> Floats:
    """1 for the event, 0 for another value that the cohort had, and NaN otherwise."""
    other = equals_any(values, coding.others) if coding.others else values.notna().to_numpy()
    y = np.where(_is_event(values, coding.events), 1.0, np.where(other, 0.0, np.nan))
    return np.where(equals_any(values, coding.unknown), np.nan, y) if coding.unknown else y


def undecided_events(table: Table, name: str, events: tuple[str, ...]) -> list[Censored]:
    """The results beyond a limit that may or may not be the event."""
    is_event = partial(_is_event, events=events)
    return [each for each in censored_in(table, name) if each.leaves_open(is_event, events)]


def code_outcome(table: Table, kept: Bools, choices: CohortChoices) -> OutcomeCoding:
    """Settle the outcome's kind and its coding, or ask."""
    name = choices.outcome
    values = inside_limits(table, name)[kept]
    distinct = values.nunique()
    if is_date(values):
        raise WardlightError(f"{name} holds dates. An outcome is an event or a number.")
    if distinct < 2:
        held = f"only one value, {listed(values_of(values))}" if distinct else "no values"
        raise WardlightError(f"The outcome {name} has {held}, so there is nothing to predict.")
    kind = choices.kind or _proposed_kind(values, distinct, choices)
    coding = outcome_type(kind).learn_coding(table, kept, choices)
    if choices.is_timed and not coding.outcome.horizon:
        raise WardlightError(
            f"{an(kind).capitalize()} outcome has no follow-up, horizon or competing event."
        )
    if choices.merged and not coding.values:
        raise WardlightError("Only ordered levels and several classes can be merged.")
    if choices.urgent and not coding.outcome.urgent:
        raise WardlightError(f"No patient is left in an urgent class of {name}.")
    outcome = _called(coding.outcome, _name_for(coding, table, choices))
    if outcome.type.scale.is_reversible:
        outcome = replace(outcome, worse=choices.worse)
    elif choices.worse:
        y = coding.of_rows(table)[kept]
        check_worse(outcome, values[~np.isnan(y)], y[~np.isnan(y)], choices.worse)
    return replace(coding, outcome=outcome)


def _name_for(coding: OutcomeCoding, table: Table, choices: CohortChoices) -> str:
    """The user's, or else the file's label if that is true of the event."""
    label = tidy(choices.label)
    if len(label) > LONGEST_LABEL or not label.isprintable():
        raise WardlightError(
            f"The outcome's name is plain text of at most {LONGEST_LABEL} letters."
        )
    is_yes = all(value_key(event) in words.FOUND for event in coding.events)
    return label or (table.column(choices.outcome).label if is_yes else "")


def _called(outcome: Outcome, label: str) -> Outcome:
    if label and outcome.event_label:
        outcome = replace(outcome, event_label=label, other_label=f"Not {label}")
    return replace(outcome, label=label)


def _proposed_kind(values: pd.Series, distinct: int, choices: CohortChoices) -> OutcomeKind:
    if choices.is_timed:
        return "time-to-event"
    is_varied = distinct > FEW_VALUES or 2 < distinct == values.count()
    return "continuous" if is_number(values) and is_varied and not choices.events else "binary"


def learn_events(table: Table, kept: Bools, choices: CohortChoices) -> OutcomeCoding:
    """Settle which values are the event, or ask. A likely code is no sign of "no event"."""
    name = choices.outcome
    values, codes = inside_limits(table, name)[kept], table.column(name).likely_codes
    if not is_number(values) and (distinct := values.nunique()) > MOST_VALUES:
        raise WardlightError(f"{name} has {distinct:,} different texts, too many for an outcome.")
    events = tuple(as_in_column(values, event) for event in choices.events)
    unknown = words.UNKNOWN.union(code for code in codes if code != "0")
    events = events or _obvious_event(table, kept, values, unknown, choices)
    undecided = undecided_events(table, name, events)
    ask_about_limits(table, name, undecided, " or ".join(events), kept, choices)
    return _code_event(values, events, unknown, bool(censored_in(table, name)))


def without_rare_values(
    coding: OutcomeCoding, values: pd.Series, patients: Ints, kept: Bools
) -> OutcomeCoding:
    """The coding as reports and model files may hold it, where a rare value is an unknown one.

    A value that is alone on its side is the question itself, so it keeps its name.
    """
    if is_number(values) or max(map(len, (coding.events, coding.others, *coding.values))) < 2:
        return coding
    common = common_values(values[kept], patients[kept])

    def named(side: tuple[str, ...]) -> tuple[str, ...]:
        shown = tuple(value for value in side if value in common or len(side) == 1)
        return side if shown == side else (*shown, RARE)

    if coding.values:
        # A level made only of rare values keeps one name, or two levels might be called alike.
        groups = tuple(
            (group[0], RARE) if (shown := named(group)) == (RARE,) else shown
            for group in coding.values
        )
        return replace(coding, outcome=relabelled(coding.outcome, groups), values=groups)
    events, others = named(coding.events), named(coding.others)
    outcome = _called(_binary(coding.outcome.column, events, others), coding.outcome.label)
    competing, censored = (
        tuple(dict.fromkeys(each if each in others else RARE for each in side))
        for side in (coding.competing, coding.censored)
    )
    if horizon := coding.outcome.horizon:
        label = label_of(outcome.column, competing) if competing else ""
        horizon = replace(horizon, competing=label)
    outcome = replace(outcome, kind=coding.outcome.kind, horizon=horizon)
    return replace(
        coding,
        outcome=outcome,
        events=events,
        others=others,
        competing=competing,
        censored=censored,
    )


def _known_values(values: pd.Series, unknown: frozenset[str]) -> list[str]:
    return [text for text in values_of(values) if value_key(text) not in unknown]


def _obvious_event(
    table: Table, kept: Bools, values: pd.Series, unknown: frozenset[str], choices: CohortChoices
) -> tuple[str, ...]:
    name = str(values.name)
    levels = _known_values(values, unknown)
    yes = [text for text in levels if value_key(text) in words.FOUND]
    no = [text for text in levels if value_key(text) in words.NOT_FOUND]
    if len(levels) == 2 and choices.worse and is_number(values):
        return (levels[choices.worse == "high"],)
    hint = ""
    if len(levels) == 2 and yes and no:
        marked, known = equals_any(values, yes), equals_any(values, levels)
        if not (doubt := why_it_may_be_good(table, name, kept, marked, known)):
            return (yes[0],)
        hint = f" The event is the worse value, and {yes[0]} may not be: {doubt}."
    raise EventNeededError(
        f"Which value of {name} is the event to find? It holds {listed(levels, 12)}.{hint}",
        could_be_continuous=is_number(values) and len(levels) > 2,
        could_be_levels=2 < len(levels) <= MOST_LEVELS,
    )


def comparison_in(values: pd.Series, event: str) -> tuple[str, str] | None:
    match = _COMPARISON.fullmatch(event) if is_number(values) else None
    return (match[1], match[2]) if match else None


def _is_event(values: pd.Series, events: tuple[str, ...]) -> Bools:
    hit = equals_any(values, events)
    for event in events:
        if comparison := comparison_in(values, event):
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
    by_comparison = censored or any(comparison_in(values, event) for event in events)
    rest = values[~hit].drop_duplicates().head(MOST_VALUES) if by_comparison else values[~hit]
    others = _known_values(rest, unknown)
    if not others:
        raise WardlightError(f"Every value of {name} is the event, so there is nothing to predict.")
    if by_comparison:
        label = f"{name} {' or '.join(events)}"
        codes = tuple(sorted(x for x in unknown if number_in(x) is not None and x not in events))
        other = f"Not ({label})"
        if len(events) == 1 and (comparison := comparison_in(values, events[0])):
            other = f"{name} {_OPPOSITES[comparison[0]]}{comparison[1]}"
        return OutcomeCoding(Outcome(name, "binary", label, other), events, unknown=codes)
    events = tuple(values_of(values[hit]))
    return OutcomeCoding(_binary(name, events, tuple(others)), events, tuple(others))


def _binary(name: str, events: tuple[str, ...], others: tuple[str, ...]) -> Outcome:
    label = label_of(name, events)
    can_be_listed = len(others) <= 4 and RARE not in others
    return Outcome(
        name, "binary", label, label_of(name, others) if can_be_listed else f"Not {label}"
    )


def label_of(name: str, levels: tuple[str, ...]) -> str:
    """Words such as "Died" read well alone; a code or a "yes" needs its column."""
    text = " or ".join(levels)
    bare = words.FOUND | words.NOT_FOUND | {RARE}
    codes = any(len(x) < 3 or number_in(x) is not None or value_key(x) in bare for x in levels)
    return f"{name} = {text}" if codes else text
