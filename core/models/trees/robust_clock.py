"""RobustBoost's potential, and the step in say and time that keeps its mean unchanged."""

import math
from typing import NamedTuple

from wardlight.core.arrays import Floats
from wardlight.core.jit import kernel

_MOST_STEPS = 200


class Potential(NamedTuple):
    """The share of a normal curve above the margin. The curve narrows as time runs from 0 to 1."""

    error_goal: float
    margin_goal: float
    final_width: float
    drift: float


@kernel()
def centre_and_width(potential: Potential, time: float) -> tuple[float, float]:
    growth = math.exp(1 - time)
    centre = (potential.margin_goal - 2 * potential.drift) * growth + 2 * potential.drift
    return centre, math.sqrt((potential.final_width**2 + 1) * growth**2 - 1)


@kernel(error_model="numpy")
def next_step(
    potential: Potential, time: float, margins: Floats, votes: Floats, shares: Floats
) -> tuple[float, float]:
    """The new tree's say and the time that passes.

    The say grows until the tree has no edge left under the new weights, or until time runs out.
    Newton's method, inside a bracket.
    """
    state = (potential, time, margins, votes, shares)
    low, high, low_span, high_span = 0.0, math.inf, 0.0, 0.0
    say = span = 0.0
    for _ in range(_MOST_STEPS):
        span, edge, slope = _span_for(state, say, low_span, span)
        finished = span >= 1 - time
        if say > 0 and (finished or edge <= 0):
            high, high_span = say, span
        else:
            low, low_span = say, span
        stride = centre_and_width(potential, time + low_span)[1] / 2
        step = -edge / slope if slope < 0 else stride
        if not finished and abs(step) < 1e-9:
            break
        if high_span >= 1 - time and high - low < 0.01 * max(high, 1e-3):
            return high, high_span
        if high - low < 1e-12:
            break
        say += min(step, stride)
        if finished or not low < say < high:
            say = (low + high) / 2 if high < math.inf else low + stride
    return say, span


State = tuple[Potential, float, Floats, Floats, Floats]


@kernel(error_model="numpy")
def _span_for(state: State, say: float, low: float, guess: float) -> tuple[float, float, float]:
    """The first span of time that brings the mean potential back up to the error goal.

    Also the tree's edge there, and how fast that changes with the say.
    """
    potential, time = state[0], state[1]
    span, high = (guess if guess < 1 - time else low), math.inf
    for _ in range(_MOST_STEPS):
        excess, rate, edge, edge_slope = _measure(state, say, span)
        if excess > 0:
            high = span
        else:
            low = span
        if abs(excess) < 1e-13 or high - low < 1e-13 or low >= 1 - time:
            break
        stride = min(0.5, centre_and_width(potential, time + span)[1] ** 2) / 2
        span = min(span + (min(-excess / rate, stride) if rate > 0 else stride), 1 - time)
        if not low < span < high:
            span = (low + high) / 2
    return span, edge, edge_slope


@kernel(error_model="numpy")
def _measure(state: State, say: float, span: float) -> tuple[float, float, float, float]:
    """The mean potential above its goal and its rate in time; the edge and its rate in the say."""
    potential, time, margins, votes, shares = state
    centre, width = centre_and_width(potential, time + span)
    decay, narrowing, scale = math.exp(-span), 1 + 1 / width**2, 1 / width
    mean = rate = edge = by_say = by_span = 0.0
    for row in range(len(margins)):
        carried = margins[row] * decay
        z = (carried + say * votes[row] - centre) * scale
        z_rate = (centre - 2 * potential.drift - carried) * scale + z * narrowing
        density = shares[row] * math.exp(-z * z / 2) / math.sqrt(2 * math.pi)
        mean += shares[row] * math.erfc(z * math.sqrt(0.5)) / 2
        rate -= density * z_rate
        edge += density * votes[row]
        by_say -= density * z * scale
        by_span -= density * z * z_rate * votes[row]
    # A larger say also buys more time, which moves the edge too.
    bought = edge * scale / rate if rate > 0 else 0.0
    return mean - potential.error_goal, rate, edge, by_say + by_span * bought
