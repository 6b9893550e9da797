"""Notes on single values that sway a whole evaluation. They name no patient and no value."""

import numpy as np

from core.arrays import Bools, Floats
from core.phrases import listed
from core.sample import Sample
from core.validation.evaluation import Evaluation
from core.validation.paired import squared_errors

# Among fewer rows, one can stand out with nothing amiss.
FEWEST_TO_STAND_OUT = 30
# A wild value lies this many times the range of the others beyond them.
RANGES_BEYOND = 10


def wild_predictors_note(sample: Sample) -> str:
    if len(sample) < FEWEST_TO_STAND_OUT:
        return ""
    wild = np.flatnonzero(_has_wild_value(sample.X) & ~sample.categorical)
    if not len(wild):
        return ""
    names = listed(sample.features[index].name for index in wild)
    return (
        f"One value lies far beyond all the others in {names}. "
        "Check that it is not mistyped: scaled beside it, the others look alike to most models, "
        "and triage takes any value up to it as within range."
    )


def wild_error_note(evaluation: Evaluation) -> str:
    held_out = evaluation.held_out
    if held_out.outcome.is_binary or len(held_out) < FEWEST_TO_STAND_OUT * held_out.repeat_count:
        return ""
    by_row = np.bincount(evaluation.row, squared_errors(held_out))
    if 2 * by_row.max() <= by_row.sum():
        return ""
    return (
        f"A single row accounts for {by_row.max() / by_row.sum():.0%} of the squared error, so "
        "MSE and R² say little about the rest. Look for a mistyped value."
    )


def _has_wild_value(X: Floats) -> Bools:
    low, high = np.fmin.reduce(X), np.fmax.reduce(X)
    between = (low < X) & (high > X)
    inner_low = X.min(axis=0, where=between, initial=np.inf)
    inner_high = X.max(axis=0, where=between, initial=-np.inf)
    beyond = np.maximum(high - inner_high, inner_low - low)
    others = np.minimum(inner_high - low, high - inner_low)
    wild: Bools = (inner_high > inner_low) & (beyond > RANGES_BEYOND * others)
    return wild
