"""Noticing follow-up that nobody has declared, under which the lost would count as survivors."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats
from wardlight.core.dataset import Dataset
from wardlight.core.follow_up import FollowUp, Horizon
from wardlight.core.intake import words
from wardlight.core.intake.account import CAUTION
from wardlight.core.intake.choices import ChoiceNeededError, CohortChoices
from wardlight.core.intake.follow_up import names_stay, reads_as_censored
from wardlight.core.intake.follow_up_times import ANY_UNIT, times_between, unit_of
from wardlight.core.intake.horizons import horizon_answer, round_horizons
from wardlight.core.intake.outcome import comparison_in
from wardlight.core.intake.table import Answer, Note, Table
from wardlight.core.intake.values import (
    equals_any,
    is_date,
    is_number,
    number_in,
    value_key,
    values_of,
)
from wardlight.core.phrases import counted, spelled

# Follow-up ends early when it is under this share of the time by which nine events in ten came.
EARLY = 0.9
# It is unequal when it does so for this share of those without the event, and this many.
MANY, FEWEST = 0.1, 5
_SPAN = r"(time|hours|days?|weeks|months?|years?|duration)"
_FOLLOW_UP = re.compile(
    r"\b(follow\w*|fu|fup|futime|lenfol|surv\w*|tte|censor\w*|at risk|observed|observation"
    rf"|last (seen|contact\w*|known|alive|visit)|(os|pfs|dfs|rfs|efs|dss) ?{_SPAN}"
    rf"|{_SPAN} (to|until|of) (event|death|last|end|outcome|relapse|recurrence|progression|failure)"
    rf"|(event|death) {_SPAN}|person {_SPAN}|nachbeobachtung\w*|suivi|seguimiento)\b|随访|生存时间"
    rf"|^({_SPAN}( (in )?{_SPAN})?|[ds]time|[re]time|t|os|pfs|dfs|rfs|end date|exit date)$"
)
# A whole name like these is asked about even while it is a predictor. "Survey score" is not.
_TIME = rf"(time|duration|{ANY_UNIT})"
_ONLY_FOLLOW_UP = re.compile(
    r"((fup?|lenfol|tte|os|pfs|dfs|rfs|efs|dss|[dsre]time|pyears|suivi|seguimiento|duration)"
    rf"|(observed|observation|person|study|event) {_TIME}"
    rf"|{_TIME} (at risk|(in|on) study|observed|followed))( (in )?{_TIME})*"
)
_STATUS = re.compile(r"\b(death|died|dead|deceased|event|status|fstat|cens\w*|alive|outcome)\b")


def names_follow_up(name: str) -> bool:
    text = " ".join(words.words_in(name))
    return bool(_FOLLOW_UP.search(text) or _ONLY_FOLLOW_UP.fullmatch(text))


def question_follow_up(
    table: Table,
    values: pd.DataFrame,
    sample: Dataset,
    choices: CohortChoices,
    unused: Collection[str],
) -> Iterator[Note]:
    """Ask, unless the user has named the column or the predictors. Then it is only noted."""
    if sample.follow_up is not None:
        return
    for name, doubt, answers in _doubts(table, values, sample, choices, unused):
        if not (choices.only or name in (*choices.exclude, *choices.include)):
            ignore = Answer(
                "ignoring the follow-up", {"exclude": [name]}, {"exclude": (*choices.exclude, name)}
            )
            raise ChoiceNeededError(doubt, "follow_up", (*answers, ignore))
        yield Note(name, doubt, CAUTION)
        return
    if choices.events and (said := _said_censored(values[choices.outcome], sample.y > 0)):
        yield Note(
            choices.outcome,
            f"By {choices.outcome}, {said:,} were censored, lost or still in care. They count as "
            "having no event, which makes every risk too low. Their follow-up would correct that.",
            CAUTION,
        )


def _said_censored(outcome: pd.Series, event: Bools) -> int:
    """How many of those without the event, if they are many."""
    if is_number(outcome):
        return 0
    said = [each for each in values_of(outcome[~event]) if reads_as_censored(each)]
    count = int(equals_any(outcome, said).sum())
    return count if count >= max(MANY * (~event).sum(), FEWEST) else 0


def _doubts(
    table: Table,
    values: pd.DataFrame,
    sample: Dataset,
    choices: CohortChoices,
    unused: Collection[str],
) -> Iterator[tuple[str, str, tuple[Answer[dict[str, object]], ...]]]:
    """The column that raises each, the doubt, and the way to allow for it."""
    outcome = values[choices.outcome]
    if is_number(outcome) and names_follow_up(choices.outcome) and outcome.nunique() > 10:
        yield from _of_a_time(table, values, choices)
    elif choices.events:
        event = sample.y > 0
        is_censored = bool(_said_censored(outcome, event))
        for name in map(str, values):
            is_named = name in unused and (
                is_censored if names_stay(name) else names_follow_up(name)
            )
            if _ONLY_FOLLOW_UP.fullmatch(" ".join(words.words_in(name))):
                is_named = is_named or values[name].nunique() > 10
            if is_named and name != choices.time and (columns := _with_start(values, name)):
                yield from _of_an_event(table, columns, times_between(values, columns), event)


def _with_start(values: pd.DataFrame, name: str) -> tuple[str, ...]:
    """A number stands alone. A date needs the latest one that comes before it."""
    end = values[name]
    if not is_date(end):
        return (name,) if is_number(end) and end.nunique() > 2 else ()
    dates = (str(other) for other, each in values.items() if is_date(each) and other != name)
    earlier = [other for other in dates if (values[other] <= end).sum() > 0.9 * end.count()]
    return (max(earlier, key=lambda other: values[other].median()), name) if earlier else ()


def _ended_early(time: Floats, event: Bools, until: float | None = None) -> int:
    """How many without the event, if they are many."""
    timed = time[event & ~np.isnan(time)]
    if not len(timed):
        return 0
    early = int((time[~event] < (until or EARLY * np.quantile(timed, 0.9))).sum())
    return early if early >= max(FEWEST, 0 if until else MANY * (~event).sum()) else 0


def _suggestion(table: Table, columns: tuple[str, ...], time: Floats, event: Bools) -> Horizon:
    known, unit = ~np.isnan(time), unit_of(table, columns)
    stops = round_horizons(FollowUp(time[known], event[known].astype(np.int64), 0.0), unit)
    return Horizon(stops[-1] if stops else float(np.nanmedian(time)), columns, unit)


def _of_an_event(
    table: Table, columns: tuple[str, ...], time: Floats, event: Bools
) -> Iterator[tuple[str, str, tuple[Answer[dict[str, object]], ...]]]:
    if early := _ended_early(time, event):
        horizon = _suggestion(table, columns, time, event)
        doubt = (
            f"{columns[-1]} reads as follow-up, and it ends early for {early:,} of the "
            f"{(~event).sum():,} patients without the event. Counting them as free of it makes "
            "every risk too low; a risk by a stated time allows for them."
        )
        yield columns[-1], doubt, (horizon_answer(horizon.time, horizon, follow_up=columns),)


def _of_a_time(
    table: Table, values: pd.DataFrame, choices: CohortChoices
) -> Iterator[tuple[str, str, tuple[Answer[dict[str, object]], ...]]]:
    """The outcome is itself the follow-up, while another column says how that ended."""
    name = choices.outcome
    time = times_between(values, (name,))
    rules = (comparison_in(values[name], event) for event in choices.events)
    until = next((number_in(rule[1]) for rule in rules if rule), None)
    for status, column in values.items():
        text = " ".join(words.words_in(status := str(status)))
        if status == name or not _STATUS.search(text) or not 2 <= column.nunique() <= 6:
            continue
        held = list(values_of(column))
        unended = [
            x for x in held if value_key(x) in {*words.NOT_FOUND, "alive"} or reads_as_censored(x)
        ]
        event = column.notna().to_numpy() & ~equals_any(column, unended or held[:1])
        if is_number(column) and ("cens" in text or words.names_good_outcome(status)):
            event = ~event
        if early := _ended_early(time, event, until):
            horizon = _suggestion(table, (name,), time, event)
            by = horizon_answer(until or horizon.time, horizon, follow_up=(name,))
            anew = {"outcome": status, "events": (), "label": "", "worse": None}
            doubt = (
                f"{name} reads as follow-up, and by {status} it ended "
                f"{f'before {spelled(until)}' if until else 'early'} for "
                f"{counted(early, 'patient')} who had no event. "
                f"So a short {name} need not mean an early event: the outcome is "
                f"{status}, and {name} is its follow-up."
            )
            yield (
                status,
                doubt,
                (Answer(by.label, {"outcome": status, **by.remedy}, by.options | anew),),
            )
