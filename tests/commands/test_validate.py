import json

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from wardlight import cli
from wardlight.core.storage import model_file
from wardlight.data.examples import EXAMPLES
from wardlight.data.later_cohorts import later_cohort


@pytest.fixture
def wardlight(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        assert cli.main([str(word) for word in words]) == status
        return capsys.readouterr()[status != 0]

    return run


@pytest.fixture
def simulated(wardlight, tmp_path):
    example = EXAMPLES["simulated"]
    (tmp_path / "here.csv").write_bytes(example.file.content())
    (tmp_path / "there.csv").write_bytes(later_cohort(example.load()).content())
    cohort = ["here.csv", "--outcome", "Course", "--event", "Severe"]
    wardlight("train", *cohort, "--model", "logistic", "--folds", 3, "--save", "model")


def test_it_scores_the_risks_that_triage_gives(wardlight, simulated):
    wardlight("triage", "model", "there.csv", "--out", "list.csv")
    listed = pd.read_csv("list.csv").dropna(subset="risk")
    pd.read_csv("there.csv").iloc[listed["row"] - 1].to_csv("ranked.csv", index=False)
    found = json.loads(wardlight("validate", "model", "ranked.csv", "--json"))
    expected = roc_auc_score(listed["Course"] == "Severe", listed["risk"])
    assert found["metrics"]["auroc"]["value"] == pytest.approx(expected, abs=1e-4)
    assert found["patients"] == len(listed)
    assert found["recalibration"] is None


def test_it_saves_a_recalibrated_copy_and_never_writes_over_its_inputs(wardlight, simulated):
    text = wardlight("validate", "model", "there.csv", "--recalibrate", "new")
    for words in ("Development", "Poorly calibrated", "Age (years), median", "cross-validated"):
        assert words in text
    after = json.loads(wardlight("validate", "new", "there.csv", "--json"))
    assert after["calibration"]["observed_to_expected"]["value"] == pytest.approx(1)
    assert after["verdict"][0]["headline"] == "Not new patients"
    refusal = wardlight("validate", "model", "there.csv", "--recalibrate", "model", status=2)
    assert "already used" in refusal


def test_a_caution_about_the_file_is_printed_above_the_figure(wardlight, simulated):
    later = pd.read_csv("there.csv")
    later.loc[:29, "Age (years)"] = 0
    later.to_csv("coded.csv", index=False)
    text = wardlight("validate", "model", "coded.csv")
    assert text.index("is 0 for 30 of") < text.index("--missing-likely") < text.index("AUROC")
    settled = wardlight("validate", "model", "coded.csv", "--missing-likely")
    assert "is 0 for" not in settled
    assert "0 was taken as missing (30 cells)" in settled


def test_cleveland_to_the_veterans_hospital(wardlight, cohorts, tmp_path):
    cohort = [cohorts / "processed.cleveland.data", "--outcome", "Column 14", "--event", ">0"]
    wardlight("train", *cohort, "--model", "logistic", "--save", "heart")
    veterans = cohorts / "processed.va.data"
    found = json.loads(wardlight("validate", "heart", veterans, "--json", "--recalibrate", "va"))
    assert (found["patients"], found["events"]) == (200, 149)
    assert any("Column 5 is 0 for 49 of 200" in note["text"] for note in found["notes"])
    assert 0.6 < found["metrics"]["auroc"]["value"] < found["development"]["auroc"]["low"]
    assert found["calibration"]["observed_to_expected"]["low"] > 1
    assert (
        found["recalibration"]["cross_validated"]["brier"]["value"]
        < found["metrics"]["brier"]["value"]
    )
    assert model_file.from_bytes((tmp_path / "va").read_bytes()).card.recalibration.patients == 200
