"""Any binary model on an outcome of several levels: one fit for each way of splitting them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import logit

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Outcome
from wardlight.core.fitting.calibrator import Calibrator
from wardlight.core.fitting.fitted import FittedMember
from wardlight.core.fitting.preparation import Preparation
from wardlight.core.fitting.training_set import DesignPlan, TrainingSet
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.linear_predictor import LinearPredictor

FEWEST_TO_CALIBRATE = 2


class SplitSet(TrainingSet):
    """The same rows, whose event is having one of the `marked` levels.

    Relief, the preparation and the inner folds are the whole outcome's, so all splits share them.
    """

    def __init__(self, levels: TrainingSet, marked: Bools) -> None:
        super().__init__(levels._whole, levels.rows)
        self._levels, self._marked = levels, marked
        self.outcome = Outcome(levels.outcome.column, "binary")

    @property
    def y(self) -> Floats:
        return np.asarray(self._marked[self._levels.y.astype(int)], float)

    def on_rows(self, rows: Ints) -> TrainingSet:
        return SplitSet(self._levels.on_rows(rows), self._marked)

    def design(self, plan: DesignPlan) -> tuple[Preparation, Floats]:
        return self._levels.design(plan)

    def inner_folds(self, seed: int) -> list[tuple[TrainingSet, TrainingSet]]:
        return [
            (SplitSet(inner, self._marked), SplitSet(held_out, self._marked))
            for inner, held_out in self._levels.inner_folds(seed)
        ]


def split_set(levels: TrainingSet, marked: Bools) -> TrainingSet:
    """Where a level is too rare for the whole outcome's inner folds, the split deals its own."""
    shared = SplitSet(levels, marked)
    if fewest_patients(levels) >= FEWEST_TO_CALIBRATE:
        return shared
    whole = levels._whole
    event = marked[whole.y.astype(int)].astype(float)
    return TrainingSet(replace(whole, y=event, outcome=shared.outcome), levels.rows)


def fewest_patients(training: TrainingSet) -> int:
    """With any one outcome."""
    patients = training.patients
    return min(len(pd.unique(patients[r])) for r in training.outcome.type.by_stratum(training.y))


def constant_member(split: TrainingSet, plan: DesignPlan) -> FittedMember:
    """For a split with too few on one side to learn from: its rate, with half an event added."""
    preparation, _ = split.design(plan)
    rate = (split.y.sum() + 0.5) / (len(split.rows) + 1)
    flat = LinearPredictor(np.zeros(len(preparation.source)), float(logit(rate)))
    return FittedMember(preparation, flat, Calibrator("logistic"))


def titled(names: Sequence[str], each: Sequence[TrainingDiagnostics]) -> list[TrainingDiagnostics]:
    """Each split's diagnostics under its name. A note that they do not all share says whose."""
    shared = set.intersection(*(set(inside.notes) for inside in each))
    return [
        replace(
            inside,
            title=name,
            notes=tuple(n if n in shared else f"For {name}: {n}" for n in inside.notes),
        )
        for name, inside in zip(names, each, strict=True)
    ]
