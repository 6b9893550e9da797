"""A time-to-event outcome as a file writes it: how long follow-up was, and how it ended."""

import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Dataset
from wardlight.core.errors import WardlightError
from wardlight.core.follow_up import CENSORED, COMPETING, EVENT, FollowUp, Horizon
from wardlight.core.intake import words
from wardlight.core.intake.choices import ChoiceNeededError, CohortChoices
from wardlight.core.intake.follow_up_times import times_between, unit_of
from wardlight.core.intake.horizons import horizon_needed
from wardlight.core.intake.outcome import OutcomeCoding, code_events, label_of, learn_events
from wardlight.core.intake.patients import varies_within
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
from wardlight.core.phrases import counted, listed

# Past this share of either outcome, leaving out those with no follow-up would bend the risk.
MOST_UNTIMED = 0.2
# So would a smaller share that falls on one outcome more than the other, by this and beyond chance.
MOST_UNEVEN = 0.02
# And past this share of a later file, so would leaving out those whose ending is new.
MOST_UNNAMED = 0.05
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
    """Not "died after transfer", which says how it ended."""
    text = " ".join(words.words_in(value))
    return bool(_CENSORED.search(text)) and not _ENDED.search(text)


def endings(coding: OutcomeCoding, table: Table) -> Floats:
    """For each row CENSORED, EVENT or COMPETING, or NaN where the outcome is unknown."""
    coded, values = code_events(coding, table), table.values[coding.outcome.column]
    # A later file may have its own words for being lost.
    lost = equals_any(values, list(filter(reads_as_censored, values_of(values[np.isnan(coded)]))))
    competes = (coded == 0) & equals_any(values, coding.competing)
    return np.where(competes, COMPETING, np.where(lost, CENSORED, coded))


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
    ended = known & (ending != CENSORED)
    changed = np.zeros_like(ended)
    if entries.reduction != "rows":
        _refuse_intervals(table.values[list(horizon.columns)].take(places), entry_of_row)
        kinds = pd.Series(np.where(known, ending, np.nan)).groupby(entry_of_row)
        changed = ended & (kinds.transform("nunique").to_numpy() > 1)
    order = np.lexsort((np.where(changed, time, -time), ~ended, entry_of_row))
    telling = order[np.unique(entry_of_row[order], return_index=True)[1]]
    told = np.nan_to_num(ending[telling]).astype(np.int64)
    follow_up = FollowUp(time[telling], told, horizon.time)
    y = np.where(np.isnan(follow_up.time), np.nan, follow_up.had_event)
    return replace(entries, y=y, follow_up=follow_up)


def _refuse_intervals(ends: pd.DataFrame, entry_of_row: Ints) -> None:
    """The longest of a patient's intervals is not their follow-up."""
    moves = [np.bincount(entry_of_row, varies_within(ends[name], entry_of_row)) for name in ends]
    if len(moves) == 2 and (count := int(np.all(moves, axis=0).sum())):
        raise WardlightError(
            f"{ends.columns[0]} and {ends.columns[1]} both change between the rows of "
            f"{counted(count, 'patient')}, as when each row is an interval. Give each patient one "
            "start and one end of follow-up, or name the column that tells their stays apart."
        )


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
    time, ending = times_between(table.values, horizon.columns), endings(coding, table)
    name = coding.outcome.column
    unnamed = values_of(table.values[name][np.isnan(ending) & ~np.isnan(time)])
    new = {x: count for x, count in unnamed.items() if value_key(x) not in words.UNKNOWN}
    if coding.others and sum(new.values()) > MOST_UNNAMED * len(time):
        raise WardlightError(
            f"{name} holds {listed(new)}, which the model does not know, on "
            f"{counted(sum(new.values()), 'row')}. Leaving them out would bend every risk. Write "
            f"each as one of the cohort's values: {listed((*coding.events, *coding.others), 12)}."
        )
    _refuse_gaps(time, ending, horizon.columns)


def refuse_other_unit(sample: Dataset, risks: Floats, table: Table) -> None:
    """Follow-up in a smaller unit, which nothing names, puts most events past the horizon."""
    follow_up, horizon = sample.follow_up, sample.outcome.horizon
    if not (follow_up and horizon) or (horizon.unit and unit_of(table, horizon.columns)):
        return
    early, events = follow_up.had_event.sum(), (follow_up.ending == EVENT).sum()
    observed, expected = follow_up.incidence(horizon.time), risks.mean()
    if events >= 20 and early < events / 3 and observed < expected / 3:
        raise WardlightError(
            f"This file's follow-up may be in another unit than the model's: only {early:,} of its "
            f"{events:,} events come by {horizon.span()}, a risk of {observed:.1%} where the model "
            f"expects {expected:.1%}. Convert it. If the unit is the same, censor everyone who was "
            "followed for longer at the horizon."
        )


def _refuse_gaps(time: Floats, ending: Floats, columns: tuple[str, ...]) -> None:
    untimed = np.isnan(time)
    had, had_not = ending == EVENT, np.isin(ending, (CENSORED, COMPETING))
    for rows, others, who in ((had, had_not, "with"), (had_not, had, "without")):
        if _is_biased(untimed[rows], untimed[others]):
            raise WardlightError(
                f"The follow-up, {' to '.join(columns)}, is blank or negative on "
                f"{untimed[rows].sum():,} of the {rows.sum():,} rows {who} the event, and leaving "
                "them out would bend every risk. It must run to the event, or else to when the "
                "patient was last seen. Fill it in, or leave those rows out with a filter."
            )


def _is_biased(untimed: Bools, others: Bools) -> bool:
    if not untimed.any():
        return False
    excess, pooled = untimed.mean() - others.mean() if len(others) else 0, np.r_[untimed, others]
    by_chance = 2 * pooled.std() * math.sqrt(1 / len(untimed) + 1 / max(len(others), 1))
    return bool(untimed.mean() > MOST_UNTIMED or excess > max(MOST_UNEVEN, by_chance))
