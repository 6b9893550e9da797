"""How far do two mistyped values in 1,000 simulated patients move the others' risks?"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import expit

from benchmarks.harness import print_markdown
from wardlight.core.arrays import Floats
from wardlight.core.dataset import Dataset, Feature, Outcome
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.models.catalogue import models_for
from wardlight.core.models.entry import Scaling
from wardlight.core.recipe import Recipe

PATIENTS = 1_000
COHORTS = 3
NAMES = ("Age", "Systolic", "Creatinine", "Temperature", "CRP")
# A column, and what two of its values are multiplied by.
SLIPS = {
    "Age × 10": (0, 10),
    "Systolic × 100": (1, 100),
    "Systolic ÷ 10": (1, 0.1),
    "Creatinine × 10": (2, 10),
    "Temperature × 10": (3, 10),
    "CRP × 1,000": (4, 1_000),
    "CRP × 10": (4, 10),
}


def cohort(seed: int) -> Dataset:
    random = np.random.default_rng([1, seed])
    z = random.normal(size=(PATIENTS, len(NAMES)))
    X = z * [14, 18, 0.3, 0.6, 0.9] + [62, 130, 4.4, 37.2, 3.5]
    X[:, [2, 4]] = np.exp(X[:, [2, 4]])
    y = 1.0 * (random.random(PATIENTS) < expit(z @ [0.6, -0.7, 0.4, 0.3, 0.6] - 1.3))
    return Dataset(X, y, np.arange(PATIENTS), tuple(map(Feature, NAMES)), Outcome("y", "binary"))


def greatest_moves(model: str, scaling: Scaling | None, clean: Dataset) -> list[float]:
    """For each slip; and then the greatest from leaving a slip's two cells blank instead."""

    def risks(column: int, factor: float) -> Floats:
        X = clean.X.copy()
        X[:2, column] *= factor
        recipe = Recipe.of(model, "binary", scaling=scaling)
        return fit(recipe, TrainingSet(replace(clean, X=X))).model.predict(clean.X[2:])

    before = risks(0, 1)
    slipped = [abs(risks(*slip) - before).max() for slip in SLIPS.values()]
    blank = max(abs(risks(column, np.nan) - before).max() for column in range(len(NAMES)))
    return [*slipped, blank]


def rows() -> Iterator[list[str]]:
    plain: list[tuple[str, Scaling | None]] = [("logistic", "standard"), ("svm", "standard")]
    for model, scaling in [*plain, *((entry.name, None) for entry in models_for("binary"))]:
        moves = [greatest_moves(model, scaling, cohort(seed)) for seed in range(COHORTS)]
        label = f"`{model}`{', standard scaling' * bool(scaling)}"
        yield [label, *(f"{100 * move:.1f}" for move in np.max(moves, axis=0))]


if __name__ == "__main__":
    title = "Simulated: the greatest move in any other patient's risk, in points"
    print_markdown(title, ["Model", *SLIPS, "Two blanks"], rows())
