"""The linear shape of predictor."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.discreet import Discreet


@dataclass(frozen=True, eq=False)
class LinearPredictor(Discreet):
    weights: Floats
    bias: float

    @property
    def holds_patient_rows(self) -> bool:
        return False

    def decision_function(self, X: Floats) -> Floats:
        # BLAS rounds a row by its place in the block, which would untie identical patients.
        scores: Floats = np.einsum("ij,j->i", X, self.weights)
        return scores + self.bias

    def check(self, inputs: int) -> None:
        if self.weights.shape != (inputs,):
            raise ValueError(f"The weights do not fit {inputs} inputs.")
        if not (np.isfinite(self.weights).all() and np.isfinite(self.bias)):
            raise ValueError("The weights are not all finite.")


@dataclass(frozen=True, eq=False)
class SplitLines(Discreet):
    """The log-odds of every split of an outcome's levels, from one joint fit."""

    lines: tuple[LinearPredictor, ...]
    # Exponential where a line is the log of a class's chance, but for a term that all share.
    link: Literal["logistic", "exponential"] = "logistic"

    @property
    def holds_patient_rows(self) -> bool:
        return False

    def decision_function(self, X: Floats) -> Floats:
        return np.column_stack([line.decision_function(X) for line in self.lines])

    def check(self, inputs: int) -> None:
        for line in self.lines:
            line.check(inputs)
