"""Relief's weights: each visited row's neighbours vote on every feature."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.errors import WardlightError
from core.relief.sampling import draw_rows, pair_cost
from core.sample import OutcomeKind
from core.work import checkpoint, on_all_cores

# RReliefF weighs the neighbour of rank r by exp(−(r/σ)²). This σ is MATLAB's.
RANK_WIDTH = 50.0
# Feature comparisons between two chances to cancel.
COMPARISONS_PER_STEP = 1_000_000_000


@dataclass(frozen=True)
class RowVote:
    """One row's part in ReliefF."""

    hits: Ints  # the nearest rows with its outcome, nearest first
    misses: Ints  # the nearest rows with each other outcome
    contribution: Floats  # per feature; the weights are the mean of this over all rows


def relief_weights(
    X: Floats,
    y: Floats,
    categorical: Bools,
    kind: OutcomeKind,
    neighbours: int = 10,
    seed: int = 0,
    *,
    patients: Ints | None = None,
    exact: bool = False,
) -> Floats:
    """One weight per column of `X`, which has no gaps and holds categories as codes.

    ReliefF over any number of classes, or RReliefF if `kind` is continuous. A neighbour is never
    a row of the same patient. Large tables are sampled (see `sampling_note`) unless `exact`.
    """
    continuous = kind == "continuous"
    classes = np.zeros(len(y), np.int64) if continuous else _class_codes(y)
    everyone = np.arange(len(y))
    visited, searched = (everyone, everyone) if exact else draw_rows(classes, X.shape[1], seed)
    space = _Space(X, categorical, classes, patients, searched)
    found = space.nearest(visited, neighbours)
    if continuous:
        votes = _regression_votes(y, visited, space.order[found], found >= 0)
    else:
        votes = _class_votes(classes, visited, found >= 0)
    return space.weighted_gaps(visited, found, votes)


def row_vote(
    X: Floats,
    y: Floats,
    categorical: Bools,
    row: int,
    neighbours: int = 10,
    *,
    patients: Ints | None = None,
) -> RowVote:
    """The hits and misses of one row, and how they move ReliefF's weights."""
    classes, visited = _class_codes(y), np.array([row])
    space = _Space(X, categorical, classes, patients, np.arange(len(y)))
    found = space.nearest(visited, neighbours)
    hits, misses = found[0, classes[row]], np.delete(found[0], classes[row], axis=0)
    return RowVote(
        hits=space.order[hits[hits >= 0]],
        misses=space.order[misses[misses >= 0]],
        contribution=space.weighted_gaps(
            visited, found, _class_votes(classes, visited, found >= 0)
        ),
    )


class _Space:
    """The searched rows, scaled and sorted by class. `order` maps their places back to `X`."""

    def __init__(
        self, X: Floats, categorical: Bools, classes: Ints, patients: Ints | None, searched: Ints
    ) -> None:
        from core.relief import compiled

        if len(X) < 2:
            raise WardlightError("Relief needs at least two rows to compare.")
        X = np.ascontiguousarray(X, dtype=np.float64)
        low, span, finite = compiled.extremes(X)
        if not finite:
            raise WardlightError("Relief needs a finite value in every cell.")
        self.order = searched[np.argsort(classes[searched], kind="stable")]
        self._starts = np.searchsorted(classes[self.order], np.arange(classes.max() + 2))
        self._patients = self.order if patients is None else patients[self.order].astype(np.int64)
        self._rows, *self._fixed = compiled.encode(X, self.order, low, span, categorical)
        self._places = np.empty(len(X), np.int64)
        self._places[self.order] = np.arange(len(searched))

    def nearest(self, visited: Ints, neighbours: int) -> Ints:
        from core.relief import compiled
        from core.relief.lanes import WIDTH

        if neighbours < 1:
            raise WardlightError("Relief needs at least one neighbour.")
        k = min(int(neighbours), len(self.order))

        def search(places: Ints) -> Ints:
            return compiled.nearest(
                self._rows, *self._fixed, self._patients, self._starts, places, k
            )

        places = self._places[visited]
        row_cost = len(self.order) * (pair_cost(self._rows.shape[1]) + k)
        step = WIDTH * max(1, COMPARISONS_PER_STEP // (row_cost * WIDTH))
        if len(places) <= step:
            checkpoint()
            return search(places)
        steps = [places[first : first + step] for first in range(0, len(places), step)]
        return np.concatenate(list(on_all_cores(search, steps)))

    def weighted_gaps(self, visited: Ints, found: Ints, votes: Floats) -> Floats:
        from core.relief import compiled

        total = compiled.weighted_gaps(self._rows, self._places[visited], found, votes)
        return np.asarray(total)


def _class_codes(y: Floats) -> Ints:
    return np.searchsorted(np.unique(y), y)


def _class_votes(classes: Ints, visited: Ints, present: Bools) -> Floats:
    """A difference counts against a feature for a hit, and for it, by class share, for a miss."""
    counts = np.bincount(classes)
    shares = counts / np.maximum(len(classes) - counts, 1)[:, None]
    np.fill_diagonal(shares, -1.0 if len(counts) > 1 else 0.0)
    each = shares[classes[visited]] / (np.maximum(present.sum(axis=2), 1) * len(visited))
    return np.asarray(present * each[:, :, None])


def _regression_votes(y: Floats, visited: Ints, others: Ints, present: Bools) -> Floats:
    """A neighbour is a miss as far as its outcome differs, and a hit for the rest."""
    closeness = present * np.exp(-((np.arange(1, present.shape[2] + 1) / RANK_WIDTH) ** 2))
    closeness /= np.maximum(closeness.sum(axis=2, keepdims=True), np.finfo(float).tiny)
    differs = np.abs(y[others] - y[visited, None, None]) / (np.ptp(y) or 1.0)
    miss, hit = closeness * differs, closeness * (1.0 - differs)
    if np.ptp(y) == 0:
        return np.zeros_like(miss)
    return np.asarray(miss / (miss.sum() or 1.0) - hit / (hit.sum() or 1.0))
