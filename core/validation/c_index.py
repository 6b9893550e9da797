"""Harrell's C: of two patients, how often the one whose event came first had the higher risk."""

from math import nan

import numpy as np

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.follow_up import COMPETING, EVENT
from wardlight.core.jit import kernel
from wardlight.core.validation.concordance import Concordance
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import ranking_interval
from wardlight.core.validation.predictions import Predictions


def c_index(predictions: Predictions) -> Estimate:
    """Over the whole follow-up, among patients whom one fit scored, as AUROC is."""
    assert predictions.follow_up is not None
    event = predictions.follow_up.ending == EVENT
    events = int(np.count_nonzero(predictions.count_by_patient(event)))
    return ranking_interval(_concordance(predictions), [events], predictions)


def _concordance(predictions: Predictions) -> Concordance:
    follow_up = predictions.follow_up
    assert follow_up is not None
    # After a competing event, the event never comes (Wolbers and colleagues).
    time = np.where(follow_up.ending == COMPETING, np.inf, follow_up.time)
    event, score = follow_up.ending == EVENT, predictions.ranked_by
    right, pairs = np.zeros((2, len(time)))
    for rows in predictions.comparable():
        rows = rows[np.lexsort((~event[rows], time[rows]))]
        rank = np.unique(score[rows], return_inverse=True)[1]
        right[rows], pairs[rows] = _count_pairs(time[rows], event[rows], rank)
    if not (total := pairs.sum() / 2):
        return Concordance(nan, np.full(predictions.patient_count, nan))
    value = float(right.sum() / pairs.sum())
    influence = np.bincount(predictions.patient_index, (right - value * pairs) / total)
    return Concordance(value, influence.astype(np.float64))


@kernel()
def _count_pairs(time: Floats, event: Bools, rank: Ints) -> tuple[Floats, Floats]:
    """For each row, in order of time: its pairs in the right order, and all its pairs.

    Two Fenwick trees count by rank the events that have passed and the rows still to come.
    """
    count = len(time)
    right, pairs = np.zeros(count), np.zeros(count)
    passed, coming = np.zeros(count + 1), np.zeros(count + 1)
    for row in range(count):
        _add(coming, rank[row], 1.0)
    start, events = 0, 0
    while start < count:
        end = start + 1
        while event[start] and end < count and event[end] and time[end] == time[start]:
            end += 1
        for row in range(start, end):
            _add(coming, rank[row], -1.0)
            right[row], pairs[row] = events - _below(passed, rank[row]), events
        for row in range(start, end if event[start] else start):
            right[row] += _below(coming, rank[row])
            pairs[row] += count - end
            _add(passed, rank[row], 1.0)
            events += 1
        start = end
    return right, pairs


@kernel()
def _add(tree: Floats, rank: int, amount: float) -> None:
    place = rank + 1
    while place < len(tree):
        tree[place] += amount
        place += place & -place


@kernel()
def _below(tree: Floats, rank: int) -> float:
    """Those of lower rank, and half of those tied."""
    total = 0.0
    for place in (rank, rank + 1):
        while place:
            total += tree[place]
            place -= place & -place
    return total / 2
