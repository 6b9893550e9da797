"""Model files that release 0.1.0 saved, each beside what that release made of it."""

import json
from pathlib import Path

import pandas as pd
import pytest

from wardlight import cli
from wardlight.core.analysis.analysis import Analysis
from wardlight.core.analysis.source import Files, Source
from wardlight.core.storage.model_file import from_bytes, to_bytes
from wardlight.core.triage.bands import RANKED
from wardlight.core.triage.saved import descriptions

FOLDER = Path(__file__).with_name("format_1")
EARLIEST = Path(__file__).parents[1] / "triage" / "fixtures"
MODELS = sorted(FOLDER.glob("*.wardlight"))
EVERY = [*MODELS, *sorted(EARLIEST.glob("*.wardlight"))]


def stem(path):
    return path.stem


def cohort_of(model):
    return model.with_name(from_bytes(model.read_bytes()).source.name)


def leaves(part, path=""):
    if isinstance(part, dict | list):
        for key, child in part.items() if isinstance(part, dict) else enumerate(part):
            yield from leaves(child, f"{path}.{key}")
    else:
        yield path, part


@pytest.mark.parametrize("model", EVERY, ids=stem)
def test_it_opens_whole(model):
    """Saved again, it has every value that it had, in the same place."""
    data = model.read_bytes()
    then, now = (
        dict(leaves(json.loads(each)["content"]))
        for each in (data, to_bytes(from_bytes(data), True))
    )
    then[".about.recipe.relief.neighbours"] = then.pop(".about.recipe.neighbours")
    then.pop(".about.memory.reading.has_header", None)
    assert {path: now[path] for path in then} == then


@pytest.mark.parametrize("model", EVERY, ids=stem)
def test_it_gives_every_column_of_its_list(model, tmp_path):
    ward, out = str(cohort_of(model)).replace("_cohort.", "_ward."), tmp_path / "list.csv"
    explain = ["--explain"] if model in MODELS else []
    assert cli.main(["triage", str(model), ward, "--out", str(out), *explain]) == 0
    pd.testing.assert_frame_equal(
        pd.read_csv(out).loc[:, :"model_band"].iloc[:, :-1],
        pd.read_csv(model.with_suffix(".csv")),
        rtol=1e-9,
    )


@pytest.mark.parametrize("model", MODELS, ids=stem)
def test_its_card_says_all_that_it_said(model):
    saved, d = from_bytes(model.read_bytes()), descriptions
    card = [d.purpose(saved), d.in_brief(saved), *d.provenance(saved), *d.warnings(saved)]
    card += [d.interval_note(saved), d.caught(saved, saved.bands)]
    card += [d.usual_values(saved, place) for place in range(len(saved.model.features))]
    card += [d.band_record(saved, saved.bands, band) for band in RANKED]
    then = json.loads(model.with_suffix(".json").read_bytes())["card"]
    assert [sentence for sentence in then if sentence not in card] == []


@pytest.mark.parametrize("model", EVERY, ids=stem)
def test_it_knows_its_cohort_and_restores_its_settings(model):
    saved, content = from_bytes(model.read_bytes()), cohort_of(model).read_bytes()
    analysis = Analysis(Files(Source("renamed", content)))
    assert analysis.is_cohort_of(saved)
    assert from_bytes(to_bytes(saved, True)).source.matches(content)
    assert not saved.source.matches(content + b"\n")

    restored = analysis.restoring(saved)
    assert (restored.recipe, restored.threshold) == (saved.recipe, saved.threshold)
    assert restored.choices.validation == saved.validation
    sample, development = restored.cohort.sample, saved.card.development
    assert (sample.patient_count, restored.cohort.flow.events) == (
        development.patients,
        development.events,
    )
    assert [each.name for each in sample.features] == [each.name for each in saved.model.features]


# The labelled ends of a scale were then missing values, and are now read as its numbers.
@pytest.mark.parametrize("model", [each for each in MODELS if each.stem != "labels"], ids=stem)
def test_its_restored_settings_give_the_error_on_its_card(model):
    saved = from_bytes(model.read_bytes())
    restored = Analysis(Files(Source("cohort", cohort_of(model).read_bytes()))).restoring(saved)
    then, now = saved.card.development.metrics, restored.evaluation().get().metrics(saved.threshold)
    error = "brier" if "brier" in then else "mse"
    assert now[error].value == pytest.approx(then[error].value, rel=1e-5)
