"""Further inputs for each measurement, with which a regression draws a smooth curve through it."""

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.fitting.preparation import VALUE, Preparation
from wardlight.core.models.splines import bends, spline_knots

KNOTS = 5
# The SD of the gentlest bend, where the straight line has 1. The k-th has 1/k of that, so one
# penalty holds back a wiggle harder than a bend, and a bend harder than a slope.
BEND = 0.6
MOST_BENT = 200  # measurements; beyond that no cohort can tell their bends from noise


def with_bends(ranked: Preparation, X: Floats) -> Preparation:
    """A spline of each rank. It is tabulated at the rank's own knots, so it adds no new shape."""
    measured = np.flatnonzero(ranked.level == VALUE)
    if len(measured) > MOST_BENT:
        return ranked
    copied, scores = list(range(len(ranked.source))), list(ranked.knot_scores)
    for at in measured.tolist():
        values, table = X[:, ranked.source[at]], ranked.knot_scores[at]
        ranks = np.interp(values[~np.isnan(values)], ranked.knots[at], table)
        for bend in _smoothest_first(ranks, table).T if len(ranks) else ():
            copied.append(at)
            scores.append(bend)
    arrays = {name: array[copied] for name, array in vars(ranked).items()}
    arrays["centre"][len(ranked.source) :], arrays["scale"][len(ranked.source) :] = 0, 1
    return Preparation(**arrays | {"knot_scores": np.array(scores)})


def _smoothest_first(ranks: Floats, table: Floats) -> Floats:
    """The bends at `table`, made uncorrelated with the line and with each other."""
    knots = spline_knots(ranks, KNOTS)
    line, curved = np.column_stack([np.ones(len(ranks)), ranks]), bends(ranks, knots)
    straight = np.linalg.lstsq(line, curved)[0]
    rest = curved - line @ straight
    variances, axes = (each[..., ::-1] for each in np.linalg.eigh(rest.T @ rest / len(ranks)))
    real = variances > 1e-9
    sizes = BEND / np.arange(1, real.sum() + 1) / np.sqrt(variances[real])
    tabulated = bends(table, knots) - straight[0] - np.outer(table, straight[1])
    return np.asarray(tabulated @ axes[:, real] * sizes)
