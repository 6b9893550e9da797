"""The short account of what was decided about each column."""

import numpy as np

from wardlight.core.intake.reading.columns import Draft
from wardlight.core.intake.reading.plain import COMMA, UNSURE_COMMA
from wardlight.core.intake.table import FATES, Note, OddCell
from wardlight.core.phrases import MOST_NAMED, counted, listed, quoted, some, spelled


def column_notes(drafts: list[Draft]) -> list[Note]:
    notes = []
    if commas := [draft.name for draft in drafts if _has_decimal_commas(draft)]:
        notes.append(Note(None, f"The decimal mark is a comma in {some(commas)}."))
    for draft in drafts:
        if draft.remarks or draft.odd_cells or draft.likely:
            notes += [Note(draft.name, text) for text in (*draft.remarks, *_findings(draft))]
    return notes


def _has_decimal_commas(draft: Draft) -> bool:
    counts = draft.scanned.counts
    return draft.decimal == "," and bool(counts[COMMA] or counts[UNSURE_COMMA])


def _findings(draft: Draft) -> list[str]:
    sentences = findings(draft.odd_cells)
    for code in draft.likely:
        uses = counted(int(np.count_nonzero(draft.scanned.values == code)), "cell")
        sentences.append(f"{spelled(code)} ({uses}) is likely a code for missing, but was kept.")
    return sentences


def findings(odd_cells: list[OddCell]) -> list[str]:
    sentences = []
    for reason, finding in FATES.items():
        if cells := [cell for cell in odd_cells if cell.reason == reason]:
            total = counted(sum(cell.count for cell in cells), "cell")
            sentences.append(f"{total} {finding}: {listed(map(_cell, cells), MOST_NAMED)}.")
    return sentences


def _cell(cell: OddCell) -> str:
    value = "" if cell.value is None else f" as {cell.value:g}"
    where = f"data row {cell.first_row:,}" if cell.count == 1 else f"{cell.count:,} times"
    return f"{quoted(cell.text)}{value} ({where})"
