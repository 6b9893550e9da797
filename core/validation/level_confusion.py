"""The confusion matrix of an outcome with several levels or classes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from wardlight.core.arrays import Ints
from wardlight.core.validation.predictions import Predictions


@dataclass(frozen=True)
class LevelConfusion:
    """`counts[true][given]`, of rows; under repeated validation, their means over the repeats."""

    levels: tuple[str, ...]
    counts: tuple[tuple[float, ...], ...]

    @classmethod
    def of(cls, predictions: Predictions, given: Ints) -> "LevelConfusion":
        levels, repeats = predictions.outcome.levels, predictions.repeat_count
        cell = predictions.y.astype(np.int64) * len(levels) + given
        counts = np.bincount(cell, predictions.weights, len(levels) ** 2).reshape(len(levels), -1)
        return cls(
            levels, tuple(map(tuple, (counts / repeats if repeats > 1 else counts).tolist()))
        )

    def table(self) -> pd.DataFrame:
        true, given = (pd.Index(self.levels, name=name) for name in ("true", "given"))
        return pd.DataFrame(self.counts, true, given)

    @property
    def total(self) -> float:
        return sum(map(sum, self.counts))
