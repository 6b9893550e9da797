import shlex
from functools import partial

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from tests.wards import CHOICES, FINDINGS, as_csv, patients, saved_from, saved_model, ward
from wardlight import cli
from wardlight.core.storage import model_file
from wardlight.data.examples import TONGJI_MARKERS


@pytest.fixture
def triage(tmp_path, capsys, monkeypatch):
    """Runs the command on a frame, and returns its status, its messages and its list."""
    monkeypatch.chdir(tmp_path)
    model_file.write("model.wardlight", saved_model())

    def run(frame, *options, out="list.csv"):
        (tmp_path / "ward.csv").write_bytes(as_csv(frame))
        status = cli.main(["triage", "model.wardlight", "ward.csv", "--out", out, *options])
        read = partial(pd.read_excel, engine="openpyxl") if "xlsx" in out else pd.read_csv
        return status, capsys.readouterr().err, read(out) if (tmp_path / out).exists() else None

    return run


def test_the_columns_are_the_contract(triage):
    status, said, listed = triage(ward())
    assert status == 0
    assert list(listed.columns) == [
        *("row", "risk", "band", "flags", "id", *FINDINGS),
        *("model_band", "overruled_because", "typed_in", "patient_key", "patient_key_column"),
        *("listed_at", "model_id", *(f"used_{name}" for name in FINDINGS)),
    ]
    own = listed.sort_values("row").iloc[:, 4:11].reset_index(drop=True)
    pd.testing.assert_frame_equal(own, ward())
    assert f"Of 30 patients, {(listed['band'] == 'high').sum()} are high priority" in said


def test_a_workbook_findings_and_a_handover_sheet(triage, tmp_path):
    _, _, listed = triage(ward(), "--explain", "--handover", "sheet.html", out="list.xlsx")
    assert list(listed.columns[11:14]) == ["finding_1", "finding_2", "finding_3"]
    assert "(+" in listed["finding_1"][0]
    assert listed["finding_1"][0] in (tmp_path / "sheet.html").read_text("utf-8")


def test_bands_by_threshold_sensitivity_or_capacity(triage):
    listed = triage(ward(), "--threshold", "0.6", "--low-threshold", "0.1")[2]
    assert list(listed["band"] == "high") == list(listed["risk"] >= 0.6)
    assert list(listed["band"] == "low") == list(listed["risk"] < 0.1)
    assert (triage(ward(), "--capacity", "6")[2]["band"] == "high").sum() == 6
    assert "caught about 100%" in triage(ward(), "--sensitivity", "1")[1]


@pytest.mark.parametrize(
    ("change", "remedy"),
    [
        (lambda f: f.assign(creatinine=f["creatinine"] * 88.4), "--convert creatinine=/88.4"),
        (lambda f: f.rename(columns={"crp": "CRP max"}), '--map "crp=CRP max"'),
    ],
)
def test_a_stop_exits_2_and_names_an_option_that_works(triage, change, remedy):
    status, said, listed = triage(change(ward()))
    assert (status, listed, said.count("\n")) == (2, None, 1)
    assert remedy in said
    assert "--leave-out" in said
    mended = triage(change(ward()), *shlex.split(remedy))[2]
    pd.testing.assert_series_equal(mended["risk"], triage(ward())[2]["risk"])


def test_a_template_is_written_even_when_the_file_is_refused(triage):
    assert triage(ward().drop(columns="age"), "--template", "blank.csv")[0] == 2
    assert list(pd.read_csv("blank.csv").columns) == ["id", *FINDINGS]
    triage(ward(), "--template", "blank.xlsx")
    assert list(pd.read_excel("blank.xlsx", engine="openpyxl").columns) == ["id", *FINDINGS]


def test_a_category_may_hold_the_signs_that_an_option_is_written_with(triage):
    def coded(frame, male, female):
        return frame.replace({"sex": {"M": male, "F": female}})

    cohort = coded(patients(), "titre 1:40", "none seen")
    model_file.write("model.wardlight", saved_from(cohort, CHOICES["binary"]))
    expected = triage(coded(ward(), "titre 1:40", "none seen"))[2]
    status, _, listed = triage(
        coded(ward(), "t>=1:40", "none seen"), "--recode=sex=t>=1:40:titre 1:40"
    )
    assert status == 0
    assert listed["risk"].equals(expected["risk"])


@pytest.mark.parametrize(
    "options",
    [
        "--convert creatinine",
        "--convert urea=x2",
        "--recode sex=M",
        "--map crp=nothing",
        "--threshold 30",
        "--handover ward.csv",
        "--handover list.csv",
        "--out nowhere/list.csv",
    ],
)
def test_bad_options_get_one_message_and_no_list(triage, options):
    status, said, listed = triage(ward(), *options.split())
    assert (status, listed, said.count("\n")) == (2, None, 1)


@pytest.mark.slow
def test_tongjis_later_patients_pass_and_every_row_comes_back(cohorts, tmp_path, capsys):
    model, out = str(tmp_path / "model"), str(tmp_path / "list.csv")
    train = ["train", str(cohorts / "time_series_375_prerpocess_en.xlsx"), "--save", model]
    train += ["--outcome", "outcome", "--event", "1", "--patient", "PATIENT_ID", "--folds", "3"]
    assert cli.main([*train, *(f"--only={name}" for name in TONGJI_MARKERS)]) == 0
    later = cohorts / "time_series_test_110_preprocess_en.xlsx"
    assert cli.main(["triage", model, str(later), "--out", out]) == 0
    assert "757 rows became 110 patients" in capsys.readouterr().err
    listed, raw = pd.read_csv(out), pd.read_excel(later, engine="openpyxl")
    assert sorted(listed["row"]) == list(range(1, 758))
    assert list(raw["PATIENT_ID"].ffill()[listed["row"] - 1]) == list(listed["patient_label"])
    firsts = listed[listed["patient_line"] == 1].reset_index()
    assert cli.main(["triage", model, str(later), "--out", out, "--per-patient"]) == 0
    listed = pd.read_csv(out)
    pd.testing.assert_frame_equal(listed[["row", "risk"]], firsts[["row", "risk"]])
    assert (len(listed), listed["outcome"].sum()) == (110, 13)
    assert roc_auc_score(listed["outcome"], listed["risk"]) > 0.9


def test_a_column_of_unreadable_numbers_stops_with_a_remedy_that_works(triage):
    frame = ward().astype(object)
    name = next(name for name in FINDINGS if ward()[name].nunique() > 10)
    frame.loc[:14, name] = "lipaemic"
    status, said, _ = triage(frame)
    assert status == 2
    remedy = shlex.split(said.split("Use ")[1].split(", --leave-out")[0])
    assert triage(frame, *remedy)[0] == 0
