"""Table to Cohort: who is in it, what is predicted and from what."""

import hashlib
import math
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec
import pandas as pd

from wardlight.core.arrays import Floats, Ints
from wardlight.core.dataset import Dataset, Outcome
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.intake import account, outlier_list
from wardlight.core.intake.choices import CohortChoices, Filter
from wardlight.core.intake.copies import join_copies
from wardlight.core.intake.deriving import derive_entries, derive_rows
from wardlight.core.intake.features import as_numbers, describe_feature
from wardlight.core.intake.filters import names_rare_value
from wardlight.core.intake.follow_up import with_follow_up
from wardlight.core.intake.formulas.columns import with_own_names, without_derived
from wardlight.core.intake.formulas.evaluating import needed_for
from wardlight.core.intake.formulas.lineage import check_named_values, inherited
from wardlight.core.intake.formulas.scoring import account_of
from wardlight.core.intake.horizons import refuse_unsound
from wardlight.core.intake.outcome import OutcomeCoding, without_rare_values
from wardlight.core.intake.patient_column import find_patient_column
from wardlight.core.intake.patients import (
    Grouping,
    GroupingRules,
)
from wardlight.core.intake.pipeline import Entries, Rows, prepare_rows
from wardlight.core.intake.population import select
from wardlight.core.intake.questions import ask_about_blanks, ask_about_identifier
from wardlight.core.intake.roles import Role, assign_roles, set_aside
from wardlight.core.intake.sentence import question_of
from wardlight.core.intake.stays import settle_stays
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
    stays: int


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

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        outliers = outlier_list.notes_on(self.outliers, self.choices.reduction != "rows")
        return (*self.patient_notes, *self.column_notes, *outliers)

    @property
    def confirmed(self) -> bool:
        return self.choices.confirmed

    @property
    def question(self) -> str:
        return question_of(self.choices, self.sample.outcome, len(self.sample.features))

    @property
    def public_choices(self) -> CohortChoices:
        """As a report or a model file may hold them, with no value that few patients have."""
        choices, groups, outcome = self.choices, self.coding.values, self.coding.outcome
        return replace(
            choices,
            filters=tuple(rule for rule in choices.filters if rule not in self.private_filters),
            events=self.coding.events,
            levels=sum(groups, ()) if choices.levels else (),
            urgent=tuple(groups[outcome.levels.index(label)][0] for label in outcome.urgent),
            merged=tuple(group for group in groups if len(group) > 1),
        )

    @cached_property
    def doubtful(self) -> list[str]:
        return account.doubtful_readings(self.table, self.set_aside)

    @property
    def identifying(self) -> set[str]:
        """Columns whose values must stay out of reports."""
        return {name for name, role in self.roles.items() if role.identifies}


def build_cohort(table: Table, choices: CohortChoices) -> Cohort:
    """Apply the choices to the table, and settle those that were left open."""
    table = without_derived(table)
    asked = choices = _checked(table, choices)
    rows, choices = settle_rows(table, choices, ask=True)
    grouping = rows.grouping
    ask_about_identifier(grouping, choices)
    ask_about_blanks(table, grouping.patients, choices)
    whole = derive_rows(rows.timed(choices), choices.derived, choices.outcome)
    table = whole.screened
    check_named_values(table, choices.derived, grouping.patients, [choices.patient or ""])
    chosen = select(table, whole, choices, asked)
    rows, y, choices = chosen.rows, chosen.y, chosen.choices
    column = table.values[choices.outcome]
    coding = without_rare_values(chosen.coding, column, grouping.patients, chosen.told)
    entries = with_follow_up(rows.reduce(choices, coding.outcome, y), rows, chosen.coding)
    if entries.follow_up and coding.outcome.horizon:
        refuse_unsound(entries.follow_up, coding.outcome.horizon)
    entries = derive_entries(whole, rows, entries, choices.derived, coding.outcome.columns)
    values = _with_own_columns(rows, entries, y, coding.outcome, choices)
    sample, roles, reasons = _sample(table, entries, values, choices, coding.outcome)
    coding.outcome.type.check_cohort(sample, coding, choices)
    added = {each.name for each in choices.derived}  # which say nothing more of who a patient is
    findings = (
        values[name]
        for name, role in roles.items()
        if role.usable and not (role.identifies or name in added)
    )
    patients, copies = join_copies(map(as_numbers, findings), sample.patients)
    sample = replace(sample, patients=patients) if copies else sample
    kept, stays = int(rows.timeline.kept.sum()), int(rows.timeline.stays.max()) + 1
    counts = (kept, sample.patient_count, sample.event_count, stays - copies)
    flow = Flow(len(table.values), chosen.left_out, *counts)
    notes = (
        *account.of_outcome(coding, flow.left_out),
        *account.of_good_event(table, coding),
        *question_follow_up(table, values, sample, choices, reasons),
        *grouping.notes,
        *account.of_rows(
            table, rows, coding.outcome, chosen.course, choices, asked.patient is None
        ),
        *account.of_copies(copies, len(sample)),
    )
    unused = reasons.keys() - {choices.time, *(rule.column for rule in choices.filters)}
    # A column that only a rival uses changes no model.
    decided = (rule.column for rule in choices.filters)
    used = (*decided, *coding.outcome.columns, *(feature.name for feature in sample.features))
    asked_of = replace(choices, derived=tuple(needed_for(choices.derived, used)))
    decisive = (table.digest, replace(asked_of, include=(), exclude=(), only=(), confirmed=False))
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
            *(Note(each.name, account_of(each)) for each in choices.derived),
            *account.of_readings(table, unused, coding),
            *account.of_columns(table, sample, roles, reasons),
        ),
        outliers=outlier_list.list_outliers(sample, rows.first_places(entries)),
        set_aside=reasons,
        flow=flow,
        roles=roles,
        coding=coding,
        grouping=grouping,
        private_filters=_private_filters(table, grouping.patients, choices.filters, roles),
    )


def settle_rows(table: Table, choices: CohortChoices, ask: bool) -> tuple[Rows, CohortChoices]:
    """Who a patient is, and which columns give their stays and times. It needs no outcome."""
    if choices.patient is None:
        choices = replace(choices, patient=find_patient_column(table, choices.outcome, ask))
    rows = prepare_rows(table, GroupingRules(choices.patient or "", choices.trust_patient))
    return rows, settle_stays(table, rows.patients, choices)


def _checked(table: Table, choices: CohortChoices) -> CohortChoices:
    """The same choices, with each column under its own name."""
    choices = with_own_names(table, choices)
    choices = replace(choices, window=None if choices.window is None else float(choices.window))
    if choices.horizon is not None:
        choices = replace(choices, horizon=float(choices.horizon))
    if choices.outcome in (*choices.row_columns, *choices.include, *choices.only):
        raise WardlightError(f"{choices.outcome} is the outcome, so it can have no other role.")
    if both := set(choices.exclude) & {*choices.include, *choices.only}:
        raise WardlightError(f"{listed(sorted(both))} cannot be both included and excluded.")
    if choices.window is not None and not 0 <= choices.window < math.inf:
        raise WardlightError("The window is a number of hours, from 0 up.")
    return choices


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


def _with_own_columns(
    rows: Rows, entries: Entries, y: Floats, outcome: Outcome, choices: CohortChoices
) -> pd.DataFrame:
    """The entries' values, where the outcome and the identifier are not reduced as findings are."""
    if entries.reduction == "rows":
        return entries.values
    assert entries.y is not None
    values, name = entries.values.copy(deep=False), outcome.column
    values[name] = outcome.type.reduced_column(
        rows.values[name], y, entries.y, entries.entry_of_row
    )
    if choices.patient:
        names = rows.values[choices.patient].groupby(rows.patients).first()
        values[choices.patient] = names.array.take(entries.patients)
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
    roles = inherited(roles, table, choices.derived, outcome.columns)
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
