"""LPBoost (Demiriz, Bennett and Shawe-Taylor): the weights are the linear program's own."""

from collections.abc import Callable

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.models.trees.corrective import CorrectiveBooster, Corrector
from wardlight.core.models.trees.margin_program import MarginProgram


class LPBoost(CorrectiveBooster):
    def corrector(self, start: Floats, caps: Floats) -> Corrector:
        return _HardestWeights(caps)


class _HardestWeights:
    def __init__(self, caps: Floats) -> None:
        self._program = MarginProgram(caps)
        self._says = np.ones(1)

    def add(self, margins: Floats, goal: float) -> Floats | None:
        self._program.add(margins)
        margin, self._says, weights = self._program.solve()
        return None if margin >= goal else weights

    def says_so_far(self) -> Callable[[], Floats]:
        return self._says.copy
