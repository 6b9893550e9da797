"""Small files for the reader's tests."""

import io

import openpyxl
import pandas as pd
import pyreadstat

from wardlight.core.intake.read import read_table
from wardlight.core.intake.schema import read_like, reading_schema
from wardlight.core.intake.table import ReadOptions


def read(text, **options):
    data = text if isinstance(text, bytes) else text.encode()
    return read_table(data, "patients.csv", ReadOptions(**options))


def one_column(cells, name="x", **options):
    """A column beside a running number, in a file that says nothing of its decimal mark."""
    return read(f"n;{name}\n" + "".join(f"{n};{cell}\n" for n, cell in enumerate(cells)), **options)


def values(table, name="x"):
    return [None if pd.isna(value) else value for value in table.values[name]]


def column(table, name="x"):
    return table.column(name)


def account(table):
    return " ".join(note.text for note in table.notes)


def workbook(sheets, prepare=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    prepare(book)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def package_file(folder, form, columns, **details):
    """An SPSS (sav), Stata (dta) or SAS (xport, sas7bdat) file."""
    getattr(pyreadstat, f"write_{form}")(pd.DataFrame(columns), folder / "file", **details)
    return (folder / "file").read_bytes()


def read_as_later(cohort, data):
    """Read `data` as a triage file is read, after this cohort's table."""
    data = data if isinstance(data, bytes) else data.encode()
    return read_like(data, "ward", reading_schema(cohort, list(cohort.values)))
