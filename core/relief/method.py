"""Which Relief to run, as one value."""

from dataclasses import dataclass
from typing import Literal

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import OutcomeKind
from wardlight.core.errors import WardlightError
from wardlight.core.relief.classic import NEIGHBOURS, relief_weights
from wardlight.core.relief.ranks import rank_relief_weights, usual_neighbours

Algorithm = Literal["ranks", "classic"]
ALGORITHMS: dict[Algorithm, str] = {"ranks": "On ranks", "classic": "Classic, as published"}


@dataclass(frozen=True)
class Relief:
    algorithm: Algorithm = "ranks"
    neighbours: int | None = None  # None leaves the number to the algorithm

    def __post_init__(self) -> None:
        if self.neighbours is not None and self.neighbours < 1:
            raise WardlightError("Relief needs at least one neighbour.")

    @property
    def title(self) -> str:
        return "classic Relief" if self.algorithm == "classic" else "Relief"

    def neighbours_for(self, y: Floats, kind: OutcomeKind) -> int:
        usual = NEIGHBOURS if self.algorithm == "classic" else usual_neighbours(y, kind)
        return self.neighbours or usual

    def weigh(
        self, X: Floats, y: Floats, categorical: Bools, kind: OutcomeKind, seed: int, patients: Ints
    ) -> Floats:
        weigh = relief_weights if self.algorithm == "classic" else rank_relief_weights
        return weigh(X, y, categorical, kind, self.neighbours_for(y, kind), seed, patients=patients)


DEFAULT_RELIEF = Relief()
CLASSIC_RELIEF = Relief("classic")
