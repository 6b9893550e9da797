"""One hyperparameter through its range: performance on training rows against held-out rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wardlight.core.dataset import OutcomeKind
from wardlight.core.errors import WardlightError
from wardlight.core.models.catalogue import changed, choices_for, controls, resolve
from wardlight.core.models.entry import Hyperparameter, Value
from wardlight.core.recipe import Recipe
from wardlight.core.validation.evaluation import Evaluation
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.lineup import Candidate, Result
from wardlight.core.validation.metrics import METRICS, overall_metrics

MOST_STOPS = 10


@dataclass(frozen=True, eq=False)
class SweepPoint:
    label: str
    evaluation: Evaluation
    training: dict[str, Estimate]  # on the first fold's own rows


def sweepable(recipe: Recipe, kind: OutcomeKind) -> dict[str, Hyperparameter]:
    return {each.key: each for each, _ in controls(recipe.model, dict(recipe.settings), kind)}


def sweep_lineup(recipe: Recipe, key: str, kind: OutcomeKind) -> list[Candidate]:
    """`recipe` at each choice of `key`, or at stops across its range and at its present value."""
    parameters, settings = sweepable(recipe, kind), dict(recipe.settings)
    if key not in parameters:
        known = ", ".join(parameters) or "none"
        raise WardlightError(f"'{recipe.model}' has no setting '{key}' to sweep. It has: {known}.")
    parameter = parameters[key]
    values: dict[Value, str] = {c: parameter.choices[c] for c in choices_for(parameter, kind)}
    if not values:
        places = np.linspace(0, len(parameter.steps) - 1, MOST_STOPS).round().astype(int)
        stops = {parameter.steps[place] for place in places}
        if isinstance(present := settings[key], int | float):
            stops.add(present)
        values = {stop: f"{stop:g}" for stop in sorted(stops)}

    def at(value: Value) -> Recipe:
        new = resolve(recipe.model, changed(recipe.model, settings, kind, key, value), kind)
        return replace(recipe, settings=tuple(new.items()))

    return [Candidate(label, at(value)) for value, label in values.items()]


def sweep_points(results: Iterable[Result]) -> list[SweepPoint]:
    return [
        SweepPoint(each.candidate.label, done, overall_metrics(done.first_fold.training))
        for each in results
        if (done := each.evaluation)
    ]


def sweep_summary(points: Sequence[SweepPoint], setting: str) -> str:
    name = points[0].evaluation.held_out.outcome.type.loss_metric
    best = min(points, key=lambda point: point.evaluation.overall[name].value)
    closest = min(points, key=lambda point: point.training[name].value)
    figure = METRICS[name].format(best.evaluation.overall[name].value)
    sentence = (
        f"{setting}: {best.label} does best on held-out patients "
        f"({METRICS[name].label} {figure}, which picking it flatters a little)."
    )
    if closest is best:
        return sentence
    return f"{sentence} Judging by its own training patients would have picked {closest.label}."
