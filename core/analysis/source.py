"""The data of an analysis, as it was handed over."""

from dataclasses import dataclass, field

from wardlight.core.intake.new_patients import CohortSchema, NewPatients, read_patients
from wardlight.core.intake.read import read_table
from wardlight.core.intake.table import ReadOptions, Table
from wardlight.core.triage.saved.saved_model import SavedModel


@dataclass(frozen=True)
class Source:
    """A file of patients. Data in another form is a hashable subclass that overrides both reads."""

    name: str
    content: bytes = field(repr=False)
    title: str = ""  # what to call its cohort, if not by the file's name
    example: str = ""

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
