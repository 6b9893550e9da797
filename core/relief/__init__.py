"""ReliefF and RReliefF: how well each feature tells a patient from similar patients."""

from core.relief.sampling import sampling_note
from core.relief.weights import RowVote, relief_weights, row_vote

__all__ = ["RowVote", "relief_weights", "row_vote", "sampling_note"]
