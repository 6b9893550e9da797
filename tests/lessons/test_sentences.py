"""At every setting, a lesson's sentence is true of the numbers and pictures beside it."""

import re
from itertools import product

import numpy as np
import pytest

from tests.lessons.answers import answer
from wardlight.lessons import boosting, race, ridge, spread


def values_of(result):
    return [readout.value for readout in result.readouts.values()]


@pytest.mark.parametrize("model", spread.MODELS)
@pytest.mark.slow
def test_a_kernel_is_praised_only_if_it_beats_guessing_and_does_not_memorise(model):
    spreads = spread.SPREADS if model in spread.WITH_SPREAD else [0.05]
    costs = [1] if model in ("grnn", "network") else spread.COSTS
    for width, cost in product(spreads, costs):
        result = answer("spread", model=model, spread=width, cost=cost)
        (seen, unseen, guess), sentence = values_of(result), result.sentence
        if "carries over" in sentence:
            assert unseen > guess + 0.1
            assert abs(seen - unseen) < 0.05
        if "calls everyone benign" in sentence or "no better" in sentence:
            assert unseen <= guess + 1e-9
        assert ("benign" in sentence) == (unseen < guess + 0.05)
        assert ("memorised" in sentence) == (seen - unseen >= 0.08 and "ignores" not in sentence)


@pytest.mark.parametrize("method", ["lpboost", "totalboost"])
def test_patients_whose_votes_cancel_are_neither_right_nor_wrong(method):
    _, held_out, _ = boosting._patients(0.15)
    tied = 0
    for trees in boosting.ROUNDS:
        result = answer("boosting", method=method, trees=trees, mislabelled=0.15)
        step = boosting._replay(method, 0.15).after(trees)
        margins = step.margins(held_out.X, 2 * held_out.y - 1)
        wrong, even = (margins <= -1e-4).sum(), (abs(margins) < 1e-4).sum()
        assert f"errs on {(wrong + even / 2) / len(margins):.1%}" in result.sentence
        assert (f"another {even} the votes cancel" in result.sentence) == (even > 0)
        mislabelled = result.views[0].figures["Training margins"].data[0].x
        assert (mislabelled > 0).sum() == result.readouts["Wrong labels believed"].value
        tied = max(tied, even)
    assert tied > len(held_out) / 2


@pytest.mark.slow
def test_printed_weights_give_the_printed_sum_and_gaps():
    likenesses = ridge.LESSON.controls[0].options
    for likeness, penalty in product(likenesses, ridge.PENALTIES):
        result = answer("ridge", likeness=likeness, penalty=penalty)
        a, b, total, c, d = map(int, re.findall(r"[+-]\d+", result.sentence.replace(",", "")))
        assert a + b == total
        gaps = [int(each.text.replace(",", "")) for each in list(result.readouts.values())[::2]]
        assert gaps == [abs(a - b), abs(c - d)]


@pytest.mark.parametrize("rate", race.LESSON.controls[1].options)
def test_gradient_descent_is_said_to_move_as_its_trail_does(rate):
    result = answer("race", rate=rate)
    (picture,) = result.views[0].figures.values()
    trail = picture.data[1]
    across = np.diff(np.add(trail.x, trail.y)[:4])  # the twins' sum is the valley's steep side
    assert ("follows the slope" in result.sentence) == (across[0] * across[1] > 0)
    assert ("overshoots" in result.sentence) == (abs(across[1]) > abs(across[0]))


@pytest.mark.parametrize("draw", range(1, 11))
def test_an_honest_interval_holds_the_truth_or_the_sentence_says_why_not(draw):
    sentence = answer("leakage", leak="patient", draw=draw).sentence
    if "same risk" not in sentence:
        low, high = map(float, re.search(r"interval ([\d.]+) to ([\d.]+\d)", sentence).groups())
        assert low < high
        assert ("misses 0.5" in sentence) == (not low <= 0.5 <= high)
