"""Shapley values: how the way from a typical patient's answer to this one's is shared out.

A coalition takes its findings from the patient and the rest from the typical patient. With few
differences every coalition is tried. With more, the findings are added in fixed random orders.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.special import comb, expit, roots_sh_legendre

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.fitting.calibrator import log_odds

MOST_FOR_EXACT = 10
_COALITIONS = 640
_FEWEST_PAIRS = 3
_FURTHEST_LOG_ODDS = 100

# From coalitions × players to each coalition's value.
Game = Callable[[Bools], Floats]


def shapley_values(game: Game, players: int, is_risk: bool) -> Floats:
    """They add up to the value of all the players less the value of none."""
    if players <= MOST_FOR_EXACT:
        coalitions, weights = _every_coalition(players)
        return weights @ game(coalitions)
    coalitions, ranks = _orders(players)
    values = game(coalitions).reshape(len(ranks), players + 1)
    shares = _mean_steps(values, ranks)
    if is_risk:
        shares += _sampling_error(log_odds(values), ranks)
    return shares


@lru_cache(maxsize=MOST_FOR_EXACT + 1)
def _every_coalition(players: int) -> tuple[Bools, Floats]:
    coalitions = (np.arange(2**players)[:, None] >> np.arange(players)) & 1 == 1
    others = coalitions.sum(axis=1, keepdims=True) - coalitions
    return coalitions, (np.where(coalitions, 1, -1) / (players * comb(players - 1, others))).T


@lru_cache(maxsize=64)
def _orders(players: int) -> tuple[Bools, Ints]:
    """Each order comes with its reverse, which cancels the error from interactions of two."""
    random = np.random.default_rng(0)
    pairs = max(_COALITIONS // (2 * players), _FEWEST_PAIRS)
    ranks = random.permuted(np.tile(np.arange(players), (pairs, 1)), axis=1)
    ranks = np.vstack([ranks, players - 1 - ranks])
    coalitions = ranks[:, None, :] < np.arange(players + 1)[:, None]
    return coalitions.reshape(-1, players), ranks


def _mean_steps(values: Floats, ranks: Ints) -> Floats:
    steps: Floats = np.take_along_axis(np.diff(values), ranks, axis=1).mean(axis=0)
    return steps


def _sampling_error(odds: Floats, ranks: Ints) -> Floats:
    """What these orders get wrong for a logistic model that mimics ours, whose values are known.

    Most of the error comes from the S-shaped curve of risk, which the mimic shares. For logistic
    regression itself, none remains. Without this, about one patient in ten gets a wrong reason
    among their three, even from four times as many orders.
    """
    start, effects = odds[0, 0], _mean_steps(odds, ranks)
    if abs(start) + np.abs(effects).sum() > _FURTHEST_LOG_ODDS:
        return np.zeros(len(effects))
    path = np.cumsum(effects[np.argsort(ranks)], axis=1)
    mimicked = expit(start + np.pad(path, ((0, 0), (1, 0))))
    error = logistic_shapley(start, effects) - _mean_steps(mimicked, ranks)
    # Rounding in the integral must not disturb the sum.
    error[np.abs(effects).argmax()] -= error.sum()
    return error


def logistic_shapley(start: float, effects: Floats) -> Floats:
    """The Shapley values of expit(start + the sum of a coalition's effects), to about 1e-7.

    A value is the mean gain from joining a coalition that holds each other player with chance q,
    integrated over q (Owen). Since expit(z) = 1/2 + ∫ sin(wz) / sinh(πw) dw over w > 0, that mean
    is a product over the players inside an integral over w.
    """
    step = 2 * np.pi / (abs(start) + np.abs(effects).sum() + 18)
    waves = np.arange(step / 2, 5.5, step)
    # An even count has no node at 1/2, the one place where a factor could be zero.
    chances, weights = _nodes(2 * (len(effects) // 4 + 1))
    gains = np.exp(1j * np.outer(effects, waves)) - 1
    factors = 1 + chances[:, None, None] * gains
    everyone = weights[:, None] * factors.prod(axis=1)
    without = (everyone[:, None, :] / factors).sum(axis=0)
    kernel = step * np.exp(1j * start * waves) / np.sinh(np.pi * waves)
    values: Floats = (gains * without * kernel).imag.sum(axis=1)
    return values


_nodes = lru_cache(maxsize=64)(roots_sh_legendre)
