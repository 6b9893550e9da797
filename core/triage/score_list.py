"""A ward ranked by a bedside score, with no model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Ints
from wardlight.core.clinical.catalogue import catalogue
from wardlight.core.clinical.items import AGE
from wardlight.core.clinical.scores import YOUNGEST, Points, Score
from wardlight.core.clinical.steps import Bounds
from wardlight.core.discreet import Discreet
from wardlight.core.intake.formulas.bedside import ScoreChoices, score_column, supplies, supply_of
from wardlight.core.intake.formulas.evaluating import blaming, worked_out
from wardlight.core.intake.formulas.scoring import ScoreFormula, findings
from wardlight.core.intake.formulas.several_rows import sources_in
from wardlight.core.intake.labelling import identifiers_in, label_column
from wardlight.core.intake.screening import changes_in, screened
from wardlight.core.intake.table import Table
from wardlight.core.phrases import counted, listed
from wardlight.core.triage import bands
from wardlight.core.triage.bands import HIGH, LOW, MARKS, MEDIUM

BY_HAND = bands.NAMES[bands.BY_HAND].lower()
_PARTS = {"pressure": "Blood pressure", "ratio": "Ratio"}


@dataclass(frozen=True)
class ScoreLine(Discreet):
    """One patient in words, as a model's list has them."""

    identifier: str
    answer: str
    band: int  # a model's band of like urgency, for its colour
    band_label: str
    reasons: list[str]
    flags: str
    chances: str = ""
    score: str = ""


@dataclass(frozen=True, eq=False)
class ScoreList(Discreet):
    """Each row of the table is scored from its own cells alone."""

    table: Table
    formula: ScoreFormula
    findings: list[Bounds]  # one for each item
    points: Points
    is_child: Bools
    units: dict[str, str]  # by column

    @property
    def score(self) -> Score:
        return self.formula.score

    @cached_property
    def total(self) -> Bounds:
        return self.score.total(self.points)

    @cached_property
    def _bands(self) -> tuple[Ints, Ints]:
        """The mildest and the gravest that each patient could be in."""
        low, high = (self.score.band_of(ends) for ends in zip(*self.points.values(), strict=True))
        return low, high

    @cached_property
    def is_whole(self) -> Bools:
        return np.asarray(self.total.low == self.total.high)

    @cached_property
    def is_alarm(self) -> Bools:
        """At the usual cut-off, whatever is missing."""
        return self.score.alarms(self.total.low) & ~self.is_child

    @cached_property
    def is_by_hand(self) -> Bools:
        return (~self.is_whole | self.is_child) & ~self.is_alarm

    @cached_property
    def band(self) -> pd.Series:
        low, high = self._bands
        names = [band.name for band in self.score.bands]
        every = [*names, *(f"{name} or higher" for name in names), BY_HAND]
        places = np.where(self.is_by_hand, -1, low + len(names) * (low < high))
        return pd.Series(pd.array(every, "str").take(places))

    @cached_property
    def order(self) -> Ints:
        """Alarms, then those who may be alarms for all that is known, then the rest."""
        tier = np.where(self.is_alarm, 2, self.is_by_hand)
        low, high = self.total
        return np.lexsort(
            (-high, -low, -np.where(self.is_by_hand, low + high, self._bands[0]), -tier)
        )

    @cached_property
    def identifiers(self) -> pd.Series:
        used = {name for term in self.formula.terms for name in term.columns}
        rows = np.arange(len(self.table.values))
        return identifiers_in(self.table, label_column(self.table, used), rows, False)

    def matching(self, text: str) -> Ints:
        """In order, the rows whose identifiers contain `text`."""
        fits = self.identifiers.str.contains(text.strip(), case=False, regex=False).to_numpy(bool)
        return np.compress(fits[self.order], self.order)

    def names(self, rows: Ints) -> list[str]:
        """With the row, where a patient has several."""
        repeats = self.identifiers.duplicated(keep=False).to_numpy()
        return [
            f"{self.identifiers[r]}{f' (row {r + 1})' * int(repeats[r])}" for r in rows.tolist()
        ]

    def answers(self, rows: Ints) -> list[str]:
        """The total, or the range that it could take."""
        digits = self.score.decimals
        return [
            "No score"
            if high == np.inf
            else " to ".join(f"{x:.{digits}f}" for x in sorted({low, high}))
            for low, high in zip(*(end[rows].tolist() for end in self.total), strict=True)
        ]

    def death_rate(self, row: int) -> str:
        """In the score's own study. A range or a child has none."""
        score = self.score
        if not score.died or not self.is_whole[row] or self.is_child[row]:
            return ""
        total = int(self.total.low[row])
        return f"{score.died[total]}%{' or less' * (total == 0)} died at this total ({score.study})"

    def reasons(self, row: int) -> list[str]:
        """The items that earn points, most first, each with the file's own value."""
        cells = {
            item.name: " ".join(self.table.cells[name].iat[row].strip() for name in term.columns)
            for item, term in zip(self.score.items, self.formula.terms, strict=True)
        }
        if self.score.decimals:
            return [f"{catalogue()[name].label} {cell}" for name, cell in cells.items() if cell]
        cells["oxygen"] = ""  # its label says it all
        cells["pressure"] = f"{cells.get('systolic')}/{cells.get('diastolic')}"
        labels = {item.name: item.label for item in self.score.items} | _PARTS
        for item, term in zip(self.score.items, self.formula.terms, strict=True):
            if "not_alert" in (t.name for t in term.walk()) or item.name == "urea":
                labels[item.name] = term.columns[0] if term.columns else item.label
        earned = sorted(self.points.items(), key=lambda part: -part[1].low[row])
        return [
            f"{f'{labels[name]} {cells[name]}'.strip()}: +{points.low[row]:.0f}"
            for name, points in earned
            if points.low[row]
        ]

    @cached_property
    def flags(self) -> pd.Series:
        """Worded once for each pattern, since a long file has few."""
        missing = [np.isinf(each.low) & np.isinf(each.high) for each in self.findings]
        marks = np.column_stack([*missing, self.is_child, self.is_whole])
        low, high = self.total
        pattern = (marks @ 2.0 ** np.arange(marks.shape[1])) * 1e4
        pattern += np.where(self.is_whole, 0, low * 100 + np.minimum(high, 99))
        _, first, places = np.unique(pattern, return_index=True, return_inverse=True)
        texts = [self._flag(row, marks[row]) for row in first.tolist()]
        return pd.Series(pd.array(texts, "str").take(places))

    def _flag(self, row: int, marks: Bools) -> str:
        lacking = [
            _lower(i.label) for i, mark in zip(self.score.items, marks, strict=False) if mark
        ]
        flags = [f"Missing: {listed(lacking, 9)}"] * bool(lacking)
        if np.isinf(self.total.high[row]):
            flags += [] if lacking else ["It cannot be worked out from these values"]
        elif not self.is_whole[row]:
            flags.append(f"The total could be {self.answers(np.array([row]))[0]}")
        if self.is_child[row]:
            flags.append(f"Under {YOUNGEST}, and the score is for adults")
        return ". ".join(flags)

    def headline(self) -> str:
        alarms, by_hand = int(self.is_alarm.sum()), int(self.is_by_hand.sum())
        everyone = counted(
            len(self.is_alarm), "patient" if self.identifiers.is_unique else "record"
        )
        sentence = (
            f"Of {everyone}, {alarms:,} {'scores' if alarms == 1 else 'score'} "
            f"{self.score.cut_off_in_words} on {self.formula.title}"
        )
        rest = f", and {by_hand:,} more cannot be fully scored and must be assessed by hand"
        return f"{sentence}{rest * bool(by_hand)}."

    def about(self) -> list[str]:
        """The score, and the columns that it was worked out from."""
        sources = (
            f"{_lower(item.label)} from {' and '.join(map(self._with_unit, term.columns))}"
            for item, term in zip(self.score.items, self.formula.terms, strict=True)
            if term.columns
        )
        return [*self.formula.notes(), f"It takes {listed(sources, 9)}."]

    def notes(self) -> list[str]:
        used = [self.table.column(n) for term in self.formula.terms for n in term.columns]
        coded = [f"{c.name} ({', '.join(c.likely_codes)})" for c in used if c.likely_codes]
        return [
            *self.about(),
            *self.table.layout.remarks,
            *changes_in(used),
            *[f"Taken as results, though they may mean “not measured”: {listed(coded)}."]
            * bool(coded),
            *["Each row is scored on its own."] * (not self.identifiers.is_unique),
        ]

    def _with_unit(self, name: str) -> str:
        unit = self.units.get(name, "")
        return name if unit in name else f"{name} ({unit})"

    def key_to_bands(self) -> list[tuple[str, str, str]]:
        """Each band, gravest first, with where it starts and what it means."""
        return [
            (
                band.name[0].upper() + band.name[1:],
                "any one item at 3" if band.also_by_one_item else f"from {band.start:g}",
                band.meaning and f"{band.meaning[0].upper()}{band.meaning[1:]}.",
            )
            for band in reversed(self.score.bands)
        ]

    @property
    def reasons_title(self) -> str:
        return "From" if self.score.decimals else "Points from"

    def lines(self, rows: Ints) -> list[ScoreLine]:
        raised = np.where(self._bands[0] > 0, MEDIUM, LOW)
        urgency = np.select([self.is_alarm, self.is_by_hand], [HIGH, bands.BY_HAND], raised)
        return [
            ScoreLine(
                name,
                answer,
                int(urgency[row]),
                f"{MARKS[urgency[row]]} {self.band[row][0].upper()}{self.band[row][1:]}",
                self.reasons(row),
                ". ".join(filter(None, (self.flags[row], self.death_rate(row)))),
            )
            for row, name, answer in zip(
                rows.tolist(), self.names(rows), self.answers(rows), strict=True
            )
        ]

    def columns(self, rows: Ints) -> dict[str, object]:
        """As an export holds them. Its flags are all that can say what was assumed."""
        low, high = (np.where(np.isinf(self.total.high), np.nan, end)[rows] for end in self.total)
        flags = self.flags.take(rows).reset_index(drop=True)
        if assumed := self.formula.assumptions:
            flags = (flags + ". ").str.removeprefix(". ") + f"Assuming {assumed}"
        return {
            "score": self.total.exact[rows],
            "band": self.band.array.take(rows),
            "flags": flags.array,
            "score_lowest": low,
            "score_highest": high,
        }


def _lower(label: str) -> str:
    return label if any(map(str.isupper, label[1:])) or label[1] == "-" else label.lower()


def score_list(table: Table, score: Score, choices: ScoreChoices) -> ScoreList:
    table = screened(table)
    column = score_column(score, table, choices, whole=False)
    formula, sources = ScoreFormula.of(column.formula), sources_in(table, [column])
    assert formula is not None
    with blaming(score.title):
        found = findings(score, [worked_out(term, sources) for term in formula.terms])
    units = {
        supply.column.name: unit.name
        for supply in filter(None, (supply_of(item, table, choices) for item in score.items))
        for unit in supply.units(choices.units.get(supply.column.name, ""))
    }
    is_child = np.zeros(len(table.values), dtype=bool)
    for age in supplies(AGE, table):
        for unit in age.units():
            is_child |= table.values[age.column.name].to_numpy() * unit.factor < YOUNGEST
    return ScoreList(table, formula, found, score.points(*found), is_child, units)
