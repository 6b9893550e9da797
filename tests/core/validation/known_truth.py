"""Simulated samples and predictions whose truth is known, for the verdict and the checks."""

import numpy as np
from scipy.special import expit

from wardlight.core.dataset import Dataset, Feature, Outcome
from wardlight.core.intake.cohort import CohortChoices, build_cohort
from wardlight.core.intake.read import read_table
from wardlight.core.recipe import Recipe
from wardlight.core.validation.predictions import Predictions

BINARY = Outcome("Died", "binary", "Died", "Survived")
AMOUNT = Outcome("Score", "continuous")
LOGISTIC, LINEAR = Recipe.of("logistic", "binary"), Recipe.of("linear", "continuous")


def sample_of(X, y, outcome=BINARY, patients=None):
    features = tuple(Feature(f"x{index}") for index in range(X.shape[1]))
    patients = np.arange(len(y)) if patients is None else patients
    return Dataset(X, y.astype(float), patients, features, outcome)


def linear_sample(rows, weights, outcome=BINARY, seed=0):
    random = np.random.default_rng(seed)
    X = random.standard_normal((rows, len(weights)))
    line = X @ np.array(weights, dtype=float)
    if outcome.kind == "binary":
        return sample_of(X, random.random(rows) < expit(line))
    return sample_of(X, line + random.standard_normal(rows), outcome)


def predictions_of(y, predicted, outcome=BINARY, patients=None):
    return Predictions.of(sample_of(np.empty((len(y), 0)), y, outcome, patients), predicted)


def as_csv(frame):
    return frame.to_csv(index=False).encode()


def cohort_of(frame, outcome, **choices):
    return build_cohort(read_table(as_csv(frame), "cohort.csv"), CohortChoices(outcome, **choices))
