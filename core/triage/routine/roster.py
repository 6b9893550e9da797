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

_AGE, _SEX, _WARD = "age", "sex", "ward"
_NOBODY = pa.array(["", *words.NOBODY - {"0"}], TEXT)
_UNKNOWN = pa.array(["", "-", "u", *words.UNKNOWN], TEXT)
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


@dataclass(frozen=True, eq=False)
class Matches(Discreet):
    earlier: Ints  # for each later line, the same patient's earlier one, or -1
    is_new: Bools  # of the later lines. A patient's second line is neither matched nor new.
    is_gone: Bools  # of the earlier lines
    is_reused: Bools  # of the later lines: new, under an identifier that was someone else's
    is_unsure: Bools  # of the later lines: no identifier, or a bed and nothing to confirm it


def fact_named(heading: str) -> str:
    """The fact about a patient that a column holds, if it does not change from day to day."""
    if words.names_age(heading):
        return _AGE
    if words.names_birth(heading):
        return "birth"
    if words.names_person(heading):
        return fold_name(heading)
    if words.names_ward(heading):
        return _WARD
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

    Where the identifier is a bed or a row's number, an age, name or date of birth must agree too.
    """
    now, then = _sharing_a_key(later.keys, earlier.keys)
    by_place = any(map(words.names_place, (later.column, earlier.column)))
    by_place |= not (later.is_chosen or words.names_identifier(later.column))
    differs, is_confirmed = np.zeros((2, len(now)), dtype=bool)
    birthday = np.zeros(len(now), dtype=bool)
    for fact in (later.facts.keys() & earlier.facts.keys()) - {fact_named(later.column)}:
        if fact != _WARD or by_place:
            pair = _folded(later.facts[fact]).take(now), _folded(earlier.facts[fact]).take(then)
            agrees, near, apart = _compared(fact, *pair)
            differs, birthday = differs | apart, birthday | near
            is_confirmed |= agrees & (fact not in (_SEX, _WARD))
    kept = _marked(now[~differs], len(later)).sum()
    shared = _marked(now, len(later))
    by_place |= shared.sum() - kept >= max(3, _WIDESPREAD * shared.sum())
    if by_place:  # a stranger who is a year older is likelier than a birthday
        differs |= birthday & ~is_confirmed
    same = ~differs & (is_confirmed | (not by_place))
    found, possible = _marked(now[same], len(later)), _marked(now[~differs], len(later))
    is_unsure = flags(later.keys.is_null()) | (possible & ~found)
    is_gone = flags(earlier.keys.is_valid()) & ~_marked(then[~differs], len(earlier))
    # Of a patient's several lines, the most urgent on each list are compared.
    now, first = np.unique(now[same], return_index=True)
    then, first = np.unique(then[same][first], return_index=True)
    lines = np.full(len(later), -1)
    lines[now[first]] = then
    return Matches(lines, ~found & ~is_unsure, is_gone, shared & ~possible, is_unsure)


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
    known = ~flags(pc.or_(pc.is_in(later, _UNKNOWN), pc.is_in(earlier, _UNKNOWN)))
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
        else:
            agrees[place] = _parts(now) == _parts(then)
    return agrees, near, known & ~agrees & ~near


def _parts(text: str) -> list[str]:
    """So that SMITH, John is John Smith, and 1950-04-01 is 1/4/1950."""
    return sorted(filter(None, (part.lstrip("0") for part in re.findall(r"\d+|[^\W\d]+", text))))
