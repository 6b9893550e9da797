"""One simulated cohort through the product, and what it said beside what is true."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from benchmarks.known_truth import Truth
from benchmarks.verdict_scenarios import External, Internal
from wardlight.core.arrays import Floats
from wardlight.core.external.validation import judge, measure
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.models.catalogue import BASELINE
from wardlight.core.recipe import Recipe
from wardlight.core.validation.comparison import compare
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.lineup import Candidate, Result
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.study import Study
from wardlight.core.validation.verdict import benefit_item, verdict
from wardlight.core.validation.verdict_item import VerdictItem

# New patients' true risks are used, not drawn outcomes, so this many fix the truth closely.
FEWEST_NEW_PATIENTS, NEW_FOR_EACH_PATIENT = 4000, 4
NEW_FOR_A_FROZEN_MODEL = 400_000


@dataclass(frozen=True)
class Said:
    topic: str
    case: str  # the model and threshold, which are tallied apart
    status: str
    is_false: bool
    is_wanted: bool | None = None  # where the scenario has a plain right answer: was it given?
    error: float = 0.0  # of an estimate


def internal_run(scenario: Internal, size: int, random: np.random.Generator) -> Iterator[Said]:
    """The truth is how the model that would be saved, fitted to everyone, does in new patients."""
    sample = scenario.population.cohort(size, random).sample
    kind, seed = sample.outcome.kind, int(random.integers(2**31))
    study, everyone = Study(sample, replace(scenario.validation, seed=seed)), TrainingSet(sample)
    new = scenario.population.cohort(max(FEWEST_NEW_PATIENTS, NEW_FOR_EACH_PATIENT * size), random)
    models = [(BASELINE[kind], {}), *scenario.models]
    recipes = [Recipe.of(name, kind, settings, seed=seed) for name, settings in models]
    truths = {
        recipe: Truth(
            fit(recipe, everyone).model.predict(new.sample.X), new.expected, kind == "binary"
        )
        for recipe in dict.fromkeys(recipes)
    }
    results = []
    for recipe, truth in truths.items():
        evaluation, case = study.evaluate(recipe), recipe.describe(kind)
        results.append(Result(Candidate(case, recipe), evaluation))
        shows = scenario.shows if recipe == recipes[-1] else {}
        findings = verdict(study, evaluation, Threshold())
        claims = truth.claims(evaluation.cut(Threshold()), size)
        yield from _checked(findings, claims | truth.against(truths[recipes[0]]), case, shows)
        if kind == "binary":
            yield _covered(evaluation.overall["auroc"], truth, case)
            for name, threshold in _other_thresholds(scenario.population.rate or 0).items():
                claims = {"benefit": truth.benefit(evaluation.cut(threshold))}
                findings = (benefit_item(evaluation, threshold),)
                yield from _checked(findings, claims, f"{case}, {name}", {})
    if len(results) > 1:
        yield from _winner(results, list(truths.values()), scenario.shows.get("winner"))


def _other_thresholds(rate: float) -> dict[str, Threshold]:
    return {
        "twice the odds": Threshold(risk=2 * rate / (1 + rate)),
        "sensitivity 90%": Threshold(sensitivity=0.9),
    }


def _winner(results: list[Result], truths: list[Truth], wanted: bool | None) -> Iterator[Said]:
    comparison = compare(results)
    assert comparison
    result, truth = min(zip(results, truths, strict=True), key=lambda pair: pair[1].error)
    best = next(each for each in comparison.ranking if each.label == result.candidate.label)
    is_named = comparison.has_clear_winner
    is_right = best is comparison.best and truth.beats_chance
    status = "good" if is_named else "caution"
    yield Said("winner", "named", status, is_named and not is_right, wanted and is_named)
    is_behind = best.is_clearly_behind
    yield Said("winner", "the truly best", "poor" if is_behind else "caution", is_behind)


class Frozen:
    """The model of an external scenario, with its threshold and what is true of it."""

    def __init__(self, scenario: External) -> None:
        self.scenario, self.rate = scenario, scenario.population.rate
        random = np.random.default_rng(0)
        expected = scenario.population.cohort(NEW_FOR_A_FROZEN_MODEL, random).expected
        self._centre = float(self._linked(expected).mean())
        scores, expected = self._scores(expected, random), self._bent(expected)
        if self.rate is None:
            self._shift = (scenario.level or 0) * float(np.sqrt(expected.var() + 1))
        else:
            mean = expected.mean() / (scenario.level or 1)
            self._shift = brentq(lambda shift: expit(scores + shift).mean() - mean, -9, 9)
        self.truth = Truth(self._predicted(scores), expected, self.rate is not None)

    @cached_property
    def cut(self) -> float | None:
        if self.rate is None or not self.scenario.breaks_even:
            return self.rate
        return float(brentq(lambda cut: self.truth.gain(cut) + 1e-3, self.rate, 0.85, xtol=1e-4))

    def runs(self, size: int, randoms: Iterable[np.random.Generator]) -> Iterator[Said]:
        scenario, cut, threshold = self.scenario, self.cut, Threshold()
        claims = self.truth.claims(cut or 0, size)
        if cut is not None:
            threshold = Threshold(sensitivity=self.truth.sensitivity(cut) + scenario.shortfall)
            claims["sensitivity"] = (not scenario.shortfall, bool(scenario.shortfall))
        for random in randoms:
            drawn = scenario.population.cohort(size, random)
            y = scenario.population.outcomes(self._bent(drawn.expected), random)
            sample = replace(drawn.sample, y=y)
            predicted = self._predicted(self._scores(drawn.expected, random))
            predictions = Predictions.of(sample, predicted)
            metrics = measure(predictions, cut)
            findings = judge(sample, predictions, metrics, threshold, cut)
            yield from _checked(findings, claims, "", scenario.shows)
            if cut is not None:
                yield _covered(metrics["auroc"], self.truth, "")

    def _linked(self, expected: Floats) -> Floats:
        linked: Floats = expected if self.rate is None else logit(expected)
        return linked

    def _scores(self, expected: Floats, random: np.random.Generator) -> Floats:
        spread = self._linked(expected) - self._centre
        slope = self.scenario.slope
        return self._centre + (spread / slope if slope else random.permutation(spread))

    def _bent(self, expected: Floats) -> Floats:
        if not self.scenario.wave:
            return expected
        return np.clip(expected + self.scenario.wave * np.sign(np.sin(20 * expected)), 0, 1)

    def _predicted(self, scores: Floats) -> Floats:
        shifted: Floats = scores + self._shift
        return shifted if self.rate is None else expit(shifted)


def _checked(
    findings: Iterable[VerdictItem],
    claims: dict[str, tuple[bool, bool]],
    case: str,
    shows: dict[str, bool],
) -> Iterator[Said]:
    """`claims` says for each topic whether a pass would be true, and whether a failure would."""
    statuses = {finding.topic: finding.status for finding in findings}
    for topic, (may_pass, may_fail) in claims.items():
        status = statuses.get(topic, "caution")
        is_false = (status == "good" and not may_pass) or (status == "poor" and not may_fail)
        is_wanted = status == ("good" if shows[topic] else "poor") if topic in shows else None
        if status != "note":
            yield Said(topic, case, status, is_false, is_wanted)


def _covered(estimate: Estimate, truth: Truth, case: str) -> Said:
    is_covered = estimate.low - 1e-9 <= truth.auroc <= estimate.high + 1e-9
    return Said("auroc", case, "", not is_covered, error=estimate.value - truth.auroc)
