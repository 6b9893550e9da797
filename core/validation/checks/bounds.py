"""Keep a check affordable on a large cohort, and say how."""

from dataclasses import dataclass

import numpy as np

from wardlight.core.arrays import Ints
from wardlight.core.dataset import Dataset
from wardlight.core.fitting.folds import PatientStrata
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study

MOST_ROWS = 20_000
MOST_FOLDS = 10
# A draw grows past its bound rather than keep fewer patients, or fewer with the rarer outcome.
FEWEST_DRAWN = 100


@dataclass(frozen=True, eq=False)
class Draw:
    rows: Ints
    sample: Dataset
    note: str  # empty if it is the whole cohort


def draw_patients(sample: Dataset, most_rows: int, seed: int) -> Draw:
    """Whole patients at random, with the cohort's own event rate."""
    patients = PatientStrata.of(sample)
    share = max(most_rows / len(sample), FEWEST_DRAWN / max(patients.smallest_stratum, 1))
    if share >= 1:
        return Draw(np.arange(len(sample)), sample, "")
    rows = patients.share(share, np.random.default_rng(seed))
    drawn = sample.take(rows)
    note = f"To bound the time, it uses a random {drawn.patient_count:,} of the {len(patients):,} "
    return Draw(rows, drawn, f"{note}patients.")


def folds_for_checks(study: Study) -> tuple[Study, list[int], str]:
    """A study, its splits to use, and their description: the study's own first repeat if it can."""
    seed = study.validation.seed
    draw = draw_patients(study.sample, MOST_ROWS, seed)
    if draw.note or len(_first_repeat(study)) > MOST_FOLDS:
        folds = min(MOST_FOLDS, draw.sample.patient_count - 1)
        study = Study(draw.sample, Validation(folds=folds, seed=seed))
    splits = _first_repeat(study)
    scheme = f"{len(splits)}-fold cross-validation" if len(splits) > 1 else "the hold-out"
    return study, splits, f"Tested by {scheme}. {draw.note}".strip()


def _first_repeat(study: Study) -> list[int]:
    return [index for index, split in enumerate(study.splits.each) if split.repeat == 0]
