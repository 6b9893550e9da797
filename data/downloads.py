"""Public files that are fetched on request, and checked against a pinned hash."""

import hashlib
import io
import os
import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from wardlight.core.errors import WardlightError
from wardlight.core.storage.atomic import write_atomically
from wardlight.core.work import checkpoint

_TIMEOUT_SECONDS = 20  # of silence
_MOST_SECONDS = 180
_MOST_BYTES = 50_000_000


def _cache() -> Path:
    import pooch

    return Path(pooch.os_cache("wardlight"))


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str

    @property
    def file_name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def is_at_hand(self) -> bool:
        """Whether it loads with no download. A damaged copy in the cache would be fetched again."""
        return bool(self._local_copy() or self._kept_copy())

    def __call__(self) -> bytes:
        """The file, from WARDLIGHT_DATA if it is there, else from the cache or its address."""
        if local := self._local_copy():
            content = local.read_bytes()
            if not self._is_published(content):
                raise WardlightError(
                    f"The {self.file_name} in WARDLIGHT_DATA is not the published file. "
                    f"Replace it from {self.url}, or upload it as a file of your own."
                )
            return content
        return self._kept_copy() or self._fetch()

    def _local_copy(self) -> Path | None:
        folder = os.environ.get("WARDLIGHT_DATA")
        return local if folder and (local := Path(folder) / self.file_name).is_file() else None

    def _is_published(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256

    def _kept_copy(self) -> bytes | None:
        with suppress(OSError):
            if self._is_published(content := (_cache() / self.file_name).read_bytes()):
                return content
        return None

    def _fetch(self) -> bytes:
        remedy = (
            f"Get it from {self.url} and upload it, or put it in the folder that WARDLIGHT_DATA "
            "names."
        )
        try:
            content = _receive(self.url)
        except OSError as error:
            raise WardlightError(f"{self.file_name} could not be downloaded. {remedy}") from error
        if not self._is_published(content):
            raise WardlightError(
                f"{self.file_name} arrived, but is not the published file. {remedy}"
            )
        # With nowhere to keep it, it is only fetched again next time.
        with suppress(OSError, WardlightError):
            _cache().mkdir(parents=True, exist_ok=True)
            write_atomically(_cache() / self.file_name, content)
        return content


def _receive(url: str) -> bytes:
    """The answer, cut off soon after _MOST_BYTES.

    It is awaited from outside, since a socket's own timeout starts again with every byte.
    """
    import pooch

    ended: Future[None] = Future()
    deadline = time.monotonic() + _MOST_SECONDS

    def transfer() -> None:
        try:
            ended.set_result(pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)(url, received, None))
        except Exception as error:
            ended.set_exception(error)

    # Closing the buffer ends an abandoned transfer at its next write.
    with io.BytesIO() as received:
        threading.Thread(target=transfer, daemon=True).start()
        while not wait([ended], timeout=0.1).done:
            checkpoint()
            if received.tell() > _MOST_BYTES:
                return received.getvalue()
            if time.monotonic() > deadline:
                raise TimeoutError
        ended.result()
        return received.getvalue()
