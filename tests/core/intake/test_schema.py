import msgspec
import pandas as pd
import pytest

from tests.core.intake.reading.files import column, read, values, workbook
from wardlight.core.errors import WardlightError
from wardlight.core.intake.reading.remembered import ReadingSchema
from wardlight.core.intake.schema import read_like, reading_schema
from wardlight.core.intake.table import AmbiguousFileError, ColumnOptions

HEADER = "id;Âge;crp;sex;fever;stage;seen;died\n"
ROWS = [
    "007;61;28,7 mg/L;Male;1;1;31/01/2024;0\n",
    "07;-999;1,250 mg/L;female;0;2;01/02/2024;1\n",
    "7;55;<0,5 mg/L;male;0;3;02/03/2024;0\n",
    "8;;haemolysed;Female;1;2;;1\n",
    "9;;;;;;;\n",
]
USED = ["Âge", "crp", "sex", "fever", "stage", "seen"]


@pytest.fixture(scope="module")
def cohort():
    overrides = {"stage": ColumnOptions(kind="category")}
    return read(HEADER + "".join(ROWS), missing_codes=("-999",), columns=overrides)


@pytest.fixture(scope="module")
def like(cohort):
    stored = msgspec.json.encode(reading_schema(cohort, USED, identifiers=["id"]))
    schema = msgspec.json.decode(stored, type=ReadingSchema)
    return lambda text, **mapping: read_like(
        text if isinstance(text, bytes) else text.encode(), "today.csv", schema, mapping
    )


@pytest.mark.parametrize("header", [HEADER, ""])
@pytest.mark.parametrize("row", range(len(ROWS)))
def test_a_row_alone_reads_as_it_did_in_the_cohort(cohort, like, header, row):
    alone = like(header + ROWS[row]).values
    expected = cohort.values.iloc[[row]].reset_index(drop=True)
    pd.testing.assert_frame_equal(alone[["id", *USED]], expected[["id", *USED]])


def test_the_schema_holds_no_values_or_identifiers():
    table = read("name,crp\nAda,28.7\nBo,haemolysed\nAda,31.4\n")
    stored = msgspec.json.encode(reading_schema(table, ["crp"], identifiers=["name"])).decode()
    assert not any(text in stored for text in ("Ada", "28.7", "haemolysed"))


def test_another_dialect_order_and_spelling(like):
    table = like('Today\n\nFEVER ,bed,Sex,CRP ,age,stage\nyes,4,M,"1,250",61.5,2.0\n')
    assert table.values.iloc[0].tolist() == [1, 4, "Male", 1250, 61.5, "2"]
    assert list(table.values) == ["fever", "bed", "sex", "crp", "Âge", "stage"]
    assert column(table, "crp").header == "CRP "


def test_a_mark_that_the_new_dialect_leaves_open_is_asked_about(like):
    with pytest.raises(AmbiguousFileError):
        like("age\tcrp\n61\t1.250\n")


def test_an_unused_column_raises_no_question(like):
    assert values(like("age,born\n61,01/02/1960"), "born") == ["01/02/1960"]


def test_unseen_levels_unreadable_cells_and_other_units_show(like):
    table = like("sex,crp,age\nUnknown,1.2 mg/dL,old\n")
    assert values(table, "sex") == ["Unknown"]
    assert (values(table, "crp"), column(table, "crp").unit) == ([12], "mg/L")
    assert table.cells_that_are("unreadable", column(table, "Âge")).tolist() == [True]
    assert column(like("crp\n12 MG/L"), "crp").unit == "mg/L"


def test_no_patient_is_lost(like):
    rows = "Max,refused,clotted\nBo,61,3.5\nCy,70,4.5\n\nMaria de la Cruz,,\n,131,8\n"
    assert len(like("name,age,crp\n" + rows).values) == 5


def test_a_cell_that_spells_a_columns_name_is_no_header(like):
    assert len(like("Alter,Beschwerde\n61,cough\n70,fever\n55,pain").values) == 3


def test_mapping(like):
    table = like("crp,C-reactive\n1,2\n", crp="c-reactive")
    assert table.values.iloc[0].to_dict() == {"crp (not used)": 1, "crp": 2}
    with pytest.raises(WardlightError, match="nope"):
        like("age\n61", crp="nope")


@pytest.mark.parametrize("header", ["CRP,crp ", "crp,crp"])
def test_two_candidates(like, header):
    with pytest.raises(WardlightError, match="Several columns could be “crp”"):
        like(f"{header}\n1,2\n")


def test_repeated_and_renamed_columns_of_the_cohort():
    cohort = read("Age,Age,c\nold,81,1\nyoung,30,2", columns={"c": ColumnOptions(name="crp")})
    schema = reading_schema(cohort, ["Age", "Age (2)", "crp"])
    for header in ("Age,Age,c", "Age,Age (2),crp"):
        table = read_like(f"{header}\nold,90,3".encode(), "", schema)
        assert table.values.iloc[0].to_dict() == {"Age": "old", "Age (2)": 90, "crp": 3}


def test_without_headers_columns_never_slip():
    cohort = read("1,61,2.5,0\n2,70,3.5,1\n3,55,1.5,0")
    without_outcome = read_like(b"4,,4.5", "", reading_schema(cohort, list(cohort.values)[:3]))
    assert values(without_outcome, "Column 3") == [4.5]
    with pytest.raises(WardlightError, match="no header and 3 columns"):
        read_like(b"66,4.5,1", "", reading_schema(cohort, ["Column 2", "Column 3"]))


def test_the_sheet_with_the_cohorts_columns_is_chosen(like):
    beds = [["bed", "floor"], *[[n, 1] for n in range(50)]]
    table = like(workbook({"Beds": beds, "Today": [["age", "crp"], [61, 1.125]]}))
    assert table.values.iloc[0].tolist() == [61, 1.125]


def like_this(cohort_text, text, **options):
    table = read(cohort_text, **options)
    return read_like(text.encode(), "today.csv", reading_schema(table, list(table.values)))


@pytest.mark.parametrize("others", ["", "50,3\n60,4\n"])
def test_an_age_in_months_is_not_taken_for_years_in_a_file_of_any_length(others):
    table = like_this("age,days ill\n61,2\n70,5\n", f"age,days ill\n6 months,2\n{others}")
    assert values(table, "age")[0] == 0.5
    assert values(like_this("stay\n2\n5\n", "stay\n6 months\n"), "stay") == [None]
    assert values(like_this("days ill\n2\n5\n", "days ill\n6 days\n"), "days ill") == [6]


def test_the_cohorts_codes_and_brackets_hold_for_one_row():
    cohort = "sbp,base\n120,(2.5)\n-999,(1.5)\n140,3\n"
    table = like_this(cohort, "sbp,base\n-999,(4)\n", brackets="negative")
    assert values(table, "sbp") + values(table, "base") == [None, -4]


def test_a_code_that_only_the_later_file_has_is_pointed_out_and_not_applied():
    table = like_this("gap\n120\n140\n", "gap\n120\n130\n-999\n150\n")
    assert values(table, "gap")[2] == -999
    assert column(table, "gap").likely_codes == ("-999",)


@pytest.mark.parametrize("rows", ["F,61\n", "F,61\nM,70\n"])
def test_a_woman_is_not_read_as_false_where_the_cohort_had_0_and_1(rows):
    assert values(like_this("sex,age\n0,61\n1,70\n", f"sex,age\n{rows}"), "sex")[0] is None
    answers = like_this("female,age\nYes,61\nNo,70\n", f"female,age\n{rows}")
    assert values(answers, "female")[0] == "F"


def test_t_and_f_together_are_true_and_false():
    table = like_this("x,cough\n0,Yes\n1,No\n", "x,cough\nT,F\nF,T\n")
    assert (values(table), values(table, "cough")) == ([1, 0], ["No", "Yes"])


def test_a_patient_with_the_initials_sd_is_no_statistic(like):
    assert len(like("initials,age,crp\nAB,61,3.5\nCD,70,4.5\nSD,55,180\n").values) == 3
