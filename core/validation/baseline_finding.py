"""Whether a model earns its place beside plain regression."""

from collections.abc import Callable
from dataclasses import replace

from wardlight.core.dataset import Outcome, OutcomeKind
from wardlight.core.errors import WardlightError
from wardlight.core.models.catalogue import BASELINE
from wardlight.core.recipe import Recipe
from wardlight.core.validation.evaluation import Evaluation
from wardlight.core.validation.formats import with_interval
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import METRICS
from wardlight.core.validation.paired import clear_sign, paired_difference
from wardlight.core.validation.verdict_item import VerdictItem


def baseline_for(recipe: Recipe, kind: OutcomeKind) -> Recipe:
    return Recipe.of(BASELINE[kind], kind, seed=recipe.seed)


def pending_baseline(outcome: Outcome) -> VerdictItem:
    name = outcome.type.baseline_name
    sentence = f"It is being compared with {name} on the same folds."
    return VerdictItem("baseline", "pending", f"Comparing with {name}", sentence)


def baseline_finding(
    evaluation: Evaluation, evaluate_baseline: Callable[[], Evaluation]
) -> VerdictItem:
    outcome = evaluation.held_out.outcome
    recipe, name = baseline_for(evaluation.recipe, outcome.kind), outcome.type.baseline_name
    # With every predictor kept, the choice of Relief changes nothing.
    if recipe == replace(evaluation.recipe, relief=recipe.relief):
        sentence = f"This is {name}, which every other model is measured against."
        return VerdictItem("baseline", "note", "This is the baseline", sentence)
    try:
        baseline = evaluate_baseline()
    except WardlightError as error:
        sentence = f"The baseline, {name}, could not be fitted to these patients."
        return VerdictItem("baseline", "note", f"Not compared with {name}", sentence, (str(error),))
    return _compared(evaluation, baseline, name)


def _compared(evaluation: Evaluation, baseline: Evaluation, name: str) -> VerdictItem:
    """One measure decides, since two would give chance two tries. AUROC can only hold it back."""
    gaps = paired_difference(evaluation.held_out, baseline.held_out)
    evidence = (
        *(
            f"{METRICS[key].label} {METRICS[key].format(evaluation.overall[key].value)} against "
            f"{METRICS[key].format(baseline.overall[key].value)}: a paired difference of "
            f"{with_interval(METRICS[key], gap)}."
            for key, gap in gaps.items()
        ),
        f"The baseline is {name} on every predictor, with its weights shrunk as far as the "
        "training patients favour.",
    )
    kind = evaluation.held_out.outcome.type
    rankings = [gaps[ranking.name] for ranking in kind.rankings]
    sign = clear_sign(gaps[kind.loss_metric], baseline.held_out)
    if evaluation.recipe.model == "points" and kind.beats_chance(evaluation.overall):
        key = next(iter(gaps))
        return _cost_of_simplicity(evaluation, baseline, key, gaps[key], sign, evidence)
    if (
        sign < 0
        and kind.beats_chance(evaluation.overall)
        and not any(r.value < 0 for r in rankings)
    ):
        sentence = f"On the same folds it beats {name} by more than chance would explain."
        return VerdictItem("baseline", "good", f"Beats {name}", sentence, evidence)
    if sign > 0 and not any(r.low > 0 for r in rankings):
        advice = ". Use that instead."
        if not kind.beats_chance(baseline.overall):
            advice = ", though it is not clearly better than guessing."
        sentence = f"On the same folds {name} does better{advice}"
        return VerdictItem("baseline", "poor", f"Worse than {name}", sentence, evidence)
    sentence = f"It is not clearly better than {name}, which is the usual first choice."
    if not (kind.beats_chance(evaluation.overall) or kind.beats_chance(baseline.overall)):
        sentence = f"Neither it nor {name} is clearly better than guessing."
    return VerdictItem("baseline", "caution", f"No clear gain on {name}", sentence, evidence)


def _cost_of_simplicity(
    card: Evaluation,
    baseline: Evaluation,
    key: str,
    gap: Estimate,
    loss_sign: int,
    evidence: tuple[str, ...],
) -> VerdictItem:
    """A card is chosen to be added up by hand, so what matters is how much it gives up."""
    kind, metric = card.held_out.outcome.type, METRICS[key]
    worse = 1 if key == kind.loss_metric else -1
    cost, (least, most) = worse * gap.value, sorted([worse * gap.low, worse * gap.high])
    ours, theirs = (metric.format(each.overall[key].value) for each in (card, baseline))
    sentence = (
        f"On the same folds the card's {metric.label} is {ours}, against {theirs} for "
        f"{kind.baseline_name} on every predictor."
    )
    headline = f"Simplicity costs {metric.format(cost)} in {metric.label}"
    if loss_sign > 0 or least > 0:
        headline = headline if cost > 0 else f"Simplicity costs accuracy in its {kind.scale.plural}"
        sentence += " The card errs more than chance would explain. More items may narrow the gap."
        return VerdictItem("baseline", "caution", headline, sentence, evidence)
    if most > 0:
        sentence += f" The true cost may be anything from nothing to {metric.format(most)}."
    headline = headline if cost > 0 else "No cost of simplicity is seen"
    return VerdictItem("baseline", "note", headline, sentence, evidence)
