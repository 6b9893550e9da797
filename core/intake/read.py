"""Bytes to Table: the one way in for a patient file."""

from wardlight.core.intake.reading.assemble import assemble
from wardlight.core.intake.reading.combining.files import arrange_files
from wardlight.core.intake.table import NO_OVERRIDES, ReadOptions, Table


def read_table(data: bytes, name: str, options: ReadOptions = NO_OVERRIDES) -> Table:
    """Read a table from a file's content. The format is told from the content, not the name."""
    return assemble(data, name, arrange_files(data, name, options), options)
