"""An alarm that allows for being looked at again and again, on a ward of any size.

It is Shiryaev and Roberts's statistic on the risk-adjusted likelihood ratio. Each day may be the
one on which the odds doubled or halved, and is staked its share of a year. While the risks are
right, the evidence less the stakes is a martingale, so the chance that it reaches `LIMIT` within
a year is at most the stakes over the limit: (1 + 1/12) / 25, or 4.3%.
"""

from math import log

import numpy as np

from wardlight.core.arrays import Floats, Ints

ODDS = (2.0, 0.5)
LIMIT = 25.0
_YEAR = 365.0
_FIRST_STAKE = _YEAR / 12  # in days, since a model may be wrong from the start
_RULED_OUT = log(1 / 20)
# An amount has no likelihood to rely on, so its mean error is held to a limit that suits 12 looks.
STANDARD_ERRORS, FEWEST_AMOUNTS = 3.2, 100


def log_evidence(day: Ints, risk: Floats, observed: Floats) -> tuple[Ints, Floats]:
    """The distinct days, and after each the evidence for each of `ODDS`, which is added up.

    An outcome lies between 0 and 1. One that is NaN is taken at its least favourable to each
    alarm, so an alarm stands however it turns out, and whichever outcomes are known sooner.
    """
    days, place = np.unique(day, return_inverse=True)
    stakes = np.diff(days, prepend=days[0] - _FIRST_STAKE) / _YEAR / len(ODDS)
    sides = []
    for odds in ODDS:
        steps = np.bincount(place, _log_ratio(odds, risk, np.nan_to_num(observed, nan=odds < 1)))
        total = steps.cumsum()
        sides.append(total + np.logaddexp.accumulate(np.log(stakes) - (total - steps)))
    return days, np.array(sides)


def first_alarm(day: Ints, risk: Floats, observed: Floats) -> tuple[int, bool] | None:
    """Its day, and whether the outcomes ran above the risks."""
    days, sides = log_evidence(day, risk, observed)
    reached = np.flatnonzero(np.logaddexp.reduce(sides) >= log(LIMIT))
    return (int(days[reached[0]]), not sides[:, reached[0]].argmax()) if len(reached) else None


def rules_out_change(risk: Floats, observed: Floats) -> bool:
    """Whether these outcomes are 20 times likelier at the risks given than at either of `ODDS`."""
    return all(_log_ratio(odds, risk, observed).sum() < _RULED_OUT for odds in ODDS)


def is_biased(errors: Floats) -> bool:
    """For amounts."""
    if len(errors) < FEWEST_AMOUNTS:
        return False
    return bool(abs(errors.mean()) > STANDARD_ERRORS * errors.std(ddof=1) / len(errors) ** 0.5)


def _log_ratio(odds: float, risk: Floats, observed: Floats) -> Floats:
    return np.asarray(observed * log(odds) - np.log1p((odds - 1) * risk))
