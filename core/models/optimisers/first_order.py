"""Gradient descent and Adam: the optimisers with a learning rate, which can therefore diverge."""

import math
from collections.abc import Callable

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.models.optimisers.steps import Objective, Step, Steps, Stop

# A loss this many times the starting one (or 1, if that is more) counts as divergence.
RUNAWAY = 1e12


def gradient_descent(
    objective: Objective, start: Floats, rate: float, tolerance: float = 1e-8
) -> Steps:
    """Step against the gradient until its length is at most `tolerance`."""
    return _descend(objective, start, lambda gradient: rate * gradient, tolerance)


def adam(objective: Objective, start: Floats, rate: float, tolerance: float = 1e-8) -> Steps:
    """Adam with its usual constants. `objective` may answer for a new batch at each call."""
    mean, square = np.zeros_like(start), np.zeros_like(start)
    count = 0

    def move(gradient: Floats) -> Floats:
        nonlocal mean, square, count
        count += 1
        mean *= 0.9
        mean += 0.1 * gradient
        square *= 0.999
        square += 0.001 * gradient * gradient
        # Both bias corrections are folded into scalars, which spares two passes over the arrays.
        root = math.sqrt(1 - 0.999**count)
        return (rate * root / (1 - 0.9**count)) * mean / (np.sqrt(square) + 1e-8 * root)

    return _descend(objective, start, move, tolerance)


def _descend(
    objective: Objective, weights: Floats, move: Callable[[Floats], Floats], tolerance: float
) -> Steps:
    loss, gradient = objective(weights)
    ceiling = RUNAWAY * max(abs(loss), 1.0)
    while True:
        yield Step(weights, loss)
        if gradient.dot(gradient) <= tolerance**2:
            return Stop.CONVERGED
        weights = weights - move(gradient)
        loss, gradient = objective(weights)
        if not loss <= ceiling:
            return Stop.DIVERGED
