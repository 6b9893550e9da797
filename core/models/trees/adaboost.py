"""AdaBoost.M1 (Freund and Schapire): each tree votes, and its mistakes gain weight."""

from wardlight.core.arrays import Floats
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


class AdaBoostM1(Booster):
    def __init__(self, trees: int = 100, splits: int = 10, learning_rate: float = 1.0) -> None:
        self.trees = trees
        self.splits = splits
        self.learning_rate = learning_rate

    def rounds(self, X: Floats, target: Floats) -> Rounds:
        grower = Grower(X, self.splits, two_class=True)
        ensemble = RunningSum()
        weights, loss = starting_weights(target), 1.0
        for _ in range(self.trees):
            tree = grower.grow(weights, target).voting()
            margins = target * tree.output
            error = float(weights @ (margins < 0))
            if is_chance(error) and ensemble.trees:
                return NO_BETTER
            say = say_for(error, self.learning_rate)
            updated, shrinkage = reweigh(weights, margins, say)
            loss *= shrinkage
            measures = {"Exponential loss": loss, "Weighted error of each tree": error}
            yield ensemble.add(tree, say, weights, measures)
            if error == 0:
                return PERFECT
            weights = updated
        return ALL_GROWN
