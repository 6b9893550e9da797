"""What the boosting classifiers share."""

import math

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.models.base import BinaryClassifier, TrainingData
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.trees.predictor import TreePredictor
from wardlight.core.models.trees.rounds import Rounds, run

TINY_ERROR = float(np.finfo(float).eps)


class Booster(BinaryClassifier):
    def rounds(self, X: Floats, target: Floats) -> Rounds:
        """The training loop itself, on finite, C-ordered rows and a target of −1 or +1."""
        raise NotImplementedError

    def notes(self, target: Floats) -> tuple[str, ...]:
        """The approximations that training on this target involves."""
        return ()

    def train(self, data: TrainingData) -> tuple[TreePredictor, TrainingDiagnostics]:
        return run(self.rounds(data.X, data.target), self.notes(data.target))


def say_for(error: float, learning_rate: float) -> float:
    """AdaBoost's multiplier for a tree: finite for a perfect one, and never quite zero."""
    error = min(max(error, TINY_ERROR), 0.5 - TINY_ERROR)
    return learning_rate / 2 * math.log((1 - error) / error)


def reweigh(weights: Floats, margins: Floats, say: float) -> tuple[Floats, float]:
    """Weights times exp(−say · margin), scaled to sum to 1, and their sum before that."""
    updated = np.exp(margins * -say)
    updated *= weights
    total = float(updated.sum())
    updated *= 1 / total
    return updated, total


def is_chance(error: float) -> bool:
    """Worse than a coin, by more than rounding."""
    return error > 0.5 + 1e-12
