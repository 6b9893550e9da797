"""Compile the kernels into Numba's cache before a user needs them. Run it with `python -m`."""

import numpy as np

from wardlight.core.dataset import Dataset, Feature, Outcome
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.models.catalogue import BASELINE, models_for, presets_for
from wardlight.core.recipe import Recipe

ROWS = 40


def compile_kernels() -> None:
    X = np.random.default_rng(0).normal(size=(ROWS, 3))
    y = (X[:, 0] > X[:, 2]).astype(np.float64)
    sample = Dataset(
        X[:, :2], y, np.arange(ROWS), (Feature("a"), Feature("b")), Outcome("y", "binary")
    )
    training = TrainingSet(sample)
    fit(Recipe.of(BASELINE["binary"], "binary", selection="relief"), training)
    for name in (entry.name for entry in models_for("binary")):
        for settings in [{}, *(preset.settings for preset in presets_for(name, "binary"))]:
            fit(Recipe.of(name, "binary", settings), training).model.predict(sample.X)


if __name__ == "__main__":
    compile_kernels()
