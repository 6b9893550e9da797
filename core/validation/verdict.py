"""Can this model be trusted? Four questions, each answered in a sentence with its evidence."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from weakref import WeakKeyDictionary

from core.dealing import Patients
from core.errors import WardlightError
from core.models.catalogue import BASELINE, CATALOGUE
from core.recipe import Recipe
from core.sample import OutcomeKind, Sample
from core.validation.benefit_finding import explained_finding, net_benefit_finding
from core.validation.calibration_finding import calibration_finding
from core.validation.evaluation import Evaluation, Threshold
from core.validation.finding import Finding
from core.validation.formats import with_interval
from core.validation.metrics import METRICS
from core.validation.paired import paired_difference
from core.validation.sample_size import NOTHING_PUBLISHED, Published, sample_size
from core.validation.study import Study

# With this share of the patients needed, a cohort is short of them rather than far too small.
NEARLY_ENOUGH = 0.75

# Findings that no threshold affects, kept for as long as their evaluation is.
_known: WeakKeyDictionary[Evaluation, dict[Hashable, Finding]] = WeakKeyDictionary()


def verdict(
    study: Study,
    evaluation: Evaluation,
    threshold: Threshold,
    published: Published = NOTHING_PUBLISHED,
    *,
    fit_baseline: bool = True,
) -> tuple[Finding, ...]:
    """Without `fit_baseline`, the last finding is pending until the study has tried it."""
    known = _known.setdefault(evaluation, {})

    def once(key: Hashable, find: Callable[[], Finding]) -> Finding:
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
        against = once("baseline", lambda: _baseline_finding(study, evaluation))
    else:
        name = _baseline_name(kind)
        sentence = f"It is being compared with {name} on the same folds."
        against = Finding("baseline", "pending", f"Comparing with {name}", sentence)
    return (
        once(published, lambda: size_finding(study.sample, recipe, published)),
        once("calibration", lambda: calibration_finding(held_out)),
        benefit,
        against,
    )


def baseline_for(recipe: Recipe, kind: OutcomeKind) -> Recipe:
    return Recipe.of(BASELINE[kind], kind, seed=recipe.seed)


def size_finding(sample: Sample, recipe: Recipe, published: Published) -> Finding:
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
        fewer = Patients.of(sample).smallest_stratum
        evidence.append(f"Per parameter, {fewer / size.parameters:.3g} have the rarer outcome.")
    is_regression = recipe.model == BASELINE[sample.outcome.kind]
    if not is_regression:
        evidence.append("The criteria are for regression models. This one may need many more.")
    counts = f"The cohort has {patients:,} patients, and this model needs at least {size.needed:,}."
    if patients >= size.needed:
        headline = "Enough patients" if is_regression else "Meets the minimum of patients"
        return Finding("sample_size", "good", headline, counts, tuple(evidence))
    sentence = f"{counts} Add patients, or choose fewer predictors on clinical grounds."
    if patients >= NEARLY_ENOUGH * size.needed:
        return Finding("sample_size", "caution", "Short of patients", sentence, tuple(evidence))
    headline = "Too few patients to trust this"
    return Finding("sample_size", "poor", headline, sentence, tuple(evidence))


def _baseline_name(kind: OutcomeKind) -> str:
    return CATALOGUE[BASELINE[kind]].title.lower()


def _baseline_finding(study: Study, evaluation: Evaluation) -> Finding:
    kind = study.sample.outcome.kind
    recipe, name = baseline_for(evaluation.recipe, kind), _baseline_name(kind)
    # With every predictor kept, Relief's neighbours change nothing.
    if recipe == replace(evaluation.recipe, neighbours=recipe.neighbours):
        sentence = f"This is plain {name}, which every other model is measured against."
        return Finding("baseline", "note", "This is the baseline", sentence)
    try:
        baseline = study.evaluate(recipe)
    except WardlightError as error:
        sentence = f"Plain {name} could not be fitted to these patients."
        return Finding("baseline", "note", f"Not compared with {name}", sentence, (str(error),))
    evidence, is_better, is_worse = [], False, False
    for key, gap in paired_difference(evaluation.held_out, baseline.held_out).items():
        metric = METRICS[key]
        evidence.append(
            f"{metric.label} {metric.format(evaluation.overall[key].value)} against "
            f"{metric.format(baseline.overall[key].value)}: a paired difference of "
            f"{with_interval(metric, gap)}."
        )
        higher, lower = gap.low > 0, gap.high < 0
        is_better |= higher if key == "auroc" else lower
        is_worse |= lower if key == "auroc" else higher
    lines = (*evidence, f"The baseline is {name} on every predictor, with its default settings.")
    if is_better and not is_worse:
        sentence = f"On the same folds it beats plain {name} by more than chance would explain."
        return Finding("baseline", "good", f"Beats {name}", sentence, lines)
    if is_worse and not is_better:
        sentence = f"On the same folds plain {name} does better. Use that instead."
        return Finding("baseline", "poor", f"Worse than {name}", sentence, lines)
    sentence = f"It is not clearly better than plain {name}, which is simpler to explain."
    return Finding("baseline", "caution", f"No clear gain on {name}", sentence, lines)
