"""Metrics of ordered levels. Level 0 is the mildest."""

from math import nan

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.fitting.chances import cumulative
from wardlight.core.validation.concordance import Concordance, places
from wardlight.core.validation.intervals import (
    Estimate,
    Z,
    resample_patients,
    wilson,
    wilson_over_patients,
)
from wardlight.core.validation.metrics import ranking_interval
from wardlight.core.validation.predictions import Predictions

# Beyond this many distinct scores, neighbours count as tied in the c-index of a draw.
_MOST_RANKS = 200


def ranked_probability_scores(y: Floats, chances: Floats) -> Floats:
    """The mean over the cuts of each row's squared error. With two levels it is Brier's."""
    reached = y[:, None] >= np.arange(1, chances.shape[1])
    scores: Floats = np.square(cumulative(chances) - reached).mean(axis=1)
    return scores


def levels_at(chances: Floats, cut: float) -> Ints:
    """The worst level that a row has that chance of reaching. At a half, it is the median."""
    given: Ints = (cumulative(chances) >= cut).sum(axis=1)
    return given


def triage_metrics(predictions: Predictions, given: Ints) -> dict[str, Estimate]:
    """Both rates are shares of all the rows."""
    y, everyone = predictions.y, predictions.count_by_patient(np.ones(len(given), dtype=bool))
    is_plain = predictions.weights is None and not predictions.has_repeated_patients
    metrics = {}
    for name, wrong in (("under_triage", given < y), ("over_triage", given > y)):
        counts = predictions.count_by_patient(wrong)
        metrics[name] = (
            wilson(float(counts.sum()), float(everyone.sum()))
            if is_plain
            else wilson_over_patients(counts, everyone)
        )
    # With squared distances, the disagreement that chance gives follows from the two margins' sums.
    metrics["kappa"] = resample_patients(
        predictions,
        [np.square(y - given), y, given * 1.0, y**2 + given**2, np.ones(len(y))],
        lambda errors, true, said, squares, rows: 1 - errors / (squares - 2 * true * said / rows),
    )
    return metrics


def ordinal_concordance(predictions: Predictions) -> Concordance:
    """The plain mean of the AUROCs of all pairs of levels, among patients that one fit scored."""
    level, count = predictions.y.astype(np.int64), len(predictions.outcome.levels)
    weights = predictions.weighted(np.ones(len(level)))
    # For each row and each other level: its pairs, and those of them in the right order.
    right, pairs = np.zeros((2, len(level), count))
    is_flat = np.zeros(len(level), dtype=bool)
    for rows in predictions.comparable():
        distinct, rank = np.unique(predictions.ranked_by[rows], return_inverse=True)
        cells = np.bincount(rank * count + level[rows], weights[rows], len(distinct) * count)
        held = cells.reshape(-1, count)
        below, pairs[rows] = (held.cumsum(axis=0) - held / 2)[rank], held.sum(axis=0)
        right[rows] = np.where(np.arange(count) < level[rows, None], below, pairs[rows] - below)
        is_flat[rows] = len(distinct) == 1
    own = (level == np.arange(count)[:, None]) * weights
    totals = own @ pairs
    counted = (totals > 0) & ~np.eye(count, dtype=bool)
    if not counted.any():
        return Concordance(nan, np.full(predictions.patient_count, nan))
    shares = np.where(counted, 1 / np.where(counted, totals, 1), 0)
    aurocs = (own @ right) * shares
    influence = ((right - aurocs[level] * pairs) * shares[level]).sum(axis=1) * weights
    patients = np.maximum(_patients_by_level(predictions), 2)
    influence *= np.sqrt(patients / (patients - 1))[level] * 2 / counted.sum()
    return Concordance(
        float(aurocs.sum() / counted.sum()),
        np.bincount(predictions.patient_index, influence).astype(np.float64),
        float(np.average(is_flat, weights=weights)),
    )


def orc(predictions: Predictions) -> Estimate:
    found = ordinal_concordance(predictions)
    counts = _patients_by_level(predictions)
    counts = counts[counts > 0]
    # Every level counts alike, so it is about as sure as an AUROC with this many on each side.
    worth = round(len(counts) ** 2 / float((1 / counts).sum()) / 2) if len(counts) else 0
    return ranking_interval(found, [worth, worth], predictions)


def orc_difference(first: Predictions, second: Predictions) -> Estimate:
    gap = ordinal_concordance(first).minus(ordinal_concordance(second))
    return Estimate(gap.value, gap.value - Z * gap.error, gap.value + Z * gap.error)


def orc_in_draws(predictions: Predictions, group: Ints, kept: Floats) -> Floats:
    """As `auroc_in_draws`. A draw that lacks a level has no value."""
    _, rank = np.unique(places(predictions), return_inverse=True)
    ranks = min(int(rank.max()) + 1, _MOST_RANKS)
    cell = group * ranks + rank * ranks // (rank.max() + 1)
    present = np.unique(predictions.y)
    total, milder = np.zeros(len(kept)), np.zeros((len(kept), ranks))
    for level in present:
        side = predictions.weighted(predictions.y == level)
        held = kept @ np.bincount(cell, side, kept.shape[1] * ranks).reshape(-1, ranks)
        held /= held.sum(axis=1, keepdims=True)
        total += (held * milder).sum(axis=1)
        milder += held.cumsum(axis=1) - held / 2
    return total / (len(present) * (len(present) - 1) / 2)


def _patients_by_level(predictions: Predictions) -> Ints:
    levels = range(len(predictions.outcome.levels))
    counts = (predictions.count_by_patient(predictions.y == level) for level in levels)
    return np.array([np.count_nonzero(each) for each in counts])
