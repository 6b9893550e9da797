"""Simulated populations, and what is true of a model in them. Only the limits are the product's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from wardlight.core.arrays import Floats
from wardlight.core.dataset import Dataset, Feature, Outcome
from wardlight.core.validation.benefit_finding import SLIGHT_GAIN, SLIGHT_R2
from wardlight.core.validation.calibration import PATIENTS_PER_GROUP
from wardlight.core.validation.calibration_finding import (
    RIGHT_BIAS,
    RIGHT_RATIO,
    WRONG_BIAS,
    WRONG_RATIO,
    WRONG_RISK,
)

_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Simulated:
    sample: Dataset
    expected: Floats  # each row's true risk, or its expected outcome


@dataclass(frozen=True)
class Population:
    """`line` and `bend` are the SDs of a weighted sum and of an interaction, in log-odds.

    With no `rate` the outcome is continuous, and they are in SDs of its noise.
    """

    rate: float | None
    predictors: int
    line: float = 0.0
    bend: float = 0.0
    is_skewed: bool = False  # a third of the columns log-normal, a third yes/no; skewed noise
    rows_each: int = 1  # a patient's rows are alike, and share their outcome or its noise

    @property
    def outcome(self) -> Outcome:
        return Outcome("y", "continuous") if self.rate is None else Outcome("y", "binary", "1", "0")

    def cohort(self, count: int, random: np.random.Generator) -> Simulated:
        patient = np.repeat(np.arange(count), self.rows_each)
        causes = random.standard_normal((count, self.predictors))
        signal = self._signal(causes)
        expected = signal if self.rate is None else expit(signal + self._intercept)
        X, y = self._recorded(causes[patient], random), self.outcomes(expected, random)[patient]
        features = tuple(Feature(f"x{index}") for index in range(self.predictors))
        return Simulated(Dataset(X, y, patient, features, self.outcome), expected[patient])

    def outcomes(self, expected: Floats, random: np.random.Generator) -> Floats:
        if self.rate is not None:
            return (random.random(len(expected)) < expected).astype(np.float64)
        if self.is_skewed:
            return expected + random.exponential(size=len(expected)) - 1
        return expected + random.standard_normal(len(expected))

    def _recorded(self, causes: Floats, random: np.random.Generator) -> Floats:
        X = causes.copy()
        if self.rows_each > 1:
            X += 0.5 * random.standard_normal(X.shape)
        if self.is_skewed:
            X[:, 1::3], X[:, 2::3] = np.exp(0.7 * X[:, 1::3]), X[:, 2::3] > 0.5
        return X

    def _signal(self, causes: Floats) -> Floats:
        weights = 1 / np.arange(1, self.predictors + 1)
        line = causes @ weights / np.linalg.norm(weights)
        signal: Floats = self.line * line + self.bend * causes[:, 0] * causes[:, 1]
        return signal

    @cached_property
    def _intercept(self) -> float:
        signal = self._signal(np.random.default_rng(0).standard_normal((100_000, self.predictors)))
        return float(brentq(lambda level: expit(signal + level).mean() - self.rate, -20, 20))


@dataclass(frozen=True, eq=False)
class Truth:
    """A model's predictions for many new patients, beside their true risks or expected outcomes."""

    predicted: Floats
    expected: Floats
    is_binary: bool

    def claims(self, cut: float, size: int) -> dict[str, tuple[bool, bool]]:
        """For each finding: would a pass be true, and would a failure?"""
        return {"calibration": self._calibration(size), "benefit": self.benefit(cut)}

    def benefit(self, cut: float) -> tuple[bool, bool]:
        if self.is_binary:
            gain = self.gain(cut) if 0 < cut < 1 else 0
            return gain > _ROUNDING, gain < SLIGHT_GAIN
        return self.r2 > 0, self.r2 < SLIGHT_R2

    def against(self, baseline: "Truth") -> dict[str, tuple[bool, bool]]:
        is_better = self.error < baseline.error and self.beats_chance
        return {"baseline": (is_better, self.error > baseline.error)}

    @cached_property
    def error(self) -> float:
        """The squared error, less the part that no model could avoid."""
        return float(np.square(self.predicted - self.expected).mean())

    @property
    def r2(self) -> float:
        return float(1 - (self.error + 1) / (self.expected.var() + 1))

    @cached_property
    def auroc(self) -> float:
        _, rank = np.unique(self.predicted, return_inverse=True)
        events, others = np.bincount(rank, self.expected), np.bincount(rank, 1 - self.expected)
        return float(events @ (others.cumsum() - others / 2) / (events.sum() * others.sum()))

    @property
    def beats_chance(self) -> bool:
        return self.auroc > 0.5 + _ROUNDING if self.is_binary else self.r2 > 0

    def gain(self, cut: float) -> float:
        """Net benefit beyond treating all or none, as a share of a perfect model's."""
        worth = self.expected - (1 - self.expected) * cut / (1 - cut)
        without, with_it = max(worth.mean(), 0), (worth * (self.predicted >= cut)).mean()
        return float((with_it - without) / (self.expected.mean() - without))

    def sensitivity(self, cut: float) -> float:
        return float(self.expected[self.predicted >= cut].sum() / self.expected.sum())

    def _calibration(self, size: int) -> tuple[bool, bool]:
        slope, mean, true = _times_off(self._slope()), self.predicted.mean(), self.expected.mean()
        if self.is_binary:
            level = _times_off(true / mean if true <= 0.5 else (1 - true) / (1 - mean))
            is_right = level < RIGHT_RATIO
            is_wrong = level > WRONG_RATIO or self._misjudgement(size) > WRONG_RISK
        else:
            level = abs(mean - true) / np.sqrt(self.expected.var() + 1)
            is_right, is_wrong = level < RIGHT_BIAS, level > WRONG_BIAS
        return is_right and slope < RIGHT_RATIO, is_wrong or slope > WRONG_RATIO

    def _slope(self) -> float:
        """One prediction for everyone has no slope to be wrong."""
        if np.ptp(self.predicted) < _ROUNDING:
            return 1.0
        if not self.is_binary:
            return float(np.cov(self.predicted, self.expected)[0, 1] / self.predicted.var(ddof=1))
        odds = logit(np.clip(self.predicted, 1e-9, 1 - 1e-9))
        design = np.column_stack([np.ones(len(odds)), (odds - odds.mean()) / odds.std()])
        line = np.array([logit(self.expected.mean()), 0.0])
        for _ in range(7):
            risk = expit(design @ line)
            information = (design.T * risk * (1 - risk)) @ design
            line += np.linalg.solve(information, (self.expected - risk) @ design)
        return float(line[1] / odds.std())

    def _misjudgement(self, size: int) -> float:
        """The widest gap between predicted and true risk, in the groups of a cohort that size."""
        count = min(size // PATIENTS_PER_GROUP, 10)
        edges = np.quantile(self.predicted, np.arange(1, count) / count)
        group = np.searchsorted(edges, self.predicted)
        gaps = np.bincount(group, self.predicted - self.expected)
        return float(np.abs(gaps / np.maximum(np.bincount(group), 1)).max())


def _times_off(ratio: float) -> float:
    return max(ratio, 1 / ratio) if ratio > 0 else np.inf
