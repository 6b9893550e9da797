"""What shows only when a command runs as a process of its own."""

import json
import os
import subprocess
import sys

import cli
from core.triage import model_file
from tests.wards import as_csv, saved_model, ward


def run(folder, *words, **environment):
    command = [sys.executable, cli.__file__, *words]
    return subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, check=True
    )


def test_names_survive_an_output_that_cannot_encode_them(tmp_path):
    (tmp_path / "ward.csv").write_text("年龄,crp\n61,3.5\n72,9.1\n", encoding="utf-8")
    printed = run(tmp_path, "inspect", "ward.csv", PYTHONIOENCODING="cp1252").stdout
    assert "年龄".encode("ascii", "backslashreplace") in printed
    printed = run(tmp_path, "inspect", "ward.csv", "--json", PYTHONIOENCODING="cp1252").stdout
    assert json.loads(printed)["columns"][0]["name"] == "年龄"


def test_triage_does_not_wait_for_the_training_libraries(tmp_path):
    model_file.write(tmp_path / "model.wardlight", saved_model())
    (tmp_path / "ward.csv").write_bytes(as_csv(ward()))
    words = ["triage", "model.wardlight", "ward.csv", "--out", "list.csv"]
    imports = run(tmp_path, *words, PYTHONPROFILEIMPORTTIME="1").stderr
    assert b" numpy" in imports
    assert b" sklearn" not in imports
