"""What a check of past lists found, in words."""

from math import isnan

from wardlight.core.audit.audit import Audit
from wardlight.core.audit.drift import FEWEST
from wardlight.core.phrases import counted, listed
from wardlight.core.validation.formats import with_interval
from wardlight.core.validation.metrics import METRICS
from wardlight.core.validation.verdict_item import VerdictItem

ACTING = (
    "Acting on a list changes outcomes. If patients at high risk were treated sooner, fewer events "
    "than expected may mean that the list works, and recalibrating would then understate the risk "
    "of those left untreated."
)


def headline(audit: Audit) -> str:
    total = audit.overall
    if not total.known:
        return f"None of the {counted(total.patients, 'patient')} has an outcome yet."
    found = audit.yardstick.in_words(total.observed, total.expected, total.comparison)
    return f"Of {counted(total.known, 'patient')} with an outcome, {found}."


def cautions(audit: Audit) -> tuple[str, ...]:
    """What qualifies the figures, and so stands above them."""
    found = (
        audit.models_note,
        _unread(audit),
        _waiting(audit),
        _censoring(audit),
        *audit.joined.notes,
    )
    return tuple(filter(None, found))


def findings(audit: Audit) -> tuple[VerdictItem, ...]:
    return (_calibration(audit), *_ranking(audit), *_missed(audit), _inputs(audit))


def _unread(audit: Audit) -> str:
    if not (rows := audit.outcomes.unread):
        return ""
    return (
        f"In {counted(rows, 'row')}, {audit.outcome.column} is not written as it was in the "
        "cohort, so those patients count as waiting."
    )


def _waiting(audit: Audit) -> str:
    total = audit.overall
    if not total.waiting:
        return ""
    who = f"No outcome is known yet for {total.waiting:,} of {counted(total.patients, 'patient')}"
    expected = audit.answered["predicted"].sum()
    return f"{who}. {audit.yardstick.of_waiting(total.observed, total.waiting, expected)}"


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
        when = f" by the list of {date}" if date else ""
        sentence = (
            f"The gap passed what chance explains{when}. Look for a change in patients, care or "
            "records. If it is here to stay, recalibrate the model."
        )
        way = audit.yardstick.above if is_above else audit.yardstick.below
        return VerdictItem("calibration", "poor", f"{way} than the model expected", sentence)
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
    what = audit.yardstick.bad_outcome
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
