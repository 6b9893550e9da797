import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import brier_score_loss, roc_auc_score

from tests.samples import predictions_of
from wardlight.core.validation.optimism import correct_for_picking
from wardlight.core.validation.paired import paired_difference


def equals(seed, rows=120, count=2):
    """Simulated models that are equally good, and err independently."""
    random = np.random.default_rng(seed)
    y = np.arange(rows) % 3 == 0
    return [predictions_of(y, expit(y - 1 + random.normal(size=rows))) for _ in range(count)]


@given(st.integers(0, 1000))
def test_a_difference_is_scikit_learns_and_changes_sign_with_the_order(seed):
    first, second = equals(seed)
    gap, back = paired_difference(first, second), paired_difference(second, first)
    for name, score in (("auroc", roc_auc_score), ("brier", brier_score_loss)):
        expected = score(first.y, first.predicted) - score(second.y, second.predicted)
        assert gap[name].value == pytest.approx(expected)
        assert (back[name].low, back[name].high) == pytest.approx((-gap[name].high, -gap[name].low))


def test_the_auroc_interval_is_delongs_from_every_pair():
    first, second = equals(0)
    event = first.y == 1
    wins = [1.0 * (p.predicted[event, None] > p.predicted[~event]) for p in (first, second)]
    gap = wins[0] - wins[1]
    error = np.sqrt(gap.mean(1).var(ddof=1) / 40 + gap.mean(0).var(ddof=1) / 80)
    found = paired_difference(first, second)["auroc"]
    assert found.high - found.value == pytest.approx(1.959964 * error)


@pytest.mark.parametrize("name", ["auroc", "brier"])
def test_equal_models_are_told_apart_about_one_time_in_twenty(name):
    gaps = [paired_difference(*equals(seed))[name] for seed in range(300)]
    alarms = [not gap.low <= 0 <= gap.high for gap in gaps]
    assert 0.02 < np.mean(alarms) < 0.1


def test_copies_of_a_patients_row_do_not_narrow_the_interval():
    once = equals(1)
    copies = [each.take(np.repeat(np.arange(120), 5)) for each in once]
    for name, gap in paired_difference(*once).items():
        copied = paired_difference(*copies)[name]
        assert copied.high - copied.low == pytest.approx(gap.high - gap.low, rel=0.15)


def test_other_rows_are_refused():
    first, second = equals(0)
    with pytest.raises(ValueError, match="same rows"):
        paired_difference(first, second.take(np.arange(120)[::-1]))


def test_a_model_that_always_wins_keeps_its_figures():
    good = equals(0)[0]
    best, corrected = correct_for_picking([predictions_of(good.y, 1.0 - good.y), good])
    assert best == 1
    assert corrected["auroc"].value == pytest.approx(roc_auc_score(good.y, good.predicted))
    assert corrected["brier"].value == pytest.approx(brier_score_loss(good.y, good.predicted))


def test_the_best_of_many_guesses_is_brought_back_to_chance():
    apparent, corrected = [], []
    for seed in range(12):
        random, y = np.random.default_rng(seed), np.arange(60) % 2
        tried = [predictions_of(y, random.random(60)) for _ in range(40)]
        best, figures = correct_for_picking(tried)
        apparent.append(roc_auc_score(y, tried[best].predicted))
        corrected.append([figures["auroc"].value, figures["brier"].value])
    assert np.mean(apparent) > 0.63
    assert np.mean(corrected, axis=0) == pytest.approx([0.5, 1 / 3], abs=0.035)


@pytest.mark.parametrize("rows", [120, 1500])
@pytest.mark.slow
def test_the_correction_agrees_with_the_published_loop(rows):
    tried, random = equals(3, rows, count=8), np.random.default_rng(9)
    y, risks, scores = tried[0].y, np.array([each.predicted for each in tried]), []
    for _ in range(150):
        drawn = random.integers(rows, size=rows)
        picked = risks[np.square(risks - y)[:, drawn].mean(axis=1).argmin()]
        out = np.setdiff1d(np.arange(rows), drawn)
        scores.append([roc_auc_score(y[out], picked[out]), np.square(picked - y)[out].mean()])
    _, corrected = correct_for_picking(tried)
    found = [corrected["auroc"].value, corrected["brier"].value]
    assert found == pytest.approx(np.mean(scores, axis=0), rel=0.025)
