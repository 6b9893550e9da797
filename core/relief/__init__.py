"""Relief: how well each feature tells a patient from patients with another outcome."""

from wardlight.core.relief.classic import RowVote, relief_weights, row_vote
from wardlight.core.relief.method import (
    ALGORITHMS,
    CLASSIC_RELIEF,
    DEFAULT_RELIEF,
    Algorithm,
    Relief,
)
from wardlight.core.relief.ranks import rank_relief_weights
from wardlight.core.relief.sampling import sampling_note

__all__ = [
    "ALGORITHMS",
    "CLASSIC_RELIEF",
    "DEFAULT_RELIEF",
    "Algorithm",
    "Relief",
    "RowVote",
    "rank_relief_weights",
    "relief_weights",
    "row_vote",
    "sampling_note",
]
