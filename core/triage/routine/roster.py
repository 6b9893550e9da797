"""Who is on a list, and which of them were on another. A reused bed is not the same patient."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wardlight.core.arrays import Bools, Ints
from wardlight.core.discreet import Discreet
from wardlight.core.intake import words
from wardlight.core.intake.identifiers import SHORTENED
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.reading.grid import TEXT, flags

_AGE, _SEX, _BIRTH, _WARD, _ARRIVAL, _STAY = "age", "sex", "birth", "ward", "arrival", "stay"
_OF_A_STAY = (_WARD, _ARRIVAL, _STAY)  # these change, and the patient is the same
_MONTHS = {
    month: str(number)
    for number, month in enumerate(re.findall("...", "janfebmaraprmayjunjulaugsepoctnovdec"), 1)
}
_NOBODY = pa.array(["", *words.NOBODY - {"0"}], TEXT)
_UNKNOWN = pa.array(["", "-", "u", *words.UNKNOWN], TEXT)
_SHORTENED = re.compile(SHORTENED, re.IGNORECASE)
_MOST_SHARING = 100  # one identifier; beyond that it names nobody
_WIDESPREAD = 0.4  # of identifiers now someone else's, which shows that they only count the rows


@dataclass(frozen=True, eq=False)
class Roster(Discreet):
    """The lines of a list, most urgent first, as the file spells them."""

    column: str  # the heading of the identifiers; "" if there are none
    identifiers: pa.Array  # "" where there is none
    facts: Mapping[str, pa.Array]  # by `fact_named`
    is_chosen: bool = False  # the user has said that this column identifies patients

    def __len__(self) -> int:
        return len(self.identifiers)

    @cached_property
    def keys(self) -> pa.Array:
        return keys_of(self.identifiers)

    @property
    def is_cut_short(self) -> bool:
        """Whether a spreadsheet has made long numbers into the likes of 1.23457E+11."""
        return any(map(_SHORTENED.fullmatch, self.identifiers.filter(self.keys.is_null()).tolist()))


@dataclass(frozen=True, eq=False)
class Matches(Discreet):
    earlier: Ints  # for each later line, the same patient's earlier one, or -1
    is_new: Bools  # of the later lines. A patient's second line is neither matched nor new.
    is_gone: Bools  # of the earlier lines
    is_reused: Bools  # of the later lines: new, under an identifier that was someone else's
    is_unsure: Bools  # of the later lines: no identifier, or a bed and nothing to confirm it
    by_age: int  # pairs of lines with no more in common than a bed, an age and perhaps a sex


def fact_named(heading: str) -> str:
    """The fact about a patient that a column holds, if it does not change from day to day."""
    if words.names_age(heading):
        return _AGE
    if words.names_birth(heading):
        return _BIRTH
    if words.names_person(heading):
        return fold_name(heading)
    if words.names_ward(heading):
        return _WARD
    if words.names_stay(heading, is_date=True):
        return _ARRIVAL
    if words.names_stay(heading, is_date=False):
        return _STAY
    return _SEX if words.names_fixed_fact(heading) else ""


def keys_of(identifiers: pa.Array) -> pa.Array:
    """As identifiers are compared: null for one that is blank, a placeholder or cut short."""
    keys = _folded(identifiers)
    if flags(pc.ends_with(keys, ".0")).any():
        keys = pc.replace_substring_regex(keys, r"\.0$", "")
    nameless = pc.is_in(keys, _NOBODY)
    if flags(pc.match_substring(keys, "+")).any():
        nameless = pc.or_(nameless, pc.match_substring_regex(keys, f"(?i)^{SHORTENED}$"))
    return pc.if_else(nameless, pa.scalar(None, TEXT), keys)


def match(later: Roster, earlier: Roster) -> Matches:
    """Lines are one patient's if they share an identifier and none of their fixed facts differs.

    Where the identifier is a bed or a row's number, a name, date of birth or admission must agree
    too. An age is enough only if the user has chosen that column.
    """
    now, then = _sharing_a_key(later.keys, earlier.keys)
    is_bed = any(map(words.names_place, (later.column, earlier.column)))
    by_place = is_bed or not (later.is_chosen or words.names_identifier(later.column))
    differs, is_confirmed, same_age, birthday = np.zeros((4, len(now)), dtype=bool)
    for fact in (later.facts.keys() & earlier.facts.keys()) - {fact_named(later.column)}:
        if fact not in _OF_A_STAY or by_place:
            pair = _folded(later.facts[fact]).take(now), _folded(earlier.facts[fact]).take(then)
            agrees, near, apart = _compared(fact, *pair)
            differs, birthday = differs | apart, birthday | near
            is_confirmed |= agrees & (fact not in (_AGE, _SEX, _WARD))
            same_age |= agrees & (fact == _AGE)
    kept = _marked(now[~differs], len(later)).sum()
    shared = _marked(now, len(later))
    by_place |= shared.sum() - kept >= max(3, _WIDESPREAD * shared.sum())
    if by_place:  # a stranger who is a year older is likelier than a birthday
        differs |= birthday & ~is_confirmed
    by_age = int((same_age & ~is_confirmed & ~differs).sum()) if is_bed else 0
    is_confirmed |= same_age & (later.is_chosen or not is_bed)
    same = ~differs & (is_confirmed | (not by_place))
    found, possible = _marked(now[same], len(later)), _marked(now[~differs], len(later))
    is_unsure = flags(later.keys.is_null()) | (possible & ~found)
    is_gone = flags(earlier.keys.is_valid()) & ~_marked(then[~differs], len(earlier))
    # Of a patient's several lines, the most urgent on each list are compared.
    now, first = np.unique(now[same], return_index=True)
    then, first = np.unique(then[same][first], return_index=True)
    lines = np.full(len(later), -1)
    lines[now[first]] = then
    return Matches(lines, ~found & ~is_unsure, is_gone, shared & ~possible, is_unsure, by_age)


def _folded(texts: pa.Array) -> pa.Array:
    return pc.utf8_lower(pc.utf8_trim(texts, " \t\xa0'"))


def _marked(places: Ints, count: int) -> Bools:
    return np.bincount(places, minlength=count) > 0


def _sharing_a_key(later: pa.Array, earlier: pa.Array) -> tuple[Ints, Ints]:
    """Every pair of lines with one identifier, in the order of both lists."""
    sides = [later, earlier]
    if sum(flags(pc.starts_with(each, "0").fill_null(False)).any() for each in sides) == 1:
        # A spreadsheet has made 007 into 7, unless a list holds both.
        bare = [pc.utf8_ltrim(each, "0") for each in sides]
        if list(map(pc.count_distinct, bare)) == list(map(pc.count_distinct, sides)):
            sides = bare
    codes = pa.concat_arrays(sides).dictionary_encode().indices.fill_null(-1).to_numpy() + 1
    now, then = np.split(codes, [len(later)])
    sizes = np.bincount(then, minlength=codes.max() + 1)
    starts, counts = (np.cumsum(sizes) - sizes)[now], sizes[now]
    counts[(now == 0) | (counts > _MOST_SHARING)] = 0
    lines = np.repeat(np.arange(len(now)), counts)
    within = np.arange(len(lines)) - (np.cumsum(counts) - counts)[lines]
    return lines, np.argsort(then, kind="stable")[starts[lines] + within]


def _compared(fact: str, later: pa.Array, earlier: pa.Array) -> tuple[Bools, Bools, Bools]:
    """Where the two agree, are a birthday apart, and differ. A blank does none of these."""
    known = _is_known(fact, later) & _is_known(fact, earlier)
    agrees, near = known & flags(pc.equal(later, earlier)), np.zeros(len(known), dtype=bool)
    unlike = np.flatnonzero(known & ~agrees)
    pairs = zip(later.take(unlike).to_pylist(), earlier.take(unlike).to_pylist(), strict=True)
    for place, (now, then) in zip(unlike.tolist(), pairs, strict=True):
        if fact == _AGE:
            ages = [re.search(r"\d+", each) for each in (now, then)]
            gap = abs(int(ages[0][0]) - int(ages[1][0])) if ages[0] and ages[1] else 2
            agrees[place], near[place] = gap == 0, gap == 1
        elif fact == _SEX:  # M is male, and a code says nothing against a word
            agrees[place] = now[0] == then[0] or now[0].isdigit() != then[0].isdigit()
        elif fact in (_BIRTH, _ARRIVAL):
            agrees[place] = _day(now) == _day(then)
        else:
            agrees[place] = _parts(now) == _parts(then)
    return agrees, near, known & ~agrees & ~near


def _is_known(fact: str, texts: pa.Array) -> Bools:
    if fact == _ARRIVAL:  # a date, and not "elective" or a count of days
        return flags(pc.match_substring_regex(texts, r"^\d+[-/. ]\w+[-/. ]\d"))
    if fact in (_AGE, _SEX, _WARD):
        return ~flags(pc.is_in(texts, _UNKNOWN))
    return flags(keys_of(texts).is_valid()) & ~flags(pc.is_in(texts, _UNKNOWN))


def _day(text: str) -> list[str]:
    """So that 1950-04-01 is 1/4/1950 and 01-Apr-50, at any time of day."""
    parts = re.findall(r"\d+|[^\W\d]+", text)[:3]
    short = (_MONTHS.get(x[:3], x[2:] if len(x) == 4 and len(parts) == 3 else x) for x in parts)
    return sorted(part.lstrip("0") for part in short)


def _parts(text: str) -> list[str]:
    """So that SMITH, John is John Smith."""
    return sorted(filter(None, (part.lstrip("0") for part in re.findall(r"\d+|[^\W\d]+", text))))
