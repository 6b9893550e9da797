"""Columns that mark a finding where it is present, and are left blank where it is not."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.reading.levels import fold_level
from wardlight.core.intake.words import FOUND, NOT_FOUND

NO = "no"


def is_tick(text: str, name: str) -> bool:
    """Such as x, 1 or yes; or the column's own name, as in "Diabetes" under Diabetes."""
    return fold_level(text) in FOUND or fold_name(text) == fold_name(name)


def holds_only_ticks(values: Floats | pd.Categorical, name: str) -> bool:
    if isinstance(values, np.ndarray):
        return bool(np.fmax.reduce(values) == 1 == np.fmin.reduce(values))
    return bool(len(values.categories)) and all(is_tick(x, name) for x in values.categories)


def blanks_as_no(
    values: pd.Categorical, blank: Bools, name: str, known: Sequence[str]
) -> pd.Categorical:
    """The categories with a "no" for each blank, and with one spelling for all ticks."""
    levels = [*known, *pd.Series(values).value_counts().index]
    no = next((level for level in levels if fold_level(level) in NOT_FOUND), NO)
    tick = next((level for level in levels if is_tick(level, name)), "")
    spellings = [
        no if fold_level(level) in NOT_FOUND else tick if is_tick(level, name) else level
        for level in values.categories
    ]
    texts = np.array([*spellings, None], dtype=object)[values.codes]
    texts[blank] = no
    return pd.Categorical(texts, pd.Index(sorted({*spellings, no}), dtype="str"))
