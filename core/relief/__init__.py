"""Relief: how well each feature tells a patient from patients with another outcome."""

from core.relief.classic import RowVote, relief_weights, row_vote
from core.relief.method import ALGORITHMS, CLASSIC_RELIEF, DEFAULT_RELIEF, Algorithm, Relief
from core.relief.ranks import rank_relief_weights
from core.relief.sampling import sampling_note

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
