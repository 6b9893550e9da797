"""Would more patients help? Performance against the number learnt from."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.folds import PatientStrata
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.recipe import Recipe
from wardlight.core.validation.between_fits import allowing_for_fits, common_rows
from wardlight.core.validation.checks.bounds import folds_for_checks
from wardlight.core.validation.checks.refit import each_that_can, finite_predictions
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import overall_metrics
from wardlight.core.validation.paired import paired_difference
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.study import Study
from wardlight.core.work import Progress, no_progress

SHARES = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
FEWEST_PATIENTS = 8
MOST_TRAINING_PREDICTIONS = 2_000


@dataclass(frozen=True)
class Point:
    patients: int  # learnt from, on average over the folds
    held_out: Estimate
    training: float


@dataclass(frozen=True, eq=False)
class LearningCurve:
    metric: str
    points: tuple[Point, ...]
    # The change in the loss from about half the patients to all. Below zero, it fell.
    last_doubling: Estimate
    method: str


@dataclass(frozen=True, eq=False)
class _Step:
    patients: int
    predicted: Floats
    training: float
    common: Floats


def learning_curve(study: Study, recipe: Recipe, progress: Progress = no_progress) -> LearningCurve:
    study, splits, method = folds_for_checks(study)
    sample = study.sample
    metric = sample.outcome.type.check_metric

    def step(task: tuple[float, int]) -> _Step:
        share, index = task
        training = study.training_set(index)
        if share < 1:
            random = np.random.default_rng([recipe.seed, index])
            drawn = PatientStrata.of(sample.take(training.rows)).share(share, random)
            training = TrainingSet(sample, training.rows[drawn])
        patients = len(np.unique(sample.patients[training.rows]))
        if share < 1 and patients < FEWEST_PATIENTS:
            raise WardlightError("There are too few patients for a learning curve.")
        model = fit(recipe, training).model
        seen = sample.take(training.rows[:: -(-len(training.rows) // MOST_TRAINING_PREDICTIONS)])
        own = overall_metrics(Predictions.of(seen, finite_predictions(model, seen.X)))[metric]
        held_out = finite_predictions(model, sample.X[study.splits.each[index].test])
        return _Step(patients, held_out, own.value, model.predict(common_rows(sample)))

    steps = each_that_can(step, list(product(SHARES, splits)), progress)
    tested = sample.take(np.concatenate([study.splits.each[index].test for index in splits]))
    points, predictions = [], {}
    for place, share in enumerate(SHARES):
        folds = [done for done in steps[place * len(splits) :][: len(splits)] if done]
        # A size that only some folds could fit would be tested on different patients.
        if len(folds) == len(splits):
            pooled = Predictions.of(tested, np.concatenate([f.predicted for f in folds]))
            fold = np.repeat(np.arange(len(folds)), [len(f.predicted) for f in folds])
            common = np.array([f.common for f in folds])
            predictions[share] = allowing_for_fits(replace(pooled, fold=fold), common, len(folds))
            points.append(
                Point(
                    round(np.mean([fold.patients for fold in folds])),
                    overall_metrics(predictions[share])[metric],
                    float(np.mean([fold.training for fold in folds])),
                )
            )
    if not {0.5, 1.0} <= predictions.keys():
        raise WardlightError("There are too few patients for a learning curve.")
    change = paired_difference(predictions[1.0], predictions[0.5])[sample.outcome.type.loss_metric]
    method = f"The whole method is fitted again to shares of the training patients. {method}"
    return LearningCurve(metric, tuple(points), change, method)
