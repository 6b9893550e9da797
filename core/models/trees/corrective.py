"""The loop under LPBoost and TotalBoost, which choose every tree's say afresh after each tree."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.models.trees.booster import Booster
from wardlight.core.models.trees.grower import Grower
from wardlight.core.models.trees.rounds import (
    ALL_GROWN,
    PERFECT,
    VOTE_DECIMALS,
    Balance,
    Round,
    Rounds,
    starting_weights,
)

MOST_ROWS = 2_000
_MOST_SLACK = 0.8
CONVERGED = "No further tree could widen the margin by more than the precision asked for."


class Corrector(Protocol):
    def add(self, margins: Floats, goal: float) -> Floats | None:
        """Take in a tree. The next weights, or None if the ensemble's margin reaches `goal`."""

    def says_so_far(self) -> Callable[[], Floats]:
        """The way to the best says for the trees taken in by now."""


class CorrectiveBooster(Booster):
    """`slack` is the share of the starting weight that may lie inside the margin.

    At 0 the margin is hard, and None makes it twice the first tree's error.
    """

    def __init__(
        self,
        trees: int = 100,
        splits: int = 10,
        precision: float = 0.01,
        slack: float | None = 0.0,
        balance: Balance = "patients",
        random_state: int | None = 0,
    ) -> None:
        self.trees = trees
        self.splits = splits
        self.precision = precision
        self.slack = slack
        self.balance = balance
        self.random_state = random_state

    def corrector(self, start: Floats, caps: Floats) -> Corrector:
        raise NotImplementedError

    def notes(self, target: Floats) -> tuple[str, ...]:
        if len(target) <= MOST_ROWS:
            return ()
        return (
            f"To bound its cost, this method learned from {MOST_ROWS:,} of the {len(target):,} "
            "rows, drawn at random and as evenly as possible from the two outcomes.",
        )

    def rounds(self, X: Floats, target: Floats) -> Rounds:
        rows, start = self._sample(target)
        signs = target[rows]
        grower = Grower(X[rows], self.splits, two_class=True)
        tree = grower.grow(start, signs)
        slack = self.slack
        if slack is None:
            slack = min(_MOST_SLACK, 2 * float(start @ (signs * tree.output <= 0)))
        corrector = self.corrector(start, start / np.maximum(slack, start))
        weights, least_edge = start, np.inf
        trees: tuple[Floats, ...] = ()
        while True:
            margins = signs * tree.output
            edge = float(weights @ margins)
            least_edge = min(least_edge, edge)
            updated = corrector.add(margins, least_edge - self.precision)
            if updated is None and trees:
                return CONVERGED
            trees += (tree.nodes,)
            everyone = np.zeros(len(target))
            everyone[rows] = weights
            measures = {"Edge of each tree": edge}
            says, facts = corrector.says_so_far(), {"Slack": slack}
            yield Round(everyone, trees, says, measures, facts, decimals=VOTE_DECIMALS)
            if updated is None:
                return PERFECT if margins.min() > 0 else CONVERGED
            if len(trees) >= self.trees:
                return ALL_GROWN
            weights = updated
            tree = grower.grow(weights, signs)

    def _sample(self, target: Floats) -> tuple[Ints, Floats]:
        """The rows to learn from, and weights that give each outcome its share of the whole."""
        start = starting_weights(target, self.balance)
        if len(target) <= MOST_ROWS:
            return np.arange(len(target)), start
        random = np.random.default_rng(self.random_state)
        smaller, larger = sorted((np.flatnonzero(target > 0), np.flatnonzero(target < 0)), key=len)
        few = min(len(smaller), MOST_ROWS // 2)
        draws = ((smaller, few), (larger, MOST_ROWS - few))
        return (
            np.concatenate([random.choice(rows, size, replace=False) for rows, size in draws]),
            np.concatenate([np.full(size, start[rows].sum() / size) for rows, size in draws]),
        )
