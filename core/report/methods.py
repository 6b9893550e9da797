"""The methods section, written from the choices that were in fact used."""

from collections import Counter

import numpy as np

from wardlight.core.fitting.bending import KNOTS
from wardlight.core.fitting.training_set import INNER_FOLDS
from wardlight.core.intake.account import SET_ASIDE
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.table import FATES
from wardlight.core.models.catalogue import CATALOGUE, controls
from wardlight.core.models.entry import SETS_OUTLIERS_ASIDE, Member
from wardlight.core.phrases import counted, listed
from wardlight.core.recipe import Recipe
from wardlight.core.report.views import view_of
from wardlight.core.validation.baseline_finding import baseline_for
from wardlight.core.validation.calibration_finding import LEVEL_UNTESTED
from wardlight.core.validation.evaluation import Evaluation, Threshold
from wardlight.core.validation.lineup import Turnout
from wardlight.core.validation.metrics import METRICS
from wardlight.core.validation.optimism import Tries, corrected_winner, luck_sentence
from wardlight.core.validation.study import Study
from wardlight.core.validation.summary import method_notes

MOST_NAMED = 100
_SCALINGS = {
    "robust": "to a mean of 0 and a standard deviation of 1",
    "standard": "to a mean of 0 and a standard deviation of 1",
    "range": "to run from 0 to 1",
    "rank": "to the normal scores of their ranks",
    "none": "not at all, so that cut-offs are in their own units",
}
_OUTLIERS = (
    "Values parted from the rest of their column by a wide gap were replaced by the median in "
    "training, and values are truncated at that gap in use."
)


def methods(
    cohort: Cohort,
    study: Study,
    evaluation: Evaluation,
    threshold: Threshold,
    tries: Tries,
    turnout: Turnout | None,
) -> dict[str, str]:
    """A paragraph under each heading."""
    recipe, kind = evaluation.recipe, cohort.sample.outcome.kind
    members = recipe.members(kind)
    paragraphs = {
        "Data": _data(cohort),
        "Outcome and predictors": _predictors(cohort),
        "Preparation": _preparation(cohort, recipe, members),
        "Model": _model(cohort, recipe, members),
        "Validation": _validation(study, evaluation, tries, turnout),
        "Output": view_of(cohort.sample.outcome).output(evaluation, threshold),
    }
    return {heading: " ".join(filter(None, parts)) for heading, parts in paragraphs.items()}


def _data(cohort: Cohort) -> list[str]:
    """Counts stand in for the reader's own notes, which may quote a cell."""
    table, layout = cohort.table, cohort.table.layout
    odd: Counter[str] = Counter()
    for cell in (cell for column in table.columns for cell in column.odd_cells):
        odd[cell.reason] += cell.count
    read_as = f", read as {layout.encoding}" if layout.encoding else ""
    return [
        f"The data came from {table.name}{read_as}: {counted(len(table.values), 'row')} and "
        f"{counted(len(table.columns), 'column')}.",
        *(f"Cells {FATES[reason]}: {count:,}." for reason, count in odd.items()),
        *(note.text for note in cohort.notes if note.code != SET_ASIDE),  # those have a table
    ]


def _predictors(cohort: Cohort) -> list[str]:
    sample, outcome = cohort.sample, cohort.sample.outcome
    names = listed((feature.label for feature in sample.features), MOST_NAMED)
    return [
        f"The outcome was {outcome.column}: {view_of(outcome).outcome_words}.",
        f"{counted(len(sample.features), 'candidate predictor')} entered: {names}.",
        f"The question was: {cohort.question}",
    ]


def _preparation(cohort: Cohort, recipe: Recipe, members: tuple[Member, ...]) -> list[str]:
    missing = np.isnan(cohort.sample.X)
    has_indicators = any(member.missing_indicators for member in members)
    used = [member.scaling or recipe.scaling for member in members]
    scalings = dict.fromkeys(_SCALINGS[scaling] for scaling in used)
    selection = "No predictor was dropped by selection."
    if recipe.selection != "all":
        kept = (
            "the predictors of positive weight"
            if recipe.selection == "relief"
            else f"the top {counted(recipe.selection, 'predictor')}"
        )
        selection = f"{_relief(cohort, recipe)} kept {kept}."
    return [
        "Every step was learnt from the training patients of each split alone.",
        f"Of the predictors' values, {missing.sum():,} ({missing.mean():.1%}) were missing.",
        "A missing value is replaced by the median, or the commonest category, without regard to "
        "the outcome and in the same way in development and in use.",
        "Indicators of missingness were added." if has_indicators else "",
        _OUTLIERS if used[0] in SETS_OUTLIERS_ASIDE else "",
        selection,
        f"Categories became indicators, and inputs were scaled {', or '.join(scalings)}"
        f"{', depending on the member' * (len(scalings) > 1)}.",
    ]


def _relief(cohort: Cohort, recipe: Recipe) -> str:
    name = cohort.sample.outcome.type.relief
    if recipe.relief.algorithm == "classic":
        count = recipe.relief.neighbours_for(cohort.sample.y, cohort.sample.outcome.kind)
        return f"{name} with {counted(count, 'neighbour')}"
    count = recipe.relief.neighbours or 0
    among = counted(count, "neighbour") if count else "neighbours"
    return (
        f"{name} on ranks, taking the greater weight of that over all pairs and that among {among},"
    )


def _model(cohort: Cohort, recipe: Recipe, members: tuple[Member, ...]) -> list[str]:
    kind, entry = cohort.sample.outcome.kind, CATALOGUE[recipe.model]
    settings = []
    for parameter, value in controls(recipe.model, dict(recipe.settings), kind):
        shown = "worked out from the training patients" if value is None else str(value)
        settings.append(f"{parameter.label}: {parameter.choices.get(shown, shown)}")
    parts = [f"{entry.title}. {entry.description}", f"{'; '.join(settings)}." if settings else ""]
    inside = f"learnt by {INNER_FOLDS}-fold cross-validation inside the training patients"
    if members[0].bends:
        parts.append(
            f"Each curve was a restricted cubic spline of the measurement's rank, with up to "
            f"{KNOTS} knots at Harrell's centiles of the training patients, under a ridge penalty."
        )
    if len(members) > 1:
        names = listed(member.name for member in members)
        parts.append(f"Its members were: {names}. Their weights were {inside}.")
    elif members[0].estimator.score_scale in ("uncalibrated", "latent"):
        parts.append(f"Scores became {cohort.sample.outcome.type.scale.calibrated}, {inside}.")
    view = view_of(cohort.sample.outcome)
    return [*parts, view.model_words(recipe), view.imbalance(recipe)]


def _validation(
    study: Study, evaluation: Evaluation, tries: Tries, turnout: Turnout | None
) -> list[str]:
    sample, recipe = study.sample, evaluation.recipe
    first = sample.take(study.training_set(0).rows)
    kind, view = sample.outcome.type, view_of(sample.outcome)
    events, widened = view.training_events(first), METRICS[kind.skill_metric].label
    shortfall = turnout.shortfall("model") if turnout else ""
    return [
        f"Performance was estimated by {study.splits.description}, with seed {recipe.seed}.",
        "Splits were stratified by outcome." if kind.stratum_count > 1 else "",
        "A patient's rows always stayed together, and intervals allow for their correlation."
        * (len(sample) > sample.patient_count),
        f"The first split learnt from {first.patient_count:,} patients{events}, and the model for "
        f"use is fitted to all {sample.patient_count:,}.",
        view.intervals(evaluation.held_out),
        f"Those of {widened} and the calibration slope were widened, since folds share patients."
        * (evaluation.held_out.instability > 0),
        LEVEL_UNTESTED,
        *method_notes(study, evaluation),
        f"A comparison was left incomplete. {shortfall}" if shortfall else "",
        _picking(evaluation, tries),
        tries.uncorrected(),
    ]


def _picking(evaluation: Evaluation, tries: Tries) -> str:
    recipe = evaluation.recipe
    tried = {each.recipe: each for each in tries.evaluations} | {recipe: evaluation}
    if not tried.keys() - {recipe, baseline_for(recipe, evaluation.held_out.outcome.kind)}:
        return ""
    winner = corrected_winner(tried.values())
    opening = f"On these splits {winner.among:,} configurations were tried"
    if winner.evaluation is not evaluation:
        return f"{opening}, and this was not the one with the least squared error."
    return f"{opening}, and this did best. {luck_sentence(winner.among, winner.corrected)}"
