import pytest

from tests.core.intake.reading.files import account, column, one_column, read, values
from wardlight.core.errors import WardlightError
from wardlight.core.intake.table import ColumnOptions


@pytest.mark.parametrize(
    "cells",
    [
        ["<2 mo", "SIP>=30", "none"],
        ["None", "DA", "ACE", "DA", "None"],
        ["None", "DA", "ACE", "DA", "None"] * 100,
        [">80", ">60", "0-60", ">60"],
        ["1", "2", "3a", "3b", "4"] * 4,
        ["-", "+", "++", "-"],
        ["0", "1+", "2+", "3+"],
        ["AA", "Aa", "aa"],
        ["Na", "K", "Unknown"],
    ],
)
def test_these_are_categories_as_they_stand(cells):
    table = one_column(cells)
    assert column(table).kind == "category"
    assert values(table) == cells


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["M", "m ", "F", "f"], ["M", "M", "F", "F"]),
        (["Yes", "YES", "no"], ["Yes", "Yes", "no"]),
        (["Yes", "Y", "TRUE", "No", "n", "0"], ["Yes"] * 3 + ["No"] * 3),
        (["Male", "m", "Female"], ["Male", "Male", "Female"]),
        (["sévère", "se\u0301ve\u0300re", "mild"], ["sévère", "sévère", "mild"]),
        (["a", "NA", "?", "b", ""], ["a", None, None, "b", None]),
    ],
)
def test_spellings_of_a_level_are_merged(cells, expected):
    table = one_column(cells)
    assert values(table) == expected
    assert len(table.values["x"].cat.categories) == 2
    assert table.cells["x"].tolist() == cells


def test_merging_is_in_the_account():
    assert "“m” as “M”" in account(one_column(["M", "m", "F"]))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("id", ["007", "07", "7"]),
        ("patient", ["007", "07", "7"]),
        ("PatientID", ["1001", "1002", "1003", "A17"]),
        ("ICD9", ["250.00", "V45.1", "038.9", "428.0"]),
        ("id", ["1.1", "1.10", "1.2"]),
        ("card", ["12345678901234567890", "12345678901234567891"]),
    ],
)
def test_identifiers_stay_distinct(name, cells):
    assert values(one_column(cells, name), name) == cells


def test_free_text():
    table = one_column([f" complaint {n} " for n in range(30)] + ["N/A", ""])
    assert (column(table).kind, column(table).missing) == ("text", 2)
    assert values(table)[0] == "complaint 0"


def test_kinds_and_names_can_be_overridden():
    asked = {"STAGE": ColumnOptions(name="Grade", kind="category")}
    table = read("age,stage\n61,1\n70,2.0\n55,2\n48,2", columns=asked)
    assert values(table, "Grade") == ["1", "2", "2", "2"]
    assert column(table, "Grade").header == "stage"


@pytest.mark.parametrize(
    ("asked", "message"),
    [({"nope": ColumnOptions(kind="text")}, "nope"), ({"a": ColumnOptions(name="b")}, "Two col")],
)
def test_impossible_overrides(asked, message):
    with pytest.raises(WardlightError, match=message):
        read("a,b\n1,2", columns=asked)


def test_words_for_death_and_a_stray_full_stop_are_one_category():
    cells = ["Died", "Died", "Dead", "Died.", "Alive", "Alive", "survived"]
    assert values(one_column(cells)) == ["Died"] * 4 + ["Alive"] * 3


def test_words_for_death_are_one_category_among_many_others():
    cells = ["Died", "Died", "Deceased", "Home", "Rehabilitation", "Transferred"]
    assert values(one_column(cells))[:3] == ["Died"] * 3


@pytest.mark.parametrize("cells", [["F", "N", "N"], ["N", "F", "M", "Y"]])
def test_f_is_not_false_without_a_t(cells):
    assert values(one_column(cells)) == cells
