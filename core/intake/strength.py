"""How well each column predicts the outcome alone: to order the columns and to find leaks."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wardlight.core.arrays import Floats, Ints
from wardlight.core.intake.features import as_numbers, small_codes

# The best single markers known reach an AUROC of about 0.975.
NEARLY_PERFECT = 0.985
_MOST_ROWS = 10_000
_MOST_CELLS = 3_000_000
# A leak must be this unlikely to arise by chance in any column.
_CHANCE = 1e-3


@dataclass(frozen=True)
class Strength:
    """AUROC, from 0.5, for an event; rank correlation, from 0, for an amount."""

    value: float
    leaks: bool
    by_blanks: bool = False  # whether it is filled in tells more than what it holds


def _rows_to_judge(y: Floats, binary: bool, most: int) -> Ints:
    """Evenly spaced rows, from each class apart so that a rare event is well represented."""
    groups = [np.flatnonzero(y == 1), np.flatnonzero(y == 0)] if binary else [np.arange(len(y))]
    return np.concatenate([rows[:: -(-len(rows) * len(groups) // most)] for rows in groups])


def _level_means(codes: Floats, y: Floats) -> tuple[Floats, int]:
    """Score each row by its level's mean outcome. A level seen once says nothing."""
    levels = pd.factorize(codes)[0] + 1
    counts = np.bincount(levels)
    means = np.where(counts > 1, np.bincount(levels, y) / np.maximum(counts, 1), y.mean())
    means[0] = np.nan
    return means[levels], len(counts) - 1


def _association(scores: Floats, y: Floats, binary: bool) -> tuple[Floats, Floats]:
    """For each row of scores: its strength, and the log of the ways to order its outcomes."""
    present = ~np.isnan(scores)
    count = present.sum(axis=1)
    ranks = np.nan_to_num(pd.DataFrame(scores.T).rank().to_numpy().T)
    log_factorial = np.concatenate([[0.0], np.cumsum(np.log(np.arange(1, len(y) + 1)))])
    with np.errstate(divide="ignore", invalid="ignore"):
        if binary:
            events = (present & (y == 1)).sum(axis=1)
            auroc = (ranks @ y - events * (events + 1) / 2) / (events * (count - events))
            ways = log_factorial[count] - log_factorial[events] - log_factorial[count - events]
            return 0.5 + np.abs(np.nan_to_num(auroc, nan=0.5) - 0.5), ways
        outcome = pd.Series(y).rank().to_numpy()
        a = (ranks - (count[:, None] + 1) / 2) * present
        b = (outcome - (present @ outcome / count)[:, None]) * present
        r = (a * b).sum(axis=1) / np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1))
        return np.abs(np.nan_to_num(r)), log_factorial[count]


def strengths(columns: dict[str, pd.Series], y: Floats, binary: bool) -> dict[str, Strength]:
    """Judge every column by its values, by its values as labels, and by its blanks."""
    if not columns:
        return {}
    rows = _rows_to_judge(y, binary, min(_MOST_ROWS, max(200, _MOST_CELLS // len(columns))))
    y = y[rows]
    views: list[tuple[str, Floats, int, bool]] = []  # name, scores, levels fitted, by blanks
    for name, values in columns.items():
        if values.dtype.kind == "f":
            numbers = values.to_numpy()[rows]
        else:
            numbers = as_numbers(values.take(rows))
        ordered = values.dtype.kind in "fM"
        if ordered:
            views.append((name, numbers, 0, False))
        if not ordered or 2 < len(small_codes(numbers)) <= min(12, len(y) // 10):
            views.append((name, *_level_means(numbers, y), False))
        blank = np.isnan(numbers)
        if binary and blank.any():
            views.append((name, blank.astype(float), 0, True))
    found, ways = _association(np.array([view[1] for view in views]), y, binary)
    needed = math.log(len(columns) / _CHANCE)
    best: dict[str, Strength] = {}
    for (name, _, levels, by_blanks), value, room in zip(views, found, ways, strict=True):
        leaks = bool(value >= NEARLY_PERFECT and room >= needed + levels * math.log(2))
        earlier = best.get(name)
        if earlier is None or (leaks, value) > (earlier.leaks, earlier.value):
            best[name] = Strength(float(value), leaks, by_blanks)
    return best
