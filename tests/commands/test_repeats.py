"""No option that is given twice loses its first value."""

from argparse import ArgumentParser
from importlib import import_module

import pytest

from tests.wards import as_csv, patients, saved_model
from wardlight import cli
from wardlight.core.storage import model_file

TRAIN = ["train", "ward.csv", "--outcome", "status", "--event", "Died"]
TRIAGE = ["triage", "model", "ward.csv", "--out", "list.csv"]


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model_file.write("model", saved_model())
    (tmp_path / "ward.csv").write_bytes(as_csv(patients(60)))


@pytest.mark.parametrize("command", cli.COMMANDS)
def test_every_single_valued_option_refuses_a_second_value(command, capsys):
    parser = ArgumentParser()
    import_module(f"wardlight.commands.{command}").add_arguments(parser)
    single = [a for a in parser._actions if a.option_strings and "StoreAction" in str(type(a))]
    assert len(single) >= (3 if command == "rerun" else 5)
    for action in single:
        flag, (first, second, *_) = action.option_strings[0], action.choices or ("2", "3")
        assert cli.main([command, flag, first, flag, second]) == 2
        assert f"{flag} takes one value" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "what"),
    [
        ([*TRAIN, "--model", "svm", "--set", "C=1", "--set", "C=3"], "--set C"),
        (["compare", *TRAIN[1:], "--model", "svm:C=1,C=3"], "--model svm C"),
        ([*TRAIN, "--decimal", "point", "--decimal", "comma"], "--decimal"),
        ([*TRAIN, "--kind", "age=number", "--kind", "age=text"], "--kind age"),
        ([*TRAIN, "--rename", "age=a", "--rename", "age=b"], "--rename age"),
        ([*TRIAGE, "--map", "age=a", "--map", "AGE=b"], "--map age"),
        ([*TRIAGE, "--convert", "age=x2", "--convert", "age=x3"], "--convert age"),
        ([*TRIAGE, "--recode", "sex=W:F", "--recode", "sex=W:M"], "--recode sex W"),
    ],
)
def test_a_repeatable_option_refuses_two_values_for_one_key(files, capsys, words, what):
    assert cli.main(words) == 2
    assert f"{what} takes one value" in capsys.readouterr().err


def test_a_switch_cannot_be_both_on_and_off(files, capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main([*TRIAGE, "--lowest-first", "--no-lowest-first"])
    assert "not allowed with" in capsys.readouterr().err


def test_the_same_value_twice_loses_nothing_and_is_allowed(files):
    assert cli.main([*TRIAGE, "--out", "list.csv", *["--kind", "age=number"] * 2]) == 0
