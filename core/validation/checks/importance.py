"""Which findings does the model lean on? Shuffle each, in rows that the model has not seen."""

from dataclasses import dataclass

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.training_set import TrainingSet, select
from wardlight.core.recipe import Recipe
from wardlight.core.validation.checks.bounds import folds_for_checks
from wardlight.core.validation.checks.refit import finite_predictions
from wardlight.core.validation.intervals import Estimate, resample_patients
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.study import Study
from wardlight.core.work import Progress, checkpoint, no_progress, on_all_cores

MOST_FEATURES = 100
MOST_SHUFFLES = 10
# Larger cohorts need fewer shuffles for the same precision.
ROWS_WANTED = 5_000


@dataclass(frozen=True, eq=False)
class Importance:
    # By feature, largest first: the rise in the mean loss, as a share of it.
    rises: dict[str, Estimate]
    method: str


def importance(study: Study, recipe: Recipe, progress: Progress = no_progress) -> Importance:
    study, splits, method = folds_for_checks(study)
    sample = study.sample
    shuffled = np.arange(len(sample.features))
    if len(shuffled) > MOST_FEATURES:
        shuffled = select(TrainingSet(sample).relief(recipe.relief, recipe.seed), MOST_FEATURES)
        method += (
            f" Only Relief's top {MOST_FEATURES} of the {len(sample.features):,} features are "
            "shuffled; they were picked on all these patients, which flatters them."
        )
    tested = np.concatenate([study.splits.each[index].test for index in splits])
    shuffles = min(MOST_SHUFFLES, -(-ROWS_WANTED // len(tested)))
    # Values come from the held-out rows of every fold, since one fold may hold only a few patients.
    donors = np.zeros((shuffles, len(sample)), dtype=np.int64)
    random = np.random.default_rng(recipe.seed)
    donors[:, tested] = [random.permutation(tested) for _ in range(shuffles)]

    def errors_in(index: int) -> Floats:
        """Each row's loss as it is, then with each feature shuffled."""
        model, rows = fit(recipe, study.training_set(index)).model, study.splits.each[index].test
        X, y, used = np.tile(sample.X[rows], (shuffles, 1)), sample.y[rows], model.used_features
        y = np.concatenate([y] * shuffles)

        def errors() -> Floats:
            losses = sample.outcome.type.losses(y, finite_predictions(model, X))
            return np.asarray(losses.reshape(shuffles, -1).mean(axis=0))

        found = np.tile(errors(), (len(shuffled) + 1, 1))
        for place in np.flatnonzero(np.isin(shuffled, used)):
            checkpoint()
            feature = shuffled[place]
            own, X[:, feature] = X[:, feature].copy(), sample.X[donors[:, rows].ravel(), feature]
            found[place + 1] = errors()
            X[:, feature] = own
        return found

    folds = []
    progress(0, len(splits))
    for found in on_all_cores(errors_in, splits):
        folds.append(found)
        progress(len(folds), len(splits))
    as_it_is, *with_shuffle = np.hstack(folds)
    patients = Predictions.of(sample.take(tested), as_it_is)
    rises = {
        sample.features[feature].name: resample_patients(
            patients, [errors - as_it_is, as_it_is], np.divide
        )
        for feature, errors in zip(shuffled, with_shuffle, strict=True)
    }
    method = (
        f"Each feature is shuffled among held-out patients, {shuffles} times over. Features that "
        f"say the same thing can cover for each other, and no cause is implied. {method}"
    )
    return Importance(dict(sorted(rises.items(), key=lambda item: -item[1].value)), method)
