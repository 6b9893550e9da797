"""The table in an SPSS, Stata or SAS file."""

import io
import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
import pyreadstat

from wardlight.core.intake.reading.unpacking.cells import Unpacked, as_text, packed
from wardlight.core.intake.reading.unpacking.display import reader_for

_STATES_NO_ENCODING = re.compile(rb"<stata_dta><header><release>117|[\x68-\x73]|HEADER RECORD")


def package_sheet(data: bytes, package: str, encoding: str) -> Unpacked:
    """`encoding` is the name of a Python codec, or "" to go by the file."""
    # Latin-1 hands over the file's own bytes. The library would drop a last letter that it cannot
    # decode, and knows encodings by other names on each system.
    raw = bool(encoding or _STATES_NO_ENCODING.match(data))
    columns, about = _read(data, package, "ISO-8859-1" if raw else None)
    decode = _decoder(encoding) if raw else _unchanged
    table, declared = [], {}
    for place, (name, cells) in enumerate(columns.items()):
        ranges = [(each["lo"], each["hi"]) for each in about.missing_ranges.get(name, [])]
        distinct = {cell for cell in cells if cell is not None and cell == cell}
        present = [cell for cell in distinct if not (ranges and _within(cell, ranges))]
        labels, read = about.variable_value_labels.get(name, {}), decode
        if about.readstat_variable_types[name] != "string":
            read = _number_reader(present, package, about, name)
            labels = {code: labels[code] for code in labels if type(code) is not str}  # not .a
        shown = {cell: read(cell) for cell in present} if read is not _unchanged or ranges else None
        table.append([decode(name), *(cells if shown is None else map(shown.get, cells))])
        missing = [low for low, high in ranges if low == high]
        missing += [code for code in labels if _within(code, ranges)]
        label = about.column_names_to_labels.get(name) or ""
        declared[place] = {
            "label": "" if label == name else decode(label),
            "labels": {as_text(read(code)): decode(text) for code, text in labels.items()},
            "missing_codes": [as_text(read(code)) for code in dict.fromkeys(missing)],
            "counts": {
                as_text(cell): as_text(count)
                for count, cell in (shown or {}).items()
                if isinstance(cell, date)
            },
        }
    return replace(packed("", zip(*table, strict=True)), declared=declared)


def _read(data: bytes, package: str, encoding: str | None) -> tuple[dict[str, list[Any]], Any]:
    options = {"output_format": "dict", "disable_datetime_conversion": True, "encoding": encoding}
    read = pyreadstat.read_xport if data.startswith(b"HEADER") else pyreadstat.read_sas7bdat
    try:
        if package == "SPSS":
            found = pyreadstat.read_sav(io.BytesIO(data), user_missing=True, **options)
        else:
            found = (pyreadstat.read_dta if package == "Stata" else read)(
                io.BytesIO(data), **options
            )
    except pyreadstat.ReadstatError as error:
        # It has no class for this error, which the user can mend by naming the encoding.
        if re.search("encoding|character set", str(error)):
            raise UnicodeError from error
        raise
    return found[0], found[1]


def _decoder(encoding: str) -> Callable[[Any], Any]:
    def decode(text: str) -> str:
        raw = text.encode("latin-1")
        if encoding:
            return raw.decode(encoding)
        # A file that states none has the bytes of its writer's system.
        try:
            return raw.decode()
        except UnicodeDecodeError:
            return raw.decode("windows-1252")

    return decode


def _unchanged(cell: Any) -> Any:
    return cell


def _within(cell: Any, ranges: list[tuple[Any, Any]]) -> bool:
    return any(low <= cell <= high for low, high in ranges)


def _number_reader(
    numbers: list[float], package: str, about: Any, name: str
) -> Callable[[Any], Any]:
    display = about.original_variable_types[name] or ""
    shown = reader_for(package, display, numbers) if numbers else None
    bits = _precision(numbers, package, about, name)

    def read(number: float) -> Any:
        if bits and number % 1 and math.isfinite(number):
            number = _as_typed(number, bits)
        if shown:
            with suppress(OverflowError, ValueError):  # no calendar has it, so it stays a number
                return shown(number)
        return number

    return read if bits or shown else _unchanged


def _precision(numbers: list[float], package: str, about: Any, name: str) -> int | None:
    """The bits that a short number is sure to keep, or None for one of full length."""
    width: int = about.variable_storage_width[name]
    if package == "SAS" and 2 < width < 8:
        return 8 * width - 11
    if about.readstat_variable_types[name] == "float":
        return 24
    # A column that was widened before it was saved still holds nothing but four-byte values.
    with np.errstate(over="ignore"):
        narrow = np.array(numbers, dtype=np.float32)
    was_short = np.array_equal(narrow, numbers) and any(len(repr(x)) > 14 for x in numbers)
    return 24 if was_short else None


def _as_typed(number: float, bits: int) -> float:
    """The shortest decimal that is stored as this number: 6.7 for 6.699999809265137."""
    if bits == 24:
        return float(str(np.float32(number)))
    # SAS cuts a short number off, where others round it.
    cut = abs(number) * 2.0 ** (1 - bits)
    decimals = (float(f"{number:.{digits}g}") for digits in range(1, 18))
    return next(short for short in decimals if 0 <= abs(short) - abs(number) < cut)
