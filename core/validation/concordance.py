"""AUROC as the share of pairs in the right order, among patients that one fit scored.

Each fold's fit has its own level and spread, and both lean against the patients that it did not
see. Pairs from two folds would count that lean as error, and pull a useless model well below 0.5.
"""

from dataclasses import dataclass
from math import nan, sqrt

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.validation.predictions import Predictions


@dataclass(frozen=True, eq=False)
class Concordance:
    value: float
    influence: Floats  # each patient's part in its error
    flat_share: float = 0.0  # of the pairs, those whose fit gave everyone the same score

    @property
    def error(self) -> float:
        """DeLong's standard error. A patient's rows and repeats count together."""
        return sqrt(self.influence @ self.influence)

    def minus(self, other: "Concordance") -> "Concordance":
        return Concordance(self.value - other.value, self.influence - other.influence)


def concordance(predictions: Predictions) -> Concordance:
    """Ties count a half."""
    event, score = predictions.y == 1, predictions.ranked_by
    right, pairs = np.zeros(len(event)), np.zeros(len(event))
    flat, sides = 0.0, [predictions.weighted(side) for side in (event, ~event)]
    for rows in predictions.comparable():
        _, rank = np.unique(score[rows], return_inverse=True)
        events, others = (np.bincount(rank, side[rows]) for side in sides)
        others_below = others.cumsum() - others / 2
        events_above = events.sum() - events.cumsum() + events / 2
        right[rows] = np.where(event[rows], others_below[rank], events_above[rank])
        pairs[rows] = np.where(event[rows], others.sum(), events.sum())
        flat += float(events @ others) if len(events) == 1 else 0
    if predictions.weights is not None:
        right, pairs = right * predictions.weights, pairs * predictions.weights
    if not (total := pairs[event].sum()):
        return Concordance(nan, np.full(predictions.patient_count, nan))
    value = float(right[event].sum() / total)
    influence = (right - value * pairs) / total
    for side in (event, ~event):
        count = np.count_nonzero(predictions.count_by_patient(side))
        influence[side] *= sqrt(count / (count - 1)) if count > 1 else nan
    by_patient = np.bincount(predictions.patient_index, influence)
    return Concordance(value, by_patient.astype(np.float64), float(flat / total))


def places(predictions: Predictions) -> Floats:
    """Each row's mid-rank among those that it can be compared with, from 0 to 1."""
    placed, weights = np.empty(len(predictions)), predictions.weighted(np.ones(len(predictions)))
    for rows in predictions.comparable():
        _, rank = np.unique(predictions.ranked_by[rows], return_inverse=True)
        counts = np.bincount(rank, weights[rows])
        placed[rows] = (counts.cumsum() - counts / 2)[rank] / counts.sum()
    return placed
