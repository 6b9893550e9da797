import json

import pytest

from wardlight import cli
from wardlight.data.simulated import EVENT, OUTCOME, simulated_cohort


@pytest.fixture
def command(tmp_path, capsys):
    path = tmp_path / "simulated.csv"
    simulated_cohort(60).iloc[:, [*range(9), -1]].to_csv(path, index=False)

    def run(name, *options, status=0):
        cohort = [str(path), "--outcome", OUTCOME, "--event", EVENT, "--folds", "3"]
        assert cli.main([name, *cohort, *options]) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in options else out

    return run


@pytest.mark.parametrize(("options", "count"), [([], 20), (["--settings", "papers"], 23)])
@pytest.mark.slow
def test_the_whole_lineup_runs_and_is_ranked_by_brier_score(command, options, count):
    result = command("compare", *options, "--json")
    briers = [model["metrics"]["brier"]["value"] for model in result["models"]]
    assert (len(briers), result["failed"]) == (count, [])
    assert briers == sorted(briers)
    assert result["corrected"]["brier"]["value"] > briers[0]
    alone = command("train", "--model", "svm", "--json")["metrics"]
    assert (alone in [model["metrics"] for model in result["models"]]) == (not options)


def test_a_row_has_the_figures_that_train_gives(command):
    named = ["--model", "svm:kernel=linear,C=3", "--model", "logistic"]
    rows = {row["name"]: row for row in command("compare", *named, "--json")["models"]}
    alone = command("train", "--model", "svm", "--set", "kernel=linear", "--set", "C=3", "--json")
    assert rows.keys() == {"svm", "logistic"}
    for key in ("settings", "metrics", "confusion"):
        assert rows["svm"][key] == alone[key]


def test_the_text_names_the_rival(command):
    text = command("compare", "--model", "logistic", "--model", "grnn", "--rival", "Age (years)")
    assert "Current practice (Age" in text
    assert "The best of 2 tries" in text


def test_every_rival_is_listed_in_the_order_given(command):
    columns = simulated_cohort(60).select_dtypes("number").columns[:2].tolist()
    rivals = [word for column in columns for word in ("--rival", column)]
    result = command("compare", "--model", "logistic", *rivals, "--json")
    assert [each["settings"]["column"] for each in result["rivals"]] == columns
    assert result["rival"] == result["rivals"][0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", "linear"], "no model 'linear' for a binary outcome"),
        (["--model", "svm:linear"], "'linear' is not KEY=VALUE"),
        (["--rival", "APACHE"], "no column named 'APACHE'"),
    ],
)
def test_bad_options_exit_2(command, options, cause):
    assert cause in command("compare", *options, status=2)
