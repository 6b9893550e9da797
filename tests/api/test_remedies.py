"""Core says what would put something right, and each front end says how."""

import re
from pathlib import Path

import pytest

import wardlight
from tests.core.intake.cohorts import simulated_patients
from wardlight import cli
from wardlight.pages.shared.remedies import as_controls


def test_core_names_no_flag():
    for path in (Path(__file__).parents[2] / "core").rglob("*.py"):
        if path.name != "rendering.py":  # whose flags are Chromium's
            assert not re.findall(r"(?<![\w-])--[a-z]\S*", path.read_text("utf-8")), path


@pytest.mark.parametrize(
    ("columns", "code", "flags", "keywords"),
    [
        ({"died": ["A", "B", "C"] * 20}, "event", "--event", "event=..."),
        ({"smoker": ["x", "", ""] * 20}, "blanks", "--blank no", "blank=['no']"),
        (
            {"seen": ["01/02/2024", "03/04/2024"] * 30},
            "date_order",
            "--dates day-first",
            "dates='day-first'",
        ),
        (
            {"note": ["ok", "ok", "a, 1, 2, 3\nb, 4, 5, 6"] * 20},
            "quotes",
            "--trust-quotes",
            "trust_quotes=True",
        ),
    ],
)
def test_each_front_end_words_a_question(columns, code, flags, keywords, tmp_path, capsys):
    path = tmp_path / "cohort.csv"
    frame = simulated_patients(**columns)
    frame[[*columns, *frame.columns.difference(columns)]].to_csv(path, index=False)
    assert cli.main(["rank", str(path), "--outcome", "died"]) == 2
    assert flags in capsys.readouterr().err
    with pytest.raises(wardlight.WardlightError, match=re.escape(keywords)) as asked:
        wardlight.Analysis(path, outcome="died").rank()
    assert asked.value.code == code
    assert "--" not in str(asked.value)


def test_a_page_names_the_control(tmp_path):
    path = tmp_path / "cohort.csv"
    path.write_bytes("age,died\n70,é\n".encode("latin-1"))
    with pytest.raises(wardlight.WardlightError) as refused:
        wardlight.Analysis(path, outcome="died", encoding="utf-8").rank()
    assert refused.value.worded(as_controls).endswith("choose its encoding (see “Encoding”).")
