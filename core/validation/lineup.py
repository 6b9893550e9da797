"""Which models enter a comparison, and how each of them fared."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from wardlight.core.dataset import OutcomeKind
from wardlight.core.errors import WardlightError, log_without_data
from wardlight.core.models.catalogue import BASELINE, choices_for, controls, models_for, presets_for
from wardlight.core.models.entry import PAPERS, Preset, Settings
from wardlight.core.recipe import Recipe
from wardlight.core.validation.evaluation import Evaluation

# The models that most often lead run first, and the slow choices that seldom do run last.
_LIKELY_LEADERS = ("recommended", "additive", "ensemble", "svm")
_SLOW = {"br", "lpboost", "totalboost"}

Source = Literal["defaults", "papers"]
SOURCES: dict[Source, str] = {"defaults": "Wardlight's defaults", "papers": "The paper's settings"}


@dataclass(frozen=True)
class Candidate:
    label: str
    recipe: Recipe


@dataclass(frozen=True, eq=False)
class Result:
    candidate: Candidate
    evaluation: Evaluation | None
    failure: str = ""  # why there is no evaluation


@dataclass(frozen=True)
class Turnout:
    """How much of a line-up has a result. A leader leads only those that have one."""

    planned: int
    ran: int
    failed: int

    @classmethod
    def of(cls, results: Sequence[Result], planned: int | None = None) -> "Turnout":
        ran = sum(each.evaluation is not None for each in results)
        return cls(planned or len(results), ran, len(results) - ran)

    def shortfall(self, noun: str) -> str:
        """A sentence, or nothing if they all ran."""
        if self.ran == self.planned:
            return ""
        failed = f" ({self.failed} failed)" if self.failed else ""
        return f"Only {self.ran} of {self.planned} {noun}s ran{failed}."


def standard_lineup(
    kind: OutcomeKind, source: Source = "defaults", **method: Any
) -> list[Candidate]:
    """Plain regression, then every model in each of its variants, as the Model page first sets it.

    From the "papers", a model that its paper set enters as it was set there instead.
    `method` is as for `Recipe.of`.
    """
    candidates: list[Candidate] = []
    for entry in models_for(kind):
        presets = presets_for(entry.name, kind) if source == "papers" else []
        candidates += [_as_published(entry.name, preset, kind, method) for preset in presets]
        for settings in [] if presets else _variants(entry.name, kind):
            candidates.append(candidate_for(Recipe.of(entry.name, kind, settings, **method), kind))
    baseline = candidate_for(Recipe.of(BASELINE[kind], kind, **method), kind)
    return distinct([baseline, *sorted(candidates, key=_turn)])


def candidate_for(recipe: Recipe, kind: OutcomeKind) -> Candidate:
    """Labelled by its model and settings. Feature selection is told once, for all."""
    return Candidate(replace(recipe, selection="all").describe(kind), recipe)


def distinct(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Each recipe once, under its first label, and no label twice."""
    kept: dict[Recipe, Candidate] = {}
    uses: dict[str, int] = {}
    for candidate in candidates:
        if candidate.recipe not in kept:
            use = uses[candidate.label] = uses.get(candidate.label, 0) + 1
            label = f"{candidate.label} [{use}]" if use > 1 else candidate.label
            kept[candidate.recipe] = Candidate(label, candidate.recipe)
    return list(kept.values())


def attempt(candidate: Candidate, evaluate: Callable[[], Evaluation]) -> Result:
    try:
        return Result(candidate, evaluate())
    except WardlightError as error:
        return Result(candidate, None, str(error))
    except Exception as error:
        log_without_data(error)
        # Not its message, which may quote a patient's value.
        return Result(candidate, None, f"It stopped unexpectedly ({type(error).__name__}).")


def _turn(candidate: Candidate) -> tuple[bool, int]:
    model, settings = candidate.recipe.model, candidate.recipe.settings
    return any(value in _SLOW for _, value in settings), (*_LIKELY_LEADERS, model).index(model)


def _as_published(
    model: str, preset: Preset, kind: OutcomeKind, method: dict[str, Any]
) -> Candidate:
    recipe = Recipe.as_published(model, kind, preset, **method)
    return Candidate(f"{PAPERS[preset.paper].title}: {preset.label}", recipe)


def _variants(model: str, kind: OutcomeKind) -> list[Settings]:
    for parameter, _ in controls(model, {}, kind):
        if parameter.choices:
            return [{parameter.key: choice} for choice in choices_for(parameter, kind)]
    return [{}]
