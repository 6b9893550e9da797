"""Rows below the header that are not patients: units, totals, footnotes and repeated headers."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from wardlight.core.arrays import Bools, Ints
from wardlight.core.intake.names import tidy
from wardlight.core.intake.reading.grid import Grid, flags
from wardlight.core.intake.reading.groups import repeats_under_groups
from wardlight.core.intake.reading.header import EMPTY, VALUE, WORD, Head, sort_cell
from wardlight.core.intake.reading.spelling import is_unit, parse_number
from wardlight.core.phrases import MOST_NAMED, listed

_TOTAL = (
    r"(?:grand |sub-?)?totals?|totale|totaal|sum|summe|gesamt|toplam|razem"
    r"|итого|всего|合计|总计|合計"
)
_STATISTIC = r"mean|average|avg|median|std\.? ?dev|stdev|count|minimum|maximum|mittelwert|平均值?"
_SUMMARY = re.compile(rf"(?:{_TOTAL}|{_STATISTIC})(?: ?[:(].*| patients| n ?=.*)?", re.IGNORECASE)
_NAME_OR_SUMMARY = re.compile(r"(?:min|max|n|sd):?", re.IGNORECASE)
_FOOTNOTE = re.compile(
    r"[*†‡#]+ ?[^\W\d].*|```|\(?\d+ (?:rows?|records?|patients)\b.*"
    r"|(?:notes?|sources?|abbreviations?) ?:.*"
    r"|(?:exported|generated|printed|created|end of) .*|page \d+.*",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-:=+]+")
_MOST_FOOTER_ROWS = 20
_MOST_SUBTOTALS = 2000


def rows_named(rows: Sequence[int] | Ints) -> str:
    """Name rows that are counted from 0 as a spreadsheet does, from 1."""
    numbers = listed((str(row + 1) for row in rows), MOST_NAMED)
    return f"row {numbers}" if len(rows) == 1 else f"rows {numbers}"


def unit_of(text: str) -> str:
    return "" if sort_cell(text) == EMPTY else tidy(text).strip("()[]")


def second_header(head: Head, headers: list[str]) -> str | None:
    """What the first row of `head` is, if no patient: "units", "names" or "only dashes"."""
    if len(head.rows) < 2:
        return None
    texts, sorts, of_values = head.texts[0], head.sorts[0], head.value_columns(0)
    if all(_RULE.fullmatch(text) for text in texts if text):
        return "only dashes"
    units = np.array(
        [is_unit(unit_of(text)) or (text[:1] in ("(", "[") and text != "") for text in texts]
    )
    if ((sorts == VALUE) & ~units).any():
        return "names" if repeats_under_groups(headers, head.grid.row(int(head.rows[0]))) else None
    words = (sorts == WORD) & of_values
    if (units & words).any() and (units & words).sum() * 3 >= words.sum():
        return "units"
    if any(not headers[place].strip() for place in head.columns[words]):
        return "names"
    distinct = len({text for text, word in zip(texts, words, strict=True) if word})
    return "names" if distinct >= 2 and words.sum() * 2 > of_values.sum() else None


def repeated_headers(grid: Grid, header: int, rows: Bools) -> list[int]:
    """Where exports were joined or paged."""
    same = rows.copy()
    for place in np.flatnonzero(grid.filled[:, header]):
        column = grid.column(int(place))
        same &= flags(pc.equal(column, column[header]))
        if not same.any():
            break
    return [int(row) for row in np.flatnonzero(same)]


class Footer:
    """Judges the last rows against the patients above. When `wary`, only a label condemns one."""

    def __init__(self, head: Head, rows: Bools, wary: bool) -> None:
        self.grid, self.head, self.wary = head.grid, head, wary
        self.rows = np.flatnonzero(rows)
        self.blank = ~self.grid.filled_rows
        self.of_values = head.value_columns(-1)
        words = (head.sorts == WORD).sum(axis=0)
        self.of_words = ~self.of_values & (words * 2 >= len(head.rows))

    def find(self) -> list[int]:
        found: list[int] = []
        for place in range(len(self.rows) - 1, 0, -1)[:_MOST_FOOTER_ROWS]:
            row = int(self.rows[place])
            if not (
                self._is_summary(row, last=True)
                or self._is_footnote(row)
                or (not self.wary and (self._stands_apart(place) or self._adds_up(place)))
            ):
                break
            found.append(row)
        return sorted({*found, *self._subtotals()})

    def _cells(self, row: int) -> list[str]:
        return list(map(tidy, self.grid.row(row, self.head.columns)))

    def _is_summary(self, row: int, last: bool) -> bool:
        cells = self._cells(row)
        words = [place for place, text in enumerate(cells) if sort_cell(text) == WORD]
        if not words or any(self.of_words[place] for place in words[1:]):
            return False
        place = words[0]
        label = cells[place]
        # No patient has a word among the numbers, or lacks the words that the others have.
        unlike_a_patient = bool(self.of_values[place] or np.delete(self.of_words, place).any())
        if any(cells[:place]) and not self.of_values[place]:
            return False
        if _NAME_OR_SUMMARY.fullmatch(label):
            return not any(cells[:place]) and bool(
                self.of_values[place] or self._among_summaries(row, label)
            )
        if not _SUMMARY.fullmatch(label):
            return False
        uses = sum(texts[place] == label for texts in self.head.texts)
        if unlike_a_patient or uses > 1 or not last:
            return unlike_a_patient
        # "Total" may be a kind of operation, but then the row's numbers are a patient's.
        return not re.fullmatch(_TOTAL, label.lower()) or self._exceeds_all(row, cells)

    def _among_summaries(self, row: int, label: str) -> bool:
        """Max and SD may be patients, unless they follow a mean or total, or Max follows Min."""
        labels = [label.lower()]
        for above in range(row - 1, -1, -1):
            text = next(filter(None, self._cells(above)), "").lower()
            if _SUMMARY.fullmatch(text):
                return True
            if text in labels or not _NAME_OR_SUMMARY.fullmatch(text):
                break
            labels.append(text)
        if row + 1 < self.grid.height:
            labels.append(next(filter(None, self._cells(row + 1)), "").lower())
        return {"min", "max"} <= {text.removesuffix(":") for text in labels}

    def _exceeds_all(self, row: int, cells: list[str]) -> bool:
        above = [
            texts for at, texts in zip(self.head.rows, self.head.texts, strict=True) if at < row
        ]
        for place in np.flatnonzero(self.of_values):
            others = [number.value for texts in above if (number := parse_number(texts[place]))]
            own = parse_number(cells[place])
            if own is None or own.value > max(others, default=0):
                return True
        return False

    def _subtotals(self) -> list[int]:
        first = self.grid.column(int(self.head.columns[0]))
        labelled = flags(pc.match_substring_regex(first, rf"(?i)^\s*(?:{_TOTAL})"))
        rows = self.rows[labelled[self.rows]]
        if len(rows) > min(_MOST_SUBTOTALS, len(self.rows) // 2):
            return []
        return [int(row) for row in rows if self._is_summary(int(row), last=False)]

    def _is_footnote(self, row: int) -> bool:
        places = np.flatnonzero(self.grid.filled[:, row])
        if self.grid.width == 1 or not len(places):
            return False
        text = tidy(self.grid.row(row, places[:1])[0])
        if len(places) > 1:
            return False
        if _FOOTNOTE.fullmatch(text):
            return True
        among_values = self.of_values[self.head.columns == places[0]].any()
        sentence = sort_cell(text) == WORD and text.count(" ") >= 2
        return sentence and bool(among_values or (self.blank[row - 1] and not self.wary))

    def _stands_apart(self, place: int) -> bool:
        """A half-empty row, below a gap, that lacks the first cell which every patient has."""
        start = place
        while start and not self.blank[self.rows[start] - 1] and place - start < _MOST_FOOTER_ROWS:
            start -= 1
        if start < 10 or not self.blank[self.rows[start] - 1]:
            return False
        filled = self.grid.filled
        above, block = self.rows[:start], self.rows[start : place + 1]
        first = filled[self.head.columns[0]]
        usual = np.median(filled[:, above[-100:]].sum(axis=0))
        sparse = filled[:, block].sum(axis=0).max() * 2 <= usual
        return bool(first[above].all() and not first[block].any() and sparse)

    def _adds_up(self, place: int) -> bool:
        """A row with no label and no first cell whose numbers are the sums of those above."""
        row = int(self.rows[place])
        cells = self._cells(row)
        sorts = [sort_cell(text) for text in cells]
        if place < 3 or cells[0] or WORD in sorts:
            return False
        sums = 0
        for column, text in zip(self.head.columns, cells, strict=True):
            if (total := parse_number(text)) is None:
                continue
            counted = pc.value_counts(self.grid.column(int(column)).take(self.rows[:place]))
            parts = [
                (number.value, entry["counts"])
                for entry in counted.to_pylist()
                if (number := parse_number(entry["values"]))
            ]
            if not np.isclose(sum(value * count for value, count in parts), total.value, rtol=1e-3):
                return False
            sums += sum(count for value, count in parts if value) > 2
        return sums >= 2
