"""Results beyond a limit, such as <14, as a rule must see them.

Models take such a result as its limit. But <14 does not meet the rule >=14, and nobody can say
whether it meets >=10.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools
from wardlight.core.intake.reading.spelling import parse_number
from wardlight.core.intake.table import Table
from wardlight.core.intake.values import number_in

_BELOW = re.compile("[<≤⩽]|less")
_STRICT = ("<", ">", "less than", "greater than")


@dataclass(frozen=True)
class Censored:
    """One spelling, and the values that it allows."""

    text: str
    inside: float  # as near to the limit as can be, yet never equal to an exact result
    low: float
    high: float

    def leaves_open(self, rule: Callable[[pd.Series], Bools], bounds: Iterable[str]) -> bool:
        """Whether a rule, which turns at these `bounds`, treats those values differently."""
        turns = [
            number for text in bounds if (number := number_in(text.lstrip(" <>="))) is not None
        ]
        around = [np.nextafter(turn, side) for turn in turns for side in (-np.inf, turn, np.inf)]
        tried = np.clip([self.inside, *around], self.low, self.high)
        return len(np.unique(rule(pd.Series(tried)))) > 1


def censored_in(table: Table, name: str) -> list[Censored]:
    cells = [cell for cell in table.column(name).odd_cells if cell.reason == "censored"]
    floor = 0.0 if cells and table.values[name].min() >= 0 else -np.inf
    found = []
    for cell in cells:
        number = parse_number(cell.text)
        assert number is not None
        assert cell.value is not None
        below = bool(_BELOW.search(number.bound))
        inside = float(np.nextafter(cell.value, -np.inf if below else np.inf))
        near = inside if number.bound in _STRICT else cell.value
        low, high = (floor if floor < near else -np.inf, near) if below else (near, np.inf)
        found.append(Censored(cell.text, inside, low, high))
    return found


def inside_limits(table: Table, name: str) -> pd.Series:
    """The column, with each such result on its own side of its limit."""
    inside = {each.text: each.inside for each in censored_in(table, name)}
    values = table.values[name]
    for cell in table.column(name).odd_cells:
        # A later file's "negative" may hold the cohort's lower limit.
        if cell.reason == "undetected" and cell.value and cell.value == values.min():
            inside[cell.text] = float(np.nextafter(cell.value, 0))
    return table.cells[name].map(inside).astype(float).fillna(values) if inside else values
