"""Small seeded samples and predictions for tests."""

from functools import partial

import numpy as np
from scipy.special import expit

from wardlight.core.dataset import Dataset, Feature, Outcome
from wardlight.core.validation.lineup import attempt
from wardlight.core.validation.predictions import Predictions

BINARY = Outcome("outcome", "binary", "Died", "Survived")
CONTINUOUS = Outcome("score", "continuous")


def sample_of(X, y, patients=None, features=None):
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    return Dataset(
        X,
        y,
        np.arange(len(y)) if patients is None else np.asarray(patients),
        features or tuple(Feature(f"x{index}") for index in range(X.shape[1])),
        BINARY if set(y) <= {0, 1} else CONTINUOUS,
    )


def mixed_sample(rows=90, seed=0):
    """Simulated: four numbers and a category, with gaps, and an outcome that depends on some."""
    random = np.random.default_rng(seed)
    X = np.column_stack([random.normal(size=(rows, 4)), random.integers(3, size=rows)])
    y = random.random(rows) < expit(2 * X[:, 0] - X[:, 1] + X[:, 4] - 1.5)
    X[random.random(X.shape) < 0.1] = np.nan
    features = (*(Feature(name) for name in "abcd"), Feature("ward", ("A", "B", "C")))
    return sample_of(X, y, features=features)


def predictions_of(y, predicted, patients=None, repeat=None):
    y = np.asarray(y, dtype=float)
    return Predictions(
        BINARY if set(y) <= {0, 1} else CONTINUOUS,
        y,
        np.asarray(predicted, dtype=float),
        np.arange(len(y)) if patients is None else np.asarray(patients),
        np.zeros(len(y), dtype=int) if repeat is None else np.asarray(repeat),
    )


def results_of(study, candidates):
    return [attempt(each, partial(study.evaluate, each.recipe)) for each in candidates]
