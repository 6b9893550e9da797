"""Which sheet of a workbook holds the patients."""

import re

import numpy as np

from wardlight.core.errors import WardlightError
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.reading.formats import Sheet
from wardlight.core.intake.reading.header import Head
from wardlight.core.phrases import MOST_NAMED, listed, quoted

_ABOUT_THE_DATA = re.compile(
    "readme|descri|codebook|diction|legend|notes?$|info$|about|instruct|summary|cover|metadata"
)


def choose_sheet(sheets: list[Sheet], wanted: str | None, known: frozenset[str]) -> Sheet:
    """The sheet asked for; or else the first visible, sizeable table, in its tidiest copy."""
    if wanted is not None:
        for same in (str, fold_name):
            for sheet in sheets:
                if same(sheet.name) == same(wanted):
                    return sheet
        names = ", ".join(repr(sheet.name) for sheet in sheets)
        raise WardlightError(f"No sheet called {wanted!r} holds anything. The sheets: {names}.")
    sheets = [sheet for sheet in sheets if sheet.visible] or sheets
    if len(sheets) == 1:
        return sheets[0]
    heads = {sheet.name: Head(sheet.grid) for sheet in sheets}
    rows = {sheet.name: int((sheet.grid.filled.sum(axis=0) > 1).sum()) for sheet in sheets}
    matches = {name: max(head.matches(known), default=0) for name, head in heads.items()}
    # Each test narrows the choice, unless no sheet passes it.
    for test in (
        lambda sheet: matches[sheet.name] == max(matches.values()),
        lambda sheet: rows[sheet.name] > 1,
        lambda sheet: not _ABOUT_THE_DATA.search(fold_name(sheet.name)),
        lambda sheet: heads[sheet.name].share_of_values() > 0.2,
        lambda sheet: known or rows[sheet.name] * 25 > max(rows.values()),
    ):
        sheets = list(filter(test, sheets)) or sheets
    first = rows[sheets[0].name]
    copies = [sheet for sheet in sheets if abs(rows[sheet.name] - first) <= first // 100]
    return next((sheet for sheet in copies if np.all(sheet.grid.filled[:, 0])), sheets[0])


def sheets_of_data(sheets: list[Sheet]) -> list[str]:
    """Those that are neither hidden nor notes about the others."""
    return [s.name for s in sheets if s.visible and not _ABOUT_THE_DATA.search(fold_name(s.name))]


def describe_choice(sheet: Sheet, sheets: list[Sheet]) -> str:
    def named(each: Sheet) -> str:
        return quoted(each.name) + ("" if each.visible else " (hidden)")

    others = listed((named(other) for other in sheets if other is not sheet), MOST_NAMED)
    return f"Read the sheet {named(sheet)}." + (
        f" The workbook also has {others}." if others else ""
    )
