"""RobustBoost (Freund): boosting against a clock, which gives up on patients far in the wrong."""

import math
from statistics import NormalDist

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.models.trees.booster import TINY_ERROR, Booster
from wardlight.core.models.trees.grower import Grower
from wardlight.core.models.trees.robust_clock import Potential, centre_and_width, next_step
from wardlight.core.models.trees.rounds import (
    ALL_GROWN,
    NO_BETTER,
    Balance,
    Rounds,
    RunningSum,
    starting_weights,
)

GOAL_REACHED = "The error goal was reached."
GOAL_TOO_EASY = "The first tree already met the error goal. A lower goal would grow more trees."
_GROUPS = 1_000  # of margins, for each of a tree's two votes
_LEAST_GOAL = 0.001


class RobustBoost(Booster):
    """An `error_goal` of None is half the first tree's error."""

    def __init__(
        self,
        trees: int = 100,
        splits: int = 10,
        error_goal: float | None = 0.1,
        margin_goal: float = 0.0,
        margin_sigma: float = 0.1,
        balance: Balance = "patients",
    ) -> None:
        self.trees = trees
        self.splits = splits
        self.error_goal = error_goal
        self.margin_goal = margin_goal
        self.margin_sigma = margin_sigma
        self.balance = balance

    def notes(self, target: Floats) -> tuple[str, ...]:
        if len(target) <= 2 * _GROUPS:
            return ()
        return (f"Each tree's say was worked out with the margins pooled in {_GROUPS:,} ranges.",)

    def potential(self, error_goal: float) -> Potential:
        """The potential whose value at no margin and no time is the error goal."""
        shape = Potential(float(error_goal), float(self.margin_goal), float(self.margin_sigma), 0.0)
        centre, width = centre_and_width(shape, 0.0)
        drift = (centre + width * NormalDist().inv_cdf(1 - error_goal)) / (2 * (math.e - 1))
        return shape._replace(drift=drift)

    def rounds(self, X: Floats, target: Floats) -> Rounds:
        grower = Grower(X, self.splits, two_class=True)
        ensemble = RunningSum()
        weights = start = starting_weights(target, self.balance)
        tree = grower.grow(weights, target).voting()
        first_error = float(start @ (tree.output != target))
        goal = ensemble.facts["Error goal"] = self.error_goal or max(_LEAST_GOAL, first_error / 2)
        potential = self.potential(goal)
        margins, time = np.zeros(len(target)), 0.0
        while True:
            votes = target * tree.output
            say = span = 0.0
            if weights @ votes > 0:
                say, span = next_step(potential, time, *_pooled(margins, votes, start))
            if say <= 0:
                if not ensemble.trees:
                    measures = {"Clock": 0.0, "Training error": first_error}
                    yield ensemble.add(tree, TINY_ERROR, weights, measures)
                return NO_BETTER
            time = 1.0 if span >= 1 - time else time + span
            decay = math.exp(-span)
            margins = margins * decay + say * votes
            ensemble.says = tuple(earlier * decay for earlier in ensemble.says)
            measures = {"Clock": time, "Training error": float(start @ (margins <= 0))}
            yield ensemble.add(tree, say, weights, measures)
            if time >= 1:
                return GOAL_REACHED if len(ensemble.trees) > 1 else GOAL_TOO_EASY
            if len(ensemble.trees) >= self.trees:
                return ALL_GROWN
            centre, width = centre_and_width(potential, time)
            distances = (margins - centre) ** 2
            weights = start * np.exp((distances.min() - distances) / (2 * width**2))
            weights /= weights.sum()
            tree = grower.grow(weights, target).voting()


def _pooled(margins: Floats, votes: Floats, shares: Floats) -> tuple[Floats, Floats, Floats]:
    """Many rows as a few, each the mean of those with one vote and nearly one margin."""
    if len(margins) <= 2 * _GROUPS:
        return margins, votes, shares
    scale = (_GROUPS - 1) / max(float(np.ptp(margins)), 1e-12)
    groups = 2 * ((margins - margins.min()) * scale).astype(np.int64) + (votes > 0)
    totals = np.bincount(groups, shares).astype(float)
    used = np.flatnonzero(totals)
    means = np.bincount(groups, shares * margins)[used] / totals[used]
    return means, 2.0 * (used % 2) - 1, totals[used]
