"""What one cell says on its own: a number, a unit, a marker for missing, or a word."""

import math
import re
import unicodedata
from typing import NamedTuple

from wardlight.core.intake.names import tidy
from wardlight.core.intake.reading.plain import (
    COMMA,
    EXACT_DIGITS,
    NO_MARK,
    POINT,
    UNSURE_COMMA,
    UNSURE_POINT,
)

MISSING_MARKERS = frozenset(
    {
        "na",
        "n/a",
        "n.a.",
        "n.a",
        "nan",
        "nat",
        "null",
        "<na>",
        "\\n",
        "missing",
        "(null)",
        "(blank)",
    }
    | {sign * length for sign in "?-.–—_" for length in (1, 2, 3, 4)}
    | {"#n/a", "#na", "#nv", "#n/d", "#n/b", "#н/д", "#yok"}
)
# Among words these can be real answers, as None is for a drug.
_MISSING_AMONG_VALUES = frozenset(
    {"none", "unknown", "unk", "nd", "n.d.", "n/d", "nr", "nk", "k.a.", "/", "*", "x", "pending"}
    | {f"not {word}" for word in ("done", "available", "applicable", "measured", "recorded")}
)
_SPREADSHEET_ERROR = re.compile(r"#[¡¿]?[^\W\d]+(/0)?[!?]|#{3,}")

_SIMPLE_UNITS = (
    r"[kmµμunpfdc]?(?:g|l|mol|m|s|eq|iu|u|pa)[23]?|mcg|mmhg|cmh2o|bpm|rpm|lbs?|oz|in|ft|kcal|hz|db"
    r"|sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|h|d|days?|w(?:ee)?ks?|mos?|months?|y(?:ea)?rs?|y|yo"
    r"|units?|points?|percent|ratio|score|count|[$€£]|deg ?[cf]|celsius"
)
_UNIT = re.compile(
    rf"(?:{_SIMPLE_UNITS})\.?|[%‰]|[°º] ?[cf]?|(?:[x×*] ?)?10[\^*e]?\d+ ?/ ?\w+"
    rf"|[^\W\d]* ?/ ?(?:24 ?|100 ?)?(?:{_SIMPLE_UNITS}|hpf)(?:/[\w. ]+)?",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    r"(?P<bound>[<>]=?|=[<>]|[≤≥⩽⩾]|less than|greater than)? ?(?P<currency>[$€£])? ?(?P<sign>[+-]?)"
    r"(?P<digits>[0-9]{1,3}(?:[ '’][0-9]{3})+(?:[.,][0-9]+)?|[0-9]*(?:[.,][0-9]+)+|[0-9]+\.?)"
    r"(?P<exponent>[eE][+-]?[0-9]{1,3})?"
    r"(?P<unit> ?(?:[^\W\d]|[%‰°/×$€£]|\*(?=10))[^()]{0,20}?| 10[\^*]\d+/\w+)??"
    # A laboratory's flag for high or low.
    r"(?: ?[*↑↓!]+| HH?| LL| ?\([HL]\))?"
)
# Most words and dates are turned away by their first few letters.
_NO_NUMBER = re.compile(r"(?!less |greater )[A-Za-z]|[0-9]+[-/:][0-9]")
_MINUS_LAST = re.compile(r"[\d.,]+[.,]\d+-")  # as accounting systems write; 4- is a grade
_OR_MORE = re.compile(r"[1-9]\d+\+")  # an age of 90+; 3+ is a grade
_IN_BRACKETS = re.compile(r"\s*\( ?([0-9][0-9.,]*) ?\)\s*")
_PLAIN_SIGNS = str.maketrans("−–‐٫٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹·", "---.01234567890123456789.")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:([.,])(?:[0-9]{2,3}\1)*[0-9]{3})")


class Number(NamedTuple):
    value: float  # where the form is unsure, with its mark as the decimal mark
    form: int
    bound: str  # such as < or ≥, where the number is a limit
    unit: str
    spaced: bool  # between the number and its unit
    code_like: bool  # as a number it would lose leading zeros or final digits


def is_missing(text: str) -> bool:
    """Whether the text is blank or a marker for missing in any kind of column."""
    text = tidy(text)
    if text == "Na":  # sodium
        return False
    return not text or text.lower() in MISSING_MARKERS or bool(_SPREADSHEET_ERROR.fullmatch(text))


def is_missing_value(text: str) -> bool:
    """The same, where a number or a date belongs."""
    return is_missing(text) or tidy(text).lower() in _MISSING_AMONG_VALUES


def is_unit(text: str) -> bool:
    return len(text) < 30 and bool(_UNIT.fullmatch(unicodedata.normalize("NFKC", text)))


def has_unit(number: Number) -> bool:
    """Whether a known unit follows the number, and not the letter of stage 3D or of bed 12H."""
    return is_unit(number.unit) and (number.spaced or number.unit not in tuple("DdGHMSUY"))


def fold_unit(unit: str) -> str:
    unit = unicodedata.normalize("NFKC", unit).casefold().replace("μ", "u").replace(" ", "")
    unit = re.sub(r"^[x×*]?10[\^*e]?", "10^", unit)
    return re.sub(r"(?<=[a-z]{2})s?\.?$", "", unit)


def in_brackets(text: str) -> str | None:
    """The 2.5 of (2.5)."""
    match = _IN_BRACKETS.fullmatch(text)
    return match[1] if match else None


def parse_number(text: str) -> Number | None:
    """Read a number as people write one, with any bound before it and any unit after it."""
    if len(text) > 80 or _NO_NUMBER.match(text):
        return None
    if not text.isascii():
        # Raised digits would be flattened into the number: 10³ is not 103.
        text = re.sub(r"(?<=\d)(?=[²³¹⁰⁴-⁹])", "^", text)
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN_SIGNS)
    text = tidy(text).removeprefix("'")  # as typed into Excel to keep a cell as text
    if text.startswith('="') and text.endswith('"'):  # how exports keep Excel off leading zeros
        text = text[2:-1]
    if _MINUS_LAST.fullmatch(text):
        text = f"-{text[:-1]}"
    elif _OR_MORE.fullmatch(text):
        text = f"≥{text[:-1]}"
    match = _NUMBER.fullmatch(text)
    if match is None or (digits := _plain_digits(match["digits"])) is None:
        return None
    plain, form = digits
    if match["exponent"] and form in (UNSURE_POINT, UNSURE_COMMA):
        form += POINT - UNSURE_POINT
    value = float(match["sign"] + plain + (match["exponent"] or ""))
    if not math.isfinite(value):
        return None
    unit = match["unit"] or match["currency"] or ""
    if unit.strip() in ("C", "F") and 30 <= value <= 110:  # unlike stage 3C
        unit = f"°{unit.strip()}"
    code_like = match["digits"].isdigit() and (
        len(plain) > EXACT_DIGITS or (plain[0] == "0" != plain)
    )
    spaced = unit.startswith(" ") or not unit.isascii()
    return Number(value, form, match["bound"] or "", unit.strip(), spaced, code_like)


def _plain_digits(digits: str) -> tuple[str, int] | None:
    """The digits as Python writes them, and the form that they came in."""
    bare = re.sub("[ '’]", "", digits).removesuffix(".")
    last = max(bare.rfind("."), bare.rfind(","))
    if last < 0:
        return bare, NO_MARK
    whole, mark, fraction = bare[:last], bare[last], bare[last + 1 :]
    form = POINT if mark == "." else COMMA
    if mark in whole:  # 1,204,000: the other mark must be the decimal one
        grouped = _THOUSANDS.fullmatch(bare)
        return (bare.replace(mark, ""), POINT + COMMA - form) if grouped else None
    if whole and not whole.isdigit():
        grouped = _THOUSANDS.fullmatch(whole)
        return (f"{whole.replace(grouped[1], '')}.{fraction}", form) if grouped else None
    if _THOUSANDS.fullmatch(bare):
        form += UNSURE_POINT - POINT
    return f"{whole}.{fraction}", form
