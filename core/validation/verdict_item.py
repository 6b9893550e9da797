"""One answer to one question about a model, in words."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from wardlight.core.phrases import counted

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


def overall(findings: Iterable[VerdictItem]) -> tuple[Status, str]:
    """One sentence for the whole verdict, which is as good as its worst answer."""
    statuses: list[Status] = [each.status for each in findings if each.status != "note"]

    def of_checks(status: Status) -> str:
        return f"{statuses.count(status)} of its {counted(len(statuses), 'check')}"

    if "poor" in statuses:
        return "poor", f"Do not rely on this model yet: it fails {of_checks('poor')}."
    if "caution" in statuses:
        return "caution", f"Treat this model with care: there is doubt on {of_checks('caution')}."
    if "pending" in statuses:
        return "pending", f"There is no verdict yet: it waits for {of_checks('pending')}."
    return "good", "This model passes its checks on these patients. Test it on others before use."
