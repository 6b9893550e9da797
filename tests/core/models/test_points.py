"""The points card's cut-offs and its search. All the patients here are simulated."""

from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import Ridge

from tests.samples import sample_of
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.models.points import search
from wardlight.core.models.points.cutoffs import candidates, cutoff_of, roundest, threshold_of
from wardlight.core.recipe import Recipe
from wardlight.core.triage.explaining.points_card import points_card
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (0, 1, 1),
        (62, 68, 65),
        (58, 71, 60),
        (90, 93, 92),
        (92, 93, 93),
        (37.6, 38.2, 38),
        (1.1, 1.3, 1.2),
        (0.01, 0.013, 0.012),
        (-3, 4, 0),
        (-7, -4.5, -5),
        (140_000, 171_000, 150_000),
    ],
)
def test_a_cutoff_is_the_roundest_number_in_its_range(low, high, expected):
    assert roundest(low, high) == expected


def test_any_cutoff_lies_in_its_range_and_is_read_back_from_its_threshold():
    random = np.random.default_rng(0)
    for _ in range(500):
        low, high = np.sort(random.normal(size=2) * 10.0 ** random.integers(-9, 12)).tolist()
        cutoff = roundest(low, high)
        assert low < cutoff <= high
        assert cutoff_of(float(threshold_of(np.array(cutoff)))) == cutoff


def test_no_band_holds_fewer_than_five_rows():
    random = np.random.default_rng(0)
    X = np.column_stack([random.lognormal(size=60), np.arange(60) < 4, np.arange(60) < 5])
    columns, cutoffs = candidates(X)
    held = (X[:, columns] >= cutoffs).sum(axis=0)
    assert set(columns) == {0, 2}
    assert held.min() >= 5
    assert held.max() <= 55


@pytest.mark.parametrize("seed", range(5))
def test_the_search_finds_the_items_that_trying_every_set_does(seed):
    random = np.random.default_rng(seed)
    holds = 1.0 * (random.normal(size=(300, 8)) + random.normal(size=(300, 1)) > 0)
    target = holds @ random.normal(size=8) + random.normal(size=300)
    target /= target.std()

    def loss(items):
        line = Ridge(search.RIDGE).fit(holds[:, items], target)
        errors = line.predict(holds[:, items]) - target
        return errors @ errors + search.RIDGE * line.coef_ @ line.coef_

    best = min(combinations(range(8), 3), key=loss)
    assert sorted(search.best_card(holds, target, 3, False).items) == list(best)


def test_it_recovers_a_known_card_and_its_risks():
    random = np.random.default_rng(0)
    X = np.column_stack([random.integers(20, 95, 25_000), random.random((25_000, 3)) < 0.3])
    total = 2 * (X[:, 0] >= 70) + X[:, 1] + 3 * (1 - X[:, 2])
    y = random.random(len(X)) < expit(0.6 * total - 3)
    recipe = Recipe.of("points", "binary", {"items": 3})
    model = fit(recipe, TrainingSet(sample_of(X, y))).model
    card = points_card(model, recipe)
    assert [(each.place, each.cutoffs.tolist()) for each in card.findings] == [
        (2, [1]),
        (0, [70]),
        (1, [1]),
    ]
    np.testing.assert_array_equal(card.points_of(X).sum(axis=1), total)
    np.testing.assert_allclose(card.answers["risk"], expit(0.6 * card.totals - 3), atol=0.02)
    assert model.used_features.tolist() == [0, 1, 2]


def test_a_card_chosen_among_noise_is_not_flattered_by_validation():
    random = np.random.default_rng(0)
    sample = sample_of(random.normal(size=(200, 150)), np.arange(200) % 2)
    found = Study(sample, Validation(folds=3)).evaluate(Recipe.of("points", "binary"))
    assert found.overall["auroc"].value < 0.6
    assert found.held_out.predicted.std() < 0.12


def test_a_rare_event_with_strong_rare_findings_gets_the_right_weights():
    random = np.random.default_rng(0)
    holds = 1.0 * (random.random((20_000, 4)) < [0.02, 0.02, 0.3, 0.3])
    log_odds = holds @ [4, 3, 1, 1] - 4.5
    card = search.best_card(holds, 1.0 * (random.random(20_000) < expit(log_odds)), 4, True)
    found = card.offset + card.step * holds[:, card.items] @ card.points
    assert np.abs(found - log_odds).mean() < 0.15
