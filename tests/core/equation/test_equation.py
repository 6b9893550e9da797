"""The printed equation is the model that triage uses, for every kind of outcome."""

import io
import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit, softmax

import wardlight
from tests.core.outcomes.kinds import QUESTIONS, options_for, patients
from wardlight.cli import main
from wardlight.core.storage.spreadsheet import to_csv

PLAIN = {"continuous": "linear", "time-to-event": "cox"}
CASES = [
    *((kind, PLAIN.get(kind, "logistic"), {}) for kind in QUESTIONS),
    *((kind, "additive", {}) for kind in QUESTIONS),
    *(("binary", "logistic", {"scaling": each}) for each in ("rank", "standard", "range")),
    *((kind, "logistic", {"penalty": 0}) for kind in ("binary", "ordered", "classes")),
    *(("continuous", "linear", {"solver": each}) for each in ("lls", "cg", "gd", "adam")),
    ("binary", "logistic", {"features": 2}),
    ("time-to-event", "logistic", {}),
]


@cache
def analysis_of(kind):
    return wardlight.Analysis(patients(400), **options_for(kind), folds=3)


def sums_by_hand(table, ward):
    """As the manual tells a reader to: one sum for each intercept."""
    sums = []
    for intercept in table[table["term"] == "Intercept"].itertuples():
        own = table[table["answer"].isna() | (table["answer"] == intercept.answer)]
        total = np.full(len(ward), intercept.coefficient)
        for row in own[own["compared"].notna()].itertuples():
            given = ward[row.finding]
            if ends := re.match(r"([\d,.]+) to ([\d,.]+)", str(row.possible)):
                given = given.where(
                    given.between(*(float(x.replace(",", "")) for x in ends.groups()))
                )
            if row.term.endswith(" is missing"):
                total += row.coefficient * given.isna()
            elif pd.notna(row.category):
                total += row.coefficient * (given.fillna(row.if_missing) == row.category)
            else:
                value = given.fillna(float(row.if_missing)).clip(row.lowest, row.highest)
                curve = own[(own["finding"] == row.finding) & own["at"].notna()]
                if len(curve):
                    total += np.interp(value, curve["at"], curve["coefficient"])
                else:
                    total += row.coefficient * value
        sums.append(total)
    return np.column_stack(sums)


def answers_by_hand(table, ward, kind, model):
    sums = sums_by_hand(table, ward)
    if kind == "continuous":
        return sums[:, 0]
    if kind == "ordered":
        return 100 * expit(sums).mean(axis=1)
    if kind == "classes":
        chances = softmax(np.column_stack([np.zeros(len(sums)), sums]), axis=1)
        named = table.loc[table["term"] == "Intercept", "answer"].tolist()
        (first,) = {"cold", "sepsis", "clot"} - {*named}
        return 1 - chances[:, [first, *named].index("cold")]
    if kind == "binary" or model == "logistic":
        return expit(sums[:, 0])
    last = table.set_index("term")["coefficient"]
    odds = logit(-np.expm1(-np.exp(sums[:, 0])))
    return expit(last.get("Recalibration intercept", 0) + last.get("Recalibration slope", 1) * odds)


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "model", "settings"), CASES)
def test_the_printed_equation_gives_the_triage_list(kind, model, settings, tmp_path):
    analysis = analysis_of(kind)
    ward = patients(60, seed=5)[analysis.predictors]
    ward.loc[0, "crp"], ward.loc[1, "age"], ward.loc[2, "sex"] = 2500, np.nan, None
    ward.loc[3, "crp"] = 1.3 * patients(400)["crp"].max()
    fitted = analysis.fit(model, **settings)
    fitted.recalibrate(patients(500, seed=9)).save(tmp_path / "later.wardlight")
    later = wardlight.load(tmp_path / "later.wardlight")
    for saved, table in ((fitted, analysis.equation(model, **settings)), (later, later.equation())):
        printed = pd.read_csv(io.BytesIO(to_csv(table)))
        listed = saved.triage(ward).sort_index()
        given = listed[next(c for c in ("risk", "urgency", "prediction") if c in listed)]
        ranked = given.notna()
        assert ranked.sum() > 50
        by_hand = answers_by_hand(printed, ward, kind, model)
        np.testing.assert_allclose(by_hand[ranked], given[ranked], rtol=1e-6, atol=1e-7)
    assert "The equation" in later.describe()
    assert all(part.summary for part in analysis.describe(model, **settings).values())


@pytest.mark.slow
@pytest.mark.parametrize("kind", QUESTIONS)
def test_any_other_model_shows_what_it_relies_on(kind):
    analysis = analysis_of(kind)
    parts = analysis.describe("ensemble")
    assert list(parts) == ["What it relies on", "Each finding's effect"]
    assert "saturation" in parts["What it relies on"].summary
    with pytest.raises(wardlight.WardlightError, match="has no equation"):
        analysis.equation("ensemble")


@pytest.mark.slow
def test_the_command_writes_the_equation_and_the_report_holds_it(tmp_path, capsys):
    patients(400).to_csv(cohort := tmp_path / "cohort.csv", index=False)
    out, report = tmp_path / "equation.csv", tmp_path / "report.html"
    only = [f"--only={name}" for name in analysis_of("binary").predictors]
    question = ["--outcome=status", "--event=Died", "--model=logistic", "--confirm-predictors"]
    files = [f"--equation={out}", f"--report={report}", "--describe"]
    assert not main(["train", str(cohort), *question, *only, *files])
    expected = analysis_of("binary").equation("logistic")
    assert pd.read_csv(out)["coefficient"].tolist() == pytest.approx(list(expected["coefficient"]))
    for text in (capsys.readouterr().out, report.read_text(encoding="utf-8")):
        assert f"{expected['coefficient'][0]:.6g}" in text
        assert "shrunken by a penalty" in text


@pytest.mark.parametrize(("rare", "counts_as"), [(3, "missing"), (8, "(rare categories)")])
def test_it_says_how_triage_scores_a_new_category(rare, counts_as):
    random = np.random.default_rng(0)
    wards = [*(f"annex {n % 4}" for n in range(rare)), *random.choice(["east", "west"], 200)]
    cohort = pd.DataFrame({"ward": wards, "died": random.integers(2, size=len(wards))})
    cohort["marker"] = (cohort["died"] + random.normal(size=len(wards))).round(2)
    model = wardlight.Analysis(cohort, "died", event="1", folds=3).fit("logistic")
    table = pd.read_csv(io.BytesIO(to_csv(model.equation())))
    assert set(table.loc[table["finding"] == "ward", "if_new"]) == {counts_as}
    today = pd.DataFrame({"ward": ["north", "east", "west"], "marker": 0.5})
    read_as = today.replace({"north": np.nan if counts_as == "missing" else counts_as})
    risks = model.triage(today).sort_index()["risk"]
    np.testing.assert_allclose(expit(sums_by_hand(table, read_as)[:, 0]), risks)
