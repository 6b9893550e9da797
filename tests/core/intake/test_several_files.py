"""Files that arrive apart give the table, the cohort and the list that one file gives."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wardlight
from wardlight.core.errors import WardlightError
from wardlight.core.intake.patient_column import find_patient_column
from wardlight.core.intake.read import read_table
from wardlight.core.intake.reading.combining.bundle import bundled
from wardlight.core.intake.table import AmbiguousFileError, JoinedFile, ReadOptions


def read(*texts, **options):
    files = [(f"{name}.csv", text.encode()) for name, text in zip("abcd", texts, strict=False)]
    return read_table(bundled(files), "a.csv", ReadOptions(**options))


def rows(table):
    return [",".join(row) for row in table.cells.to_numpy(object).tolist()]


ADMISSIONS = "patient_id,age\n1,50\n2,60\n3,70\n"
RESULTS = """patient_id,taken,test,value,unit,flag
2,2024-03-13 08:00,CRP,12,mg/L,H
2,2024-03-13 08:00,Sodium,140,mmol/L,N
1,2024-03-14 09:00,crp,3,mg/L,N
1,2024-03-14 09:00,Sodium,120,mmol/L,L
2,2024-03-15 08:00,CRP,40,mg/L,H
"""


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(1, 8), min_size=1, max_size=8), st.sets(st.integers(1, 8)), st.booleans()
)
def test_a_join_is_pandas_left_merge(repeated, unique, repeated_first):
    keys = [[9, *repeated], [9, *sorted(unique, reverse=True)]][:: 1 if repeated_first else -1]
    left, right = (
        pd.DataFrame({"patient_id": ids, name: np.arange(len(ids)) + 0.5})
        for ids, name in zip(keys, ("first", "second"), strict=True)
    )
    table = read(left.to_csv(index=False), right.to_csv(index=False))
    expected = left.merge(right, how="left").astype(float)
    pd.testing.assert_frame_equal(table.values.astype(float), expected, check_column_type=False)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.sets(st.tuples(st.integers(1, 4), st.integers(1, 3), st.sampled_from(["aa", "bb", "cc"])))
)
def test_spreading_is_pandas_pivot(results):
    results = sorted(results | {(1, 1, "aa"), (1, 1, "bb")}, key=lambda each: each[::-1])
    long = pd.DataFrame(results, columns=["patient_id", "day", "test"]).assign(
        value=np.arange(len(results)) + 0.5
    )
    wide = read(long.to_csv(index=False)).values.astype(float).set_index(["patient_id", "day"])
    expected = long.pivot(index=["patient_id", "day"], columns="test", values="value")
    assert list(wide.columns) == list(expected.columns)
    np.testing.assert_array_equal(wide.sort_index(), expected)


def test_every_key_is_accounted_for():
    table = read(ADMISSIONS, "Patient ID,crp\n1,5\n1,6\n2,7\n8,1\n9,1\n,2\nunknown,3\n")
    assert rows(table) == ["1,50,5", "1,50,6", "2,60,7", "3,70,"]
    account = JoinedFile("b.csv", "Patient ID", matched=2, lacking=1, extra=2, repeated=1, blank=2)
    assert table.layout.joined == (account,)
    assert table.layout.remarks == (account.sentence("a.csv"),)


def test_a_long_export_becomes_a_column_for_each_test():
    table = read(ADMISSIONS, RESULTS)
    assert rows(table) == [
        "1,50,2024-03-14 09:00,3,120",
        "2,60,2024-03-13 08:00,12,140",
        "2,60,2024-03-15 08:00,40,",
        "3,70,,,",
    ]
    assert [(c.name, c.unit) for c in table.columns[3:]] == [("CRP", "mg/L"), ("Sodium", "mmol/L")]


def test_a_test_repeated_at_one_time_loses_neither_result():
    table = read(RESULTS + "1,2024-03-14 09:00,CRP,4,mg/L,N\n")
    assert sorted(table.values["CRP"]) == [3, 4, 12, 40]


@pytest.mark.parametrize("times", [("45365.5", "45364.5"), ("after", "before")])
def test_a_time_under_any_name_keeps_its_results_together(times):
    text = "mrn,zeit,test,value\n1,{0},CRP,9\n1,{1},CRP,5\n1,{1},Hb,13\n1,{0},Hb,11\n"
    assert rows(read(text.format(*times))) == [f"1,{times[0]},9,11", f"1,{times[1]},5,13"]


def test_a_test_in_two_units_keeps_them_in_its_cells():
    table = read(RESULTS + "3,2024-03-14 09:00,CRP,4,mg/dL,H\n")
    assert table.cells["CRP"].tolist() == ["12 mg/L", "3 mg/L", "40 mg/L", "4 mg/dL"]


def test_a_cohort_with_one_test_and_result_to_a_patient_is_not_spread():
    assert not read("id,test,result\n1,pcr,5\n2,antigen,6\n3,pcr,7\n").layout.spread
    assert not read(RESULTS, spread=()).layout.spread


def test_columns_with_any_names_can_be_spread():
    text = "Nr,Analyt,Wert\n1,CRP,5\n1,Hb,13\n2,CRP,7\n"
    assert rows(read(text, on=("Nr",), spread=("Analyt", "Wert"))) == ["1,5,13", "2,7,"]


def test_two_long_exports_share_their_times_and_are_not_multiplied():
    vitals = """patient_id,charted,parameter,value
2,2024-03-13 08:00,pulse,90
2,2024-03-13 08:00,spo2,95
2,2024-03-13 12:00,pulse,99
3,2024-03-13 12:00,pulse,70
"""
    assert rows(read(ADMISSIONS, RESULTS, vitals)) == [
        "1,50,2024-03-14 09:00,3,120,,",
        "2,60,2024-03-13 08:00,12,140,90,95",
        "2,60,2024-03-15 08:00,40,,,",
        "2,60,2024-03-13 12:00,,,99,",
        "3,70,2024-03-13 12:00,,,70,",
    ]


def test_files_that_both_repeat_a_patient_are_asked_about():
    stays = "patient_id,stay,age\n1,11,50\n1,12,53\n2,21,60\n"
    results = "patient_id,stay,crp\n1,12,9\n1,11,5\n2,21,7\n2,21,8\n"
    with pytest.raises(AmbiguousFileError, match="both have several rows") as asked:
        read(stays, results)
    (answer,) = asked.value.answers
    expected = ["1,11,50,5", "1,12,53,9", "2,21,60,7", "2,21,60,8"]
    assert rows(read(stays, results, on=answer.options.on)) == expected


def test_an_id_that_may_only_count_rows_is_asked_about():
    with pytest.raises(AmbiguousFileError, match="Which column") as asked:
        read("id,age\n1,50\n2,60\n", "id,patient_id,crp\n1,2,5\n2,1,6\n")
    assert [each.options.on for each in asked.value.answers] == [("id=patient_id",), ("id",)]
    table = read("id,age\n1,50\n2,60\n", "id,patient_id,crp\n1,2,5\n2,1,6\n", on=("id=patient_id",))
    assert table.values["crp"].tolist() == [6, 5]


@pytest.mark.parametrize("written", [("007", "010"), ("7.0", "10.0"), (" 7", "10 ")])
def test_keys_match_as_spreadsheets_rewrite_them(written):
    table = read("mrn,age\n7,50\n10,60\n", "mrn,crp\n{1},6\n{0},5\n".format(*written))
    assert table.values["crp"].tolist() == [5, 6]


def test_keys_that_differ_only_in_zeros_stay_apart_if_one_file_has_both():
    table = read("mrn,age\n007,50\n7,60\n", "mrn,crp\n7,6\n007,5\n")
    assert table.values["crp"].tolist() == [5, 6]


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ("patient_id,crp\n9.43477E+11,5\n1,6\n", "lost its last digits"),
        ("patient_id,crp\n8,5\n9,6\n", "No patient_id in b.csv"),
        ("mrn,crp\n1,5\n2,6\n", "Which column names the same patient"),
        (ADMISSIONS, "the same file"),
        ("", "b.csv could not be joined"),
    ],
)
def test_files_that_cannot_be_joined_are_refused_with_the_cause(other, cause):
    with pytest.raises(WardlightError, match=cause):
        read(ADMISSIONS, other)


def test_a_key_written_once_for_each_patient_is_asked_about():
    results = "patient_id,crp\n1,5\n,6\n2,7\n,8\n"
    with pytest.raises(AmbiguousFileError, match="patient above"):
        read(ADMISSIONS, results)
    assert rows(read(ADMISSIONS, results, blank_key="above"))[:3] == ["1,50,5", "1,50,6", "2,60,7"]
    assert rows(read(ADMISSIONS, results, blank_key="nobody")) == ["1,50,5", "2,60,7", "3,70,"]


def test_a_column_in_both_files_is_one_only_if_they_agree():
    assert rows(read(ADMISSIONS, "patient_id,Age\n1,50\n2,\n")) == ["1,50", "2,60", "3,70"]
    table = read(ADMISSIONS, "patient_id,Age\n1,51\n")
    assert list(table.values) == ["patient_id", "age", "age (2)"]


def test_each_file_keeps_its_own_decimal_mark():
    table = read("mrn;weight\n1;70,5\n2;80,5\n", "mrn,troponin\n1,1.250\n2,2.500\n")
    assert table.values.iloc[0].tolist()[1:] == [70.5, 1.25]


@pytest.fixture(scope="module")
def hospital(tmp_path_factory):
    """A simulated cohort as one file, and as three."""
    folder, random = tmp_path_factory.mktemp("hospital"), np.random.default_rng(0)
    people = pd.DataFrame({"mrn": np.arange(101, 221), "age": random.integers(20, 90, 120)})
    draws = people[["mrn"]].loc[np.repeat(people.index, 2)].reset_index(drop=True)
    draws["taken"] = pd.to_datetime(["2024-03-13 08:00", "2024-03-15 09:00"] * 120)
    draws[["crp", "sodium"]] = random.normal((60, 138), (15, 4), (240, 2)).round(1)
    died = draws["crp"][::2].to_numpy() + random.normal(0, 15, 120) > 65
    outcomes = people[["mrn"]].assign(died=died.astype(int))
    long = draws.melt(["mrn", "taken"], var_name="test").sample(frac=1, random_state=0)
    whole = people.merge(draws).merge(outcomes)
    for name, frame in {
        "people": people,
        "long": long,
        "outcomes": outcomes,
        "whole": whole,
    }.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    return folder


def analysis_of_three(folder):
    others = [folder / "long.csv", pd.read_csv(folder / "outcomes.csv")]
    return wardlight.Analysis(folder / "people.csv", "died", join=others, model="logistic", folds=3)


def test_three_files_give_the_model_and_list_of_one(hospital):
    one = wardlight.Analysis(hospital / "whole.csv", "died", model="logistic", folds=3).fit()
    three = analysis_of_three(hospital).fit()
    expected = one.triage(hospital / "whole.csv", per_patient=True)
    for model in (one, three):
        ranked = model.triage(hospital / "people.csv", join=hospital / "long.csv", per_patient=True)
        assert ranked["mrn"].tolist() == expected["mrn"].tolist()
        np.testing.assert_allclose(ranked["risk"], expected["risk"], atol=1e-6)


def test_a_saved_analysis_opens_beside_its_files_in_any_order(hospital):
    first, *others = (hospital / f"{name}.csv" for name in ("people", "long", "outcomes"))
    analysis, path = wardlight.Analysis(first, "died", join=others), hospital / "a.analysis"
    analysis.save(path)
    for files in ([], [*others, first]):
        assert wardlight.load(path, *files).rank().equals(analysis.rank())
    with pytest.raises(WardlightError, match=r"outcomes\.csv"):
        wardlight.load(path, first, others[0])
    with pytest.raises(WardlightError, match="already used"):
        analysis.save(others[0])


@pytest.mark.slow
def test_tongji_in_three_files_is_the_cohort_of_one(cohorts):
    path = cohorts / "time_series_375_prerpocess_en.xlsx"
    whole = pd.read_excel(io.BytesIO(path.read_bytes()), engine="calamine")
    whole["PATIENT_ID"] = whole["PATIENT_ID"].ffill()
    facts, ends = ["age", "gender", "Admission time"], ["Discharge time", "outcome"]
    people = whole.drop_duplicates("PATIENT_ID").set_index("PATIENT_ID")
    long = (
        whole.drop(columns=facts + ends).melt(["PATIENT_ID", "RE_DATE"], var_name="test").dropna()
    )
    one = wardlight.Analysis(path, "outcome")._core.cohort.sample
    three = wardlight.Analysis(people[facts], "outcome", join=[long, people[ends]])
    sample = three._core.cohort.sample
    assert (len(sample), sample.y.sum()) == (375, 174)
    assert sample.features == one.features
    np.testing.assert_array_equal(sample.X, one.X)
    np.testing.assert_array_equal(sample.y, one.y)


def test_rows_that_a_join_made_are_one_patient_whatever_the_key_is_called():
    people = "zeichen,died\n" + "".join(f"k{n},{n % 2}\n" for n in range(8))
    results = "zeichen,crp\n" + "".join(f"k{n % 8},{n}.5\n" for n in range(24))
    assert find_patient_column(read(people, results, on=("zeichen",)), "died") == "zeichen"
