"""The kernel-expansion shape of predictor."""

from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np

from core.arrays import Floats
from core.models.kernels.functions import Kernel, gaussian, kernel_blocks, pair_blocks

# With k the kernel between a row and each centre:
# sum: k·weights.  ratio: k·weights / k·divisors.  log_ratio: the logarithm of that.
Combination = Literal["sum", "ratio", "log_ratio"]

HIGHEST_DEGREE = 5
NARROWEST_WIDTH = 1e-100
# Added to both sides of a log ratio, in which the nearest centre counts as 1.
LOG_RATIO_FLOOR = 1e-6


@dataclass(frozen=True, eq=False)
class KernelPredictor:
    centres: Floats  # training rows
    weights: Floats
    bias: float
    width: float
    kernel: Kernel = "gaussian"
    degree: int = 1
    combination: Combination = "sum"
    divisors: Floats = field(default_factory=lambda: np.empty(0))  # ratios only

    @property
    def holds_patient_rows(self) -> bool:
        return True

    def score(self, X: Floats) -> Floats:
        scores = np.empty(len(X))
        if self.combination == "sum":
            for rows, block in kernel_blocks(X, self.centres, self.kernel, self.width, self.degree):
                scores[rows] = _row_sums(block, self.weights)
        else:
            for rows, distances in pair_blocks(X, self.centres):
                scores[rows] = self.ratios(beyond_nearest(distances))
        return scores + self.bias

    def ratios(self, excess: Floats) -> Floats:
        """Scores from the squared distances that `beyond_nearest` gives."""
        block = gaussian(excess, self.width)
        above, below = _row_sums(block, self.weights), _row_sums(block, self.divisors)
        if self.combination == "ratio":
            return above / below
        return np.log((above + LOG_RATIO_FLOOR) / (below + LOG_RATIO_FLOOR))

    def check(self, inputs: int) -> None:
        if self.kernel not in get_args(Kernel) or self.combination not in get_args(Combination):
            raise ValueError("The kernel is of an unknown kind.")
        is_ratio = self.combination != "sum"
        count = self.weights.size
        if (
            self.centres.shape != (count, inputs)
            or self.weights.shape != (count,)
            or self.divisors.shape != (count if is_ratio else 0,)
        ):
            raise ValueError(f"The centres and their weights do not fit {inputs} inputs.")
        numbers = (self.centres, self.weights, self.divisors, self.bias, self.width)
        if not all(np.isfinite(part).all() for part in numbers):
            raise ValueError("The centres and their weights are not all finite.")
        if not NARROWEST_WIDTH <= self.width <= 1 / NARROWEST_WIDTH:
            raise ValueError("The kernel's width is out of range.")
        if not isinstance(self.degree, int) or not 1 <= self.degree <= HIGHEST_DEGREE:
            raise ValueError("The kernel's degree is out of range.")
        if is_ratio and not (self.kernel == "gaussian" and count and self._ratio_is_defined()):
            raise ValueError("The centres do not form a weighted mean.")

    def _ratio_is_defined(self) -> bool:
        if self.combination == "ratio":
            return bool(self.divisors.min() > 0)
        return bool(min(self.weights.min(), self.divisors.min()) >= 0)


def beyond_nearest(squared_distances: Floats) -> Floats:
    """Subtract each row's least, in place. No ratio changes, and a far row's is no longer 0/0."""
    squared_distances -= squared_distances.min(axis=1, keepdims=True)
    return squared_distances


def _row_sums(block: Floats, weights: Floats) -> Floats:
    # One dot product per row: a matrix product would round a row by its place in the block.
    sums: Floats = np.vecdot(block, weights)
    return sums
