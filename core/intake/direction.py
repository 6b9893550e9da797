"""Which end of the outcome is worse. A wrong guess would turn the triage list upside down."""

import math

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats
from wardlight.core.dataset import End, Outcome
from wardlight.core.errors import WardlightError
from wardlight.core.intake import words
from wardlight.core.intake.table import Column, Table
from wardlight.core.intake.values import is_number

# Standard errors, past which a share or a gap is no accident.
_CLEAR = 3.3
_MOST_OF_A_COHORT = 0.6


def named_as_good(column: Column) -> bool:
    return words.names_good_outcome(column.label or column.name)


def why_it_may_be_good(table: Table, name: str, kept: Bools, marked: Bools, known: Bools) -> str:
    """A reason to doubt that the `marked` value is the bad one, or "". Both cover the kept rows."""
    column = table.column(name)
    if named_as_good(column):
        return "its name suggests a good outcome"
    if any(map(words.names_death, column.titles)):
        return ""
    count, share = known.sum(), marked[known].mean()
    if share > _MOST_OF_A_COHORT and 2 * (share - 0.5) * math.sqrt(count) > _CLEAR:
        return "most patients have it, as with a good outcome"
    for other in table.columns:
        if other.kind == "number" and any(map(words.names_age, other.titles)):
            ages = table.values[other.name][kept].where(known)
            if _correlation(ages, marked.astype(float)) * math.sqrt(ages.count()) < -_CLEAR:
                return "younger patients have it, as with a good outcome"
            break
    return ""


def check_worse(outcome: Outcome, values: pd.Series, y: Floats, worse: End) -> None:
    """Where an event or the levels already say which end is worse, `worse` must agree."""
    rises = not is_number(values) or _correlation(values, outcome.type.ranks(y)) >= 0
    if rises != (worse == "high") and outcome.levels:
        raise WardlightError(
            f"The worse values that you gave are not the {worse} end of {outcome.column}. Check "
            "them, or leave the end unsaid."
        )
    if rises != (worse == "high"):
        raise WardlightError(
            f"The list puts the likeliest “{outcome.type.subject}” first, which is not the {worse} "
            f"end of {outcome.column}. Name the worse values as the event, or leave the end unsaid."
        )


def require_worse(outcome: Outcome) -> None:
    """Before a model is handed to triage."""
    if outcome.lacks_worse_end:
        raise WardlightError(
            f"Is a high or a low {outcome.name} worse? The list starts from that end, so say "
            "high or low.",
            "worse",
            {"worse": None},
        )


def _correlation(values: pd.Series, other: Floats) -> float:
    present = values.notna().to_numpy()
    a, b = values.to_numpy(float)[present], other[present]
    if len(a) < 2 or not (np.ptp(a) and np.ptp(b)):
        return 0.0
    return float(np.corrcoef(a, b)[0, 1])
