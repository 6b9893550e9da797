"""The data of an analysis, as it was handed over."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from wardlight.core.intake.new_patients import CohortSchema, NewPatients, read_patients
from wardlight.core.intake.read import read_table
from wardlight.core.intake.reading.combining.bundle import NamedFile, bundled, files_in
from wardlight.core.intake.table import ReadOptions, Table
from wardlight.core.triage.saved.saved_model import SavedModel


@dataclass(frozen=True)
class Source:
    """A file of patients. Data in another form is a hashable subclass that overrides both reads."""

    name: str
    content: bytes = field(repr=False)
    title: str = ""  # what to call its cohort, if not by the file's name
    example: str = ""

    @property
    def files(self) -> list[NamedFile]:
        """The first, and any that are joined to it."""
        return files_in(self.name, self.content)

    @cached_property
    def joined_names(self) -> list[str]:
        return [name for name, _ in self.files[1:]]

    def joined_to(self, others: Iterable[NamedFile]) -> "Source":
        """Its first file, with these in place of any that were joined to it."""
        return replace(self, content=bundled([self.files[0], *others]))

    def read(self, options: ReadOptions) -> Table:
        return read_table(self.content, self.name, options)

    def read_like(
        self, schema: CohortSchema, mapping: dict[str, str], options: ReadOptions
    ) -> NewPatients:
        return read_patients(self.content, self.name, schema, mapping, options)


@dataclass(frozen=True)
class OpenedModel:
    """A model that triage uses in place of the analysis's own."""

    saved: SavedModel = field(repr=False)
    name: str


@dataclass(frozen=True)
class Files:
    cohort: Source
    external: Source | None = None
    triage: Source | None = None
    model: OpenedModel | None = None
