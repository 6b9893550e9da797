"""What is in view on the Triage page."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from wardlight.core.analysis.source import Source
from wardlight.core.dataset import Feature
from wardlight.core.intake.new_patients import NewPatients
from wardlight.core.triage.routine.bedside import NOTHING_ENTERED, Entered, Overrule, Result
from wardlight.core.triage.routine.naming import ListChoices

T = TypeVar("T")

TABS = ("List", "One patient", "Model card", "Today's file", "Check this model")
LIST, PATIENT, CARD, FILE, CHECK = TABS
ALONE, BESIDE = "By itself", "Beside the model"
TYPED_IN = -1  # in place of an entry: someone who is not on the list


@dataclass
class TriagePageState:
    tab: str = LIST
    score_use: str = ALONE
    model_failure: str = ""  # why the latest model file did not open
    is_model_in_box: bool = False  # rather than a file that did not open
    features: tuple[Feature, ...] = ()
    draft: Mapping[str, Result] = field(default_factory=dict)  # of someone not on the list
    earlier: tuple[Source, ...] = ()  # exports
    earlier_uploads: int = 0
    any_model: bool = False
    naming: ListChoices = field(default_factory=ListChoices)
    # What follows refers to these patients, and is forgotten with them.
    patients: NewPatients | None = None
    only_band: int | None = None
    search: str = ""
    page: int = 1
    entry: int | None = None  # the patient in view; None for the most urgent
    entered: Entered = NOTHING_ENTERED
    overruled: Mapping[int, Overrule] = field(default_factory=dict)  # by row
    varied: int | None = None  # the feature in the what-if chart

    def use_features(self, features: tuple[Feature, ...]) -> None:
        if features != self.features:
            self.features = features
            self.look_at(None)

    def use_patients(self, patients: NewPatients | None) -> bool:
        """Returns whether anything typed was dropped. It stays while the rows are the same."""
        if patients is self.patients:
            return False
        is_other_file = _rows_of(patients) != _rows_of(self.patients)
        self.patients, self.only_band, self.search, self.page = patients, None, "", 1
        self.look_at(None)
        if patients is not None:
            has, naming = {*patients.table.cells}, self.naming
            self.naming = replace(
                naming,
                identifier=naming.identifier * (naming.identifier in has),
                labels=tuple(name for name in naming.labels if name in has),
                group=naming.group * (naming.group in has),
            )
        if not is_other_file:
            return False
        had_any = bool(self.overruled or self.entered.results or self.entered.added)
        self.entered, self.overruled = NOTHING_ENTERED, {}
        self.naming = replace(self.naming, made=None)
        return had_any

    def use_earlier(self, lists: Iterable[Source]) -> None:
        self.earlier, self.any_model = tuple(dict.fromkeys(lists)), False
        self.earlier_uploads += 1

    def look_at(self, entry: int | None) -> None:
        self.entry, self.varied = entry, None

    def typed(self, row: int) -> Mapping[str, Result]:
        return self.draft if row == TYPED_IN else self.entered.results.get(row, {})

    def use_typed(self, row: int, results: Mapping[str, Result]) -> None:
        if row == TYPED_IN:
            self.draft = results
        else:
            self.entered = self.entered.with_results(row, results)

    def overrule(self, row: int, overrule: Overrule | None) -> None:
        others = {each: kept for each, kept in self.overruled.items() if each != row}
        self.overruled = others | ({row: overrule} if overrule else {})

    def remove_added(self, place: int, row: int) -> None:
        def closed_up(by_row: Mapping[int, T]) -> dict[int, T]:
            return {each - (each > row): kept for each, kept in by_row.items() if each != row}

        added = self.entered.added
        results, added = closed_up(self.entered.results), added[:place] + added[place + 1 :]
        self.entered = replace(self.entered, results=results, added=added)
        self.overruled, self.tab = closed_up(self.overruled), LIST
        self.look_at(None)


def _rows_of(patients: NewPatients | None) -> object:
    if patients is None:
        return None
    table = patients.table
    return table.file_hash.digest(), table.layout.sheet, table.layout.header_row, len(table.cells)
