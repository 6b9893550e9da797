"""The test against current practice, on simulated patients."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import brier_score_loss

import wardlight
from wardlight import cli
from wardlight.core.dataset import Outcome
from wardlight.core.errors import WardlightError
from wardlight.core.follow_up import FollowUp
from wardlight.core.validation.alarms import events_among, found_with, luck_in_picking, more_found
from wardlight.core.validation.optimism import Draws
from wardlight.core.validation.predictions import Predictions

ROWS = 400


def risks(y, predicted):
    rows = np.arange(len(y))
    return Predictions(Outcome("died", "binary"), np.array(y, float), predicted, rows, 0 * rows)


@pytest.mark.parametrize("seed", range(5))
def test_a_tie_gives_the_mean_over_every_way_to_break_it(seed):
    random = np.random.default_rng(seed)
    y, predicted = random.integers(2, size=6), random.integers(3, size=6) / 4
    orders = [np.lexsort((lots, -predicted)) for lots in permutations(range(6))]
    for count in range(7):
        expected = np.mean([y[order[:count]].sum() for order in orders])
        assert found_with(risks(y, predicted), np.arange(6) < count) == pytest.approx(expected)


@pytest.mark.slow
def test_the_interval_covers_the_gain_of_a_very_large_cohort():
    def ward(seed, size):
        random = np.random.default_rng(seed)
        illness, noise = random.normal(size=(2, size))
        risk = expit(1.5 * illness - 2)
        return risks(random.random(size) < risk, risk), illness + noise > 1.5

    large, alarms = ward(0, 1_000_000)
    true = (found_with(large, alarms) - events_among(large, alarms)) * 200 / len(large)
    wards = (ward(seed, 200) for seed in range(1, 121))
    found = [more_found(each, alarms, Draws.among([each])) for each, alarms in wards]
    assert np.mean([each.low <= true <= each.high for each in found]) >= 0.93
    spread = np.std([each.value for each in found])
    assert np.mean([each.high - each.low for each in found]) < 1.35 * 3.92 * spread


def test_the_best_of_useless_models_owes_its_lead_to_luck():
    random = np.random.default_rng(0)
    y, alarms = random.random(ROWS) < 0.3, np.arange(ROWS) < 100
    tried = [risks(y, 0.3 + 0.01 * random.permutation(ROWS) / ROWS) for _ in range(30)]
    draws = Draws.among(tried)
    lead = found_with(tried[draws.best], alarms) - 100 * y.mean()
    assert luck_in_picking(tried, alarms, draws) > lead / 2 > 0
    assert luck_in_picking(tried[:1], alarms, Draws.among(tried[:1])) == 0


def test_censored_events_are_made_up_for():
    random = np.random.default_rng(0)
    hazard = np.exp(random.normal(size=40_000) - 1)
    time, lost = random.exponential(1 / hazard), random.exponential(1.5, len(hazard))
    seen = FollowUp(np.minimum(time, lost), (time <= lost) * 1, 1.0)
    censored = replace(risks(seen.had_event, hazard), weights=seen.weights)
    alarms = np.arange(len(time)) < 8_000
    whole = found_with(risks(time <= 1, hazard), alarms)
    assert found_with(censored, alarms) == pytest.approx(whole, rel=0.02)


def simulated():
    random = np.random.default_rng(0)
    seen, measured = random.normal(size=(2, ROWS))
    illness = seen + measured
    level = 4 - np.digitize(seen, [-0.6, 0.2, 1])
    return pd.DataFrame(
        {
            "marker": measured.round(2),
            "noise": random.normal(size=ROWS).round(2),
            "level": level,
            "colour": np.array(["red", "amber", "yellow", "green"])[level - 1],
            "patchy": np.where(illness > 1.5, np.nan, level),
            "doctor": expit(2 * seen).round(2),
            "risk estimate": (100 * expit(2 * seen).round(2)).round(),
            "NEWS2": np.clip(3 + 2 * seen, 0, 20).round(),
            "died": (2 * illness + random.logistic(size=ROWS) > 1.5).astype(int),
            "grade": 4 - np.digitize(illness, [-0.8, 0.3, 1.4]),
            "days": (10 + 3 * illness + random.normal(size=ROWS)).round(1),
            "followed": random.uniform(1, 60, ROWS).round(),
        }
    )


FRAME = simulated()


def analysis_of(outcome="died", only=("marker", "noise"), **options):
    options = options or {"event": "1"}
    return wardlight.Analysis(FRAME, outcome=outcome, only=list(only), **options)


def practice(analysis, rival, model="logistic", **options):
    return analysis.compare(model, rival=rival, **options).attrs["practice"][0]


@pytest.fixture(scope="module")
def analysis():
    return analysis_of()


@pytest.mark.parametrize("rule", ["level<=2", "LEVEL < 3", "level≤2", "colour=Red, amber"])
def test_the_count_is_what_the_held_out_risks_give(analysis, rule):
    found = practice(analysis, "colour" if "colour" in rule else "level", cut_off=rule)
    (count,), alarms = found["at_equal_alarms"], FRAME["level"] <= 2
    top = analysis.evaluate("logistic").predictions.nlargest(alarms.sum(), "risk").index
    assert (count.alarms, count.events) == (alarms.sum(), FRAME["died"].sum())
    assert count.found == FRAME["died"][alarms].sum()
    assert count.found + count.model.value == pytest.approx(FRAME["died"][top].sum())
    assert count.both.value > max(count.model.value, 0)


def test_the_three_rows_are_the_same_whether_or_not_the_rival_is_a_predictor(analysis):
    apart = practice(analysis, "level")
    among = practice(analysis_of(only=("marker", "noise", "level")), "level")
    for row, metrics in apart["metrics"].items():
        assert among["metrics"][row]["brier"].value == pytest.approx(metrics["brier"].value)
    assert "also a predictor" in among["cautions"][0]


def test_only_a_bedside_score_brings_its_own_cut_off(analysis):
    column, score = practice(analysis, "level"), practice(analysis, "NEWS2")
    assert not column["at_equal_alarms"]
    assert "give the cut-off" in column["cautions"][0]
    assert score["at_equal_alarms"][0].alarms == (FRAME["NEWS2"] >= 5).sum()
    assert "which side" in practice(analysis, "level", cut_off="level>=3")["cautions"][0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cut_off": "level=2"}, "which side"),
        ({"cut_off": "level>=high"}, "must be a number"),
        ({"cut_off": "2"}, "as in"),
        ({"cut_off": "colour=blue"}, "among: amber, green"),
        ({"cut_off": "marker>1"}, "not a rival"),
        ({"probability": "level=fraction"}, "allow only"),
    ],
)
def test_an_unclear_rule_is_refused(analysis, options, message):
    with pytest.raises(WardlightError, match=message):
        practice(analysis, ["level", "colour"], **options)


def test_a_partial_score_counts_where_its_known_items_settle_the_alarm():
    random = np.random.default_rng(1)
    items = {"respiration": (18, 26), "systolic": (120, 90), "GCS": (15, 12)}
    met = pd.DataFrame(random.random((ROWS, 3)) < 0.4, columns=list(items))
    known = random.random((ROWS, 3)) > 0.15
    cells = pd.DataFrame({n: np.take(both, met[n].astype(int)) for n, both in items.items()})
    frame = FRAME[["marker", "died"]].join(cells.where(known))
    measure = {"respiration": "respiration", "systolic": "systolic", "GCS": "gcs"}
    analysis = wardlight.Analysis(frame, "died", event="1", only="marker", measure=measure)
    found = practice(analysis, "qsofa")["on_everyone"]
    for way, points in {"no alarm": met & known, "an alarm": met | ~known}.items():
        raised = points.sum(axis=1) >= 2
        assert (found[way].alarms, found[way].found) == (raised.sum(), FRAME["died"][raised].sum())


def test_blanks_among_the_sickest_are_said_and_put_back(analysis):
    found, blank = practice(analysis, "patchy", cut_off="patchy<=2"), FRAME["patchy"].isna()
    assert f"Of those, {FRAME['died'][blank].sum()} (" in found["cautions"][0]
    alarms = FRAME["patchy"] <= 2
    for way, raised in {"no alarm": alarms, "an alarm": alarms | blank}.items():
        count = found["on_everyone"][way]
        assert (count.alarms, count.found) == (raised.sum(), FRAME["died"][raised].sum())


@pytest.mark.parametrize("column", ["doctor", "risk estimate"])
def test_a_probability_is_judged_as_it_stands(analysis, column):
    found = practice(analysis, column, cut_off=f"{column}>=57%")
    stands, died, stated = found["as_it_stands"], FRAME["died"], FRAME["doctor"]
    assert stands["brier"].value == pytest.approx(brier_score_loss(died, stated), abs=1e-4)
    assert stands["observed_to_expected"].value == pytest.approx(died.sum() / stated.sum(), 1e-3)
    assert found["at_equal_alarms"][0].alarms == (stated >= 0.57).sum()
    assert practice(analysis, column, probability=f"{column}=no")["as_it_stands"] is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("outcome", "options", "events"),
    [
        ("days", {"worse": "high"}, 0),
        ("grade", {"level": ["4", "3", "2", "1"]}, 3),
        ("grade", {"classes": True, "urgent": "1"}, 1),
        ("grade", {"classes": True}, 0),
        ("died", {"event": "1", "follow_up": "followed", "horizon": 30}, 1),
    ],
)
def test_every_kind_has_its_three_rows_in_the_report(outcome, options, events, tmp_path):
    analysis = analysis_of(outcome, **options)
    model = "linear" if outcome == "days" else "logistic"
    parts = analysis.against_practice(["patchy", "doctor"], model, cut_off="patchy<=2", repeats=2)
    assert len(parts["Against current practice: patchy"].table) == 3
    analysis.report(tmp_path / "report.html", model)
    assert "Against current practice: doctor" in (tmp_path / "report.html").read_text("utf-8")
    assert len(practice(analysis, "level", model, cut_off="level<=2")["at_equal_alarms"]) == events


def test_the_outcomes_own_levels_need_no_cut_off():
    counts = practice(analysis_of("grade", level=["4", "3", "2", "1"]), "level")["at_equal_alarms"]
    for count, level in zip(counts, (2, 3, 1), strict=True):
        said, true = FRAME["level"] <= level, FRAME["grade"] <= level
        assert (count.alarms, count.found) == (said.sum(), (said & true).sum())


def test_a_saved_analysis_keeps_the_cut_off(tmp_path, capsys):
    cohort, saved = tmp_path / "simulated.csv", tmp_path / "saved.json"
    FRAME[["marker", "level", "died"]].to_csv(cohort, index=False)
    question = [str(cohort), "--outcome", "died", "--event", "1", "--model", "logistic"]
    rival = ["--rival", "level", "--cut-off", "level<=2", "--save-analysis", str(saved)]
    for words in (["train", *question, *rival], ["rerun", str(saved), str(cohort)]):
        cli.main(words)
        assert f"level raises {(FRAME['level'] <= 2).sum()} alarms" in capsys.readouterr().out
