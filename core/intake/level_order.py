"""The order of an outcome's values. They may propose one, and only the user settles it."""

import re
from collections.abc import Sequence
from typing import Any

from wardlight.core.arrays import Bools
from wardlight.core.errors import Spelling, WardlightError
from wardlight.core.intake.censored import censored_in
from wardlight.core.intake.choices import ChoiceNeededError, CohortChoices
from wardlight.core.intake.levels import MOST_LEVELS, Groups, as_written, group_levels, known_values
from wardlight.core.intake.outcome import EventNeededError
from wardlight.core.intake.table import Answer, Column, Table
from wardlight.core.intake.values import number_in, value_key, values_of
from wardlight.core.phrases import listed, quoted

_NUMERALS = ("0", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
_DEGREES = (
    *("none", "normal", "asymptomatic", "minimal", "low", "minor", "mild", "medium"),
    *("intermediate", "moderate", "high", "major", "severe", "very high", "very severe"),
    "critical",
)


class OrderNeededError(EventNeededError):
    """Some of the outcome's values have no place among its levels."""

    def __init__(self, question: str) -> None:
        WardlightError.__init__(self, question, "levels", {"level": None})

    def worded(self, spell: Spelling) -> str:
        return f"{self.message} Give each level with {spell({'level': None})}, mildest first."


def usual_order(values: Sequence[str], aliases: Sequence[tuple[str, str]] = ()) -> list[str] | None:
    """By their numbers, codes, Roman numerals or words of degree, if any puts them all in order."""
    codes = {value_key(label): number_in(code) for code, label in aliases}
    for place in (number_in, codes.get, _number_within, _numeral_within, _degree):
        places = {place(value_key(value)): value for value in values}
        if None not in places and len(places) == len(values):
            return [places[key] for key in sorted(places, key=lambda key: key or 0)]
    return None


def ordered_levels(table: Table, kept: Bools, choices: CohortChoices) -> Groups:
    """The values of each level, mildest first. Every value that is known must have a place."""
    name = choices.outcome
    values, present = table.values[name], known_values(table, kept, name)
    if choices.events:
        raise WardlightError("Ordered levels have no event. Choose one or the other.")
    if limits := censored_in(table, name):
        raise WardlightError(f"{name} holds {quoted(limits[0].text)}, which is no one level.")
    if len(present) > MOST_LEVELS and not choices.merged:
        raise WardlightError(
            f"{name} has {len(present):,} different values, and there can be {MOST_LEVELS} levels."
        )
    if not choices.levels:
        raise _order_question(table.column(name), present)
    order = [as_written(values, level) for level in choices.levels]
    if twice := [value for value in order if order.count(value) > 1]:
        raise WardlightError(f"{quoted(twice[0])} is named twice among the levels of {name}.")
    if left := [value for value in present if value not in order]:
        raise OrderNeededError(
            f"{name} also holds {listed(left, 12)}. Every value needs a place in the order, unless "
            "a filter leaves it out."
        )
    # A filter may have left a level out.
    held = values_of(values[kept])
    order = [value for value in order if value in held]
    groups = group_levels(values, order, choices.merged)
    if list(sum(groups, ())) != order:
        raise WardlightError(f"Only neighbouring levels of {name} can be merged.")
    return groups


def _order_question(column: Column, present: list[str]) -> WardlightError:
    name = column.name
    if (order := usual_order(present, column.aliases)) is None:
        return OrderNeededError(f"{name} holds {listed(present, 12)}. What is their order?")
    answers: tuple[Answer[dict[str, Any]], ...] = tuple(
        Answer(f"{quoted(way[-1])} as the worst", {"level": way}, {"levels": tuple(way)})
        for way in (order, order[::-1])
    )
    return ChoiceNeededError(
        f"{name} runs {', '.join(order)}. Which end is worst?", "levels", answers
    )


def _number_within(key: str) -> float | None:
    numbers = re.findall(r"\d+(?:\.\d+)?", key)
    return float(numbers[0]) if numbers else None


def _numeral_within(key: str) -> float | None:
    return next((_NUMERALS.index(w) for w in re.findall(r"\w+", key) if w in _NUMERALS), None)


def _degree(key: str) -> float | None:
    return _DEGREES.index(key) if key in _DEGREES else None
