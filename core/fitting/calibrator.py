"""From a model's score to a risk."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import expit, logit, softmax

from wardlight.core.arrays import Floats
from wardlight.core.fitting.chances import from_cumulative

Link = Literal["none", "logistic", "clipped", "exponential", "cloglog", "cumulative", "softmax"]

# A vote of trees can be unanimous, but no patient's risk is exactly 0 or 1.
SMALLEST_VOTED_RISK = 0.001
_LARGEST_POWER = 700.0  # of e that a float holds, with room to add


@dataclass(frozen=True)
class Calibrator:
    """A straight line through the score, then a link. The default changes nothing."""

    link: Link = "none"
    intercept: float = 0.0
    slope: float = 1.0
    # Of a vote's risk, so that 30 trees in 100 reach a threshold of 30% to the last bit.
    decimals: int | None = None
    # The last two links give the chance of each level. Each split then has its own shift, and a
    # row has either one score or one for each split.
    shifts: tuple[float, ...] = ()

    def after(self, earlier: "Calibrator") -> "Calibrator":
        """One line in place of `earlier` and then this one."""
        pairs = zip(self.shifts, earlier.shifts, strict=True)
        return replace(
            self,
            intercept=self.intercept + self.slope * earlier.intercept,
            slope=self.slope * earlier.slope,
            shifts=tuple(own + self.slope * old for own, old in pairs),
        )

    def apply(self, score: Floats) -> Floats:
        line = self.intercept + self.slope * score
        if self.shifts:
            line = (line if line.ndim == 2 else line[:, None]) + self.shifts
            return softmax(line, axis=1) if self.link == "softmax" else from_cumulative(expit(line))
        if self.link == "logistic":
            line = expit(line)
        elif self.link == "cloglog":
            line = -np.expm1(-np.exp(np.minimum(line, 5)))
        elif self.link == "exponential":
            line = np.exp(np.clip(line, -_LARGEST_POWER, _LARGEST_POWER))
        elif self.link == "clipped":
            line = np.clip(line, SMALLEST_VOTED_RISK, 1 - SMALLEST_VOTED_RISK)
        return line if self.decimals is None else line.round(self.decimals)


def log_odds(risk: Floats) -> Floats:
    result: Floats = logit(np.clip(risk, 1e-9, 1 - 1e-9))
    return result


def platt(score: Floats, y: Floats, weights: Floats | None = None) -> Calibrator:
    """Platt scaling of held-out scores. Its softened targets keep separable classes finite."""
    events, others = (np.sum(side * (1 if weights is None else weights)) for side in (y, 1 - y))
    target = np.where(y == 1, (events + 1) / (events + 2), 1 / (others + 2))
    centre, spread = score.mean(), score.std()
    if spread > 1e-12 * max(abs(centre), 1e-12):
        design = np.column_stack([np.ones(len(y)), (score - centre) / spread])
        (intercept, slope), _ = unpenalised_logistic(design, target, weights=weights)
        # A falling line would turn the model's own ranking upside down on the strength of noise.
        if slope > 0:
            slope /= spread
            return Calibrator("logistic", float(intercept - slope * centre), float(slope))
    return Calibrator("logistic", float(logit(np.average(target, weights=weights))), 0.0)


def unpenalised_logistic(
    design: Floats, target: Floats, offset: Floats | float = 0.0, weights: Floats | None = None
) -> tuple[Floats, Floats]:
    """Coefficients and their information matrix, for a column or two and targets from 0 to 1."""
    weight = 1.0 if weights is None else weights

    def loss(coefficients: Floats) -> float:
        line = design @ coefficients + offset
        return float((weight * (np.logaddexp(0, line) - target * line)).sum())

    coefficients = np.zeros(design.shape[1])
    current = loss(coefficients)
    for _ in range(100):
        risk = expit(design @ coefficients + offset)
        information = (design.T * (weight * risk * (1 - risk))) @ design
        step = np.linalg.lstsq(information, design.T @ (weight * (target - risk)))[0]
        while (trial := loss(coefficients + step)) > current:
            step /= 2
        coefficients = coefficients + step
        gain, current = current - trial, trial
        if gain <= 1e-12 * (1 + current):
            break
    return coefficients, information
