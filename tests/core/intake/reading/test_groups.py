"""Headers of two rows, and R's header, which is one name short."""

import pytest

from tests.core.intake.reading.files import read, read_as_later, values, workbook
from wardlight.core.errors import WardlightError

ROWS = "".join(f"P{n},{10 + n},{120 + n},{30 + n},{140 + n},{n % 2}\n" for n in range(6))
FLAT = "ID,Admission CRP,Admission SBP,Discharge CRP,Discharge SBP,died\n"
HEADERS = {
    "ungrouped above": "ID,Admission,,Discharge,,died\n,CRP,SBP,CRP,SBP,\n",
    "ungrouped below": ",Admission,,Discharge,,\nID,CRP,SBP,CRP,SBP,died\n",
    "repeated": ",Admission,Admission,Discharge,Discharge,\nID,CRP,SBP,CRP,SBP,died\n",
    "repeated, above": "ID,Admission,Admission,Discharge,Discharge,died\n,CRP,SBP,CRP,SBP,\n",
    "all in groups": "Patient,Admission,,Discharge,,Outcome\nID,CRP,SBP,CRP,SBP,died\n",
    "under a title": "Audit\n\nID,Admission,,Discharge,,died\n,CRP,SBP,CRP,SBP,\n",
    "with units": "ID,Admission,,Discharge,,died\n,CRP,SBP,CRP,SBP,\n,mg/L,mmHg,mg/L,mmHg,\n",
}


@pytest.mark.parametrize("header", HEADERS.values(), ids=HEADERS)
def test_names_keep_their_group(header):
    flat = read(FLAT + ROWS)
    assert read(header + ROWS).values.equals(flat.values)
    assert read_as_later(flat, header + ROWS).values.equals(flat.values)
    assert read_as_later(flat, header + ROWS.split()[0]).values.equals(flat.values[:1])


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (
            "ID,Admission,,Discharge,,died\n,CRP,SBP,Urea,Pulse,\n",
            "ID,CRP,SBP,Discharge Urea,Discharge Pulse,died",
        ),
        (
            ",,,At discharge,,\nID,CRP,SBP,Urea,Pulse,died\n",
            "ID,CRP,SBP,At discharge Urea,At discharge Pulse,died",
        ),
        (
            "ID,CRP,,SBP,,died\n,Day 1,Day 3,Day 1,Day 3,\n",
            "ID,CRP Day 1,CRP Day 3,SBP Day 1,SBP Day 3,died",
        ),
        ("ID,CRP,,SBP,,died\n,0h,24h,0h,24h,\n", "ID,CRP 0h,CRP 24h,SBP 0h,SBP 24h,died"),
        (
            ",Admission,,Discharge,,\n,Left,Right,Left,Right,\nID,Grip,Grip,Grip,Grip,died\n",
            "ID,Admission Left Grip,Admission Right Grip,"
            "Discharge Left Grip,Discharge Right Grip,died",
        ),
        (
            ",Admission,Day 2,Day 3,Discharge,\nID,CRP,CRP,CRP,CRP,died\n",
            "ID,Admission CRP,Day 2 CRP,Day 3 CRP,Discharge CRP,died",
        ),
        ("Discharge audit\nID,CRP,SBP,CRP,Pulse,died\n", "ID,CRP,SBP,CRP (2),Pulse,died"),
        (",,Mortality on ward 4\nID,CRP,SBP,Urea,Pulse,died\n", "ID,CRP,SBP,Urea,Pulse,died"),
        ("Mortality,,,,May,\nID,CRP,SBP,Urea,Pulse,died\n", "ID,CRP,SBP,Urea,Pulse,died"),
        ("ID,Bloods,,,Outcome,\n,CRP,SBP,Urea,ICU,died\n", "ID,CRP,SBP,Urea,Outcome ICU,died"),
        ("Exported,Discharge team\nID,CRP,SBP,Urea,Pulse,died\n", "ID,CRP,SBP,Urea,Pulse,died"),
        (",Bloods,,,Outcome,\nID,CRP,SBP,Urea,ICU,died\n", "ID,CRP,SBP,Urea,Outcome ICU,died"),
    ],
)
def test_a_group_is_named_where_it_matters(header, names):
    table = read(header + ROWS)
    assert (list(table.values), len(table.values)) == (names.split(","), 6)


def test_merged_cells_say_where_a_group_ends():
    rows = [
        [None, "Admission", None, "Discharge", None, None],
        ["ID", "CRP", "SBP", "CRP", "Urea", "age"],
        *(line.split(",") for line in ROWS.split()),
    ]
    data = workbook(
        {"S": rows}, lambda book: [book["S"].merge_cells(c) for c in ("B1:C1", "D1:E1")]
    )
    assert list(read(data).values)[3:] == ["Discharge CRP", "Discharge Urea", "age"]


def test_a_ward_with_one_of_the_groups():
    ward = read_as_later(read(FLAT + ROWS), "ID,Admission,\n,CRP,SBP\nP1,5,120\nP2,6,130\n")
    assert values(ward, "Admission SBP") == [120, 130]


def test_a_model_that_knows_the_names_without_their_groups():
    cohort = read("ID,CRP,SBP,CRP,SBP,died\n" + ROWS)
    assert read_as_later(cohort, HEADERS["ungrouped above"] + ROWS).values.equals(cohort.values)


@pytest.mark.parametrize("separator", [",", " ", "\t", ";"])
@pytest.mark.parametrize(
    "text",
    [
        '"age","crp"\n"1",61,2.5\n"2",70,3\n',
        '"age","crp"\n"P4",61,2.5\n"P9",70,3\n',
        "age,crp\n1,61,2.5\n2,70,3\n",
    ],
)
def test_a_table_written_by_r(text, separator):
    table = read(text.replace(",", separator))
    assert (values(table, "age"), values(table, "crp")) == ([61, 70], [2.5, 3])


@pytest.mark.parametrize(
    "text",
    [
        "bed,crp\n1,28,7\n2,3,05\n",
        "id,name,crp\n1,Li, Wei,2.5\n2,Ng, Bo,3.5\n",
        '"id","crp"\n"a",2,5\n"b",3,5',
    ],
)
def test_an_extra_comma_in_every_row_is_no_row_name(text):
    with pytest.raises(WardlightError, match="Row 2 has"):
        read(text)
