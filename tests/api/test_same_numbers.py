"""Python, the commands and the Analysis under the pages agree to the last digit."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import wardlight
from wardlight import cli
from wardlight.api.options import words
from wardlight.core.analysis.analysis import Analysis
from wardlight.core.analysis.choices import Choices
from wardlight.core.analysis.source import Files, Source
from wardlight.core.intake.choices import CohortChoices

DIED = {"outcome": "died", "exclude": "los", "folds": 3}


@pytest.fixture
def frames(names):
    names["cohort"].loc[::17, "crp"] = np.nan
    for name in ("cohort", "other", "today"):
        names[name].to_csv(f"{name}.csv", index=False)
    return names["cohort"], names["other"], names["today"]


@pytest.fixture
def command(capsys):
    def run(*typed, **options):
        assert cli.main([*typed, *words(options), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def metrics(printed):
    return pd.DataFrame(printed["metrics"], dtype=float).T


def same(left, right):
    pd.testing.assert_frame_equal(left, right, check_exact=True, check_dtype=False)


@pytest.mark.parametrize(
    ("question", "model", "settings"),
    [
        (DIED | {"sensitivity": 0.9, "features": 2, "seed": 4}, "svm", {"kernel": "rbf", "C": 3}),
        ({"outcome": "los", "continuous": True, "holdout": 0.3, "scaling": "rank"}, "linear", {}),
    ],
)
def test_a_frame_a_path_and_the_command_evaluate_alike(frames, command, question, model, settings):
    printed = command("train", "cohort.csv", model=model, set=settings, **question)
    for data in (frames[0], "cohort.csv"):
        result = wardlight.Analysis(data, **question).evaluate(model, **settings)
        same(result.metrics, metrics(printed))
        said = [note.replace(" (confirm_predictors=True)", "") for note in result.notes]
        assert said == [note["text"] for note in printed["notes"]]
        assert result.verdict["headline"].tolist() == [v["headline"] for v in printed["verdict"]]


def test_the_pages_analysis_gives_the_same(frames):
    source = Source("cohort.csv", frames[0].to_csv(index=False).encode())
    page = Analysis(Files(source), Choices(cohort=CohortChoices("died", exclude=("los",))))
    shown = page.evaluation().get().metrics(page.threshold)
    ours = wardlight.Analysis(frames[0], "died", exclude="los").evaluate("logistic").metrics
    assert ours["value"].to_dict() == {name: each.value for name, each in shown.items()}


@pytest.mark.parametrize("method", [{}, {"scaling": "range"}])
def test_ranking_and_comparing_agree(frames, command, method):
    analysis = wardlight.Analysis(frames[0], **DIED, **method)
    for relief in ({}, {"relief": "classic", "neighbours": 5, "seed": 2}):
        weights = command("rank", "cohort.csv", outcome="died", exclude="los", **relief)["weights"]
        assert list(analysis.rank(**relief).items()) == list(weights.items())
    models = ["logistic", "svm:kernel=linear"]
    printed = command("compare", "cohort.csv", model=models, rival="age", **DIED, **method)
    rows = [*printed["models"], *printed["rivals"]]
    table = analysis.compare(models, rival="age")
    assert table["brier"].to_dict() == {r["label"]: r["metrics"]["brier"]["value"] for r in rows}


def test_a_model_triages_and_validates_alike_through_either_door(frames, command):
    cohort, other, today = frames
    command("train", "cohort.csv", model="logistic", save="theirs", **DIED)
    ours = wardlight.Analysis(cohort, **DIED).fit("logistic")
    ours.save("ours")
    assert cli.main(["triage", "ours", "today.csv", "--out", "list.csv", "--explain"]) == 0
    written = pd.read_csv("list.csv")
    for model, data in ((ours, today), (wardlight.load("theirs"), "today.csv")):
        ranked = model.triage(data, explain=True).reset_index(drop=True)
        assert list(ranked) == list(written)
        kept = ["row", "risk", "band", "age", "finding_1"]
        same(ranked[kept], written[kept])
    same(ours.validate(other).metrics, metrics(command("validate", "theirs", "other.csv")))


def test_answers_lie_beside_their_own_rows(frames):
    cohort, _, today = frames
    cohort = cohort.set_axis([f"r{n}" for n in range(len(cohort))])
    cohort.loc["r3"], cohort.loc["r8", "died"] = np.nan, np.nan
    analysis = wardlight.Analysis(cohort, **DIED, filter="age>50")
    held_out = analysis.evaluate("logistic").predictions
    assert list(held_out.index) == list(cohort.query("age > 50").dropna(subset="died").index)
    assert held_out["outcome"].tolist() == cohort.loc[held_out.index, "died"].tolist()
    assert roc_auc_score(held_out["outcome"], held_out["risk"]) > 0.7

    model = analysis.fit("logistic")
    risks = model.triage(today)["risk"]
    with_a_blank_row = today.reindex([11, 99, *range(11)]).astype({"sex": "category"})
    ranked = model.triage(with_a_blank_row)
    assert ranked.iloc[0][["row", "band"]].tolist() == [2, "assess by hand"]
    assert ranked["risk"].drop(99).to_dict() == risks.to_dict()
    pd.testing.assert_frame_equal(ranked[list(today)], with_a_blank_row.loc[ranked.index])


@pytest.mark.parametrize("index", [["bed"], ["ward", "bed"]])
def test_a_named_index_stays_the_index_so_that_the_list_joins(frames, index):
    model = wardlight.Analysis(frames[0], **DIED).fit("logistic")
    today = frames[2].assign(ward=list("AB") * 6, bed=range(12, 0, -1)).set_index(index)
    ranked = model.triage(today)
    assert list(ranked.loc[:, :"model_band"])[4:-1] == list(today)
    assert today.join(ranked["risk"])["risk"].tolist() == ranked.sort_values("row")["risk"].tolist()


def test_a_blank_row_takes_nobody_elses_risk(frames):
    cohort, _, today = (frame.assign(patient_id=frame.index + 500) for frame in frames)
    analysis = wardlight.Analysis(cohort.reindex([0, -1, *range(1, 300)]), **DIED)
    plain = wardlight.Analysis(cohort, **DIED)
    same(analysis.evaluate("logistic").predictions, plain.evaluate("logistic").predictions)
    ranked = analysis.fit("logistic").triage(today.reindex([0, -1, *range(1, 12), -2]))
    assert list(ranked.index[ranked["risk"].isna()]) == [-1, -2]


def test_pythons_last_comparison_reruns_with_its_models_and_its_rival(frames, command):
    models = ["logistic", "svm:kernel=linear"]
    first = command("compare", "cohort.csv", model=models, rival="age", **DIED)
    analysis = wardlight.Analysis("cohort.csv", **DIED)
    analysis.compare(models, rival="age")
    analysis.save("a", "logistic")
    again = command("rerun", "a")["comparison"]
    assert again["summary"] == first["summary"]
    assert again["rivals"][0]["metrics"] == first["rivals"][0]["metrics"]


def test_a_damaged_analysis_file_is_called_damaged(frames, tmp_path):
    wardlight.Analysis(frames[0], **DIED).save("a")
    (tmp_path / "a").write_bytes((tmp_path / "a").read_bytes()[:300])
    for data in ([], frames[:1]):
        with pytest.raises(wardlight.WardlightError, match="analysis file is damaged"):
            wardlight.load("a", *data)


@pytest.mark.slow
def test_a_saved_analysis_reruns_through_either_door(frames, command):
    cohort, other, _ = frames
    options = DIED | {"model": "svm", "set": {"C": 3}, "threshold": 0.3}
    first = command("train", "cohort.csv", check="subgroups=sex", save_analysis="a", **options)
    assert [check["title"] for check in first["checks"]] == ["Subgroups: sex"]
    for files in ([], ["cohort.csv"]):
        assert command("rerun", "a", *files) == first | {"comparison": None, "external": None}
    same(wardlight.load("a").evaluate().metrics, metrics(first))

    newer = command("rerun", "a", "other.csv")
    assert "is not the file" in newer["notes"][0]["text"]
    assert newer["metrics"] == command("train", "other.csv", **options)["metrics"]
    with pytest.warns(UserWarning, match="is not the file|where the saved analysis had"):
        same(wardlight.load("a", other).evaluate().metrics, metrics(newer))

    analysis = wardlight.Analysis(cohort, **options)
    external = analysis.validate(other)
    analysis.save("b", include_patient_rows=True)
    again = command("rerun", "b")
    assert again["metrics"] == first["metrics"]
    same(external.metrics, metrics(again["external"]))


def test_a_comparison_reruns(frames, command):
    first = command("compare", "cohort.csv", model=["logistic", "grnn"], save_analysis="a", **DIED)
    again = command("rerun", "a")
    assert again["comparison"]["corrected"] == first["corrected"]
    assert again["metrics"] == first["models"][0]["metrics"]


def test_both_doors_write_one_report_with_its_checks(frames, command, tmp_path):
    command("train", "cohort.csv", model="logistic", check="importance", report="a.html", **DIED)
    analysis = wardlight.Analysis("cohort.csv", **DIED, model="logistic")
    summary = analysis.check("importance").summary
    analysis.report("b.html")
    page = (tmp_path / "b.html").read_text(encoding="utf-8")
    assert page == (tmp_path / "a.html").read_text(encoding="utf-8")
    assert summary in page
