"""Passing over a tall matrix in pieces that stay in the processor's cache."""

from collections.abc import Iterator

from wardlight.core.work import checkpoint

_BLOCK_CELLS = 1 << 16


def row_blocks(rows: int, columns: int, at_least: int = 256) -> Iterator[slice]:
    """Slices that cover the rows in order. Cancelled work stops between them."""
    size = max(at_least, _BLOCK_CELLS // max(columns, 1))
    for start in range(0, rows, size):
        checkpoint()
        yield slice(start, min(start + size, rows))
