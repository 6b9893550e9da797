"""The network shape of predictor: one hidden layer of tanh units, and a linear output."""

from dataclasses import dataclass

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.discreet import Discreet
from wardlight.core.jit import kernel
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
            sums = _hidden_sums(np.ascontiguousarray(X[rows]), by_input, self.hidden_biases)
            scores[rows] = np.einsum("ih,h->i", np.tanh(sums, out=sums), self.output_weights)
        return scores + self.output_bias

    def check(self, inputs: int) -> None:
        units = self.output_weights.size
        arrays = (self.hidden_weights, self.hidden_biases, self.output_weights)
        if [array.shape for array in arrays] != [(units, inputs), (units,), (units,)]:
            raise ValueError(f"The network's layers do not fit each other and {inputs} inputs.")
        if not all(np.isfinite(part).all() for part in (*arrays, self.output_bias)):
            raise ValueError("The network's weights are not all finite.")


@kernel()
def _hidden_sums(X: Floats, by_input: Floats, biases: Floats) -> Floats:
    """Not BLAS, which rounds a row by its place in the block."""
    sums, fours = np.empty((len(X), len(biases))), X.shape[1] // 4 * 4
    for row in range(len(X)):
        for unit in range(len(biases)):
            sums[row, unit] = biases[unit]
        # Four inputs at a time, since storing the sums costs more than adding to them.
        for at in range(0, fours, 4):
            a, b, c, d = X[row, at], X[row, at + 1], X[row, at + 2], X[row, at + 3]
            for unit in range(len(biases)):
                first = a * by_input[at, unit] + b * by_input[at + 1, unit]
                sums[row, unit] += first + (c * by_input[at + 2, unit] + d * by_input[at + 3, unit])
        for column in range(fours, X.shape[1]):
            value = X[row, column]
            for unit in range(len(biases)):
                sums[row, unit] += value * by_input[column, unit]
    return sums
