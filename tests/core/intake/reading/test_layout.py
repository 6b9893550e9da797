import pandas as pd
import pytest

from tests.core.intake.reading.files import account, column, read, values
from tests.remedies import offers
from wardlight.core.errors import WardlightError
from wardlight.core.intake.read import read_table
from wardlight.core.intake.table import AmbiguousFileError

HEADER = "name,age,sex,crp\n"
ROWS = "Ada,61,F,28.7\nBo,70,M,3.5\nCy,55,M,110\nMax,48,F,7.9\n"
CLEAN = HEADER + ROWS
DRESSED = {
    "title": "Ward 4 patients\n\n" + CLEAN,
    "padded title": "Ward 4 patients,,,\n,,,\n" + CLEAN,
    "title with commas": "Ward 4, east wing, 2024\n" + CLEAN,
    "export details": "Exported,2024-01-31\nPatients,4\n\n" + CLEAN,
    "wordy comment": "# by lab, ward 3, east wing, by night\n" + CLEAN,
    "wordy title": "Adults,medical,east wing,winter\n\n" + CLEAN,
    "group names": "Person,,,Blood\n" + CLEAN,
    "repeated group names": "Person,Person,Person,Blood\n" + CLEAN,
    "names in two rows": "name,age,Other,\n,,sex,crp\n" + ROWS,
    "numbered columns": "1,2,3,4\n" + CLEAN,
    "units": HEADER + ",years,,mg/L\n" + ROWS,
    "units in brackets": HEADER + "-,[Jahre],-,(mg/L)\n" + ROWS,
    "dashes for units": HEADER + "-,-,-,-\n" + ROWS,
    "labels": HEADER + "Full name,Age on arrival,Sex at birth,C-reactive protein\n" + ROWS,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "totals": CLEAN + "Total,234,,150.1\n",
    "statistics": CLEAN + "\nMean,58.5,,37.5\nSD,9.3,,49.6\nMin,48,,3.5\nMax,70,,110\n",
    "range": CLEAN + "\nMin,48,,3.5\nMax,70,,110\n",
    "unlabelled sums": CLEAN + ",234,,150.1\n",
    "subtotal": CLEAN.replace("Cy,", "Subtotal,131,,32.2\nCy,"),
    "footnotes": CLEAN + "\n* measured on arrival\n(4 rows)\n",
    "repeated header": CLEAN.replace("Cy,", HEADER + "Cy,"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + ROWS.replace("\n", ",\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "declared separator": "sep=:\n" + CLEAN.replace(",", ":"),
    "spaces and quotes": CLEAN.replace(",M,", ', "M", '),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "Markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n"
        for line in (HEADER + "---,---,---,---\n" + ROWS).splitlines()
    ),
}


@pytest.mark.parametrize("text", DRESSED.values(), ids=DRESSED)
def test_the_same_patients_as_the_clean_file(text):
    assert read(CLEAN).values.shape == (4, 4)
    pd.testing.assert_frame_equal(read(text).values, read(CLEAN).values)


def test_skipped_rows_are_named_and_can_be_kept():
    text = "Title\n" + HEADER + ",years,,mg/L\n" + ROWS + "Total,234,,150.1\n"
    table = read(text)
    for phrase in ("row 1 above", "Row 3 holds units", "row 8: totals"):
        assert phrase in account(table)
    assert column(table, "crp").unit == "mg/L"
    assert len(read(text, keep_all_rows=True).values) == 6


@pytest.mark.parametrize(
    "rows",
    [
        ROWS + "Di,,,\n",
        ROWS + "\n,66,,\n",
        "Di,not done,F,pending\n" + ROWS,
        "Di,66,F,haemolysed\n" + ROWS,
        ROWS + "Total,66,F,4.4\n",
        ROWS + "SD,66,,4.4\n",
        ROWS + "Maria de la Cruz,,,\n",
    ],
)
def test_odd_patients_are_still_patients(rows):
    assert len(read(HEADER + rows).values) == 5


def test_repeated_and_missing_names():
    table = read(",Age,Age,Age (2)\n0,61,62,63\n1,70,71,72")
    assert list(table.values) == ["Column 1", "Age", "Age (3)", "Age (2)"]
    assert [each.header for each in table.columns] == ["", "Age", "Age", "Age (2)"]


def test_a_header_with_no_name_for_the_row_names():
    table = read('"age"\t"crp"\n"a"\t61\t2.5\n"b"\t70\t3.5\n')
    assert values(table, "age") == [61, 70]


@pytest.mark.parametrize(
    "text",
    [ROWS, "61,?,2\n70,1,3\n55,0,4\n48,1,5\n", "a,x\nb,y\na,y\nb,x\n", "Di,,,\n" + ROWS[14:]],
)
def test_without_a_header_no_patient_is_lost(text):
    table = read(text)
    assert (len(table.values), table.layout.header_row) == (4, 0)


@pytest.mark.parametrize(
    "text",
    [
        "id,2019,2020,2021\n1,5,3,4\n2,6,1,2\n3,2,2,1",
        "0,1,2,3,4\n5,3,4,1,1\n6,1,2,0,0\n2,2,1,7,7",
        "id,1d,7d,30d\n1,4,5,6\n2,7,3,2\n3,1,1,2",
        "id,2024-01-01,2024-02-01\n1,4,5\n2,7,3\n3,1,1",
        "operation,age\nPartial,61\nPartial,70\nTotal,55",
        "sex,ward\nM,A\nF,B\nM,A",
        "x,y\n1,2\n3,4\n5,6",
        "K,NA,CL\n4.1,140,NA\n3.9,NA,101\n4.4,138,99",
    ],
)
def test_unusual_headers(text):
    table = read(text)
    assert (len(table.values), table.layout.header_row) == (3, 1)


def test_a_first_row_that_could_be_either_is_asked_about():
    data = b"61,high,3\n70,4.5,1\n55,2.5,4\n"
    with pytest.raises(AmbiguousFileError, check=offers("--header-row 0")) as asked:
        read(data)
    assert [len(read_table(data, "", a.options).values) for a in asked.value.answers] == [2, 3]


def test_quoted_line_breaks_and_separators():
    assert values(read('n,x\n1,"a,\nb"\n2,"say ""hi"""\n3,5\'11" tall\n')) == [
        "a, b",
        'say "hi"',
        "5'11\" tall",
    ]


def test_short_rows_are_padded_and_named():
    table = read(CLEAN + "Di,66\n")
    assert values(table, "crp")[-1] is None
    assert "row 6 are absent" in account(table)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (" \n,,\n", "empty"),
        (HEADER, "no rows"),
        ("Title\n\n" + HEADER, "no rows"),
        (CLEAN + "Li, Wei,66,F,4.4\n", "Row 6 has 5 cells"),
        ("age,crp\n61,28,7\n70,3,05\n", "Row 2 has 3 cells"),
        (CLEAN.replace("Bo", '"Bo'), "Line 3 opens a quotation"),
        (CLEAN.replace("Bo", '"Bo').replace("Max", '"Max'), "Line 3 opens a quotation"),
        (CLEAN.replace("Max", '"Max'), "Line 5 opens a quotation"),
    ],
)
def test_the_cause_is_named(text, message):
    with pytest.raises(WardlightError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"header_row": 99}, "from 1 to 5"),
        ({"separator": "ab"}, "one character"),
        ({"encoding": "klingon"}, "no encoding"),
        ({"encoding": "base64"}, "no encoding"),
        ({"encoding": "utf-32"}, "not valid utf-32"),
    ],
)
def test_impossible_options(options, message):
    with pytest.raises(WardlightError, match=message):
        read(CLEAN, **options)


def test_the_digest_covers_content_and_options():
    tables = [read(CLEAN), read(CLEAN), read(CLEAN + "\n"), read(CLEAN, decimal=",")]
    assert len({table.digest for table in tables}) == 3


def test_a_row_that_slipped_into_its_blank_last_cell_is_refused():
    with pytest.raises(WardlightError, match="Row 4 has 5 cells"):
        read("age,temp,pulse,crp\n61,36.6,80,12\n70,37.1,72,\n55,38,5,90,\n48,36.9,66,3\n")


def test_a_stray_separator_after_a_full_row_is_named():
    table = read(CLEAN.replace("3.5", "3.5,"))
    pd.testing.assert_frame_equal(table.values, read(CLEAN).values)
    assert "row 3" in account(table)
