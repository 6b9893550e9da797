"""The whole method as one value, and the one function that fits it to rows."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.arrays import Floats
from core.calibrator import Calibrator, platt
from core.errors import WardlightError
from core.fitted import FittedMember, FittedModel
from core.models.base import Predictor
from core.models.catalogue import CATALOGUE, controls, resolve
from core.models.entry import Member, Scaling, Settings, Value
from core.models.inside import Inside
from core.preparation import Preparation
from core.sample import OutcomeKind
from core.training_set import DesignPlan, Selection, TrainingSet
from core.work import checkpoint

# By `score_scale`. Any other score is calibrated on the inner folds.
_READY_CALIBRATORS = {
    "outcome": Calibrator(),
    "log_odds": Calibrator("logistic"),
    "signed_risk": Calibrator("clipped", 0.5, 0.5),
}


@dataclass(frozen=True)
class Recipe:
    model: str
    settings: tuple[tuple[str, Value], ...]
    scaling: Scaling = "standard"
    selection: Selection = "all"
    neighbours: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        if isinstance(self.selection, int) and self.selection < 1:
            raise WardlightError("Keep at least one feature.")

    @classmethod
    def of(
        cls, model: str, kind: OutcomeKind, settings: Settings | None = None, **method: Any
    ) -> "Recipe":
        """A recipe whose settings are checked and completed, so that equal methods are equal."""
        return cls(model, tuple(resolve(model, settings or {}, kind).items()), **method)

    def describe(self, kind: OutcomeKind) -> str:
        """The model's title, its choices, and whatever else differs from the defaults."""
        details = []
        for parameter, value in controls(self.model, dict(self.settings), kind):
            if parameter.choices:
                details.append(parameter.choices[str(value)])
            elif value != parameter.default:
                details.append(f"{parameter.key.replace('_', ' ')} {value:g}")
        if self.scaling != "standard":
            details.append("scaled 0 to 1" if self.scaling == "range" else "scaled by rank")
        if self.selection != "all":
            kept = "positive weights" if self.selection == "relief" else f"top {self.selection}"
            details.append(f"Relief's {kept}")
        title = CATALOGUE[self.model].title
        return f"{title} ({', '.join(details)})" if details else title


@dataclass(frozen=True, eq=False)
class Fit:
    model: FittedModel
    insides: tuple[Inside, ...]  # one per member
    # If rehearsed: ascending, the risks given to training rows with the event by fits without them.
    event_risks: Floats


def fit(recipe: Recipe, training: TrainingSet, *, rehearse: bool = False) -> Fit:
    """Impute, select, encode, scale, train and calibrate, all on `training` alone.

    `rehearse` also finds `event_risks`, from which a wanted sensitivity sets a threshold.
    """
    outcome = training.outcome
    members = CATALOGUE[recipe.model].build(dict(recipe.settings), outcome.kind, recipe.seed)
    rehearse = rehearse and outcome.is_binary
    fitted, insides, event_risks = [], [], []
    for member in members:
        preparation, predictor, inside = _train(recipe, member, training)
        calibrator = _READY_CALIBRATORS.get(getattr(member.estimator, "score_scale", "outcome"))
        if calibrator is None or rehearse:
            score, y = _inner_scores(recipe, member, training)
            calibrator = calibrator or platt(score, y)
            event_risks.append(calibrator.apply(score[y == 1]))
        fitted.append(FittedMember(preparation, predictor, calibrator))
        insides.append(inside)
    return Fit(
        FittedModel(training.features, outcome, tuple(fitted)),
        tuple(insides),
        np.sort(np.mean(event_risks, axis=0)) if rehearse else np.empty(0),
    )


def _train(
    recipe: Recipe, member: Member, training: TrainingSet
) -> tuple[Preparation, Predictor, Inside]:
    checkpoint()
    y = training.y
    if training.outcome.is_binary and y.min() == y.max():
        raise WardlightError("Every training patient has the same outcome: there are too few.")
    scaling = member.scaling or recipe.scaling
    preparation, inputs = training.design(
        DesignPlan(
            recipe.selection, recipe.neighbours, scaling, member.missing_indicators, recipe.seed
        )
    )
    # Prepared rows need none of the checks in `fit`, which would cost more than a small fit does.
    target = 2 * y - 1 if training.outcome.is_binary else y
    predictor, inside = copy(member.estimator).train(inputs, target)
    return preparation, predictor, inside


def _inner_scores(recipe: Recipe, member: Member, training: TrainingSet) -> tuple[Floats, Floats]:
    scores, outcomes = [], []
    for inner, held_out in training.inner_folds(recipe.seed):
        preparation, predictor, _ = _train(recipe, member, inner)
        scores.append(predictor.score(preparation.apply(held_out.X)))
        outcomes.append(held_out.y)
    return np.concatenate(scores), np.concatenate(outcomes)
