"""Codes and their labels, as in 1 = no and 2 = yes: which of the two a column is read by."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from wardlight.core.intake.names import tidy
from wardlight.core.intake.reading.levels import ONE_OR_ZERO, YES_OR_NO, fold_level
from wardlight.core.intake.reading.remembered import ColumnSchema
from wardlight.core.intake.reading.spelling import (
    has_unit,
    is_missing,
    is_missing_value,
    parse_number,
)
from wardlight.core.intake.table import Column, Kind
from wardlight.core.intake.words import UNKNOWN, YES
from wardlight.core.phrases import spelled

Labels = Mapping[str, str]  # by code
_CODE_FOR_MISSING = re.compile(r"9*[789]|7+|8+|9{2,}\d|-.*")


@dataclass(frozen=True)
class Labelling:
    rewritten: Labels = field(default_factory=dict)  # a cell's text → what is read in its place
    aliases: Labels = field(default_factory=dict)  # the same, for a later file with no labels
    missing_codes: tuple[str, ...] = ()


def by_own_labels(
    cells: Collection[str], labels: Labels, kind: Kind | None, known: ColumnSchema | None
) -> Labelling:
    """Categories are read by label and a scale by number. A later file follows its cohort."""
    if all(_number(label) is not None for label in labels.values()):
        return Labelling(labels)  # numbers that were once text, under codes that mean nothing
    bare = [
        number for cell in cells if cell not in labels and (number := _number(cell)) is not None
    ]
    off_scale = _off_scale(labels, bare)
    on_scale = {code: label for code, label in labels.items() if code not in off_scale}
    if known and not kind:
        by_code = _cohort_had_codes(on_scale, known)
        # A few patients say less about the scale than the cohort did.
        off_scale = [code for code in off_scale if (labels[code], code) not in known.aliases]
    else:
        # Where only 2 has a label, "yes", an unlabelled 1 would be read as the same answer.
        clash = 1 in bare and any(fold_level(label) in YES for label in labels.values())
        by_code = kind == "number" or clash or _is_scale(labels, on_scale, bare)
    if not by_code:
        return Labelling(labels, labels)
    ends = {label: code for code, label in labels.items() if code not in off_scale}
    return Labelling({}, ends, (*off_scale, *(labels[code] for code in off_scale)))


def by_cohorts_labels(cells: Collection[str], known: ColumnSchema) -> Labelling:
    """A file with no labels of its own may hold either the cohort's codes or its labels."""
    aliases = {_key(written): meaning for written, meaning in known.aliases}
    keys = {cell: _key(cell) for cell in cells if cell.strip()}
    held, levels = set(keys.values()), set(map(_key, known.levels))
    # Where 1 is labelled "0" and 2 is labelled "1", only the other cells say which a 1 is.
    twofold = any(_key(aliases.get(key, key)) != key for key in held & levels)
    if (twofold and not (held - levels) & aliases.keys()) or _is_renumbered(held - levels, aliases):
        return Labelling()
    return Labelling({cell: aliases[key] for cell, key in keys.items() if key in aliases})


def aliases_to_keep(
    column: Column, kind: Kind, levels: Collection[str]
) -> tuple[tuple[str, str], ...]:
    """Those for a model file, which names no category but its `levels`, and nobody's value."""
    if kind == "number":
        return tuple(pair for pair in column.aliases if _number(pair[0]) is None)
    named = set(map(fold_level, levels))
    return tuple(
        (code, label if fold_level(label) in named or is_missing(label) else code)
        for code, label in column.aliases
        if kind == "category"
    )


def _number(text: str) -> float | None:
    number = parse_number(text)
    return None if number is None or number.unit or number.bound else number.value


def _numbers(texts: Collection[str]) -> list[float]:
    return sorted(number for number in map(_number, texts) if number is not None)


def _key(text: str) -> str:
    number = _number(text)
    return fold_level(text) if number is None else spelled(number)


def _off_scale(labels: Labels, bare: list[float]) -> list[str]:
    """The codes that would stand for no result on a scale, such as 99 for "refused"."""
    numbers = {code: number for code in labels if (number := _number(code)) is not None}
    suspect = {code for code in numbers if _CODE_FOR_MISSING.fullmatch(code)}
    results = [number for code, number in numbers.items() if code not in suspect]
    high = max(bare + results, default=0)

    def is_off(code: str, number: float) -> bool:
        label = tidy(labels[code]).lower()
        if label != "none" and (label in UNKNOWN or is_missing_value(label)):
            return True
        if number < 0:  # unless the scale goes below zero, or about as far above it, as RASS does
            return min(bare, default=0) >= 0 and not (
                high > 1 and high in results and abs(high + number) <= 1
            )
        if number == 0:  # far below the results, and with no labelled upper end to match
            return min(bare, default=0) > 3 and high not in results
        return code in suspect and number > max(high + 2, 7)

    return [code for code, number in numbers.items() if is_off(code, number)]


def _is_scale(labels: Labels, on_scale: Labels, bare: list[float]) -> bool:
    """Most of its values have no label, or only its ends and perhaps its middle have one."""
    if len(bare) > len(labels):
        return True
    marks = _numbers(on_scale)
    spaced = len(marks) > 1 and not any(mark + 1 in marks for mark in marks)
    return spaced and bool(bare) and marks[0] < min(bare) and max(bare) < marks[-1]


def _cohort_had_codes(labels: Labels, known: ColumnSchema) -> bool:
    if known.kind == "number":
        # A label such as "5 mg", or Yes among 0 and 1, is the number, whatever its code.
        numbers = filter(None, map(parse_number, labels.values()))
        amounts = sum(not number.unit or has_unit(number) for number in numbers)
        answers = known.yes_no and (
            all(fold_level(text) in ONE_OR_ZERO for text in labels.values())
            or _is_renumbered(labels, ("0", "1"))
        )
        return not (answers or 2 * amounts > len(labels))
    levels = set(map(_key, known.levels))
    if levels <= YES_OR_NO.keys() or known.aliases:
        return False
    return len(levels & set(map(_key, labels))) > len(levels & set(map(_key, labels.values())))


def _is_renumbered(held: Collection[str], codes: Collection[str]) -> bool:
    """Whether the codes are one out, as 0 and 1 are for 1 and 2, so that none can be trusted."""
    ours, theirs = _numbers(held), _numbers(codes)
    if set(ours) <= set(theirs):
        return False
    return any({number + step for number in ours} <= set(theirs) for step in (-1, 1))
