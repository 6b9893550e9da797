"""Who is in the cohort: the stays that pass the filters, have an outcome and are still at risk."""

from dataclasses import dataclass, replace

import numpy as np

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Outcome
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import CohortChoices
from wardlight.core.intake.filters import apply_filters
from wardlight.core.intake.follow_up_times import times_between
from wardlight.core.intake.moment import Course, settle_moment, when_predicted
from wardlight.core.intake.outcome import OutcomeCoding, code_outcome
from wardlight.core.intake.patients import first_rows
from wardlight.core.intake.pipeline import Rows
from wardlight.core.intake.questions import ask_about_limits
from wardlight.core.intake.table import Table
from wardlight.core.phrases import counted


@dataclass(frozen=True, eq=False)
class Population(Discreet):
    rows: Rows
    y: Floats  # of each of those rows
    coding: OutcomeCoding
    told: Bools  # the table's rows that the coding was learnt from
    choices: CohortChoices  # with the event and the moment settled
    course: Course
    left_out: tuple[tuple[str, int], ...]  # a reason and its number of rows


def select(table: Table, rows: Rows, choices: CohortChoices, asked: CohortChoices) -> Population:
    """A filter picks the rows that predict. The outcome comes from all the rows of their stays."""
    kept, readable, left_out = _filtered(table, rows.timeline.stays, choices)
    timeline = replace(rows.timeline, kept=kept)
    told = timeline.shared_with(kept) & readable
    coding = code_outcome(table, told, choices)
    y = np.where(told, coding.of_rows(table), np.nan)
    course, events = Course.of(table, timeline, y, coding.outcome), coding.outcome.type.events(y)
    choices = settle_moment(table, timeline, course, events, choices, asked)
    by_row = choices.reduction == "rows"
    if (by_row or (course.is_own and events is None)) and (told != kept).any():
        # Where each row has its own value, the filter says which is meant.
        told = kept if by_row else told & (kept | ~timeline.shared_with(kept & ~np.isnan(y)))
        coding = code_outcome(table, told, choices)
        y = np.where(told, coding.of_rows(table), np.nan)
    choices = replace(choices, events=coding.events, kind=coding.outcome.kind)

    rows, present = replace(rows, timeline=timeline), ~np.isnan(y)
    stay = present if by_row else timeline.shared_with(present)
    reasons = {f"{' or '.join(coding.outcome.columns)} is blank or unknown": ~stay}
    if not by_row:
        rows, unfit = at_risk(rows, y, coding.outcome, choices)
        reasons |= unfit
    for reason, marks in reasons.items():
        if count := int((kept & marks).sum()):
            left_out.append((reason, count))
        kept, stay = kept & ~marks, stay & ~marks
    if not kept.any():
        raise WardlightError(f"Nobody is left: {left_out[-1][0]}.")
    return Population(rows.take(stay), y[stay], coding, told, choices, course, tuple(left_out))


def at_risk(
    rows: Rows, y: Floats, outcome: Outcome, choices: CohortChoices
) -> tuple[Rows, dict[str, Bools]]:
    """The rows that may predict, and by reason those of the stays with nothing to foretell."""
    timeline, events, unfit = rows.timeline, outcome.type.events(y), {}
    noun = "stay" if timeline.stays.max() > rows.patients.max() else "patient"

    def whose(marks: Bools) -> str:
        return counted(int((timeline.count(marks) > 0).sum()), noun)

    if events is not None and Course.of(rows.screened, timeline, y, outcome).is_own:
        when = when_predicted(choices) if timeline.is_limited(choices) else "at their first row"
        dated = events if rows.undated is None else events & ~rows.undated
        if outcome.horizon:
            # On a first row, the follow-up says that the event came later than the findings.
            first = timeline.order[first_rows(timeline.stays[timeline.order])]
            later = times_between(rows.screened.values, outcome.horizon.columns) > 0
            dated = dated & ~(later & np.isin(np.arange(len(y)), first))
        timeline, early = timeline.before_event(dated, choices)
        unfit[f"{whose(early)} already had the event {when}"] = early
    if choices.admission:
        late = ~timeline.shared_with(timeline.known(choices)) & timeline.shared_with(~np.isnan(y))
        unfit[f"{whose(late)} had no row yet {when_predicted(choices)}"] = late
    return replace(rows, timeline=timeline), {why: x for why, x in unfit.items() if x.any()}


def _filtered(
    table: Table, stays: Ints, choices: CohortChoices
) -> tuple[Bools, Bools, list[tuple[str, int]]]:
    """The rows that pass every filter, those that pass any on the outcome, and the counts."""
    keep = readable = np.ones(len(stays), dtype=bool)
    left_out, filters = [], choices.filters
    applied = list(apply_filters(table, stays, filters))
    for name, passes, _ in applied:
        left_out.append((f"the filter on {name}", int((keep & ~passes).sum())))
        keep = keep & passes
        readable = passes if name == choices.outcome else readable
    for name, _, undecided in applied:
        rules = " and ".join(rule.operator + rule.value for rule in filters if rule.column == name)
        ask_about_limits(table, name, undecided, rules, keep, choices)
    if not keep.any():
        raise WardlightError("No row passes the filters." if filters else "The file has no rows.")
    return keep, readable, left_out
