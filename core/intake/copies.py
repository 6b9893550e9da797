"""Rows that match in many measurements are one patient twice, and would flatter every model."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from wardlight.core.arrays import Floats, Ints

_SMALLEST_SHARE = 0.01  # of the rows; fewer copies move no figure
_COMMON = 0.1  # a value that this share of rows hold, such as a default, is no evidence
_BY_CHANCE = 0.05


def join_copies(columns: Iterable[Floats], patients: Ints) -> tuple[Ints, int]:
    """The patients, where copies share a number, and how many rows are copies of another's."""
    rows, marks = np.arange(len(patients)), np.zeros(len(patients), dtype=np.uint64)
    fewest, seen = max(2, _SMALLEST_SHARE * len(patients)), []
    for place, numbers in enumerate(columns, 1):
        seen.append(numbers)
        marks = pd.util.hash_array(marks ^ (numbers[rows] + 0.0).view(np.uint64))
        if place % 4 == 0:
            twinned = pd.Series(marks).duplicated(keep=False).to_numpy()
            rows, marks = rows[twinned], marks[twinned]
            if len(rows) <= fewest:
                return patients, 0
    # Of the rows that are alike, the first is the original.
    kinds = pd.factorize(marks)[0]
    originals = rows[np.unique(kinds, return_index=True)[1]][kinds]
    is_copy = patients[rows] != patients[originals]
    rows, originals = rows[is_copy], originals[is_copy]
    if len(rows) <= fewest:
        return patients, 0
    chance = np.full(len(rows), float(len(patients) - len(rows)))
    for numbers in seen:
        shares = pd.Series(np.delete(numbers, rows)).value_counts() / (len(patients) - len(rows))
        chance *= shares[shares < _COMMON].reindex(numbers[rows]).fillna(1).to_numpy()
    # Where most rows have a twin that chance explains badly, so do the plainer ones among them.
    telling = chance < _BY_CHANCE
    if 2 * telling.sum() > len(rows) > len(patients) / 4:
        telling = chance < 1
    if telling.sum() <= fewest:
        return patients, 0
    return _joined(patients, rows[telling], originals[telling]), int(telling.sum())


def _joined(patients: Ints, rows: Ints, originals: Ints) -> Ints:
    from scipy.sparse import coo_array  # slow to load, and seldom needed
    from scipy.sparse.csgraph import connected_components

    size = patients.max() + 1
    links = coo_array((np.ones(len(rows)), (patients[rows], patients[originals])), (size, size))
    joined: Ints = connected_components(links, directed=False)[1][patients]
    return pd.factorize(joined)[0]
