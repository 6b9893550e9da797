"""The points card: whole points on a few findings. It is stored as a sum of one-question trees."""

from typing import ClassVar

import numpy as np
from scipy.stats import rankdata

from wardlight.core.arrays import Floats, Ints
from wardlight.core.dataset import OutcomeKind
from wardlight.core.models.base import (
    BinaryClassifier,
    Estimator,
    Regressor,
    ScoreScale,
    TrainingData,
)
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.entry import Hyperparameter, Member, ModelEntry, Settings
from wardlight.core.models.points.cutoffs import candidates, threshold_of
from wardlight.core.models.points.search import best_card
from wardlight.core.models.trees.predictor import TreePredictor
from wardlight.core.work import checkpoint

ITEMS = 10
# Ample for choosing a few cut-offs, and they bound the memory.
MOST_ROWS, MOST_INPUTS = 20_000, 100


class _Points(Estimator):
    """An item is one cut-off or one category. The card may end with fewer than `items`."""

    # The items were picked for doing well on these rows, so other rows must say what a total means.
    score_scale: ClassVar[ScoreScale] = "uncalibrated"
    picks_inputs = True
    _is_risk: ClassVar[bool] = False

    def __init__(self, items: int = ITEMS) -> None:
        self.items = items

    def train(self, data: TrainingData) -> tuple[TreePredictor, TrainingDiagnostics]:
        checkpoint()
        X, target = data.X, data.target
        if len(X) > MOST_ROWS:
            rows = np.argsort(target, kind="stable")[
                np.linspace(0, len(X) - 1, MOST_ROWS, dtype=int)
            ]
            X, target = X[rows], target[rows]
        level, unit = (-1.0, 2.0) if self._is_risk else (target.mean(), target.std() or 1.0)
        inputs = _most_promising(X, target)
        columns, cutoffs = candidates(X[:, inputs])
        columns, thresholds = inputs[columns], threshold_of(cutoffs)
        holds = (X[:, columns] > thresholds).astype(np.float64)
        card = best_card(holds, (target - level) / unit, self.items, self._is_risk)
        step, offset = card.step, card.offset
        if not self._is_risk:
            step, offset = unit * step, level + unit * offset
        # With so few digits every sum is exact, so patients with the same total tie.
        mantissa, exponent = np.frexp(step)
        values = card.points * np.ldexp(np.float64(np.float32(mantissa)), exponent)
        return _stumps(columns[card.items], thresholds[card.items], values, offset), (
            TrainingDiagnostics(
                {"Items": len(values), "Cut-offs and categories tried": len(columns)},
                "Items were added one at a time and swapped for better ones, and their weights "
                "were rounded to whole points.",
            )
        )


class PointsClassifier(_Points, BinaryClassifier):
    _is_risk = True


class PointsRegressor(_Points, Regressor):
    pass


class PointsForLevels(_Points):
    """Its target is the level, from 0. One total serves every cut between the levels."""

    score_scale = "latent"


def _most_promising(X: Floats, target: Floats) -> Ints:
    """Of very many inputs, those whose ranks follow the outcome most closely."""
    if X.shape[1] <= MOST_INPUTS:
        return np.arange(X.shape[1])
    ranks = rankdata(X, axis=0) - (len(X) + 1) / 2
    strength = np.abs(target @ ranks) / np.maximum(np.linalg.norm(ranks, axis=0), 1e-9)
    return np.sort(np.argsort(-strength, kind="stable")[:MOST_INPUTS])


def _stumps(columns: Ints, thresholds: Floats, values: Floats, offset: float) -> TreePredictor:
    """A tree of three nodes for each item. A card with no items is one leaf."""
    nodes = max(3 * len(values), 1)
    feature, left = np.zeros((2, nodes), dtype=np.int64)
    threshold, value = np.zeros((2, nodes))
    roots = 3 * np.arange(len(values))
    feature[roots], threshold[roots], left[roots], value[roots + 2] = columns, thresholds, 1, values
    starts = np.append(np.arange(0, nodes, 3), nodes)
    return TreePredictor(starts, feature, threshold, left, value, float(offset))


_ESTIMATORS: dict[OutcomeKind, type[_Points]] = {
    "binary": PointsClassifier,
    "continuous": PointsRegressor,
    "ordered": PointsForLevels,
}


def _build(settings: Settings, kind: OutcomeKind, seed: int) -> tuple[Member, ...]:
    return (Member(_ESTIMATORS[kind]().set_params(**settings), "none"),)


ENTRY = ModelEntry(
    name="points",
    title="Points card",
    description="Whole points for a few findings, with round cut-offs, to add up at the bedside. "
    "A table turns the total into the answer.",
    outcomes=tuple(_ESTIMATORS),
    hyperparameters=(
        Hyperparameter(
            key="items",
            label="Items",
            help="The most cut-offs and categories on the card. One finding may take several.",
            default=ITEMS,
            steps=(*range(1, 13), 15, 20, 25, 30),
        ),
    ),
    build=_build,
    not_for={
        "classes": "Several classes have no points card, since one total cannot choose among "
        "classes that have no order. Make one class the event to get a card for it."
    },
)
