"""Can this model be trusted? Four questions, each answered in a sentence with its evidence."""

from collections.abc import Callable, Hashable
from weakref import WeakKeyDictionary

from wardlight.core.dataset import Dataset
from wardlight.core.fitting.folds import PatientStrata
from wardlight.core.models.catalogue import BASELINE
from wardlight.core.recipe import Recipe
from wardlight.core.validation.baseline_finding import (
    BASELINE_NAMES,
    baseline_finding,
    baseline_for,
)
from wardlight.core.validation.benefit_finding import explained_finding, net_benefit_finding
from wardlight.core.validation.calibration_finding import calibration_finding
from wardlight.core.validation.evaluation import Evaluation, Threshold
from wardlight.core.validation.sample_size import NOTHING_PUBLISHED, Published, sample_size
from wardlight.core.validation.study import Study
from wardlight.core.validation.verdict_item import VerdictItem

# With this share of the patients needed, a cohort is short of them rather than far too small.
NEARLY_ENOUGH = 0.75

# Findings that no threshold affects, kept for as long as their evaluation is.
_known: WeakKeyDictionary[Evaluation, dict[Hashable, VerdictItem]] = WeakKeyDictionary()


def verdict(
    study: Study,
    evaluation: Evaluation,
    threshold: Threshold,
    published: Published = NOTHING_PUBLISHED,
    *,
    fit_baseline: bool = True,
) -> tuple[VerdictItem, ...]:
    """Without `fit_baseline`, the last finding is pending until the study has tried it."""
    known = _known.setdefault(evaluation, {})

    def once(key: Hashable, find: Callable[[], VerdictItem]) -> VerdictItem:
        if key not in known:
            known[key] = find()
        return known[key]

    recipe, held_out = evaluation.recipe, evaluation.held_out
    kind = held_out.outcome.kind
    if kind == "binary":
        flagged, cut = evaluation.flagged(threshold), evaluation.cut(threshold)
        benefit = net_benefit_finding(held_out, flagged, cut)
    else:
        benefit = explained_finding(evaluation.overall)
    if fit_baseline or "baseline" in known or baseline_for(recipe, kind) in study.tried():
        against = once("baseline", lambda: baseline_finding(study, evaluation))
    else:
        name = BASELINE_NAMES[kind]
        sentence = f"It is being compared with {name} on the same folds."
        against = VerdictItem("baseline", "pending", f"Comparing with {name}", sentence)
    return (
        once(published, lambda: size_finding(study.sample, recipe, published)),
        once("calibration", lambda: calibration_finding(held_out)),
        benefit,
        against,
    )


def size_finding(sample: Dataset, recipe: Recipe, published: Published) -> VerdictItem:
    size, patients = sample_size(sample, published), sample.patient_count
    if published.auroc is not None:
        source = f"from the published AUROC of {published.auroc:g}"
    else:
        source = "as published" if published.r2 else "a cautious default"
    is_binary = sample.outcome.is_binary
    evidence = [
        f"Riley's criteria, for {size.parameters:,} candidate parameters and an expected "
        f"{'Cox-Snell ' if is_binary else ''}R² of {size.r2:.3f} ({source}):",
        *(f"{count:,} patients for {aim}." for aim, count in size.criteria.items()),
    ]
    if is_binary:
        fewer = PatientStrata.of(sample).smallest_stratum
        evidence.append(f"Per parameter, {fewer / size.parameters:.3g} have the rarer outcome.")
    is_regression = recipe.model == BASELINE[sample.outcome.kind]
    if not is_regression:
        evidence.append("The criteria are for regression models. This one may need many more.")
    counts = f"The cohort has {patients:,} patients, and this model needs at least {size.needed:,}."
    if patients >= size.needed:
        headline = "Enough patients" if is_regression else "Meets the minimum of patients"
        return VerdictItem("sample_size", "good", headline, counts, tuple(evidence))
    sentence = f"{counts} Add patients, or choose fewer predictors on clinical grounds."
    if patients >= NEARLY_ENOUGH * size.needed:
        return VerdictItem("sample_size", "caution", "Short of patients", sentence, tuple(evidence))
    headline = "Too few patients to trust this"
    return VerdictItem("sample_size", "poor", headline, sentence, tuple(evidence))
