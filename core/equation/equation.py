"""A regression in the user's units, read off the fitted model itself so that the two agree."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.dataset import Feature
from wardlight.core.discreet import Discreet
from wardlight.core.fitting.calibrator import Calibrator, Link
from wardlight.core.fitting.fitted import FittedModel
from wardlight.core.fitting.preparation import IS_MISSING, Preparation
from wardlight.core.models.linear_predictor import LinearPredictor
from wardlight.core.outliers import NO_LIMIT

_LINKS = ("none", "logistic", "cloglog", "exponential")


@dataclass(frozen=True, eq=False)
class Effect(Discreet):
    """What one finding adds to each of an equation's sums."""

    place: int  # among the features
    feature: Feature
    inputs: Ints  # the model's inputs that come from it
    preparation: Preparation  # of those alone
    weights: Floats  # inputs × sums

    @property
    def form(self) -> Literal["categories", "curve", "line"]:
        if self.feature.is_categorical:
            return "categories"
        return "curve" if self.preparation.knots.size else "line"

    @property
    def if_missing(self) -> float:
        return float(self.preparation.fill[0])

    @property
    def marks_missing(self) -> bool:
        return bool((self.preparation.level == IS_MISSING).any())

    @property
    def reference(self) -> float:
        """The median or the commonest category; of two categories, the first."""
        return 0.0 if len(self.feature.levels) == 2 else self.if_missing

    @cached_property
    def limits(self) -> tuple[float, float]:
        """A value beyond these counts as the nearer one."""
        ends, limits = np.array([-np.inf, np.inf]), self.preparation.limits
        if self.form == "curve":
            ends = self.preparation.knots[0, [0, -1]]
        if limits.size:
            ends = ends.clip(*np.where(np.abs(limits[0]) < NO_LIMIT, limits[0], ends))
        return float(ends[0]), float(ends[1])

    @property
    def knots(self) -> Floats:
        """A curve is straight between these values."""
        return np.unique(self.preparation.knots[0].clip(*self.limits))

    @property
    def per_unit(self) -> Floats:
        """The contrast of inputs for one more unit along a line."""
        return np.asarray((self.preparation.level != IS_MISSING) / self.preparation.scale)

    def contrasts(self, values: Floats, against: float) -> Floats:
        """Values × inputs."""
        prepared = self.preparation.apply(np.append(values, against)[:, None])
        return np.asarray(prepared[:-1] - prepared[-1])

    def heights(self, values: Floats) -> Floats:
        """Values × sums: what each adds, beyond the reference."""
        return self.contrasts(values, self.reference) @ self.weights


@dataclass(frozen=True, eq=False)
class Equation(Discreet):
    """An answer is the link of an intercept plus a sum of effects. Answers may share one sum."""

    link: Link
    answers: tuple[str, ...]  # the splits or classes; one blank name for a plain outcome
    baselines: Floats  # for each answer, with every finding at its reference
    effects: tuple[Effect, ...]
    sums: int
    reference_class: str = ""
    last_step: Calibrator | None = None  # a recalibration that no coefficient can take up

    @property
    def intercepts(self) -> Floats:
        """With each line counted from zero, as equations are printed."""
        lines = (each for each in self.effects if each.form == "line")
        return self.baselines - sum(each.reference * each.per_unit @ each.weights for each in lines)


def equation_of(model: FittedModel) -> Equation | None:
    """None unless the model is a regression."""
    first, answers = model.members[0], tuple(model.outcome.type.splits) or ("",)
    link, preparation = first.calibrator.link, first.preparation
    if len(model.members) != len(answers) or link not in _LINKS:
        return None
    lines = []
    for member in model.members:
        line, calibrator = member.predictor, member.calibrator
        is_alike = calibrator.link == link and member.preparation.equals(preparation)
        if not (isinstance(line, LinearPredictor) and is_alike):
            return None
        bias = calibrator.intercept + calibrator.slope * line.bias
        lines.append(np.append(bias, calibrator.slope * line.weights))
    table, last_step, reference_class = np.array(lines), model.recalibration, ""
    if last_step and link != "cloglog":
        table *= last_step.slope
        table[:, 0] += last_step.intercept + np.array(last_step.shifts or 0.0)
        last_step = None
    if link == "exponential":
        table, reference_class, answers = table[1:] - table[0], answers[0], answers[1:]
    weights = table[:, 1:].T
    if not reference_class and (weights == weights[:, :1]).all():
        weights = weights[:, :1]
    effects, baselines = [], table[:, 0]
    for place in np.unique(preparation.source).tolist():
        inputs = np.flatnonzero(preparation.source == place)
        own = Preparation(**{name: array[inputs] for name, array in vars(preparation).items()})
        own = replace(own, source=0 * inputs)
        effects.append(effect := Effect(place, model.features[place], inputs, own, weights[inputs]))
        baselines = baselines + own.apply(np.array([[effect.reference]]))[0] @ effect.weights
    return Equation(
        link, answers, baselines, tuple(effects), weights.shape[1], reference_class, last_step
    )
