import csv
import io

import openpyxl
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from wardlight.core.storage.spreadsheet import to_csv, to_xlsx

LIVE = ["=1+1", "+SUM(A1)", "-2+3", "@x", " =1", "\t=1", "{=1}"]
HARMLESS = ["-3.5", "-1,5", "-", "++", "007", "Größe", "http://example.invalid"]


def csv_rows(frame):
    return list(csv.reader(io.StringIO(to_csv(frame).decode("utf-8-sig"))))


def sheet_rows(frame):
    return list(openpyxl.load_workbook(io.BytesIO(to_xlsx(frame))).active.iter_rows())


def test_csv_defuses_formulas_and_nothing_else():
    texts = pd.Series(LIVE[:-1] + HARMLESS)
    frame = pd.DataFrame({"=a": texts, "b": texts.astype("category"), "c": -2.5})
    expected = [f"'{text}" for text in LIVE[:-1]] + HARMLESS
    assert csv_rows(frame) == [["'=a", "b", "c"], *[[text, text, "-2.5"] for text in expected]]
    assert to_csv(frame).startswith(b"\xef\xbb\xbf")


def test_gaps_repeated_names_and_no_rows():
    frame = pd.DataFrame([[None, 1.5, "a"], ["b", None, None]], columns=["x", "x", "y"])
    assert csv_rows(frame) == [["x", "x", "y"], ["", "1.5", "a"], ["b", "", ""]]
    assert [cell.value for cell in sheet_rows(frame)[2]] == ["b", None, None]
    assert csv_rows(frame[:0]) == [["x", "x", "y"]]
    assert len(sheet_rows(frame[:0])) == 1


@given(st.lists(st.tuples(st.text('aé ,"\n;').map("x{}".format), st.floats(allow_infinity=False))))
def test_the_csv_module_reads_back_what_was_written(rows):
    frame = pd.DataFrame(rows, columns=["text", 'a "b", c']).astype({'a "b", c': float})
    header, *read = csv_rows(frame)
    assert header == list(frame)
    assert [(text, float(number) if number else None) for text, number in read] == [
        (text, None if number != number else number) for text, number in rows
    ]


def test_a_return_in_a_cell_starts_no_row():
    for for_excel in (True, False):
        text = to_csv(pd.DataFrame({"a": ["x\r=1+1"]}), for_excel).decode()
        assert len(list(csv.reader(io.StringIO(text, newline="")))) == 2


def test_a_lone_blank_is_a_row_and_a_long_number_keeps_its_digits():
    assert csv_rows(pd.DataFrame({"a": [None, 12345678901234.0]}))[1:] == [[""], ["12345678901234"]]


def test_a_workbook_holds_text_as_text():
    texts = LIVE + HARMLESS[1:] + ["12345678901234567890", "1.50"]
    cells = [row[0] for row in sheet_rows(pd.DataFrame({"=a": texts}))]
    assert [cell.value for cell in cells] == ["=a", *texts]
    assert {cell.data_type for cell in cells} == {"s"}


def test_a_workbook_holds_numbers_and_dates_as_such():
    moment = pd.Timestamp("2024-01-31 14:05")
    frame = pd.DataFrame({"a": [-2.5], "b": ["-3.5"], "c": [3], "d": [moment], "e": [float("inf")]})
    assert [cell.value for cell in sheet_rows(frame)[1]] == [-2.5, -3.5, 3, moment, "inf"]
