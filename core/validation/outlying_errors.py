"""A note on a single row that sways a whole evaluation. It names no patient and no value."""

import numpy as np

from wardlight.core.validation.evaluation import Evaluation
from wardlight.core.validation.paired import squared_errors

# Among fewer rows, one can stand out with nothing amiss.
FEWEST_TO_STAND_OUT = 30


def outlying_error_note(evaluation: Evaluation) -> str:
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
