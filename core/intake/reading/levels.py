"""Categories and free text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wardlight.core.intake.names import tidy
from wardlight.core.intake.reading.classifications import zeros_matter
from wardlight.core.intake.reading.grid import TEXT, bytes_of, flags
from wardlight.core.intake.reading.remembered import ColumnSchema
from wardlight.core.intake.reading.scan import Distinct, cancellably
from wardlight.core.intake.reading.spelling import MISSING_MARKERS, is_missing
from wardlight.core.intake.table import OddCell, Reason
from wardlight.core.intake.words import NO, UNKNOWN, YES

YES_OR_NO = dict.fromkeys(NO, 0) | dict.fromkeys(YES, 1)
# What a word stands for in a column of 0 and 1.
ONE_OR_ZERO = (
    YES_OR_NO
    | dict.fromkeys(("negative", "neg", "absent"), 0)
    | dict.fromkeys(("positive", "pos", "present"), 1)
)


def _meanings(*sides: str) -> dict[str, str]:
    return {word: side for side in sides for word in side.split()}


_SURVIVAL = _meanings("alive survived survivor living", "dead died deceased death expired")
# Answers that mean the same, in a column that holds little else.
_SYNONYMS = [
    {word: str(answer) for word, answer in YES_OR_NO.items()},
    _meanings("f female woman", "m male man"),
    _meanings("negative neg -ve -", "positive pos +ve +"),
    _SURVIVAL,
]
_FRACTION = re.compile(r"(-?\d+)[.,](\d{1,2}|\d{4,})")


def fold_level(text: str) -> str:
    """The form in which categories are compared: no case, extra space or full stop, 2.0 as 2."""
    text = unicodedata.normalize("NFKC", tidy(text))
    if text.endswith(".") and text[-2:-1].isalpha():
        text = text[:-1]
    if number := _FRACTION.fullmatch(text):
        return f"{number[1]}.{number[2]}".rstrip("0").removesuffix(".")
    return text if text in ("AA", "Aa", "aa") else text.casefold()  # genotypes differ by case


def read_levels(
    texts: pa.Array,
    codes: frozenset[str],
    name: str,
    cohort: ColumnSchema | None,
) -> tuple[pd.Categorical, list[OddCell], list[tuple[str, str]]]:
    """The categories, the cells taken as missing, and each (spelling, level) that was merged."""
    distinct = Distinct(texts)
    spellings = list(map(tidy, cancellably(distinct.texts())))
    if cohort:
        known, numbered, as_written = cohort.levels, bool(cohort.aliases), cohort.zeros_matter
    else:
        known, numbered = (), False
        as_written = zeros_matter(name, [text for text in spellings if not is_missing(text)])
    fold = str.casefold if as_written else fold_level
    folded = list(map(fold, cancellably(spellings)))
    # Under codes of its own, or beside a 2 and no 0, a 1 need not mean yes.
    numbered = numbered or ("2" in folded and "0" not in folded)
    level_of = {fold(level): level for level in known}
    signs = any(text.startswith("+") for text in level_of or folded)  # then - is a result
    reasons: dict[int, Reason] = {
        place: "missing"
        for place, (text, key) in enumerate(zip(spellings, folded, strict=True))
        if key in codes or (is_missing(text) and key not in level_of and not (signs and key == "-"))
    }
    uses: Counter[str] = Counter()
    for place, count in enumerate(distinct.counts.tolist()):
        if place not in reasons:
            uses[spellings[place]] += count
    synonyms = _synonyms(level_of or set(map(fold, uses)), {*level_of, *folded})
    by_meaning = {synonyms.get(key, key): level for key, level in level_of.items()}
    chosen = {}
    for spelling, _ in uses.most_common():
        key = fold(spelling)
        if numbered and key.isdigit():
            level_of.setdefault(key, spelling)
        chosen[spelling] = level_of.get(key) or by_meaning.setdefault(
            synonyms.get(key, key), spelling
        )
    levels = sorted({*chosen.values(), *known})
    number = {level: place for place, level in enumerate(levels)}
    recoded = np.array([number[chosen[text]] if text in chosen else -1 for text in spellings])
    values = pd.Categorical.from_codes(recoded[distinct.codes], pd.Index(levels, dtype="str"))
    merged = [(spelling, level) for spelling, level in chosen.items() if spelling != level]
    return values, distinct.odd_cells(reasons), merged


def f_may_be_female(folded: Collection[str]) -> bool:
    """F means false only beside a T."""
    return "t" not in folded and "true" not in folded


def _synonyms(levels: Collection[str], spellings: Collection[str]) -> dict[str, str]:
    levels = set(levels) - UNKNOWN
    best = max(_SYNONYMS, key=lambda words: sum(level in words for level in levels))
    inside = sum(level in best for level in levels)
    # Words for death mean the same however many other fates the column holds.
    synonyms = _SURVIVAL | (best if inside * 2 > len(levels) else {})
    if "false" in synonyms and f_may_be_female(spellings):
        del synonyms["f"]
    return synonyms


def synonym_among(levels: Sequence[str], text: str) -> str | None:
    """The one level that means the same as the text, where the column holds both answers."""
    for sides in _SYNONYMS:
        meanings = {sides[key]: level for level in levels if (key := fold_level(level)) in sides}
        other_codes = any(level.isdigit() and level not in sides for level in levels)
        if len(meanings) == 2 and fold_level(text) in sides and not other_codes:
            return meanings[sides[fold_level(text)]]
    return None


def read_text(texts: pa.Array, codes: frozenset[str]) -> tuple[pa.Array, list[OddCell]]:
    """The text without the spaces around it, and the cells taken as missing."""
    trimmed = pc.utf8_trim_whitespace(texts)
    untidy = ~flags(pc.string_is_ascii(trimmed)) | flags(pc.starts_with(trimmed, "'"))
    if untidy.any():
        tidied = pa.array(map(tidy, cancellably(trimmed.filter(untidy).to_pylist())), TEXT)
        trimmed = pc.replace_with_mask(trimmed, untidy, tidied)
    markers = pa.array(["", *MISSING_MARKERS, *codes], TEXT)
    # No marker ends in a digit, as most identifiers do.
    offsets, letters = bytes_of(trimmed)
    last = letters[offsets[1:] - 1] if len(letters) else np.zeros(len(trimmed))
    suspect = (last < ord("0")) | (last > ord("9")) | (np.diff(offsets) == 0) | bool(codes)
    lower = pc.utf8_lower(trimmed.filter(suspect))
    suspect[suspect.copy()] = flags(pc.or_(pc.is_in(lower, markers), pc.starts_with(lower, "#")))
    if not suspect.any():
        return trimmed, []
    distinct = Distinct(texts, np.flatnonzero(suspect))
    gone = np.array([is_missing(text) or tidy(text).lower() in codes for text in distinct.texts()])
    suspect[distinct.rows] = gone[distinct.codes]
    odd = distinct.odd_cells(dict.fromkeys(np.flatnonzero(gone).tolist(), "missing"))
    return pc.if_else(suspect, pa.scalar(None, TEXT), trimmed), odd
