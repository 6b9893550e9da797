"""The training loop as a series of rounds, which `train` consumes and lessons replay."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.arrays import Floats
from core.models.inside import Inside
from core.models.trees.grower import Tree, binning_notes
from core.models.trees.predictor import TreePredictor

Balance = Literal["patients", "outcomes"]

ALL_GROWN = "All the trees asked for were grown."
PERFECT = "A tree classified every training patient correctly, so there was nothing left to learn."
NO_BETTER = "The next tree was no better than chance on the reweighted patients."


@dataclass(slots=True)
class Round:
    """The ensemble after one more tree. Its arrays are never changed by later rounds."""

    weights: Floats  # of each training row when the newest tree was grown
    trees: tuple[Floats, ...]  # each tree's nodes, oldest first
    # Each tree's multiplier, and each training row's score. Worked out only when asked for.
    combine: Callable[[], tuple[Floats, Floats]]
    measures: Mapping[str, float]  # this round's point on each training curve
    offset: float = 0.0

    @property
    def says(self) -> Floats:
        return self.combine()[0]

    @property
    def scores(self) -> Floats:
        """Times a ±1 target, these are the margins."""
        return self.combine()[1]

    def predictor(self) -> TreePredictor:
        return TreePredictor.of(self.trees, self.says, self.offset)


# Yields at least one round, and returns why it stopped.
Rounds = Generator[Round, None, str]


class RunningSum:
    """Trees added one at a time, with the training rows' scores kept up to date."""

    def __init__(self, rows: int, offset: float = 0.0) -> None:
        self.trees: tuple[Floats, ...] = ()
        self.says: tuple[float, ...] = ()
        self.scores = np.full(rows, offset)
        self._offset = offset

    def shrink(self, factor: float) -> None:
        self.says = tuple(say * factor for say in self.says)
        self.scores = self.scores * factor

    def add(self, tree: Tree, say: float, weights: Floats, measures: Mapping[str, float]) -> Round:
        self.trees += (tree.nodes,)
        says = self.says = (*self.says, say)
        scores = self.scores = self.scores + say * tree.output
        return Round(weights, self.trees, lambda: (np.array(says), scores), measures, self._offset)


def starting_weights(target: Floats, balance: Balance) -> Floats:
    """Equal for every row, or such that each outcome has half the total."""
    if balance == "patients":
        return np.full(len(target), 1 / len(target))
    events = np.count_nonzero(target > 0)
    return np.where(target > 0, 0.5 / events, 0.5 / (len(target) - events))


def run(rounds: Rounds, notes: tuple[str, ...] = ()) -> tuple[TreePredictor, Inside]:
    """Play the rounds to their end."""
    last = next(rounds)
    history = [last.measures]
    try:
        while True:
            last = next(rounds)
            history.append(last.measures)
    except StopIteration as end:
        stopped = end.value
    predictor = last.predictor()
    return predictor, Inside(
        facts={"Trees grown": len(last.trees), "Trees kept": predictor.tree_count},
        stopped=stopped,
        curves={name: tuple(float(point[name]) for point in history) for name in history[0]},
        step_name="Tree",
        notes=notes + binning_notes(len(last.weights)),
    )
