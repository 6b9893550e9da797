"""Rows become one patient only if they agree on their fixed facts, such as sex and age."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Ints
from wardlight.core.discreet import Discreet
from wardlight.core.intake import words
from wardlight.core.intake.features import as_numbers
from wardlight.core.intake.table import Column, Table
from wardlight.core.intake.values import equals_any

_ROWS_SEARCHED = 5000
_COLUMNS_SEARCHED = 40
_HOURS_A_YEAR = 8766
_FEWEST_PATIENTS = 20  # with several rows, to show that a column does not change
_MOST_PEOPLE = 5  # under one identifier; among more, strangers often agree by chance
_MOST_KINDS = 10
_MOST_AGEING = 13  # years, between undated visits
_WIDESPREAD = 0.4  # of the identifiers that repeat; sex alone tells half of all strangers apart


@dataclass(frozen=True)
class FixedFacts:
    """What a cohort showed about its columns that their names do not say."""

    fixed: tuple[str, ...] = ()
    changing: tuple[str, ...] = ()  # though named like a fixed fact, as an age over many years is


NO_FACTS = FixedFacts()


@dataclass(frozen=True, eq=False)
class Identities(Discreet):
    patients: Ints
    facts: FixedFacts = NO_FACTS
    differing: tuple[str, ...] = ()  # the facts that told people apart
    shared: int = 0  # identifiers that covered several people
    site: str = ""  # a column that tells them apart, where each site numbers its own patients
    crowded: int = 0  # rows whose identifier covers too many people to tell whose they are


@dataclass(frozen=True, eq=False)
class _Fact:
    name: str
    values: pd.Series  # numbers, blank where unknown
    slack: float = 0

    def differs(self, patients: Ints) -> Bools:
        """Mark every row of the patients who have more than one value."""
        grouped = self.values.groupby(patients)
        return (grouped.transform("max") - grouped.transform("min") > self.slack).to_numpy()

    def split(self, patients: Ints) -> Ints:
        """A row that leaves the fact blank stays with the row above it."""
        filled = self.values.groupby(patients).ffill().groupby(patients).bfill().to_numpy()
        order = np.lexsort((filled, patients))
        starts = (np.diff(patients[order]) != 0) | (np.diff(filled[order]) > self.slack)
        people = np.zeros_like(patients)
        people[order[1:]] = starts.cumsum()
        return people


def tell_apart(
    table: Table, identifier: str, patients: Ints, cohort: FixedFacts | None, trusted: bool
) -> Identities:
    """Part the people who share an identifier, unless it is `trusted`.

    A later file brings what its `cohort` showed. It is parted on less evidence, since a patient
    who is listed twice comes to less harm than one who is not listed.
    """
    if not _has_company(patients).any():
        return Identities(patients, cohort or NO_FACTS)
    named = _named_facts(table, identifier, patients)
    changing = [
        fact.name
        for fact in named
        if (fact.differs(patients).any() if trusted else _changes(fact, named, patients))
    ]
    facts = [fact for fact in named if fact.name not in changing]
    if cohort:
        facts = [
            replace(fact, slack=_MOST_AGEING) if fact.name in cohort.changing else fact
            for fact in facts
            if fact.slack or fact.name not in cohort.changing
        ]
    conflicts = {fact.name: fact.differs(patients) for fact in facts}
    steady = {} if cohort else _steady_columns(table, patients, {fact.name for fact in named})
    found = cohort or FixedFacts(tuple(n for n in steady if steady[n] == 1), tuple(changing))
    if not trusted and all(fact.values.nunique() <= 2 and not fact.slack for fact in facts):
        # With no age or date of birth to go by, columns that hardly ever change stand in.
        names = [name for name in (cohort.fixed if cohort else steady) if name in table.values]
        others = {name: _as_fact(table, table.column(name)) for name in names}
        differs = {name: fact.differs(patients) for name, fact in others.items()}
        enough = sum(differs.values()) >= (1 if cohort else 2)
        conflicts |= {name: rows & enough for name, rows in differs.items()}
        facts += others.values()
    differing = tuple(name for name, rows in conflicts.items() if rows.any())
    if not differing:
        return Identities(patients, found)

    shared = np.any(list(conflicts.values()), axis=0)
    count, site = _count(patients[shared]), ""
    widespread = _is_widespread(shared, patients)
    if widespread and (site := _site_column(table, patients, facts)):
        patients = _paired(patients, table.values[site])
        shared, widespread = _conflicting(facts, patients), False
    people, crowded = _parted(patients, facts, shared, widespread, cautious=cohort is not None)
    return Identities(people, found, differing, count, site, crowded)


def are_one_person(table: Table, identifier: str, patients: Ints, rows: Bools) -> bool:
    """Whether the facts show that these rows were rightly joined. Sex alone shows too little."""
    named = _named_facts(table, identifier, patients)
    facts = [fact for fact in named if not _changes(fact, named, patients)]
    telling = [fact for fact in facts if fact.slack or fact.values.nunique() > 2]
    known = any(fact.values[rows].notna().mean() > 0.9 for fact in telling)
    return known and bool(_conflicting(facts, patients)[rows].mean() < 0.1)


def are_strangers(table: Table, identifier: str) -> bool:
    """Whether the facts show that rows which share a value are different people, as with a bed."""
    codes = pd.factorize(table.values[identifier])[0]
    patients = np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)
    named = _named_facts(table, identifier, patients)
    facts = [fact for fact in named if not _changes(fact, named, patients)]
    return bool(_conflicting(facts, patients)[_has_company(patients)].mean() >= _WIDESPREAD)


def _parted(
    patients: Ints, facts: list[_Fact], shared: Bools, widespread: bool, cautious: bool
) -> tuple[Ints, int]:
    """Under a shared identifier, rows stay together only where their agreement is no accident."""
    people = np.where(shared, len(patients) + _split(facts, patients), patients)
    by_identifier = pd.DataFrame({"person": people, "company": _has_company(people)})
    grouped = by_identifier.groupby(patients)
    crowded = grouped["person"].transform("nunique").to_numpy() > _MOST_PEOPLE
    company = by_identifier["company"].to_numpy()[shared & ~crowded]
    alone = crowded | (shared & _conflicting(facts, people))
    if 2 * company.sum() <= len(company):  # one row is one person
        alone |= shared | widespread
    elif cautious:
        alone |= shared & ~grouped["company"].transform("all").to_numpy()
    rows = np.arange(len(patients))
    return pd.factorize(np.where(alone, -1 - rows, people))[0], int(crowded.sum())


def _named_facts(table: Table, identifier: str, patients: Ints) -> list[_Fact]:
    facts = []
    for column in table.columns:
        name = column.name
        if name == identifier:
            continue
        if words.names_age(name) and column.kind == "number":
            age = _as_fact(table, column).values
            # It may be the age on entry, or the age on each row's own date. A birthday may pass.
            readings = [_Fact(name, age - years, 1) for years in _clocks(table, patients)]
            facts.append(min(readings, key=lambda fact: fact.differs(patients).sum()))
        elif words.names_fixed_fact(name) or _holds_sexes(table, column):
            facts.append(_Fact(name, _as_fact(table, column).values))
    return [fact for fact in facts if fact.values.count()]


def _holds_sexes(table: Table, column: Column) -> bool:
    if column.kind != "category" or len(levels := table.values[column.name].cat.categories) > 2:
        return False
    return {level.casefold() for level in levels} in words.SEXES


def _as_fact(table: Table, column: Column) -> _Fact:
    values = table.values[column.name]
    compared = values
    if column.kind == "text" or (column.kind == "category" and words.names_person(column.name)):
        # SMITH John is Smith, John.
        compared = values.astype("str").str.lower().str.replace(r"[\s,.'-]", "", regex=True)
    numbers = pd.Series(as_numbers(compared))
    if column.kind != "date":
        numbers = numbers.mask(equals_any(values, [*words.UNKNOWN, "u", *column.likely_codes]))
    # A count of years, under whatever name, may go up by one.
    counts = column.kind == "number" and numbers.min() >= 10 and not (numbers % 1 > 0).any()
    return _Fact(column.name, numbers, float(counts))


def _clocks(table: Table, patients: Ints) -> Iterator[pd.Series | float]:
    """No time at all, and then each column that may date the rows, in years."""
    yield 0.0
    for column in table.columns:
        name, hours = column.name, None
        if column.kind == "date":
            hours = 24.0
        elif column.kind == "number" and (words.names_time(name) or words.names_day(name)):
            hours = words.hours_per_unit(name)
        elif column.kind == "number" and "year" in words.words_in(name):
            hours = _HOURS_A_YEAR
        if hours:
            years = pd.Series(as_numbers(table.values[name])) * hours / _HOURS_A_YEAR
            yield years.fillna(years.groupby(patients).transform("first")).fillna(0)


def _changes(fact: _Fact, facts: list[_Fact], patients: Ints) -> bool:
    """Whether it differs among rows that are plainly one person's, so that it is no fixed fact."""
    rows = fact.differs(patients)
    count = _count(patients[rows])
    if count and words.names_person(fact.name) and _holds_kinds(fact.values, patients):
        return True
    if count < 5 or fact.values.nunique() <= 2:
        return False
    others = [each for each in facts if each is not fact and each.values[rows].nunique() > 1]
    if _conflicting(others, patients)[rows].mean() > 0.1:
        return False
    vouched_for = bool(others) and count >= 10
    if not fact.slack:  # such as the "name" of each recording
        return vouched_for and _is_widespread(rows, patients)
    # Over years of undated visits, ages go one way in small steps. Those of strangers do not.
    steps = fact.values[rows].groupby(patients[rows]).diff().dropna()
    steps = steps[steps != 0]
    one_way = not 0.1 < (steps > 0).mean() < 0.9
    return bool(steps.abs().median() < _MOST_AGEING and (vouched_for or one_way))


def _holds_kinds(values: pd.Series, patients: Ints) -> bool:
    """Whether a few values recur from patient to patient, as nobody's own name or number does."""
    holders = pd.Series(patients).groupby(values).nunique()
    recur = holders.min() > 1 or 2 * len(holders) <= _count(patients[values.notna()])
    return bool(len(holders) <= _MOST_KINDS and recur)


def _is_widespread(shared: Bools, patients: Ints) -> bool:
    repeated = _count(patients[_has_company(patients)])
    return _count(patients[shared]) >= max(3, _WIDESPREAD * repeated)


def _steady_columns(table: Table, patients: Ints, named: Collection[str]) -> dict[str, float]:
    """Columns of many values that hardly change, each with the share of patients it holds for.

    Dates and outcomes are left out, since they change when a patient comes back.
    """
    rows = np.flatnonzero(np.isin(patients, pd.unique(patients[_has_company(patients)])[:500]))
    rows = rows[:_ROWS_SEARCHED]
    corner = table.values.iloc[rows, :_COLUMNS_SEARCHED].select_dtypes(float)
    grouped = corner.groupby(patients[rows])
    repeats = (grouped.count() > 1).sum()
    held = 1 - (grouped.max() > grouped.min()).sum() / repeats
    if all(words.names_time(str(name)) for name in held.index[held < 0.9]):
        return {}  # rows that are mere copies show nothing
    return {
        str(name): float(share)
        for name, share in held[(repeats >= _FEWEST_PATIENTS) & (held >= 0.9)].items()
        if name not in named
        and corner[name].nunique() >= 10
        and not (words.names_identifier(str(name)) or words.hindsight_in(str(name)))
    }


def _site_column(table: Table, patients: Ints, facts: list[_Fact]) -> str:
    """The simplest column that parts rows much as the facts do, and leaves hardly any at odds."""
    most = 1.5 * _count(_split(facts, patients))
    found = []
    for column in table.columns[:_COLUMNS_SEARCHED]:
        values = table.values[column.name]
        if not column.missing and values.nunique() * 10 <= len(values):
            people = _paired(patients, values)
            fits = _count(people) <= most and _conflicting(facts, people).mean() < 0.02
            if fits and all(fact.name != column.name for fact in facts):
                found.append((values.nunique(), column.name))
    return min(found)[1] if found else ""


def _paired(patients: Ints, values: pd.Series) -> Ints:
    return pd.factorize(patients * len(patients) + pd.factorize(values)[0])[0]


def _split(facts: list[_Fact], patients: Ints) -> Ints:
    for fact in facts:
        patients = fact.split(patients)
    return patients


def _conflicting(facts: list[_Fact], patients: Ints) -> Bools:
    rows = np.zeros(len(patients), dtype=bool)
    for fact in facts:
        rows |= fact.differs(patients)
    return rows


def _has_company(patients: Ints) -> Bools:
    return np.bincount(patients)[patients] > 1


def _count(patients: Ints) -> int:
    return len(pd.unique(patients))
