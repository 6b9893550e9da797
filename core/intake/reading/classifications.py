"""Codes from a classification, such as ICD-9's 250.00 and V58.61, which only look like numbers."""

import math
import re
from collections.abc import Collection

from wardlight.core.intake.words import names_classification, names_identifier, names_nominal

_ICD9 = re.compile(r"(?:[0-9]{3}|V[0-9]{2}|E[0-9]{3})(?:\.?[0-9]{1,2})?", re.IGNORECASE)
_SMALL = re.compile(r"-?[0-9]{1,2}(?:\.0)?")
_DECIMAL = re.compile(r"[0-9]+\.[0-9]+")
_FEWEST_STEPS = 5
_WIDEST_STEP = 3
_WIDEST_PADDING = 4


def zeros_matter(name: str, levels: Collection[str]) -> bool:
    """Whether 250.0 and 250.00 are two of these categories, and not two spellings of a number."""
    return any(map(_DECIMAL.fullmatch, levels)) and holds_codes(name, levels)


def holds_codes(name: str, spellings: Collection[str]) -> bool:
    """Whether these different spellings are codes, by their column's name or by their form.

    A few small whole numbers are left as numbers: under "ICD", 0 and 1 are a defibrillator.
    """
    if names_classification(name):
        return not all(map(_SMALL.fullmatch, spellings))
    codes = list(filter(_ICD9.fullmatch, spellings))
    if len(codes) < 0.9 * len(spellings):
        return False
    unlike_numbers = [code for code in codes if code[0].isalpha()]
    # A measurement has such zeros too, where two laboratories write it differently.
    if not _fill_a_scale([code for code in codes if code[0].isdigit()]):
        unlike_numbers += [
            code
            for code in codes
            if code[0] == "0" or (code[-2] == "." and f"{code}0" in spellings)
        ]
    # One E101 among measurements may be an analyser's error, but then few have two decimals.
    two_decimals = any(code[-3] == "." for code in codes)
    return len(unlike_numbers) >= (1 if two_decimals else 2)


def are_padded_measurements(name: str, spellings: Collection[str]) -> bool:
    """As 086 and 120 are. Codes leave wide gaps, or else take every number from 1 up."""
    numbers = {int(text) for text in spellings if text.isdecimal() and len(text) <= _WIDEST_PADDING}
    if len(numbers) < max(_FEWEST_STEPS, 0.8 * len(spellings)):
        return False
    step = math.gcd(*numbers)
    counted = min(numbers) <= step and len(numbers) * step >= 0.9 * max(numbers)
    return not (counted or names_identifier(name) or names_nominal(name)) and _fill_a_scale(numbers)


def _fill_a_scale(numbers: Collection[str | int]) -> bool:
    """Whether the middle half lie close together, as results do. Codes leave wide gaps."""
    wholes = sorted({int(float(number)) for number in numbers})
    middle = wholes[len(wholes) // 4 : len(wholes) - len(wholes) // 4]
    widest = _WIDEST_STEP * math.gcd(*wholes)  # a blood pressure may be rounded to 5 or 10
    return len(middle) >= _FEWEST_STEPS and middle[-1] - middle[0] < widest * len(middle)
