"""The files, the cohort that the choices make of them, and how to change either."""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self, TypeVar

from wardlight.core.analysis import added_columns
from wardlight.core.analysis.choices import Choices, OutcomeChoices
from wardlight.core.analysis.derived import Cache, Derived
from wardlight.core.analysis.later import LaterChoices
from wardlight.core.analysis.source import Files, Source
from wardlight.core.clinical.scores import score_named
from wardlight.core.dataset import OutcomeKind
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import ROW_ROLES, CohortChoices, DerivedColumn, renamed
from wardlight.core.intake.cohort import Cohort, NoPredictorsError, build_cohort
from wardlight.core.intake.corrections import carry_corrections, new_keys
from wardlight.core.intake.formulas.bedside import ScoreChoices, score_column
from wardlight.core.intake.formulas.columns import resolved, with_those_that_work
from wardlight.core.intake.formulas.preview import Preview, preview
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.proposed_rows import ProposedRows, propose_rows
from wardlight.core.intake.roles import with_predictors
from wardlight.core.intake.table import NO_OVERRIDES, ReadOptions, Table

LaterRole = Literal["external", "triage"]
T = TypeVar("T")


@dataclass(frozen=True, eq=False, repr=False)
class Setup:
    """It never changes: each `with_` gives another, which shares its cache.

    Reading `table` or `cohort` works them out if need be, and so does whatever depends on the
    outcome. Each raises a `WardlightError` while the choices give none.
    """

    files: Files
    choices: Choices = field(default_factory=Choices)
    cache: Cache = field(default_factory=Cache)

    def with_(self, **changes: Any) -> Self:
        """With these fields of `Choices` changed."""
        return replace(self, choices=replace(self.choices, **changes))

    # The files

    def derived_table(self) -> Derived[Table]:
        return self.cache.derive(_read, self.files.cohort, self.choices.reading, keep=1)

    @cached_property
    def file_table(self) -> Table:
        return self.derived_table().get()

    @cached_property
    def table(self) -> Table:
        """The file's columns, and then the derived ones."""
        if not (derived := self.choices.cohort.derived):
            return self.file_table
        return self.cache.derive(with_those_that_work, self.derived_table(), derived, keep=1).get()

    def with_source(
        self, source: Source, cohort: CohortChoices, reading: ReadOptions = NO_OVERRIDES
    ) -> Self:
        """Another cohort's file. The method stays, and what was about the last file goes."""
        new = replace(self, files=replace(self.files, cohort=source))
        new = new.with_(reading=reading, cohort=cohort, asked_before={}, confirmed=())
        new.table  # noqa: B018  (nothing is forgotten for a file that cannot be read)
        if source == self.files.cohort:
            return new
        self.cache.forget(self.files.cohort)
        triage = self.choices.triage if self.files.model else LaterChoices()
        # Limits and published figures were judged on the last file.
        by_outcome = {
            name: OutcomeChoices(each.threshold, bands=replace(each.bands, high=None, low=None))
            for name, each in self.choices.by_outcome.items()
        }
        return new.with_later("external", None).with_(work={}, triage=triage, by_outcome=by_outcome)

    def with_reading(self, reading: ReadOptions, source: Source | None = None) -> Self:
        """The same file read another way, or joined to others. Choices follow their columns."""
        named = self._confirmed_by_name()
        before, choices = named.file_table, named.choices
        source = source or self.files.cohort
        reading = carry_corrections(source.content, before, reading)
        joined = replace(named, files=replace(self.files, cohort=source))
        after = joined.with_(reading=reading).file_table
        if source != self.files.cohort:
            self.cache.forget(self.files.cohort)
        keys, names = new_keys(before, after), {each.key: each.name for each in after.columns}
        now = {c.name: names[keys[c.key]] for c in before.columns if c.key in keys}
        name_of = (now | {each.name: each.name for each in choices.cohort.derived}).get
        asked = (renamed(each, name_of) for each in choices.asked_before.values())
        roles = ("external",) if self.files.model else ("external", "triage")
        later = {r: getattr(choices, r).renamed(lambda name: name_of(name) or name) for r in roles}
        new = joined.with_(
            reading=reading,
            cohort=renamed(choices.cohort, name_of),
            asked_before={each.outcome: each for each in asked},
            confirmed=tuple(filter(None, map(name_of, choices.confirmed))),
            rivals=tuple(filter(None, map(name_of, choices.rivals))),
            rival_uses={
                new: use for old, use in choices.rival_uses.items() if (new := name_of(old))
            },
            work={folds: work.rekeyed(keys) for folds, work in choices.work.items()},
            **later,
        )
        has_same_keys = all(old == key for old, key in keys.items())
        if has_same_keys or named.problem or new.problem:
            return new
        return new.inheriting(named.outcome_id, named.folds_id)

    def inheriting(self, outcome_id: str, folds_id: str) -> Self:
        """With what was filed under these, which are an earlier name for the same question."""
        return self.with_(
            by_outcome=_moved(self.choices.by_outcome, outcome_id, self.outcome_id),
            work=_moved(self.choices.work, folds_id, self.folds_id),
        )

    def with_cohort_of(self, earlier: Choices) -> Self:
        """Back to an earlier reading of this file, and all that was then said of its columns."""
        return self.with_reading(earlier.reading).with_(
            cohort=earlier.cohort,
            asked_before=earlier.asked_before,
            confirmed=earlier.confirmed,
            rivals=earlier.rivals,
            rival_uses=earlier.rival_uses,
        )

    def with_later(self, role: LaterRole, source: Source | None) -> Self:
        """Nothing decided about one later file carries over to the next."""
        before: Source | None = getattr(self.files, role)
        files = replace(self.files, **{role: source})  # type: ignore[arg-type]
        if before and before not in (files.cohort, files.external, files.triage):
            self.cache.forget(before)
        recalibrate = self.choices.recalibrate and role != "external"
        return replace(self, files=files).with_(**{role: LaterChoices()}, recalibrate=recalibrate)

    # The cohort

    def derived_cohort(self) -> Derived[Cohort]:
        choices, title = self.choices, self.files.cohort.title
        built = self.cache.derive(_build, self.derived_table(), choices.cohort)
        return self.cache.derive(_titled_and_confirmed, built, title, choices.confirmed)

    @cached_property
    def cohort(self) -> Cohort:
        return self.derived_cohort().get()

    @cached_property
    def problem(self) -> WardlightError | None:
        """Why there is no cohort, if there is none."""
        try:
            self.cohort  # noqa: B018
        except WardlightError as error:
            return error
        return None

    def with_cohort(self, cohort: CohortChoices) -> Self:
        """Other rows, outcome or predictors. Only `confirming` can confirm a column."""
        return self._confirmed_by_name().with_(cohort=replace(cohort, confirmed=False))

    def with_outcome(self, column: str) -> Self:
        """An outcome that was predicted before returns as it was left."""
        left, asked = self.choices.cohort, self.choices.asked_before
        cohort = left.predicting(column, asked.get(column))
        return self.with_cohort(cohort).with_(asked_before={**asked, left.outcome: left})

    def _among_derived(self, column: DerivedColumn) -> tuple[DerivedColumn, ...]:
        return added_columns.among(self.choices.cohort.derived, column)

    def preview(self, column: DerivedColumn) -> Derived[Preview]:
        patients = None if self.problem else self.derived_cohort()
        arguments = (self.derived_table(), self._among_derived(column), column.name, patients)
        return self.cache.derive(_preview, *arguments, keep=1)

    def with_column(self, column: DerivedColumn) -> Self:
        """With a derived column added, or its formula changed."""
        derived = resolved(self.file_table, self._among_derived(column))
        choices = self._confirmed_by_name().choices
        return replace(self, choices=added_columns.with_columns(choices, derived, column.name))

    def with_rival_column(self, column: DerivedColumn) -> Self:
        """With a derived column that the models do not see, unless they already do."""
        if column in self.choices.cohort.derived:
            return self
        added = self.with_column(column)
        cohort = added.choices.cohort
        return added.with_(cohort=replace(cohort, exclude=(*cohort.exclude, column.name)))

    def with_score_named(self, name: str, said: ScoreChoices) -> tuple[Self, str]:
        """With the bedside score added as a rival's column, unless a column has that name."""
        score = score_named(name)
        titles = (title for each in self.table.columns for title in (each.name, each.header))
        if score is None or fold_name(name) in map(fold_name, titles):
            return self, name
        column = score_column(score, self.file_table, said)
        return self.with_rival_column(column), column.name

    def without_column(self, name: str) -> Self:
        choices = self._confirmed_by_name().choices
        return replace(self, choices=added_columns.without_column(choices, name))

    def with_predictors(self, wanted: Collection[str]) -> Self:
        if self.judged is None:
            return self
        return self.with_cohort(with_predictors(self.choices.cohort, self.judged.roles, wanted))

    @property
    def judged(self) -> Cohort | NoPredictorsError | None:
        """What holds each column's role, even while no predictor is left."""
        if isinstance(self.problem, NoPredictorsError):
            return self.problem
        return None if self.problem else self.cohort

    @property
    def resolved(self) -> CohortChoices:
        """As asked for, with what was left open settled if there is a cohort."""
        return self.choices.cohort if self.problem else self.cohort.choices

    @property
    def is_answered(self) -> bool:
        """Whether nothing about the question is left open."""
        if self.problem:
            return False
        return self.cohort.confirmed and not self.cohort.sample.outcome.lacks_worse_end

    @cached_property
    def proposed_rows(self) -> ProposedRows:
        """Who a patient is and when the prediction is made, even while there is no cohort."""
        if not self.problem:
            return ProposedRows.of(self.cohort)
        return self.cache.derive(propose_rows, self.derived_table(), self.choices.cohort).get()

    def confirming(self) -> Self:
        """The present predictors are known at triage. One that joins them later is not."""
        names = (*self.choices.confirmed, *(each.name for each in self.cohort.sample.features))
        cohort = replace(self.choices.cohort, confirmed=False)
        return self.with_(cohort=cohort, confirmed=tuple(dict.fromkeys(names)))

    def _confirmed_by_name(self) -> Self:
        return self.confirming() if self.choices.cohort.confirmed and not self.problem else self

    @property
    def kind(self) -> OutcomeKind:
        return self.cohort.sample.outcome.kind

    @cached_property
    def file_names(self) -> dict[str, str]:
        """Each column's name in the file, which no renaming changes."""
        return {column.name: column.key for column in self.cohort.table.columns}

    @cached_property
    def outcome_id(self) -> str:
        """Tells one outcome from another, whatever the file's rows."""
        chosen, events = self.cohort.choices, self.cohort.coding.events
        outcome = self.cohort.sample.outcome
        levels = [*outcome.levels, *outcome.urgent]
        return _digest(
            self.file_names[chosen.outcome],
            chosen.kind,
            chosen.worse == "low",
            sorted(events) or levels,
        )

    @property
    def _follow_up_id(self) -> tuple[Any, ...]:
        if (horizon := self.cohort.sample.outcome.horizon) is None:
            return ()
        return horizon.time, [self.file_names[name] for name in horizon.columns], horizon.competing

    @cached_property
    def folds_id(self) -> str:
        """Tells one question and validation from another, so a newer extract has the same one."""
        chosen, names = self.cohort.choices, self.file_names
        # An analysis file holds this digest, from which a patient's number could be guessed.
        private = self.cohort.private_filters
        filters = [replace(rule, value="?") if rule in private else rule for rule in chosen.filters]
        rows = (*(names.get(getattr(chosen, role)) for role in ROW_ROLES), chosen.periods)
        return _digest(
            self.outcome_id,
            [names[feature.name] for feature in self.cohort.sample.features],
            sorted((names[rule.column], rule.operator, rule.value) for rule in filters),
            (*rows, chosen.reduction, chosen.window, chosen.trust_patient),
            vars(self.choices.validation),
            *self._follow_up_id,
        )


def _read(source: Source, options: ReadOptions) -> Table:
    return source.read(options)


def _build(table: Table, choices: CohortChoices) -> Cohort:
    if not choices.outcome:
        raise WardlightError("No outcome has been chosen.")
    return build_cohort(table, choices)


def _preview(
    table: Table, derived: tuple[DerivedColumn, ...], name: str, cohort: Cohort | None
) -> Preview:
    return preview(table, derived, name, cohort.grouping.patients if cohort else None)


def _titled_and_confirmed(cohort: Cohort, title: str, confirmed: tuple[str, ...]) -> Cohort:
    is_confirmed = cohort.confirmed or {f.name for f in cohort.sample.features} <= set(confirmed)
    choices = replace(cohort.choices, confirmed=is_confirmed)
    return replace(cohort, name=title or cohort.name, choices=choices)


def _moved(by_id: Mapping[str, T], old: str, new: str) -> dict[str, T]:
    kept = dict(by_id)
    if old in kept:
        kept[new] = kept.pop(old)
    return kept


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
