"""Whole files: random tables in every dialect, and the real cohorts."""

import csv
import datetime
import gc
import io
import subprocess
import sys
import threading

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.intake.reading.files import column, read, values, workbook
from wardlight.core.errors import WardlightError
from wardlight.core.intake.read import read_table
from wardlight.core.intake.reading.delimited import read_delimited
from wardlight.core.intake.table import ReadOptions
from wardlight.core.work import Cancelled, cancellable


def is_no_code(number):
    return bool(str(number).strip("-9.0")) or abs(number) < 99


LEVELS = ["mild", "très sévère", "None", "a, b; c", 'said "no"', "fièvre élevée", "x|y"]
DAYS = st.dates(datetime.date(1950, 1, 1), datetime.date(2026, 1, 1))
# The first of each settles what the rest mean, as some cell of a real file does.
CELLS = {
    "count": (7, st.integers(-5000, 10**7).filter(is_no_code)),
    "measure": (0.5, st.integers(-(10**8), 10**8).map(lambda n: n / 1000).filter(is_no_code)),
    "level": ("mild", st.sampled_from(LEVELS)),
    "day": (datetime.date(2024, 1, 31), DAYS),
}


@st.composite
def tables(draw):
    height = draw(st.integers(1, 12))
    table = {}
    for place, sort in enumerate(
        ["measure", *draw(st.lists(st.sampled_from([*CELLS]), min_size=2, max_size=5))]
    ):
        first, cells = CELLS[sort]
        gaps = st.none() if place else st.nothing()
        rest = draw(st.lists(cells | gaps, min_size=height, max_size=height))
        table[f"{sort} numéro {place}"] = [first, *rest]
    return table


def spell(cell, decimal, grouped, dates, missing):
    if isinstance(cell, int | float):
        text = f"{cell:,}" if grouped else str(cell)
        return text.translate(str.maketrans(".,", ",.")) if decimal == "," else text
    return missing if cell is None else cell if isinstance(cell, str) else cell.strftime(dates)


def assert_same(table, written):
    assert list(table.values) == list(written)
    for name, cells in written.items():
        expected = [pd.Timestamp(c) if isinstance(c, datetime.date) else c for c in cells]
        assert values(table, name) == expected
        assert column(table, name).missing == cells.count(None)


@settings(max_examples=200)
@given(
    written=tables(),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "windows-1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.booleans(),
    style=st.tuples(
        st.sampled_from(".,"),
        st.booleans(),
        st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"]),
        st.sampled_from(["", "NA", "?", "#N/A"]),
    ),
)
@pytest.mark.slow
def test_any_dialect_reads_back(written, separator, encoding, line_end, quoting, title, style):
    rows = [[spell(cell, *style) for cell in row] for row in zip(*written.values(), strict=True)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerows([["Ward report"], []] * title + [list(written), *rows])
    table = read(text.getvalue().encode(encoding))
    assert_same(table, written)
    assert table.cells.to_numpy().tolist() == rows


@settings(max_examples=8)
@given(tables())
def test_a_workbook_reads_back(written):
    rows = [list(written), *zip(*written.values(), strict=True)]
    assert_same(read(workbook({"Sheet": rows})), written)


def test_a_small_table_does_not_wait_for_the_compiler(pytestconfig):
    script = (
        "import sys; from wardlight.core.intake.read import read_table; "
        "read_table(b'a,b\\n1,2.5', ''); assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=pytestconfig.rootpath)


def real(cohorts, name, **options):
    return read_table((cohorts / name).read_bytes(), name, ReadOptions(**options))


@pytest.mark.parametrize(
    ("name", "shape", "outcome", "events"),
    [
        ("parkinsons_updrs.data", (5875, 22), None, None),
        ("plasma_sample_level.csv", (307, 23), None, None),
        ("covican_redcap.csv", (342, 32), None, None),
        ("hcv.csv", (615, 13), None, None),
        ("ionosphere.data", (351, 35), None, None),
        ("time_series_375_prerpocess.xlsx", (6120, 81), None, None),
        ("time_series_375_prerpocess_en.xlsx", (6120, 81), None, None),
        ("time_series_test_110_preprocess_en.xlsx", (757, 8), None, None),
        ("montefiore.csv", (4711, 85), "Death == 1", 1148),
        ("ktas.csv", (1267, 24), "KTAS_expert <= 3", 733),
        ("ovarian.csv", (349, 51), "TYPE == 0", 171),
        ("heart_failure.csv", (299, 13), "Death_Event == 1", 96),
        ("processed.cleveland.data", (303, 14), "`Column 14` > 0", 139),
        ("processed.va.data", (200, 14), "`Column 14` > 0", 149),
        ("CTG.xls", (2126, 40), "NSP == 3", 176),
        ("gusto.csv", (40830, 29), "day30 == 1", 2851),
    ],
)
@pytest.mark.slow
def test_real_cohorts(cohorts, name, shape, outcome, events):
    table = real(cohorts, name)
    assert table.values.shape == table.cells.shape == shape
    assert outcome is None or len(table.values.query(outcome)) == events
    assert [each.missing for each in table.columns] == table.values.isna().sum().tolist()
    assert not [c for each in table.columns for c in each.odd_cells if c.reason == "unreadable"]


def test_ktas(cohorts):
    frame = real(cohorts, "ktas.csv").values
    expected = {"NRS_pain": (556, 4), "SBP": (25, 130), "BT": (18, 36.5), "Saturation": (697, 98)}
    assert {name: (frame[name].isna().sum(), frame[name].median()) for name in expected} == expected
    assert frame["KTAS duration_min"].median() == 4.28


def test_montefiore_codes(cohorts):
    table = real(cohorts, "montefiore.csv", likely_codes_missing=True)
    assert column(table, "Temp").count_of("missing") == 178
    assert column(table, "Temp").count_of("impossible") == 1  # 50 °C
    for name in ("Sodium", "Ddimer", "Ferritin", "Troponin", "Creatinine"):
        assert column(table, name).missing_codes == ("0",)
    for name in ("LOS", "Severity", "Death", "AgeScore"):
        assert column(table, name).missing == 0


def test_ovarian_censoring_and_hcv_gaps(cohorts):
    table = real(cohorts, "ovarian.csv")
    assert sum(table.cells_that_are("censored", each).sum() for each in table.columns) == 14
    assert sum(each.missing for each in real(cohorts, "hcv.csv").columns) == 31


@pytest.mark.slow
def test_both_data_sheets_of_the_cardiotocograms(cohorts):
    assert real(cohorts, "CTG.xls").values["FileName"].nunique() == 352
    other = real(cohorts, "CTG.xls", sheet="Data")
    assert other.values["NSP"].value_counts(dropna=False).tolist() == [1655, 295, 176]


def test_the_garbage_collector_runs_again_after_a_question():
    with pytest.raises(WardlightError):
        read("age;platelets\n61;1,250\n")
    assert gc.isenabled()


def test_a_read_can_be_cancelled_while_its_cells_are_split():
    cancel = threading.Event()
    cancel.set()
    with cancellable(cancel), pytest.raises(Cancelled):
        read_delimited(b"a,b\n1,2\n", ReadOptions())
