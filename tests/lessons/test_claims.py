"""Each lesson's claim holds at its default settings, and so does its "Try this"."""

from functools import cache

import numpy as np
import pytest
from scipy.stats import ttest_1samp

from tests.lessons.answers import answer, numbers
from wardlight.core.relief import relief_weights
from wardlight.lessons import boosting, relief
from wardlight.lessons.parts.cohorts import split


def test_a_small_spread_memorises_and_a_large_one_ignores_the_data():
    narrow, middling, wide = numbers("spread"), *(numbers("spread", spread=s) for s in (0.5, 20))
    assert narrow["Training accuracy"] > 0.99 > middling["Training accuracy"]
    assert middling["Held-out accuracy"] > narrow["Held-out accuracy"] + 0.03
    assert wide["Held-out accuracy"] == pytest.approx(wide["Always benign"])
    assert "memorised" in answer("spread").sentence
    assert "ignores" in answer("spread", spread=20).sentence


def test_adaboost_learns_wrong_labels_and_robustboost_gives_up_on_them():
    ada, robust = numbers("boosting"), numbers("boosting", method="robustboost")
    assert ada["RobustBoost error"] < ada["AdaBoostM1 error"] - 0.02
    assert ada["Wrong labels believed"] >= 14 > 3 * robust["Wrong labels believed"]
    assert ada["Weight on wrong labels"] > 2 * robust["Weight on wrong labels"]
    assert numbers("boosting", trees=1)["Weight on wrong labels"] == pytest.approx(0.1)


def test_robustboost_resists_wrong_labels_on_other_splits_too(monkeypatch):
    gaps = []
    for seed in range(1, 7):
        monkeypatch.setattr(boosting, "split", lambda *rows, seed, other=seed: split(*rows, other))
        for name in ("_patients", "_replay"):
            monkeypatch.setattr(boosting, name, cache(getattr(boosting, name).__wrapped__))
        ada, robust = numbers("boosting"), numbers("boosting", method="robustboost")
        assert ada["Wrong labels believed"] > robust["Wrong labels believed"]
        gaps.append(ada["AdaBoostM1 error"] - ada["RobustBoost error"])
    assert ttest_1samp(gaps, 0, alternative="greater").pvalue < 0.05


def test_conjugate_gradient_takes_a_step_for_each_weight_and_one_notch_more_diverges():
    steps = numbers("race")
    assert steps["Conjugate gradient"] == 2 < steps["Gradient descent"] <= 40
    assert numbers("race", rate=0.55)["Gradient descent"] == np.inf
    # 1 / (1 + r), for the published correlation of 0.897 between these two findings.
    assert "diverges above 0.53" in answer("race").sentence


def test_the_closest_fit_on_the_network_is_not_the_truest():
    assert answer("race", race="network").sentence.startswith("Levenberg-Marquardt fits")
    missed = list(numbers("race", race="network").values())
    assert missed[2] == min(missed) < missed[0] == max(missed)


def test_relief_finds_the_pair_that_correlation_misses():
    weights, sample = numbers("relief"), relief._patients()
    assert min(weights["Dose"], weights["Clearance"]) > 0.05 > 3 * weights["Age"]
    dose, clearance, age, *_ = np.abs(np.corrcoef(sample.X.T, sample.y)[-1])
    assert max(dose, clearance) < 0.1 < age
    engine = relief_weights(sample.X, sample.y, sample.categorical, "binary", 5)
    assert list(weights.values()) == pytest.approx(engine)
    assert numbers("relief", neighbours=59)["Dose"] < 0.01


def test_least_squares_sets_twins_against_each_other_and_ridge_does_not():
    found = numbers("ridge")
    plain, shrunk = (bars.x for bars in answer("ridge").views[0].figures["The weights"].data)
    assert plain[0] * plain[1] < 0 < shrunk[0] * shrunk[1]
    assert min(abs(plain[:2])) > 5 * max(abs(plain[2:]))
    assert sum(shrunk[:2]) == pytest.approx(sum(plain[:2]), rel=0.1)
    assert found["Ridge: held-out R²"] >= found["Least squares: held-out R²"]


def test_the_threshold_trades_errors_and_prevalence_moves_precision():
    usual, lower = numbers("threshold"), numbers("threshold", threshold=0.1)
    assert lower["Sensitivity"] > usual["Sensitivity"]
    assert lower["Specificity"] < usual["Specificity"]
    rare = numbers("threshold", prevalence=0.05)
    assert rare["Precision"] < usual["Precision"] / 2
    assert rare["Specificity"] == pytest.approx(usual["Specificity"], abs=0.02)
    assert numbers("threshold", prevalence=0.05, threshold=1.0)["Accuracy"] == 0.95


def test_the_hundred_figures_are_the_metrics():
    result = answer("threshold")
    ward = next(iter(result.views[0].figures.values()))
    drawn = {trace.name: len(trace.x) for trace in ward.data}
    assert drawn.pop("Bed") == 30
    assert sum(drawn.values()) == 100
    assert drawn["Found"] / 30 == result.readouts["Sensitivity"].value
    assert drawn["Cleared"] / 70 == result.readouts["Specificity"].value


@pytest.mark.parametrize(("leak", "closed"), [("selection", "findings"), ("patient", "visits")])
def test_noise_passes_a_leaky_validation_and_not_an_honest_one(leak, closed):
    found = numbers("leakage", leak=leak)
    assert found["Leaky AUROC"] > 0.75
    assert found["Honest AUROC"] == pytest.approx(0.5, abs=0.1)
    honest = [numbers("leakage", leak=leak, draw=draw)["Honest AUROC"] for draw in range(1, 11)]
    assert np.mean(honest) == pytest.approx(0.5, abs=0.06)
    sealed = numbers("leakage", leak=leak, **{closed: {"findings": 10, "visits": 1}[closed]})
    assert sealed["Leaky AUROC"] == pytest.approx(sealed["Honest AUROC"])


def test_small_samples_swing_and_undersampling_inflates_risk():
    small, large = numbers("small_samples"), numbers("small_samples", patients=1280, ratio=9)
    swings = [found["Best split"] - found["Worst split"] for found in (small, large)]
    assert swings[0] > 0.2 > 2 * swings[1]
    assert small["Mean predicted risk"] > 2.5 * small["Became severe"]
    assert large["Mean predicted risk"] == pytest.approx(large["Became severe"], abs=0.015)
    assert large["AUROC"] == pytest.approx(small["AUROC"], abs=0.01)
