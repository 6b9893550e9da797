import datetime
import io
import zipfile

import pandas as pd
import pyreadstat
import pytest

from tests.core.intake.reading.files import account, column, read, values, workbook
from tests.remedies import offers
from wardlight.core.errors import WardlightError
from wardlight.core.intake.reading import limits

PATIENTS = [
    ["age", "gravity", "seen"],
    *[[60 + n, 1.025, datetime.date(2024, 1, 2)] for n in range(5)],
]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("utf-8", "Größe 体温"),
        ("utf-8-sig", "Größe"),
        ("utf-16", "Größe 体温"),
        ("windows-1252", "Température élevée à l'entrée"),
        ("windows-1251", "Температура при поступлении"),
        ("windows-1254", "Yatış süresi ağrı şiddeti"),
        ("gbk", "入院时间 血小板计数"),
        ("cp932", "入院時の体温です①"),
        ("euc-kr", "입원 당시 체온"),
        ("cp874", "อุณหภูมิร่างกายของผู้ป่วย"),
    ],
)
def test_encodings(encoding, words):
    table = read(f"{words};x\n1;{words}\n2;{words}\n".encode(encoding))
    assert list(table.values) == [words, "x"]
    assert values(table) == [words, words]


def test_an_accent_far_down_a_file():
    text = "n,x\n" + "1,mild\n" * 30_000 + "2,très sévère\n"
    assert values(read(text.encode("windows-1252")))[-1] == "très sévère"


@pytest.mark.parametrize("encoding", ["utf-16-le", "cp850", "mac-roman"])
def test_an_encoding_can_be_named(encoding):
    assert list(read("Größe,x\n1,2".encode(encoding), encoding=encoding).values) == ["Größe", "x"]


def test_stored_numbers_and_dates_are_never_in_doubt():
    table = read(workbook({"Sheet": PATIENTS}), decimal=",")
    assert table.values.iloc[0].tolist() == [60, 1.025, pd.Timestamp("2024-01-02")]
    assert table.cells["age"][0] == "60"


def test_the_sheet_of_patients_is_found_and_another_can_be_chosen():
    about = [["Column", "Meaning"], ["age", "Age on arrival"], ["seen", "The day seen"]] * 4
    data = workbook({"Empty": [], "First": about, "Second": PATIENTS})
    table = read(data)
    assert (table.layout.sheet, len(table.values)) == ("Second", 5)
    assert "also has “First”" in account(table)
    assert list(read(data, sheet="first").values) == ["Column", "Meaning"]
    with pytest.raises(WardlightError, match="'First', 'Second'"):
        read(data, sheet="Third")


def test_merged_cells_and_errors():
    rows = [["patient", "x"], ["a", 1], [None, "#DIV/0!"], ["b", 3]]
    table = read(workbook({"Sheet": rows}, lambda book: book["Sheet"].merge_cells("A2:A3")))
    assert values(table, "patient") == ["a", "a", "b"]
    assert [cell.text for cell in column(table).odd_cells] == ["#DIV/0!"]


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_statistics_packages_with_their_labels(write, tmp_path):
    frame = pd.DataFrame({"sex": [1, 2, 1], "x": [1.125, None, 3.0], "id": ["007", "07", "7"]})
    write(frame, tmp_path / "file", variable_value_labels={"sex": {1: "male", 2: "female"}})
    table = read((tmp_path / "file").read_bytes())
    assert values(table, "sex") == ["male", "female", "male"]
    assert values(table) == [1.125, None, 3]
    assert values(table, "id") == ["007", "07", "7"]


def test_a_label_on_a_measurement_does_not_hide_the_measurement(tmp_path):
    frame = pd.DataFrame({"x": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 0, 99], "n": 1})
    labels = {"x": {0: "no pain", 10: "worst pain", 99: "refused"}}
    pyreadstat.write_sav(
        frame, tmp_path / "file", variable_value_labels=labels, missing_ranges={"x": [99]}
    )
    assert values(read((tmp_path / "file").read_bytes())) == [*frame["x"][:-1], None]


def archive(name, content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"%PDF-1.7\n1,2", "PDF"),
        (b"\x89PNG\r\n\x1a\n", "picture"),
        (b"\xff\xd8\xff\xe0", "picture"),
        (b"<html><table>", "web page"),
        (b'[{"age": 61}]', "JSON"),
        (bytes(range(8)) * 50, "not text"),
        ("a,b\n1,2".encode("utf-16-le"), "utf-16-le"),
        (archive("patients.csv", "a,b"), "zip archive"),
        (archive("xl/workbook.xml", "<"), "damaged workbook"),
        (b"PK\x03\x04 cut short", "damaged workbook"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged workbook"),
        (b"$FL2" + bytes(300), "damaged SPSS"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_is_named(data, message):
    with pytest.raises(WardlightError, check=offers(message)):
        read(data)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: bytes(limits.MAX_BYTES + 1), "500 MB"),
        (lambda: b"1\n" * 2_100_000, "2,000,000 rows"),
        (lambda: b'"1"\n' * 2_100_000, "2,000,000 rows"),
        (lambda: b'"a",' * 40_000 + b"\n" * 1_000_000, "100,000,000 cells"),
        (lambda: b"a," * 60_000 + b"\n1", "50,000 columns"),
        (lambda: b"a," * 40_000 + b"\n1,2" * 40_000, "100,000,000 cells"),
        (lambda: b'"a",b\n' * 40_000 + b"1," * 40_000, "100,000,000 cells"),
    ],
)
@pytest.mark.slow
def test_text_past_a_limit(make, message):
    with pytest.raises(WardlightError, match=message):
        read(make())


def test_a_workbook_with_a_cell_in_its_far_corner():
    data = workbook({"Sheet": PATIENTS}, lambda book: book["Sheet"].cell(1_048_576, 16_384, 1))
    with pytest.raises(WardlightError, match="too large"):
        read(data)


def test_a_workbook_that_unpacks_to_too_much(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(WardlightError, match="unpacks to more than 1 MB"):
        read(archive("xl/sharedStrings.xml", bytes(2**21)))
