"""RUSBoost (Seiffert and others): AdaBoost.M2 with each tree grown on a balanced sample."""

import math

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.models.trees.booster import Booster, is_chance, reweigh, say_for
from wardlight.core.models.trees.grower import Grower
from wardlight.core.models.trees.rounds import (
    ALL_GROWN,
    NO_BETTER,
    PERFECT,
    Rounds,
    RunningSum,
    starting_weights,
)


class RUSBoost(Booster):
    """Each class gives `ratio` times the smaller class's size; a pair sets the two apart."""

    def __init__(
        self,
        trees: int = 100,
        splits: int = 10,
        learning_rate: float = 1.0,
        ratio: float | tuple[float, float] = 1.0,
        random_state: int | None = 0,
    ) -> None:
        self.trees = trees
        self.splits = splits
        self.learning_rate = learning_rate
        self.ratio = ratio
        self.random_state = random_state

    def rounds(self, X: Floats, target: Floats) -> Rounds:
        grower = Grower(X, self.splits, two_class=True)
        random = np.random.default_rng(self.random_state)
        classes = (np.flatnonzero(target < 0), np.flatnonzero(target > 0))
        smaller = min(map(len, classes))
        sizes = [max(1, math.floor(r * smaller + 0.5)) for r in np.broadcast_to(self.ratio, 2)]
        ensemble = RunningSum()
        weights = starting_weights(target)
        for _ in range(self.trees):
            counts = np.zeros(len(target))
            for rows, size in zip(classes, sizes, strict=True):
                draw(counts, weights, rows, size, random)
            tree = grower.grow(counts, target, draws=True)
            margins = target * tree.output
            error = float(weights @ (1 - margins)) / 2
            if is_chance(error) and ensemble.trees:
                return NO_BETTER
            say = say_for(error, self.learning_rate)
            yield ensemble.add(tree, say, weights, {"Pseudo-loss of each tree": error})
            if error == 0:
                return PERFECT
            weights, _ = reweigh(weights, margins, say)
        return ALL_GROWN


def draw(
    counts: Floats, weights: Floats, rows: Ints, size: int, random: np.random.Generator
) -> None:
    """Count `size` draws from `rows`, by weight. A row is drawn twice only if there are too few."""
    if size == len(rows):
        counts[rows] = 1
        return
    chances = weights[rows] + 1e-300
    if size > len(rows):
        counts[rows] = random.multinomial(size, chances / chances.sum())
    else:
        # The first arrivals of exponential clocks are such a draw, in linear time.
        arrivals = random.standard_exponential(len(rows)) / chances
        counts[rows[arrivals.argpartition(size - 1)[:size]]] = 1
