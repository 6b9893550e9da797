"""A text file whose rows differ in length."""

import numpy as np
import pyarrow.compute as pc

from wardlight.core.arrays import Bools
from wardlight.core.errors import WardlightError
from wardlight.core.intake.reading.grid import Grid, flags
from wardlight.core.intake.reading.rows import rows_named
from wardlight.core.intake.words import names_identifier


def check_lengths(
    grid: Grid, header: int, rows: Bools, headers: list[str], separator: str | None
) -> list[str]:
    """A row with more cells than there are names has probably slipped out of its columns."""
    assert grid.row_lengths is not None
    lengths, names = grid.row_lengths, int(grid.row_lengths[header])
    overflowing = np.flatnonzero(grid.filled[names:].any(axis=0) & rows)
    one_over = len(overflowing) and np.all(lengths[rows] == names + 1)
    if one_over and _starts_with_row_names(grid, rows, headers[0], separator):
        headers[:] = ["", *headers[:-1]]
        return ["The header is one name short, so the first column is taken as row names."]
    named = max((place for place, text in enumerate(headers, 1) if text.strip()), default=1)
    long = np.flatnonzero(rows & (lengths > max(names, np.median(lengths[rows]))))
    # Where the last column has blanks, a row can slip and push only a blank over the edge.
    slipped = overflowing if len(overflowing) or grid.filled[named - 1, rows].all() else long
    if len(slipped):
        row = int(slipped[0])
        raise WardlightError(
            f"Row {row + 1:,} has {lengths[row]:,} cells, but the header in row {header + 1:,} has "
            f"{names:,}. Put quotation marks around any cell that holds the separator, name every "
            "column, or choose another separator or header row.",
            "long_row",
            {"separator": None, "header_row": None},
        )
    notes = []
    if len(long):
        notes.append(f"Passed over the extra, empty cells at the end of {rows_named(long)}.")
    if len(short := np.flatnonzero(rows & (lengths < named))):
        notes.append(f"The last cells of {rows_named(short)} are absent, and count as missing.")
    return notes


def _starts_with_row_names(grid: Grid, rows: Bools, first_name: str, separator: str | None) -> bool:
    """As R writes them. An extra comma in every row may instead be a decimal mark, or in a name."""
    cells = grid.column(0).filter(rows)
    if len(cells.unique()) < len(cells):
        return False
    if separator != ",":
        return True
    if names_identifier(first_name):
        return False
    counts = cells.to_pylist() == [str(number + 1) for number in range(len(cells))]
    has_points = flags(pc.match_substring_regex(grid.cells, r"^-?\d+\.\d+$")).any()
    return grid.quotes_first_cells or bool(counts and has_points)
