"""A saved model in sentences: its card, its bands and its interval."""

from math import isclose

from wardlight.core.dataset import Outcome
from wardlight.core.intake.features import DATE_UNIT
from wardlight.core.intake.moment import values_used
from wardlight.core.intake.sentence import question_of
from wardlight.core.phrases import counted, listed
from wardlight.core.triage import wording
from wardlight.core.triage.bands import BY_HAND, HIGH, LOW, NAMES, Bands
from wardlight.core.triage.saved.card import PerformanceSummary
from wardlight.core.triage.saved.conformal import LEVEL
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation.formats import with_interval
from wardlight.core.validation.metrics import METRICS

_TOO_FEW = 5
_NOT_LOW = 0.1  # of a band's patients with the event


def question(saved: SavedModel) -> str:
    return question_of(saved.schema.choices, saved.outcome, len(saved.model.features))


def purpose(saved: SavedModel) -> str:
    findings = counted(len(saved.model.used_features), "finding")
    return f"It predicts {saved.outcome.type.answer_name} from {findings}."


def in_brief(saved: SavedModel) -> str:
    trial = saved.card.recalibration or saved.card.development
    how = "recalibrated on" if saved.card.recalibration else "from"
    title, figure = saved.outcome.type.answer_title, _performance(trial, saved.outcome)
    return f"{title}, {how} {counted(trial.patients, 'patient')} · {figure}"


def usual_values(saved: SavedModel, place: int) -> str:
    """Of the input at this place."""
    feature, summary = saved.schema.inputs[place], saved.input_summary
    if feature.is_categorical:
        return listed(feature.levels)
    if feature not in saved.model.features and not summary.quantiles[place].any():
        return "dates" if feature.unit == DATE_UNIT else "numbers"
    low, high, median = (values[place] for values in (summary.low, summary.high, summary.typical))
    start = wording.amount(feature, low).removesuffix(f" {feature.unit}")
    return f"{start} to {wording.amount(feature, high)}, median {wording.amount(feature, median)}"


def _performance(trial: PerformanceSummary, outcome: Outcome) -> str:
    name = outcome.type.card_metric
    metric, estimate = METRICS[name], trial.metrics.get(name)
    if estimate is None:
        return ""
    return f"{metric.label} {with_interval(metric, estimate)}"


def provenance(saved: SavedModel) -> list[str]:
    """From which patients it learnt, and how it was tested."""
    card, choices, trial = saved.card, saved.schema.choices, saved.card.development
    sentences = [f"It learnt from {_who(trial, saved.outcome)}."]
    sentences += [f"{each.name} is worked out as {each.formula}." for each in choices.derived]
    if choices.filters:
        sentences.append(f"Only rows with {listed(map(str, choices.filters))} were kept.")
    if saved.schema.reduces:
        sentences.append(f"It takes each patient's {values_used(choices)}.")
    sentences.append(f"Tested by {trial.how}: {_performance(trial, saved.outcome)}.")
    if (wanted := saved.threshold.sensitivity) and (reached := trial.metrics.get("sensitivity")):
        missed = ", which that test missed" if saved.threshold.is_missed_by(reached.value) else ""
        sentences.append(f"Its threshold was set for a sensitivity of {100 * wanted:g}%{missed}.")
    if card.recalibration:
        sentences.append(
            f"It was then recalibrated on {_who(card.recalibration, saved.outcome)}, where it had "
            f"{_performance(card.recalibration, saved.outcome)}. The bands' results come from "
            "those patients, so they flatter it a little."
        )
    if not choices.confirmed:
        sentences.append("Nobody has confirmed that its findings are all known at triage.")
    return sentences


def warnings(saved: SavedModel) -> list[str]:
    """The checks that the model failed."""
    return [f"{each.headline}." for each in saved.card.verdict if each.status == "poor"]


def band_names(saved: SavedModel, bands: Bands) -> tuple[str, ...]:
    """The last is not called low if a tenth of its patients had the event, or can expect to."""
    if not saved.outcome.type.scale.is_risk:
        return NAMES
    _, _, rows, events = saved.binned_outcomes.between(*bands.span(LOW))
    rate = events / rows if rows >= _TOO_FEW else bands.low
    return NAMES if rate < _NOT_LOW else (*NAMES[:LOW], "Less urgent")


def band_range(outcome: Outcome, bands: Bands, band: int) -> str:
    low, high = bands.span(band)
    if low == high or outcome.type.why_no_order:
        return "not in use"
    if bands.lowest_first and low == -float("inf"):
        return f"{wording.number(high)} or less"
    if bands.lowest_first and high == float("inf"):
        return f"over {wording.number(low)}"
    return wording.span(outcome, low, high)


def band_record(saved: SavedModel, bands: Bands, band: int) -> str:
    """How a band's patients fared when the model was tested."""
    if why := saved.outcome.type.why_no_order:
        return f"{why}. Mark them, and train the model again." * (band == BY_HAND)
    if band == BY_HAND:
        return "Too little data, or unlike anyone in the cohort."
    outcome, asked = saved.outcome, bands.span(band)
    if asked[0] == asked[1]:
        return ""
    low, high, rows, total = saved.binned_outcomes.between(*asked)
    who = "at recalibration" if saved.card.recalibration else "held out"
    if not (isclose(low, asked[0]) and isclose(high, asked[1])) and rows:
        who += f" at {wording.span(outcome, low, high)}"
    if rows < _TOO_FEW:
        return "Too few such patients were tested to say how they fare."
    return outcome.type.band_record(who, rows, total)


def caught(saved: SavedModel, bands: Bands) -> str:
    """The high band's sensitivity, where there is such a thing."""
    events = saved.binned_outcomes.totals.sum()
    kind = saved.outcome.type
    if kind.why_no_order or not (kind.scale.is_risk and events > 0):
        return ""
    share = saved.binned_outcomes.between(*bands.span(HIGH))[3] / events
    label = kind.risk_of.type.subject
    return f"When tested, the high band caught about {share:.0%} of those with “{label}”."


def answer_with_interval(saved: SavedModel, predicted: float) -> str:
    text = saved.outcome.type.scale.text(predicted)
    if saved.interval is None:
        return text
    reach = saved.interval.half_width
    return f"{text} ({wording.number(predicted - reach)} to {wording.number(predicted + reach)})"


def interval_note(saved: SavedModel) -> str:
    """Empty for a risk, which has no interval."""
    if saved.interval is None:
        return saved.outcome.type.why_no_interval
    note = (
        f"Each prediction has a {LEVEL:.0%} conformal interval of "
        f"±{wording.number(saved.interval.half_width)}."
    )
    if saved.interval.coverage is None:
        return note
    return f"{note} Checked patient by patient, it held {saved.interval.coverage:.0%} of outcomes."


def _who(trial: PerformanceSummary, outcome: Outcome) -> str:
    events = outcome.type.with_events(trial.events)
    return f"{counted(trial.patients, 'patient')} of {trial.cohort}{events}"
