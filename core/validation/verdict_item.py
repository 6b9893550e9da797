"""One answer to one question about a model, in words."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["good", "caution", "poor", "note", "pending"]

# A sign and a word for each status, so that none relies on colour.
SIGNS: dict[Status, str] = {"good": "✓", "caution": "?", "poor": "✗", "note": "–", "pending": "…"}
WORDS: dict[Status, str] = {
    "good": "Passed",
    "caution": "In doubt",
    "poor": "Failed",
    "note": "Note",
    "pending": "Pending",
}


@dataclass(frozen=True)
class VerdictItem:
    topic: str  # such as "sample_size" or "calibration"
    status: Status
    headline: str
    sentence: str
    evidence: tuple[str, ...] = ()
