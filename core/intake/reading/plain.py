"""Plain numbers, such as -12, 3.5, 3,5 and 1.2e-5, read from many cells at once."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wardlight.core.arrays import Floats
from wardlight.core.intake.reading.grid import EMPTY, SPACES, TEXT, bytes_of, first_letters, flags

Forms = NDArray[np.int8]

# The forms of a cell. POINT and COMMA show which decimal mark is in use; the two UNSURE forms,
# such as 1.250 and 1,250, may hold a decimal mark or a thousands separator.
BLANK, NO_MARK, POINT, COMMA, UNSURE_POINT, UNSURE_COMMA, OTHER = range(7)
EXACT_DIGITS = 15  # as many as a float holds exactly

_WHOLE, _EXPONENT = f"-?(0|9{{1,{EXACT_DIGITS}}})", "([eE][+-]0?[09]9?)?"
# The first that fits a cell's shape gives its form.
_SHAPES = {
    BLANK: "",
    UNSURE_POINT: r"-?9{1,3}\.[09]99",
    UNSURE_COMMA: "-?9{1,3},[09]99",
    NO_MARK: _WHOLE + _EXPONENT,
    POINT: rf"{_WHOLE}\.[09]9*{_EXPONENT}",
    COMMA: f"{_WHOLE},[09]9*{_EXPONENT}",
}
_ZERO, _NINE = np.frombuffer(b"09", np.uint8)


def read_plain(texts: pa.Array) -> tuple[Forms, Floats]:
    """Each cell's form, and its value with any mark as the decimal mark."""
    if ((first := first_letters(texts)) > _NINE).all():  # a column of words
        return np.where(first == EMPTY, np.int8(BLANK), np.int8(OTHER)), np.full(len(texts), np.nan)
    encoded = _shapes(texts).dictionary_encode()
    shapes = pc.ascii_trim(encoded.dictionary, SPACES)
    fits = [flags(pc.match_substring_regex(shapes, f"^{each}$")) for each in _SHAPES.values()]
    by_shape = np.select(fits, list(_SHAPES), OTHER).astype(np.int8)
    forms = by_shape.take(encoded.indices.to_numpy())
    is_number = (forms != BLANK) & (forms != OTHER)
    valid = pa.py_buffer(np.packbits(np.pad(is_number, (texts.offset, 0)), bitorder="little"))
    digits = pa.Array.from_buffers(
        TEXT, len(texts), [valid, *texts.buffers()[1:]], -1, texts.offset
    )
    if not shapes.equals(encoded.dictionary):
        digits = pc.ascii_trim(digits, SPACES)
    if COMMA in by_shape or UNSURE_COMMA in by_shape:
        digits = pc.replace_substring(digits, ",", ".")
    return forms, pc.cast(digits, pa.float64()).to_numpy(zero_copy_only=False)


def _shapes(texts: pa.Array) -> pa.Array:
    """With 9 for every digit but a leading 0. A million numbers have only a few shapes."""
    offsets, letters = bytes_of(texts)
    offsets, letters = offsets - offsets[0], letters[offsets[0] : offsets[-1]]
    is_digit = letters - _ZERO < 10
    follows_digit = np.append(False, is_digit)
    follows_digit[offsets] = False
    is_nine = is_digit & ((letters != _ZERO) | follows_digit[:-1])
    shapes = np.maximum(letters, is_nine * _NINE)
    return pa.Array.from_buffers(TEXT, len(texts), [None, *map(pa.py_buffer, (offsets, shapes))])
