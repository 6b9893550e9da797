"""Does it serve every group, and would it serve a site or period that it has never seen?"""

from dataclasses import dataclass, replace

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.intake.rare import FEWEST_PATIENTS
from wardlight.core.recipe import Recipe
from wardlight.core.validation.checks.bounds import MOST_ROWS, draw_patients
from wardlight.core.validation.checks.groups import Groups
from wardlight.core.validation.checks.refit import each_that_can, finite_predictions
from wardlight.core.validation.evaluation import Evaluation
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import METRICS, overall_metrics
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.study import Study
from wardlight.core.work import Progress, checkpoint, no_progress


@dataclass(frozen=True, eq=False)
class GroupResult(Discreet):
    label: str
    predictions: Predictions
    # The overall metrics and "bias": observed : expected, or the mean error. Empty if too small.
    metrics: dict[str, Estimate]


@dataclass(frozen=True, eq=False)
class ByGroup:
    column: str
    is_private: bool
    results: tuple[GroupResult, ...]
    overall: dict[str, Estimate]
    method: str
    is_held_out: bool = False


def subgroups(evaluation: Evaluation, groups: Groups, progress: Progress = no_progress) -> ByGroup:
    method = "The model's held-out predictions, split by group. Nothing is fitted again."
    return _split(evaluation.held_out, groups.of_row[evaluation.row], groups, method, progress)


def held_out_groups(
    study: Study, recipe: Recipe, groups: Groups, progress: Progress = no_progress
) -> ByGroup:
    draw = draw_patients(study.sample, MOST_ROWS, recipe.seed)
    sample, of_row = study.sample, groups.of_row

    def hold_out(group: int) -> Floats:
        tested = of_row == group
        # A patient seen in two groups must not teach the model about their own rows.
        rows = draw.rows[~np.isin(draw.sample.patients, sample.patients[tested])]
        if len(np.unique(sample.patients[rows])) < FEWEST_PATIENTS:
            raise WardlightError(
                f"Once a group of {groups.column} and its patients are held out, too few are left "
                "to learn from. Choose a column that differs between patients, not within them."
            )
        return finite_predictions(fit(recipe, TrainingSet(sample, rows)).model, sample.X[tested])

    present = np.unique(of_row).tolist()
    results = each_that_can(hold_out, present, progress)
    fitted = {group: part for group, part in zip(present, results, strict=True) if part is not None}
    method = "Each group is predicted by the whole method fitted to the patients outside it."
    for ranking in sample.outcome.type.rankings:
        method += f" The overall {METRICS[ranking.name].label} compares patients within a group."
    if draw.note:
        method += f" {draw.note} That bounds the learning only: every patient is tested."
    if failed := sum(result is None for result in results):
        method += (
            f" Left out, since the other patients were too few to fit: {failed} of the groups."
        )
    rows = np.concatenate([np.flatnonzero(of_row == group) for group in fitted])
    done, predicted = np.sort(rows), np.concatenate(list(fitted.values()))[rows.argsort()]
    predictions = replace(Predictions.of(sample.take(done), predicted), fold=of_row[done])
    return replace(_split(predictions, of_row[done], groups, method, no_progress), is_held_out=True)


def _split(
    predictions: Predictions, of_row: Ints, groups: Groups, method: str, progress: Progress
) -> ByGroup:
    results = []
    for index, label in enumerate(groups.labels):
        checkpoint()
        progress(index, len(groups.labels))
        if len(part := predictions.group(of_row == index)):
            metrics = _metrics(part) if part.known().patient_count >= FEWEST_PATIENTS else {}
            results.append(GroupResult(label, part, metrics))
    return ByGroup(groups.column, groups.is_private, tuple(results), _metrics(predictions), method)


def _metrics(predictions: Predictions) -> dict[str, Estimate]:
    return overall_metrics(predictions) | {"bias": predictions.outcome.type.bias(predictions)}
