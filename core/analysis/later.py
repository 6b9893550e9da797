"""A later file beside a model: its triage list, or its external validation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from wardlight.core.analysis.derived import Cache, Derived
from wardlight.core.analysis.source import Source
from wardlight.core.dataset import Dataset
from wardlight.core.intake.new_patients import CohortSchema, NewPatients
from wardlight.core.intake.table import ReadOptions
from wardlight.core.triage.bands import BandRule
from wardlight.core.triage.matching.matched_file import ColumnFixes, MatchedFile, match_to_model
from wardlight.core.triage.routine.bedside import NOTHING_ENTERED, Entered, amended
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.triage.triage_list import ScoredWard, TriageList, rank, score

if TYPE_CHECKING:
    from wardlight.core.external.recalibration import Recalibration
    from wardlight.core.external.validation import External


@dataclass(frozen=True)
class LaterChoices:
    reading: ReadOptions = field(default_factory=ReadOptions)
    mapping: Mapping[str, str] = field(default_factory=dict)  # the model's name → the file's
    fixes: ColumnFixes = field(default_factory=ColumnFixes)

    def mapped(self, mapping: Mapping[str, str]) -> "LaterChoices":
        return replace(self, mapping={**self.mapping, **mapping})

    def fixed(self, **changes: Any) -> "LaterChoices":
        return replace(self, fixes=replace(self.fixes, **changes))

    def renamed(self, name_of: Callable[[str], str]) -> "LaterChoices":
        """The same decisions, once the model's columns have other names."""
        fixes = ColumnFixes(
            {name_of(name): how for name, how in self.fixes.converted.items()},
            {name_of(name): pairs for name, pairs in self.fixes.recoded.items()},
            frozenset(map(name_of, self.fixes.left_out)),
            frozenset(map(name_of, self.fixes.accepted)),
        )
        mapping = {name_of(name): column for name, column in self.mapping.items()}
        return replace(self, mapping=mapping, fixes=fixes)


@dataclass(frozen=True, eq=False, repr=False)
class LaterFile:
    """Choices about a column that the model lacks are passed over, and count if it returns."""

    model: SavedModel | Derived[SavedModel]
    schema: CohortSchema | Derived[CohortSchema]  # apart, so that a refit does not read again
    source: Source
    choices: LaterChoices
    cache: Cache = field(default_factory=Cache)
    development: Derived[Dataset] | None = None  # the model's own cohort, if it is at hand

    @classmethod
    def beside(cls, saved: SavedModel, source: Source, choices: LaterChoices) -> "LaterFile":
        return cls(saved, saved.schema, source, choices)

    def patients(self) -> Derived[NewPatients]:
        choices = self.choices
        return self.cache.derive(_read, self.source, self.schema, choices.mapping, choices.reading)

    def matched(self) -> Derived[MatchedFile]:
        """It says what is still to be decided. Until nothing is, all that follows is refused."""
        return self.cache.derive(_match, self.model, self.patients(), self.choices.fixes)

    def amended(self, entered: Entered) -> Derived[MatchedFile]:
        return self.cache.derive(amended, self.matched(), entered, keep=1)

    def scored(self, entered: Entered = NOTHING_ENTERED) -> Derived[ScoredWard]:
        return self.cache.derive(score, self.amended(entered), keep=1)

    def triage_list(
        self, rule: BandRule, entered: Entered = NOTHING_ENTERED
    ) -> Derived[TriageList]:
        return self.cache.derive(rank, self.scored(entered), rule, keep=0)

    def validation(self) -> "Derived[External]":
        # Imported on use, since triage has no need of scikit-learn.
        from wardlight.core.external.validation import validate_externally

        return self.cache.derive(validate_externally, self.matched(), self.development)

    def recalibration(self) -> "Derived[Recalibration]":
        from wardlight.core.external.recalibration import recalibrate

        return self.cache.derive(recalibrate, self.validation())


def _read(
    source: Source, schema: CohortSchema, mapping: Mapping[str, str], options: ReadOptions
) -> NewPatients:
    names = {column.name for column in schema.reading.columns}
    return source.read_like(schema, {k: v for k, v in mapping.items() if k in names}, options)


def _match(saved: SavedModel, patients: NewPatients, fixes: ColumnFixes) -> MatchedFile:
    names = {column.name for column in patients.schema.reading.columns}
    in_force = ColumnFixes(
        {name: how for name, how in fixes.converted.items() if name in names},
        {name: pairs for name, pairs in fixes.recoded.items() if name in names},
        fixes.left_out & names,
        fixes.accepted & names,
    )
    return match_to_model(saved, patients, in_force)
