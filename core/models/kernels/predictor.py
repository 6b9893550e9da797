"""The kernel-expansion shape of predictor."""

from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.discreet import Discreet
from wardlight.core.models.kernels.functions import Kernel, gaussian, kernel_blocks, pair_blocks

# With k the kernel between a row and each centre: the sum k·weights, the mean k·weights / k·masses,
# or the log-odds of such a mean of −1s and +1s.
Combination = Literal["sum", "mean", "log_odds"]

HIGHEST_DEGREE = 5
NARROWEST_WIDTH = 1e-100
# The log-odds is of the mean shrunk by this, or a few unanimous rows would steer its calibration.
SHRINKAGE = 0.95


@dataclass(frozen=True, eq=False)
class KernelPredictor(Discreet):
    centres: Floats  # training rows
    weights: Floats
    bias: float
    width: float
    kernel: Kernel = "gaussian"
    degree: int = 1
    combination: Combination = "sum"
    masses: Floats = field(default_factory=lambda: np.empty(0))  # for a mean: rows per centre

    @property
    def holds_patient_rows(self) -> bool:
        return True

    def decision_function(self, X: Floats) -> Floats:
        scores = np.empty(len(X))
        if self.combination == "sum":
            for rows, block in kernel_blocks(X, self.centres, self.kernel, self.width, self.degree):
                scores[rows] = _row_sums(block, self.weights)
        else:
            for rows, distances in pair_blocks(X, self.centres):
                scores[rows] = self.means(beyond_nearest(distances))
        if self.combination == "log_odds":
            scores = 2 * np.arctanh(SHRINKAGE * scores.clip(-1.0, 1.0))
        return scores + self.bias

    def means(self, excess: Floats) -> Floats:
        """Weighted means, from the squared distances that `beyond_nearest` gives."""
        block = gaussian(excess, self.width)
        return _row_sums(block, self.weights) / _row_sums(block, self.masses)

    def check(self, inputs: int) -> None:
        if self.kernel not in get_args(Kernel) or self.combination not in get_args(Combination):
            raise ValueError("The kernel is of an unknown kind.")
        is_mean = self.combination != "sum"
        count = self.weights.size
        if (
            self.centres.shape != (count, inputs)
            or self.weights.shape != (count,)
            or self.masses.shape != (count if is_mean else 0,)
        ):
            raise ValueError(f"The centres and their weights do not fit {inputs} inputs.")
        numbers = (self.centres, self.weights, self.masses, self.bias, self.width)
        if not all(np.isfinite(part).all() for part in numbers):
            raise ValueError("The centres and their weights are not all finite.")
        if not NARROWEST_WIDTH <= self.width <= 1 / NARROWEST_WIDTH:
            raise ValueError("The kernel's width is out of range.")
        if not isinstance(self.degree, int) or not 1 <= self.degree <= HIGHEST_DEGREE:
            raise ValueError("The kernel's degree is out of range.")
        if is_mean and not (self.kernel == "gaussian" and count and self.masses.min() >= 1):
            raise ValueError("The centres do not form a weighted mean.")


def beyond_nearest(squared_distances: Floats) -> Floats:
    """Subtract each row's least, in place. No mean changes, and a far row's is no longer 0/0."""
    squared_distances -= squared_distances.min(axis=1, keepdims=True)
    return squared_distances


def _row_sums(block: Floats, weights: Floats) -> Floats:
    # One dot product per row: a matrix product would round a row by its place in the block.
    sums: Floats = np.vecdot(block, weights)
    return sums
