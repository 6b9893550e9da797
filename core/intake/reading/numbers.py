"""Columns of numbers: decimal marks, units, censored values and stray words."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from wardlight.core.intake.names import tidy
from wardlight.core.intake.reading.cell_units import in_one_unit, what_is_measured
from wardlight.core.intake.reading.levels import ONE_OR_ZERO, f_may_be_female, fold_level
from wardlight.core.intake.reading.plain import (
    COMMA,
    NO_MARK,
    OTHER,
    POINT,
    UNSURE_COMMA,
    UNSURE_POINT,
)
from wardlight.core.intake.reading.remembered import ColumnSchema
from wardlight.core.intake.reading.scan import Distinct, Scanned, cancellably
from wardlight.core.intake.reading.spelling import (
    Number,
    fold_unit,
    has_unit,
    in_brackets,
    is_missing_value,
    is_unit,
    parse_number,
)
from wardlight.core.intake.reading.ticks import is_tick, ticks_among
from wardlight.core.intake.reading.undetected import says_undetected, undetected_value
from wardlight.core.intake.table import Brackets, Mark, OddCell, Reason
from wardlight.core.intake.words import words_in

UNSURE: dict[Mark, int] = {".": UNSURE_POINT, ",": UNSURE_COMMA}
# Among bare numbers, these are written out because they differ from the rest: 6 months among ages.
_PERIODS = re.compile(r"mo|month|w(ee)?k|d|day")
_OTHER_SCALES = re.compile(rf"{_PERIODS.pattern}|lb|oz|ft|in|°f")


@dataclass(slots=True)
class Expected:
    """What is known of a column before its cells are read."""

    name: str
    unit: str
    codes: frozenset[str]
    brackets: Brackets | None
    known: ColumnSchema | None = None  # in a later file
    blank_is_no: bool = False
    stated: str = ""  # the unit in this file's own heading
    declared: str | None = None  # what the user says that it measures


def shared_suffix(numbers: Iterable[Number | None]) -> str:
    """A word that follows nearly every number is their unit, in whatever language."""
    found = list(numbers)
    suffixes = Counter(number.unit for number in found if number and number.spaced)
    suffix, count = suffixes.most_common(1)[0] if suffixes else ("", 0)
    return suffix if count >= max(2, 0.8 * len(found)) else ""


def is_zero_or_one(values: np.ndarray) -> bool:
    return not ((values != 0) & (values != 1) & ~np.isnan(values)).any()


class NumberColumn:
    """Reads the cells that the scan left, into the scanned values."""

    def __init__(self, scanned: Scanned, expected: Expected) -> None:
        self.scanned, self.expected = scanned, expected
        self.unit = ""
        self.odd_cells: list[OddCell] = []
        self.counts = scanned.counts
        if self.counts[OTHER]:
            self._read_the_rest()

    def own_marks(self) -> list[Mark]:
        """The decimal marks that the cells prove, the commoner first."""
        point, comma = self.counts[POINT], self.counts[COMMA]
        if point and comma:
            return [".", ","] if point >= comma else [",", "."]
        return ["."] if point else [","] if comma else []

    def keeps_to_commas(self) -> bool:
        return self.own_marks() == [","] and self.counts[COMMA] + self.counts[UNSURE_COMMA] > 1

    def unsure_marks(self) -> list[Mark]:
        return [mark for mark, form in UNSURE.items() if self.counts[form]]

    def example(self, mark: Mark) -> tuple[str, int, float]:
        """An unsure cell, its row from 1, and its value if the mark is a decimal mark."""
        row = int(np.argmax(self.scanned.forms == UNSURE[mark]))
        return self.scanned.texts[row].as_py(), row + 1, float(self.scanned.values[row])

    def dwarfs_the_rest(self, mark: Mark) -> bool:
        """Whether thousands would put 1.020 far above fractions such as 1,02, a likely slip."""
        values, forms = np.abs(self.scanned.values), self.scanned.forms
        unsure = forms == UNSURE[mark]
        if not (~unsure & (forms > NO_MARK) & (forms < OTHER)).any():
            return False
        return bool(np.nanmax(values[~unsure]) <= 10 * values[unsure].min())

    def take_as_thousands(self, mark: Mark) -> None:
        values, unsure = self.scanned.values, self.scanned.forms == UNSURE[mark]
        values[unsure] = (values[unsure] * 1000).round()
        self.odd_cells = [
            cell if cell.value is None else replace(cell, value=float(values[cell.first_row - 1]))
            for cell in self.odd_cells
        ]

    def coded_values(self, codes: Iterable[str]) -> list[float]:
        """The values of these codes. One such as 9,999 is read as the cells spelled so were."""
        found = []
        for code in codes:
            number = parse_number(code)
            if number and not number.bound and not number.unit:
                row = -1 if number.form < UNSURE_POINT else self.scanned.texts.index(code).as_py()
                found.append(number.value if row < 0 else float(self.scanned.values[row]))
        return found

    def limits(self) -> dict[str, float]:
        """Each spelling such as <0.01, and the value that it was given."""
        cells = (cell for cell in self.odd_cells if cell.reason != "converted")
        return {cell.text: cell.value for cell in cells if cell.value is not None}

    def drop(self, codes: Iterable[float]) -> None:
        """Make these values missing. A result such as >999 is not the code 999."""
        values = self.scanned.values
        rows = np.flatnonzero(np.isin(values, list(codes)))
        if limits := self.limits():
            rows = rows[~np.isin(self.scanned.texts.take(rows).to_pylist(), list(limits))]
        distinct = Distinct(self.scanned.texts, rows)
        dropped = distinct.odd_cells(dict.fromkeys(range(len(distinct.array)), "missing"))
        texts = {cell.text for cell in dropped}
        self.odd_cells = [cell for cell in self.odd_cells if cell.text not in texts] + dropped
        values[rows] = np.nan

    def _read_the_rest(self) -> None:
        scanned, codes = self.scanned, self.expected.codes
        rest = Distinct(scanned.texts, np.flatnonzero(scanned.forms == OTHER))
        texts = rest.texts()
        numbers = [parse_number(text) or self._bracketed(text) for text in cancellably(texts)]
        accepted, converted = self._settle_units(numbers, rest)
        answers = self._answers(t for t, number in zip(texts, numbers, strict=True) if not number)
        values, forms = [np.nan] * len(texts), [OTHER] * len(texts)
        reasons: dict[int, Reason] = {}
        known = self.expected.known
        for place, (text, number) in enumerate(zip(cancellably(texts), numbers, strict=True)):
            if codes and tidy(text).lower() in codes:
                reasons[place] = "missing"
            elif number and (number.unit in accepted or place in converted):
                values[place], forms[place] = converted.get(place, number.value), number.form
                if number.bound or values[place] != number.value:
                    reasons[place] = "censored" if number.bound else "converted"
            elif text in answers:
                values[place], forms[place] = answers[text], NO_MARK
            elif says_undetected(text):
                reasons[place] = "undetected"
            elif known and known.yes_no and is_tick(text, known.name):
                reasons[place] = "unreadable"  # an x may be a yes, so it must not pass for a gap
            else:
                reasons[place] = "missing" if is_missing_value(text) else "unreadable"
        scanned.values[rest.rows] = np.array(values)[rest.codes]
        if undetected := [place for place, reason in reasons.items() if reason == "undetected"]:
            value = self._undetected()
            for place in undetected:
                if value is None:
                    reasons[place] = "unreadable"
                else:
                    values[place], forms[place] = value, NO_MARK
            scanned.values[rest.rows] = np.array(values)[rest.codes]
        scanned.forms[rest.rows] = np.array(forms)[rest.codes]
        for form, count in zip(forms, rest.counts.tolist(), strict=True):
            self.counts[form] += count
        self.odd_cells = rest.odd_cells(reasons, values)

    def _undetected(self) -> float | None:
        known = self.expected.known
        return (
            known.undetected if known else undetected_value(self.expected.name, self.scanned.values)
        )

    def _answers(self, words: Iterable[str]) -> dict[str, int]:
        """The words that stand for 0 and 1, in a column of those."""
        folded = {word: fold_level(word) for word in cancellably(words)}
        unsure = "f" if f_may_be_female(folded.values()) else None
        answers = {w: ONE_OR_ZERO[k] for w, k in folded.items() if k in ONE_OR_ZERO and k != unsure}
        if self.expected.blank_is_no:
            answers |= dict.fromkeys(ticks_among(folded, self.expected.name), 1)
        known = self.expected.known
        yes_no = answers and (known.yes_no if known else is_zero_or_one(self.scanned.values))
        return answers if yes_no else {}

    def _bracketed(self, text: str) -> Number | None:
        if not (self.expected.brackets and (digits := in_brackets(text))):
            return None
        return parse_number(f"-{digits}" if self.expected.brackets == "negative" else digits)

    def _settle_units(
        self, numbers: list[Number | None], rest: Distinct
    ) -> tuple[set[str], dict[int, float]]:
        """The units that are read as they stand, and by place the values that were converted."""
        if not any(number and number.unit for number in numbers):
            return {""}, {}
        said, bare = self.expected, self.scanned.values
        meanings = what_is_measured(said.name, said.stated, said.declared, said.known)
        if not (found := in_one_unit(meanings, numbers, rest.counts, bare)):
            return self._accepted_units(numbers, rest), {}
        unit, converted = found
        if rest.counts[list(converted)].sum() >= np.count_nonzero(~np.isnan(bare)):
            self.unit = unit.name
        return {""}, converted

    def _accepted_units(self, numbers: list[Number | None], rest: Distinct) -> set[str]:
        """With no conversion known: the spellings of the column's unit. Others are unreadable."""
        suffix = fold_unit(shared_suffix(numbers))
        name, expected = self.expected.name, fold_unit(self.expected.unit)
        bare = int(np.count_nonzero(~np.isnan(self.scanned.values)))
        written: Counter[Number] = Counter()
        for number, count in zip(numbers, rest.counts.tolist(), strict=True):
            if number and number.unit:
                written[Number(0, 0, "", number.unit, number.spaced, False)] += count
            elif number:
                bare += count
        uses: Counter[str] = Counter()
        spellings: dict[str, list[str]] = {}
        for number, count in written.most_common():
            unit = fold_unit(number.unit)
            if has_unit(number) or unit in (suffix, expected):
                uses[unit] += count
                spellings.setdefault(unit, []).append(number.unit)
        if not uses:
            return {""}
        in_name = re.search(r"[(\[]([^()\[\]]+)[)\]]$", name)
        if not expected and in_name and is_unit(in_name[1]):
            expected = fold_unit(in_name[1])
        unit = expected if expected in uses else uses.most_common(1)[0][0]
        if unit != expected and bare and (expected or (uses[unit] < bare and self._differs(unit))):
            return {""}
        if unit != expected and uses[unit] < bare:
            sizes = [
                number.value for number in numbers if number and number.unit in spellings[unit]
            ]
            if self._off_the_scale(float(np.median(np.abs(sizes)))):
                return {""}
        # A lone "6 months" in a triage file is not 6 on the cohort's scale of years.
        named = unit == expected or unit in map(fold_unit, words_in(name))
        known = self.expected.known
        if known and not known.unit and not named and _PERIODS.fullmatch(unit):
            return {""}
        if uses[unit] >= bare:
            self.unit = spellings[unit][0]
        return {"", *spellings[unit]}

    def _differs(self, unit: str) -> bool:
        fractions = unit == "%" and not (self.scanned.values > 1).any()
        return fractions or bool(_OTHER_SCALES.fullmatch(unit))

    def _off_the_scale(self, size: float) -> bool:
        """A creatinine of 1.2 mg/dL among bare ones of 60 to 240."""
        sizes = np.abs(self.scanned.values[~np.isnan(self.scanned.values)])
        return len(sizes) >= 5 and not sizes.min() / 4 <= size <= sizes.max() * 4
