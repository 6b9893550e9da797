"""How a cohort is split into rows to learn from and rows to test on."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from wardlight.core.arrays import Ints
from wardlight.core.dataset import Dataset
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.folds import PatientStrata

# With fewer, an inner fold would be left with a single outcome to learn from.
FEWEST_PER_OUTCOME = 3
FEWEST_PATIENTS = 5
MOST_REPEATS = 100


@dataclass(frozen=True)
class Validation:
    scheme: Literal["folds", "holdout"] = "folds"
    folds: int = 10
    repeats: int = 1
    test_share: float = 0.375
    seed: int = 0

    def __post_init__(self) -> None:
        if self.folds < 2:
            raise WardlightError("Cross-validation needs at least 2 folds.")
        if not 1 <= self.repeats <= MOST_REPEATS:
            raise WardlightError(f"Repeats must be from 1 to {MOST_REPEATS}.")
        if not 0 < self.test_share < 1:
            raise WardlightError("The share held out must lie between 0 and 1, such as 0.375.")


@dataclass(frozen=True, eq=False)
class Split(Discreet):
    repeat: int
    fold: int
    test: Ints
    set_aside: Ints  # in neither part

    def training(self, row_count: int) -> Ints:
        used = np.ones(row_count, dtype=bool)
        used[self.test] = used[self.set_aside] = False
        return np.flatnonzero(used)


@dataclass(frozen=True, eq=False)
class Splits:
    each: tuple[Split, ...]
    description: str  # what was done, which is not always what was asked for
    note: str = ""  # why they differ


_NO_ROWS = np.empty(0, dtype=np.int64)


def make_splits(sample: Dataset, validation: Validation) -> Splits:
    patients = PatientStrata.of(sample)
    _check_size(sample, patients)
    random = np.random.default_rng(validation.seed)
    if validation.scheme == "holdout":
        return _hold_out(sample, patients, validation.test_share, random)
    if validation.folds >= len(patients):
        return _one_per_patient(patients, validation.repeats, random)
    count = min(validation.folds, patients.smallest_stratum)
    splits = []
    for repeat in range(validation.repeats):
        fold = patients.folds(count, random)
        splits += [Split(repeat, k, np.flatnonzero(fold == k), _NO_ROWS) for k in range(count)]
    repeated = f", repeated {validation.repeats} times" if validation.repeats > 1 else ""
    rarest = sample.outcome.type.smallest_stratum_name
    note = f"There are only {count} {rarest}, so there are {count} folds."
    return Splits(
        tuple(splits),
        f"{count}-fold cross-validation{repeated}",
        note if count < validation.folds else "",
    )


def _check_size(sample: Dataset, patients: PatientStrata) -> None:
    if len(patients) < FEWEST_PATIENTS:
        raise WardlightError(
            f"Validation needs at least {FEWEST_PATIENTS} patients, and there are {len(patients)}."
        )
    if patients.smallest_stratum < FEWEST_PER_OUTCOME:
        raise WardlightError(
            f"Validation needs at least {FEWEST_PER_OUTCOME} patients with each outcome, and the "
            f"rarer one in '{sample.outcome.column}' has {patients.smallest_stratum}."
        )


def _hold_out(
    sample: Dataset, patients: PatientStrata, share: float, random: np.random.Generator
) -> Splits:
    split = Split(0, 0, patients.share(share, random), _NO_ROWS)
    tested = len(np.unique(patients.of_row[split.test]))
    one_sided = not all(rows.any() for rows in sample.outcome.type.by_stratum(sample.y[split.test]))
    if one_sided or not 2 <= tested <= len(patients) - 3:
        raise WardlightError(
            f"Holding out {share:.1%} leaves too few patients on one side. Use cross-validation."
        )
    return Splits((split,), f"a hold-out of {tested:,} of the {len(patients):,} patients")


def _one_per_patient(patients: PatientStrata, repeats: int, random: np.random.Generator) -> Splits:
    """Holding out one patient tilts the others' event rate against that patient's outcome.

    Pooled, the tilt alone drives AUROC towards 0. Setting aside one patient with the other
    outcome gives every fold the same rate.
    """
    order = np.argsort(patients.of_row, kind="stable")
    rows = np.split(order, np.cumsum(np.bincount(patients.of_row))[:-1])
    others = [
        np.flatnonzero(patients.stratum != stratum) for stratum in range(patients.stratum.max() + 1)
    ]
    splits = []
    for patient, stratum in enumerate(patients.stratum):
        set_aside = rows[random.choice(others[stratum])] if len(others[stratum]) else _NO_ROWS
        splits.append(Split(0, patient, rows[patient], set_aside))
    notes = []
    if all(map(len, others)):
        notes.append(
            "Each fold also set aside one patient with the other outcome, so that all learn from "
            "the same event rate."
        )
    if repeats > 1:
        notes.append("With one patient in each fold, there is nothing to repeat: it was run once.")
    return Splits(tuple(splits), "holding out each patient in turn", " ".join(notes))
