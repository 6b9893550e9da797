import io
import json
import re
import zipfile

import docx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss

import wardlight
from tests.browser.driver import CHROMIUM
from tests.core.outcomes.kinds import QUESTIONS, options_for, patients
from tests.core.report.marked_cohort import HOSTILE, MARKS, marked_patients
from wardlight import cli
from wardlight.core.figures import rendering
from wardlight.core.models.catalogue import BASELINE


def files_in(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def words_in(content):
    document = docx.Document(io.BytesIO(content))
    cells = (cell for table in document.tables for row in table.rows for cell in row.cells)
    return "\n".join(each.text for each in (*document.paragraphs, *cells))


@pytest.fixture
def no_browser(monkeypatch, tmp_path):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "absent"))


@pytest.mark.slow
@pytest.mark.parametrize("kind", QUESTIONS)
def test_every_kind_has_a_bundle_that_says_when_it_has_no_pictures(kind, no_browser, tmp_path):
    analysis = wardlight.Analysis(patients(), **options_for(kind), model=BASELINE[kind], folds=2)
    analysis.compare([BASELINE[kind]])
    missing = analysis.check("missing-data")
    with pytest.warns(UserWarning, match="No Chrome"):
        analysis.bundle(tmp_path / "out.zip")
    files, details = files_in(tmp_path / "out.zip"), analysis.details()
    assert b"not their pictures" in files["README.txt"]
    assert {"report.html", "equation.csv", "analysis.wardlight-analysis"} < files.keys()
    assert ("Predictive values by threshold" in details) == (kind != "continuous")
    words = words_in(files["report.docx"])
    for result in (missing, *details.values()):
        assert result.summary in words
        assert all(cell in words for table in result.tables for cell in table.to_numpy().ravel())
    assert "The models compared" in words
    tables = [pd.read_csv(io.BytesIO(own)) for name, own in files.items() if "figures/" in name]
    assert len(tables) == files["report.html"].count(b"<figure>")
    plotted = np.concatenate([each.select_dtypes("number").to_numpy().ravel() for each in tables])
    own = analysis.evaluate().predictions.filter(regex="risk|prediction|chance").to_numpy()
    assert not np.isclose(own.reshape(-1, 1), plotted, rtol=1e-12, atol=0).any()


@pytest.mark.slow
def test_it_names_no_patient_and_its_analysis_runs_again(no_browser, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    marked_patients().rename(columns={"pulse": "pul\x01se"}).to_csv("cohort.csv", index=False)
    typed = "train cohort.csv --outcome died --patient patient_id --exclude score --model points"
    more = "--folds 3 --check subgroups=surname --bundle out.zip --predictions held.csv --json"
    assert cli.main([*typed.split(), *more.split()]) == 0
    printed = capsys.readouterr()
    assert "No Chrome" in printed.err
    files, brier = files_in("out.zip"), json.loads(printed.out)["metrics"]["brier"]["value"]
    words = words_in(files.pop("report.docx"))
    assert HOSTILE in words
    assert {"card.csv", "card.html"} < files.keys()
    everything = words + b"".join(files.values()).decode()
    assert not [mark for mark in MARKS if mark in everything]
    held = pd.read_csv("held.csv")
    assert list(held) == ["row", "fold", "outcome", "risk"]
    assert (
        held["outcome"].tolist() == (marked_patients()["died"] == "yes")[held["row"] - 1].tolist()
    )
    assert brier_score_loss(held["outcome"], held["risk"]) == pytest.approx(brier)
    (tmp_path / "again").write_bytes(files["analysis.wardlight-analysis"])
    assert cli.main(["rerun", "again", "cohort.csv", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["metrics"]["brier"]["value"] == brier


@pytest.mark.slow
def test_an_equation_that_would_quote_an_identifier_is_left_out(no_browser, tmp_path):
    frame, options = marked_patients(), {"patient": "patient_id", "include": "surname", "folds": 2}
    with pytest.warns(UserWarning, match="No Chrome"):
        wardlight.Analysis(frame, "died", **options).bundle(tmp_path / "out.zip", "logistic")
    files = files_in(tmp_path / "out.zip")
    assert "Family Z" not in words_in(files.pop("report.docx")) + b"".join(files.values()).decode()


@pytest.mark.browser
@pytest.mark.skipif(not CHROMIUM, reason="It needs Chromium.")
def test_its_figures_are_drawn_without_a_request(tmp_path, monkeypatch):
    log, flags = tmp_path / "network.json", rendering._Offline.get_cli
    monkeypatch.setattr(
        rendering._Offline, "get_cli", lambda self: [*flags(self), f"--log-net-log={log}"]
    )
    analysis = wardlight.Analysis(marked_patients(), "died", exclude="score", folds=2)
    analysis.bundle(tmp_path / "out.zip", "logistic")
    files = files_in(tmp_path / "out.zip")
    assert b"Predicted risk</text>" in files["figures/05-calibration.svg"]
    assert not [name for name, own in files.items() if name.endswith("svg") and b"<img" in own]
    pictures = docx.Document(io.BytesIO(files["report.docx"])).inline_shapes
    assert len(pictures) == sum(name.endswith(".png") for name in files) > 8
    # The log may be cut short as the browser closes, but each line is whole.
    heading, _, *lines = log.read_text().splitlines()
    kinds = json.loads(heading.rstrip(",") + "}")["constants"]["logEventTypes"]
    seen = {int(number) for number in re.findall(r'"type":(\d+)}\]?,?$', "\n".join(lines), re.M)}
    assert kinds["COOKIE_STORE_ALIVE"] in seen
    sending = ("TCP_CONNECT", "UDP_BYTES_SENT", "DNS_TRANSACTION", "HOST_RESOLVER_SYSTEM_TASK")
    assert not [kind for kind in sending if kinds[kind] in seen]
    assert "mathjax" not in "".join(lines).lower()
