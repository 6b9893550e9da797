"""Public files that are fetched on request, and checked against a pinned hash."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from core.errors import WardlightError

_TIMEOUT_SECONDS = 20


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
        if self._local_copy():
            return True
        kept = _cache() / self.file_name
        return kept.is_file() and self._is_published(kept.read_bytes())

    def __call__(self) -> bytes:
        """The file, from WARDLIGHT_DATA if it is there, else from pooch's cache or its address."""
        if local := self._local_copy():
            content = local.read_bytes()
            if not self._is_published(content):
                raise WardlightError(
                    f"The {self.file_name} in WARDLIGHT_DATA is not the published file. "
                    f"Replace it from {self.url}, or upload it as a file of your own."
                )
            return content
        return self._fetch()

    def _local_copy(self) -> Path | None:
        folder = os.environ.get("WARDLIGHT_DATA")
        return local if folder and (local := Path(folder) / self.file_name).is_file() else None

    def _is_published(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256

    def _fetch(self) -> bytes:
        import pooch

        try:
            path = pooch.retrieve(
                self.url,
                f"sha256:{self.sha256}",
                fname=self.file_name,
                path=_cache(),
                downloader=pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS),
            )
        except (OSError, ValueError) as error:  # pooch raises ValueError for a wrong hash
            cause = (
                "could not be downloaded"
                if isinstance(error, OSError)
                else "arrived, but is not the published file"
            )
            raise WardlightError(
                f"{self.file_name} {cause}. Get it from {self.url} and upload it, or put it in "
                "the folder that WARDLIGHT_DATA names."
            ) from error
        return Path(path).read_bytes()
