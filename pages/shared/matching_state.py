"""A later file beside a saved model: reading it, and what the user decides about its columns."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from wardlight.core.errors import WardlightError
from wardlight.core.intake.new_patients import NewPatients, read_patients
from wardlight.core.intake.table import ReadOptions
from wardlight.core.triage.matching.matched_file import ColumnFixes, MatchedFile, match_to_model
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.pages.shared.jobs import Job, wait_for
from wardlight.pages.shared.state import visitor

PATIENCE_SECONDS = 0.5


@dataclass(frozen=True, eq=False)
class WardFile:
    name: str
    content: bytes


@dataclass
class MatchingState:
    """Each page that takes such a file has a subclass, with a `slot` of its own for jobs."""

    slot: ClassVar[str]

    saved: SavedModel | None = None
    file: WardFile | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    mapping: dict[str, str] = field(default_factory=dict)
    fixes: ColumnFixes = field(default_factory=ColumnFixes)

    def use_file(self, file: WardFile | None) -> None:
        """Nothing decided about one file carries over to the next."""
        self.file = file
        visitor().jobs.drop_all(f"{self.slot}/")
        self.start_again()

    def use_model(self, saved: SavedModel) -> None:
        before, self.saved = self.saved, saved
        if before is not None and before is not saved and before.schema != saved.schema:
            self.start_again()

    def start_again(self) -> None:
        self.options, self.mapping, self.fixes = ReadOptions(), {}, ColumnFixes()

    def map(self, mapping: dict[str, str]) -> None:
        self.mapping = self.mapping | mapping

    def decide(self, **changes: Any) -> None:
        self.fixes = replace(self.fixes, **changes)

    def read_or_progress(self) -> NewPatients | WardlightError | None:
        assert self.file is not None
        assert self.saved is not None
        file, schema, mapping, options = self.file, self.saved.schema, self.mapping, self.options

        def read(_: object) -> NewPatients | WardlightError:
            try:
                return read_patients(file.content, file.name, schema, mapping, options)
            except WardlightError as error:
                return error

        job = visitor().jobs.start(
            f"{self.slot}/read", (file, schema, repr((mapping, options))), read
        )
        return wait_for(job, "Reading the file", patience=PATIENCE_SECONDS)

    def match_or_progress(self, patients: NewPatients) -> MatchedFile | None:
        assert self.saved is not None
        saved, fixes = self.saved, self.fixes
        job: Job[MatchedFile] = visitor().jobs.start(
            f"{self.slot}/admit",
            (saved, patients, repr(fixes)),
            lambda _: match_to_model(saved, patients, fixes),
        )
        return wait_for(job, "Checking the columns", patience=PATIENCE_SECONDS)
