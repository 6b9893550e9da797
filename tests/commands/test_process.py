"""What shows only when a command runs as a process of its own."""

import json
import os
import subprocess
import sys

import pytest

from tests.wards import as_csv, saved_model, ward
from wardlight import cli
from wardlight.core.storage import model_file


def run(folder, *words, **environment):
    command = [sys.executable, cli.__file__, *words]
    return subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, check=True
    )


@pytest.mark.slow
def test_names_survive_an_output_that_cannot_encode_them(tmp_path):
    (tmp_path / "ward.csv").write_text("年龄,crp\n61,3.5\n72,9.1\n", encoding="utf-8")
    printed = run(tmp_path, "inspect", "ward.csv", PYTHONIOENCODING="cp1252").stdout
    assert "年龄".encode("ascii", "backslashreplace") in printed
    printed = run(tmp_path, "inspect", "ward.csv", "--json", PYTHONIOENCODING="cp1252").stdout
    assert json.loads(printed)["columns"][0]["name"] == "年龄"


@pytest.mark.parametrize(
    "words",
    [
        ["inspect", "ward.csv"],
        ["rank", "ward.csv", "--outcome", "age"],
        ["triage", "model.wardlight", "ward.csv", "--out", "list.csv"],
    ],
    ids=lambda words: words[0],
)
@pytest.mark.slow
def test_a_command_that_fits_nothing_does_not_wait_for_the_training_libraries(tmp_path, words):
    model_file.write(tmp_path / "model.wardlight", saved_model())
    (tmp_path / "ward.csv").write_bytes(as_csv(ward()))
    imports = run(tmp_path, *words, PYTHONPROFILEIMPORTTIME="1").stderr
    assert b" numpy" in imports
    assert b" sklearn" not in imports


def run_after(folder, code, *words):
    start = f"import sys; sys.path.append({str(cli.HOME)!r}); from wardlight import cli\n{code}\n"
    command = [sys.executable, "-c", f"{start}sys.exit(cli.main())", *words]
    return subprocess.run(command, cwd=folder, capture_output=True)


CTRL_C = "import signal; signal.raise_signal(signal.SIGINT)"


@pytest.mark.parametrize(
    ("library", "code", "words"),
    [
        ("numpy", CTRL_C, ["train", "--help"]),
        ("numpy", f"try: {CTRL_C}\nexcept BaseException: raise ImportError", ["train", "--help"]),
        ("streamlit", CTRL_C, []),
    ],
)
def test_ctrl_c_while_a_library_loads_is_quiet(tmp_path, library, code, words):
    (tmp_path / f"{library}.py").write_text(code)
    as_in_a_terminal = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    ended = run_after(tmp_path, as_in_a_terminal, *words)
    assert (ended.returncode, ended.stderr) == (130, b"")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has neither file limits nor modes")
def test_a_clean_file_is_private_and_written_whole_or_not_at_all(tmp_path):
    (tmp_path / "ward.csv").write_bytes(as_csv(ward()))
    words, clean = ["inspect", "ward.csv", "--clean", "clean.csv"], tmp_path / "clean.csv"
    assert run_after(tmp_path, "import os; os.umask(0)", *words).returncode == 0
    assert clean.stat().st_mode & 0o777 == 0o600
    clean.write_text("earlier work")
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))"
    ended = run_after(tmp_path, f"sys.dont_write_bytecode = True; {full}", *words)
    assert ended.returncode == 2
    assert b"clean.csv could not be written" in ended.stderr
    assert clean.read_text() == "earlier work"
    assert {path.name for path in tmp_path.iterdir()} == {"ward.csv", "clean.csv"}
