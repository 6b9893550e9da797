"""How well each column predicts the outcome alone: to order the columns and to find leaks."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wardlight.core.arrays import Floats, Ints
from wardlight.core.dataset import Outcome
from wardlight.core.intake.features import as_numbers, small_codes

# The best single markers known reach an AUROC of about 0.975.
NEARLY_PERFECT = 0.985
_MOST_ROWS = 10_000
_MOST_CELLS = 3_000_000
# A leak must be this unlikely to arise by chance in any column.
_CHANCE = 1e-3


@dataclass(frozen=True)
class Strength:
    value: float  # the `association` of the outcome's type
    leaks: bool
    by_blanks: bool = False  # whether it is filled in tells more than what it holds


def _rows_to_judge(y: Floats, outcome: Outcome, most: int) -> Ints:
    """Evenly spaced rows, from each stratum apart so that a rare event is well represented."""
    groups = [np.flatnonzero(rows) for rows in outcome.type.by_stratum(y)]
    return np.concatenate([rows[:: -(-len(rows) * len(groups) // most)] for rows in groups])


def _level_means(codes: Floats, y: Floats) -> tuple[Floats, int]:
    """Score each row by its level's mean outcome. A level seen once says nothing."""
    levels = pd.factorize(codes)[0] + 1
    counts = np.bincount(levels)
    means = np.where(counts > 1, np.bincount(levels, y) / np.maximum(counts, 1), y.mean())
    means[0] = np.nan
    return means[levels], len(counts) - 1


def _association(scores: Floats, y: Floats, outcome: Outcome) -> tuple[Floats, Floats]:
    """For each row of scores: its strength, and the log of the ways to order its outcomes."""
    present = ~np.isnan(scores)
    ranks = np.nan_to_num(pd.DataFrame(scores.T).rank().to_numpy().T)
    with np.errstate(divide="ignore", invalid="ignore"):
        return outcome.type.association(ranks, present, y)


def strengths(columns: dict[str, pd.Series], y: Floats, outcome: Outcome) -> dict[str, Strength]:
    """Judge every column by its values, by its values as labels, and by its blanks."""
    if not columns:
        return {}
    rows = _rows_to_judge(y, outcome, min(_MOST_ROWS, max(200, _MOST_CELLS // len(columns))))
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
        if outcome.type.judges_blanks and blank.any():
            views.append((name, blank.astype(float), 0, True))
    found, ways = _association(np.array([view[1] for view in views]), y, outcome)
    needed = math.log(len(columns) / _CHANCE)
    best: dict[str, Strength] = {}
    for (name, _, levels, by_blanks), value, room in zip(views, found, ways, strict=True):
        leaks = bool(value >= NEARLY_PERFECT and room >= needed + levels * math.log(2))
        earlier = best.get(name)
        if earlier is None or (leaks, value) > (earlier.leaks, earlier.value):
            best[name] = Strength(float(value), leaks, by_blanks)
    return best
