"""A bedside score as a list, a rival, a predictor and a companion to a model's risk."""

import json

import numpy as np
import pandas as pd
import pytest

import wardlight
from wardlight.cli import main

SAID = {"assume": {"oxygen": "air"}, "code": "avpu=1:alert,2:voice"}
FLAGS = ["--assume", "oxygen=air", "--code", "avpu=1:alert,2:voice"]
TITLE = "NEWS2 (assuming room air)"


def simulated_ward(count=200):
    random = np.random.default_rng(0)
    illness = random.normal(size=count)

    def sign(mean, slope):
        return (mean + slope * (illness + random.normal(size=count))).round()

    ward = pd.DataFrame(
        {
            "patient_id": [f"P{n:03}" for n in range(count)],
            "age": random.integers(20, 95, count),
            "respiration": sign(19, 3),
            "spo2": sign(95, -2).clip(max=100),
            "systolic": sign(125, -15),
            "pulse": sign(88, 12),
            "avpu": np.where(illness > 1.2, 2, 1),
            "temperature": sign(372, 6) / 10,
            "died": (illness + random.normal(size=count) > 0.8).astype(int),
        }
    )
    ward.loc[::10, "spo2"] = np.nan
    return ward


@pytest.fixture
def path(tmp_path):
    simulated_ward().to_csv(tmp_path / "simulated.csv", index=False)
    return tmp_path / "simulated.csv"


@pytest.fixture(scope="module")
def alone():
    return wardlight.score("news2", simulated_ward(), **SAID).sort_index()


def test_the_command_writes_pythons_list_and_a_sheet(path, alone, capsys):
    out, sheet = path.with_name("out.csv"), path.with_name("sheet.html")
    words = ["score", "NEWS2", str(path), "--out", str(out), "--handover", str(sheet), *FLAGS]
    assert main(words) == 0
    listed = pd.read_csv(out)
    assert list(listed.columns[:4]) == ["row", "score", "band", "flags"]
    assert listed["band"][0] == "high"
    np.testing.assert_equal(listed.sort_values("row")["score"].values, alone["score"].values)
    for text in (capsys.readouterr().err, sheet.read_text("utf-8")):
        assert TITLE in text
        assert "Royal College of Physicians" in text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["news3"], "Did you mean news2"),
        (["news2", *FLAGS[2:]], "--assume oxygen=air"),
        (["news2", *FLAGS[:2]], '--code "avpu=1:MEANING,2:MEANING"'),
        (["news2", *FLAGS[2:], "--assume", "oxygen=maybe"], "one of air, oxygen"),
        (["news2", "--assume", "air"], "--assume NAME=VALUE"),
        (["curb65", *FLAGS[2:]], "--measure COLUMN=urea"),
    ],
)
def test_an_open_question_exits_2_and_writes_nothing(path, capsys, words, message):
    out = path.with_name("out.csv")
    assert main(["score", words[0], str(path), "--out", str(out), *words[1:]]) == 2
    assert message in capsys.readouterr().err
    assert not out.exists()


def test_as_a_rival_it_is_no_predictor(path, capsys):
    words = ["compare", str(path), "--outcome", "died", "--model", "logistic", "--folds", "3"]
    assert main([*words, "--rival", "news2", "--json", *FLAGS]) == 0
    printed = capsys.readouterr().out
    assert TITLE in json.dumps(json.loads(printed)["rival"])
    assert "given 7 columns" in printed
    assert "leaves out 20 patients" in printed


def test_python_keeps_a_rival_score_in_the_saved_analysis(tmp_path):
    analysis = wardlight.Analysis(simulated_ward(), "died", folds=3, model="logistic", **SAID)
    table = analysis.compare(["logistic"], rival=["news2", "shock-index"])
    assert len(table) == 3
    assert TITLE not in analysis.predictors
    analysis.save(tmp_path / "ward.analysis", include_patient_rows=True)
    opened = wardlight.load(tmp_path / "ward.analysis")
    assert opened.compare().index.tolist() == table.index.tolist()


def test_as_a_predictor_it_is_worked_out_again_at_triage(alone, tmp_path):
    ward = simulated_ward()
    analysis = wardlight.Analysis(ward, "died", derive="news2", only="news2", folds=3, **SAID)
    assert analysis.predictors == [TITLE]
    analysis.fit("logistic").save(tmp_path / "ward.wardlight")
    in_fahrenheit = ward.assign(temperature=ward["temperature"] * 1.8 + 32)
    model = wardlight.load(tmp_path / "ward.wardlight")
    ranked = model.triage(in_fahrenheit, convert="temperature=f-to-c").sort_index()
    risks = ranked["risk"].groupby(alone["score"])
    assert (risks.nunique() <= 1).all()
    assert risks.first().dropna().is_monotonic_increasing
    assert ranked.loc[alone["score"].isna(), "band"].eq("assess by hand").all()


def test_as_a_predictor_it_knows_words_that_the_cohort_lacked():
    ward = simulated_ward().assign(oxygen=["air", "oxygen", None, "air"] * 50)
    ward["avpu"] = ward["avpu"].map({1: "A", 2: "V"})
    analysis = wardlight.Analysis(ward, "died", derive="news2", only="news2", assume="oxygen=air")
    today = ward.iloc[[1] * 4].reset_index(drop=True).drop(columns="patient_id")
    today = today.assign(avpu=["V", "U", "A", "A"], oxygen=["air", "air", "oxygen", "NC"])
    risks = analysis.fit("logistic").triage(today, accept=["avpu", "oxygen"]).sort_index()["risk"]
    assert risks[0] == risks[1] > risks[2] == risks[3]


def test_beside_a_model_it_is_the_same_score_and_changes_no_risk(alone):
    ward = simulated_ward()
    analysis = wardlight.Analysis(ward, "died", only=["age", "pulse", "temperature"], folds=3)
    model = analysis.fit("logistic")
    today = ward.rename(columns={"temperature": "temperature (°F)"})
    today["temperature (°F)"] = ward["temperature"] * 1.8 + 32
    ranked = model.triage(today, score="news2", **SAID)
    pd.testing.assert_series_equal(ranked["risk"], model.triage(today)["risk"])
    ranked = ranked.sort_index()
    np.testing.assert_equal(ranked["news2"].values, alone["score"].values)
    assert ranked["news2_band"].tolist() == alone["band"].tolist()
    assert ranked["news2_flags"].str.contains("Assuming room air").all()
