"""Every model, declared once, and the settings that each accepts."""

from wardlight.core.dataset import OutcomeKind, outcome_type
from wardlight.core.errors import WardlightError
from wardlight.core.models import additive, cox, linear, logistic, mlp, recommended
from wardlight.core.models.entry import PAPERS, Hyperparameter, ModelEntry, Preset, Settings, Value
from wardlight.core.models.kernels import grnn, rbf, svm
from wardlight.core.models.points import entry as points
from wardlight.core.models.trees import entry as ensemble
from wardlight.core.phrases import an

CATALOGUE: dict[str, ModelEntry] = {
    module.ENTRY.name: module.ENTRY
    for module in (
        recommended,
        cox,
        logistic,
        additive,
        points,
        mlp,
        rbf,
        grnn,
        svm,
        ensemble,
        linear,
    )
}

# The plain regression model that every other is measured against.
BASELINE: dict[OutcomeKind, str] = {
    "binary": "logistic",
    "continuous": "linear",
    "classes": "logistic",
    "ordered": "logistic",
    "time-to-event": "cox",
}


def learnt_as(kind: OutcomeKind) -> OutcomeKind:
    """The kind whose settings and presets apply."""
    return outcome_type(kind).learns_as or kind


def models_for(kind: OutcomeKind) -> list[ModelEntry]:
    offered = (entry for entry in CATALOGUE.values() if kind not in entry.not_for)
    return [entry for entry in offered if {kind, learnt_as(kind)} & {*entry.outcomes}]


def entry_for(name: str, kind: OutcomeKind) -> ModelEntry:
    entry = CATALOGUE.get(name)
    if entry and kind in entry.not_for:
        raise WardlightError(entry.not_for[kind])
    if entry is None or entry not in models_for(kind):
        names = ", ".join(entry.name for entry in models_for(kind))
        raise WardlightError(f"There is no model '{name}' for {an(kind)} outcome. Use: {names}.")
    return entry


def presets_for(name: str, kind: OutcomeKind) -> list[Preset]:
    """The papers' settings for a model."""
    kind = learnt_as(kind)
    return [preset for preset in CATALOGUE[name].presets if PAPERS[preset.paper].kind == kind]


def choices_for(parameter: Hyperparameter, kind: OutcomeKind) -> list[str]:
    kind = learnt_as(kind)
    return [name for name in parameter.choices if parameter.only_for.get(name, kind) == kind]


def controls(
    name: str, settings: Settings, kind: OutcomeKind
) -> list[tuple[Hyperparameter, Value]]:
    """The hyperparameters that have an effect under `settings`, each with its checked value."""
    chosen: dict[str, Value] = {"outcome": learnt_as(kind)}
    active = []
    for parameter in entry_for(name, kind).hyperparameters:
        if all(chosen.get(key) in values for key, values in parameter.when.items()):
            chosen[parameter.key] = value = _value(parameter, settings, kind)
            active.append((parameter, value))
    return active


def resolve(name: str, settings: Settings, kind: OutcomeKind) -> dict[str, Value]:
    """`settings` checked and completed with defaults. Numbers may be given as text."""
    resolved = {parameter.key: value for parameter, value in controls(name, settings, kind)}
    for key in settings:
        if key not in resolved:
            known = ", ".join(resolved) or "none"
            raise WardlightError(
                f"'{key}' has no effect on the model '{name}' as it is set. Its settings: {known}."
            )
    return resolved


def _value(parameter: Hyperparameter, settings: Settings, kind: OutcomeKind) -> Value:
    allowed = choices_for(parameter, kind)
    if parameter.key not in settings:
        return allowed[0] if allowed and parameter.default not in allowed else parameter.default
    given = settings[parameter.key]
    if not parameter.choices:
        return _number(parameter, given)
    if given not in allowed:
        raise WardlightError(
            f"For {an(kind)} outcome, {parameter.key} must be one of {', '.join(allowed)}, "
            f"not '{given}'."
        )
    return given


def _number(parameter: Hyperparameter, given: Value) -> Value:
    if given is None or given == "auto":
        return parameter.default
    low, high = parameter.steps[0], parameter.steps[-1]
    whole = all(isinstance(step, int) for step in parameter.steps)
    try:
        number = float(given)
    except ValueError:
        number = float("nan")
    if not low <= number <= high or (whole and not number.is_integer()):
        raise WardlightError(
            f"{parameter.key} must be a {'whole ' if whole else ''}number "
            f"from {low:g} to {high:g}, not '{given}'."
        )
    return int(number) if whole else number


def changed(name: str, settings: Settings, kind: OutcomeKind, key: str, value: Value) -> Settings:
    """`settings` with one changed. Others are kept where their control is still the same one.

    A learning rate that suited Adam, say, is not carried over to gradient descent.
    """
    before = controls(name, settings, kind)
    chosen = {parameter.key: old for parameter, old in before if parameter.choices} | {key: value}
    still_there = [parameter for parameter, _ in controls(name, chosen, kind)]
    return {parameter.key: old for parameter, old in before if parameter in still_there} | {
        key: value
    }
