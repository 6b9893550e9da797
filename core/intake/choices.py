"""What the user decides about a cohort, and finding the columns that they name."""

import difflib
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from wardlight.core.dataset import End, OutcomeKind
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.intake.formulas.parsing import parse, with_names
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.table import QuestionError, Table
from wardlight.core.intake.values import COMPARISONS
from wardlight.core.phrases import listed

Reduction = Literal["first-row", "first", "last", "lowest", "highest", "mean", "rows"]
DEFAULT_WINDOW = 24.0
ROW_ROLES = ("patient", "stay", "time", "clock", "admission", "admission_clock")
OPERATORS = ("=", "!=", *COMPARISONS)


@dataclass(frozen=True)
class Filter(Discreet):
    """Rows to keep. Several "=" filters on one column are alternatives; all others must hold."""

    column: str
    operator: str
    value: str

    def __str__(self) -> str:
        return f"{self.column}{self.operator}{self.value}"


@dataclass(frozen=True)
class DerivedColumn(Discreet):
    name: str
    formula: str

    def __str__(self) -> str:
        return f"{self.name}={self.formula}"


@dataclass(frozen=True)
class CohortChoices(Discreet):
    """None leaves a choice to Wardlight; a built cohort holds what was then chosen."""

    outcome: str
    events: tuple[str, ...] = ()  # values, or comparisons such as ">0"
    kind: OutcomeKind | None = None
    patient: str | None = None  # "" if every row is a patient
    time: str | None = None  # "" for the order of the file
    include: tuple[str, ...] = ()  # columns to put back among the predictors
    exclude: tuple[str, ...] = ()
    only: tuple[str, ...] = ()  # if any, these and `include` are the predictors
    filters: tuple[Filter, ...] = ()
    reduction: Reduction | None = None
    window: float | None = DEFAULT_WINDOW  # hours from admission or the first row; None for no end
    confirmed: bool = False  # that every predictor is known at triage
    trust_patient: bool = False  # rows that share an identifier are one, whatever their facts
    label: str = ""  # what to call the outcome
    worse: End | None = None  # the outcome's urgent end
    levels: tuple[str, ...] = ()  # an ordered outcome's values, mildest first
    merged: tuple[tuple[str, ...], ...] = ()  # values that count as one level or class
    urgent: tuple[str, ...] = ()  # values of several classes
    follow_up: tuple[str, ...] = ()  # a column of numbers, or the dates of its start and end
    horizon: float | None = None
    competing: tuple[str, ...] = ()  # values of the outcome that rule the event out
    censored: tuple[str, ...] = ()  # and those that were said not to

    @property
    def is_timed(self) -> bool:
        return bool(self.follow_up or self.competing or self.censored) or self.horizon is not None

    stay: str | None = None  # "" if each patient has one; the time column, to part at long gaps
    clock: str | None = None  # the time of day, where `time` gives only the day
    periods: tuple[str, ...] = ()  # the values of `time`, earliest first, where they do not say
    admission: str = ""  # the window starts here, and not at the first row
    admission_clock: str | None = None
    derived: tuple[DerivedColumn, ...] = ()  # each may use those before it

    @property
    def row_columns(self) -> tuple[str, ...]:
        """Those that say whose each row is and when it was taken."""
        return tuple(dict.fromkeys(filter(None, (getattr(self, role) for role in ROW_ROLES))))

    def predicting(self, outcome: str, before: "CohortChoices | None" = None) -> "CohortChoices":
        """These choices for another outcome, which loses any other role that it had.

        `before` is from when it was last predicted. Its event returns, and so does any role that
        the present outcome had then.
        """
        before, freed = before or CohortChoices(outcome), self.outcome
        behind = {outcome}
        for each in reversed(self.derived):
            behind.update(parse(each.formula).columns if each.name in behind else ())

        def role(now: str | None, then: str | None) -> str | None:
            return freed if freed and then == freed else None if now == outcome else now

        def ticks(now: tuple[str, ...], then: tuple[str, ...]) -> tuple[str, ...]:
            names = (*now, *(name for name in then if name == freed))
            return tuple(name for name in names if name not in behind)

        return replace(
            self,
            outcome=outcome,
            events=before.events,
            kind=before.kind,
            label=before.label,
            worse=before.worse,
            follow_up=before.follow_up,
            horizon=before.horizon,
            competing=before.competing,
            censored=before.censored,
            levels=before.levels,
            merged=before.merged,
            urgent=before.urgent,
            patient=role(self.patient, before.patient),
            stay=role(self.stay, before.stay),
            time=role(self.time, before.time),
            clock=role(self.clock, before.clock),
            admission=role(self.admission, before.admission) or "",
            admission_clock=role(self.admission_clock, before.admission_clock),
            include=ticks(self.include, before.include),
            only=ticks(self.only, before.only),
            confirmed=False,
        )


class ChoiceNeededError(QuestionError[dict[str, Any]]):
    """The file leaves the cohort open. Each answer holds changes to CohortChoices."""


def find_column(table: Table, name: str) -> str:
    """The column that the user means, forgiving case, spaces and accents."""
    if name in table.values.columns:
        return name
    folded = fold_name(name)
    matches = [c.name for c in table.columns if folded in (fold_name(c.name), fold_name(c.header))]
    if len(matches) == 1:
        return matches[0]
    names = [column.name for column in table.columns]
    near = matches or difflib.get_close_matches(name, names, n=3)
    hint = f"Did you mean {' or '.join(near)}?" if near else f"It has {listed(names, 12)}."
    raise WardlightError(f"{table.name} has no column named {name!r}. {hint}")


def renamed(choices: CohortChoices, name_of: Callable[[str], str | None]) -> CohortChoices:
    """The choices under other column names. Those about a column that gets None are dropped."""

    def each(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(name_of, names))))

    return replace(
        choices,
        outcome=name_of(choices.outcome) or "",
        patient=choices.patient and name_of(choices.patient),
        stay=choices.stay and name_of(choices.stay),
        time=choices.time and name_of(choices.time),
        clock=choices.clock and name_of(choices.clock),
        admission=(choices.admission and name_of(choices.admission)) or "",
        admission_clock=choices.admission_clock and name_of(choices.admission_clock),
        include=each(choices.include),
        exclude=each(choices.exclude),
        only=each(choices.only),
        follow_up=each(choices.follow_up),
        # A formula keeps a name that is gone, and then says what it lacks.
        derived=tuple(
            replace(column, formula=with_names(column.formula, lambda name: name_of(name) or name))
            for column in choices.derived
        ),
        filters=tuple(
            replace(rule, column=name) for rule in choices.filters if (name := name_of(rule.column))
        ),
    )


def parse_filter(table: Table, text: str) -> Filter:
    """Read COLUMN=VALUE. Names and values may hold signs too, so the longest name wins."""
    signs = list(re.finditer("!=|<=|>=|<|>|=", text))
    if not signs:
        raise WardlightError(f"Write the filter {text!r} as COLUMN=VALUE, or with != < <= > >=.")
    names = {fold_name(column.name) for column in table.columns}
    known = [sign for sign in signs if fold_name(text[: sign.start()]) in names]
    sign = known[-1] if known else signs[0]
    # In "age=>80" the value is ">80", and in "age>=80" the sign is matched whole.
    column = find_column(table, text[: sign.start()].strip())
    return Filter(column, sign.group(), text[sign.end() :].strip())
