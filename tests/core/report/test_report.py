import base64
import json
import re
import shlex
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from tests.core.report.marked_cohort import HOSTILE, MARKS, full_report, marked_patients
from tests.core.validation.known_truth import LOGISTIC, as_csv, cohort_of, linear_sample
from tests.samples import BINARY
from wardlight import cli
from wardlight.api.report import report_file, train_command
from wardlight.core.analysis.analysis import Analysis
from wardlight.core.analysis.choices import Choices
from wardlight.core.analysis.source import Files, Source
from wardlight.core.intake.choices import CohortChoices, Filter
from wardlight.core.recipe import Recipe
from wardlight.core.report.content import build_report
from wardlight.core.report.render import render
from wardlight.core.report.views import view_of
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.optimism import Tries
from wardlight.core.validation.sample_size import Published
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study


class Page(HTMLParser):
    def __init__(self, report):
        super().__init__()
        self.tags, self.attributes, self.figures, self.text = [], set(), [], ""
        self.feed(render(report, "wardlight train cohort.csv").decode())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}
        self.figures += [json.loads(value) for name, value in attributes if name == "data-figure"]

    def handle_data(self, data):
        if self.tags[-1:] not in (["script"], ["style"]):
            self.text += data


def arrays_in(node):
    """Every list of numbers in a figure, whether or not Plotly packed it."""
    if isinstance(node, dict) and "bdata" in node:
        yield np.frombuffer(base64.b64decode(node["bdata"]), node["dtype"])
    elif isinstance(node, dict | list):
        parts = list(node.values()) if isinstance(node, dict) else node
        yield np.array([part for part in parts if isinstance(part, int | float)])
        for part in parts:
            yield from arrays_in(part)


@pytest.fixture(scope="module", params=["died", "score"])
def made(request):
    cohort, evaluation, report = full_report(request.param)
    return cohort, evaluation, Page(report)


@pytest.mark.slow
def test_it_holds_every_section_and_each_check_that_was_run(made):
    _, _, page = made
    for words in (
        "Too few patients to trust this",
        "Predictors not confirmed",
        "1 row left out",
        "Table 1",
        "Learning curve",
        "Subgroups: surname",
        "Each group held out: admitted",
        "Stability of each patient",
        "Permutation importance",
        "Stability of Relief",
        "External validation: later.csv",
        "Recalibration",
        "Ethical approval",
        "wardlight train cohort.csv",
        f"numpy {np.__version__}",
    ):
        assert words in page.text
    assert "Not done" not in page.text


def test_no_identifier_or_single_value_is_in_the_text_or_a_figure(made):
    cohort, evaluation, page = made
    everything = page.text + json.dumps(page.figures)
    assert not [mark for mark in MARKS if mark in everything]
    assert not re.search(r"2020-\d\d-\d\d", everything)
    drawn = np.concatenate([array for figure in page.figures for array in arrays_in(figure)])
    own = [cohort.values["lactate"], cohort.values["score"], evaluation.held_out.predicted]
    assert len(drawn) > 500
    assert not np.isin(np.concatenate(own), drawn).any()


def test_hostile_names_stay_text(made):
    _, _, page = made
    assert HOSTILE in page.text
    assert page.tags.count("script") == 2
    assert not {"img", "a", "link", "iframe"} & set(page.tags)
    assert not {"src", "href", "onerror"} & page.attributes
    assert "<img" not in json.dumps(page.figures)


def test_what_was_not_run_is_not_claimed_and_the_authors_items_are_blank():
    cohort = cohort_of(marked_patients(), "died", exclude=("score",))
    study = Study(cohort.sample)
    report = build_report(cohort, study, study.evaluate(LOGISTIC), Threshold())
    answers = {item.number: item.answer for item in report.tripod}
    assert len(answers) == 52
    partly = {item.number for item in report.tripod if item.answer and item.needs_author}
    assert partly >= {"7", "9a", "14", "18f", "22", "23a"}
    assert "12e" not in partly
    assert answers["17"] == answers["18a"] == ""
    assert all(answers[number].startswith("Not done") for number in ("14", "20c", "23b", "24"))
    assert "configurations were tried" not in report.methods["Validation"]


def test_the_methods_follow_the_recipe():
    cohort = cohort_of(marked_patients(), "died", exclude=("score",))
    study = Study(cohort.sample, Validation(folds=3))
    blunt = Recipe.of("logistic", "binary", {"penalty": 1e5})
    recipe = Recipe.of("ensemble", "binary", {"method": "rusboost"}, selection=2, scaling="range")
    evaluation = study.evaluate(recipe)
    tries = Tries((study.evaluate(blunt), study.evaluate(LOGISTIC), evaluation))
    report = build_report(cohort, study, evaluation, Threshold(sensitivity=0.9), tries=tries)
    text = " ".join(report.methods.values())
    for words in ("top 2", "from 0 to 1", "Platt", "undersamples", "3-fold", "sensitivity of 90"):
        assert words in text
    assert "3 configurations were tried" in text


@pytest.mark.parametrize(
    ("outcome", "model", "settings", "validation", "threshold", "published"),
    [
        ("died", "svm", {}, Validation(folds=4, repeats=2, seed=3), Threshold(0.3), Published()),
        (
            "died",
            "logistic",
            {"penalty": 0.3},
            Validation("holdout", test_share=0.3, seed=3),
            Threshold(sensitivity=0.8),
            Published(auroc=0.8),
        ),
        ("score", "linear", {}, Validation(seed=3), Threshold(), Published(r2=0.4)),
    ],
)
@pytest.mark.slow
def test_the_command_gives_the_same_report(
    outcome, model, settings, validation, threshold, published, tmp_path, monkeypatch
):
    patients = marked_patients()
    choices = CohortChoices(outcome, filters=(Filter("lactate", ">", "1.2"),))
    files = Files(Source("cohort.csv", as_csv(patients)))
    analysis = Analysis(files, Choices(cohort=choices, validation=validation))
    recipe = Recipe.of(model, analysis.kind, settings, selection=2, seed=3)
    analysis = analysis.with_recipe(recipe).with_threshold(threshold).with_published(published)
    analysis = analysis.checking("subgroups", "lactate")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cohort.csv").write_bytes(as_csv(patients))
    assert cli.main(shlex.split(train_command(analysis))[1:]) == 0
    assert (tmp_path / "report.html").read_bytes() == report_file(analysis)


def test_a_wide_cohort_gives_a_report_of_bounded_length():
    sample = linear_sample(30, [2] + [0] * 399)
    cohort = cohort_of(pd.DataFrame(sample.X).add_prefix("gene").assign(died=sample.y), "died")
    study = Study(cohort.sample, Validation(folds=2))
    report = build_report(cohort, study, study.evaluate(LOGISTIC), Threshold())
    assert len(report.table_one.table) == 300
    assert "first 300 of 401 rows" in report.table_one.caption
    assert "and 300 more" in report.methods["Outcome and predictors"]


@pytest.mark.parametrize(
    ("model", "settings", "words"),
    [
        ("svm", {}, "equal weight"),
        ("ensemble", {"method": "lpboost"}, "equal weight"),
        ("ensemble", {"method": "rusboost"}, "undersamples"),
        ("svm", {"balance": "patients"}, "No correction"),
    ],
)
def test_a_correction_for_imbalance_is_declared(model, settings, words):
    assert words in view_of(BINARY).imbalance(Recipe.of(model, "binary", settings))


def test_cautions_about_the_other_cohorts_file_stand_above_its_figures():
    report = full_report("died")[2]
    html = render(report, "").decode()
    caution = html.index("Unreadable, so missing: pulse (1 value)")
    assert caution < html.index(report.external.section.sentence)
    assert html.index("Recalibrated, it flags") < html.index("Calibration not yet tested")
