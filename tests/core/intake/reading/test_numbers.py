import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.intake.reading.files import account, column, one_column, read, values
from tests.remedies import offers
from wardlight.core.intake.read import read_table
from wardlight.core.intake.reading import plain
from wardlight.core.intake.reading.spelling import parse_number
from wardlight.core.intake.table import AmbiguousFileError, ColumnOptions


def test_decimal_commas():
    assert values(read("age;crp\n61;28,7\n70;3,05"), "crp") == [28.7, 3.05]
    assert values(read("crp\n28,7\n3,05\n4"), "crp") == [28.7, 3.05, 4]


def test_each_column_has_its_own_decimal_mark():
    table = read("temp;minutes\n36.6;5,00\n37.1;3,95")
    assert table.values.to_numpy().tolist() == [[36.6, 5.0], [37.1, 3.95]]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["265,000", "1,204,000"], [265_000, 1_204_000]),
        (["265.000", "1.204.000"], [265_000, 1_204_000]),
        (["1.234,5", "1.250"], [1234.5, 1250]),
        (["1,234.5", "1,250"], [1234.5, 1250]),
        (["1\xa0234,5", "12 000", "1'300"], [1234.5, 12_000, 1300]),
        (["2,65,000", "90,000"], [265_000, 90_000]),
        (["1,250", "0,750"], [1.25, 0.75]),
        (["36.6", "36,8", "37.0"], [36.6, 36.8, 37]),
        (["−2.5", "+3", ".5", "１２", "1e3", "3.38e-005"], [-2.5, 3, 0.5, 12, 1000, 3.38e-5]),
        (["2.5-", "1.5", "0,4-"], [-2.5, 1.5, -0.4]),
        (["(2.5)", "1.5", "3.1"], [None, 1.5, 3.1]),
        (["'12.5", "'9"], [12.5, 9]),
        (["37.5C", "38C", "36.6 C"], [37.5, 38, 36.6]),
        (["45", "90+"], [45, 90]),
        (["5.2 x10^9/L", "4 10*9/L", "3 ×10⁹/L"], [5.2, 4, 3]),
        (["45%", "7.5 %"], [45, 7.5]),
        (["12.5 H", "4.1*", "6"], [12.5, 4.1, 6]),
        (["0", "1", "Yes", "no", "1"], [0, 1, 1, 0, 1]),
        (["61 Jahre", "70 Jahre"], [61, 70]),
        (["61", "07", "7", "45"], [61, 7, 7, 45]),
    ],
)
def test_spellings(cells, expected):
    assert values(one_column(cells)) == expected


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=50))
@pytest.mark.slow
def test_floats_come_back_to_the_last_bit(numbers):
    as_numbers = {"x": ColumnOptions(kind="number")}
    assert values(one_column(map(repr, numbers), decimal=".", columns=as_numbers)) == numbers


@given(st.lists(st.text("0019.,-+eE x", max_size=7) | st.floats().map(repr), min_size=1))
def test_a_plain_number_is_what_python_reads_whatever_its_neighbours(cells):
    forms, numbers = plain.read_plain(pa.array(["1", *cells], pa.large_string())[1:])
    for cell, form, number in zip(cells, forms, numbers, strict=True):
        assert form == plain.read_plain(pa.array([cell], pa.large_string()))[0][0]
        assert (form == plain.BLANK) == (not cell.strip())
        if form not in (plain.BLANK, plain.OTHER):
            assert number == float(cell.replace(",", "."))


def test_an_unsettled_mark_is_asked_about_and_each_answer_works():
    data = b'age,platelets\n61,"1,250"\n70,980\n'
    with pytest.raises(
        AmbiguousFileError, match=r"platelets.*1,250", check=offers("--decimal")
    ) as asked:
        read(data)
    readings = {
        answer.label: read_table(data, "", answer.options).values["platelets"][0]
        for answer in asked.value.answers
    }
    assert readings == {"1.25": 1.25, "1250": 1250}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a;x\n2,5;1,250", 1.25),
        ("a;x\n2,5;1.250", 1250),
        ('a,x\n2.5,"1,250"', 1250),
        ("a,x\n2,1.250", 1.25),
    ],
)
def test_no_question_where_the_file_settles_it(text, expected):
    assert values(read(text)) == [expected]


def test_one_slip_does_not_turn_decimals_into_thousands():
    with pytest.raises(AmbiguousFileError):
        read('a,x\n"2,5",1.020\n3,1.015')
    assert values(read('a,x\n"2,5",1.020\n"3,5",1.015')) == [1020, 1015]


def test_censored_values_take_their_limit_and_are_listed():
    table = one_column(["0.04", "0.2", "1.5", "<0.01", *[""] * 46])
    assert values(table)[:4] == [0.04, 0.2, 1.5, 0.01]
    assert column(table).missing == 46
    assert "“<0.01” as 0.01" in account(table)
    assert np.flatnonzero(table.cells_that_are("censored", column(table))).tolist() == [3]


def test_a_censored_value_in_thousands_is_listed_as_it_was_read():
    table = one_column(["12.5", ">1,000"])
    assert values(table) == [12.5, 1000]
    assert column(table).odd_cells[0].value == 1000


def test_markers_for_missing_are_counted_and_listed():
    markers = ["?", "??", "NA", "n/a", "-", ".", "#N/A", "#BOŞ!", "#DIV/0!", "not done"]
    table = one_column(["5", *markers, "7"])
    assert values(table) == [5, *[None] * len(markers), 7]
    assert [(cell.text, cell.reason) for cell in column(table).odd_cells] == [
        (marker, "missing") for marker in markers
    ]
    assert column(table).missing == len(markers)


@pytest.mark.parametrize("stray", ["haemolysed", "inf", "1e999", "10³", "120/80", "1,2,3", "3a"])
@pytest.mark.parametrize("others", [2, 500])
def test_a_stray_cell_is_listed_and_retypes_nothing(stray, others):
    table = one_column(["4", stray, *["5"] * (others - 1)])
    assert (column(table).kind, column(table).missing) == ("number", 1)
    assert f"“{stray}” (data row 2)" in account(table)
    assert np.flatnonzero(table.cells_that_are("unreadable", column(table))).tolist() == [1]


def test_many_remarks_among_measurements():
    table = one_column([*np.arange(20) + 0.5, *["clotted"] * 30])
    assert (column(table).kind, column(table).missing) == ("number", 30)


def test_the_unit_is_kept_and_another_is_not_mixed_in():
    table = one_column(["12 mg/L", "30mg/l", "1.2 mg/dL", "8 mg/L"])
    assert values(table) == [12, 30, None, 8]
    assert column(table).unit == "mg/L"
    assert values(one_column(["61", "70", "6 months"])) == [61, 70, None]
    assert values(one_column(["61", "70", "82 kg"])) == [61, 70, 82]


def test_codes_match_by_value_and_by_text():
    table = one_column(["5", "-999", "-999.0", "refused"], missing_codes=("-999", "Refused"))
    assert values(table) == [5, None, None, None]
    assert {cell.reason for cell in column(table).odd_cells} == {"missing"}
    assert sum(cell.count for cell in column(table).odd_cells) == column(table).missing == 3


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        ([*range(90, 200, 7), -1], ("-1",)),
        ([*range(90, 400, 7), 999, 999, 999], ("999",)),
        ([*range(90, 200, 7), 999, 999], ("999",)),
        ([*range(150, 310, 7), *[0] * 6], ("0",)),
        ([36.5, 36.8, 37.2, 38.9, 39.1, 0, -17.78], ("-17.78", "0")),
        ([0, 1] * 20, ()),
        ([-1, 0, 1] * 20, ()),
        (np.random.default_rng(0).poisson(3, 300), ()),
        ([0] * 50 + [0.1, 0.2, 0.4, 0.5, 1.2, 2.3], ()),
        ([0] * 50 + [250, 500, 750, 1000, 1500], ()),
        (range(60, 100), ()),
        (range(-9, 10), ()),
    ],
)
def test_likely_codes(cells, codes):
    table = one_column(cells)
    assert column(table).likely_codes == codes
    assert column(table).missing == 0
    treated = one_column(cells, likely_codes_missing=True)
    assert values(treated) == [None if f"{cell:g}" in codes else cell for cell in cells]


@pytest.mark.parametrize(
    ("results", "codes"),
    [
        (range(90, 200, 7), [-999]),
        ([0, 1, 1, 0], [-99]),
        ([-6.5, 2, 0.5, -1.5], [-999.9]),
        (range(20, 90, 7), [999] * 3),
    ],
)
def test_a_code_that_cannot_be_a_result_is_missing_unless_the_user_insists(results, codes):
    table = one_column([*results, *codes])
    assert values(table) == [*results, *[None] * len(codes)]
    assert column(table).missing_codes == (str(codes[0]),)
    assert f"“{codes[0]}”" in account(table)
    kept = one_column([*results, *codes], columns={"x": ColumnOptions(kind="number")})
    assert values(kept) == [*results, *codes]


def test_a_fluid_balance_of_minus_999_is_a_result():
    cells = [-999, -350, -120, 0, 80, 240]
    assert values(one_column(cells)) == cells


def test_numbers_in_brackets_are_asked_about():
    cells = ["(2.5)", "1.5", "(1,204.5)", "(3)"]
    with pytest.raises(AmbiguousFileError, match=r"mean -2\.5 or 2\.5") as asked:
        one_column(cells)
    readings = [one_column(cells, brackets=a.options.brackets) for a in asked.value.answers]
    assert list(map(values, readings)) == [[-2.5, 1.5, -1204.5, -3], [2.5, 1.5, 1204.5, 3]]


@given(st.from_regex(r"-?(0|[1-9][0-9]{0,4})([.,][0-9]{1,18})?(e[+-][0-9]{1,2})?", fullmatch=True))
def test_the_quick_pass_agrees_with_the_careful_one(text):
    mark = "," if "," in text else "."
    assert values(one_column([text], decimal=mark)) == [parse_number(text).value]


@pytest.mark.filterwarnings("error")
def test_huge_numbers_overflow_nothing():
    assert values(one_column([0, 1, 2, 3, 4, 1e308]))[-1] == 1e308
    assert read("45322|-1e308\n45322|mean\n-1e308|=1", keep_all_rows=True).values.shape[1] == 2


@pytest.mark.parametrize(
    "options", [{}, {"likely_codes_missing": True}, {"missing_codes": ("999",)}]
)
def test_a_result_above_the_assays_limit_is_no_code(options):
    table = one_column([*range(20, 90, 7), *[">999"] * 3], **options)
    assert values(table)[-3:] == [999] * 3
    assert column(table).likely_codes == ()


def test_a_code_and_a_limit_with_the_same_digits():
    table = one_column([*range(20, 90, 7), ">999", 999], missing_codes=("999",))
    assert values(table)[-2:] == [999, None]


@pytest.mark.parametrize(
    ("bare", "cell", "expected"),
    [
        ([62, 80, 95, 110, 240], "1.2 mg/dL", None),
        ([158, 165, 171, 180, 192], "1.75 m", None),
        ([2.9, 3.1, 3.4, 3.8, 4.2], "3500 g", None),
        ([62, 80, 95, 110, 240], "410 µmol/L", 410),
        ([-6, -2, 0, 1, 3], "-9 mmol/L", -9),
    ],
)
def test_a_unit_written_out_because_it_differs_is_not_mixed_in(bare, cell, expected):
    assert values(one_column([*bare, cell])) == [*bare, expected]


@pytest.mark.parametrize("slip", ["1,02", "1,5"])
def test_a_slip_in_the_column_itself_does_not_turn_decimals_into_thousands(slip):
    with pytest.raises(AmbiguousFileError, match=r"mean 1\.02 or 1020") as asked:
        one_column(["1.020", "1.015", slip])
    answered = one_column(["1.020", "1.015", slip], columns=asked.value.answers[0].options.columns)
    assert values(answered) == [1.02, 1.015, float(slip.replace(",", "."))]


def test_a_comma_typed_among_three_decimals_is_not_a_thousand():
    with pytest.raises(AmbiguousFileError, match="1,025"):
        read('crp,x\n2.5,1.020\n3.5,1.015\n4.5,"1,025"')
