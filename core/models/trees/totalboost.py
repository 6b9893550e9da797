"""TotalBoost (Warmuth, Liao and Rätsch), with the exact entropy projection."""

import math
from collections.abc import Callable
from functools import cache, partial

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.jit import kernel
from wardlight.core.models.trees.corrective import CorrectiveBooster, Corrector
from wardlight.core.models.trees.margin_program import MarginProgram, Optimum

_TOLERANCE = 1e-9
_MOST_STEPS = 100
_FOUND, _IMPOSSIBLE, _UNDECIDED = range(3)


class TotalBoost(CorrectiveBooster):
    def corrector(self, start: Floats, caps: Floats) -> Corrector:
        return _NearestWeights(start, caps)


class _NearestWeights:
    """The weights nearest the start, in relative entropy, that hold every edge to the goal.

    There are some exactly while the margin is short of the goal, so a linear program is needed only
    for the says, or if the search settles nothing.
    """

    def __init__(self, start: Floats, caps: Floats) -> None:
        self._start, self._caps = start, caps
        # The first constraint, of all ones, makes the weights sum to 1.
        self._constraints = np.ones((1, len(start)))
        self._multipliers = np.zeros(1)

    def add(self, margins: Floats, goal: float) -> Floats | None:
        self._constraints = np.vstack((self._constraints, margins))
        self._multipliers = np.append(self._multipliers, 0.0)
        bounds = np.full(len(self._multipliers), goal)
        bounds[0] = 1.0
        weights: Floats
        weights, outcome = _project(
            self._constraints, bounds, self._start, self._caps, self._multipliers
        )
        if outcome == _UNDECIDED:
            best = _optimum(self._constraints[1:], self._caps)
            return None if best.margin >= goal else best.weights
        return weights if outcome == _FOUND else None

    def says_so_far(self) -> Callable[[], Floats]:
        solve = cache(partial(_optimum, self._constraints[1:], self._caps))
        return lambda: solve().says


def _optimum(margins: Floats, caps: Floats) -> Optimum:
    program = MarginProgram(caps)
    for row in margins:
        program.add(row)
    return program.solve()


@kernel(error_model="numpy")
def _project(
    constraints: Floats, bounds: Floats, start: Floats, caps: Floats, multipliers: Floats
) -> tuple[Floats, int]:
    """Minimise the dual by damped Newton steps, with no multiplier but the first below 0.

    Carries on from `multipliers`, and updates them.
    """
    count, rows = constraints.shape
    ceilings, floor = np.empty(rows), 0.0
    for row in range(rows):
        ceilings[row] = math.log(caps[row] / start[row])
        floor = min(floor, math.log(start[row]))
    weights, trial = np.empty(rows), np.empty(count)
    free, roots = np.empty(count, np.int64), np.empty(rows)
    value = _dual(constraints, bounds, start, ceilings, multipliers, weights)
    damping = 1e-3
    for _ in range(_MOST_STEPS):
        excess = np.dot(constraints, weights)
        size, worst = 0, 0.0
        for k in range(count):
            excess[k] -= bounds[k]
            if k == 0 or multipliers[k] > 0 or excess[k] > 0:
                free[size] = k
                size += 1
                worst = max(worst, abs(excess[k]))
        # No weights are further from the start than the floor, so below it there are none.
        if worst < _TOLERANCE or value < floor - 1e-6:
            return weights, _FOUND if worst < _TOLERANCE else _IMPOSSIBLE
        for row in range(rows):
            roots[row] = math.sqrt(weights[row]) * (weights[row] < caps[row] * (1 - 1e-12))
        scaled = np.empty((size, rows))
        for k in range(size):
            for row in range(rows):
                scaled[k, row] = constraints[free[k], row] * roots[row]
        curvature = np.dot(scaled, scaled.T)
        while True:
            _bounded_step(curvature, damping * worst + 1e-13, excess, free, multipliers, trial)
            reached = _dual(constraints, bounds, start, ceilings, trial, weights)
            if reached <= value + 1e-12 * (1 + abs(value)):
                break
            damping = max(10 * damping, 0.01)
            if damping > 1e12:
                return weights, _UNDECIDED
        value, damping = reached, damping / 10
        for k in range(count):
            multipliers[k] = trial[k]
    return weights, _UNDECIDED


@kernel()
def _dual(
    constraints: Floats,
    bounds: Floats,
    start: Floats,
    ceilings: Floats,
    multipliers: Floats,
    weights: Floats,
) -> float:
    """The dual's value. Fills `weights` with those that the multipliers imply."""
    pressure = np.dot(multipliers, constraints)
    value = -1.0
    for k in range(len(bounds)):
        value += bounds[k] * multipliers[k]
    for row in range(len(start)):
        exponent = min(-pressure[row], ceilings[row])
        weights[row] = start[row] * math.exp(exponent)
        value += weights[row] * (1 - pressure[row] - exponent)
    return value


@kernel(error_model="numpy", fastmath={"reassoc", "contract"})
def _bounded_step(
    curvature: Floats, ridge: float, excess: Floats, free: Floats, now: Floats, then: Floats
) -> None:
    """A Newton step from `now` into `then`. A multiplier that would pass 0 is pinned there."""
    size = len(curvature)
    factor, step, pinned = np.zeros((size, size)), np.zeros(size), np.zeros(size, np.bool_)
    for k in range(len(now)):
        then[k] = now[k]
    settled = False
    while not settled:
        # Cholesky's method. A huge diagonal holds a pinned multiplier's step where it is put.
        for i in range(size):
            for j in range(i + 1):
                total = curvature[i, j]
                for k in range(j):
                    total -= factor[i, k] * factor[j, k]
                if j < i:
                    factor[i, j] = total / factor[j, j]
                else:
                    factor[i, i] = 1e15 if pinned[i] else math.sqrt(max(total, 0.0) + ridge)
            total = -1e30 * now[free[i]] if pinned[i] else excess[free[i]]
            for k in range(i):
                total -= factor[i, k] * step[k]
            step[i] = total / factor[i, i]
        settled = True
        for i in range(size - 1, -1, -1):
            step[i] /= factor[i, i]
            for k in range(i):
                step[k] -= factor[i, k] * step[i]
            then[free[i]] = 0.0 if pinned[i] else now[free[i]] + step[i]
            if i and then[free[i]] < 0:
                pinned[i], settled = True, False
