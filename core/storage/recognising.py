"""Knowing an analysis's files again, and putting back together those that it had joined."""

import hashlib
from collections.abc import Mapping, Sequence

from wardlight.core.analysis.source import Source
from wardlight.core.errors import WardlightError
from wardlight.core.intake.reading.combining.bundle import bundled
from wardlight.core.phrases import some
from wardlight.core.storage.analysis_schema import File, Role


def digest(source: Source) -> str:
    return hashlib.sha256(source.content).hexdigest()


def parts_of(source: Source) -> tuple[tuple[str, str], ...]:
    files = source.files
    return tuple((file[0], digest(Source(*file))) for file in files) if len(files) > 1 else ()


def names_of(file: File) -> list[str]:
    return [name for name, _ in file.parts] or [file.name]


def rejoined(files: Mapping[Role, File], sources: Sequence[Source]) -> list[Source]:
    """A part is known by its bytes or else its name. Other files fill the cohort's gaps in turn."""
    loose = [source for source in sources if not source.joined_names]
    by_digest, by_name = {digest(each): each for each in loose}, {each.name: each for each in loose}
    singles = {
        by_digest.get(f.digest) or by_name.get(f.name) for f in files.values() if not f.parts
    }
    found = {
        role: [by_digest.get(known) or by_name.get(name) for name, known in file.parts]
        for role, file in files.items()
    }
    used = {each for parts in found.values() for each in parts}
    spare = [each for each in loose if each not in used | singles]
    if 0 < found["cohort"].count(None) == len(spare):
        used |= set(spare)
        found["cohort"] = [each or spare.pop(0) for each in found["cohort"]]
    whole = [source for source in sources if source not in used - singles]
    for role, parts in found.items():
        named = list(zip(names_of(files[role]), parts, strict=False))
        if parts and all(parts):
            content = bundled([(name, each.content) for name, each in named if each])
            whole.append(Source(files[role].name, content))
        elif role == "cohort" and any(parts):
            absent = some([name for name, each in named if not each])
            raise WardlightError(f"The analysis joins several files. Give {absent} too.")
    return whole
