"""Whether acting on a model beats doing without one."""

from dataclasses import replace
from math import sqrt

import numpy as np

from wardlight.core.arrays import Bools
from wardlight.core.phrases import counted
from wardlight.core.validation import cuts
from wardlight.core.validation.calibration import event_rate
from wardlight.core.validation.confusion import Confusion
from wardlight.core.validation.formats import SHARE, with_interval
from wardlight.core.validation.intervals import SURELY, Estimate
from wardlight.core.validation.metrics import METRICS
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.verdict_item import VerdictItem

# No cohort can show that a gain is exactly nothing, so a model fails when it is surely below this
# share of a perfect model's gain: in net benefit, and in variance explained.
SLIGHT_GAIN, SLIGHT_R2 = 0.1, 0.02


def net_benefit_finding(predictions: Predictions, flagged: Bools, cut: float) -> VerdictItem:
    """Net benefit beats treating none exactly when the flagged have the event more often than the
    threshold, and treating all when the rest have it less often. So two proportions decide it.
    """
    if not 0 < cut < 1:
        sentence = f"At a threshold of {cut:.0%} the decision does not depend on the model."
        return VerdictItem("benefit", "note", "No decision to weigh", sentence)
    unit = predictions.unit
    counts, odds = Confusion.of(predictions, flagged), cut / (1 - cut)
    above, below = event_rate(predictions, flagged), event_rate(predictions, ~flagged)
    of_model = (counts.tp - counts.fp * odds) / counts.total
    of_all = (counts.tp + counts.fn - (counts.fp + counts.tn) * odds) / counts.total
    alarms = f"{1 / odds:,.0f}" if odds < 0.01 else f"{1 / odds:.3g}"
    evidence = (
        f"Net benefit per 100 {unit}: {100 * of_model:z.1f} with the model, {100 * of_all:z.1f} "
        "treating all and 0 treating none.",
        f"A threshold of {cuts.printed(cut)} means accepting {counted(alarms, 'false alarm')} "
        "for each event found.",
        f"The event rate was {with_interval(SHARE, above)} among those flagged, and "
        f"{with_interval(SHARE, below)} among the rest. To be of use, the first must lie above "
        "the threshold and the second below it.",
    )
    rival = "treating all" if of_all > 0 else "treating none"
    if cuts.cut_near(predictions.mean(predictions.y)) == cuts.cut_near(cut):
        rival = "treating all or none"
    gain = 100 * (of_model - max(of_all, 0))
    opening = f"At a threshold of {cuts.printed(cut)}, acting on it"
    # Needing both intervals clear allows for the usual widening, but not for erratic fits.
    erratic = max(predictions.widening / sqrt(2), 1)
    if above.stretched(erratic).low > cut > below.stretched(erratic).high:
        sentence = f"{opening} is worth {gain:.2g} more events found per 100 {unit} than {rival}."
        return VerdictItem("benefit", "good", "Beats treating all or none", sentence, evidence)
    is_slight = _most_gain(predictions, flagged, cut, above, below) < SLIGHT_GAIN
    return unproven(opening, rival, gain > 1e-9, is_slight, evidence)


def _most_gain(
    predictions: Predictions, flagged: Bools, cut: float, above: Estimate, below: Estimate
) -> float:
    """The most that the intervals allow, as a share of a perfect model's gain."""
    share = event_rate(replace(predictions, y=flagged.astype(np.float64)))
    above, below = (rate.stretched(SURELY * predictions.widening) for rate in (above, below))
    over_none = share.high * (np.fmin(above.high, 1) - cut)
    over_all = (1 - share.low) * (cut - np.fmax(below.low, 0))
    rate = predictions.mean(predictions.y)
    return float(min(over_none, over_all) / min(rate * (1 - cut), (1 - rate) * cut))


def explained_finding(overall: dict[str, Estimate]) -> VerdictItem:
    """For a continuous outcome, doing without a model is to give everyone the average."""
    r2 = overall["r2"]
    evidence = tuple(
        f"{METRICS[name].label} {with_interval(METRICS[name], overall[name])}."
        for name in ("r2", "rmse", "mae")
    )
    if r2.low > 0:
        sentence = (
            f"It explains {r2.value:.0%} of the variance among patients that it had not seen."
        )
        return VerdictItem("benefit", "good", "Beats the average", sentence, evidence)
    opening = "In patients that it had not seen, it"
    is_slight = r2.stretched(SURELY).high < SLIGHT_R2
    return unproven(opening, "the average", r2.value > 0, is_slight, evidence)


def unproven(
    opening: str, rival: str, is_ahead: bool, is_slight: bool, evidence: tuple[str, ...]
) -> VerdictItem:
    if is_slight:
        how = "barely" if is_ahead else "no"
        sentence = f"{opening} did {how} better than {rival}, and any true gain is slight at most."
        return VerdictItem(
            "benefit", "poor", f"{how.title()} better than {rival}", sentence, evidence
        )
    if is_ahead:
        sentence = f"{opening} did better than {rival}, but by no more than chance could explain."
        return VerdictItem("benefit", "caution", "Benefit uncertain", sentence, evidence)
    sentence = f"{opening} did no better than {rival}, though more patients might show a gain."
    return VerdictItem("benefit", "caution", "No benefit shown", sentence, evidence)
