"""What a column's heading says that it measures, and in which unit."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from wardlight.core.clinical.catalogue import Measurement, catalogue
from wardlight.core.clinical.units import Unit, parse_unit

_LONGEST = 120
# Words that change nothing, and those that say when or which. Any other word, such as "urine",
# "delta" or "log", makes it another measurement.
_NEUTRAL = re.compile(
    "serum|plasma|blood|level|levels|value|result|lab|labs|vital|vitals|patient|concentration"
    "|count|abs|absolute|high|sensitivity|sensitive|hypersensitive|hs|at|on|in|of"
)
_WHICH = re.compile(
    "admission|adm|baseline|initial|triage|arrival|ed|icu|first|last|min|max|mean|median|avg|lowest"
    r"|highest|peak|worst|fasting|resting|day|(?:d|day|t|v|h)?\d\d?(?:h|hr)?"
)
_COUNTED = re.compile(r"#|count|\babs|计数", re.IGNORECASE)
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")


@dataclass(frozen=True)
class Recognised:
    measurement: Measurement
    unit: Unit | None  # if the heading states one
    ambiguous: bool  # the name often means something else, as RR does
    which: tuple[str, ...]  # such as "max" or "day", "3"


@lru_cache(maxsize=65536)
def recognise(heading: str) -> tuple[Recognised, ...]:
    """What the heading may mean: "Lymphocytes" is a count or a share, and "Stage" is nothing."""
    if len(heading) > _LONGEST or not _may_be_known(heading):
        return ()
    for name, stated in _splits(heading):
        found = []
        for measurement, ambiguous, which in _named(name):
            unit = measurement.unit(stated) if stated else None
            is_share = measurement.name.endswith("_share")
            if (unit or not stated) and not (is_share and _COUNTED.search(heading)):
                found.append(Recognised(measurement, unit, ambiguous and not unit, which))
        if found:
            return tuple(found)
    return ()


def split_unit(heading: str) -> tuple[str, str]:
    """ "CRP (mg/L)" is "CRP" and "mg/L". Only a unit in brackets counts, whatever it measures."""
    for found in _BRACKETS.finditer(heading):
        if parse_unit(found[1]):
            return f"{heading[: found.start()]}{heading[found.end() :]}".strip(), found[1].strip()
    return heading, ""


def _may_be_known(heading: str) -> bool:
    """A quick test, since a file may have thousands of headings such as gene_1234."""
    if not heading.isascii():
        return True
    word = re.search("[A-Za-z]+", heading)
    if not (word and re.fullmatch("[A-Z]+|[A-Z]?[a-z]+", word[0])):
        return bool(word)
    first = word[0].lower()
    return bool(first in _beginnings() or _NEUTRAL.fullmatch(first) or _WHICH.fullmatch(first))


@cache
def _beginnings() -> frozenset[str]:
    return frozenset(key[:end] for key in _index() for end in range(1, len(key) + 1))


def _splits(heading: str) -> Iterator[tuple[str, str]]:
    """The ways to part a heading into a name and a unit."""
    name, unit = split_unit(
        unicodedata.normalize("NFC", heading).replace("（", "(").replace("）", ")")
    )
    if not unit and "%" in name and not re.search("g ?%", name):
        name, unit = name.replace("%", " "), "%"
    yield name, unit
    if unit:
        # "Urea (mg/dL) (2)" has been tried. Only an abbreviation may still help.
        yield from ((short, unit) for short in _abbreviations(name))
        return
    for gap in re.finditer(r"[ _,./-]+|(?<=[a-z])(?=[A-Z])", name):
        before, after = name[: gap.start()], name[gap.end() :]
        if not _named(before):
            continue
        # As in crp_mg_l and crp_mgdl.
        slashed = re.sub(r"(?i)(?<=[^/])[_ .]?([dmu]?l|m2|min)$", r"/\1", after, count=1)
        for text in (after, f"/{after}", slashed, re.sub("_(?!.*_)", "/", after)):
            if parse_unit(text):
                yield before, text
    yield from ((short, "") for short in _abbreviations(name))


def _abbreviations(name: str) -> Iterator[str]:
    """ "Lactate dehydrogenase (LDH)" says one thing twice, unlike "Sodium (urine)"."""
    if found := _BRACKETS.search(name):
        outside = _BRACKETS.sub(" ", name)
        if {each[0].name for each in _named(found[1])} & {each[0].name for each in _named(outside)}:
            yield outside


def _words(name: str) -> list[str]:
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", plain)
    if re.search("[<>=≤≥]|[^\\W\\d] ?/ ?[^\\W\\d]", spaced):  # a cut-off or a ratio
        return []
    return [w for w in re.findall(r"[^\W_]+", spaced.casefold()) if not _NEUTRAL.fullmatch(w)]


def _named(name: str) -> list[tuple[Measurement, bool, tuple[str, ...]]]:
    """The longest run of words that is a name, where the others only say when or which."""
    words = _words(name)
    own = [place for place, word in enumerate(words) if not _WHICH.fullmatch(word)]
    for start in range(own[0] + 1 if own else 0):
        for end in range(len(words), own[-1], -1):
            if found := _index().get("".join(words[start:end])):
                return [(*each, (*words[:start], *words[end:])) for each in found]
    return []


@cache
def _index() -> dict[str, list[tuple[Measurement, bool]]]:
    index = defaultdict(list)
    for measurement in catalogue().values():
        for ambiguous, names in ((False, measurement.names), (True, measurement.ambiguous)):
            for key in {"".join(_words(name)) for name in names}:
                index[key].append((measurement, ambiguous))
    return dict(index)
