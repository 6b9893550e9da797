"""The question through the commands and Python: its name, its worse end, and its sentence."""

import json

import numpy as np
import pandas as pd
import pytest

import wardlight
from tests.core.intake.cohorts import cohort_of
from tests.wards import FINDINGS, patients, ward
from wardlight import cli
from wardlight.core.errors import WardlightError
from wardlight.core.intake.outcome import EventNeededError
from wardlight.core.intake.proposal import proposed_outcome
from wardlight.core.intake.read import read_table
from wardlight.core.storage import model_file
from wardlight.core.triage.explaining.patient_words import lead

LABEL = "death within 6 months"
DIED = ["cohort.csv", "--outcome", "status", "--event", "Died", "--exclude", "days"]
DAYS = ["cohort.csv", "--outcome", "days", "--exclude", "status", "--model", "linear"]
QUICK = ["--model", "logistic", "--folds", "3"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    patients().to_csv("cohort.csv", index=False)
    ward().to_csv("ward.csv", index=False)

    def run(*words, status=0):
        assert cli.main(list(words)) == status
        return "".join(capsys.readouterr())

    return run


@pytest.mark.slow
def test_every_result_states_the_same_question_under_the_users_name(run, tmp_path):
    asked = [*DIED, "--label", LABEL, "--confirm-predictors"]
    outputs = ["--save", "model", "--report", "r.html", "--save-analysis", "analysis"]
    question = json.loads(run("train", *asked, *QUICK, *outputs, "--json"))["question"]
    assert f"the risk of “{LABEL}”, given 6 columns known by then?" in question
    for command in (
        ["rank", *asked],
        ["compare", *asked, *QUICK],
        ["rerun", "analysis", "cohort.csv"],
        ["validate", "model", "cohort.csv"],
    ):
        assert run(*command).startswith(question)
        assert json.loads(run(*command, "--json"))["question"] == question
    assert question in run("triage", "model", "ward.csv", "--out", "o.csv", "--handover", "h.html")
    for page in ("r.html", "h.html"):
        assert question in (tmp_path / page).read_text("utf-8")
    assert "status: Died" in (tmp_path / "r.html").read_text("utf-8")
    assert LABEL in lead(model_file.from_bytes((tmp_path / "model").read_bytes()), 0.3)
    assert wardlight.load("model").question == question


@pytest.mark.slow
def test_until_predictors_are_confirmed_a_command_says_so_first_and_passes_nothing(run):
    def statuses(*command):
        return {item["status"] for item in json.loads(run(*command, "--json"))["verdict"]}

    assert "good" in statuses("train", *DIED, *QUICK, "--confirm-predictors")
    assert "good" not in statuses("train", *DIED, *QUICK, "--save", "model")
    patients(600, seed=3).to_csv("later.csv", index=False)
    assert "good" not in statuses("validate", "model", "later.csv")
    for command in (
        ["rank", *DIED],
        ["train", *DIED, *QUICK],
        ["compare", *DIED, *QUICK, "--rival", "age"],
        ["validate", "model", "later.csv"],
        ["triage", "model", "ward.csv", "--out", "o.csv"],
    ):
        said = run(*command)
        assert said.startswith("Predictors not confirmed")
        assert "does better than" not in said


def test_a_continuous_model_is_saved_only_with_its_worse_end(run, tmp_path):
    assert "--worse" in run("train", *DAYS, "--save", "model", status=2)
    assert not (tmp_path / "model").exists()
    with pytest.raises(WardlightError, match="worse="):
        wardlight.Analysis("cohort.csv", "days", only=FINDINGS).fit("linear")
    assert "(lower is worse)" in run("train", *DAYS, "--worse", "low", "--save", "model")
    run("triage", "model", "ward.csv", "--out", "list.csv")
    listed = pd.read_csv("list.csv").dropna(subset="prediction")
    assert listed["prediction"].is_monotonic_increasing
    assert (listed["band"].iloc[0], listed["band"].iloc[-1]) == ("high", "low")


def outcome_by(name, share=0.3, by_age=1):
    random = np.random.default_rng(0)
    age = random.integers(30, 95, 300)
    line = by_age * age + random.normal(0, 15, 300)
    return pd.DataFrame({"age": age, name: (line > np.quantile(line, 1 - share)) * 1})


@pytest.mark.parametrize(
    ("name", "how", "why"),
    [
        ("discharged_home", {}, "its name"),
        ("no_complication", {}, "its name"),
        ("v9", {"share": 0.75}, "most patients"),
        ("v9", {"by_age": -1}, "younger patients"),
    ],
)
def test_what_may_be_a_good_outcome_is_asked_about(name, how, why):
    frame = outcome_by(name, **how)
    with pytest.raises(EventNeededError, match=why):
        cohort_of(frame, name)
    for answer in ({"events": ("0",)}, {"worse": "low"}):
        assert cohort_of(frame, name, **answer).sample.y.tolist() == (1 - frame[name]).tolist()


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("v9", {}),
        ("heart failure", {}),
        ("did not survive", {}),
        ("ICU (1 yes, 0 no answer)", {}),
        ("died", {"share": 0.75, "by_age": -1}),
    ],
)
def test_a_plain_event_is_not(name, how):
    assert cohort_of(outcome_by(name, **how), name).choices.events == ("1",)


def test_a_worse_end_that_contradicts_the_event_is_refused():
    with pytest.raises(WardlightError, match="not the low end"):
        cohort_of(outcome_by("v9"), "v9", events=("1",), worse="low")


@pytest.mark.parametrize(
    ("header", "proposed"), [("died,a,b", "died"), ("a,b,c", "c"), ("a,b,sex", "")]
)
def test_the_page_proposes_the_likeliest_outcome(header, proposed):
    table = read_table(f"{header}\n0,1,0\n1,0,1\n1,1,0\n".encode(), "simulated.csv")
    assert proposed_outcome(table) == proposed
