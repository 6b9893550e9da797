"""What every threshold would do: ROC, precision-recall and net benefit, as bounded summaries.

All three come from `flagged_counts`. scikit-learn's curves neither average folds nor bound their
number of points, which is most of the work here.
"""

from dataclasses import replace

import numpy as np

from wardlight.core.arrays import Bools, Floats
from wardlight.core.validation.predictions import Predictions

MOST_POINTS = 200
DECISION_THRESHOLDS = np.arange(1, 100) / 100


def flagged_counts(predictions: Predictions, thresholds: Floats) -> tuple[Floats, Floats]:
    """True and false positives among rows whose risk is at or above each threshold."""

    def at_or_above(rows: Bools) -> Floats:
        risks = predictions.predicted[rows]
        below = np.searchsorted(np.sort(risks), thresholds)
        if predictions.weights is None:
            return (len(risks) - below).astype(np.float64)
        return np.append(predictions.weights[rows][np.argsort(-risks)].cumsum()[::-1], 0)[below]

    event = predictions.y == 1
    return at_or_above(event), at_or_above(~event)


def roc(predictions: Predictions) -> tuple[Floats, Floats]:
    """1 − specificity and sensitivity, from flagging nobody to flagging all.

    The folds' curves are averaged by their pairs, so the area is the AUROC. The average is of
    points that flag the same share of patients, so that one late event, in a fold that has few,
    does not hide the early ones of the other folds.
    """
    predictions = predictions.known()
    ranked = replace(predictions, predicted=predictions.ranked_by)
    along, across, pairs = [], [], []
    rate = predictions.mean(predictions.y) if len(predictions) else 0.0
    for part in map(ranked.take, predictions.comparable()):
        if len(np.unique(part.y)) == 2:
            true, false = flagged_counts(part, np.append(np.inf, _falling_cuts(part)))
            along.append(rate * true / true[-1] + (1 - rate) * false / false[-1])
            across.append(true / true[-1] - false / false[-1])
            pairs.append(true[-1] * false[-1])
    if not pairs:
        return np.empty(0), np.empty(0)
    steps = np.unique(np.concatenate(along))
    each = [np.interp(steps, *curve) for curve in zip(along, across, strict=True)]
    above = np.average(each, axis=0, weights=pairs)
    # Rounding must not let either axis step back.
    x, y = np.maximum.accumulate([steps - rate * above, steps + (1 - rate) * above], axis=1)
    if len(steps) > MOST_POINTS + 1:
        x, y = (np.interp(np.linspace(0, 2, MOST_POINTS), x + y, axis) for axis in (x, y))
    return x.clip(0, 1), y.clip(0, 1)


def precision_recall(predictions: Predictions) -> tuple[Floats, Floats]:
    """Sensitivity and precision."""
    true, false = flagged_counts(predictions, _falling_cuts(predictions.known()))
    return true / max(true[-1], 1), true / (true + false)


def net_benefit(predictions: Predictions, thresholds: Floats = DECISION_THRESHOLDS) -> Floats:
    true, false = flagged_counts(predictions, thresholds)
    everyone = predictions.weighted(np.ones(len(predictions))).sum()
    return np.asarray((true - false * thresholds / (1 - thresholds)) / everyone)


def net_benefit_of_all(event_rate: float, thresholds: Floats = DECISION_THRESHOLDS) -> Floats:
    return event_rate - (1 - event_rate) * thresholds / (1 - thresholds)


def _falling_cuts(predictions: Predictions) -> Floats:
    risks = predictions.predicted
    cuts = np.unique(risks)
    if len(cuts) > MOST_POINTS:
        # Spaced within each outcome, so that the curve is as fine where events are rare.
        shares = np.linspace(0, 1, MOST_POINTS // 2)
        sides = [risks[predictions.y == y] for y in np.unique(predictions.y)]
        cuts = np.unique([np.quantile(side, shares, method="lower") for side in sides])
    return cuts[::-1]
