"""Deal patients into folds. A patient's rows always stay together."""

from dataclasses import dataclass

import numpy as np

from wardlight.core.arrays import Ints
from wardlight.core.dataset import Dataset
from wardlight.core.discreet import Discreet


@dataclass(frozen=True, eq=False)
class PatientStrata(Discreet):
    """A sample's patients, numbered from 0, in strata that folds share out evenly."""

    of_row: Ints
    stratum: Ints  # of each patient
    smallest_stratum: int

    @classmethod
    def of(cls, sample: Dataset) -> "PatientStrata":
        numbers, of_row = np.unique(sample.patients, return_inverse=True)
        stratum = np.zeros(len(numbers), dtype=np.int64)
        strata = [of_row[rows] for rows in sample.outcome.type.by_stratum(sample.y)]
        # Where the outcome varies within patients, each goes with the rarest value that they show.
        for place in np.argsort([-len(rows) for rows in strata], kind="stable"):
            stratum[strata[place]] = place
        smallest = min(np.count_nonzero(np.bincount(rows)) for rows in strata)
        return cls(of_row, stratum, int(smallest))

    def __len__(self) -> int:
        return len(self.stratum)

    def shuffled(self, random: np.random.Generator) -> Ints:
        """Every patient, stratum by stratum, in random order within each."""
        return np.lexsort((random.random(len(self)), self.stratum))

    def folds(self, count: int, random: np.random.Generator) -> Ints:
        """Each row's fold."""
        fold = np.empty(len(self), dtype=np.int64)
        fold[self.shuffled(random)] = np.arange(len(self)) % count
        return fold[self.of_row]

    def share(self, share: float, random: np.random.Generator) -> Ints:
        """The rows of a stratified share of the patients."""
        size = round(share * len(self))
        places = ((np.arange(size) + 0.5) * len(self) / max(size, 1)).astype(np.int64)
        return np.flatnonzero(np.isin(self.of_row, self.shuffled(random)[places]))
