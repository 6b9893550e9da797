"""Conjugate gradient for quadratics, and Møller's scaled form for any smooth loss."""

import math
from collections.abc import Callable
from itertools import count

from wardlight.core.arrays import Floats
from wardlight.core.models.optimisers.steps import Objective, Step, Steps, Stop

_PROBE = 5e-5  # length of the step over which curvature is measured
_FIRST_DAMPING = 5e-7
_MOST_DAMPING = 1e100


def conjugate_gradient(
    objective: Objective,
    hessian_times: Callable[[Floats], Floats],
    start: Floats,
    tolerance: float = 1e-10,
) -> Steps:
    """Minimise a quadratic until the gradient's length is at most `tolerance`."""
    weights = start
    loss, gradient = objective(weights)
    direction = -gradient
    while True:
        yield Step(weights, loss)
        if gradient.dot(gradient) <= tolerance**2:
            return Stop.CONVERGED
        bent = hessian_times(direction)
        curvature = direction.dot(bent)
        if curvature <= 0:
            return Stop.STALLED
        length = -direction.dot(gradient) / curvature
        weights = weights + length * direction
        gradient = gradient + length * bent
        direction = direction * (gradient.dot(bent) / curvature) - gradient
        loss, _ = objective(weights)


def scaled_conjugate_gradient(
    objective: Objective, start: Floats, tolerance: float = 1e-6
) -> Steps:
    """A rejected step is yielded too, with the weights unchanged, since it counts as an epoch."""
    weights, damping = start, _FIRST_DAMPING
    loss, gradient = objective(weights)
    direction = -gradient
    curvature: float | None = None
    for iteration in count(1):
        yield Step(weights, loss)
        if gradient.dot(gradient) <= tolerance**2:
            return Stop.CONVERGED
        if damping > _MOST_DAMPING:
            break
        slope = -float(direction.dot(gradient))
        if slope**2 == 0:
            direction, slope, curvature = -gradient, float(gradient.dot(gradient)), None
        square = float(direction.dot(direction))
        if curvature is None:
            probe = _PROBE / math.sqrt(square)
            _, nearby = objective(weights + probe * direction)
            curvature = float(direction.dot(nearby - gradient)) / probe
        damped = curvature + damping * square
        if damped <= 0:
            damping, damped = -2 * curvature / square, -curvature
        trial = weights + (slope / damped) * direction
        trial_loss, trial_gradient = objective(trial)
        fit = 2 * damped * (loss - trial_loss) / slope**2 if math.isfinite(trial_loss) else -1.0
        if fit >= 0:
            restart = iteration % len(weights) == 0
            carried = 0.0 if restart else trial_gradient.dot(trial_gradient - gradient) / slope
            direction = carried * direction - trial_gradient
            weights, loss, gradient, curvature = trial, trial_loss, trial_gradient, None
        if fit >= 0.75:
            damping /= 4
        elif fit < 0.25:
            damping += damped * (1 - fit) / square
    return Stop.STALLED
