"""SPSS, Stata and SAS files."""

import io
import struct

import numpy as np
import pandas as pd
import pytest

from tests.core.intake.reading.files import column, package_file, read, read_as_later, values
from tests.remedies import offers
from wardlight.core.errors import WardlightError
from wardlight.core.intake.reading.unpacking.packages import _as_typed

DAY = 86_400
# 1 March 2020, counted from 1960 in days and from 14 October 1582 in seconds.
DAYS, SPSS_SECONDS = 21_975, 159_750 * DAY


def stata(columns, version=118):
    content = io.BytesIO()
    pd.DataFrame(columns).to_stata(content, write_index=False, version=version)
    return content.getvalue()


def test_four_byte_numbers_are_as_they_were_typed():
    typed = [6.7, 6.1, -0.003, 1234.56, 123456792]
    short = np.array(typed, dtype=np.float32)
    exact = [0.1171875, 1234.5625, 1 / 1024, 2.5, 3]
    table = read(stata({"x": short, "widened": short.astype(float), "exact": exact}))
    assert values(table) == values(table, "widened") == typed
    assert values(table, "exact") == exact


@pytest.mark.parametrize("width", [4, 5, 6, 7])
@pytest.mark.parametrize("typed", [6.7, -36.6, 0.014, 999.9])
def test_numbers_that_sas_cut_short(width, typed):
    (cut,) = struct.unpack(">d", struct.pack(">d", typed)[:width].ljust(8, b"\0"))
    assert _as_typed(cut, 8 * width - 11) == typed


@pytest.mark.parametrize(
    ("form", "formats"),
    [
        (
            "dta",
            dict.fromkeys(["%td", "%tdnn/dd/CCYY", "%-tdDD/NN/CCYY", "%dM_d,_CY"], DAYS)
            | dict.fromkeys(["%tc", "%tcnn/dd/ccYY_hh:MM", "%tcHH:MM"], DAYS * DAY * 1000)
            | {"%tm": 722, "%tmMon_CCYY": 722},
        ),
        (
            "sav",
            dict.fromkeys(
                ["DATE11", "EDATE10", "MOYR8", "QYR8", "WKYR10", "DATETIME20", "DTIME12"],
                SPSS_SECONDS,
            ),
        ),
        (
            "xport",
            dict.fromkeys(["DATE9.", "MONYY7.", "WORDDATE18.", "YYMMDD10.", "E8601DA10."], DAYS)
            | dict.fromkeys(["DATETIME20.", "DTDATE9.", "E8601DT19."], DAYS * DAY),
        ),
    ],
)
def test_dates_under_any_display_format(form, formats, tmp_path):
    columns = {f"v{place}": [float(n), None] for place, n in enumerate(formats.values())}
    named = dict(zip(columns, formats, strict=True))
    table = read(package_file(tmp_path, form, columns, variable_format=named))
    found = {display: values(table, name)[0] for name, display in named.items()}
    assert found == dict.fromkeys(formats, pd.Timestamp("2020-03-01"))


def test_a_date_is_its_count_of_days_where_the_cohort_had_that(tmp_path):
    ward = package_file(tmp_path, "dta", {"x": [DAYS]}, variable_format={"x": "%tdnn/dd/YY"})
    assert values(read_as_later(read("n,x\n1,21900\n2,21990\n"), ward)) == [DAYS]


def test_periods_start_where_pandas_says(tmp_path):
    formats = {"w": "%tw", "m": "%tm", "q": "%tq", "h": "%th"}
    columns = {name: [-53.0, -1, 0, 51, 121] for name in formats}
    data = package_file(tmp_path, "dta", columns, variable_format=formats)
    table, theirs = read(data), pd.read_stata(io.BytesIO(data))
    for name in formats:
        assert values(table, name) == theirs[name].tolist()


@pytest.mark.parametrize("display", ["DTIME12", "TIME8"])
def test_a_length_of_time_keeps_its_days(display, tmp_path):
    def file(seconds):
        return package_file(tmp_path, "sav", {"x": seconds}, variable_format={"x": display})

    cohort = read(file([2 * DAY + 10_800.0, 5400]))
    assert (values(cohort), column(cohort).unit) == ([51, 1.5], "h")
    assert values(read_as_later(cohort, file([1800.0]))) == [0.5]


@pytest.mark.parametrize(("form", "display"), [("dta", "%06.0f"), ("sav", "N6"), ("xport", "Z6.")])
def test_identifiers_keep_the_zeros_of_their_format(form, display, tmp_path):
    data = package_file(tmp_path, form, {"mrn": [7.0, 14]}, variable_format={"mrn": display})
    assert values(read(data), "mrn") == ["000007", "000014"]


@pytest.mark.parametrize("version", [114, 117])
@pytest.mark.parametrize(
    ("words", "encoding", "option"),
    [
        (["男", "女"], "gbk", "gbk"),
        (["Größe", "体温"], "utf-8", None),
        (["café", "sévère"], "windows-1252", None),
        (["да", "нет"], "windows-1251", "windows-1251"),
    ],
)
@pytest.mark.slow
def test_the_text_of_an_older_stata_file(version, words, encoding, option):
    raw = [word.encode(encoding).decode("latin-1") for word in words]
    table = read(stata({"x": raw, "labelled": pd.Categorical(raw)}, version), encoding=option)
    assert values(table) == values(table, "labelled") == words


def test_the_wrong_encoding_is_named():
    with pytest.raises(WardlightError, match="not valid utf-8", check=offers("--encoding")):
        read(stata({"x": ["café"]}, 117), encoding="utf-8")


@pytest.mark.parametrize(
    ("form", "details"),
    [
        ("xport", {"file_format_version": 5}),
        ("xport", {"file_format_version": 8}),
        ("sas7bdat", {}),
    ],
)
def test_sas_files(form, details, tmp_path):
    columns = {"sex": ["F", "Mâle"], "x": [6.7, None]}
    table = read(package_file(tmp_path, form, columns, **details))
    assert (values(table, "sex"), values(table)) == (["F", "Mâle"], [6.7, None])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (bytes(12) + b"\xc2\xea\x81\x60" + bytes(300), "damaged SAS"),
        (b"**COMPRESSED** " * 20, "PROC CPORT"),
    ],
)
def test_other_sas_files_are_named(data, message):
    with pytest.raises(WardlightError, match=message):
        read(data)
