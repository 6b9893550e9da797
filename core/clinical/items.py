"""The findings that bedside scores ask for, and the words in which charts record them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from wardlight.core.clinical.catalogue import catalogue


def _spellings(**meanings: str) -> dict[str, str]:
    return {
        spelling.replace("_", " "): meaning.replace("_", " ")
        for meaning, others in meanings.items()
        for spelling in (meaning, *others.split())
    }


# For each measurement that is recorded in words: what every spelling that is beyond doubt means.
SPELLINGS = {
    "avpu": _spellings(
        alert="a",
        confused="c confusion new_confusion",
        voice="v verbal responds_to_voice",
        pain="p responds_to_pain",
        unresponsive="u",
    ),
    "oxygen": _spellings(
        air="room_air on_air ra no n false 0",
        oxygen="o2 on_oxygen on_o2 supplemental_oxygen yes y true 1 nasal_cannula nasal_cannulae "
        "nc mask face_mask simple_mask venturi venturi_mask reservoir_mask nrb hfnc hfno",
    ),
    "confusion": _spellings(no="n false absent 0", yes="y true present confused 1"),
    "sex": _spellings(female="f woman w 女", male="m man 男"),
}
# What says, in each measurement that can stand for another, that all is well.
NORMAL = {"oxygen": "air", "fio2": "21", "oxygen_flow": "0"}
NORMAL |= {"avpu": "alert", "gcs": "15", "confusion": "no"}


def meanings_of(measurement: str) -> list[str]:
    """In order, so that each one's place is its number in a table of points."""
    return list(dict.fromkeys(SPELLINGS.get(measurement, {}).values()))


@dataclass(frozen=True)
class Item:
    """A score takes it in its measurement's first unit, or as the place of its meaning."""

    name: str  # in the catalogue
    # Each other measurement that can supply it, best first, with the formula that makes it do so.
    others: Mapping[str, str] = field(default_factory=dict)
    own: str = "{}"
    default: str = ""  # what the score's authors say to use, failing a decision
    counts_confusion: bool = False

    @property
    def label(self) -> str:
        return catalogue()[self.name].label

    @property
    def usual(self) -> str:
        """What a user might assume of everyone."""
        return NORMAL.get(self.name, "")

    @property
    def ways(self) -> dict[str, str]:
        return {self.name: self.own, **self.others}

    @property
    def words(self) -> str:
        """The measurement in whose words the score gets it."""
        return self.name if self.own == "{}" else "confusion"


_NOT_ALERT, _LOW_GCS = "not_alert({})", "{} < 15"

AGE, SEX, CRP = Item("age"), Item("sex"), Item("crp")
RESPIRATION, PULSE, TEMPERATURE = Item("respiration"), Item("pulse"), Item("temperature")
SYSTOLIC, DIASTOLIC, SPO2 = Item("systolic"), Item("diastolic"), Item("spo2")
COMORBIDITIES = Item("comorbidities")
UREA = Item("urea", {"bun": "{}"})
OXYGEN = Item("oxygen", {"fio2": "round({}) > 21", "oxygen_flow": "{} > 0"})
SPO2_SCALE = Item("spo2_scale", default="1")
AVPU = Item("avpu")
NOT_ALERT = Item("avpu", {"gcs": _LOW_GCS}, _NOT_ALERT, counts_confusion=True)
LOW_GCS = Item("gcs", {"avpu": _NOT_ALERT}, _LOW_GCS, counts_confusion=True)
CONFUSION = Item("confusion", {"avpu": _NOT_ALERT, "gcs": _LOW_GCS})
