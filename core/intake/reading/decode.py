"""The bytes of a text file as UTF-8."""

import codecs
import io
from itertools import islice

import chardetng_py
import numpy as np
import webencodings

from wardlight.core.errors import WardlightError

_DETECTED_LINES = 1000
_CHECKED_BYTES = 2**16


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text with Unix line ends, and the encoding that it came in."""
    # The detector takes a tenth of a second a megabyte, and only accented lines tell it anything.
    lines = () if data.isascii() else io.BytesIO(data)
    accented = (line for line in lines if not line.isascii())
    sample = b"".join(islice(accented, _DETECTED_LINES))
    label = encoding or chardetng_py.detect(sample, allow_utf8=True)
    named = encoding_named(label)
    try:
        text, used = webencodings.decode(data, named, "strict")
    except ValueError as error:
        raise wrong_encoding(label) from error
    data = text.encode()
    start = np.frombuffer(data[:_CHECKED_BYTES], np.uint8)
    if np.count_nonzero(start < 9) > max(2, len(start) // 5):
        raise WardlightError(
            "The file is not text or a workbook. Save the table as CSV or xlsx. "
            "If it is UTF-16 text, choose that encoding.",
            "encoding",
            {"encoding": "utf-16-le"},
        )
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.replace(b"\0", b"").removesuffix(b"\x1a"), used.name


def wrong_encoding(label: str | None) -> WardlightError:
    what = f"is not valid {label} text" if label else "holds text in an unknown encoding"
    return WardlightError(
        f"The file {what}. Save it again as UTF-8, or choose its encoding.",
        "encoding",
        {"encoding": None},
    )


def encoding_named(label: str) -> webencodings.Encoding:
    """An encoding by its name in browsers or in Python, which also knows those of DOS."""
    if found := webencodings.lookup(label):
        return found
    try:
        "".encode(label)  # refuses a codec such as base64, which is not for text
    except (LookupError, ValueError) as error:
        raise WardlightError(f"There is no encoding called {label!r}.") from error
    return webencodings.Encoding(label, codecs.lookup(label))
