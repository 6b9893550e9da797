"""Tell a cell that truly holds line breaks or separators from two stray quotation marks.

An inch mark or a ditto mark closes what another has opened, and that is well-formed CSV. Only the
shape of what lies between them shows that it was meant as rows, or as several cells.
"""

import csv
import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from wardlight.core.errors import WardlightError
from wardlight.core.intake.reading.header import VALUE, WORD, sort_cell
from wardlight.core.intake.table import AmbiguousFileError, Answer, ReadOptions


class QuoteCheck:
    """Judges a record against the first records of its file."""

    def __init__(
        self, head: list[list[str]], separator: str, spaced: bool, options: ReadOptions
    ) -> None:
        self.separator, self.spaced, self.options = separator, spaced, options
        mark = re.escape(separator)
        gap = " +" if separator == " " else mark
        self._cell = re.compile(rf'(?:^|{gap})( *"(?:[^"]|"")*" *(?={mark}|$)|[^{mark}]*)')
        # A record that spans lines is itself in doubt, unless there is no other.
        sound = [row for row in head if not any("\n" in cell for cell in row)] or head
        self.widest = max(map(len, sound), default=1)
        widths = Counter(len(row) for row in sound if 2 * len(row) > self.widest)
        self.narrowest = min(widths, default=1)
        self.usual = max(widths, key=lambda width: (widths[width], width), default=1)
        self.example = next((row for row in reversed(sound) if len(row) == self.usual), [])

    def check(self, row: list[str], lines: list[str], first_line: int) -> None:
        """Refuse the row, which was read from these lines, if it has swallowed others' cells."""
        if len(lines) > 1 or (row and row[-1].endswith("\n")):
            if not self._is_closed(lines):
                raise WardlightError(_stray(first_line, "is not closed properly"))
            if self._holds_rows(lines, first_line):
                last = first_line + len(lines) - 1
                swallowed = f"closes only on line {last:,}, so several rows would be read as one"
                self._ask(first_line, swallowed)
        elif len(row) < self.usual and '"' in lines[0] and self._holds_cells(row, lines[0]):
            self._ask(first_line, "closes in a later column, so several cells would be read as one")

    def _ask(self, line: int, what: str) -> None:
        """A real note can have the shape of rows, and only its reader can tell."""
        if not self.options.trust_quotes:
            trusting = replace(self.options, trust_quotes=True)
            answer = Answer("keeping all quoted text whole", {"trust_quotes": True}, trusting)
            question = f"{_stray(line, what)} Or is the quoted text truly one cell, such as a note?"
            raise AmbiguousFileError(question, "quotes", (answer,))

    def _cells(self, line: str) -> list[str]:
        """The line on its own, where a mark that it does not close is an ordinary letter."""
        line = line.strip(" \n")
        lead = " " if line.startswith(self.separator) else ""
        return list(map(_unquoted, self._cell.findall(lead + line)))

    def _is_closed(self, lines: list[str]) -> bool:
        try:
            reader = csv.reader(
                lines, delimiter=self.separator, skipinitialspace=self.spaced, strict=True
            )
            list(reader)
        except csv.Error:
            return False
        return True

    def _holds_rows(self, lines: list[str], first_line: int) -> bool:
        """Whether two of the lines are each as wide as a row, with numbers in the same places."""
        if self.widest == 1 and not any(self.separator in line for line in lines):
            return first_line > 1  # in a single column, only the name may span lines
        long = [line for line in lines if line.count(self.separator) + 1 >= self.narrowest]
        if len(long) < 2:
            return False
        rows = [row for row in map(self._cells, long) if len(row) >= max(2, self.narrowest)]
        return any(_share_unlike(above, below) <= 0.5 for above, below in pairwise(rows))

    def _holds_cells(self, row: list[str], line: str) -> bool:
        """Whether a short row would be whole without its marks, and fit the columns no worse."""
        if len(row) == 1 and row[0].strip(self.separator):  # a title or a footnote
            return False
        literal = line.split() if self.separator == " " else line.split(self.separator)
        if len(literal) != self.usual:
            return False
        unquoted = list(map(_unquoted, literal))
        return _share_unlike(self.example, unquoted) <= _share_unlike(self.example, row)


def _unquoted(cell: str) -> str:
    return re.sub('^"(.*)"$', r"\1", cell.strip())


def _share_unlike(one: list[str], other: list[str]) -> float:
    """The share of either row's numbers and dates in whose place the other has a word."""
    pairs = [set(map(sort_cell, pair)) for pair in zip(one, other, strict=False)]
    return pairs.count({VALUE, WORD}) / max(1, sum(VALUE in pair for pair in pairs))


def _stray(line: int, what: str) -> str:
    return (
        f'Line {line:,} opens a quotation mark (") that {what}. '
        "Remove it, or close it at the end of its cell."
    )
