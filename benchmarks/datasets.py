"""The rows that benchmarks run on, read, imputed and scaled as the product does it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from benchmarks.binary_cohorts import load
from wardlight.core.arrays import Floats
from wardlight.core.dataset import Dataset
from wardlight.core.fitting.preparation import learn_preparation, typical_values
from wardlight.core.intake.cohort import CohortChoices, build_cohort
from wardlight.core.intake.read import read_table
from wardlight.data.simulated import EVENT, OUTCOME, PATIENT, simulated_cohort

SIZES = (80, 1_000, 10_000)
HELD_OUT_ROWS = 1_000
# Public cohorts with one row per patient, so that rows can be split at random.
REAL = ("heart_failure", "ovarian", "montefiore", "gusto")


@dataclass(frozen=True, eq=False)
class TrainTest:
    name: str
    X: Floats
    y: Floats  # 1 for the event, otherwise 0
    X_test: Floats
    y_test: Floats

    @property
    def label(self) -> str:
        return f"{self.name}, {len(self.X):,} × {self.X.shape[1]}"


def simulated_sample(patients: int) -> Dataset:
    content = simulated_cohort(patients, 0).to_csv(index=False).encode()
    choices = CohortChoices(OUTCOME, (EVENT,), patient=PATIENT)
    return build_cohort(read_table(content, "simulated.csv"), choices).sample


@cache
def simulated(rows: int) -> TrainTest:
    return _split("Simulated", simulated_sample(rows + HELD_OUT_ROWS), rows)


@cache
def real(name: str) -> TrainTest:
    sample = load(name)
    return _split(name, sample, len(sample) * 3 // 4)


def datasets(most_rows: int = SIZES[-1]) -> Iterator[TrainTest]:
    """The simulated sizes, then the real cohorts if at hand, up to `most_rows` training rows."""
    yield from (simulated(rows) for rows in SIZES if rows <= most_rows)
    if os.environ.get("WARDLIGHT_DATA"):
        yield from (data for data in map(real, REAL) if len(data.y) <= most_rows)


def _split(name: str, sample: Dataset, rows: int) -> TrainTest:
    order = np.random.default_rng(0).permutation(len(sample))
    train, test = sample.take(order[:rows]), sample.take(order[rows:])
    typical = typical_values(train.X, sample.categorical)
    prepare = learn_preparation(
        train.X, sample.categorical, typical, np.arange(len(sample.features)), "standard"
    ).apply
    return TrainTest(name, prepare(train.X), train.y, prepare(test.X), test.y)
