"""What every optimiser yields, and the one loop that drives them.

An optimiser is a generator. It yields its starting point, then each step, and returns why it
stopped. It has no step limit of its own: `follow` sets that.
"""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.work import checkpoint

# From weights to the loss and its gradient.
Objective = Callable[[Floats], tuple[float, Floats]]


class Step(NamedTuple):
    weights: Floats  # never changed after it is yielded
    loss: float
    details: Mapping[str, float] = MappingProxyType({})


class Stop(Enum):
    CONVERGED = auto()  # the gradient vanished, or the estimates settled
    STALLED = auto()  # no step, however short, lowers the loss
    DIVERGED = auto()
    LIMIT = auto()
    WATCHER = auto()


Steps = Generator[Step, None, Stop]


@dataclass(frozen=True)
class Run:
    last: Step
    losses: tuple[float, ...]  # the start, then one for each step
    stop: Stop

    @property
    def steps(self) -> int:
        return len(self.losses) - 1


def follow(steps: Steps, limit: int, watcher: Callable[[Step], bool | None] | None = None) -> Run:
    """Take at most `limit` steps. `watcher` sees each, and ends the run by returning True."""
    losses: list[float] = []
    # Overflow is how divergence and overlong trial steps show, and the optimisers test for it.
    with np.errstate(over="ignore", invalid="ignore"):
        step = next(steps)
        while True:
            checkpoint()
            losses.append(step.loss)
            if watcher is not None and watcher(step):
                return Run(step, tuple(losses), Stop.WATCHER)
            if len(losses) > limit:
                return Run(step, tuple(losses), Stop.LIMIT)
            try:
                step = next(steps)
            except StopIteration as end:
                return Run(step, tuple(losses), end.value)
