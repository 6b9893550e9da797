from decimal import Decimal
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from tests.wards import admitted, saved_from, saved_model, ward
from wardlight.core.figures.triage import hundred_figures, waterfall
from wardlight.core.intake.cohort import CohortChoices
from wardlight.core.models.catalogue import models_for
from wardlight.core.triage.explaining import patient_words, shapley
from wardlight.core.triage.explaining.explanation import (
    MOST_PLAYERS,
    _coalition_answers,
    explain,
    most_telling_test,
    reasons,
    what_if,
)
from wardlight.core.triage.explaining.shapley import logistic_shapley, shapley_values

EVERY_MODEL = [(e.name, kind) for kind in ("binary", "continuous") for e in models_for(kind)]


def by_every_coalition(game, players):
    coalitions, weights = shapley._every_coalition(players)
    return weights @ game(coalitions)


def test_the_glove_game():
    # One right glove and two left ones: the textbook values.
    values = shapley_values(lambda c: 1.0 * (c[:, 0] & (c[:, 1] | c[:, 2])), 3, False)
    assert values == pytest.approx([2 / 3, 1 / 6, 1 / 6])


def test_a_models_values_equal_the_mean_over_every_order():
    saved, values = saved_model("recommended"), admitted(ward()).X[0]
    orders = np.array(list(permutations(range(6))))
    ranks = np.argsort(orders)
    rows = np.where(ranks[:, None] < np.arange(7)[:, None], values, saved.summary.typical)
    steps = np.diff(saved.model.predict(rows.reshape(-1, 6)).reshape(-1, 7))
    why = explain(saved, values)
    expected = np.take_along_axis(steps, ranks, axis=1).mean(axis=0)
    assert why.contributions == pytest.approx(expected[why.features])
    assert np.abs(why.contributions).sum() == pytest.approx(np.abs(expected).sum())


@given(st.floats(-8, 8), st.lists(st.floats(-5, 5), min_size=1, max_size=12))
def test_the_integral_equals_trying_every_coalition(start, effects):
    effects = np.array(effects)
    expected = by_every_coalition(lambda c: expit(start + c @ effects), len(effects))
    assert logistic_shapley(start, effects) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("interaction", "tolerance"), [(0, 1e-6), (0.1, 0.01)])
def test_sampled_values_are_near_the_exact_ones(interaction, tolerance):
    random = np.random.default_rng(0)
    effects, pairs = random.normal(0.3, 0.8, 15), interaction * random.normal(size=(15, 15))

    def game(coalitions):
        return expit(
            -2 + coalitions @ effects + ((coalitions @ np.triu(pairs)) * coalitions).sum(1)
        )

    expected = by_every_coalition(game, 15)
    sampled = shapley_values(game, 15, True)
    assert sampled == pytest.approx(expected, abs=tolerance)
    assert sampled.sum() == pytest.approx(expected.sum(), abs=1e-12)


@pytest.mark.parametrize(("model", "kind"), EVERY_MODEL)
@pytest.mark.slow
def test_contributions_add_up_for_every_model(model, kind):
    saved, X = saved_model(model, kind), admitted(ward(8)).X
    for values, predicted in zip(X, saved.model.predict(X), strict=True):
        why = explain(saved, values)
        assert why.typical + why.contributions.sum() == pytest.approx(predicted, abs=1e-9)
    assert not len(explain(saved, saved.summary.typical).features)


@pytest.mark.parametrize(("model", "kind"), EVERY_MODEL)
def test_mixtures_get_the_answers_that_whole_rows_would(model, kind):
    saved, values = saved_model(model, kind), admitted(ward()).X[0].copy()
    values[2], typical = np.nan, saved.summary.typical
    player_of, coalitions = np.array([3, 0, 1, 3, 2, 3]), shapley._every_coalition(4)[0]
    expected = saved.model.predict(np.where(coalitions[:, player_of], values, typical))
    assert _coalition_answers(
        saved, values, saved.summary.typical, player_of, coalitions
    ) == pytest.approx(expected)


def test_a_wide_linear_model_gives_each_weight_times_its_difference():
    random = np.random.default_rng(0)
    X = random.normal(size=(150, 260)).round(3)
    frame = pd.DataFrame(X).add_prefix("gene ").assign(y=4 * X[:, 250] + random.normal(size=150))
    saved = saved_from(frame, CohortChoices("y"))
    assert saved.by_importance[0] == 250
    values, (member,) = X[0] + 1, saved.model.members
    per_unit = member.predictor.weights / member.preparation.scale
    expected = per_unit * (values - saved.summary.typical)
    why = explain(saved, values)
    assert len(why.features) == MOST_PLAYERS
    assert why.contributions == pytest.approx(expected[why.features])
    assert why.contributions.sum() + why.rest == pytest.approx(expected.sum())
    steps = waterfall(saved, values, why).data[0].x
    assert sum(steps) == pytest.approx(why.predicted)


def test_reasons_name_the_finding_its_value_and_its_direction():
    saved = saved_model()
    values = saved.summary.typical.copy()
    values[5] = 85
    gain = 100 * np.diff(saved.model.predict(np.array([saved.summary.typical, values])))[0]
    assert gain > 0
    assert reasons(saved, values[None]) == [[f"saturation: 85 % (+{gain:.1f})"]]


def test_the_missing_test_that_matters_is_pointed_out():
    saved = saved_model()
    values = saved.summary.typical.copy()
    assert most_telling_test(saved, values) is None
    values[[1, 5]] = np.nan
    test = most_telling_test(saved, values)
    assert saved.model.features[test.feature].name == "saturation"
    assert test.lowest < saved.model.predict(values[None])[0] < test.highest


def test_what_if_passes_through_the_patient_and_claims_no_cause():
    saved, values = saved_model(), admitted(ward()).X[0]
    tried, answers = what_if(saved, values, 5)
    assert answers[tried == values[5]] == saved.model.predict(values[None])
    assert (np.diff(answers) <= 0).all()
    assert "association" in patient_words.what_if(saved, 5, tried, answers)


@pytest.mark.parametrize(("risk", "filled"), [(0.001, 0), (0.274, 27), (0.999, 100)])
def test_the_hundred_figures(risk, filled):
    # A figure is drawn in two strokes.
    counts = {
        "rgba" not in shape.fillcolor: shape.path.count("M") // 2
        for shape in hundred_figures(risk).layout.shapes
    }
    assert (counts.get(True, 0), counts.get(False, 0)) == (filled, 100 - filled)


@pytest.mark.parametrize("kind", ["binary", "continuous"])
@pytest.mark.parametrize("bars", [2, 7])
def test_the_numbers_printed_on_the_waterfall_add_up(kind, bars, monkeypatch):
    monkeypatch.setattr("wardlight.core.figures.triage.MOST_BARS", bars)
    saved = saved_model(kind=kind)
    for values in admitted(ward(), saved).X:
        why = explain(saved, values)
        drawn = waterfall(saved, values, why)
        texts = drawn.data[0].text
        assert len(texts) == len(drawn.layout.yaxis.ticktext) == len(drawn.data[0].x)
        if kind == "continuous" or 0.001 <= why.predicted <= 0.99:
            *parts, total = (Decimal(text.rstrip("%")) for text in texts)
            assert sum(parts) == total
            assert float(parts[1]) == pytest.approx(drawn.data[0].x[1], abs=0.05)
