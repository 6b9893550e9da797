"""Table to Cohort: who is in it, what is predicted and from what."""

import hashlib
import math
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec
import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Dataset, Outcome
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.intake import account, outlier_list
from wardlight.core.intake.choices import CohortChoices, Filter, Reduction, find_column, renamed
from wardlight.core.intake.features import describe_feature
from wardlight.core.intake.filters import apply_filters, names_rare_value
from wardlight.core.intake.follow_up import with_follow_up
from wardlight.core.intake.horizons import refuse_unsound
from wardlight.core.intake.outcome import OutcomeCoding, code_outcome, without_rare_values
from wardlight.core.intake.patients import (
    Grouping,
    GroupingRules,
    find_patient_column,
    varies_within,
)
from wardlight.core.intake.pipeline import Entries, Rows, prepare_rows
from wardlight.core.intake.questions import ask_about_blanks, ask_about_identifier, ask_about_limits
from wardlight.core.intake.reduction import find_time_column
from wardlight.core.intake.roles import Role, assign_roles, set_aside
from wardlight.core.intake.sentence import question_of
from wardlight.core.intake.table import Note, Table
from wardlight.core.intake.unequal_follow_up import question_follow_up
from wardlight.core.phrases import listed

__all__ = ["Cohort", "CohortChoices", "Filter", "Flow", "NoPredictorsError", "build_cohort"]


class NoPredictorsError(WardlightError):
    """Every column was set aside."""

    def __init__(self, roles: dict[str, Role], reasons: dict[str, str]) -> None:
        why = listed((f"{name} ({reason.rstrip('.')})" for name, reason in reasons.items()), 5)
        super().__init__(
            f"No column is left to predict from. Set aside: {why}. Put one back.",
            "no_predictors",
            {"include": None},
        )
        self.roles = roles
        self.set_aside = reasons


@dataclass(frozen=True)
class Flow(Discreet):
    """From the file's rows to the patients analysed."""

    rows: int
    left_out: tuple[tuple[str, int], ...]  # a reason and its number of rows
    rows_kept: int  # before any reduction to one per patient
    patients: int
    events: int | None  # patients; None for a continuous outcome


@dataclass(frozen=True, eq=False)
class Cohort(Discreet):
    name: str
    digest: str  # changes whenever the sample does
    table: Table
    choices: CohortChoices  # with every default resolved
    sample: Dataset
    values: pd.DataFrame  # all columns, one row per row of the sample
    first_rows: Ints  # for each row of the sample, its first in the table
    patient_notes: tuple[Note, ...]  # on the outcome and the rows
    column_notes: tuple[Note, ...]
    outliers: pd.DataFrame
    set_aside: dict[str, str]  # column -> reason
    flow: Flow
    roles: dict[str, Role]  # of every column but the outcome
    coding: OutcomeCoding  # without its rare values, which `choices` alone still names
    grouping: Grouping  # of the table's rows
    private_filters: tuple[Filter, ...]  # those whose value could tell who a patient is

    @property
    def notes(self) -> tuple[Note, ...]:
        outliers = outlier_list.notes_on(self.outliers, self.choices.reduction != "rows")
        return (*self.patient_notes, *self.column_notes, *outliers)

    @property
    def confirmed(self) -> bool:
        return self.choices.confirmed

    @property
    def question(self) -> str:
        return question_of(self.choices, self.sample.outcome, len(self.sample.features))

    @cached_property
    def doubtful(self) -> list[str]:
        return account.doubtful_readings(self.table, self.set_aside)

    @property
    def identifying(self) -> set[str]:
        """Columns whose values must stay out of reports."""
        return {name for name, role in self.roles.items() if role.identifies}


def build_cohort(table: Table, choices: CohortChoices) -> Cohort:
    """Apply the choices to the table, and settle those that were left open."""
    asked = choices = _checked(table, choices)
    if choices.patient is None:
        choices = replace(choices, patient=find_patient_column(table, choices.outcome))
    rows = prepare_rows(table, GroupingRules(choices.patient or "", choices.trust_patient))
    grouping = rows.grouping
    ask_about_identifier(grouping, choices)
    ask_about_blanks(table, grouping.patients, choices)
    keep, left_out = _filtered(table, grouping.patients, choices)

    coding = whole_coding = code_outcome(table, keep, choices)
    choices = replace(choices, events=coding.events, kind=coding.outcome.kind)
    y = np.where(keep, coding.of_rows(table), np.nan)
    coding = without_rare_values(coding, table.values[choices.outcome], grouping.patients, keep)
    repeated, changing = _count_repeats(_as_written(table, y, choices), grouping.patients, keep)
    choices = replace(choices, reduction=_reduction(coding.outcome, choices, repeated, changing))
    known = ~np.isnan(y)
    if choices.reduction != "rows":
        # The outcome is the patient's, on whichever of their rows it was written.
        known = keep & np.isin(grouping.patients, grouping.patients[known])
    if unknown := int(keep.sum() - known.sum()):
        left_out.append((f"{' or '.join(coding.outcome.columns)} is blank or unknown", unknown))

    rows, y = rows.take(known), y[known]
    if choices.time is None:
        taken = (*coding.outcome.columns, choices.patient or "")
        time = find_time_column(rows.values, rows.patients, taken) if repeated else ""
        choices = replace(choices, time=time)
    entries = with_follow_up(rows.reduce(choices, coding.outcome, y), rows, whole_coding)
    if entries.follow_up and coding.outcome.horizon:
        refuse_unsound(entries.follow_up, coding.outcome.horizon)
    values = _with_own_columns(rows, entries, y, coding.outcome, choices)
    sample, roles, reasons = _sample(table, entries, values, choices, coding.outcome)
    coding.outcome.type.check_cohort(sample, coding, choices)
    events = sample.event_count
    flow = Flow(len(keep), tuple(left_out), int(known.sum()), sample.patient_count, events)
    notes = (
        *account.of_outcome(coding, flow.left_out),
        *account.of_good_event(table, coding),
        *question_follow_up(table, values, sample, choices, reasons),
        *grouping.notes,
        *account.of_rows(coding, values, choices, asked.patient is None, repeated, changing),
        *account.of_copies(sample),
    )
    unused = reasons.keys() - {choices.time, *(rule.column for rule in choices.filters)}
    decisive = (table.digest, replace(choices, include=(), exclude=(), only=(), confirmed=False))
    digest = hashlib.sha256(
        msgspec.json.encode((decisive, sample.features), enc_hook=str)
    ).hexdigest()
    return Cohort(
        name=table.name,
        digest=digest,
        table=table,
        choices=choices,
        sample=sample,
        values=values,
        first_rows=rows.first_places(entries),
        patient_notes=notes,
        column_notes=(
            *account.of_readings(table, unused, coding),
            *account.of_columns(sample, roles, reasons),
        ),
        outliers=outlier_list.list_outliers(sample, rows.first_places(entries)),
        set_aside=reasons,
        flow=flow,
        roles=roles,
        coding=coding,
        grouping=grouping,
        private_filters=_private_filters(table, grouping.patients, choices.filters, roles),
    )


def _checked(table: Table, choices: CohortChoices) -> CohortChoices:
    """The same choices, with each column under its own name."""
    choices = renamed(choices, lambda name: find_column(table, name))
    choices = replace(choices, window=None if choices.window is None else float(choices.window))
    if choices.horizon is not None:
        choices = replace(choices, horizon=float(choices.horizon))
    if choices.outcome in (choices.patient, choices.time, *choices.include, *choices.only):
        raise WardlightError(f"{choices.outcome} is the outcome, so it can have no other role.")
    if both := set(choices.exclude) & {*choices.include, *choices.only}:
        raise WardlightError(f"{listed(sorted(both))} cannot be both included and excluded.")
    if choices.window is not None and not 0 <= choices.window < math.inf:
        raise WardlightError("The window is a number of hours, from 0 up.")
    return choices


def _filtered(
    table: Table, patients: Ints, choices: CohortChoices
) -> tuple[Bools, list[tuple[str, int]]]:
    keep = np.ones(len(patients), dtype=bool)
    left_out, filters = [], choices.filters
    applied = list(apply_filters(table, patients, filters))
    for name, passes, _ in applied:
        left_out.append((f"the filter on {name}", int((keep & ~passes).sum())))
        keep &= passes
    for name, _, undecided in applied:
        rules = " and ".join(rule.operator + rule.value for rule in filters if rule.column == name)
        ask_about_limits(table, name, undecided, rules, keep, choices)
    if not keep.any():
        raise WardlightError("No row passes the filters." if filters else "The file has no rows.")
    return keep, left_out


def _private_filters(
    table: Table, patients: Ints, filters: tuple[Filter, ...], roles: dict[str, Role]
) -> tuple[Filter, ...]:
    identifying = {name for name, role in roles.items() if role.identifies}
    return tuple(
        rule
        for rule in filters
        if rule.operator in ("=", "!=")
        and (rule.column in identifying or names_rare_value(table.values, rule, patients))
    )


def _as_written(table: Table, y: Floats, choices: CohortChoices) -> Floats:
    """An outcome ticked on one of a patient's rows, and blank on the rest, has not changed."""
    if table.column(choices.outcome).blank != "no":
        return y
    return np.where(table.cells[choices.outcome].str.strip() == "", np.nan, y)


def _count_repeats(y: Floats, patients: Ints, keep: Bools) -> tuple[int, int]:
    """How many patients have several rows, and in how many the outcome changes."""
    repeated = int((np.bincount(patients[keep]) > 1).sum())
    if not repeated:
        return 0, 0
    return repeated, len(np.unique(patients[varies_within(pd.Series(y), patients)]))


def _reduction(outcome: Outcome, choices: CohortChoices, repeated: int, changing: int) -> Reduction:
    if not repeated:
        return "rows"
    if choices.reduction:
        return choices.reduction
    return "first" if changing <= outcome.type.tolerated_changes * repeated else "rows"


def _with_own_columns(
    rows: Rows, entries: Entries, y: Floats, outcome: Outcome, choices: CohortChoices
) -> pd.DataFrame:
    """The entries' values, where the outcome and the identifier are not reduced as findings are."""
    if entries.reduction == "rows":
        return entries.values
    assert entries.y is not None
    values, name = entries.values.copy(deep=False), outcome.column
    values[name] = outcome.type.reduced_column(rows.values[name], y, entries.y, rows.patients)
    if choices.patient:
        values[choices.patient] = rows.values[choices.patient].groupby(rows.patients).first().array
    return values


def _sample(
    table: Table, entries: Entries, values: pd.DataFrame, choices: CohortChoices, outcome: Outcome
) -> tuple[Dataset, dict[str, Role], dict[str, str]]:
    """The predictors as numbers, with each column's role and the reasons for those set aside."""
    y, patients = entries.y, entries.patients
    assert y is not None
    if y.min() == y.max():
        raise WardlightError(f"Every patient has the same {choices.outcome}: nothing to predict.")
    columns = {str(name): series for name, series in values.items()}
    roles = assign_roles(table, columns, outcome, y, patients, choices)
    reasons = set_aside(roles, choices)
    used = [c for c in table.columns if c.name in roles and c.name not in reasons]
    if not any(role.usable for role in roles.values()):
        others = "every other column is empty" if roles else "it has no other column"
        raise WardlightError(
            f"{table.name} holds only the outcome, {choices.outcome}: {others}. A model needs "
            "findings to predict from, such as age or test results."
        )
    if not used:
        raise NoPredictorsError(roles, reasons)
    features = tuple(describe_feature(table, c, columns[c.name], patients) for c in used)
    X, _ = entries.encode(features)
    return Dataset(X, y, patients, features, outcome, entries.follow_up), roles, reasons
