"""The patients that lessons run on. None of them is the visitor's own cohort."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.dataset import Dataset, Feature, Outcome
from wardlight.core.fitting.folds import PatientStrata
from wardlight.core.intake.cohort import Cohort
from wardlight.data.downloads import Download
from wardlight.data.examples import EXAMPLES

UPLOAD = "upload"


@cache
def example(key: str) -> Cohort:
    """Public or simulated, so all visitors may share it. It downloads unless `is_at_hand`."""
    return EXAMPLES[key].load()


def is_at_hand(key: str) -> bool:
    """Whether the example loads with no download."""
    file = EXAMPLES[key].file.content
    return not isinstance(file, Download) or file.is_at_hand


def credit(key: str) -> str:
    return f"{EXAMPLES[key].title}. {EXAMPLES[key].source}."


def columns(sample: Dataset, kept: Iterable[int]) -> Dataset:
    indices = list(kept)
    features = tuple(sample.features[index] for index in indices)
    return replace(sample, X=sample.X.take(indices, axis=1), features=features)


def named(sample: Dataset, *names: str) -> Dataset:
    every = [feature.name for feature in sample.features]
    return columns(sample, map(every.index, names))


def draw(sample: Dataset, count: int, seed: int) -> Ints:
    """The rows of `count` patients, or of all if there are no more, with outcomes in proportion."""
    patients = PatientStrata.of(sample)
    return patients.share(min(count / len(patients), 1), np.random.default_rng(seed))


def split(sample: Dataset, count: int, seed: int) -> tuple[Dataset, Dataset]:
    """`count` patients to learn from, and the rest."""
    chosen = np.isin(np.arange(len(sample)), draw(sample, count, seed))
    return sample.take(chosen), sample.take(~chosen)


def made_up(findings: Mapping[str, Floats], y: Floats, outcome: Outcome) -> Dataset:
    """Simulated patients, one to a row."""
    X = np.column_stack(list(findings.values()))
    return Dataset(X, y, np.arange(len(y)), tuple(map(Feature, findings)), outcome)


def row_by_row(sample: Dataset) -> Dataset:
    """The mistake of treating every row as a different patient."""
    return replace(sample, patients=np.arange(len(sample)))
