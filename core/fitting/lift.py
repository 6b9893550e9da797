"""Any binary model on an outcome of several levels: one fit for each way of splitting them."""

from collections.abc import Sequence
from dataclasses import replace

from wardlight.core.arrays import Bools, Floats
from wardlight.core.dataset import Outcome
from wardlight.core.fitting.preparation import Preparation
from wardlight.core.fitting.training_set import DesignPlan, TrainingSet
from wardlight.core.models.diagnostics import TrainingDiagnostics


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
        return self._marked[self._levels.y.astype(int)].astype(float)

    def design(self, plan: DesignPlan) -> tuple[Preparation, Floats]:
        return self._levels.design(plan)

    def inner_folds(self, seed: int) -> list[tuple[TrainingSet, TrainingSet]]:
        return [
            (SplitSet(inner, self._marked), SplitSet(held_out, self._marked))
            for inner, held_out in self._levels.inner_folds(seed)
        ]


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
