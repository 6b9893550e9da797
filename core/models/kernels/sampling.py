"""The rows that stand for a training set too large to keep whole."""

import numpy as np

from wardlight.core.arrays import Floats, Ints


def sample_rows(target: Floats, most: int, seed: int, *, binary: bool) -> tuple[Ints, Floats]:
    """At most `most` rows, ascending, and how many training rows each one stands for.

    A rare outcome gets up to half of the places, since its rows carry most of the information.
    """
    rows = np.arange(len(target))
    if len(rows) <= most:
        return rows, np.ones(len(rows))
    random = np.random.default_rng(seed)
    groups = sorted((rows[target > 0], rows[target <= 0]), key=len) if binary else [rows]
    stands_for = np.zeros(len(rows))
    for done, group in enumerate(groups):
        places = (most - int(np.count_nonzero(stands_for))) // (len(groups) - done)
        drawn = random.choice(group, min(places, len(group)), replace=False)
        stands_for[drawn] = len(group) / len(drawn)
    kept = np.flatnonzero(stands_for)
    return kept, stands_for[kept]


def fitted_rows_note(kept: int, rows: int) -> tuple[str, ...]:
    """What the reader must be told if a model saw only `kept` of its training rows."""
    if kept == rows:
        return ()
    return (
        f"It is fitted to a random {kept:,} of the {rows:,} training rows, "
        "weighted to stand for them all.",
    )
