"""The network shape of predictor: one hidden layer of tanh units, and a linear output."""

from dataclasses import dataclass

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.discreet import Discreet
from wardlight.core.models.row_blocks import row_blocks


@dataclass(frozen=True, eq=False)
class NetworkPredictor(Discreet):
    hidden_weights: Floats  # units × inputs
    hidden_biases: Floats
    output_weights: Floats
    output_bias: float

    @property
    def holds_patient_rows(self) -> bool:
        return False

    def decision_function(self, X: Floats) -> Floats:
        scores, by_input = np.empty(len(X)), np.ascontiguousarray(self.hidden_weights.T)
        if X.shape[1] != len(by_input):
            raise ValueError(f"The network takes {len(by_input)} inputs.")
        for rows in row_blocks(len(X), len(self.output_weights)):
            # One product per row: a matrix product would round a row by its place in the block.
            sums = (np.ascontiguousarray(X[rows])[:, None] @ by_input)[:, 0] + self.hidden_biases
            scores[rows] = np.einsum("ih,h->i", np.tanh(sums, out=sums), self.output_weights)
        return scores + self.output_bias

    def check(self, inputs: int) -> None:
        units = self.output_weights.size
        arrays = (self.hidden_weights, self.hidden_biases, self.output_weights)
        if [array.shape for array in arrays] != [(units, inputs), (units,), (units,)]:
            raise ValueError(f"The network's layers do not fit each other and {inputs} inputs.")
        if not all(np.isfinite(part).all() for part in (*arrays, self.output_bias)):
            raise ValueError("The network's weights are not all finite.")
