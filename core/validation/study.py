"""One cohort under one validation: the folds that all recipes share."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from math import ceil, inf
from time import perf_counter

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.dataset import Dataset
from wardlight.core.fitting.fit import Fit, fit
from wardlight.core.fitting.fitted import FittedModel, finite
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.models.linear_predictor import LinearPredictor
from wardlight.core.recipe import Recipe
from wardlight.core.validation.between_fits import allowing_for_fits, common_rows
from wardlight.core.validation.evaluation import Evaluation, FirstFold
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.splits import Validation, make_splits
from wardlight.core.work import Progress, core_count, no_progress, on_all_cores

MOST_KEPT_SPLITS = 50
MOST_TRAINING_PREDICTIONS = 6_000
SECONDS_OF_A_QUICK_FOLD = 0.025
SECONDS_BETWEEN_EARLY_RESULTS = 0.25
# With less than this still to go, an early result would only hold up the final one.
SECONDS_WORTH_AN_EARLY_RESULT = 0.3
FEWEST_EARLY_ROWS = 8  # which is one fold of 80 patients, and eight of leave-one-out


@dataclass(frozen=True, eq=False)
class _Tested:
    score: Floats
    predicted: Floats
    common: list[Floats]  # its predictions for the rows that every fit predicts
    first_fold: FirstFold | None


class Study:
    def __init__(self, sample: Dataset, validation: Validation | None = None) -> None:
        self.sample = sample
        self.validation = validation or Validation()
        self.splits = make_splits(sample, self.validation)
        self._training_sets: dict[int, TrainingSet] = {}

    def of(self, sample: Dataset) -> "Study":
        """The same folds, for the same rows with other predictors."""
        other = copy(self)
        other.sample, other._training_sets = sample, {}
        return other

    def training_set(self, index: int) -> TrainingSet:
        """The rows that split `index` learns from, with their preparation and Relief weights."""
        if index in self._training_sets:
            return self._training_sets[index]
        training = TrainingSet(self.sample, self.splits.each[index].training(len(self.sample)))
        if index < MOST_KEPT_SPLITS:
            training = self._training_sets.setdefault(index, training)
        return training

    def evaluate(
        self,
        recipe: Recipe,
        progress: Progress = no_progress,
        early_result: Callable[[Evaluation], None] | None = None,
    ) -> Evaluation:
        """Fit on each split and predict its held-out rows. `early_result` sees the folds so far."""
        started, shown, rows = perf_counter(), -inf, 0
        count, cores = len(self.splits.each), core_count()
        tested: list[_Tested] = []
        progress(0, count)
        test = partial(self._test, recipe)
        for result in on_all_cores(test, range(count), too_quick=SECONDS_OF_A_QUICK_FOLD):
            tested.append(result)
            progress(len(tested), count)
            spent = perf_counter() - started
            to_go = spent * (ceil(count / cores) / ceil(len(tested) / cores) - 1)
            is_due = perf_counter() - shown > SECONDS_BETWEEN_EARLY_RESULTS
            rows += len(result.predicted)
            is_worth_it = to_go > SECONDS_WORTH_AN_EARLY_RESULT and rows >= FEWEST_EARLY_ROWS
            if early_result and is_due and is_worth_it:
                early_result(self._gather(recipe, tested, spent))
                shown = perf_counter()
        return self._gather(recipe, tested, perf_counter() - started)

    def _test(self, recipe: Recipe, index: int) -> _Tested:
        training = self.training_set(index)
        fitted = fit(recipe, training)
        scores = fitted.model.member_scores(self.sample.X[self.splits.each[index].test])
        predicted = finite(fitted.model.predict_from(scores))
        models = [fitted.model]
        if len(self.splits.each) == 1 and recipe.is_seeded(self.sample.outcome.kind):
            # A lone fit cannot show how much depends on its random start. A second one can.
            models.append(fit(replace(recipe, seed=recipe.seed ^ 1), training).model)
        return _Tested(
            scores.mean(axis=0),
            predicted,
            [model.predict(common_rows(self.sample)) for model in models],
            self._diagnose(fitted, training) if index == 0 else None,
        )

    def _diagnose(self, fitted: Fit, training: TrainingSet) -> FirstFold:
        model, weights = fitted.model, _linear_weights(fitted.model)
        step = -(-len(training.rows) // MOST_TRAINING_PREDICTIONS)
        seen = self.sample.take(training.rows[::step])
        return FirstFold(fitted.diagnostics, weights, Predictions.of(seen, model.predict(seen.X)))

    def _gather(self, recipe: Recipe, tested: list[_Tested], seconds: float) -> Evaluation:
        sample, splits = self.sample, self.splits.each[: len(tested)]
        sizes = [len(split.test) for split in splits]
        row = np.concatenate([split.test for split in splits])
        fold = np.repeat(np.arange(len(splits)), sizes)
        # Every row's outcome and weight, with its prediction still to come.
        held_out = replace(
            Predictions.of(sample, sample.y).group(row),
            predicted=np.concatenate([result.predicted for result in tested]),
            repeat=np.repeat([split.repeat for split in splits], sizes),
            fold=fold,
        )
        common = np.array([each for result in tested for each in result.common])
        held_out = allowing_for_fits(held_out, common, self.splits.each[-1].fold + 1)
        first_fold = tested[0].first_fold
        assert first_fold is not None
        return Evaluation(
            recipe,
            held_out,
            row,
            fold,
            score=np.concatenate([result.score for result in tested]),
            event_rate=sample.mean_outcome,
            first_fold=first_fold,
            seconds=seconds,
        )


def _linear_weights(model: FittedModel) -> dict[str, float]:
    """By input; and by split too, unless all the splits share one set."""
    splits = list(model.outcome.type.splits) or [""]
    lines = [
        each.predictor for each in model.members if isinstance(each.predictor, LinearPredictor)
    ]
    if not len(lines) == len(model.members) == len(splits):
        return {}
    names = model.members[0].preparation.input_names(model.features)
    is_shared = all(np.array_equal(line.weights, lines[0].weights) for line in lines)
    return {
        name if is_shared else f"{name} → {split}": weight
        for split, line in zip(splits, lines, strict=True)
        for name, weight in zip(names, line.weights.tolist(), strict=True)
    }
