"""From the risks of a set of splits to the chance of each level, and back."""

import numpy as np

from wardlight.core.arrays import Floats

# Sums of chances are rounded to this, so that a vote of exactly half reaches a threshold of 50%.
_DECIMALS = 12


def from_cumulative(risks: Floats) -> Floats:
    """Rows × levels, from the risk of reaching each level but the first (Frank and Hall, 2001)."""
    ends = np.ones((len(risks), 1))
    bounds = np.hstack([ends, non_increasing(risks), 0 * ends])
    return np.asarray(bounds[:, :-1] - bounds[:, 1:])


def cumulative(chances: Floats) -> Floats:
    """The risk of each level but the first, or any above it."""
    return chances[:, :0:-1].cumsum(axis=1)[:, ::-1].round(_DECIMALS)


def non_increasing(risks: Floats) -> Floats:
    """Each row with its adjacent violators pooled, which cannot worsen its squared error."""
    crossed = np.flatnonzero((risks[:, 1:] > risks[:, :-1]).any(axis=1))
    if not len(crossed):
        return risks
    # Pooling's closed form: the least, over starts before, of the greatest mean to an end after.
    rows, count = risks[crossed], risks.shape[1]
    pooled = np.full(rows.shape, np.inf)
    for start in range(count):
        means = rows[:, start:].cumsum(axis=1) / np.arange(1, count - start + 1)
        greatest = np.maximum.accumulate(means[:, ::-1], axis=1)[:, ::-1]
        np.minimum(pooled[:, start:], greatest, out=pooled[:, start:])
    repaired = risks.copy()
    repaired[crossed] = np.minimum.accumulate(pooled, axis=1)
    return repaired
