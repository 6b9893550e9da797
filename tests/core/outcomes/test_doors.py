"""What every kind of outcome must do through Python, the commands and the pages."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import wardlight
from tests import wards
from tests.core.outcomes.kinds import QUESTIONS, options_for, patients
from wardlight import cli
from wardlight.api.cohort import cohort_options
from wardlight.api.method import method_options
from wardlight.api.options import words
from wardlight.core.analysis.checks import CHECKS
from wardlight.core.analysis.source import Source
from wardlight.core.models.catalogue import BASELINE, choices_for, controls, models_for
from wardlight.core.outcomes import OUTCOME_TYPES
from wardlight.core.recipe import Recipe
from wardlight.core.storage import model_file
from wardlight.core.validation.metrics import METRICS
from wardlight.data.examples import EXAMPLES
from wardlight.pages.compare.results import views_for
from wardlight.pages.model.page import DETAILS
from wardlight.pages.shared import jobs, results
from wardlight.pages.shared.state import Visitor
from wardlight.pages.triage import page as triage_page
from wardlight.pages.triage.state import TriagePageState


@pytest.fixture(scope="module", params=QUESTIONS)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def analysis(kind):
    return wardlight.Analysis(patients(), **options_for(kind), model=BASELINE[kind], folds=2)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    patients().to_csv("cohort.csv", index=False)
    patients(150, seed=1).to_csv("other.csv", index=False)
    wards.ward().to_csv("ward.csv", index=False)

    def run(*typed, **options):
        assert cli.main([*typed, *words(options)]) == 0
        printed = capsys.readouterr().out
        return json.loads(printed) if options.get("json") else printed

    return run


def assert_same_metrics(result, printed):
    expected = pd.DataFrame(printed["metrics"], dtype=float).T
    pd.testing.assert_frame_equal(result.metrics, expected, check_dtype=False)


def test_every_kind_is_tested_here_and_has_an_example_that_needs_no_network():
    assert QUESTIONS.keys() == OUTCOME_TYPES.keys()
    examples = (each.load() for each in EXAMPLES.values() if each.offline)
    assert {cohort.sample.outcome.kind for cohort in examples} == QUESTIONS.keys()


def variants(kind):
    """Each model, and each of the choices, such as a kernel, that makes it another."""
    for entry in models_for(kind):
        first = next((each for each, _ in controls(entry.name, {}, kind) if each.choices), None)
        for choice in choices_for(first, kind) if first else [None]:
            settings = {first.key: choice} if first else {}
            yield pytest.param(kind, entry.name, settings, id=f"{kind}-{entry.name}-{choice}")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "name", "settings"),
    [each for kind in QUESTIONS for each in variants(kind)],
    indirect=["kind"],
    scope="module",
)
def test_every_model_finds_the_signal_and_its_file_predicts_the_same(analysis, name, settings):
    saved = analysis.fit(name, **settings)._saved
    reopened = model_file.from_bytes(model_file.to_bytes(saved, include_patient_rows=True))
    later, type_ = wards.admitted(patients(200, seed=1), reopened), saved.outcome.type
    assert np.array_equal(reopened.model.predict(later.X), saved.model.predict(later.X))
    assert saved.card.development.metrics[type_.skill_metric].value > type_.chance + 0.1


def test_a_changed_setting_changes_the_result_and_changing_back_fits_nothing(analysis, kind):
    core = analysis._core
    before = core.evaluation().get()
    dial = next(each for each, _ in controls(BASELINE[kind], {}, kind) if not each.choices)
    turned = core.with_recipe(Recipe.of(BASELINE[kind], kind, {dial.key: dial.steps[-1]}))
    for changed in (turned, core.with_selection(1)):
        assert not np.allclose(changed.evaluation().get().held_out.losses, before.held_out.losses)
    assert turned.with_recipe(core.recipe).evaluation().get() is before


@pytest.mark.slow
@pytest.mark.parametrize("name", CHECKS)
def test_every_check_answers(analysis, name):
    result = analysis.check(name, by="sex" if CHECKS[name].needs_column else "")
    assert result.summary.endswith(".")
    assert "nan" not in result.summary.split()


@pytest.mark.slow
def test_the_commands_give_what_python_gives(analysis, kind, command, tmp_path):
    cohort = options_for(kind)
    method = cohort | {"model": BASELINE[kind], "folds": 2}
    files = {"save": "model", "report": "report.html", "save_analysis": "analysis"}
    text, result = command("train", "cohort.csv", **method, **files), analysis.evaluate()
    assert all(METRICS[name].label in text for name in result.metrics.index)
    assert all(headline in text for headline in result.verdict["headline"])
    assert result.verdict["headline"].iloc[-1] in (tmp_path / "report.html").read_text()
    assert len(result.predictions) == 240
    assert_same_metrics(result, command("rerun", "analysis", "cohort.csv", json=True))

    weights = command("rank", "cohort.csv", **cohort, json=True)["weights"]
    assert weights == pytest.approx(analysis.rank().to_dict())

    compared = command("compare", "cohort.csv", **method, rival="crp", json=True)
    assert_same_metrics(result, command("train", "cohort.csv", **method, json=True))
    loss = compared["ranked_by"]
    in_python = analysis.compare([BASELINE[kind]], rival="crp")[loss].tolist()
    rows = (*compared["models"], *compared["rivals"])
    assert [each["metrics"][loss]["value"] for each in rows] == pytest.approx(in_python)
    assert "Current practice (crp)" in command("compare", "cohort.csv", **method, rival="crp")

    model = wardlight.load("model")
    command("triage", "model", "ward.csv", out="list.csv", explain=True, handover="sheet.html")
    listed, ranked = pd.read_csv("list.csv"), analysis.fit().triage(wards.ward(), explain=True)
    assert list(listed) == list(ranked)
    assert listed["id"].tolist() == ranked["id"].tolist()
    assert listed["band"].tolist() == ranked["band"].tolist()

    validated = command("validate", "model", "other.csv", recalibrate="corrected", json=True)
    assert_same_metrics(model.validate(patients(150, seed=1)), validated)
    assert "Development" in command("validate", "model", "other.csv")
    corrected = wardlight.load("corrected").triage(wards.ward())
    again = model.recalibrate(patients(150, seed=1)).triage(wards.ward())
    pd.testing.assert_frame_equal(corrected, again)


@pytest.mark.slow
def test_the_reports_command_gives_the_same_numbers(analysis, kind, command):
    core = analysis._core
    options = cohort_options(core.cohort) | method_options(core)
    assert_same_metrics(analysis.evaluate(), command("train", "cohort.csv", **options, json=True))


def _page(name):
    from importlib import import_module

    import_module(f"wardlight.pages.{name}.page").show()


@pytest.mark.slow
def test_every_page_draws(analysis, kind, monkeypatch):
    monkeypatch.setattr(
        results, "wait_for", lambda job, label, *_, **__: jobs.wait_for(job, label, None, 60)
    )
    monkeypatch.setattr("streamlit.page_link", lambda *_, **__: None)
    core = analysis._core
    core = core.with_pinned(core.recipe, replace(core.recipe, selection=2))
    core = core.with_(lineup="pinned").with_rivals("crp").comparing()
    core = core.with_later("triage", Source("ward.csv", wards.as_csv(wards.ward())))
    core = core.with_later("external", Source("other.csv", wards.as_csv(patients(150, seed=1))))

    def charts_on(name, view=None):
        app = AppTest.from_function(_page, args=(name,), default_timeout=90)
        app.session_state["visitor"] = Visitor(core, view=view or {})
        app.run()
        assert not [each.value for each in (*app.exception, *app.error)]
        return len(app.get("plotly_chart"))

    for name in ("cohort", "report", "triage"):
        charts_on(name)
    assert charts_on("features")
    assert charts_on("triage", {TriagePageState: TriagePageState(tab=triage_page.PATIENT)})
    unfolded = {"solver_details": True, "settings_tried": True}
    assert all(charts_on("model", {"model_details": tab} | unfolded) >= 3 for tab in DETAILS)
    tabs = views_for(core.cohort.sample.outcome)
    assert all(charts_on("compare", {"compare_view": tab}) for tab in tabs)
