"""How steady is Relief's ranking, and which weights are more than luck would give?"""

from dataclasses import dataclass, replace

import numpy as np

from wardlight.core.arrays import Bools, Floats
from wardlight.core.dataset import Dataset
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.folds import PatientStrata
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.relief import DEFAULT_RELIEF, Relief
from wardlight.core.validation.checks.bounds import draw_patients
from wardlight.core.validation.checks.refit import each_that_can
from wardlight.core.work import Progress, no_progress

HALVES = 50
# With the true outcome, a hundred in all.
SHUFFLES = 99
MOST_ROWS = 1_500
FALSE_ALARMS = 0.05


@dataclass(frozen=True, eq=False)
class ReliefStability(Discreet):
    """Each array has an entry per feature."""

    names: tuple[str, ...]
    weights: Floats
    ranks: Floats  # halves × features; 1 is the best
    # With no link to the outcome, the chance that any weight at all passes its limit is 5%.
    luck_limits: Floats
    method: str

    @property
    def beats_luck(self) -> Bools:
        return self.weights > self.luck_limits

    def rank_range(self) -> Floats:
        """The 5th, 50th and 95th centiles of each feature's rank."""
        return np.quantile(self.ranks, [0.05, 0.5, 0.95], axis=0, method="nearest")


def relief_stability(
    sample: Dataset,
    relief: Relief = DEFAULT_RELIEF,
    seed: int = 0,
    progress: Progress = no_progress,
) -> ReliefStability:
    draw = draw_patients(sample, MOST_ROWS, seed)
    sample = draw.sample
    patients = PatientStrata.of(sample)
    if patients.smallest_stratum < 4:
        raise WardlightError("There are too few patients to rank the features in each half.")

    def weigh(index: int) -> Floats:
        random = np.random.default_rng([seed, index])
        if index < HALVES:
            # Halves vary as much as bootstrap samples do, and hold no copies to be neighbours.
            return TrainingSet(sample, patients.share(0.5, random)).relief(relief, seed)
        donors = shuffle_among_patients(np.arange(len(sample), dtype=float), patients, random)
        shuffled = replace(sample.take(donors.astype(int)), X=sample.X, patients=sample.patients)
        return TrainingSet(shuffled).relief(relief, seed)

    weights = TrainingSet(sample).relief(relief, seed)
    results = each_that_can(weigh, range(HALVES + SHUFFLES), progress)
    halves, by_luck = (
        np.array([result for result in part if result is not None])
        for part in (results[:HALVES], results[HALVES:])
    )
    ranks = np.argsort(np.argsort(-halves, axis=1, kind="stable"), axis=1).astype(np.float64) + 1
    method = (
        f"Ranks come from {len(halves)} random halves of the patients. The outcome was shuffled "
        f"among patients {len(by_luck)} times, and the limit of luck allows for having looked at "
        f"every feature. {draw.note}"
    )
    names = tuple(feature.name for feature in sample.features)
    return ReliefStability(names, weights, ranks, _luck_limits(weights, by_luck), method.strip())


def shuffle_among_patients(
    y: Floats, patients: PatientStrata, random: np.random.Generator
) -> Floats:
    """Give each patient another's outcomes, stretched over their own rows."""
    order, sizes = np.argsort(patients.of_row, kind="stable"), np.bincount(patients.of_row)
    starts, owner = np.cumsum(sizes) - sizes, patients.of_row[order]
    donor = random.permutation(len(patients))[owner]
    place = (np.arange(len(y)) - starts[owner]) * sizes[donor] // sizes[owner]
    shuffled = np.empty(len(y))
    shuffled[order] = y[order[starts[donor] + place]]
    return shuffled


def _luck_limits(weights: Floats, by_luck: Floats) -> Floats:
    """Westfall and Young's maximum, of weights put on one scale."""
    pooled = np.vstack([weights, by_luck])
    centre, spread = pooled.mean(axis=0), np.maximum(pooled.std(axis=0), 1e-12)
    largest = np.sort(((by_luck - centre) / spread).max(axis=1))
    limits: Floats = centre + spread * largest[-max(int(FALSE_ALARMS * len(pooled)), 1)]
    return limits
