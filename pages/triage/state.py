"""What a visitor has chosen on the Triage page."""

from dataclasses import dataclass, field, replace

from wardlight.core.intake.new_patients import NewPatients
from wardlight.core.triage.bands import BandRule
from wardlight.core.triage.matching.matched_file import MatchedFile
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.triage.triage_list import ScoredWard, TriageList, rank, score
from wardlight.pages.shared.jobs import Job, wait_for
from wardlight.pages.shared.matching_state import PATIENCE_SECONDS, MatchingState
from wardlight.pages.shared.state import visitor

LIST, PATIENT, CARD, FILE = TABS = ("List", "One patient", "Model card", "Today's file")


@dataclass
class TriagePageState(MatchingState):
    slot = "triage"

    rule: BandRule = field(default_factory=BandRule)
    tab: str = LIST
    include_patient_rows: bool = False
    # What follows refers to these patients, and is forgotten with them.
    patients: NewPatients | None = None
    only_band: int | None = None
    search: str = ""
    page: int = 1
    entry: int | None = None  # the patient in view; None for the most urgent
    typed: dict[int, float] = field(default_factory=dict)  # by feature, over that patient's values
    varied: int | None = None  # the feature in the what-if chart

    def use_model(self, saved: SavedModel) -> None:
        before = self.saved
        super().use_model(saved)
        if before is saved:
            return
        # A capacity or a sensitivity means the same for any model of the outcome; a risk may not.
        is_same_outcome = before is not None and before.outcome == saved.outcome
        self.rule = replace(self.rule, high=None, low=None) if is_same_outcome else BandRule()
        self.include_patient_rows = False
        if before is None or before.model.features != saved.model.features:
            self.look_at(None)

    def use_patients(self, patients: NewPatients | None) -> None:
        if patients is not self.patients:
            self.patients, self.only_band, self.search, self.page = patients, None, "", 1
            self.look_at(None)

    def look_at(self, entry: int | None) -> None:
        self.entry, self.typed, self.varied = entry, {}, None

    def list_or_progress(self, ward: MatchedFile) -> TriageList | None:
        job: Job[ScoredWard] = visitor().jobs.start("triage/score", ward, lambda _: score(ward))
        scored = wait_for(job, "Scoring the patients", patience=PATIENCE_SECONDS)
        return rank(scored, self.rule) if scored else None
