"""How held-out patients fared at each level of prediction, in groups that single nobody out."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.discreet import Discreet
from wardlight.core.validation.predictions import Predictions

FEWEST_IN_GROUP = 5
_MOST_GROUPS = 200


@dataclass(frozen=True, eq=False)
class BinnedOutcomes(Discreet):
    """Group g holds predictions from `edges[g - 1]` up to `edges[g]`; the ends are open."""

    edges: Floats
    rows: Floats  # under repeated validation, the mean over the repeats
    totals: Floats  # of the outcome on the scale of triage, so for a binary one the events

    def between(self, low: float, high: float) -> tuple[float, float, float, float]:
        """The edges nearest to `low` and `high`, and the rows and the total between them."""
        edges = np.concatenate([[-np.inf], self.edges, [np.inf]])
        first = 0 if low < edges[1] else self._nearest(low)
        last = len(self.rows) if high > edges[-2] else self._nearest(high)
        rows, total = self.rows[first:last].sum(), self.totals[first:last].sum()
        return float(edges[first]), float(edges[last]), float(rows), float(total)

    def cut_for(self, sensitivity: float) -> float:
        """The highest edge that had at least that share of the events at or above it."""
        missed = np.cumsum(self.totals)[:-1]
        enough = self.edges[missed <= (1 - sensitivity) * self.totals.sum() + 1e-9]
        return float(enough[-1]) if len(enough) else 0.0

    def check(self) -> None:
        groups = (self.edges.size + 1,)
        if (
            self.edges.ndim != 1
            or not self.edges.size
            or not self.rows.shape == self.totals.shape == groups
        ):
            raise ValueError("The binned outcomes' arrays do not fit each other.")
        if (self.edges[1:] <= self.edges[:-1]).any() or (self.rows < 0).any():
            raise ValueError("The binned outcomes are out of order.")

    def _nearest(self, cut: float) -> int:
        return int(np.abs(self.edges - cut).argmin()) + 1


def bin_outcomes(predictions: Predictions, cuts: tuple[float, ...]) -> BinnedOutcomes:
    """The `cuts` are edges, so the bands that they make have exact rates."""
    predictions = predictions.known()
    order = np.argsort(predictions.triage_scores)
    predicted, patients = predictions.triage_scores[order], predictions.patients[order]
    fixed = sorted(set(cuts))
    edges = list(fixed)
    size = max(FEWEST_IN_GROUP * predictions.repeat_count, len(order) // _MOST_GROUPS)
    for start, stop in pairwise([0, *np.searchsorted(predicted, fixed).tolist(), len(order)]):
        for end in range(start + size, stop, size):
            sides = (patients[start:end], patients[end:stop])
            if predicted[end - 1] < predicted[end] and all(map(_is_a_crowd, sides)):
                edges.append(_round_number_between(predicted[end - 1], predicted[end]))
                start = end
    ordered = np.unique(edges)
    group = np.searchsorted(ordered, predictions.triage_scores, side="right")
    kind = predictions.outcome.type
    rows, totals = (
        np.bincount(group, weights, len(ordered) + 1) / predictions.repeat_count
        for weights in (
            predictions.weights,
            predictions.weighted(kind.triage_score(kind.certain(predictions.y))),
        )
    )
    return BinnedOutcomes(ordered, rows, totals)


def _is_a_crowd(patients: Ints) -> bool:
    # The first few nearly always settle it, which keeps a million rows quick.
    return any(len(np.unique(some)) >= FEWEST_IN_GROUP for some in (patients[:50], patients))


def _round_number_between(below: float, above: float) -> float:
    middle = (below + above) / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next((edge for edge in rounded if below < edge <= above), float(above))
