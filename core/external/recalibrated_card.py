"""The verdict of a recalibrated model, which the cohort that it was recalibrated on gives."""

from dataclasses import replace

from wardlight.core.external.validation import External
from wardlight.core.triage.saved.card import ModelCard
from wardlight.core.validation import cuts
from wardlight.core.validation.evaluation import Cut
from wardlight.core.validation.verdict_item import VerdictItem

# Below this sensitivity or specificity, a flag says little about a patient.
LOPSIDED = 0.2


def judged_again(before: External, after: External) -> ModelCard:
    """The card of `after`, from one validation before the recalibration and one after it."""
    card = after.saved.card
    first = card.verdict if card.development_verdict is None else card.development_verdict
    # `after` can only find that these are the patients of the recalibration.
    overlap = [each for each in before.findings if each.topic == "overlap"]
    found = [_unless_by_design(each) for each in after.findings if each.topic != "overlap"]
    # A correction cannot mend, say, too few patients to learn from.
    judged = {each.topic for each in found}
    unmended = [
        replace(each, headline=f"{each.headline}, in development")
        for each in first
        if each.topic not in judged and each.status == "poor"
    ]
    verdict = (*overlap, *_lopsided_flags(after), *_learnt_from_codes(after), *found, *unmended)
    return replace(card, verdict=verdict, development_verdict=first)


def _unless_by_design(finding: VerdictItem) -> VerdictItem:
    """The correction was fitted to make calibration pass here, so only a failure is evidence."""
    if finding.topic != "calibration" or finding.status == "poor":
        return finding
    sentence = "It was corrected to fit these patients, so only others can test its calibration."
    return VerdictItem("calibration", "note", "Calibration not yet tested", sentence)


def _lopsided_flags(after: External) -> list[VerdictItem]:
    if not after.saved.outcome.type.has_threshold:
        return []
    counts = after.confusion
    cut: Cut = after.saved.card.threshold
    if after.metrics["specificity"].value < LOPSIDED:
        headline = "Flags nearly everyone"
    elif after.metrics["sensitivity"].value < LOPSIDED:
        headline = "Misses most events"
    else:
        return []
    sentence = (
        f"From a risk of {cuts.printed(cut)} it flags {counts.tp + counts.fp:,.0f} of "
        f"{counts.total:,.0f} {after.predictions.unit}. When you triage, set a threshold or a "
        "capacity that suits this population."
    )
    return [VerdictItem("flags", "caution", headline, sentence)]


def _learnt_from_codes(after: External) -> list[VerdictItem]:
    if not after.doubtful_codes:
        return []
    sentence = " ".join(after.doubtful_codes)
    return [VerdictItem("codes", "caution", "Recalibrated on doubtful values", sentence)]
