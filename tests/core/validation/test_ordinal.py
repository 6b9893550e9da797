"""The metrics of ordered levels, and the repair of crossed risks."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.isotonic import isotonic_regression
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from wardlight.core.dataset import Outcome
from wardlight.core.fitting.chances import cumulative, from_cumulative, non_increasing
from wardlight.core.validation import ordinal
from wardlight.core.validation.concordance import concordance
from wardlight.core.validation.metrics import overall_metrics
from wardlight.core.validation.predictions import Predictions

CHANCES = [[70, 20, 10], [30, 40, 30], [20, 50, 30], [45, 15, 40], [10, 30, 60], [20, 50, 30]]


def predictions_of(y, chances):
    outcome = Outcome("y", "ordered", levels=tuple("abcdef"[: chances.shape[1]]))
    return Predictions(
        outcome, np.array(y, float), chances, np.arange(len(y)), np.zeros(len(y), int)
    )


def drawn(count, levels, seed=0):
    """Outcomes that follow their chances."""
    random = np.random.default_rng(seed)
    chances = random.dirichlet(np.linspace(1, 0.3, levels), count)
    return predictions_of((random.random((count, 1)) < cumulative(chances)).sum(axis=1), chances)


def test_six_patients_worked_by_hand():
    six = predictions_of([0, 0, 1, 1, 2, 2], np.array(CHANCES) / 100)
    kind = six.outcome.type
    assert six.losses == pytest.approx([0.05, 0.29, 0.065, 0.18125, 0.085, 0.265])
    assert 1 + six.triage_scores / 50 == pytest.approx([1.4, 2, 2.1, 1.95, 2.5, 2.1])
    assert kind.assign(six.predicted, 0.5).tolist() == [0, 1, 1, 1, 2, 1]
    metrics = overall_metrics(six) | kind.threshold_metrics(six, 0.5)
    expected = {"rps": 0.156042, "orc": 0.875, "kappa": 2 / 3}
    expected |= {"under_triage": 1 / 6, "over_triage": 1 / 6}
    assert {name: each.value for name, each in metrics.items()} == pytest.approx(expected, abs=1e-6)
    assert kind.confusion(six, 0.5).counts == ((1, 1, 0), (0, 2, 0), (0, 1, 1))
    cuts = kind.by_split(six).values()
    assert [each.y.sum() for each in cuts] == [4, 2]
    assert [each.predicted.sum() for each in cuts] == pytest.approx([4.05, 2.0])


def test_a_level_that_nobody_has_keeps_its_distance_and_is_no_pair():
    full = drawn(300, 5)
    some = full.take(full.y != 2)
    assigned = ordinal.levels_at(some.predicted, 0.5)
    assigned[assigned == 2] = 3
    kappa = cohen_kappa_score(some.y, assigned, labels=range(5), weights="quadratic")
    assert ordinal.triage_metrics(some, assigned)["kappa"].value == pytest.approx(kappa)
    pairs = [some.take(np.isin(some.y, pair)) for pair in combinations([0, 1, 3, 4], 2)]
    areas = [roc_auc_score(each.y, each.triage_scores) for each in pairs]
    assert ordinal.orc(some).value == pytest.approx(np.mean(areas))
    everyone = ordinal.orc_in_draws(some, some.patient_index, np.ones((1, len(some))))
    assert everyone == pytest.approx(np.mean(areas), abs=0.002)


def test_with_two_levels_the_c_index_and_its_error_are_delongs():
    two = replace(drawn(120, 2), fold=np.arange(120) % 3)
    (binary,) = two.outcome.type.by_split(two).values()
    ours, delong = ordinal.ordinal_concordance(two), concordance(binary)
    assert (ours.value, ours.error) == pytest.approx((delong.value, delong.error))
    assert two.losses == pytest.approx(binary.losses)


def test_the_c_indexs_interval_holds_the_truth_about_as_often_as_it_says():
    truth = ordinal.orc(drawn(60_000, 4)).value
    found = [ordinal.orc(drawn(150, 4, seed)) for seed in range(1, 151)]
    assert 0.9 <= np.mean([each.low < truth < each.high for each in found]) < 1


def test_a_lower_threshold_trades_under_triage_for_over_triage():
    many = drawn(500, 4)
    metrics = [many.outcome.type.threshold_metrics(many, cut) for cut in (0.2, 0.5, 0.8)]
    under, over = (
        [each[name].value for each in metrics] for name in ("under_triage", "over_triage")
    )
    assert under[0] < under[1] < under[2]
    assert over[0] > over[1] > over[2]


def test_calibration_is_failed_at_the_one_cut_that_is_wrong():
    many = drawn(6000, 3)
    kind = many.outcome.type
    assert kind.calibration_item(many).status == "good"
    timid = replace(many, predicted=from_cumulative(cumulative(many.predicted) * [1, 0.5]))
    item = kind.calibration_item(timid)
    assert item.status == "poor"
    assert "level c" in item.sentence
    assert "level b" not in item.sentence


def test_crossed_risks_are_pooled():
    assert from_cumulative(np.array([[0.8, 0.5, 0.6, 0.1]]))[0] == pytest.approx(
        [0.2, 0.25, 0, 0.45, 0.1]
    )


@given(arrays(float, st.tuples(st.just(3), st.integers(1, 8)), elements=st.floats(0, 1)))
def test_pooling_is_isotonic_regression_and_gives_chances(risks):
    expected = [isotonic_regression(row, increasing=False) for row in risks]
    assert non_increasing(risks) == pytest.approx(np.array(expected))
    chances = from_cumulative(risks)
    assert (chances >= 0).all()
    assert chances.sum(axis=1) == pytest.approx(1)
