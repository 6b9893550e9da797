"""What is in view on the Triage page."""

from dataclasses import dataclass, field

from wardlight.core.dataset import Feature
from wardlight.core.intake.new_patients import NewPatients

LIST, PATIENT, CARD, FILE = TABS = ("List", "One patient", "Model card", "Today's file")
ALONE, BESIDE = "By itself", "Beside the model"


@dataclass
class TriagePageState:
    tab: str = LIST
    score_use: str = ALONE
    model_failure: str = ""  # why the latest model file did not open
    is_model_in_box: bool = False  # rather than a file that did not open
    features: tuple[Feature, ...] = ()
    # What follows refers to these patients, and is forgotten with them.
    patients: NewPatients | None = None
    only_band: int | None = None
    search: str = ""
    page: int = 1
    entry: int | None = None  # the patient in view; None for the most urgent
    typed: dict[int, float] = field(default_factory=dict)  # by feature, over that patient's values
    varied: int | None = None  # the feature in the what-if chart

    def use_features(self, features: tuple[Feature, ...]) -> None:
        if features != self.features:
            self.features = features
            self.look_at(None)

    def use_patients(self, patients: NewPatients | None) -> None:
        if patients is not self.patients:
            self.patients, self.only_band, self.search, self.page = patients, None, "", 1
            self.look_at(None)

    def look_at(self, entry: int | None) -> None:
        self.entry, self.typed, self.varied = entry, {}, None
