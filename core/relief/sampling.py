"""Which rows Relief looks at once comparing every pair would take too long."""

import numpy as np

from wardlight.core.arrays import Ints

# Selection runs Relief in every fold, so one run gets this many feature comparisons.
COMPARISONS = 3_000_000_000
FEWEST_VISITED = 1_000
FEWEST_SEARCHED = 2_000
# A rare outcome keeps this many rows, so that it still has neighbours to offer.
FEWEST_PER_CLASS = 50


def pair_cost(features: int) -> int:
    """Comparisons for one pair of rows. Ranking the pair costs about as much as eight."""
    return features + 8


def sample_sizes(rows: int, features: int) -> tuple[int, int]:
    """How many rows are visited, and among how many their neighbours are sought."""
    pairs = COMPARISONS // pair_cost(features)
    searched = min(rows, max(FEWEST_SEARCHED, pairs // FEWEST_VISITED))
    return min(searched, max(FEWEST_VISITED, pairs // max(searched, 1))), searched


def sampling_note(rows: int, features: int) -> str:
    """What to tell the reader of weights for a table of this size. Empty if they are exact."""
    visited, searched = sample_sizes(rows, features)
    if visited == rows:
        return ""
    among = "all the rows" if searched == rows else f"a random {searched:,}"
    return (
        f"Relief weights are estimated from {visited:,} of the {rows:,} rows, drawn at random, "
        f"whose neighbours are sought among {among}."
    )


def draw_rows(classes: Ints, features: int, seed: int, exact: bool = False) -> tuple[Ints, Ints]:
    """The rows to visit and the rows to search, both ascending. The second hold the first."""
    rows = np.arange(len(classes))
    visited, searched = sample_sizes(len(rows), features)
    if exact or visited == len(rows):
        return rows, rows
    random = np.random.default_rng(seed)
    if searched < len(rows):
        drawn = []
        for label in range(classes.max() + 1):
            members = np.flatnonzero(classes == label)
            share = max(FEWEST_PER_CLASS, round(len(members) * searched / len(rows)))
            drawn.append(random.choice(members, min(share, len(members)), replace=False))
        rows = np.sort(np.concatenate(drawn))
    return np.sort(random.choice(rows, min(visited, len(rows)), replace=False)), rows
