"""The events that a model finds when it may raise just as many alarms as current practice."""

from collections.abc import Sequence
from math import hypot

import numpy as np

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.validation.intervals import Estimate, Z
from wardlight.core.validation.optimism import MOST_RANKS, Draws
from wardlight.core.validation.predictions import Predictions


def events_among(predictions: Predictions, rows: Bools | float = 1.0) -> float:
    """Allowing for censoring, and on average over the repeats."""
    return float(np.sum(predictions.weighted(predictions.y * rows))) / predictions.repeat_count


def found_with(predictions: Predictions, alarms: Bools) -> float:
    """The events among as many of the highest risks as there are `alarms`.

    Patients who tie for the last alarms share them, which is what drawing lots gives on average.
    A censored patient takes an alarm like any other.
    """
    rank, events = _rank(predictions), predictions.weighted(predictions.y)
    found = _found(alarms.sum(), np.bincount(rank), np.bincount(rank, events))
    return found / predictions.repeat_count


def more_found(predictions: Predictions, alarms: Bools, draws: Draws, luck: float = 0) -> Estimate:
    """Than the `alarms` find. Each draw of patients matches the number of alarms afresh."""
    value = found_with(predictions, alarms) - events_among(predictions, alarms)
    by_group = np.bincount(draws.group, predictions.weighted(predictions.y * alarms))
    drawn = _found_in_draws(predictions, alarms, draws.group, draws.times) - draws.times @ by_group
    low, high = np.quantile(drawn / predictions.repeat_count, [0.025, 0.975])
    # Draws cannot show a disagreement that the cohort happens to lack, so one patient's is added.
    below, above = (
        hypot(max(reach, 0) * predictions.widening, Z) for reach in (value - low, high - value)
    )
    return Estimate(value, value - below - luck, value + above)


def luck_in_picking(tried: Sequence[Predictions], alarms: Bools, draws: Draws) -> float:
    """The events that the best of `tried` owes to being picked on these same patients."""
    if not (others := set(draws.picked.tolist()) - {draws.best}):
        return 0.0
    lead = 0.0
    for index in others:
        left_out = draws.left_out[draws.picked == index]
        of_best, of_picked = (
            _found_in_draws(tried[each], alarms, draws.group, left_out)
            for each in (draws.best, index)
        )
        lead += float((of_best - of_picked).sum())
    return max(lead / float(draws.left_out.mean(axis=1).sum()) / tried[0].repeat_count, 0.0)


def _rank(predictions: Predictions) -> Ints:
    """From 0 for the highest risk."""
    return np.unique(-predictions.ranked_by, return_inverse=True)[1]


def _found(alarms: float, rows: Ints, events: Floats | Ints) -> float:
    return float(np.interp(alarms, np.append(0, rows.cumsum()), np.append(0, events.cumsum())))


def _found_in_draws(predictions: Predictions, alarms: Bools, group: Ints, times: Floats) -> Floats:
    rank, groups = _rank(predictions), times.shape[1]
    # Neighbours count as tied: fewest among the highest risks, where alarms fall.
    if (distinct := int(rank.max()) + 1) > MOST_RANKS:
        rank = (np.sqrt(rank / distinct) * MOST_RANKS).astype(np.int64)
    ranks = int(rank.max()) + 1
    rows, events = (
        times @ np.bincount(group * ranks + rank, each, groups * ranks).reshape(groups, ranks)
        for each in (np.ones(len(rank)), predictions.weighted(predictions.y))
    )
    left = (times @ np.bincount(group, alarms, groups))[:, None] - (rows.cumsum(axis=1) - rows)
    return np.asarray((events * np.clip(left / np.maximum(rows, 1), 0, 1)).sum(axis=1))
