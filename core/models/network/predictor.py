"""The network shape of predictor: one hidden layer of tanh units, and a linear output."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.models.row_blocks import row_blocks


@dataclass(frozen=True, eq=False)
class NetworkPredictor:
    hidden_weights: Floats  # units × inputs
    hidden_biases: Floats
    output_weights: Floats
    output_bias: float

    @property
    def holds_patient_rows(self) -> bool:
        return False

    def score(self, X: Floats) -> Floats:
        scores = np.empty(len(X))
        for rows in row_blocks(len(X), len(self.output_weights)):
            # Not BLAS, which rounds a row by its place in the block.
            sums = np.einsum("ij,hj->ih", X[rows], self.hidden_weights) + self.hidden_biases
            scores[rows] = np.einsum("ih,h->i", np.tanh(sums), self.output_weights)
        return scores + self.output_bias

    def check(self, inputs: int) -> None:
        units = self.output_weights.size
        arrays = (self.hidden_weights, self.hidden_biases, self.output_weights)
        if [array.shape for array in arrays] != [(units, inputs), (units,), (units,)]:
            raise ValueError(f"The network's layers do not fit each other and {inputs} inputs.")
        if not all(np.isfinite(part).all() for part in (*arrays, self.output_bias)):
            raise ValueError("The network's weights are not all finite.")
