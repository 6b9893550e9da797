"""Newton's method for penalised logistic regression, and the penalty that the evidence favours."""

import math
from functools import cache

import numpy as np
from scipy.optimize import brentq

from wardlight.core.arrays import Floats
from wardlight.core.models.cholesky import Cholesky
from wardlight.core.models.row_blocks import row_blocks
from wardlight.core.work import checkpoint

# Newton's method converges so fast that the step which gains this little leaves far less.
EXACT, ROUGH = 1e-11, 1e-3
# Until some score has moved this far, no row's share of the curvature has changed by over 2%.
_STALE = 0.02
# A large table's first steps take their curvature from this many rows for each weight.
_SAMPLED = 16
_LARGE_CELLS = 200_000
_MOST_CHEAP_STEPS = 25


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

    def minimise(self, penalty: float, tolerance: float = EXACT) -> None:
        if not self.losses:
            if self.X.size >= _LARGE_CELLS and len(self.X) > 2 * _SAMPLED * len(self.weights):
                self._approach(penalty)
            self._measure_curvature()
        while True:
            gradient = self._gradient + penalty * self.weights
            step = -self._factor(penalty).solve(gradient)
            shift = -self._errors.sum() / self._variance_sum
            gain = shift**2 * self._variance_sum - gradient.dot(step)
            shift -= self._centre.dot(step)
            length = self._advance(step, shift, penalty)
            if np.abs(self._scores - self._measured_at).max() > _STALE:
                self._measure_curvature()
            else:
                self._measure_gradient()
            if gain <= tolerance or not length:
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

    def _approach(self, penalty: float) -> None:
        """Cheap BFGS steps, after which Newton's method seldom needs the curvature twice."""
        sizes = np.einsum("ij,ij->i", self.X, self.X) + 1
        gradient, gain = self._full_gradient(penalty), math.inf
        for taken in range(_MOST_CHEAP_STEPS):
            checkpoint()
            if gain > self._loss / 10:
                inverse = self._sampled_inverse_hessian(sizes, penalty)
            # Where events are rare, a whole first step overshoots.
            step = inverse @ gradient * (-1.0 if taken else -0.5)
            gain = -gradient.dot(step)
            length = self._advance(step[:-1], step[-1], penalty)
            step, rise = length * step, self._full_gradient(penalty) - gradient
            bend, guess = rise.dot(step), inverse @ rise
            # A step cut so short shows that the sample missed something.
            if gain < ROUGH or length < 0.1 or bend <= 0:
                return
            half = np.outer(step, (1 + rise.dot(guess) / bend) / 2 * step - guess) / bend
            gradient, inverse = gradient + rise, inverse + half + half.T

    def _full_gradient(self, penalty: float) -> Floats:
        """By the weights and then the intercept."""
        errors = self._row_errors()
        return np.append(errors @ self.X + penalty * self.weights, errors.sum())

    def _sampled_inverse_hessian(self, sizes: Floats, penalty: float) -> Floats:
        """Rows are taken by their share of the Hessian's trace, which keeps rare findings in."""
        count = _SAMPLED * (len(self.weights) + 1)
        totals = np.cumsum(sizes * self._tails / (1 + self._tails) ** 2)
        share = totals[-1] / count
        rows = totals.searchsorted((np.arange(count) + 0.5) * share)
        sample = np.column_stack([self.X[rows], np.ones(count)])
        sample *= np.sqrt(share / sizes[rows, None])
        hessian = sample.T @ sample
        ridge = np.append(np.full(len(self.weights), penalty), 0.0)
        root = Cholesky(hessian, ridge + 1e-10 * hessian.diagonal()).inverse_root()
        return root.T @ root

    def _advance(self, step: Floats, shift: float, penalty: float) -> float:
        """Halve the step until it does no harm. The share taken, or 0 if it gained nothing."""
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
        return length if after < before else 0.0

    def _move_to(self, scores: Floats) -> None:
        self._scores = scores
        self._tails = np.exp(-np.abs(scores))
        self._margins = self.target * scores
        self._loss = float((np.log1p(self._tails) - np.minimum(self._margins, 0)).sum())

    def _row_errors(self) -> Floats:
        wrong = np.maximum(self._tails, self._margins <= 0) / (1 + self._tails)
        return np.asarray(-self.target * wrong)

    def _measure_gradient(self) -> None:
        self._errors = self._row_errors()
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
