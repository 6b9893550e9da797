"""What a check of past lists found, in words."""

from math import isnan

from wardlight.core.audit.audit import Audit
from wardlight.core.audit.drift import FEWEST
from wardlight.core.phrases import counted, listed
from wardlight.core.validation.formats import AMOUNT, RATIO, with_interval
from wardlight.core.validation.metrics import METRICS
from wardlight.core.validation.verdict_item import VerdictItem

ACTING = (
    "Acting on a list changes outcomes. If patients at high risk were treated sooner, fewer events "
    "than expected may mean that the list works, and recalibrating would then understate the risk "
    "of those left untreated."
)


def subject(audit: Audit) -> str:
    kind = audit.outcome.type
    if not audit.scale.is_risk:
        return kind.answer_name if kind.scale.is_reversible else f"{kind.subject}, as an urgency"
    return kind.subject if audit.outcome.horizon else kind.risk_of.event_label


def headline(audit: Audit) -> str:
    total, name = audit.overall, subject(audit)
    if not total.known:
        return f"None of the {counted(total.patients, 'patient')} has an outcome yet."
    start = f"Of {counted(total.known, 'patient')} with an outcome"
    if not audit.scale.is_risk:
        means = (AMOUNT.format(each) for each in (total.observed, total.expected))
        return f"{start}, the mean of {name} was {', against a prediction of '.join(means)}."
    ratio = f": a ratio of {with_interval(RATIO, total.comparison)}" * total.comparison.is_defined
    return (
        f"{start}, {total.observed:,.0f} had “{name}”, where the model expected "
        f"{total.expected:,.1f}{ratio}."
    )


def cautions(audit: Audit) -> tuple[str, ...]:
    """What qualifies the figures, and so stands above them."""
    found = (audit.models_note, _waiting(audit), _censoring(audit), *audit.joined.notes)
    return tuple(filter(None, found))


def findings(audit: Audit) -> tuple[VerdictItem, ...]:
    return (_calibration(audit), *_ranking(audit), *_missed(audit), _inputs(audit))


def _waiting(audit: Audit) -> str:
    total = audit.overall
    if not total.waiting:
        return ""
    who = f"No outcome is known yet for {total.waiting:,} of {counted(total.patients, 'patient')}"
    expected = audit.answered["predicted"].sum()
    if not (audit.scale.is_risk and expected):
        return f"{who}. They are left out, and may differ from those whose outcome came sooner."
    least, most = total.observed / expected, (total.observed + total.waiting) / expected
    return (
        f"{who}. They are not counted as free of the event. Events are often known sooner, so the "
        f"rest may look worse than they are. Once all are known, observed over expected will lie "
        f"between {least:.2f} and {most:.2f}."
    )


def _censoring(audit: Audit) -> str:
    followed, horizon = audit.answered.dropna(subset="row"), audit.outcome.horizon
    if not (horizon and audit.outcomes.follow_up and len(followed)):
        return ""
    follow_up = audit.outcomes.follow_up.take(followed["row"].to_numpy(int))
    if not (follow_up.lost.any() and follow_up.is_sound):
        return ""
    return (
        f"Allowing for those censored before {horizon.span()}, the risk by then is "
        f"{follow_up.incidence(horizon.time):.1%}, where the model expected "
        f"{followed['predicted'].mean():.1%}."
    )


def _calibration(audit: Audit) -> VerdictItem:
    if audit.alarm:
        date, is_above = audit.alarm
        more, fewer = (
            ("More events", "Fewer events") if audit.scale.is_risk else ("Higher", "Lower")
        )
        when = f" by the list of {date}" if date else ""
        sentence = (
            f"The gap passed what chance explains{when}. Look for a change in patients, care or "
            "records. If it is here to stay, recalibrate the model."
        )
        title = f"{more if is_above else fewer} than the model expected"
        return VerdictItem("calibration", "poor", title, sentence)
    if audit.can_tell:
        sentence = "Outcomes have not strayed from its answers by enough to raise the alarm."
        return VerdictItem("calibration", "good", "No alarm", sentence)
    what = "the odds have doubled or halved" if audit.is_bounded else "it runs high or low"
    sentence = (
        f"There is no alarm, but the outcomes so far cannot rule out that {what}. Check again "
        "with more lists and outcomes."
    )
    return VerdictItem("calibration", "caution", "Too early to tell", sentence)


def _ranking(audit: Audit) -> list[VerdictItem]:
    if not audit.auroc.is_defined:
        return []
    card = audit.saved.card if audit.saved else None
    before = (card.recalibration or card.development).metrics.get("auroc") if card else None
    # Another kind's AUROC is of other pairs, or weighs them for censoring.
    is_alike = before and audit.outcome.event_label and audit.overall.is_settled
    sentence = f"AUROC is {with_interval(METRICS['auroc'], audit.auroc)}"
    if is_alike and before and not isnan(before.value):
        sentence += f", against {METRICS['auroc'].format(before.value)} before"
    if audit.auroc.high < 0.5:
        sentence += ". Check that this is the event that the model predicts"
        return [VerdictItem("ranking", "poor", "The order is the wrong way round", f"{sentence}.")]
    return [VerdictItem("ranking", "note", "The order of patients", f"{sentence}.")]


def _missed(audit: Audit) -> list[VerdictItem]:
    if audit.fared_badly.empty:
        return []
    what = "the event" if audit.scale.is_risk else "an outcome in the high band's range"
    sentence = (
        f"Of {counted(len(audit.fared_badly), 'patient')} with {what}, "
        f"{len(audit.missed):,} had not been in the high band on any list."
    )
    return [VerdictItem("missed", "note", f"{len(audit.missed):,} missed", sentence)]


def _inputs(audit: Audit) -> VerdictItem:
    if audit.drift is None:
        why = (
            f"It takes {FEWEST} earlier and {FEWEST} later patients, on lists that hold the inputs."
        )
        return VerdictItem("inputs", "note", "Inputs not compared", why)
    if not audit.drift:
        sentence = "No input of the latest patients has clearly moved or gone missing."
        return VerdictItem("inputs", "good", "Inputs steady", sentence)
    names = listed(dict.fromkeys(each.input for each in audit.drift), 4)
    sentence = f"{names}. Ask whether a unit, a test or the patients have changed."
    return VerdictItem("inputs", "caution", "Inputs have drifted or gone missing", sentence)
