"""Columns that mark a finding where it is present, and are left blank where it is not."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.reading.levels import fold_level
from wardlight.core.intake.words import CHECKS, CROSSES, FOUND, NOT_FOUND

NO = "no"


def is_tick(text: str, name: str) -> bool:
    """Such as x, 1 or yes; or the column's own name, as in "Diabetes" under Diabetes."""
    return fold_level(text) in FOUND or fold_name(text) == fold_name(name)


def ticks_among(texts: Collection[str], name: str) -> list[str]:
    """Beside a check mark, a cross may well mean no."""
    doubtful = CROSSES if CHECKS.intersection(map(fold_level, texts)) else ()
    return [text for text in texts if is_tick(text, name) and fold_level(text) not in doubtful]


def holds_only_ticks(values: Floats | pd.Categorical, name: str) -> bool:
    if isinstance(values, np.ndarray):
        return bool(np.fmax.reduce(values) == 1 == np.fmin.reduce(values))
    levels = values.categories.tolist()
    return bool(levels) and is_tick(levels[0], name) and ticks_among(levels, name) == levels


def blanks_as_no(
    values: pd.Categorical, blank: Bools, name: str, known: Sequence[str]
) -> pd.Categorical:
    """The categories with a "no" for each blank, and with one spelling for all ticks."""
    levels = [*known, *pd.Series(values).value_counts().index]
    no = next((level for level in levels if fold_level(level) in NOT_FOUND), NO)
    ticks = ticks_among(levels, name)
    tick = next(iter(ticks_among(known, name) or ticks), "")
    spellings = [
        no if fold_level(level) in NOT_FOUND else tick if level in ticks else level
        for level in values.categories
    ]
    texts = np.array([*spellings, None], dtype=object)[values.codes]
    texts[blank] = no
    return pd.Categorical(texts, pd.Index(sorted({*spellings, no}), dtype="str"))
