"""A network's squared error on some rows, with the derivatives that each optimiser needs.

The weights are one vector: each hidden unit's input weights and bias, then the output weights,
then the output bias.
"""

from functools import cached_property

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.models.optimisers.linearised import Dual, Linearised, Primal
from wardlight.core.models.row_blocks import row_blocks

# Levenberg-Marquardt factors no matrix with more rows than this.
LARGEST_MATRIX = 500
# It measures curvature on this many rows, or four for each weight if that is more.
_CURVATURE_ROWS = 1500


def nguyen_widrow(inputs: int, units: int, random: np.random.Generator) -> Floats:
    """Starting weights whose units' active ranges tile inputs that span 2."""
    length = 1.4 * units ** (1 / inputs)
    hidden = random.uniform(-1, 1, (units, inputs))
    hidden *= length / np.linalg.norm(hidden, axis=1, keepdims=True)
    places = np.linspace(-1, 1, units) if units > 1 else np.zeros(1)
    biases = length * places * np.sign(hidden[:, 0])
    # Small, so that training which stops early has no random function left to unlearn.
    output = random.uniform(-0.1, 0.1, units + 1)
    return np.concatenate([np.column_stack([hidden, biases]).ravel(), output])


def weight_count(inputs: int, units: int) -> int:
    return units * (inputs + 2) + 1


def layers(weights: Floats, units: int) -> tuple[Floats, Floats, float]:
    """Views of the hidden layer (biases last), the output weights and the output bias."""
    return weights[: -units - 1].reshape(units, -1), weights[-units - 1 : -1], weights[-1]


class NetworkLoss:
    """`inputs` ends in a column of ones, and its rows are in random order."""

    def __init__(self, inputs: Floats, target: Floats, units: int) -> None:
        self.inputs, self.target, self.units = inputs, target, units
        self.rows = len(target)
        self.weight_count = weight_count(inputs.shape[1] - 1, units)
        self._weights: Floats | None = None

    def part(self, rows: slice) -> "NetworkLoss":
        return NetworkLoss(self.inputs[rows], self.target[rows], self.units)

    def squared_error(self, weights: Floats) -> float:
        self._forward(weights)
        return float(self._errors.dot(self._errors))

    def mean_and_gradient(self, weights: Floats) -> tuple[float, Floats]:
        mean = self.squared_error(weights) / self.rows
        pulls = self._errors * (2 / self.rows)
        return mean, self._backward(self._hidden, self._slopes(weights), pulls)

    @cached_property
    def curvature_rows(self) -> int:
        """How many of the first rows stand in for all in JᵀJ. Errors and gradients use all."""
        if self.weight_count > LARGEST_MATRIX:
            return min(self.rows, LARGEST_MATRIX)
        return min(self.rows, max(_CURVATURE_ROWS, 4 * self.weight_count))

    def linearise(self, weights: Floats) -> Linearised:
        dual = self.curvature_rows < self.weight_count
        return self.dual(weights) if dual else self.primal(weights)

    def primal(self, weights: Floats) -> Primal:
        self._forward(weights)
        slopes, count = self._slopes(weights), self.curvature_rows
        gram = np.zeros((self.weight_count,) * 2)
        for rows in row_blocks(count, self.weight_count, at_least=1024):
            inputs = self.inputs[rows].T.copy()
            block = np.ones((self.weight_count, inputs.shape[1]))  # of Jᵀ
            by_unit = block[: -self.units - 1].reshape(self.units, *inputs.shape)
            np.multiply(slopes[:, None, rows], inputs, out=by_unit)
            block[-self.units - 1 : -1] = self._hidden[:, rows]
            gram += block @ block.T
        gram *= self.rows / count
        return Primal(gram, self._backward(self._hidden, slopes, self._errors))

    def dual(self, weights: Floats) -> Dual:
        self._forward(weights)
        count = self.curvature_rows
        all_slopes = self._slopes(weights)
        gradient = self._backward(self._hidden, all_slopes, self._errors)
        inputs, hidden, slopes = self.inputs[:count], self._hidden[:, :count], all_slopes[:, :count]
        # The copies steer NumPy off its symmetric product, which is slower on so few units.
        gram = slopes.T.copy() @ slopes
        gram *= self._input_products
        gram += hidden.T.copy() @ hidden
        gram += 1
        scale = (self.rows / count) ** 0.5

        def times(direction: Floats) -> Floats:
            first, second, bias = layers(direction, self.units)
            change = np.einsum("hi,hi->i", first @ inputs.T, slopes) + second @ hidden + bias
            return np.asarray(scale * change)

        def transposed_times(values: Floats) -> Floats:
            return self._backward(hidden, slopes, scale * values)

        if count == self.rows:
            return Dual(gram, gradient, self._errors, times, transposed_times)
        return Dual(gram * scale**2, gradient, np.zeros(count), times, transposed_times, gradient)

    @cached_property
    def _input_products(self) -> Floats:
        inputs = self.inputs[: self.curvature_rows]
        return inputs @ inputs.T

    def _forward(self, weights: Floats) -> None:
        # An accepted trial step is linearised next, so the last pass is kept.
        if weights is not self._weights:
            first, second, bias = layers(weights, self.units)
            sums = first @ self.inputs.T
            self._hidden: Floats = np.tanh(sums, out=sums)  # units × rows
            self._errors: Floats = second @ self._hidden + (bias - self.target)
            self._weights = weights

    def _slopes(self, weights: Floats) -> Floats:
        """The output's derivative by each unit's summed input."""
        slopes = np.square(self._hidden)
        slopes -= 1
        slopes *= -weights[-self.units - 1 : -1, None]
        return slopes

    def _backward(self, hidden: Floats, slopes: Floats, values: Floats) -> Floats:
        """Jᵀ·values, over as many of the first rows as there are values."""
        first = (slopes * values) @ self.inputs[: len(values)]
        return np.concatenate([first.ravel(), hidden @ values, [values.sum()]])
