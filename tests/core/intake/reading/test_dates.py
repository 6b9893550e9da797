import pandas as pd
import pytest

from tests.core.intake.reading.files import column, one_column, read, values
from tests.remedies import offers
from wardlight.core.intake.read import read_table
from wardlight.core.intake.table import AmbiguousFileError


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-31", "2024/1/31", "31/01/2024", "1/31/2024", "31.01.24", "31-Jan-2024",
        "31JAN2024", "January 31, 2024", "31st Jan 2024", "2024年1月31日", "31. Januar 2024",
        "20240131", "45322",
    ],
)  # fmt: skip
def test_spellings(text):
    assert values(one_column([text], "date"), "date") == [pd.Timestamp("2024-01-31")]


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-31T14:05:00", "31/01/2024 14:05", "1/31/2024 2:05 PM", "2024-01-31 14:05:00.000",
        "2024-01-31T14:05:00Z", "2024-01-31T19:35:00+05:30", "2024-01-31 10:35-0330",
        "31JAN2024:14:05:00", "31.01.2024 14.05", "1/31/2024 2:05 p.m.",
    ],
)  # fmt: skip
def test_times(text):
    assert values(one_column([text])) == [pd.Timestamp("2024-01-31 14:05")]


def test_an_unsettled_order_is_asked_about():
    data = b"n,x\n1,01/02/2024\n2,03/04/2024"
    with pytest.raises(AmbiguousFileError, check=offers("--dates day-first")) as asked:
        read(data)
    months = [values(read_table(data, "", a.options))[0].month for a in asked.value.answers]
    assert months == [2, 1]


@pytest.mark.parametrize(
    ("text", "month"),
    [
        ("n,x\n1,01/02/2024\n2,13/04/2024", 2),
        ("n,x\n1,01/02/2024\n2,04/13/2024", 1),
        ("born,x\n12/25/1950,01/02/2024", 1),
        ("n,x\n1,01.02.2024", 2),
    ],
)
def test_the_file_settles_the_order(text, month):
    assert values(read(text))[0].month == month


def test_impossible_dates_are_listed():
    table = one_column(["2024-01-31", "2024-02-30", "2024-03-01", "unknown", ""])
    assert [(cell.text, cell.reason) for cell in column(table).odd_cells] == [
        ("2024-02-30", "unreadable"),
        ("unknown", "missing"),
    ]
    assert column(table).missing == 3


def test_a_date_can_be_a_code_for_missing():
    table = one_column(["2024-01-31", "1900-01-01"], missing_codes=("1900-01-01",))
    assert values(table) == [pd.Timestamp("2024-01-31"), None]


@pytest.mark.parametrize("cells", [["120/80", "130/85"], ["100-6", "101-36"], ["1.2.3", "1.2.4"]])
def test_these_are_not_dates(cells):
    assert values(one_column(cells)) == cells


@pytest.mark.parametrize("name", ["SampleDate", "Aufnahmedatum", "timestamp", "collected_at"])
def test_a_spreadsheets_count_of_days_under_any_name_for_a_moment(name):
    assert values(one_column([45292, 45293.5], name), name) == [
        pd.Timestamp("2024-01-01"),
        pd.Timestamp("2024-01-02 12:00"),
    ]


@pytest.mark.parametrize(
    ("name", "cells"),
    [("platelets", [45292, 45000]), ("exudate", [45292, 45000]), ("time", [45292, 12000])],
)
def test_other_large_numbers_stay_numbers(name, cells):
    assert values(one_column(cells, name), name) == cells


def test_a_two_digit_year_in_front_is_not_taken_for_the_day():
    cells = [f"24-03-{day:02}" for day in range(1, 32, 3)]
    with pytest.raises(AmbiguousFileError, match="four-digit years") as asked:
        one_column(cells)
    day_first, text = (one_column(cells, columns=a.options.columns) for a in asked.value.answers)
    assert (values(day_first)[0], values(text)) == (pd.Timestamp("2001-03-24"), cells)
    assert values(one_column([f"{day}-03-24" for day in range(13, 25)]))[0].year == 2024


@pytest.mark.parametrize(
    "cell",
    [
        "3/13/2024 2:05:00 p. m.",
        "13/3/2024 2:05\u00a0p.\u00a0m.",
        "3/13/2024, 2:05\u202fPM",
        "2024/3/13 下午 2:05:00",
        "13/03/2024 14h05",
        "13/03/2024 1405",
        "20240313140500",
        "20240313140500.25",
        "202403131405",
        "20240313T140500Z",
        "20240313150500+0100",
    ],
)
def test_clocks_in_other_spellings(cell):
    assert values(one_column([cell, ""])) == [pd.Timestamp("2024-03-13 14:05"), None]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("mrn", ["20240313140500", "20240313140501"]),
        ("x", ["202403130001", "202403130002"]),
        ("x", ["198507099805", "194402114578"]),
    ],
)
def test_long_record_numbers_are_not_times(name, cells):
    assert column(one_column(cells, name), name).kind == "number"
