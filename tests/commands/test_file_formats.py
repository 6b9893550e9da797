"""From a labelled cohort, through a model file, to the list and its handover sheet."""

import numpy as np
import pandas as pd
import pytest

from tests.core.intake.reading.files import package_file, workbook
from wardlight import cli


@pytest.fixture
def triage(tmp_path, monkeypatch, capsys):
    """Train on a simulated SPSS cohort in which smokers, coded 2, die more often."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    smoker, gcs = random.integers(1, 3, 200), random.integers(3, 16, 200)
    died = (random.logistic(size=200) < 3 * (smoker - 1.5) + (9 - gcs) / 3).astype(int)
    labels = {"smoker": {1: "no", 2: "yes"}, "gcs": {3: "deep coma", 15: "alert"}}
    columns = {"smoker": smoker, "gcs": gcs, "died": died}
    package_file(tmp_path, "sav", columns, variable_value_labels=labels)
    train = ["train", "file", "--outcome", "died", "--model", "logistic", "--save", "model"]
    assert cli.main(train) == 0

    def run(content):
        (tmp_path / "ward").write_bytes(content)
        capsys.readouterr()
        status = cli.main(["triage", "model", "ward", "--out", "l.csv", "--handover", "h.html"])
        said = capsys.readouterr().err
        if status:
            return None, said, ""
        listed = pd.read_csv("l.csv", dtype={"MRN": str}).sort_values("row")
        return listed, said, (tmp_path / "h.html").read_text("utf-8")

    return run


def test_codes_and_labels_give_one_list(triage):
    by_label, _, _ = triage(b"smoker,gcs\nno,9\nyes,9\nno,deep coma\n")
    by_code, said, _ = triage(b"smoker,gcs\n1,9\n2,9\n1,3\n")
    risks = by_code["risk"].tolist()
    assert risks == by_label["risk"].tolist()
    assert risks[0] < min(risks[1:])
    assert "smoker (1 = no, 2 = yes)" in said

    listed, said, _ = triage(b"smoker,gcs\n0,9\n1,9\n1,8\n0,12\n")
    assert listed is None
    assert "--recode smoker=0:" in said


def test_the_list_tells_of_the_sheet_and_its_hidden_rows(triage):
    def prepare(book):
        book["Today"].row_dimensions[3].hidden = True
        for row in (2, 3):
            book["Today"].cell(row, 1).number_format = "000000"

    today = [["MRN", "smoker", "gcs"], [7, "no", 9], [14, "yes", 9]]
    listed, said, sheet = triage(workbook({"Today": today, "Notes": [["None"]]}, prepare))
    assert listed["MRN"].tolist() == ["000007", "000014"]
    for text in (said, sheet):
        assert "Read the sheet “Today”" in text
        assert "1 row is hidden" in text
