"""The published ReliefF and RReliefF: each visited row's neighbours vote on every feature."""

from dataclasses import dataclass

import numpy as np

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import OutcomeKind, outcome_type
from wardlight.core.relief.sampling import draw_rows
from wardlight.core.relief.space import Space, class_codes

NEIGHBOURS = 10
# RReliefF weighs the neighbour of rank r by exp(−(r/σ)²). This σ is MATLAB's.
RANK_WIDTH = 50.0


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
    neighbours: int = NEIGHBOURS,
    seed: int = 0,
    *,
    patients: Ints | None = None,
    exact: bool = False,
) -> Floats:
    """One weight per column of `X`, which has no gaps and holds categories as codes.

    ReliefF over any number of classes, or RReliefF if the outcome has an order. A neighbour is
    never a row of the same patient. Large tables are sampled (see `sampling_note`) unless `exact`.
    """
    by_class = not outcome_type(kind).has_order()
    classes = class_codes(y, kind) if by_class else np.zeros(len(y), np.int64)
    visited, searched = draw_rows(classes, X.shape[1], seed, exact)
    space = Space(X, categorical, classes, patients, searched)
    found = space.nearest(visited, neighbours)
    if by_class:
        votes = _class_votes(classes, visited, found >= 0)
    else:
        amounts = outcome_type(kind).amounts(y)
        votes = _regression_votes(amounts, visited, space.order[found], found >= 0)
    return space.weighted_gaps(visited, found, votes)


def row_vote(
    X: Floats,
    y: Floats,
    categorical: Bools,
    row: int,
    neighbours: int = NEIGHBOURS,
    *,
    patients: Ints | None = None,
) -> RowVote:
    """The hits and misses of one row, and how they move ReliefF's weights."""
    classes, visited = class_codes(y, "binary"), np.array([row])
    space = Space(X, categorical, classes, patients, np.arange(len(y)))
    found = space.nearest(visited, neighbours)
    hits, misses = found[0, classes[row]], np.delete(found[0], classes[row], axis=0)
    return RowVote(
        hits=space.order[hits[hits >= 0]],
        misses=space.order[misses[misses >= 0]],
        contribution=space.weighted_gaps(
            visited, found, _class_votes(classes, visited, found >= 0)
        ),
    )


def _class_votes(classes: Ints, visited: Ints, present: Bools) -> Floats:
    """A difference counts against a feature for a hit, and for it, by class share, for a miss."""
    counts = np.bincount(classes)
    shares = counts / np.maximum(len(classes) - counts, 1)[:, None]
    np.fill_diagonal(shares, -1.0 if len(counts) > 1 else 0.0)
    each = shares[classes[visited]] / (np.maximum(present.sum(axis=2), 1) * len(visited))
    return np.asarray(present * each[:, :, None])


def _regression_votes(y: Floats, visited: Ints, others: Ints, present: Bools) -> Floats:
    """A neighbour is a miss as far as its outcome differs, and a hit for the rest."""
    if np.ptp(y) == 0:
        return np.zeros(present.shape)
    ranks = np.arange(1, present.shape[2] + 1)
    closeness = np.where(present, np.exp(-((ranks / RANK_WIDTH) ** 2)), 0.0)
    closeness /= np.maximum(closeness.sum(axis=2, keepdims=True), np.finfo(float).tiny)
    differs = np.abs(y[others] - y[visited, None, None]) / np.ptp(y)
    miss, hit = closeness * differs, closeness * (1.0 - differs)
    return np.asarray(miss / (miss.sum() or 1.0) - hit / (hit.sum() or 1.0))
