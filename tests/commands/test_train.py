import json

import pytest

from wardlight import cli
from wardlight.core.storage import model_file
from wardlight.core.triage.saved.descriptions import warnings
from wardlight.data.simulated import EVENT, OUTCOME, simulated_cohort

BINARY_METRICS = ["accuracy", "sensitivity", "specificity", "precision", "f_score", "g_mean"]


@pytest.fixture
def run(capsys):
    def run(*words):
        status = cli.main([str(word) for word in words])
        out, err = capsys.readouterr()
        assert status == 0, err
        return json.loads(out) if "--json" in words else out

    return run


@pytest.fixture
def simulated(tmp_path):
    path = tmp_path / "simulated.csv"
    simulated_cohort(90).to_csv(path, index=False)
    return [path, "--outcome", OUTCOME, "--event", EVENT]


@pytest.mark.slow
def test_train_prints_the_promised_object(run, simulated):
    result = run("train", *simulated, "--json")
    assert result["patients"] == sum(result["confusion"].values()) == 90
    assert result["events"] == result["confusion"]["tp"] + result["confusion"]["fn"]
    assert len(result["predictors"]) == 52
    assert list(result["metrics"]) == [*BINARY_METRICS, "auroc", "brier"]
    assert all(m["low"] <= m["value"] <= m["high"] for m in result["metrics"].values())
    assert any("not confirmed" in note["text"] for note in result["notes"])


def test_undefined_is_null(run, simulated):
    result = run("train", *simulated, "--model", "grnn", "--threshold", 1, "--json")
    assert result["metrics"]["precision"] == {"value": None, "low": None, "high": None}


def test_rank_weighs_every_predictor_best_first(run, simulated):
    weights = list(run("rank", *simulated, "--neighbours", 5, "--json")["weights"].values())
    assert len(weights) == 52
    assert weights == sorted(weights, reverse=True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", "svm", "--set", "spread=1"], "'spread' has no effect"),
        (["--folds", "1"], "at least 2 folds"),
        (["--threshold", "20"], "between 0 and 1"),
        (["--features", "0"], "at least one feature"),
        (["--neighbours", "0"], "at least one neighbour"),
    ],
)
def test_bad_options_exit_2_with_one_message(capsys, simulated, options, cause):
    assert cli.main(["train", *map(str, simulated), *options]) == 2
    out, err = capsys.readouterr()
    assert not out
    assert cause in err
    assert err.count("\n") == 1


@pytest.mark.parametrize(
    ("motor", "mse", "r2"), [("--include", 15.38, 0.866), ("--exclude", 128.55, -0.123)]
)
@pytest.mark.slow
def test_parkinsons_with_each_patient_held_out(run, cohorts, motor, mse, r2):
    result = run(
        *("train", cohorts / "parkinsons_updrs.data", "--outcome", "total_UPDRS"),
        *("--patient", "subject#", "--exclude", "test_time", motor, "motor_UPDRS"),
        *("--model", "linear", "--set", "solver=lls", "--folds", 42, "--json"),
    )
    assert result["patients"] == 42
    assert result["metrics"]["mse"]["value"] == pytest.approx(mse, abs=0.005)
    assert result["metrics"]["r2"]["value"] == pytest.approx(r2, abs=0.0005)


def test_a_threshold_for_an_amount_is_refused(capsys, tmp_path):
    path = tmp_path / "amounts.csv"
    path.write_text("x,y\n" + "".join(f"{n * 7 % 11},{n * 13 % 31 / 4}\n" for n in range(30)))
    assert cli.main(["train", str(path), "--outcome", "y", "--threshold", "0.2"]) == 2
    assert "y is continuous" in capsys.readouterr().err


def test_a_saved_model_that_ranks_nobody_says_so_on_its_card(run, tmp_path):
    cohort, model = tmp_path / "flat.csv", tmp_path / "flat.wardlight"
    # Each value has one patient with each outcome, so a narrow kernel gets them backwards.
    cohort.write_text("x,died\n" + "".join(f"{n // 2}.5,{n % 2}\n" for n in range(60)))
    run(
        *("train", cohort, "--outcome", "died", "--event", 1, "--include", "x", "--model", "grnn"),
        *("--set", "spread=0.01", "--save", model, "--include-patient-rows"),
    )
    assert "Gives everyone the same risk." in warnings(model_file.from_bytes(model.read_bytes()))
