"""Several files as one content, so that they are hashed, cached and saved as one file is."""

from collections.abc import Sequence

import msgspec

from wardlight.core.errors import WardlightError
from wardlight.core.intake.reading.formats import find_format
from wardlight.core.intake.reading.limits import MAX_FILES, check_bytes

SIGNATURE = b"\x89Wardlight files\n"
NamedFile = tuple[str, bytes]


def bundled(files: Sequence[NamedFile]) -> bytes:
    """The first file says who the patients are. One file alone stays as it is."""
    if len(files) == 1:
        return files[0][1]
    _check(files)
    return SIGNATURE + msgspec.msgpack.encode(files)


def files_in(name: str, content: bytes) -> list[NamedFile]:
    if not content.startswith(SIGNATURE):
        return [(name, content)]
    try:
        files = msgspec.msgpack.decode(memoryview(content)[len(SIGNATURE) :], type=list[NamedFile])
    except msgspec.DecodeError as error:
        raise WardlightError("The file is a damaged table.") from error
    _check(files)
    return files


def _check(files: Sequence[NamedFile]) -> None:
    if not 0 < len(files) <= MAX_FILES:
        raise WardlightError(f"Up to {MAX_FILES} files can be joined, not {len(files):,}.")
    check_bytes(sum(len(content) for _, content in files))
    name_of: dict[bytes, str] = {}
    # A workbook is given a second time to join its other sheets.
    for name, content in files[find_format(files[0][1]) == "workbook" :]:
        if content in name_of:
            raise WardlightError(f"{name} is the same file as {name_of[content]}. Give it once.")
        name_of[content] = name
