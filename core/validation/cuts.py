"""The risk from which patients are flagged, as a number that can be printed and typed back."""

from math import floor, log10

import numpy as np

from wardlight.core.arrays import Floats

_MOST_PLACES = 8


def printed(cut: float) -> str:
    """With all its digits, since a rounded threshold would flag other patients."""
    digits = f"{100 * cut:.{_MOST_PLACES - 2}f}".rstrip("0")
    return f"{digits}{'0' * digits.endswith('.')}%"


def cut_near(risk: float) -> float:
    return round(risk, _places(risk))


def cut_to_reach(sensitivity: float, event_risks: Floats, weights: Floats | None = None) -> float:
    """The highest round threshold that flags that share of `event_risks`."""
    order = np.argsort(-event_risks)
    found = np.arange(1, len(order) + 1) if weights is None else weights[order].cumsum()
    last = float(event_risks[order[np.searchsorted(found, sensitivity * found[-1] - 1e-9)]])
    nearest, places = cut_near(last), _places(last)
    return nearest if nearest <= last else round(nearest - 10**-places, places)


def _places(risk: float) -> int:
    """A tenth of a percent, or finer where that would leave under two digits from 0 or from 1."""
    room = max(min(risk, 1 - risk), 10**-_MOST_PLACES)
    return min(max(3, 1 - floor(log10(room))), _MOST_PLACES)
