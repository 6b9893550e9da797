"""Whether another known unit would fit a ward's values clearly better than the cohort's does.

Each unit puts the ward somewhere in the cohort's distribution. Chance moves a small ward, and
illness any ward, but illness moves the other findings too. So the more those have moved, the less
a move says about a unit.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from wardlight.core.arrays import Floats, Ints
from wardlight.core.intake.conversion import Conversion
from wardlight.core.triage.saved.summary import CohortSummary

_MOST_ROWS = 2000
_Z_OF_99 = 2.326
# Variances of a ward's mean, in the cohort's own: from a laboratory's calibration and the case mix,
# and from illness where no other finding shows how ill the ward is.
_ANY_WARD, _UNWITNESSED = 0.05, 0.3
_TAILS = 20  # degrees of freedom of Student's t, since some wards are special
# The log of the likelihood ratio. One patient may simply be well, so fewer need more evidence.
_CLEARLY, _MORE_IF_ALONE = 2.0, 1.0
# Illness often doubles or trebles a few patients' results, so closer units need more evidence.
_CLOSE, _MORE_IF_CLOSE = 3.0, 4.0
_FURTHEST_FIT = 4.0


def better_fits(
    offered: Mapping[int, Sequence[Conversion]],
    summary: CohortSummary,
    X: Floats,
    trusted: Collection[int],
    patients: Ints | None,
) -> dict[int, Conversion]:
    """For each column in which one of its `offered` conversions fits clearly better, the best.

    The `trusted` columns of amounts show how ill the ward is.
    """
    trusted = {place for place in trusted if summary.low[place] >= 0}
    places = [place for place in trusted | offered.keys() if summary.nonzero_patients[place]]
    step = len(X) // _MOST_ROWS + 1
    ward = pd.DataFrame(X[::step][:, places], columns=places).where(lambda values: values > 0)
    if patients is not None:
        ward = ward.groupby(patients[::step]).median()
    columns = {
        i: column[~np.isnan(column)] for i, column in zip(places, ward.to_numpy().T, strict=True)
    }
    columns = {place: values for place, values in columns.items() if len(values)}
    moves = {i: _position(summary, i, columns[i]) for i in columns if i in trusted}
    found: dict[int, Conversion] = {}
    while True:
        before = len(found)
        for place in sorted(columns.keys() & offered.keys() - found.keys()):
            others = {i: move for i, move in moves.items() if i != place and i not in found}
            counts = np.array([len(columns[i]) for i in others])
            expected, spread = _expected(summary, place, others), _spread(others, counts)
            if best := _best(summary, place, columns[place], offered[place], expected, spread):
                found[place] = best
        # A column in another unit made the ward look ill, and may have hidden a second.
        if len(found) == before:
            return found


def _position(summary: CohortSummary, place: int, values: Floats) -> float:
    """The ward's mean, in standard deviations of a log-normal curve with a width to each side."""
    first, median, last = np.log(np.maximum(summary.nonzero[place], 1e-300))
    least = max((last - first) / 4, 0.01)
    logs = np.log(np.maximum(values, 1e-300)) - median
    scores = _Z_OF_99 * logs / np.maximum(np.where(logs < 0, median - first, last - median), least)
    middle = np.median(scores)
    return float(np.clip(scores, middle - 2, middle + 2).mean())


def _expected(summary: CohortSummary, place: int, others: Mapping[int, float]) -> float:
    """The move that goes with those of the other findings, as a high urea does with creatinine."""
    detector = summary.outlier_detector
    related = detector.features.tolist()
    if place not in related:
        return 0.0
    weights = detector.precision[related.index(place)]
    moves = np.clip([others.get(each, 0.0) for each in related], -3, 3)
    return float(-(weights @ moves) / weights[related.index(place)])


def _spread(others: Mapping[int, float], counts: Ints) -> float:
    """The variance of a ward's mean that more patients would not shrink."""
    beyond_chance = np.minimum(np.square(list(others.values())), 4) - 1 / counts
    illness = (max(float(beyond_chance.sum()), 0) + _UNWITNESSED) / (len(others) + 1)
    return _ANY_WARD + illness


def _best(
    summary: CohortSummary,
    place: int,
    values: Floats,
    conversions: Sequence[Conversion],
    expected: float,
    spread: float,
) -> Conversion | None:
    scale = np.sqrt(spread + 1 / len(values) + 2 / summary.nonzero_patients[place])

    def misfit(position: float) -> float:
        return float((_TAILS + 1) / 2 * np.log1p(((position - expected) / scale) ** 2 / _TAILS))

    best, to_beat = None, misfit(_position(summary, place, values)) - _CLEARLY
    to_beat -= _MORE_IF_ALONE / len(values)
    for conversion in conversions:
        position = _position(summary, place, conversion.apply(values))
        is_close = 1 / _CLOSE < conversion.factor < _CLOSE and not conversion.offset
        cost = misfit(position) + is_close * _MORE_IF_CLOSE / np.sqrt(len(values))
        if cost < to_beat and abs(position) < _FURTHEST_FIT:
            best, to_beat = conversion, cost
    return best
