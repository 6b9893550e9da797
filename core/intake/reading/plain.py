"""Passes over the bytes of every cell.

Loading Numba takes longer than reading a small table, so for one the same functions run as plain
Python.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wardlight.core.arrays import Bools, Floats, Ints

Letters = NDArray[np.uint8]
Forms = NDArray[np.int8]

# The forms of a cell. POINT and COMMA show which decimal mark is in use; the two UNSURE forms,
# such as 1.250 and 1,250, may hold a decimal mark or a thousands separator.
BLANK, NO_MARK, POINT, COMMA, UNSURE_POINT, UNSURE_COMMA, OTHER = range(7)

_SPACE, _PLUS, _COMMA, _MINUS, _POINT, _ZERO, _NINE, _E = b" +,-.09e"
# A float holds this many digits and these powers of ten exactly, so their quotient is exact too.
EXACT_DIGITS = 15
_POWERS = np.array([float(10**power) for power in range(EXACT_DIGITS)])
COMPILE_FROM_CELLS = 100_000


def find_filled(offsets: Ints, letters: Letters) -> Bools:
    """Which cells hold more than spaces, no-break and ideographic ones included."""
    filled = np.zeros(len(offsets) - 1, dtype=np.bool_)
    for cell in range(len(filled)):
        at, end = offsets[cell], offsets[cell + 1]
        while at < end:
            if letters[at] <= _SPACE:
                at += 1
            elif letters[at] == 0xC2 and letters[at + 1] == 0xA0:
                at += 2
            elif letters[at] == 0xE3 and letters[at + 1] == 0x80 and letters[at + 2] == 0x80:
                at += 3
            else:
                filled[cell] = True
                break
    return filled


def _digits(letters: Letters, at: int, end: int, number: int) -> tuple[int, int]:
    while at < end and _ZERO <= letters[at] <= _NINE:
        number = number * 10 + (letters[at] - _ZERO)
        at += 1
    return at, number


def _plain_number(letters: Letters, start: int, end: int) -> tuple[int, float]:
    """The form and value of -12, 3.5, 3,5 or 1.2e-5. Infinity asks for a more careful reading."""
    while start < end and letters[end - 1] <= _SPACE:
        end -= 1
    if start == end:
        return BLANK, np.nan
    while letters[start] <= _SPACE:
        start += 1
    negative = letters[start] == _MINUS
    start += negative
    at, number = _digits(letters, start, end, 0)
    whole, decimals, form = at - start, 0, NO_MARK
    if not 0 < whole <= EXACT_DIGITS or (whole > 1 and letters[start] == _ZERO):
        return OTHER, np.nan
    if at < end and (letters[at] == _POINT or letters[at] == _COMMA):
        form = POINT if letters[at] == _POINT else COMMA
        may_be_thousands = whole <= 3 and number > 0
        after, number = _digits(letters, at + 1, end, number)
        decimals, at = after - at - 1, after
        if not decimals:
            return OTHER, np.nan
        if decimals == 3 and at == end and may_be_thousands:
            form += UNSURE_POINT - POINT
    if at < end:
        signed = at + 1 < end and (letters[at + 1] == _MINUS or letters[at + 1] == _PLUS)
        after, power = _digits(letters, at + 1 + signed, end, 0)
        is_exponent = signed and (letters[at] | 32) == _E and at + 2 < after == end <= at + 5
        return (form, np.inf) if is_exponent and power < 290 else (OTHER, np.nan)
    if whole + decimals > EXACT_DIGITS:
        return form, np.inf
    value = number / _POWERS[decimals]
    return form, -value if negative else value


def read_plain(
    offsets: Ints, letters: Letters, stored: Bools, top: int, values: Floats
) -> tuple[Forms, Ints]:
    """Fill `values`, columns × rows. Returns each cell's form, and each column's count of forms.

    `stored` is empty, or marks the cells that the file holds as numbers, whose mark is ours.
    The first `top` cells of each column are passed over.
    """
    width, height = values.shape
    forms = np.empty((width, height), dtype=np.int8)
    counts = np.zeros((width, OTHER + 1), dtype=np.int64)
    for column in range(width):
        for row in range(height):
            cell = column * (top + height) + top + row
            form, value = _plain_number(letters, offsets[cell], offsets[cell + 1])
            if len(stored) and stored[cell] and NO_MARK < form < OTHER:
                form = NO_MARK
            forms[column, row], values[column, row] = form, value
            counts[column, form] += 1
    return forms, counts


def run(a_pass: Callable[..., Any], cells: int, offsets: Ints, letters: Letters, *rest: Any) -> Any:
    """Call `find_filled` or `read_plain`, in whichever form suits a table of so many `cells`."""
    if cells >= COMPILE_FROM_CELLS:
        return _compiled()[a_pass](offsets, letters, *rest)
    # Unlike arrays, views give Python's own integers, which are quick and never overflow.
    return a_pass(offsets.data, letters.data, *rest)


@cache
def _compiled() -> dict[Callable[..., Any], Callable[..., Any]]:
    from numba.extending import register_jitable

    from wardlight.core.jit import kernel

    for per_cell in (_digits, _plain_number):
        register_jitable(forceinline=True)(per_cell)
    return {a_pass: kernel()(a_pass) for a_pass in (find_filled, read_plain)}
