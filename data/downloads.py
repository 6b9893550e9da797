"""Public files that are fetched on request, and checked against a pinned hash."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from core.errors import WardlightError

_TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str

    @property
    def file_name(self) -> str:
        return self.url.rpartition("/")[2]

    def __call__(self) -> bytes:
        """The file, from WARDLIGHT_DATA if it is there, else from pooch's cache or its address."""
        folder = os.environ.get("WARDLIGHT_DATA")
        if folder and (local := Path(folder) / self.file_name).is_file():
            content = local.read_bytes()
            if hashlib.sha256(content).hexdigest() != self.sha256:
                raise WardlightError(
                    f"The {self.file_name} in WARDLIGHT_DATA is not the published file. "
                    f"Replace it from {self.url}, or upload it as a file of your own."
                )
            return content
        return self._fetch()

    def _fetch(self) -> bytes:
        import pooch

        try:
            path = pooch.retrieve(
                self.url,
                f"sha256:{self.sha256}",
                fname=self.file_name,
                path=pooch.os_cache("wardlight"),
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
