"""Tell a file's format from its first bytes, and open those that are not text."""

import io
import marshal
import os
import re
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.errors import WardlightError
from core.intake.reading import limits, unpack
from core.intake.reading.grid import TEXT, Grid
from core.work import checkpoint

_READABLE = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00",
}
_UNREADABLE = {
    "a PDF document": rb"%PDF-",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF....WEBP|BM....\x00{4}",
    "a compressed archive or an R data file": rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY",
    "a web page or an XML file": rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table|meta|head)",
    "a JSON file": rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:',
    "a text document": rb"\{\\rtf",
    "a database or a Parquet file": rb"SQLite format|PAR1\x15",
}
_SAVE_AGAIN = "Save the table as CSV or xlsx."


@dataclass(frozen=True)
class Sheet:
    name: str
    visible: bool
    grid: Grid


def find_format(data: bytes) -> str:
    """One of "workbook", "SPSS", "Stata" and "text"."""
    head = data[:1000]
    for what, signature in _UNREADABLE.items():
        if re.match(signature, head, re.DOTALL):
            raise WardlightError(f"The file is {what}, not a table. {_SAVE_AGAIN}")
    return next((form for form, start in _READABLE.items() if re.match(start, head)), "text")


def read_sheets(data: bytes, form: str) -> list[Sheet]:
    if data.startswith(b"PK"):
        _check_archive(data)
    sheets = []
    for name, visible, height, width, joined, stored in _unpack(data, form):
        limits.check_shape(height, width)
        if height and width:
            cells = pc.split_pattern(pa.array([joined], TEXT), "\0").flatten()
            grid = Grid.from_rows(cells, np.full(height, width), np.frombuffer(stored, bool))
            sheets.append(Sheet(name, visible, grid))
    return sheets


def _damaged(form: str) -> WardlightError:
    what = form if form == "workbook" else f"{form} file"
    return WardlightError(f"The file is a damaged {what}, or not one at all. {_SAVE_AGAIN}")


def _check_archive(data: bytes) -> None:
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise _damaged("workbook") from error
    if not any(member.filename.lower().startswith(("xl", "content.xml")) for member in members):
        raise WardlightError(f"The file is a zip archive or a document, not a table. {_SAVE_AGAIN}")
    if sum(member.file_size for member in members) > limits.MAX_UNPACKED_BYTES:
        most = limits.MAX_UNPACKED_BYTES // limits.MEGABYTE
        raise limits.too_large(f"the workbook unpacks to more than {most:,} MB")


def _unpack(data: bytes, form: str) -> list[unpack.Sheet]:
    bounds = (str(limits.MAX_CELLS), str(limits.MAX_UNPACKING_MEMORY))
    deadline = time.monotonic() + limits.MAX_UNPACKING_SECONDS
    with (
        subprocess.Popen(
            # -P keeps this folder's modules from shadowing the standard library's.
            [sys.executable, "-P", unpack.__file__, form, *bounds],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1", "RUST_BACKTRACE": "0"},
        ) as process,
        ThreadPoolExecutor(1) as pool,
    ):
        exchange = pool.submit(process.communicate, data)
        try:
            while not wait([exchange], timeout=0.2).done:
                checkpoint()
                if time.monotonic() > deadline:
                    raise limits.too_large("it takes too long to unpack")
        finally:
            process.kill()
        output, complaint = exchange.result()
    if process.returncode == unpack.PASSWORD:
        raise WardlightError("The workbook has a password. Save a copy without one.")
    if process.returncode == unpack.TOO_LARGE or b"memory allocation" in complaint:
        raise limits.too_large("unpacked, it holds too many cells or needs too much memory")
    if process.returncode:
        raise _damaged(form)
    return list(marshal.loads(output))
