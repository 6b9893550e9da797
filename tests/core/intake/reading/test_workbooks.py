"""What a spreadsheet shows, against what it stores."""

import datetime
import io
import re
import zipfile
from dataclasses import replace

import pandas as pd
import pytest
import xlwt

from tests.core.intake.reading.files import column, read, read_as_later, values, workbook
from wardlight.core.intake.schema import read_like, reading_schema


def sheet_of(cells, name="x"):
    """A column of values, or of values with their number formats, beside a running number."""
    cells = [cell if isinstance(cell, tuple) else (cell, None) for cell in cells]

    def prepare(book):
        for row, (_, number_format) in enumerate(cells, 2):
            if number_format:
                book["Sheet"].cell(row, 2).number_format = number_format

    rows = [["n", name], *([n, value] for n, (value, _) in enumerate(cells))]
    return workbook({"Sheet": rows}, prepare)


@pytest.mark.parametrize(
    ("cells", "right"),
    [
        ([(0.97, "0%"), 94, (0.885, "0.0%"), 91], [97, 94, 88.5, 91]),
        ([(0.07, "0.00%"), (0.58, "[Red]0 %;-0 %")], [7, 58]),
        ([(0.97, "0%"), 0.94, 0.91], [0.97, 0.94, 0.91]),
        ([(0.97, "0%"), "0.94", "0.91"], [0.97, 0.94, 0.91]),
        ([(0.45, "0%"), 2, 3], [45, 2, 3]),
        ([(0.012, "0.0%"), 0.3, 0.3], [1.2, 0.3, 0.3]),
        ([(0.004, "0.0%"), 0.5, 0.3], [0.4, 0.5, 0.3]),
        ([(97, '0"%"'), (95, "0\\%"), 94], [97, 95, 94]),
        ([(72, '000" kg"'), (95.5, "000.0"), (1200, "#,##0")], [72, 95.5, 1200]),
        ([(95, "000"), (95, "000"), (88, "000"), (120, "000")], [95, 95, 88, 120]),
        ([6.1 + 0.6, 0.1 + 0.7], [6.7, 0.8]),
        ([datetime.timedelta(hours=51), datetime.timedelta(minutes=90)], [51, 1.5]),
    ],
)
def test_numbers_are_read_as_they_are_meant(cells, right):
    assert values(read(sheet_of(cells))) == right


@pytest.mark.parametrize(
    ("cohort", "right"), [("94 97 88", 97), ("0.94 0.97 0.88", 0.97), ("94% 97% 88%", 97)]
)
def test_a_lone_percentage_takes_the_scale_of_the_cohort(cohort, right):
    table = read("n,x\n" + "".join(f"1,{cell}\n" for cell in cohort.split()))
    assert values(read_as_later(table, sheet_of([(0.97, "0%")]))) == [right]


def test_a_model_that_kept_no_magnitude_learnt_from_fractions():
    schema = reading_schema(read("n,x\n1,0.94\n2,0.97\n"), ["x"])
    schema = replace(schema, columns=(replace(schema.columns[0], magnitude=None),))
    assert values(read_like(sheet_of([(0.97, "0%")]), "ward", schema)) == [0.97]


@pytest.mark.parametrize(
    ("number_format", "right"),
    [
        ("000000", ["000007", "1234567"]),
        ("000", ["007", "1234567"]),
        ('"MRN-"0000', ["MRN-0007", "MRN-1234567"]),
        ("000\\-00\\-0000", ["000-00-0007", "001-23-4567"]),
    ],
)
def test_identifiers_are_as_shown(number_format, right):
    table = read(sheet_of([(7, number_format), (1234567, number_format)], "MRN"))
    assert table.cells["MRN"].tolist() == right


def test_cells_and_rows_need_not_give_their_places():
    source, content = zipfile.ZipFile(io.BytesIO(sheet_of([94, (0.97, "0%")]))), io.BytesIO()
    with zipfile.ZipFile(content, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, re.sub(rb' r="[A-Z]*\d+"', b"", source.read(name)))
    assert values(read(content.getvalue())) == [94, 97]


@pytest.mark.parametrize("number_format", ["yyyy-mm-dd", "yyyy-mm-dd hh:mm", "[h]:mm"])
def test_a_number_that_no_calendar_has_spoils_only_its_cell(number_format):
    cells = [(number, number_format) for number in (44_000, 2_958_466, 20240131, 9e8, -5, -9e8)]
    assert len(read(sheet_of(cells)).values) == 6


def test_a_date_for_no_end():
    moments = [datetime.datetime(2020, 6, 19), datetime.datetime(9999, 12, 31, 23, 59, 59, 997000)]
    table = read(sheet_of(moments))
    assert table.cells["x"][1] == "9999-12-31 23:59:59"
    assert values(table)[0] == pd.Timestamp("2020-06-19")


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_on_request(state):
    data = workbook(
        {"Old": [["age", "crp"], [80, 5], [81, 6]], "Today": [["age"], [50]]},
        lambda book: (setattr(book["Old"], "sheet_state", state), setattr(book, "active", 1)),
    )
    ward = read_as_later(read("age,crp\n1,2\n3,4\n"), data)
    assert values(ward, "age") == [50]
    assert ward.layout.remarks == ("Read the sheet “Today”. The workbook also has “Old” (hidden).",)
    assert values(read(data, sheet="Old"), "age") == [80, 81]


def test_hidden_patients_are_kept_and_counted():
    def hide(book):
        for row in (1, 4, 5, 40):  # the title, two patients and an empty row
            book["Sheet"].row_dimensions[row].hidden = True

    table = read(workbook({"Sheet": [["Ward 4"], ["n", "x"], [1, 5], [2, 6], [3, 7]]}, hide))
    assert values(table) == [5, 6, 7]
    assert table.layout.remarks == ("2 rows are hidden in the sheet, and are included here.",)


def test_an_xls_workbook():
    book, content = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Ward")
    rows = [[("MRN", "@"), ("x", "@")], [(7, "0000"), (0.97, "0%")], [(8, "0000"), (94, "0")]]
    for row, cells in enumerate(rows):
        for place, (value, number_format) in enumerate(cells):
            sheet.write(row, place, value, xlwt.easyxf(num_format_str=number_format))
    sheet.row(2).hidden = True
    book.save(content)
    table = read(content.getvalue())
    assert (values(table, "MRN"), values(table)) == (["0007", "0008"], [97, 94])
    assert "1 row is hidden" in table.layout.remarks[0]


def test_an_open_document_spreadsheet():
    def cell(kind, value, shown):
        stored = "" if kind == "string" else f' office:value="{value}"'
        return (
            f'<table:table-cell office:value-type="{kind}"{stored}>'
            f"<text:p>{shown}</text:p></table:table-cell>"
        )

    def row(*cells, state=""):
        return f"<table:table-row {state}>{''.join(cells)}</table:table-row>"

    gap = '<table:table-cell table:number-columns-repeated="2"/>'
    rows = (
        row(cell("string", "", "MRN"), gap, cell("string", "", "x")),
        row(gap, state='table:number-rows-repeated="2"'),
        row(cell("float", 7, "0007"), gap, cell("percentage", 0.97, "97%")),
        row(
            cell("float", 8, "0008"), gap, cell("float", 94, 94), state='table:visibility="filter"'
        ),
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest/>")
        file.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Ward">{"".join(rows)}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    table = read(content.getvalue())
    assert (values(table, "MRN"), values(table)) == (["0007", "0008"], [97, 94])
    assert column(table).unit == "%"
    assert "1 row is hidden" in table.layout.remarks[0]
