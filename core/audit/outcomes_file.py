"""The file that says what happened to the patients of past lists."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from wardlight.core.arrays import Floats
from wardlight.core.audit.yardsticks import yardstick_of
from wardlight.core.dataset import Outcome
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.follow_up import FollowUp
from wardlight.core.intake import words
from wardlight.core.intake.choices import CohortChoices
from wardlight.core.intake.follow_up import endings, refuse_unlike
from wardlight.core.intake.follow_up_times import times_between
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.outcome import OutcomeCoding, code_outcome
from wardlight.core.intake.read import read_table
from wardlight.core.intake.schema import read_like
from wardlight.core.intake.table import ReadOptions, Table
from wardlight.core.intake.times import days_of
from wardlight.core.intake.values import is_number, value_key, values_of
from wardlight.core.phrases import counted, listed, quoted, some
from wardlight.core.triage.saved.saved_model import SavedModel

_ENDINGS = frozenset({"outcome", "event", "death", "died", "discharge", "discharged"})
_NOT_THIS_ENDING = frozenset({"expected", "planned", "estimated", "target", "previous", "prior"})


@dataclass(frozen=True)
class AuditChoices:
    """A blank leaves the column to be found."""

    identifier: str = ""  # the lists' column
    outcome_id: str = ""  # the same, in the file of outcomes
    outcome: str = ""
    events: tuple[str, ...] = ()  # a saved model knows its own
    outcome_date: str = ""
    mix_models: bool = False
    reading: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True, eq=False)
class Outcomes(Discreet):
    """Each array has an entry for each row."""

    table: Table
    outcome: Outcome
    identifier: str
    observed: Floats  # on the scale of the lists' answers; NaN while it is not known
    day: Floats  # since 1970; NaN where it is not given
    follow_up: FollowUp | None
    notes: tuple[str, ...]
    unread: int  # rows whose outcome is filled in, but not as the cohort's was


def read_outcomes(
    content: bytes, name: str, known_by: str, saved: SavedModel | None, choices: AuditChoices
) -> Outcomes:
    """`known_by` heads the lists' identifiers."""
    if saved and choices.events:
        raise WardlightError("The saved model knows its own event. Leave the event out.")
    if saved:
        mapping = {saved.outcome.column: choices.outcome} if choices.outcome else {}
        table = read_like(content, name, saved.schema.reading, mapping, choices.reading)
    else:
        table = read_table(content, name, choices.reading)
    identifier = _identifier(table, known_by, choices.outcome_id)
    coding = saved.schema.coding if saved else _coding(table, identifier, choices)
    outcome, kind = coding.outcome, coding.outcome.type
    for needed in outcome.columns:
        if needed not in table.values:
            problem = f"{name} has no column {needed}. Say which column holds what happened."
            raise WardlightError(problem, "outcome", {"outcome": None})
    refuse_unlike(coding, table)
    y, notes, follow_up = coding.of_rows(table), [], None
    observed, known = np.full(len(y), np.nan), ~np.isnan(y)
    observed[known] = kind.triage_score(kind.certain(y[known]))
    cells = table.cells[outcome.column].astype("str").str.strip()
    unread = int((~known & (cells != "")).sum())
    _refuse_other_coding(table, coding, choices.outcome, observed)
    for column in map(table.column, {*kind.numeric_columns}):
        if column.likely_codes:
            problem = (
                f"{column.name} holds {some(column.likely_codes)}. Is that a code for missing?"
            )
            raise WardlightError(problem, "missing", {"missing_likely": True})
    day = np.full(len(y), np.nan)
    if horizon := outcome.horizon:
        time = np.nan_to_num(times_between(table.values, horizon.columns))
        follow_up = FollowUp(time, np.nan_to_num(endings(coding, table)).astype(int), horizon.time)
        observed = np.where(known & ~follow_up.lost, follow_up.had_event, np.nan)
    elif dated := _date_columns(table, choices.outcome_date):
        day = np.floor(np.fmin.reduce([days_of(table.values[each]) for each in dated]))
        dates = " or ".join(dated)
        notes.append(f"Outcomes are dated by {dates}.")
        # Records often say "alive" of someone who is still in hospital.
        could_change = yardstick_of(outcome).could_change(observed)
        is_open = np.isnan(day) & could_change
        if is_open.any() and _dates_every_stay(dated, is_open.sum() < could_change.sum()):
            observed[is_open] = np.nan
            notes.append(f"A patient with no event and no {dates} counts as waiting.")
    return Outcomes(table, outcome, identifier, observed, day, follow_up, tuple(notes), unread)


def _refuse_other_coding(
    table: Table, coding: OutcomeCoding, chosen: str, observed: Floats
) -> None:
    """A 1 may be a death in the cohort, and a survival here."""
    outcome, scale = coding.outcome, coding.outcome.type.scale
    name, remedy = outcome.column, "Write it as it was in the cohort, and blank if not yet known."
    is_good = words.names_good_outcome(chosen)
    if (
        (is_good or words.names_death(chosen))
        and is_good != words.names_good_outcome(name)
        and not (words.YES | words.NO).isdisjoint(map(value_key, coding.events))
    ):
        raise WardlightError(f"{chosen} may be the opposite of {name}. Head it {name}. {remedy}")
    values, worst = table.values[name], scale.limits[1]
    if outcome.horizon or worst is None or not is_number(values):
        return
    strange = values_of(values[np.isnan(observed)]).keys() - {*coding.unknown}
    if strange and not np.isin([0, worst / scale.factor], observed).all():
        raise WardlightError(
            f"{name} holds {listed(sorted(strange))}, which the cohort's did not, so its other "
            f"codes may mean something else too. {remedy}"
        )


def _dates_every_stay(columns: list[str], dates_some_without_event: bool) -> bool:
    """Whether someone with no event and no date has yet to leave."""
    if all(map(words.names_death, columns)):
        return False
    return dates_some_without_event or any("discharge" in each.casefold() for each in columns)


def _named(table: Table, name: str) -> str:
    folded = fold_name(name)
    found = (c.name for c in table.columns if folded in (fold_name(c.name), fold_name(c.header)))
    return next(found, "")


def _chosen(table: Table, name: str, option: str) -> str:
    if found := _named(table, name):
        return found
    has = listed(column.name for column in table.columns)
    problem = f"{table.name} has no column named {quoted(name)}. It has {has}."
    raise WardlightError(problem, option, {option: None})


def _identifier(table: Table, known_by: str, chosen: str) -> str:
    if chosen:
        return _chosen(table, chosen, "outcome_id")
    if found := _named(table, known_by):
        return found
    problem = f"The lists know patients by {known_by}. Say which column of {table.name} holds that."
    raise WardlightError(problem, "outcome_id", {"outcome_id": None})


def _coding(table: Table, identifier: str, choices: AuditChoices) -> OutcomeCoding:
    """With no model to say, only an event and its absence can be told."""
    others = [c.name for c in table.columns if c.name != identifier and c.kind != "date"]
    if choices.outcome:
        others = [_chosen(table, choices.outcome, "outcome")]
    if len(others) != 1:
        problem = f"Say which column of {table.name} the model predicts, or give the saved model."
        raise WardlightError(problem, "outcome", {"outcome": None, "model": None})
    found = values_of(table.values[others[0]])
    if len(found) != 2:
        raise WardlightError(
            f"{others[0]} has {counted(len(found), 'different value')}, not an event and its "
            "absence. Give the saved model, which knows what each means.",
            "model",
            {"model": None},
        )
    every = np.ones(len(table.values), dtype=bool)
    return code_outcome(table, every, CohortChoices(others[0], choices.events))


def _date_columns(table: Table, chosen: str) -> list[str]:
    """Of several, such as a death's and a discharge's, a row's earliest counts."""
    if chosen:
        name = _chosen(table, chosen, "outcome_date")
        if not pd.api.types.is_datetime64_any_dtype(table.values[name]):
            raise WardlightError(f"{name} holds no dates.", "outcome_date", {"outcome_date": None})
        return [name]
    dates = {c.name: {*words.words_in(c.name)} for c in table.columns if c.kind == "date"}
    return [name for name, has in dates.items() if has & _ENDINGS and not has & _NOT_THIS_ENDING]
