"""The training loop as a series of rounds, which `train` consumes and lessons replay."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.trees.grower import Tree, binning_notes
from wardlight.core.models.trees.predictor import TreePredictor

Balance = Literal["patients", "outcomes"]

# Votes often tie. Unrounded, the last bits of their sum would decide and rank such patients.
VOTE_DECIMALS = 10

ALL_GROWN = "All the trees asked for were grown."
PERFECT = "A tree classified every training patient correctly, so there was nothing left to learn."
NO_BETTER = "The next tree was no better than chance on the reweighted patients."


@dataclass(slots=True)
class Round:
    """The ensemble after one more tree. Its arrays are never changed by later rounds."""

    weights: Floats  # of each training row when the newest tree was grown
    trees: tuple[Floats, ...]  # each tree's nodes, oldest first
    find_says: Callable[[], Floats]  # called only on demand, as it may cost a linear program
    measures: Mapping[str, float]  # this round's point on each training curve
    facts: Mapping[str, float]  # settings as they were worked out from the data
    offset: float = 0.0
    decimals: int | None = None

    @property
    def says(self) -> Floats:
        """What each tree's answer is multiplied by."""
        return self.find_says()

    def predictor(self) -> TreePredictor:
        return TreePredictor.of(self.trees, self.says, self.offset, self.decimals)

    def votes(self, X: Floats) -> Floats:
        """The score as a share of all the trees' say, from −1 to 1."""
        says = self.says
        scores = TreePredictor.of(self.trees, says, self.offset, self.decimals).decision_function(X)
        return scores / float(says.sum())

    def margins(self, X: Floats, target: Floats) -> Floats:
        """How far each row is on its right side, from −1 to 1, for a target of ±1."""
        return target * self.votes(X)


# Yields at least one round, and returns why it stopped.
Rounds = Generator[Round, None, str]


class RunningSum:
    """Trees added one at a time."""

    def __init__(self, offset: float = 0.0) -> None:
        self.facts: dict[str, float] = {}
        self.trees: tuple[Floats, ...] = ()
        self.says: tuple[float, ...] = ()
        self.offset = offset

    def add(self, tree: Tree, say: float, weights: Floats, measures: Mapping[str, float]) -> Round:
        self.trees += (tree.nodes,)
        self.says += (say,)
        says = partial(np.array, self.says)
        return Round(weights, self.trees, says, measures, self.facts, self.offset)


def starting_weights(target: Floats, balance: Balance = "patients") -> Floats:
    """Equal for every row, or such that each outcome has half the total."""
    if balance == "patients":
        return np.full(len(target), 1 / len(target))
    events = np.count_nonzero(target > 0)
    return np.where(target > 0, 0.5 / events, 0.5 / (len(target) - events))


def run(rounds: Rounds, notes: tuple[str, ...] = ()) -> tuple[TreePredictor, TrainingDiagnostics]:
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
    return predictor, TrainingDiagnostics(
        facts={"Trees grown": len(last.trees), "Trees kept": predictor.tree_count, **last.facts},
        stopped=stopped,
        curves={name: tuple(float(point[name]) for point in history) for name in history[0]},
        step_name="Tree",
        notes=notes + binning_notes(len(last.weights)),
    )
