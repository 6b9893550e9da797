"""The one function that fits a recipe to rows."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.blend import blend
from wardlight.core.fitting.calibrator import Calibrator
from wardlight.core.fitting.fitted import FittedMember, FittedModel
from wardlight.core.fitting.lift import (
    FEWEST_TO_CALIBRATE,
    constant_member,
    fewest_patients,
    split_set,
    titled,
)
from wardlight.core.fitting.preparation import Preparation
from wardlight.core.fitting.training_set import DesignPlan, TrainingSet
from wardlight.core.models.base import TrainingData
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.entry import Member
from wardlight.core.models.kernels.predictor import KernelPredictor
from wardlight.core.models.linear_predictor import SplitLines
from wardlight.core.models.scoring_function import ScoringFunction
from wardlight.core.models.trees.predictor import TreePredictor
from wardlight.core.models.trees.rounds import VOTE_DECIMALS
from wardlight.core.process import numerical_settings
from wardlight.core.recipe import Recipe
from wardlight.core.work import checkpoint

OUT_OF_REACH = 0.2  # on the scale of targets of −1 and +1
# Further inner folds are not fitted once this many patients with each outcome have been held out,
# which sets the level of risk to about a point.
AMPLE_PATIENTS = 800

# By `score_scale`. Any other score is calibrated on the inner folds.
_READY_CALIBRATORS = {
    "outcome": Calibrator(),
    "log_odds": Calibrator("logistic"),
    "log_hazard": Calibrator("cloglog"),
    "signed_risk": Calibrator("clipped", 0.5, 0.5, VOTE_DECIMALS),
}
_TOO_FEW = "Too few training patients were on one side, so everyone gets the same chance."
_NO_SIGNAL = (
    "In at least one fit, the scores did not rank training patients held out in turn, so that fit "
    "gives everyone the same risk."
)


@dataclass(frozen=True, eq=False)
class Fit:
    model: FittedModel
    diagnostics: tuple[TrainingDiagnostics, ...]


@numerical_settings
def fit(recipe: Recipe, training: TrainingSet) -> Fit:
    """Impute, select, encode, scale, train and calibrate, all on `training` alone."""
    outcome = training.outcome
    members = recipe.members(outcome.kind)
    if outcome.type.splits and members[0].estimator.score_scale != "latent":
        return _fit_splits(recipe, members[0], training)
    preparations, predictors, diagnostics = zip(*_train(recipe, members, training), strict=True)
    scales: list[str] = [member.estimator.score_scale for member in members]
    ready = _READY_CALIBRATORS.get(scales[0]) if len(members) == 1 else None
    scores, y, patients = np.empty((1, 0)), np.empty(0), 0
    if ready is None:
        scores, y, patients = _inner_scores(recipe, members, predictors, training)
    if len(members) == 1:
        calibrators = [ready or outcome.type.calibrate(scores[0], y)]
        if not calibrators[0].slope:
            diagnostics = (replace(diagnostics[0], notes=(*diagnostics[0].notes, _NO_SIGNAL)),)
    else:
        weights, calibrators = blend(outcome, scores, scales, y, patients)
        diagnostics = (_blend_diagnostics(members, weights, diagnostics),)
    fitted = tuple(map(FittedMember, preparations, predictors, calibrators))
    if calibrators[0].shifts:
        fitted = _one_for_each_split(fitted[0])
    return Fit(FittedModel(training.features, outcome, fitted), diagnostics)


def _one_for_each_split(member: FittedMember) -> tuple[FittedMember, ...]:
    """They share its score and its slope."""
    line = member.calibrator
    each = (Calibrator("logistic", line.intercept + shift, line.slope) for shift in line.shifts)
    return tuple(replace(member, calibrator=own, split=k) for k, own in enumerate(each))


def _fit_splits(recipe: Recipe, first: Member, training: TrainingSet) -> Fit:
    """The binary model once for each split, unless the estimator fits them all together."""
    splits, parts = training.outcome.type.splits, list[tuple[FittedMember, ...]]()
    if first.estimator.score_scale == "split_log_odds" and fewest_patients(training):
        [(preparation, joint, inside)] = _train(recipe, (first,), training)
        assert isinstance(joint, SplitLines)
        parts += [
            (FittedMember(preparation, line, Calibrator(joint.link)),) for line in joint.lines
        ]
        diagnostics = [inside]
    else:
        fits = [_fit_split(recipe, split_set(training, marked)) for marked in splits.values()]
        parts += [each.model.members for each in fits]
        diagnostics = titled(list(splits), [each.diagnostics[0] for each in fits])
    members = tuple(replace(each, split=k) for k, part in enumerate(parts) for each in part)
    return Fit(FittedModel(training.features, training.outcome, members), tuple(diagnostics))


def _fit_split(recipe: Recipe, split: TrainingSet) -> Fit:
    if fewest_patients(split) >= FEWEST_TO_CALIBRATE:
        return fit(recipe, split)
    plan = DesignPlan("all", recipe.relief, recipe.scaling, False, recipe.seed)
    model = FittedModel(split.features, split.outcome, (constant_member(split, plan),))
    return Fit(model, (TrainingDiagnostics(notes=(_TOO_FEW,)),))


def _blend_diagnostics(
    members: tuple[Member, ...], weights: Floats, diagnostics: tuple[TrainingDiagnostics, ...]
) -> TrainingDiagnostics:
    noted: dict[str, list[str]] = {}
    for member, inside in zip(members, diagnostics, strict=True):
        for note in inside.notes:
            noted.setdefault(note, []).append(member.name)
    return TrainingDiagnostics(
        facts={member.name: round(float(w), 2) for member, w in zip(members, weights, strict=True)},
        stopped="These are the weights in the blend, learnt on training patients held out in turn. "
        "A total below 1 draws predictions towards the average, and one above 1 sharpens them.",
        notes=tuple(
            f"In the blend ({', '.join(names).lower()}): {note}" for note, names in noted.items()
        ),
    )


def _train(
    recipe: Recipe, members: tuple[Member, ...], training: TrainingSet
) -> Iterator[tuple[Preparation, ScoringFunction, TrainingDiagnostics]]:
    kind = training.outcome.type
    if not all(rows.any() for rows in kind.by_stratum(training.y[training.counted])):
        raise WardlightError("Every training patient has the same outcome: there are too few.")
    for member, (preparation, data) in zip(
        members, training_data(recipe, members, training), strict=True
    ):
        predictor, diagnostics = copy(member.estimator).train(data)
        if member.estimator.picks_inputs:
            assert isinstance(predictor, TreePredictor)
            # So that nobody is asked for a finding that cannot change the answer.
            used, predictor = predictor.without_unused_inputs()
            preparation = preparation.take(used)
        yield preparation, predictor, diagnostics


def training_data(
    recipe: Recipe, members: tuple[Member, ...], training: TrainingSet
) -> Iterator[tuple[Preparation, TrainingData]]:
    """The rows as each member learns from them. Neighbours with one preparation share them."""
    design, target = lru_cache(1)(training.design), training.outcome.type.target(training.y)
    for member in members:
        checkpoint()
        scaling, marks = member.scaling or recipe.scaling, member.missing_indicators
        preparation, inputs = design(
            DesignPlan(recipe.selection, recipe.relief, scaling, marks, recipe.seed, member.bends)
        )
        data = TrainingData(inputs, target, training.patients, training.follow_up)
        yield preparation, data if member.estimator.takes_follow_up else data.at_horizon()


def _inner_scores(
    recipe: Recipe,
    members: tuple[Member, ...],
    finals: tuple[ScoringFunction, ...],
    training: TrainingSet,
) -> tuple[Floats, Floats, int]:
    """Members × rows, from fits without those rows; their outcomes; their number of patients."""
    scores, biases, tested = [], [], list[Ints]()
    for inner, held_out in training.inner_folds(recipe.seed):
        if len(members) > 1 and not tested and fewest_patients(held_out) >= AMPLE_PATIENTS:
            # Members that are much alike take more rows to tell apart, and scoring is cheap.
            held_out = training.unseen_by(inner, recipe.seed)
        fits = list(_train(recipe, members, inner))
        scores.append(
            [
                predictor.decision_function(prepared.apply(held_out.X))
                for prepared, predictor, _ in fits
            ]
        )
        biases.append([np.full(len(held_out.rows), _bias(predictor)) for _, predictor, _ in fits])
        tested.append(held_out.rows)
        pooled = training.on_rows(np.concatenate(tested))
        if fewest_patients(pooled) >= AMPLE_PATIENTS:
            break
    score = np.hstack(scores)
    for member, (beyond_bias, final) in enumerate(
        zip(score - np.hstack(biases), finals, strict=True)
    ):
        # Out of a narrow kernel's reach, rows score little but the bias, which differs between
        # fits. A calibration steep enough to tell them apart would magnify that difference.
        if np.median(np.abs(beyond_bias)) < OUT_OF_REACH:
            score[member] = beyond_bias + _bias(final)
    counted = pooled.counted
    return score[:, counted], pooled.y[counted], len(np.unique(pooled.patients[counted]))


def _bias(predictor: ScoringFunction) -> float:
    return predictor.bias if isinstance(predictor, KernelPredictor) else 0.0
