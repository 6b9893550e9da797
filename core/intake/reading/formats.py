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
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wardlight.core.errors import WardlightError
from wardlight.core.intake.reading import limits
from wardlight.core.intake.reading.decode import encoding_named, wrong_encoding
from wardlight.core.intake.reading.grid import TEXT, Grid
from wardlight.core.intake.reading.unpacking import program
from wardlight.core.intake.reading.unpacking.cells import Unpacked
from wardlight.core.work import checkpoint

_READABLE = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00",
    "SAS": rb"HEADER RECORD\*{7}LIB|\x00{12}\xc2\xea\x81\x60",
}
_UNREADABLE = {
    "a PDF document": rb"%PDF-",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF....WEBP|BM....\x00{4}",
    "a compressed archive or an R data file": rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY",
    "a web page or an XML file": rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table|meta|head)",
    "a JSON file": rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:',
    "a SAS library packed by PROC CPORT": rb"\*\*COMPRESSED\*\*",
    "a SAS catalogue of formats": rb"\x00{12}\xc2\xea\x81\x63",
    "a text document": rb"\{\\rtf",
    "a database or a Parquet file": rb"SQLite format|PAR1\x15",
}
_SAVE_AGAIN = "Save the table as CSV or xlsx."


@dataclass(frozen=True)
class Sheet:
    """A table's cells, and what its file says about them. A text file says nothing."""

    grid: Grid
    name: str = ""
    visible: bool = True
    hidden_rows: list[int] = field(default_factory=list)
    declared: dict[int, dict[str, Any]] = field(default_factory=dict)  # as in Unpacked


def find_format(data: bytes) -> str:
    """One of "workbook", "SPSS", "Stata", "SAS" and "text"."""
    head = data[:1000]
    for what, signature in _UNREADABLE.items():
        if re.match(signature, head, re.DOTALL):
            raise WardlightError(f"The file is {what}, not a table. {_SAVE_AGAIN}")
    return next((form for form, start in _READABLE.items() if re.match(start, head)), "text")


def read_sheets(data: bytes, form: str, encoding: str | None) -> list[Sheet]:
    if data.startswith(b"PK"):
        _check_archive(data)
    sheets = []
    for about in _unpack(data, form, encoding):
        limits.check_shape(about.height, about.width)
        if about.height and about.width:
            cells = pc.split_pattern(pa.array([about.joined], TEXT), "\0").flatten()
            lengths = np.full(about.height, about.width)
            grid = Grid.from_rows(cells, lengths, np.frombuffer(about.storage, np.uint8))
            grid = replace(grid, spans=tuple(about.spans))
            sheets.append(Sheet(grid, about.name, about.visible, about.hidden_rows, about.declared))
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


def _unpack(data: bytes, form: str, encoding: str | None) -> list[Unpacked]:
    codec = encoding_named(encoding).codec_info.name if encoding and form != "workbook" else ""
    bounds = (str(limits.MAX_CELLS), str(limits.MAX_UNPACKING_MEMORY))
    deadline = time.monotonic() + limits.MAX_UNPACKING_SECONDS
    with (
        subprocess.Popen(
            [sys.executable, "-m", program.__name__, form, codec, *bounds],
            cwd=Path(__file__).parents[
                3
            ],  # where -m finds `wardlight`, in a checkout and installed
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={
                **os.environ,
                "OPENBLAS_NUM_THREADS": "1",
                "RUST_BACKTRACE": "0",
                "PYTHONSAFEPATH": "",
            },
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
    if process.returncode == program.PASSWORD:
        raise WardlightError("The workbook has a password. Save a copy without one.")
    # Rust aborts when memory runs out, and only its words tell that from a crash on a damaged file.
    if process.returncode == program.TOO_LARGE or b"memory allocation" in complaint:
        raise limits.too_large("unpacked, it holds too many cells or needs too much memory")
    if process.returncode == program.WRONG_ENCODING:
        raise wrong_encoding(encoding)
    if process.returncode:
        raise _damaged(form)
    return [Unpacked(**sheet) for sheet in marshal.loads(output)]
