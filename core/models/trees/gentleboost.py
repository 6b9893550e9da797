"""GentleBoost (Friedman, Hastie and Tibshirani): Newton steps on the exponential loss."""

from wardlight.core.arrays import Floats
from wardlight.core.models.trees.booster import Booster, reweigh
from wardlight.core.models.trees.grower import Grower
from wardlight.core.models.trees.rounds import ALL_GROWN, Rounds, RunningSum, starting_weights

_MIN_NODE = 10


class GentleBoost(Booster):
    def __init__(self, trees: int = 100, splits: int = 10, learning_rate: float = 1.0) -> None:
        self.trees = trees
        self.splits = splits
        self.learning_rate = learning_rate

    def rounds(self, X: Floats, target: Floats) -> Rounds:
        grower = Grower(X, self.splits, two_class=True, min_node=_MIN_NODE)
        ensemble = RunningSum()
        weights, loss = starting_weights(target), 1.0
        for _ in range(self.trees):
            tree = grower.grow(weights, target)
            margins = target * tree.output
            # Leaves are weighted means, so Σd(y − h)² comes to this.
            error = max(0.0, 1 - float(weights @ margins))
            updated, shrinkage = reweigh(weights, margins, self.learning_rate)
            loss *= shrinkage
            measures = {"Exponential loss": loss, "Weighted squared error of each tree": error}
            yield ensemble.add(tree, self.learning_rate, weights, measures)
            weights = updated
        return ALL_GROWN
