"""The rows that benchmarks run on, imputed and scaled as the product does it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.preparation import learn_preparation, typical_values

SIZES = (80, 1_000, 10_000)
HELD_OUT_ROWS = 1_000
REAL = {
    "heart_failure": ("Death_Event", ["Time"], {}),
    "ovarian": ("TYPE", ["Row"], {}),
    "montefiore": (
        "Death",
        ["LOS", "LOS_Y", "Derivation cohort", "Severity"],
        {"sep": ";", "decimal": ","},
    ),
    "gusto": ("day30", ["regl", "grpl", "grps"], {}),
}


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    X: Floats
    y: Floats  # 1 for the event, otherwise 0
    X_test: Floats
    y_test: Floats

    @property
    def label(self) -> str:
        return f"{self.name}, {len(self.X):,} × {self.X.shape[1]}"


def _prepared(name, X, y, categorical, rows):
    train = X[:rows]
    preparation = learn_preparation(
        train, categorical, typical_values(train, categorical), np.arange(X.shape[1]), "standard"
    )
    return Dataset(name, preparation.apply(train), y[:rows], preparation.apply(X[rows:]), y[rows:])


def simulated(rows: int) -> Dataset:
    from sklearn.datasets import make_classification

    X, y = make_classification(
        rows + HELD_OUT_ROWS, 52, n_informative=10, weights=[0.66], random_state=0
    )
    return _prepared("Simulated", X, y.astype(float), np.zeros(52, bool), rows)


def real(name: str) -> Dataset:
    outcome, excluded, options = REAL[name]
    frame = pd.read_csv(Path(os.environ["WARDLIGHT_DATA"]) / f"{name}.csv", **options).sample(
        frac=1, random_state=0
    )
    y = frame.pop(outcome).to_numpy(float)
    frame = frame.drop(columns=excluded)
    frame = (
        pd.get_dummies(frame) if name == "gusto" else frame.apply(pd.to_numeric, errors="coerce")
    )
    X = np.ascontiguousarray(frame.to_numpy(float))
    return _prepared(name, X, y, np.zeros(X.shape[1], bool), len(y) * 3 // 4)


def datasets(most_rows: int = SIZES[-1]) -> Iterator[Dataset]:
    """The simulated sizes, then the real cohorts if at hand, up to `most_rows` training rows."""
    yield from (simulated(rows) for rows in SIZES if rows <= most_rows)
    if os.environ.get("WARDLIGHT_DATA"):
        yield from (data for name in REAL if len((data := real(name)).y) <= most_rows)
