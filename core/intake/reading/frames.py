"""A DataFrame as a file's content, so that it is read, hashed and saved as any file is."""

from decimal import Decimal
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wardlight.core.errors import WardlightError
from wardlight.core.intake.names import distinct_names, fold_name
from wardlight.core.intake.reading.grid import TEXT, Grid
from wardlight.core.intake.reading.limits import check_shape
from wardlight.core.intake.reading.unpacking.cells import NUMBER, SPELLED, packed
from wardlight.core.intake.table import ReadOptions

SIGNATURE = b"\x89Wardlight frame\n"


def with_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    """A named index is a column, as it would be in a file. An unnamed one only counts the rows."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(named) if named else frame


def heading_of(label: Any) -> str:
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)


def with_categories(options: ReadOptions, frame: pd.DataFrame) -> ReadOptions:
    """A categorical column stays one though it holds numbers, unless the options say otherwise."""
    dtypes = with_named_index(frame).dtypes
    keys = distinct_names([heading_of(label) for label in dtypes.index])
    asked = {fold_name(key): key for key in options.columns}
    categorical = [
        asked.get(fold_name(key), key)
        for key, dtype in zip(keys, dtypes, strict=True)
        if isinstance(dtype, pd.CategoricalDtype)
    ]
    unsaid = (key for key in categorical if options.of_column(key).kind is None)
    return options.with_columns(unsaid, kind="category")


def frame_content(frame: pd.DataFrame) -> bytes:
    """Each column's cells, parted by NUL, and for each cell whether it was stored as a number."""
    if frame.empty:
        raise WardlightError("The DataFrame is empty.")
    frame = with_named_index(frame)
    check_shape(*frame.shape)
    columns = []
    for label, column in frame.items():
        cells, storage = _cells(column)
        heading = heading_of(label).replace("\0", "").encode(errors="replace")
        columns.append((heading + b"\0" + cells, bytes([SPELLED]) + storage))
    return SIGNATURE + msgspec.msgpack.encode(columns)


def _cells(column: "pd.Series[Any]") -> tuple[bytes, bytes]:
    if isinstance(column.dtype, pd.SparseDtype):
        column = pd.Series(np.asarray(column))
    # Arrow is much quicker, but gives a long float an exponent, which would spoil an identifier.
    if column.dtype.kind in "iu" or (column.dtype.kind == "f" and not column.abs().ge(1e10).any()):
        texts = pa.array(column, from_pandas=True).cast(TEXT).fill_null("").to_pylist()
        return "\0".join(texts).encode(), bytes([NUMBER]) * len(column)
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_localize(None)
    sheet = packed("", [list(map(_plain, column.astype(object).where(column.notna(), None)))])
    return sheet.joined, sheet.storage


def _plain(cell: Any) -> Any:
    """As a workbook's reader would give it, but with True spelled as pandas spells it."""
    if isinstance(cell, pd.Timestamp):
        return cell.to_pydatetime(warn=False)
    if isinstance(cell, pd.Timedelta):
        return cell.to_pytimedelta()
    if isinstance(cell, Decimal) and cell == cell.to_integral_value() and cell.is_finite():
        return int(cell)  # a long identifier keeps its digits
    if isinstance(cell, np.floating | Decimal):
        return float(str(cell))
    if isinstance(cell, bytes):  # as pandas reads a SAS file's text
        return cell.decode(errors="backslashreplace")
    return str(cell) if isinstance(cell, bool) else cell


def frame_grid(content: bytes) -> Grid:
    """The cells again, under a row of headings."""
    try:
        columns = msgspec.msgpack.decode(content[len(SIGNATURE) :], type=list[tuple[bytes, bytes]])
        (height,) = {n for cells, stored in columns for n in (cells.count(0) + 1, len(stored))}
        joined = pa.array([cells for cells, _ in columns], TEXT)
    except (ValueError, msgspec.DecodeError) as error:
        raise WardlightError("The file is a damaged table.") from error
    check_shape(height, len(columns))
    cells = pc.split_pattern(joined, "\0").flatten()
    storage = np.frombuffer(b"".join(stored for _, stored in columns), np.uint8)
    return Grid(cells, height, len(columns), storage)
