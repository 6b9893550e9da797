"""A time-to-event outcome as a file writes it: how long follow-up was, and how it ended."""

import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats
from wardlight.core.errors import WardlightError
from wardlight.core.follow_up import CENSORED, COMPETING, EVENT, FollowUp, Horizon
from wardlight.core.intake import words
from wardlight.core.intake.choices import ChoiceNeededError, CohortChoices
from wardlight.core.intake.horizons import horizon_needed
from wardlight.core.intake.outcome import OutcomeCoding, code_events, label_of, learn_events
from wardlight.core.intake.pipeline import Entries, Rows
from wardlight.core.intake.table import Answer, Table
from wardlight.core.intake.values import (
    as_in_column,
    equals_any,
    is_date,
    is_number,
    value_key,
    values_of,
)
from wardlight.core.phrases import listed

# Past this share of either outcome, leaving out those with no follow-up would bend the risk.
MOST_UNTIMED = 0.2
_UNITS = ("hours", "days", "weeks", "months", "years")
_STAY = re.compile(
    r"\b(los|stay|lengthofstay|disch\w*|(hospital|icu) days|verweildauer)\b|出院|住院"
)
_CENSORED = re.compile(r"\b(censor\w*|lost|ltfu|still|ongoing|withdr\w*|transfer\w*|moved)\b")
_ENDED = re.compile(
    r"\b(discharg\w*|home|recover\w*|cured|died|dead|death|deceased|transplant\w*)\b"
)


def names_stay(name: str) -> bool:
    """Whether it ends with the stay, and so ends at a discharge for those who live."""
    return bool(_STAY.search(" ".join(words.words_in(name))))


def reads_as_censored(value: str) -> bool:
    return bool(_CENSORED.search(" ".join(words.words_in(value))))


def times_between(values: pd.DataFrame, columns: tuple[str, ...]) -> Floats:
    """Each row's follow-up, in days if it is two dates. NaN where it is blank or below zero."""
    *start, end = (values[name] for name in columns)
    if start and is_date(end) and is_date(start[0]):
        times = ((end - start[0]) / pd.Timedelta(days=1)).to_numpy(float, na_value=np.nan)
        # A date with no clock may seem to come before an admission on that day.
        times = np.where((times > -1) & (times < 0), 0.0, times)
    elif all(map(is_number, (*start, end))):
        times = (end - start[0] if start else end).to_numpy(float)
    else:
        return np.full(len(values), np.nan)
    return np.where(np.isfinite(times) & (times >= 0), times, np.nan)


def unit_of(table: Table, columns: tuple[str, ...]) -> str:
    if is_date(table.values[columns[0]]):
        return "days"
    column = table.column(columns[-1])
    named = words.words_in(" ".join((column.key, column.unit, *column.titles)))
    return next((unit for word in named for unit in _UNITS if word in (unit, unit[:-1])), "")


def endings(coding: OutcomeCoding, table: Table) -> Floats:
    """For each row CENSORED, EVENT or COMPETING, or NaN where the outcome is unknown."""
    coded = code_events(coding, table)
    competes = equals_any(table.values[coding.outcome.column], coding.competing)
    return np.where((coded == 0) & competes, COMPETING, coded)


def with_follow_up(entries: Entries, rows: Rows, coding: OutcomeCoding) -> Entries:
    """With each entry's follow-up, where there is any. Its time is NaN if no row tells it.

    Follow-up ends at the first event of any kind. An outcome that is repeated on all of a
    patient's rows does not say when, so there the longest time stands.
    """
    horizon, table = coding.outcome.horizon, rows.screened
    if horizon is None or entries.y is None:
        return entries
    places, entry_of_row = rows.places, entries.entry_of_row
    time, ending = times_between(table.values, horizon.columns), endings(coding, table)
    time, ending = np.where(np.isnan(ending), np.nan, time)[places], ending[places]
    known = ~np.isnan(time)
    ended, censored = known & (ending != CENSORED), known & (ending == CENSORED)
    changed = ended & (np.bincount(entry_of_row, censored) > 0)[entry_of_row]
    order = np.lexsort((np.where(changed, time, -time), ~ended, entry_of_row))
    telling = order[np.unique(entry_of_row[order], return_index=True)[1]]
    ending = np.nan_to_num(ending[telling]).astype(np.int64)
    follow_up = FollowUp(time[telling], ending, horizon.time)
    y = np.where(np.isnan(follow_up.time), np.nan, follow_up.had_event)
    return replace(entries, y=y, follow_up=follow_up)


def learn_follow_up(table: Table, kept: Bools, choices: CohortChoices) -> OutcomeCoding:
    """Settle the event, what else ends follow-up, its length and the horizon; or ask."""
    name, values = choices.outcome, table.values[choices.outcome][kept]
    coding, columns = learn_events(table, kept, choices), _checked_columns(table, choices)
    held = list(values_of(values))
    if coding.others:
        # In a binary outcome these are unknown. Here they are known, up to a time.
        lost = [each for each in held if reads_as_censored(each) and each not in coding.events]
        coding = replace(coding, others=tuple(dict.fromkeys((*coding.others, *lost))))
    others = list(values_of(values[(code_events(coding, table)[kept] == 0)]))
    competing, censored = (_among(values, others, x) for x in (choices.competing, choices.censored))
    if both := set(competing) & set(censored):
        raise WardlightError(f"{listed(sorted(both))} cannot be both competing and censored.")
    _ask_about_endings(choices, columns, others, competing, censored)
    coding = replace(coding, competing=competing, censored=censored)

    time, ending = times_between(table.values, columns)[kept], endings(coding, table)[kept]
    _refuse_gaps(time, ending, columns)
    label = label_of(name, competing) if competing else ""
    horizon = Horizon(choices.horizon or 0.0, columns, unit_of(table, columns), label)
    if choices.horizon is None:
        known = ~np.isnan(time + ending)
        raise horizon_needed(FollowUp(time[known], ending[known].astype(np.int64), 0.0), horizon)
    if not 0 < choices.horizon < math.inf:
        raise WardlightError(
            "The horizon is a length of follow-up, above 0.", "", {"horizon": None}
        )
    return replace(coding, outcome=replace(coding.outcome, kind="time-to-event", horizon=horizon))


def _checked_columns(table: Table, choices: CohortChoices) -> tuple[str, ...]:
    """With two, the earlier first."""
    columns, remedy = choices.follow_up, {"follow_up": None}
    if not 1 <= len(columns) <= 2:
        raise WardlightError(
            "Say how long each patient was followed: one column of numbers, or the two dates on "
            "which follow-up began and ended.",
            "follow_up",
            remedy,
        )
    if choices.outcome in columns:
        raise WardlightError(
            f"{choices.outcome} cannot be both the outcome and the follow-up. The outcome is the "
            "column that says how follow-up ended."
        )
    if used := set(columns[-1:]) & {*choices.include, *choices.only}:
        raise WardlightError(f"{listed(used)} is the follow-up, so it cannot be a predictor.")
    series = [table.values[name] for name in columns]
    if not (all(map(is_number, series)) or (len(series) == 2 and all(map(is_date, series)))):
        raise WardlightError(
            f"{listed(columns)} cannot be the follow-up, which is one column of numbers or two of "
            "dates. Name the date on which it began and the date on which it ended.",
            "follow_up",
            remedy,
        )
    ways = (columns, columns[::-1])
    return min(ways, key=lambda way: int(np.isnan(times_between(table.values, way)).sum()))


def _among(values: pd.Series, others: list[str], given: tuple[str, ...]) -> tuple[str, ...]:
    """The column's own spellings of the values that were named."""
    named: list[str] = []
    for text in given:
        found = values_of(values[equals_any(values, [as_in_column(values, text)])])
        if not found or not found.keys() <= set(others):
            raise WardlightError(
                f"{text!r} is not among the values of {values.name} other than the event: "
                f"{listed(others, 12)}."
            )
        named += found
    return tuple(dict.fromkeys(named))


def _ask_about_endings(
    choices: CohortChoices,
    columns: tuple[str, ...],
    others: list[str],
    competing: tuple[str, ...],
    censored: tuple[str, ...],
) -> None:
    """Censoring supposes that the event may yet come, so it must not be assumed of a discharge."""
    left = [each for each in others if each not in (*competing, *censored)]
    plain = words.NOT_FOUND | {"alive"}

    def is_doubtful(value: str) -> bool:
        if reads_as_censored(value):
            return False
        if _ENDED.search(" ".join(words.words_in(value))):
            return True
        is_one_of_several = len(others) > 1 and value_key(value) not in plain
        return not competing and (names_stay(columns[-1]) or is_one_of_several)

    if not (doubtful := tuple(filter(is_doubtful, left))):
        return
    raise ChoiceNeededError(
        f"How did follow-up end for patients with {label_of(choices.outcome, doubtful)}? After a "
        "competing event, such as discharge alive or death from another cause, the event can no "
        "longer happen. A censored patient was only lost from view. Taking the first for the "
        "second makes every risk too high.",
        "endings",
        (
            Answer(
                "a competing event",
                {"competing": list(doubtful)},
                {"competing": (*competing, *doubtful)},
            ),
            Answer("censoring", {"censored": list(doubtful)}, {"censored": (*censored, *doubtful)}),
        ),
    )


def refuse_unlike(coding: OutcomeCoding, table: Table) -> None:
    """Refuse a later file whose follow-up cannot be read as the cohort's was."""
    if (horizon := coding.outcome.horizon) is None:
        return
    unit = unit_of(table, horizon.columns)
    if unit and horizon.unit and unit != horizon.unit:
        raise WardlightError(
            f"This file's follow-up is in {unit}, and the model's is in {horizon.unit}. Convert it."
        )
    time = times_between(table.values, horizon.columns)
    _refuse_gaps(time, endings(coding, table), horizon.columns)


def _refuse_gaps(time: Floats, ending: Floats, columns: tuple[str, ...]) -> None:
    untimed = np.isnan(time)
    for rows, who in (
        (ending == EVENT, "with"),
        (np.isin(ending, (CENSORED, COMPETING)), "without"),
    ):
        if untimed[rows].sum() > MOST_UNTIMED * rows.sum():
            raise WardlightError(
                f"The follow-up, {' to '.join(columns)}, is blank or negative on "
                f"{untimed[rows].sum():,} of the {rows.sum():,} rows {who} the event, and leaving "
                "them out would bend every risk. It must run to the event, or else to when the "
                "patient was last seen. Fill it in, or leave those rows out with a filter."
            )
