"""How the fits of one cross-validation differ, seen in what each predicts for the same rows."""

from dataclasses import replace

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.dataset import Dataset
from wardlight.core.validation.predictions import Predictions

MOST_COMMON_ROWS = 100
# The jackknife magnifies a fit's own randomness by the number of folds, so it needs a bound.
MOST_INSTABILITY = 3.0
# Two fits to one split show half their variance. This magnifies it about as ten folds would.
_LONE_SPLIT_FACTOR = 16
# Scores that vary by less than this share of their size differ only by rounding.
_ROUNDING = 1e-9


def common_rows(sample: Dataset) -> Floats:
    """The rows that every fit predicts. Their outcomes are never read."""
    return sample.X[:: -(-len(sample) // MOST_COMMON_ROWS)]


def allowing_for_fits(held_out: Predictions, common: Floats, folds: int) -> Predictions:
    """`common` is fits × common rows, and `folds` the number of fits in one repeat."""
    kind = held_out.outcome.type
    scores = np.array([kind.linear_score(predicted) for predicted in common])
    level, spread = scores.mean(axis=1), scores.std(axis=1)
    spread[spread <= _ROUNDING * np.abs(level)] = 0
    # The jackknife: how much of the predictions' variance other training patients would change.
    unsettled = (folds - 1 or _LONE_SPLIT_FACTOR) * float(
        (scores - level[:, None]).var(axis=0).mean()
    )
    whole = float(np.square(spread).mean())
    instability = min(unsettled / whole, MOST_INSTABILITY) if whole else float(folds > 1)
    held_out = replace(held_out, instability=instability)
    is_one_each = folds >= held_out.patient_count == len(common)
    if kind.rankings and is_one_each and held_out.fold is not None:
        # A fold of one patient holds no pair, so the fits are put on one scale instead.
        scale = np.where(spread > 0, spread, np.inf)[held_out.fold]
        beyond = kind.linear_score(held_out.predicted) - level[held_out.fold]
        return replace(held_out, standardised=(beyond / scale).round(9))
    return held_out
