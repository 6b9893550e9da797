"""Can this model be trusted? Four questions, each answered in a sentence with its evidence."""

from wardlight.core.dataset import Dataset
from wardlight.core.models.catalogue import BASELINE
from wardlight.core.recipe import Recipe
from wardlight.core.validation.baseline_finding import (
    baseline_finding,
    baseline_for,
)
from wardlight.core.validation.evaluation import Evaluation, Threshold
from wardlight.core.validation.sample_size import NOTHING_PUBLISHED, Published, sample_size
from wardlight.core.validation.study import Study
from wardlight.core.validation.verdict_item import VerdictItem

# With this share of the patients needed, a cohort is short of them rather than far too small.
NEARLY_ENOUGH = 0.75


def verdict(
    study: Study,
    evaluation: Evaluation,
    threshold: Threshold,
    published: Published = NOTHING_PUBLISHED,
) -> tuple[VerdictItem, ...]:
    baseline = baseline_for(evaluation.recipe, study.sample.outcome.kind)
    kind = study.sample.outcome.type
    return (
        size_finding(study.sample, evaluation.recipe, published),
        calibration_item(evaluation),
        benefit_item(evaluation, threshold),
        baseline_finding(evaluation, lambda: study.evaluate(baseline)),
        *(check(study.sample) for check in kind.assumption_checks(evaluation.recipe)),
    )


def calibration_item(evaluation: Evaluation) -> VerdictItem:
    return evaluation.held_out.outcome.type.calibration_item(evaluation.held_out)


def benefit_item(evaluation: Evaluation, threshold: Threshold) -> VerdictItem:
    held_out, cut = evaluation.held_out, evaluation.cut(threshold)
    return held_out.outcome.type.benefit_item(held_out, evaluation.overall, cut)


def size_finding(sample: Dataset, recipe: Recipe, published: Published) -> VerdictItem:
    size, patients = sample_size(sample, published), sample.patient_count
    if published.auroc is not None:
        source = f"from the published AUROC of {published.auroc:g}"
    else:
        source = "as published" if published.r2 else "a cautious default"
    evidence = [
        f"Riley's criteria, for {size.parameters:,} candidate parameters and an expected "
        f"{size.r2_name} of {size.r2:.3f} ({source}):",
        *(f"{count:,} patients for {aim}." for aim, count in size.criteria.items()),
        *size.remarks,
    ]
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
