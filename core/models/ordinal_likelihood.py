"""Newton's method for penalised proportional odds: P(level ≥ k) = expit(score − cut point k)."""

import math

import numpy as np
from scipy.special import expit, logit

from wardlight.core.arrays import Floats
from wardlight.core.models.cholesky import Cholesky
from wardlight.core.models.penalised_likelihood import EXACT, ROUGH, PenalisedLikelihood
from wardlight.core.models.row_blocks import row_blocks


class OrdinalLikelihood(PenalisedLikelihood):
    """`levels` run from 0, and each occurs. The cut points are free, and the weights penalised.

    A row's chance is expit(a) · expit(−b) · (1 − exp(b − a)), where a and b are its score less the
    cut points below and above its level. As a product it loses no digits in the tails.
    """

    def __init__(self, X: Floats, levels: Floats) -> None:
        self.means = X.mean(axis=0)
        self.X, self._levels = X - self.means, levels.astype(np.int64)
        self._counts = np.bincount(self._levels)
        self.weights, self.bias = np.zeros(X.shape[1]), 0.0
        self.losses = []
        self._place(np.zeros(len(X)), logit(self._counts.cumsum()[:-1] / len(X)))
        self._measure()

    @property
    def cut_points(self) -> Floats:
        """For the columns as they were given."""
        return np.asarray(self._cuts + self.means @ self.weights)

    @property
    def log_likelihood(self) -> float:
        return -self._loss

    def row_gradients(self) -> Floats:
        """Of each row's loss, by the weights and then the cut points, for the centred columns."""
        rows, by_cut = np.arange(len(self.X)), np.zeros((len(self.X), len(self._cuts) + 2))
        by_cut[rows, self._levels] = self._by_lower
        by_cut[rows, self._levels + 1] = self._by_upper
        return np.hstack([self.X * -by_cut.sum(axis=1, keepdims=True), by_cut[:, 1:-1]])

    def minimise(self, penalty: float, tolerance: float = EXACT) -> None:
        count = len(self.weights)
        ridge = np.r_[np.full(count, penalty), np.zeros(len(self._cuts))]
        while True:
            gradient = self._gradient + ridge * np.r_[self.weights, self._cuts]
            shift = ridge + 1e-12 * self.information.diagonal() + 1e-300
            step = -Cholesky(self.information, shift).solve(gradient)
            before = self._loss + penalty * self.weights.dot(self.weights) / 2
            scores, cuts, change, length = self._scores, self._cuts, self.X @ step[:count], 1.0
            while True:
                weights = self.weights + length * step[:count]
                self._place(scores + length * change, cuts + length * step[count:])
                after = self._loss + penalty * weights.dot(weights) / 2
                if after <= before * (1 + 1e-13) or length < 1e-12:
                    break
                length /= 2
            self.weights = weights
            self.losses.append(self._loss / len(scores))
            self._measure()
            if -gradient.dot(step) <= tolerance or not after < before:
                return

    def _pull(self, log_penalty: float) -> float:
        """MacKay's balance between the effective weights and the size of the weights."""
        penalty = math.exp(log_penalty)
        self.minimise(penalty, ROUGH)
        up, down = self.effective_weights(penalty), penalty * self.weights.dot(self.weights)
        pull = math.log(max(up, 1e-300)) - math.log(max(down, 1e-300))
        return pull if abs(pull) > 2e-3 else 0.0

    def _place(self, scores: Floats, cuts: Floats) -> None:
        self._scores, self._cuts, gaps = scores, cuts, np.diff(cuts)
        if (gaps <= 0).any():
            self._loss = math.inf
            return
        bounds = np.r_[-np.inf, cuts, np.inf]
        self._short = bounds[self._levels] - scores
        self._beyond = scores - bounds[self._levels + 1]
        tails = np.logaddexp(0, self._short).sum() + np.logaddexp(0, self._beyond).sum()
        self._loss = float(tails - self._counts[1:-1] @ np.log(-np.expm1(-gaps)))

    def _measure(self) -> None:
        """The gradient, and the `information` of the weights and cut points of centred columns."""
        levels, count, width = self._levels, len(self._counts), self.X.shape[1]
        short, beyond = expit(self._short), expit(self._beyond)
        lower, upper = short * (1 - short), beyond * (1 - beyond)
        spread = np.r_[0.0, np.exp(-np.diff(self._cuts)) / -np.expm1(-np.diff(self._cuts)), 0.0]
        self._by_lower, self._by_upper = short + spread[levels], -beyond - spread[levels]

        def by_cut(below: Floats, above: Floats) -> Floats:
            sums = np.bincount(levels, below, count)[1:] + np.bincount(levels, above, count)[:-1]
            return np.asarray(sums, float)

        self._gradient = np.r_[(beyond - short) @ self.X, by_cut(self._by_lower, self._by_upper)]
        bend = self._counts * spread * (1 + spread)
        of_cuts = np.diag(by_cut(lower, upper) + bend[1:] + bend[:-1] + 1e-12)
        of_cuts -= np.diag(bend[1:-1], 1) + np.diag(bend[1:-1], -1)
        of_weights, across = np.zeros((width, width)), np.zeros((width, count - 1))
        cut = np.arange(1, count)
        for rows in row_blocks(*self.X.shape):
            level, block = levels[rows, None], self.X[rows]
            shares = lower[rows, None] * (level == cut) + upper[rows, None] * (level == cut - 1)
            across -= block.T @ shares
            block = block * np.sqrt(lower[rows] + upper[rows])[:, None]
            of_weights += block.T @ block
        self.information = np.block([[of_weights, across], [across.T, of_cuts]])
        # With the cut points profiled out, as the evidence needs it.
        self._hessian = of_weights - across @ np.linalg.solve(of_cuts, across.T)
