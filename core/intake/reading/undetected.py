"""A test that found nothing, written as a word among its results."""

import re

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.intake.reading.codes import is_code
from wardlight.core.intake.reading.levels import fold_level
from wardlight.core.intake.table import Column
from wardlight.core.intake.words import words_in

# "ND" is not among these, since it is also short for "not done".
_NOTHING_FOUND = re.compile(
    r"n[eé]g(?:ati(?:ve?|f|v[oa]|ef))?|-ve|阴性|non[- ]?reactive|no growth|bdl|blq|bloq"
    r"|(?:target )?(?:not|none?|un)[- ]?detect(?:ed|able)|nicht nachweisbar|ind[eé]tectable"
    r"|(?:< ?|below (?:the )?)(?:l?lo[dq]|m?dl|(?:lower )?(?:limit of )?(?:detect|quanti)[a-z ]*)"
)
_FIRST_CYCLE, _LAST_CYCLE = 5, 45.0


def says_undetected(text: str) -> bool:
    return bool(_NOTHING_FOUND.fullmatch(fold_level(text)))


def undetected_value(name: str, results: Floats) -> float | None:
    """What such a word stands for: 0, which is below every result in any unit.

    A PCR's cycle threshold runs the other way, and on a scale with a sign the word is no result.
    """
    low, high = np.fmin.reduce(results, initial=np.inf), np.fmax.reduce(results, initial=0)
    if low < 0:
        return 0.0 if all(map(is_code, np.unique(results[results < 0]).tolist())) else None
    cycles = {"ct", "cq", "cycle"}.intersection(words_in(name))
    return _LAST_CYCLE if cycles and low >= _FIRST_CYCLE and high <= _LAST_CYCLE else 0.0


def undetected_later(column: Column, results: Floats) -> float | None:
    """The same for later files. Where the cohort wrote <0.01, a 0 would be unlike anyone in it."""
    value = undetected_value(column.key, results)
    limits = [cell.value for cell in column.odd_cells if cell.reason == "censored"]
    if value == 0 and limits and (lowest := float(np.fmin.reduce(results))) in limits:
        return lowest
    return value
