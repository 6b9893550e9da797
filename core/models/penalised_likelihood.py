"""Newton's method for penalised logistic regression, and the penalty that the evidence favours."""

import math
from functools import cache

import numpy as np
from scipy.optimize import brentq

from wardlight.core.arrays import Floats
from wardlight.core.models.cholesky import Cholesky
from wardlight.core.models.row_blocks import row_blocks

# Newton's method converges so fast that the step which gains this little leaves far less.
EXACT, ROUGH = 1e-11, 1e-3
# Until some score has moved this far, no row's share of the curvature has changed by over 2%.
_STALE = 0.02


class PenalisedLikelihood:
    """Σ log(1 + exp(−target · score)) + penalty · ‖weights‖² / 2, with a free intercept.

    Each `minimise` starts from the last one's answer.
    """

    def __init__(self, X: Floats, target: Floats) -> None:
        self.X, self.target = X, target
        events = np.count_nonzero(target > 0)
        self.weights = np.zeros(X.shape[1])
        self.bias = math.log(events / (len(X) - events))
        self.losses: list[float] = []
        self._move_to(np.full(len(X), self.bias))
        self._measure_curvature()

    def minimise(self, penalty: float, tolerance: float = EXACT) -> None:
        while True:
            gradient = self._gradient + penalty * self.weights
            step = -self._factor(penalty).solve(gradient)
            shift = -self._errors.sum() / self._variance_sum
            gain = shift**2 * self._variance_sum - gradient.dot(step)
            shift -= self._centre.dot(step)
            scores, change = self._scores, self.X @ step + shift
            before = self._loss + penalty * self.weights.dot(self.weights) / 2
            length = 1.0
            while True:
                weights = self.weights + length * step
                self._move_to(scores + length * change)
                after = self._loss + penalty * weights.dot(weights) / 2
                if after <= before * (1 + 1e-13) or length < 1e-12:
                    break
                length /= 2
            self.weights, self.bias = weights, self.bias + length * shift
            self.losses.append(self._loss / len(scores))
            if np.abs(self._scores - self._measured_at).max() > _STALE:
                self._measure_curvature()
            else:
                self._measure_gradient()
            if gain <= tolerance or not after < before:
                return

    def effective_weights(self, penalty: float) -> float:
        return self._effective(self._factor(penalty).inverse_root())

    def best_penalty(self, lowest: float, start: float, highest: float) -> float:
        """Climb the Laplace evidence from `start`, to its peak or to a bound."""
        pull = cache(self._pull)
        low, here, high = math.log(lowest), math.log(start), math.log(highest)
        stride = 1.0
        while pull(here):
            there = min(max(here + stride * pull(here), low), high)
            if there == here:
                return lowest if here == low else highest
            if pull(there) * pull(here) < 0:
                return math.exp(brentq(pull, here, there, xtol=0.02))
            here, stride = there, 2.5 * stride
        return math.exp(here)

    def _pull(self, log_penalty: float) -> float:
        """Has the sign of the evidence's slope, is nearly linear, and is 0 close to the peak."""
        penalty = math.exp(log_penalty)
        self.minimise(penalty, ROUGH)
        root = self._factor(penalty).inverse_root()
        # The penalty moves the weights, and with them the curvature that the evidence charges for.
        drift = penalty * root.dot(self.weights)
        skew = self._variances * np.tanh(self._scores / -2)
        charge = 0.0
        for rows in row_blocks(*self.X.shape):
            whitened = (self.X[rows] - self._centre) @ root.T
            leverage = np.einsum("ij,ij->i", whitened, whitened) + 1 / self._variance_sum
            charge += (leverage * skew[rows]).dot(whitened @ drift)
        up = self._effective(root) + max(charge, 0)
        down = penalty * self.weights.dot(self.weights) + max(-charge, 0)
        pull = math.log(max(up, 1e-300)) - math.log(max(down, 1e-300))
        return pull if abs(pull) > 2e-3 else 0.0

    def _move_to(self, scores: Floats) -> None:
        self._scores = scores
        self._tails = np.exp(-np.abs(scores))
        self._margins = self.target * scores
        self._loss = float((np.log1p(self._tails) - np.minimum(self._margins, 0)).sum())

    def _measure_gradient(self) -> None:
        wrong = np.where(self._margins > 0, self._tails, 1.0) / (1 + self._tails)
        self._errors = -self.target * wrong
        self._gradient = self._errors @ self.X - self._errors.sum() * self._centre

    def _measure_curvature(self) -> None:
        """Centring on the weighted mean separates the intercept from the weights."""
        self._measured_at = self._scores
        self._variances = np.maximum(self._tails / (1 + self._tails) ** 2, 1e-100)
        self._variance_sum = float(self._variances.sum())
        self._centre = self._variances @ self.X / self._variance_sum
        roots = np.sqrt(self._variances)
        self._hessian = np.zeros((len(self.weights),) * 2)
        for rows in row_blocks(*self.X.shape):
            block = self.X[rows] - self._centre
            block *= roots[rows, None]
            self._hessian += block.T @ block
        self._measure_gradient()

    def _factor(self, penalty: float) -> Cholesky:
        # The small relative ridge keeps twin columns factorable under a tiny penalty.
        return Cholesky(self._hessian, penalty + 1e-12 * self._hessian.diagonal())

    def _effective(self, root: Floats) -> float:
        return float(np.einsum("ij,ij->", root @ self._hessian, root))
