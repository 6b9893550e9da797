"""Each joined result keeps its own time and stay, and each test of a long export its own column."""

import pandas as pd
import pytest

import wardlight
from tests.core.intake.cohorts import simulated_patients
from tests.core.intake.test_several_files import ADMISSIONS, read, rows
from wardlight.core.errors import WardlightError
from wardlight.core.intake.reading.combining.bundle import bundled
from wardlight.core.intake.schema import read_like, reading_schema
from wardlight.core.intake.table import AmbiguousFileError

LABS = "patient_id,taken,test,value\n1,2024-03-18 08:00,CRP,9\n1,2024-03-18 08:00,Hb,11\n"
READMITTED = "mrn,admitted,died\n1,13/01/2021,0\n1,13/03/2024,1\n2,14/03/2024,0\n"


def times_of(table, time, name):
    found = table.values.dropna(subset=name)
    return dict(zip(found[name], found[time].astype(str), strict=True))


@pytest.mark.parametrize("stay", ["encounter", "stay_id"])
def test_results_of_another_stay_are_left_out(stay):
    table = read(f"mrn,{stay},age\n1,11,50\n2,21,60\n", f"mrn,{stay},crp\n1,10,300\n1,11,3\n2,21,5")
    assert rows(table) == ["1,11,50,3", "2,21,60,5"]


def test_a_result_goes_to_the_stay_in_which_it_was_taken():
    results = """mrn,Time,test,value
1,2024-03-12 22:00,CRP,200
1,2024-03-12 22:00,Hb,9
1,2021-01-15 08:00,CRP,1
2,2019-05-05 08:00,CRP,300
2,2024-03-14 08:00,CRP,3
"""
    table = read(READMITTED, results)
    assert table.values[["mrn", "died", "CRP"]].to_numpy().tolist() == [
        [1, 0, 1],
        [1, 1, 200],
        [2, 0, 3],
    ]
    assert table.layout.joined[0].extra == 1


def test_a_ward_is_placed_in_its_stays_by_the_cohorts_order_of_dates():
    cohort = read(READMITTED, "mrn,taken,test,value\n1,13/03/2024,CRP,9\n1,13/03/2024,Hb,9\n")
    ward = b"mrn,admitted\n5,01/06/2024\n"
    results = b"mrn,taken,test,value\n5,01/02/2024,CRP,300\n5,02/06/2024,CRP,4\n"
    schema = reading_schema(cohort, ["mrn", "admitted", "taken", "CRP"])
    table = read_like(bundled([("a", ward), ("b", results)]), "a", schema)
    assert table.values["CRP"].tolist() == [4]


def test_results_that_could_be_of_either_stay_are_refused():
    with pytest.raises(AmbiguousFileError, match="which of them"):
        read("patient_id,stay_id\n1,11\n1,12\n", LABS)


@pytest.mark.parametrize(
    "vitals",
    [
        "patient_id,charted,pulse\n1,2024-03-13 07:00,80\n1,2024-03-20 08:00,120\n",
        "patient_id,date,time,pulse\n1,2024-03-13,7:00,80\n1,2024-03-20,8:00,120\n",
        "patient_id,date,time,parameter,value\n1,2024-03-13,0700,pulse,80\n"
        "1,2024-03-20,0800,pulse,120\n1,2024-03-20,0800,spo2,90\n",
    ],
)
def test_no_value_moves_to_another_time(vitals):
    for files in ((LABS, vitals), (vitals, LABS)):
        table = read(ADMISSIONS, *files)
        (time,) = (column.name for column in table.columns if column.kind == "date")
        assert times_of(table, time, "pulse") == {
            80: "2024-03-13 07:00:00",
            120: "2024-03-20 08:00:00",
        }
        assert table.values[time][table.values["CRP"] == 9].tolist() == [
            pd.Timestamp("2024-03-18 08:00")
        ]


@pytest.mark.parametrize(("name", "times"), [("day", (1, 2)), ("at", ("03/13/2024", "03/14/2024"))])
def test_times_that_cannot_share_a_column_are_refused(name, times):
    vitals = f"patient_id,{name},test,value\n1,{times[0]},pulse,80\n1,{times[1]},spo2,90\n"
    with pytest.raises(WardlightError, match="cannot be put in order"):
        read(ADMISSIONS, LABS.replace("2024-03-18", "18/03/2024"), vitals)


def test_a_result_from_urine_is_not_one_from_blood():
    table = read("mrn,specimen,test,value\n1,Urine,Sodium,110\n1,Serum,Sodium,140\n1,Serum,CRP,4\n")
    assert table.values.iloc[0][["Sodium", "Urine Sodium"]].tolist() == [140, 110]


def test_a_share_and_a_count_under_one_name_are_two_tests():
    lines = ["Lymphocytes,20,%", "Lymphocytes,1.5,10^9/L", "HbA1c,6.5,%", "HbA1c,48,mmol/mol"]
    table = read("mrn,test,value,unit\n" + "".join(f"1,{line}\n" for line in lines))
    assert list(table.values) == ["mrn", "Lymphocytes", "HbA1c", "Lymphocytes %"]
    assert table.values.iloc[0][["Lymphocytes", "Lymphocytes %"]].tolist() == [1.5, 20]


@pytest.mark.parametrize(
    "export",
    [
        "mrn,test,operator,value\n1,Troponin,>,5000\n1,CRP,=,5\n2,Troponin,,14\n",
        "mrn,test,result_type,value_num,value_text\n1,Troponin,ST,,>5000\n1,CRP,NM,5,\n"
        "2,Troponin,NM,14,\n",
    ],
)
def test_a_result_that_is_split_over_columns_is_whole(export):
    table = read(export)
    assert table.values["Troponin"].tolist() == [5000, 14]
    assert table.column("Troponin").count_of("censored") == 1


def test_dates_that_a_spreadsheet_counts_place_results_too():
    labs = (
        "mrn,date,time,test,value\n1,45364,08:00,CRP,9\n1,44209,08:00,CRP,1\n1,44209,08:00,Hb,9\n"
    )
    vitals = "mrn,charted,pulse\n1,2024-03-13 09:00,80\n1,2024-03-13 10:00,90\n"
    table = read(READMITTED, labs, vitals)
    assert times_of(table, "date", "CRP") == {1: "2021-01-13 08:00:00", 9: "2024-03-13 08:00:00"}
    assert table.values.dropna(subset="pulse")["died"].tolist() == [1, 1]


def test_a_workbook_given_twice_has_its_sheets_joined(tmp_path):
    people = simulated_patients().assign(mrn=range(100, 160))
    book, saved = tmp_path / "book.xlsx", tmp_path / "saved"
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame({"About": ["Simulated"]}).to_excel(writer, sheet_name="Notes", index=False)
        people[["mrn", "age"]].to_excel(writer, sheet_name="Patients", index=False)
        people.drop(columns="age")[::-1].to_excel(writer, sheet_name="Results", index=False)
    joined = wardlight.Analysis(book, "died", join=book)
    pd.testing.assert_series_equal(joined.rank(), wardlight.Analysis(people, "died").rank())
    joined.save(saved)
    assert wardlight.load(saved, book).rank().equals(joined.rank())
