"""The largest file that is read. Anything larger is refused before the work starts."""

from wardlight.core.errors import WardlightError

MEGABYTE = 2**20
MAX_BYTES = 500 * MEGABYTE
MAX_UNPACKED_BYTES = 1500 * MEGABYTE
MAX_UNPACKING_MEMORY = 4096 * MEGABYTE
MAX_UNPACKING_SECONDS = 600
MAX_ROWS = 2_000_000
MAX_COLUMNS = 50_000
MAX_CELLS = 100_000_000
MAX_FILES = 20
HEAD_ROWS = 100  # searched for the header, and allowed on top of MAX_ROWS

_REMEDY = "Export only the patients and columns that you need."


def too_large(what: str) -> WardlightError:
    return WardlightError(f"The file is too large: {what}. {_REMEDY}")


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise too_large(f"the limit is {MAX_BYTES // MEGABYTE} MB")


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS + HEAD_ROWS:
        raise too_large(f"the limit is {MAX_ROWS:,} rows")
    if columns > MAX_COLUMNS:
        raise too_large(f"the limit is {MAX_COLUMNS:,} columns")
    if rows * columns > MAX_CELLS:
        raise too_large(f"the limit is {MAX_CELLS:,} cells, and it has {rows:,} × {columns:,}")
