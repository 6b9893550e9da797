"""What every stored file shares: a heading, a checksum, a schema and steps from older versions.

A file is one JSON document, which holds numbers and text and never code.
"""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from types import SimpleNamespace
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np

from wardlight.core.errors import WardlightError
from wardlight.core.storage import arrays_as_json

MOST_BYTES = 400_000_000
T = TypeVar("T")
S = TypeVar("S", bound="Schema")


class Schema(msgspec.Struct, forbid_unknown_fields=True):
    """A part of a file. Its attributes are those of the class that it is copied to and from.

    `field(name=...)` keeps the stored key when the code takes another word. A default says what a
    file means that was saved before the key existed.
    """


def copied(value: object, into: type[T]) -> T:
    """From one of the code's classes to its schema, or back, with every type checked."""
    return msgspec.convert(_plain(value), into, from_attributes=True)


def parsed(stored: object, schema: type[S]) -> S:
    return msgspec.convert(stored, schema, dec_hook=arrays_as_json.decode)


def _plain(value: Any) -> Any:
    """With no NumPy scalars, which msgspec refuses, and with sets in order."""
    if is_dataclass(value):
        parts = {each.name: getattr(value, each.name) for each in fields(value)}
        return SimpleNamespace(**_plain(parts))
    if isinstance(value, Mapping):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, frozenset):
        return tuple(sorted(value))
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    return value.item() if isinstance(value, np.generic) else value


class _Heading(msgspec.Struct):
    format: str
    version: int


class _Document(_Heading):
    sha256: str
    content: msgspec.Raw


@dataclass(frozen=True)
class Format(Generic[S]):
    noun: str
    where_from: str  # for someone who opens another kind of file
    schema: type[S]
    upgrades: tuple[Callable[[Any], None], ...] = ()  # each edits a version's content into the next

    @property
    def name(self) -> str:
        return f"wardlight-{self.noun}"

    @property
    def version(self) -> int:
        return len(self.upgrades) + 1

    def encode(self, content: S) -> bytes:
        raw = msgspec.Raw(msgspec.json.encode(content, enc_hook=arrays_as_json.encode))
        document = _Document(self.name, self.version, _checksum(raw), raw)
        return self._within_limit(
            msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n"
        )

    def decode(self, data: bytes, build: Callable[[S], T]) -> T:
        """`build` raises ValueError if the parts do not fit together."""
        if self.name.encode() not in self._within_limit(data):
            raise WardlightError(f"This is not a Wardlight {self.noun} file. {self.where_from}")
        try:
            heading = msgspec.json.decode(data, type=_Heading)
            if heading.format != self.name or heading.version < 1:
                raise ValueError("Its heading is wrong.")
            if heading.version <= self.version:
                return build(self._content(msgspec.json.decode(data, type=_Document)))
        except (ValueError, RecursionError) as error:
            raise WardlightError(
                f"The {self.noun} file is damaged or incomplete, so ask for a new copy. ({error})"
            ) from error
        raise WardlightError(
            f"The {self.noun} file is in format {heading.version}, from a later Wardlight. This "
            f"one reads up to format {self.version}: update it."
        )

    def _content(self, document: _Document) -> S:
        if _checksum(document.content) != document.sha256:
            raise ValueError("Its content has changed since it was saved.")
        stored = msgspec.json.decode(document.content)
        try:
            for step in self.upgrades[document.version - 1 :]:
                step(stored)
        except (KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"It is not laid out as format {document.version} is.") from error
        return parsed(stored, self.schema)

    def _within_limit(self, data: bytes) -> bytes:
        if len(data) > MOST_BYTES:
            raise WardlightError(
                f"A Wardlight {self.noun} file is at most {MOST_BYTES // 10**6} MB. This is larger."
            )
        return data


def format_of(data: bytes) -> str:
    """The name of the format that a file claims, if any, even if the rest of it is damaged."""
    claim = re.search(rb'"format"\s*:\s*"([a-z-]+)"', data)
    return claim[1].decode() if claim else ""


def _checksum(content: msgspec.Raw) -> str:
    """Without the layout, which an editor or Git may change."""
    return hashlib.sha256(msgspec.json.format(content, indent=-1)).hexdigest()
