"""Whether a column holds numbers, dates, categories or free text."""

import re
from collections import Counter

import numpy as np

from wardlight.core.intake.reading.classifications import are_padded_measurements, holds_codes
from wardlight.core.intake.reading.dates import EXCEL_DAYS, dates_from_numbers, looks_like_date
from wardlight.core.intake.reading.grid import spread
from wardlight.core.intake.reading.levels import YES_OR_NO, fold_level
from wardlight.core.intake.reading.numbers import shared_suffix
from wardlight.core.intake.reading.plain import BLANK, OTHER, POINT
from wardlight.core.intake.reading.scan import Scanned
from wardlight.core.intake.reading.spelling import (
    Number,
    has_unit,
    in_brackets,
    is_missing_value,
    parse_number,
)
from wardlight.core.intake.table import Kind
from wardlight.core.intake.words import names_classification, names_identifier, words_in

_SAMPLE = 600
_GLANCE = 50  # cells that settle a column of nothing but dates, or of words that all differ
_FEW_LEVELS = 12
_MOST_LEVELS = 200
_STRAY_SHARE = 0.1
_NAMES_AN_IDENTIFIER = re.compile(r"(?i:(?<![a-z])(?:id|mrn|identifier)(?![a-z]))|[a-z]I[Dd]\b")
_NAMES_A_CODE = re.compile(r"(?<![a-z])(?:icd|zip|postcode)(?![a-z])", re.IGNORECASE)
_NAMES_A_DATE = re.compile(
    r"\b(?:(?:birth|admit|adm|visit|sample|test|start|end)?date|\w*datum|fecha|dob|datetime|timestamp)\b|日期"
)
_NAMES_A_MOMENT = re.compile(
    r"\b(?:time|dt|dttm|admi(?:t|tted|ssion)|arriv\w+|collect\w+|drawn|sampled|taken|onset"
    r"|discharged?|zeit\w*)\b|时间"
)
_RECENT_DAYS = (32_874, 54_789)  # 1990 to 2049, as a spreadsheet counts


def find_kind(scanned: Scanned, name: str) -> Kind:
    other = scanned.counts[OTHER]
    plain = len(scanned.forms) - scanned.counts[BLANK] - other
    if plain and _numbers_are_dates(scanned, name):
        return "date"
    identifies = bool(_NAMES_AN_IDENTIFIER.search(name))
    if plain and _may_hold_codes(scanned, name) and holds_codes(name, _spellings(scanned)):
        return _kind_of_words(scanned)
    if not other:
        return "text" if identifies and _numbers_merge(scanned) else "number"

    rows = np.flatnonzero(scanned.forms == OTHER)
    if not plain and other > 2 * _GLANCE:
        glance = set(scanned.texts.take(rows[spread(other, _GLANCE)]).to_pylist())
        dated = sum(map(looks_like_date, glance))
        if dated == len(glance):
            return "date"
        if len(glance) == _GLANCE and not (dated or any(map(parse_number, glance))):
            return _kind_of_words(scanned)
    sample = Counter(scanned.texts.take(rows[spread(other, _SAMPLE)]).to_pylist())
    weight = other / sample.total()
    numbers = {
        text: parse_number((plain and in_brackets(text)) or text)
        for text in sample
        if not is_missing_value(text)
    }
    if not numbers:
        return "number" if plain else "category"
    suffix = "" if plain else shared_suffix(numbers.values())
    sorts = {text: _sort(text, number, suffix) for text, number in numbers.items()}
    tally: Counter[str] = Counter()
    for text, sort in sorts.items():
        tally[sort] += sample[text]
    dates, words, codes, bounds, spelled = (
        tally[sort] * weight for sort in ("date", "word", "code", "bound", "number")
    )
    exact = plain + spelled + codes
    strays = max(1, _STRAY_SHARE * (exact + bounds + words + dates))
    if dates >= words + exact + bounds:
        return "date"
    if identifies and (codes or spelled or (words and exact)):
        return "text"
    if _NAMES_A_CODE.search(name) and (codes or words):
        return _kind_of_words(scanned)
    if codes > strays and not (
        _has_fractions(scanned) or are_padded_measurements(name, _spellings(scanned))
    ):
        return "text" if _kind_of_words(scanned) == "text" or _all_differ(scanned) else "category"
    words += dates
    if exact and words <= min(strays, exact + bounds):
        return "number"
    if exact and _mostly_measured(scanned, sorts, exact + bounds >= words):
        return "number"
    return _kind_of_words(scanned)


def _may_hold_codes(scanned: Scanned, name: str) -> bool:
    """A quick look, which passes over nearly every measurement."""
    if names_classification(name):
        return True
    if not (scanned.counts[OTHER] or scanned.counts[POINT]) or scanned.values[0] < 100:
        return False
    glance = scanned.values[:_GLANCE].tolist()
    repeats = len(set(glance)) < 0.8 * len(glance)
    return bool(scanned.counts[OTHER] or repeats) and not any(value < 100 for value in glance)


def _spellings(scanned: Scanned) -> list[str]:
    """The different spellings in a sample of the cells, without those for missing."""
    rows = np.flatnonzero(scanned.forms != BLANK)
    sample = scanned.texts.take(rows[spread(len(rows), _SAMPLE)]).unique().to_pylist()
    return [text.strip() for text in sample if not is_missing_value(text)]


def _sort(text: str, number: Number | None, suffix: str) -> str:
    if looks_like_date(text):
        return "date"
    if number is None or not (number.unit in ("", suffix) or has_unit(number)):
        return "word"
    return "code" if number.code_like else "bound" if number.bound else "number"


def _mostly_measured(scanned: Scanned, sorts: dict[str, str], majority: bool) -> bool:
    """Many words among numbers: remarks on a measurement, or some of a few grades such as 3a?"""
    values = np.unique(scanned.values[~np.isnan(scanned.values)])
    if set(values[:3]) <= {0, 1} and all(fold_level(text) in YES_OR_NO for text in sorts):
        return majority
    words = sum(sort in ("word", "date") for sort in sorts.values())
    different = len(values) + len(sorts) - words
    varied = different > _FEW_LEVELS or _has_fractions(scanned) or (values > 20).sum() > 2
    return bool(varied) and different >= words * (1 if majority else 3)


def _has_fractions(scanned: Scanned) -> bool:
    return bool((scanned.values % 1 > 0).any())


def _all_differ(scanned: Scanned) -> bool:
    return len(scanned.texts.unique()) == len(scanned.texts)


def _numbers_merge(scanned: Scanned) -> bool:
    """Identifiers such as 1.1 and 1.10."""
    return _has_fractions(scanned) and len(np.unique(scanned.values)) < len(scanned.texts.unique())


def _numbers_are_dates(scanned: Scanned, name: str) -> bool:
    """Under a name that only hints at a date, every number must be a recent day."""
    if np.fmax.reduce(scanned.values[:_SAMPLE]) < EXCEL_DAYS[0]:
        return False
    words = " ".join(words_in(name))
    values = scanned.values[~np.isnan(scanned.values)]
    if _NAMES_A_DATE.search(words):
        return bool(np.isnat(dates_from_numbers(values)).mean() < _STRAY_SHARE)
    if values.max() > 1e11 and not names_identifier(name):
        # Other numbers so long are seldom valid times, unless they are a day and a running number.
        moments = dates_from_numbers(values)
        seconds = (moments - moments.astype("datetime64[D]")) / np.timedelta64(1, "s")
        counted = (seconds > 0) & (seconds < 2 * 3600)
        return bool(np.isnat(moments).mean() < _STRAY_SHARE and counted.mean() < 0.5)
    recent = _RECENT_DAYS[0] <= values.min() and values.max() < _RECENT_DAYS[1]
    return bool(recent and _NAMES_A_MOMENT.search(words))


def _kind_of_words(scanned: Scanned) -> Kind:
    filled = scanned.texts
    if scanned.counts[BLANK]:
        filled = filled.filter(scanned.forms != BLANK)
    spellings = filled.take(spread(len(filled), 20 * _SAMPLE)).unique()
    if len(spellings) > 3 * _MOST_LEVELS:
        return "text"
    levels = len({YES_OR_NO.get(text, text) for text in map(fold_level, spellings.to_pylist())})
    if levels > _MOST_LEVELS or (levels > _FEW_LEVELS and levels * 2 > len(filled)):
        return "text"
    return "text" if levels == len(filled) > 5 else "category"
