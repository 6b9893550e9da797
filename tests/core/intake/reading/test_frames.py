"""A DataFrame reads as the same data does in a file."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wardlight.core.errors import WardlightError
from wardlight.core.intake.read import read_table
from wardlight.core.intake.reading.frames import SIGNATURE, frame_content


def values(frame):
    return read_table(frame_content(frame), "frame").values


def test_every_dtype_reads_as_its_csv_does():
    frame = pd.DataFrame(
        {
            "age": [61, 72, 45, 80],
            "crp": [3.5, np.nan, 0.1 + 0.2, 1e-7],
            "short": np.array([6.7, 1.1, np.nan, 2.3], dtype=np.float32),
            "nullable": pd.array([1, None, 3, 4], dtype="Int64"),
            "arrow": pd.array([1.5, None, 3, 4], dtype="float64[pyarrow]"),
            "sparse": pd.arrays.SparseArray([0.0, 2.5, np.nan, 0.0]),
            "smoker": [True, False, False, True],
            "diabetic": pd.array([True, None, False, True], dtype="boolean"),
            "sex": pd.Categorical(["F", "M", None, "F"]),
            "ward": ["Süd", "Nord", None, "Süd"],
            "troponin": [0.5, "<0.01", None, 7],
            "admitted": pd.to_datetime(["2021-03-04 10:30", None, "2021-04-03 00:00", None]),
        }
    )
    untouched = frame.copy()
    in_a_file = read_table(frame.to_csv(index=False).encode(), "file.csv").values
    pd.testing.assert_frame_equal(values(frame), in_a_file, check_exact=True)
    pd.testing.assert_frame_equal(frame, untouched)


@given(st.lists(st.floats(-1e9, 1e9), min_size=2, max_size=5))
def test_numbers_come_through_to_the_last_bit(numbers):
    assert values(pd.DataFrame({"x": numbers}))["x"].tolist() == numbers


def test_nothing_that_the_frame_settles_is_guessed():
    frame = pd.DataFrame({2019: [1.234, 2.345, 3.579], "site": ["a", "b", "Total"], "n": [1, 2, 3]})
    read = values(frame)
    assert read["2019"].tolist() == [1.234, 2.345, 3.579]
    assert read["site"].tolist() == ["a", "b", "Total"]


def test_a_named_index_is_a_column_and_long_identifiers_keep_their_digits():
    frame = pd.DataFrame({"mrn": [123456789012.0, np.nan], "age": [61, 72]}, index=[7, 3])
    assert list(values(frame)) == ["mrn", "age"]
    cells = read_table(frame_content(frame.set_index("mrn")), "frame").cells
    assert cells.to_dict("list") == {"mrn": ["123456789012", ""], "age": ["61", "72"]}


def test_a_databases_decimals_are_numbers_and_its_bytes_are_text():
    frame = pd.DataFrame(
        {
            "crp": [Decimal("27.200"), Decimal("1.500")],
            "mrn": [Decimal(10**18 + 1), Decimal(10**18 + 2)],
            "sex": [b"F", b"M"],
        }
    )
    table = read_table(frame_content(frame), "frame")
    assert table.values["crp"].tolist() == [27.2, 1.5]
    assert table.cells.iloc[0, 1:].tolist() == [str(10**18 + 1), "F"]


def test_times_are_the_wards_own_and_durations_are_hours():
    taken = pd.to_datetime(["2021-03-04 10:30", "2021-03-05 23:00"])
    read = values(
        pd.DataFrame({"taken": taken.tz_localize("Asia/Tokyo"), "wait": taken - taken[0]})
    )
    assert read["taken"].tolist() == taken.tolist()
    assert read["wait"].tolist() == [0, 36.5]


@pytest.mark.parametrize("rest", [b"", b"\x90", b"\x91\x92\xc4\x03a\0b\xc4\x01\0"])
def test_a_damaged_one_is_refused(rest):
    with pytest.raises(WardlightError, match="damaged"):
        read_table(SIGNATURE + rest, "frame")
