"""Simulated admissions whose true risks are known, so that a lesson can change one thing."""

import numpy as np
from scipy.special import expit

from wardlight.core.dataset import Dataset, Outcome
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.fitted import FittedModel
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.recipe import Recipe
from wardlight.core.validation.predictions import Predictions
from wardlight.lessons.parts.cohorts import made_up

DEATH = Outcome("Outcome", "binary", "Died", "Survived")
LOGISTIC = Recipe.of("logistic", "binary", {"penalty": 0})


def admissions(
    count: int, seed: int, sicker: float = 0, spread: float = 1, frailer: float = 0
) -> Dataset:
    """`sicker` and `spread` move the findings, in SDs. `frailer` adds log-odds that none shows."""
    random = np.random.default_rng(seed)
    age, breathing, urea = sicker + spread * random.normal(size=(3, count))
    risks = expit(-1.9 + 0.5 * age + 1.1 * breathing + 0.7 * urea + frailer)
    findings = {
        "Age": 65 + 10 * age,
        "Respiratory rate": 22 + 4 * breathing,
        "Urea": 9 + 2 * urea,
    }
    return made_up(findings, 1.0 * (random.random(count) < risks), DEATH)


def regression(training: Dataset) -> FittedModel:
    return fit(LOGISTIC, TrainingSet(training)).model


def tried(model: FittedModel, patients: Dataset) -> Predictions:
    return Predictions.of(patients, model.predict(patients.X))
