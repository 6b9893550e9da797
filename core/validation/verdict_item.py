"""One answer to one question about a model, in words."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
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


def passed_only_if(confirmed: bool, findings: Iterable[VerdictItem]) -> tuple[VerdictItem, ...]:
    """Hindsight among the predictors can pass any test, so until then a model can only fail one."""

    def withheld(item: VerdictItem) -> VerdictItem:
        topic = item.topic.replace("_", " ").capitalize()
        headline = f"{topic}: not judged until the predictors are confirmed"
        return replace(item, status="pending", headline=headline)

    return tuple(
        each if confirmed or each.status != "good" else withheld(each) for each in findings
    )
