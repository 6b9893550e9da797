"""When the prediction is made: proposed where the file shows it, and otherwise asked."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats
from wardlight.core.dataset import Outcome
from wardlight.core.intake.choices import ChoiceNeededError, CohortChoices, Reduction
from wardlight.core.intake.patients import first_rows, varies_within
from wardlight.core.intake.periods import are_in_order, spans_of
from wardlight.core.intake.table import Answer, Table
from wardlight.core.intake.timeline import Timeline
from wardlight.core.intake.times import is_clock, labels_of
from wardlight.core.intake.values import value_key
from wardlight.core.phrases import counted, some, spelled

_SLIPS = 0.1  # of the stays with an event, the share whose rows may disagree by mistake


@dataclass(frozen=True)
class Course:
    """How the outcome goes within stays."""

    repeated: int = 0  # stays with several rows
    changing: int = 0  # those in which it differs between rows
    is_own: bool = False  # each row has its own outcome, and not its stay's

    @classmethod
    def of(cls, table: Table, timeline: Timeline, y: Floats, outcome: Outcome) -> "Course":
        several = timeline.count(timeline.shared_with(timeline.kept)) > 1
        if not several.any():
            return cls()
        changing = int((timeline.count(varies_within(pd.Series(y), timeline.stays)) > 0).sum())
        events = outcome.type.events(y)
        if events is None:
            return cls(
                int(several.sum()),
                changing,
                changing > outcome.type.tolerated_changes * several.sum(),
            )
        if table.column(outcome.column).blank == "no" and ticked_once(timeline, events):
            changing = 0
        with_event = (timeline.count(events)[several] > 0).sum()
        return cls(int(several.sum()), changing, bool(changing > _SLIPS * with_event))


def ticked_once(timeline: Timeline, events: Bools) -> bool:
    """Always on a stay's top row, or always on its bottom one, which says nothing of when."""
    stays, ticked = timeline.stays, np.flatnonzero(events)
    ends = (first_rows(stays), len(stays) - 1 - first_rows(stays[::-1]))
    return any(np.isin(ticked, rows).all() for rows in ends)


def settle_moment(
    table: Table,
    timeline: Timeline,
    course: Course,
    events: Bools | None,
    choices: CohortChoices,
    asked: CohortChoices,
) -> CohortChoices:
    """The choices with a reduction. `asked` is from before any were proposed."""
    how, times = choices.reduction, timeline.times
    if how == "rows" or not (course.repeated or choices.admission):
        return replace(choices, reduction="rows")
    if course.is_own and events is None and not (how or choices.admission):
        return replace(choices, reduction="rows")
    _ask_for_order(table, choices)
    is_status = course.is_own and events is not None
    if how is None and choices.admission:
        how = "first"
    elif how is None and is_status:
        assert events is not None
        how = _for_a_status(timeline, course, events, choices)
    elif how is None:
        how = usual_reduction(timeline, choices)
        if not times and asked.time is None and choices.window is not None:
            _ask_about_gaps(table, timeline, choices)
    if times and times.in_hours:
        return replace(choices, reduction=how)
    # With no hours to go by, only the first row is sure to lie within a window.
    if how == "first" and is_status and choices.window is not None:
        how = "first-row"
    is_unlimited = times and how != "first-row"
    return replace(choices, reduction=how, window=None if is_unlimited else choices.window)


def usual_reduction(timeline: Timeline, choices: CohortChoices) -> Reduction:
    """For an outcome that is the stay's. Times that give only an order allow no window."""
    times = timeline.times
    return "first-row" if times and not times.in_hours and choices.window is not None else "first"


def _for_a_status(
    timeline: Timeline, course: Course, events: Bools, choices: CohortChoices
) -> Reduction:
    """Rows since an event began would tell of it, and not foretell it."""
    if timeline.count(timeline.kept).max() == 1:
        return "first-row"  # a filter has picked the moment
    if not timeline.times:
        # Untimed rows whose outcome comes and goes are separate cases, as recordings are.
        steps = pd.Series(events.astype(int)).groupby(timeline.stays).diff()
        one_way = min((steps > 0).sum(), (steps < 0).sum()) <= _SLIPS * (steps.abs() > 0).sum()
        if not one_way:
            return "rows"
    answers = [_answer("predicting at the first row", "first-row")]
    if timeline.times and timeline.times.in_hours and choices.window:
        answers.append(_answer(f"predicting {_after(choices)}", "first", choices.window))
    answers.append(_answer("taking each row with its own outcome", "rows"))
    raise ChoiceNeededError(
        f"{choices.outcome} changes between the rows of {counted(course.changing, 'patient')}, so "
        "some rows were measured after the event. When is the prediction made? Those who have "
        "the event by then are left out.",
        "moment",
        tuple(answers),
    )


def _ask_about_gaps(table: Table, timeline: Timeline, choices: CohortChoices) -> None:
    """With no time, a repeated measurement that the first row lacks could date from any day."""
    first, stays = first_rows(timeline.stays), timeline.stays
    for column in table.columns:
        values = table.values[column.name]
        is_wanted = column.name in choices.only or not choices.only
        if column.kind != "number" or not column.missing or not is_wanted:
            continue
        if column.name in (choices.outcome, *choices.exclude, *choices.row_columns):
            continue
        filled = values.isna().to_numpy()[first] & (timeline.count(values.notna().to_numpy()) > 0)
        if filled.mean() > _SLIPS and varies_within(values, stays).any():
            raise ChoiceNeededError(
                f"Nothing says when each row was taken, and for {counted(filled.sum(), 'patient')} "
                f"{column.name} is first measured on a later row. When is the prediction made?",
                "moment",
                (
                    _answer("predicting at the first row", "first-row"),
                    _answer("taking each column's first value, however late", "first"),
                ),
            )


def _ask_for_order(table: Table, choices: CohortChoices) -> None:
    name = choices.time
    if not name or table.column(name).kind in ("date", "number") or is_clock(table.cells[name]):
        return
    labels = labels_of(table, name)[1]
    if choices.periods:
        given, held = set(map(value_key, choices.periods)), set(map(value_key, labels))
        if given == held and len(given) == len(choices.periods):
            return
    elif are_in_order(spans_of(labels, name)):
        return
    raise ChoiceNeededError(
        f"In which order do the periods in {name} come? Name each once: {some(labels)}.",
        "moment",
        tuple(
            Answer(f"{order[0]} first and {order[-1]} last", {"period": order}, {"periods": order})
            for order in (tuple(labels), tuple(labels[::-1]))
        ),
    )


def _answer(label: str, how: Reduction, window: float | None = None) -> Answer[dict[str, Any]]:
    remedy = {"window": spelled(window)} if window else {"reduce": how}
    return Answer(label, remedy, {"reduction": how})


def when_predicted(choices: CohortChoices) -> str:
    """From resolved choices, as a phrase to follow "predict"."""
    if choices.reduction in (None, "rows"):
        return "at the time of their row"
    if choices.reduction == "first-row":
        return "at their first row"
    if not choices.time or choices.window is None:
        return "once all their rows are in"
    return _after(choices)


def values_used(choices: CohortChoices) -> str:
    """Which of a stay's several values a model takes, as a phrase to follow "each column's"."""
    if choices.reduction == "first-row":
        return "value on their first row"
    is_timed = choices.time and choices.window is not None
    return f"{choices.reduction} value" + (f" within {_after(choices, 'of')}" if is_timed else "")


def _after(choices: CohortChoices, link: str = "after") -> str:
    hours = f"{choices.window:g} {'hour' if choices.window == 1 else 'hours'}"
    return f"{hours} {link} {choices.admission or 'their first row'}"
