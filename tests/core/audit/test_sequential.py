import itertools

import numpy as np
import pytest

from benchmarks.alarms import CHANGE, amounts_year, year
from wardlight.core.audit.sequential import log_evidence


@pytest.mark.slow
def test_a_year_of_monthly_checks_seldom_gives_a_false_alarm():
    random = np.random.default_rng(1)
    assert np.mean([np.isfinite(year(random, 8)[0]) for _ in range(300)]) < 0.05
    assert np.mean([amounts_year(random, 100) for _ in range(300)]) < 0.05


def test_doubled_odds_are_noticed_within_three_checks():
    random = np.random.default_rng(2)
    assert np.mean([CHANGE < year(random, 8, 2)[0] < CHANGE + 95 for _ in range(40)]) > 0.8


def test_while_the_risks_are_right_the_mean_evidence_is_the_stakes():
    day, risk, mean = np.array([0, 0, 3, 10]), np.array([0.1, 0.7, 0.4, 0.02]), 0
    for y in map(np.array, itertools.product([0.0, 1.0], repeat=4)):
        chance = np.where(y, risk, 1 - risk).prod()
        mean += chance * np.exp(log_evidence(day, risk, y)[1][:, -1]).sum()
    assert mean == pytest.approx(1 / 12 + 10 / 365)


@pytest.mark.parametrize("seed", range(5))
def test_an_outcome_that_is_not_known_never_adds_to_the_evidence(seed):
    random = np.random.default_rng(seed)
    day, risk = np.sort(random.integers(30, size=200)), random.random(200)
    y = (random.random(200) < 0.4).astype(float)
    partly = np.where(random.random(200) < 0.3, np.nan, y)
    assert (log_evidence(day, risk, partly)[1] <= log_evidence(day, risk, y)[1] + 1e-9).all()
