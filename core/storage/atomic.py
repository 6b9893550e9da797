"""Write a file whole or not at all."""

import os
import tempfile
from pathlib import Path

from wardlight.core.errors import WardlightError


def write_atomically(path: str | Path, content: bytes) -> None:
    """A failure leaves whatever was at `path` as it was. Only the owner can read the new file."""
    target = Path(path).resolve()
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A device or a pipe, such as standard output, must be written to and not replaced.
            Path(path).write_bytes(content)
            return
        handle, draft = tempfile.mkstemp(dir=target.parent, prefix=".wardlight-")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            Path(draft).replace(target)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise WardlightError(f"{path} could not be written: {error.strerror}.") from error
