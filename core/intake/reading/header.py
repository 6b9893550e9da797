"""Find the row of column names, if there is one."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import compress, pairwise

import numpy as np
import pyarrow.compute as pc

from wardlight.core.intake.names import fold_name, tidy
from wardlight.core.intake.reading.dates import looks_like_date
from wardlight.core.intake.reading.grid import Grid, flags, spread
from wardlight.core.intake.reading.limits import HEAD_ROWS
from wardlight.core.intake.reading.scan import Distinct
from wardlight.core.intake.reading.spelling import is_missing_value, is_unit, parse_number
from wardlight.core.intake.table import AmbiguousFileError, Answer, ReadOptions

EMPTY, VALUE, WORD = range(3)
_MOST_COLUMNS = 60
_MARKERS_OR_NAMES = {"NA", "na", "x", "X"}  # as a column's name, each occurs once
_PLAIN = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?")


def sort_cell(text: str) -> int:
    """A number or date is a VALUE, a blank or marker for missing is EMPTY, the rest are WORDs."""
    if _PLAIN.fullmatch(text):
        return VALUE
    number = parse_number(text)
    if (number and (not number.unit or is_unit(number.unit))) or looks_like_date(text):
        return VALUE
    return EMPTY if is_missing_value(text) and text.strip().lower() not in ("x", "na") else WORD


class Head:
    """The first rows that hold anything, in a sample of the columns."""

    def __init__(
        self, grid: Grid, start: int = 0, sort: Callable[[str], int] | None = None
    ) -> None:
        self.grid, self.sort = grid, sort or cache(sort_cell)
        self.rows = start + np.flatnonzero(grid.filled_rows[start:])[:HEAD_ROWS]
        filled = grid.filled[:, self.rows]
        used = np.flatnonzero(filled.any(axis=1))
        self.columns = np.union1d(used[:10], used[spread(len(used), _MOST_COLUMNS)])
        self.counts = filled.sum(axis=0)
        cells = grid.cells.take((self.rows[:, None] + self.columns * grid.height).ravel())
        shape = (len(self.rows), len(self.columns))
        distinct = Distinct(cells)
        spellings = np.array(distinct.texts(), dtype=object)
        others = ~flags(pc.match_substring_regex(distinct.array, f"^(?:{_PLAIN.pattern})$"))
        spellings[others] = list(map(tidy, spellings[others]))
        self.texts: list[list[str]] = spellings[distinct.codes].reshape(shape).tolist()
        sorts = np.full(len(spellings), VALUE)
        sorts[others] = list(map(self.sort, spellings[others]))
        for marker in _MARKERS_OR_NAMES.intersection(spellings[others]):
            alike = spellings == marker
            if distinct.counts[alike].sum() > 1 or marker not in self.top():
                sorts[alike] = EMPTY
        self.sorts = sorts[distinct.codes].reshape(shape)

    def from_row(self, start: int) -> "Head":
        """The head further down, without sorting the same cells again."""
        return Head(self.grid, start, self.sort)

    def top(self) -> list[str]:
        """The first row, if it holds no number."""
        first = self.texts[0] if self.texts else []
        return [] if any(map(parse_number, first)) else first

    def value_columns(self, below: int) -> np.ndarray:
        """Which columns hold mostly numbers or dates under the row at this place."""
        sorts = self.sorts[below + 1 :]
        values = (sorts == VALUE).sum(axis=0)
        return np.asarray((values > 0) & (values >= (sorts == WORD).sum(axis=0)))

    def share_of_values(self) -> float:
        return float((self.sorts == VALUE).sum() / max(1, (self.sorts != EMPTY).sum()))

    def matches(self, known: frozenset[str]) -> list[int]:
        """How many of these folded names each of the first rows holds."""
        counts = []
        for row in self.rows if known else ():
            counts.append(len(known & set(map(fold_name, set(self.grid.row(row))))))
            if counts[-1] * 2 > len(known):
                break
        return counts


def find_header(head: Head, options: ReadOptions, known: frozenset[str]) -> tuple[int | None, int]:
    """The header's row or None, and the row where the table starts. `known` names settle it."""
    if any(matches := head.matches(known)):
        # One match may be chance: a patient's complaint is "fever", and so is a column's name.
        place, found = int(np.argmax(matches)), max(matches)
        values = int((head.sorts[place] == VALUE).sum())
        if (found > 1 and (found > values or found * 2 > len(known))) or not (place or values):
            return int(head.rows[place]), int(head.rows[place])
    full = [int(place) for place in np.flatnonzero(head.counts * 2 > head.counts.max())]
    is_word = (head.sorts == WORD).tolist()
    words = {place: len(set(compress(head.texts[place], is_word[place]))) for place in full}
    most = max(words.values())
    wordy = [place for place in full if words[place] >= 0.8 * most]
    wordiest = next(place for place in wordy if not _is_remark(head, place, wordy))
    for place in dict.fromkeys((wordiest, full[0])):
        if _names_columns(head, place, full.index(place), options):
            return int(head.rows[place]), int(head.rows[place])
    # Without a header, only lines of words alone can be a title.
    titles = (head.counts == 1) & (head.sorts == WORD).any(axis=1)
    start = min(full[0], int(np.argmin(titles))) if head.value_columns(0)[0] else 0
    return None, int(head.rows[start])


def _is_remark(head: Head, place: int, wordy: list[int]) -> bool:
    """A line as wordy as the header below it, but marked as a comment or set apart by a gap."""
    below = next((other for other in wordy if other > place), None)
    if below is None or (head.sorts[below] == VALUE).any() or not head.value_columns(below).any():
        return False
    first = head.texts[place][0]
    gap = head.rows[below] - head.rows[place] > below - place
    return bool(first.startswith("# ") or first.endswith(":") or gap)


def _names_columns(head: Head, place: int, full_rows_above: int, options: ReadOptions) -> bool:
    sorts = head.sorts[place]
    of_values = head.value_columns(place)
    words, values = (int((sorts[of_values] == sort).sum()) for sort in (WORD, VALUE))
    if full_rows_above:
        values_above = (head.sorts[:place, of_values] == VALUE).sum(axis=1)
        like_patients = int((values_above * 2 > of_values.sum()).sum())
        if like_patients and (words < 2 or like_patients > max(1, words) or values):
            return False
        if not of_values.any():
            return not (sorts == VALUE).any() and not _recurs(head, place)
        return words > values
    if place == len(head.rows) - 1:
        return not (sorts == VALUE).any() or bool((sorts == WORD).mean() > 0.8)
    if not values:
        return words > 0 or not (_recurs(head, place) or (sorts == VALUE).any())
    if words > values or _numbers_are_names(head, place, of_values, words):
        return True
    if words and not _recurs(head, place):
        row = int(head.rows[place]) + 1
        raise AmbiguousFileError(
            f"Row {row} mixes words and numbers. Does it hold the column names or a patient?",
            "header_row",
            (
                Answer("column names", {"header_row": row}, replace(options, header_row=row)),
                Answer("a patient", {"header_row": 0}, replace(options, header_row=0)),
            ),
        )
    return False


def _recurs(head: Head, place: int) -> bool:
    """Whether the row's words turn up again below it, as categories do and names do not."""
    row = head.texts[place]
    others = [other for other in head.texts[place + 1 :] if other != row]
    columns = np.flatnonzero((head.sorts[place] == WORD) & ~head.value_columns(place))
    again = sum(any(other[column] == row[column] for other in others) for column in columns)
    return again > 0 and again * 2 >= len(columns)


def _names_a_time(head: Head, place: int, column: int) -> bool:
    """30d or a date, above plain numbers."""
    text, *below = (row[column] for row in head.texts[place:])
    number = parse_number(text)
    return (number is None or bool(number.unit)) and any(map(_PLAIN.fullmatch, below))


@np.errstate(over="ignore")
def _numbers_are_names(head: Head, place: int, of_values: np.ndarray, words: int) -> bool:
    """Years, days, wavelengths or gene numbers, which are unlike the values below them."""
    columns = np.flatnonzero(of_values & (head.sorts[place] == VALUE))
    if words and all(_names_a_time(head, place, column) for column in columns.tolist()):
        return True
    numbers = np.array(
        [
            [
                number.value if (number := parse_number(row[column])) else np.nan
                for column in columns
            ]
            for row in head.texts[place:]
        ]
    )
    first, below = numbers[0], numbers[1:]
    if len(set(first)) < len(first) or _recurs(head, place):
        return False
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    margin = 2 * (high - low)
    outside = float(np.mean((first < low - margin) | (first > high + margin)))
    rising = [all(a < b for a, b in pairwise(row)) for row in numbers]
    if rising[0] and len(first) >= 3 and np.mean(rising[1:]) < 0.5:
        evenly = len(set(np.diff(first) / np.diff(head.columns[columns]))) == 1
        if len(first) >= 10 or (evenly and (words or len(first) >= 5)):
            return True
    has_words = bool((head.sorts[place] == WORD).any())
    return outside > 0.6 and (words > 0 or (has_words and len(first) >= 3 and len(below) >= 5))
