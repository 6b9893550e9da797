import json

import pytest

from cli import main


@pytest.fixture
def inspect(tmp_path, capsys):
    def run(text, *flags):
        (tmp_path / "in.csv").write_text(text, encoding="utf-8")
        status = main(["inspect", str(tmp_path / "in.csv"), *map(str, flags)])
        return status, *capsys.readouterr()

    return run


def test_json(inspect):
    _, out, _ = inspect("age;crp\n61;28,7\n70;?\n", "--json")
    result = json.loads(out)
    assert result["rows"] == 2
    columns = [(each["name"], each["kind"], each["missing"]) for each in result["columns"]]
    assert columns == [("age", "number", 0), ("crp", "number", 1)]
    assert any(note["column"] == "crp" and "?" in note["text"] for note in result["notes"])


def test_clean_with_every_override(inspect, tmp_path):
    flags = "--separator : --header-row 2 --decimal b=comma --dates month-first --missing=a=-9 "
    flags += "--missing gone --kind c=text --rename a=age --encoding utf-8"
    text = "junk:junk2\na:b:c:d\n-9:1,250:1.50:01/02/2024\n61:gone:2:03/04/2024\n"
    assert inspect(text, *flags.split(), "--clean", tmp_path / "out.csv")[0] == 0
    expected = b"age,b,c,d\n,1.25,1.50,2024-01-02\n61,,2,2024-03-04\n"
    assert (tmp_path / "out.csv").read_bytes() == expected


def test_a_question_names_options_that_work(inspect):
    text = "age;platelets\n61;1,250\n"
    status, _, err = inspect(text)
    assert status == 2
    assert "--decimal point for 1250" in err
    assert inspect(text, "--decimal", "point")[0] == 0


def test_likely_codes_take_one_option(inspect):
    text = "sbp\n" + "\n".join(map(str, [*range(90, 200, 9), 0]))
    assert "--missing-likely" in inspect(text)[1]
    assert json.loads(inspect(text, "--missing-likely", "--json")[1])["columns"][0]["missing"] == 1


def test_the_file_cannot_steer_the_terminal_or_be_overwritten(inspect, tmp_path):
    assert "\x1b" not in inspect("a\x1b[2J,b\n1,2\n")[1]
    assert inspect("a;b\n1;2\n", "--clean", tmp_path / "in.csv")[0] == 2
    assert (tmp_path / "in.csv").read_text() == "a;b\n1;2\n"


@pytest.mark.parametrize("flags", [["--kind", "a=big"], ["--kind", "text"], ["--decimal", "x"]])
def test_bad_options(inspect, flags):
    status, _, err = inspect("a,b\n1,2\n", *flags)
    assert status == 2
    assert flags[0] in err
