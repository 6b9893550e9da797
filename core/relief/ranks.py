"""Relief on ranks, the default: fair to every kind of column, and blind to its scale."""

import math

import numpy as np
from scipy.special import chdtrc, chdtri

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import OutcomeKind, outcome_type
from wardlight.core.errors import WardlightError
from wardlight.core.relief.sampling import draw_rows
from wardlight.core.relief.space import NOT_FINITE, Space, class_codes

NEIGHBOUR_SHARE = 0.3
FEWEST_NEIGHBOURS, MOST_NEIGHBOURS = 10, 50
# The weight among neighbours rests on few pairs, so this many standard errors are taken off it.
CAUTION = 1.5


def usual_neighbours(y: Floats, kind: OutcomeKind) -> int:
    """A share of the rarer outcome's rows, or of half the rows if the outcome is continuous."""
    rarer = min(np.bincount(class_codes(y, kind)).min(), len(y) / 2)
    return min(max(round(NEIGHBOUR_SHARE * float(rarer)), FEWEST_NEIGHBOURS), MOST_NEIGHBOURS)


def rank_relief_weights(
    X: Floats,
    y: Floats,
    categorical: Bools,
    kind: OutcomeKind,
    neighbours: int = FEWEST_NEIGHBOURS,
    seed: int = 0,
    *,
    patients: Ints | None = None,
    exact: bool = False,
) -> Floats:
    """For each column, the greater of its weight over all pairs and that among neighbours.

    All pairs show best what a column tells alone, and only neighbours show what it tells with
    others. Arguments are as for `relief_weights`, but classes are numbered from 0.
    """
    from wardlight.core.relief import rank_kernels

    classes = class_codes(y, kind)
    visited, searched = draw_rows(classes, X.shape[1], seed, exact)
    if len(searched) < len(y):
        X, y, classes = X[searched], y[searched], classes[searched]
        patients = None if patients is None else patients[searched]
        visited = np.searchsorted(searched, visited)
    rows = np.arange(len(y))
    patients = rows if patients is None else np.unique_inverse(patients).inverse_indices
    u = _contrasts(y, classes, kind)
    # Rows of one patient that share an outcome are worth little more than one of them.
    totals = np.concatenate([np.bincount(patients, each) for each in u])
    design_effect = max(float(totals @ totals) / u.size, 1.0)
    ranks, overall, spreads = _over_all_pairs(X, categorical, u, patients, design_effect)

    space = Space(ranks, categorical, classes, patients, rows, steps=2 * len(y))
    found = space.nearest(visited, neighbours)
    votes, shares = np.empty(found.shape), np.bincount(classes) / len(y)
    own = np.ascontiguousarray(u.T[visited]) / math.sqrt(len(u))
    squares = rank_kernels.vote(own, np.ascontiguousarray(u.T[space.order]), shares, found, votes)
    # Two rows are often each other's neighbours, which at most doubles the variance.
    margin = CAUTION * design_effect * math.sqrt(2 * squares)
    return np.maximum(overall, space.weighted_gaps(visited, found, votes) / spreads - margin)


def _contrasts(y: Floats, classes: Ints, kind: OutcomeKind) -> Floats:
    """Contrasts × rows, uncorrelated and each of mean 0 and variance 1.

    An outcome with an order has one, its rank. K classes have K − 1, and whichever are taken, the
    product of two rows is the same.
    """
    if not outcome_type(kind).has_order() and classes.max() > 1:
        design = np.column_stack([np.ones(len(y)), np.eye(classes.max() + 1)[classes, 1:]])
        return np.ascontiguousarray(np.linalg.qr(design).Q.T[1:] * math.sqrt(len(y)))
    y = outcome_type(kind).ranks(y)
    centred = y - y.sum() / len(y)
    return np.asarray(centred / (math.sqrt(centred @ centred / len(y)) or 1.0))[None]


def _over_all_pairs(
    X: Floats, categorical: Bools, u: Floats, patients: Ints, design_effect: float
) -> tuple[Floats, Floats, Floats]:
    """The table as ranks; and each feature's weight, and the SD of its gap between random rows."""
    from wardlight.core.relief import rank_kernels

    keys = np.empty(X.shape[::-1])
    if not rank_kernels.tag(np.ascontiguousarray(X, dtype=np.float64), keys):
        raise WardlightError(NOT_FINITE)
    keys.sort()
    ranks, (weights, part, spreads, freedom) = np.empty(X.shape), np.zeros((4, X.shape[1]))
    for contrast in u:
        rank_kernels.sweep(
            keys.view(np.int64), categorical, contrast, patients, ranks, part, spreads, freedom
        )
        weights += part / math.sqrt(len(u))
    if len(coded := freedom.nonzero()[0]):
        rows = len(X) / design_effect
        weights[coded] = _as_if_two_levels(weights[coded], len(u) * freedom[coded], len(u), rows)
    return ranks, weights, spreads


def _as_if_two_levels(weights: Floats, freedom: Floats, contrasts: int, rows: float) -> Floats:
    """The weights that chance would as seldom give to a yes-or-no column.

    By chance, ν + rows × weight × √ν is about χ² on ν degrees of freedom, whose shape depends on ν.
    """
    statistic = np.maximum(freedom + rows * weights * np.sqrt(freedom), 0)
    # Where the chance is too small for a float, the two statistics rise together.
    held = np.minimum(statistic, chdtri(freedom, 1e-300))
    matched: Floats = chdtri(contrasts, chdtrc(freedom, held)) + statistic - held
    return (matched - contrasts) / (rows * math.sqrt(contrasts))
