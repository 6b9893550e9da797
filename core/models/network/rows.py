"""Which rows a network learns from, and which it holds back to know when to stop."""

import numpy as np

from wardlight.core.arrays import Bools, Floats, Ints

MOST_ROWS = 100_000
_VALIDATION_SHARE = 0.15
_FEWEST_HELD_BACK = 2


def even_shuffle(target: Floats, random: np.random.Generator) -> Ints:
    """A random order of the rows in which every stretch has the outcomes in proportion."""
    shuffled = random.permutation(len(target))
    by_outcome = shuffled[np.argsort(target[shuffled], kind="stable")]
    # Multiples of the golden ratio, modulo 1, fall evenly in every interval.
    places = (random.random() + np.arange(len(target)) * (5**0.5 - 1) / 2) % 1
    return by_outcome[np.argsort(places)]


def hold_back(target: Floats, patients: Ints, random: np.random.Generator) -> Bools:
    """All the rows of 15% of the patients, or none if the patients are too few."""
    _, owners, counts = np.unique(patients, return_inverse=True, return_counts=True)
    outcomes = np.bincount(owners, target) / counts
    wanted = round(_VALIDATION_SHARE * len(counts))
    held = np.zeros(len(counts), dtype=bool)
    held[even_shuffle(outcomes, random)[:wanted]] = True
    # A rare outcome is never taken wholly out of the rows that are fitted.
    if wanted < _FEWEST_HELD_BACK or np.ptp(target[~held[owners]]) == 0:
        held[:] = False
    return held[owners]
