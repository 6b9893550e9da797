"""Does it matter how missing values are handled? Three ways, on the same folds."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Dataset
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.folds import PatientStrata
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.recipe import Recipe
from wardlight.core.validation.between_fits import allowing_for_fits, common_rows
from wardlight.core.validation.checks.bounds import folds_for_checks
from wardlight.core.validation.checks.chained_equations import ROUNDS, drawn_in
from wardlight.core.validation.checks.refit import finite_predictions
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.study import Study
from wardlight.core.work import Progress, no_progress, on_all_cores

IMPUTATIONS = 5
MOST_INCOMPLETE_COLUMNS = 100
MOST_COLUMNS = 1_000
FEWEST_COMPLETE, FEWEST_PER_OUTCOME = 20, 5
_DEFAULT, _COMPLETE = -1, -2  # the ways that are not one of the imputations


@dataclass(frozen=True, eq=False)
class Handling(Discreet):
    """One way's held-out predictions, beside the default's for the same rows."""

    own: Predictions
    default: Predictions


@dataclass(frozen=True, eq=False)
class MissingData(Discreet):
    missing_share: float  # of the predictors' values
    complete_share: float  # of the rows
    imputed: Handling | None  # None if nothing is missing
    complete: Handling | None  # None if they are too few
    method: str


def missing_data(study: Study, recipe: Recipe, progress: Progress = no_progress) -> MissingData:
    gaps = np.isnan(study.sample.X)
    shares = float(gaps.mean()), float((~gaps.any(axis=1)).mean())
    if not gaps.any():
        return MissingData(*shares, None, None, "")
    if gaps.any(axis=0).sum() > MOST_INCOMPLETE_COLUMNS or gaps.shape[1] > MOST_COLUMNS:
        raise WardlightError(
            f"Chained equations take up to {MOST_COLUMNS:,} predictors, of which "
            f"{MOST_INCOMPLETE_COLUMNS} may have missing values. Use fewer predictors."
        )
    study, splits, tested_by = folds_for_checks(study)
    sample = study.sample
    is_complete = np.asarray(~np.isnan(sample.X).any(axis=1))

    def predict(task: tuple[int, int]) -> tuple[Floats, Floats]:
        way, index = task
        training, used = study.training_set(index), sample
        if way == _COMPLETE:
            training = training.on_rows(training.rows[is_complete[training.rows]])
        elif way != _DEFAULT:
            seed = int(np.random.SeedSequence([recipe.seed, index, way]).generate_state(1)[0])
            used = replace(sample, X=drawn_in(sample, training.rows, seed))
            training = TrainingSet(used, training.rows)
        model = fit(recipe, training).model
        tested = used.X[study.splits.each[index].test]
        return finite_predictions(model, tested), model.predict(common_rows(used))

    tests = [study.splits.each[index].test for index in splits]
    rows = np.concatenate(tests)
    ways = [_DEFAULT, *range(IMPUTATIONS)]
    learnt_from = (study.training_set(index).rows for index in splits)
    if all(_are_enough(sample, each[is_complete[each]]) for each in (rows, *learnt_from)):
        ways.append(_COMPLETE)
    tasks, done = list(product(ways, splits)), {}
    for task, result in zip(tasks, on_all_cores(predict, tasks), strict=True):
        done[task] = result
        progress(len(done), len(tasks))

    def pooled(*averaged: int, among: Bools | None = None) -> Predictions:
        predicted, common = (
            [np.mean([done[way, index][part] for way in averaged], axis=0) for index in splits]
            for part in (0, 1)
        )
        held_out = replace(
            Predictions.of(sample, sample.y).group(rows),
            predicted=np.concatenate(predicted),
            fold=np.repeat(np.arange(len(tests)), list(map(len, tests))),
        )
        held_out = allowing_for_fits(held_out, np.array(common), len(splits))
        return held_out if among is None else held_out.group(among[rows])

    complete = None
    if _COMPLETE in ways:
        complete = Handling(*(pooled(way, among=is_complete) for way in (_COMPLETE, _DEFAULT)))
    method = (
        f"Multiple imputation is scikit-learn's chained equations, with {ROUNDS} rounds, learnt "
        f"from each fold's training patients without the outcome. The model is fitted to each of "
        f"{IMPUTATIONS} imputations, and its predictions are averaged. Complete cases are both "
        f"learnt from and tested alone, so they are compared on those patients. {tested_by}"
    )
    imputed = Handling(pooled(*range(IMPUTATIONS)), pooled(_DEFAULT))
    return MissingData(*shares, imputed, complete, method)


def _are_enough(sample: Dataset, rows: Ints) -> bool:
    if not all(each.any() for each in sample.outcome.type.by_stratum(sample.y[rows])):
        return False
    patients = PatientStrata.of(sample.take(rows))
    return len(patients) >= FEWEST_COMPLETE and patients.smallest_stratum >= FEWEST_PER_OUTCOME
